//! The case of Java names.

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `CSVParser` becomes `csvParser`.
pub fn decapitalized(word: &str) -> String {
    let capitals = word.chars().take_while(|c| c.is_uppercase()).count();
    let lowered = if capitals > 1 && capitals < word.chars().count() { capitals - 1 } else { capitals };
    word.chars().take(lowered).flat_map(char::to_lowercase).chain(word.chars().skip(lowered)).collect()
}

/// `maxSize` and `MAX_SIZE` both become `MaxSize`.
pub fn camel(name: &str) -> String {
    let word = |word: &str| {
        if word.contains(char::is_lowercase) { capitalized(word) } else { capitalized(&word.to_lowercase()) }
    };
    name.split(['_', '$']).map(word).collect()
}

/// Whether `name` is a whole word of `code`.
pub fn mentions(code: &str, name: &str) -> bool {
    code.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).any(|word| word == name)
}
