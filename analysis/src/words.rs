//! Java names: their case, and the words in them.

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `CSVParser` becomes `csvParser`, and `MP3File` `mp3File`.
pub fn decapitalized(word: &str) -> String {
    let capitals = word.chars().take_while(|c| c.is_uppercase()).count();
    let starts_next_word = word.chars().nth(capitals).is_some_and(char::is_lowercase);
    let lowered = if capitals > 1 && starts_next_word { capitals - 1 } else { capitals };
    word.chars().take(lowered).flat_map(char::to_lowercase).chain(word.chars().skip(lowered)).collect()
}

/// `maxSize` and `MAX_SIZE` both become `MaxSize`.
pub fn camel(name: &str) -> String {
    let word = |word: &str| {
        if word.contains(char::is_lowercase) { capitalized(word) } else { capitalized(&word.to_lowercase()) }
    };
    name.split(['_', '$']).map(word).collect()
}

/// `Entry` for `java.util.Map$Entry`.
pub fn last_name(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

/// `Orders` for `OrdersImpl` and `OrdersImp`. Any other name stays as it is.
pub fn without_impl(class: &str) -> &str {
    class.strip_suffix("Impl").or(class.strip_suffix("Imp")).filter(|stem| !stem.is_empty()).unwrap_or(class)
}

/// Whether `name` is a whole word of `code`.
pub fn mentions(code: &str, name: &str) -> bool {
    code.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).any(|word| word == name)
}

/// The words of a name, in lower case: `findByURLPath` and `FIND_BY_URL_PATH` have the same four.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for piece in name.split(['_', '$']).filter(|piece| !piece.is_empty()) {
        let letters: Vec<char> = piece.chars().collect();
        let mut word = String::new();
        for (at, letter) in letters.iter().enumerate() {
            let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            if at > 0 && letter.is_uppercase() && (!letters[at - 1].is_uppercase() || ends_acronym) {
                words.push(std::mem::take(&mut word));
            }
            word.extend(letter.to_lowercase());
        }
        words.push(word);
    }
    words
}

/// The words as one name that begins with a capital.
pub fn joined(words: &[String]) -> String {
    words.iter().map(|word| capitalized(word)).collect()
}

/// What a lookup asks by: `club` and `id` among the words of `findByClubId`.
pub fn after_by(words: &[String]) -> Option<&[String]> {
    Some(&words[words.iter().position(|word| word == "by")? + 1..])
}

/// Whether a list with spaces in it has this word, in any case.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a word in lower case can follow "is", as `expired` and `valid` can.
pub fn is_quality(word: &str) -> bool {
    const QUALITIES: &str = "absent active blank busy correct done empty found frozen full hidden inactive incorrect invalid \
        known missing null open paid pending present ready running sent set taken unique unknown valid wrong";
    let has_ending = word.len() > 3 && ["ed", "able", "ible"].iter().any(|ending| word.ends_with(ending));
    is_among(QUALITIES, word) || (has_ending && !is_among("feed need seed speed table variable", word))
}
