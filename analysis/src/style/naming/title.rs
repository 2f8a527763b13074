//! A test's `@DisplayName`: the words of its name as a sentence, in the form that its class's other titles have.

use super::pattern::{is_snake_case, pieces_of};
use crate::style::message::quoted;
use crate::words::{capitalized, decapitalized, is_among, joined, words_of};

/// The result in a name of ours begins with one of these.
const RESULT_VERBS: &str = "always expects propagates refuses rejects reports requires should throws wraps";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TitleForm {
    /// "Join club throws when club is full"
    Plain,
    /// "Should throw when club is full in joinClub"
    Should,
    /// "joinClub - throws when club is full", with this after the method.
    MethodFirst(&'static str),
}

const FORMS: [TitleForm; 5] = [
    TitleForm::Plain,
    TitleForm::Should,
    TitleForm::MethodFirst(" - "),
    TitleForm::MethodFirst(": "),
    TitleForm::MethodFirst(" "),
];

/// The words of a name, in the order in which a sentence has them. The method or the condition may have none.
struct Sentence {
    method: Vec<String>,
    result: Vec<String>,
    condition: Vec<String>,
}

impl TitleForm {
    /// The form of most of the titles of these tests; `None` unless most have one.
    pub fn of(tests: &[&str]) -> Option<Self> {
        let titles: Vec<&str> = tests.iter().filter_map(|test| Some(test.split_once("DisplayName(")?.1)).collect();
        if 2 * titles.len() <= tests.len() {
            return None;
        }
        let count = |form: &Self| titles.iter().filter(|title| form_of(title) == *form).count();
        Some(FORMS.into_iter().find(|form| 2 * count(form) > titles.len()).unwrap_or(Self::Plain))
    }

    /// The annotation for a test of this name.
    pub fn annotation(self, name: &str) -> String {
        format!("@DisplayName({})", quoted(&self.title(name), false))
    }

    pub fn title(self, name: &str) -> String {
        let Sentence { method, result, condition } = sentence_of(name);
        let when = if condition.is_empty() { String::new() } else { format!(" when {}", spoken(&condition)) };
        let (called, outcome) = (decapitalized(&joined(&method)), with_exception_named(&result));
        match self {
            _ if method.is_empty() => capitalized(&(outcome + &when)),
            Self::Should if !result.is_empty() => format!("Should {}{when} in {called}", infinitive(&outcome)),
            Self::MethodFirst(gap) if !result.is_empty() => format!("{called}{gap}{outcome}{when}"),
            _ => capitalized(format!("{} {outcome}{when}", spoken(&method)).trim_end()),
        }
    }
}

/// A test's `source` with the title that goes with its new name, if it has one of ours.
pub fn with_title_renamed(source: &str, old: &str, new: &str) -> String {
    match FORMS.into_iter().find(|form| source.contains(&form.annotation(old))) {
        Some(form) => source.replacen(&form.annotation(old), &form.annotation(new), 1),
        None => source.to_owned(),
    }
}

/// `title` begins with its quotes.
fn form_of(title: &str) -> TitleForm {
    let title = title.trim_start_matches(|letter: char| letter == '"' || letter.is_whitespace());
    let (first, rest) = title.split_at(title.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(title.len()));
    if first.eq_ignore_ascii_case("should") {
        return TitleForm::Should;
    }
    let is_method = first.starts_with(char::is_lowercase);
    let has_gap = |form: &TitleForm| matches!(form, TitleForm::MethodFirst(gap) if rest.trim_start_matches("()").starts_with(gap));
    FORMS.into_iter().find(has_gap).filter(|_| is_method).unwrap_or(TitleForm::Plain)
}

fn sentence_of(name: &str) -> Sentence {
    let mut words = words_of(name);
    let has_prefix = words.len() > 1 && is_among("it test", &words[0]);
    words.drain(..usize::from(has_prefix));
    let position = |list: &str, from: usize| (from..words.len()).find(|at| is_among(list, &words[*at]));
    let part = |start: usize, end: usize| words[start..end].to_vec();
    let (all, first) = (words.len(), words.first().map_or("", String::as_str));
    match (first, position("when", 1), position("then", 1)) {
        ("given", Some(when), Some(then)) if when < then => {
            return Sentence { method: part(when + 1, then), result: part(then + 1, all), condition: part(1, when) };
        }
        ("when", _, Some(then)) => {
            return match position(RESULT_VERBS, then).filter(|verb| *verb > then + 1) {
                Some(verb) => {
                    Sentence { method: part(then + 1, verb), result: part(verb, all), condition: part(1, then) }
                }
                None => Sentence { method: part(1, then), result: part(then + 1, all), condition: Vec::new() },
            };
        }
        _ => {}
    }
    let is_unsupported = words.ends_with(&["is".to_owned(), "unsupported".to_owned()]);
    let verb = position(RESULT_VERBS, 0).unwrap_or(if is_unsupported { all - 2 } else { all });
    // Between the method and the result may stand a piece with the condition.
    let pieces = pieces_of(name);
    let in_first_piece = pieces.first().map_or(0, |piece| words_of(piece).len());
    let own_words = in_first_piece - usize::from(has_prefix && !name.starts_with("test_") && in_first_piece > 0);
    let method_end = if is_snake_case(name) { verb } else { own_words.min(verb) };
    let (result_end, mut condition) = match position("if when", verb) {
        Some(when) => (when, part(when, all)),
        None => (all, part(method_end, verb)),
    };
    if condition.first().is_some_and(|word| is_among("if when", word)) {
        condition.remove(0);
    }
    Sentence { method: part(0, method_end), result: part(verb, result_end), condition }
}

/// "throws NotFoundException", since that is a name and no phrase.
fn with_exception_named(result: &[String]) -> String {
    let start = result.iter().position(|word| is_among("propagate propagates throw throws wrap wraps", word));
    match (start, result.iter().position(|word| word == "exception")) {
        (Some(verb), Some(end)) if end > verb + 1 => {
            let class = joined(&result[verb + 1..=end]);
            format!("{} {class} {}", spoken(&result[..=verb]), spoken(&result[end + 1..])).trim_end().to_owned()
        }
        _ => spoken(result),
    }
}

/// "throw", for "throws" and for "should throw".
fn infinitive(outcome: &str) -> String {
    let (verb, rest) = outcome.split_at(outcome.find(' ').unwrap_or(outcome.len()));
    match verb {
        "should" => rest.trim_start().to_owned(),
        "always" => format!("always {}", infinitive(rest.trim_start())),
        "is" => format!("be{rest}"),
        _ => format!("{}{rest}", verb.trim_end_matches('s')),
    }
}

fn spoken(words: &[String]) -> String {
    let mut spoken = Vec::new();
    for word in words {
        // `than10` is two words, and `base64` one.
        let letters =
            word.find(|c: char| c.is_ascii_digit()).filter(|at| *at > 2 && !is_among("base sha utf", &word[..*at]));
        let (letters, number) = word.split_at(letters.unwrap_or(word.len()));
        spoken.extend([letters, number].into_iter().filter(|piece| !piece.is_empty()));
    }
    spoken.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(old: &str, name: &str) -> String {
        let form = TitleForm::of(&[&format!("@DisplayName(\"{old}\") void old() {{ }}")]).unwrap();
        form.annotation(name).split('"').nth(1).unwrap().to_owned()
    }

    #[test]
    fn a_name_of_any_pattern_becomes_one_sentence() {
        let names = [
            "testJoinClubThrowsWhenItIsFull",
            "join_club_throws_when_it_is_full",
            "joinClub_ItIsFull_Throws",
            "test_joinClub_whenItIsFull_throws",
            "testJoinClub_Throws_IfItIsFull",
            "givenItIsFull_whenJoinClub_thenThrows",
            "whenItIsFull_thenJoinClubThrows",
        ];
        for name in names {
            assert_eq!(title("Adds one", name), "Join club throws when it is full", "{name}");
        }
        assert_eq!(title("Adds one", "base64IsOver10Lines"), "Base64 is over 10 lines");
    }

    #[test]
    fn a_title_has_the_form_of_the_others() {
        let name = "joinClub_clubIsFull_throwsNoRoomException";
        assert_eq!(title("Should add", name), "Should throw NoRoomException when club is full in joinClub");
        assert_eq!(title("addAll - counts", name), "joinClub - throws NoRoomException when club is full");
        assert_eq!(title("addAll(): counts", "closeIsUnsupported"), "close: is unsupported");
        assert_eq!(title("Should add", "shouldThrowOnJoinWhenFull"), "Should throw on join when full");
        assert_eq!(TitleForm::of(&["@DisplayName(\"Adds\")", "void plain() { }"]), None);
    }

    #[test]
    fn a_title_follows_a_new_name() {
        let source = TitleForm::Should.annotation("joinThrowsWhenFull");
        let renamed = with_title_renamed(&source, "joinThrowsWhenFull", "joinThrowsWhenClosed");
        assert_eq!(renamed, "@DisplayName(\"Should throw when closed in join\")");
    }

    #[test]
    fn any_name_that_a_user_gives_has_a_title() {
        let mut rng = fastrand::Rng::with_seed(0);
        let parts = [
            "test",
            "it",
            "given",
            "When",
            "when",
            "Then",
            "should",
            "Throws",
            "Is",
            "Unsupported",
            "Exception",
            "_",
            "$",
            "x",
        ];
        for _ in 0..3000 {
            let name: String = (0..rng.usize(1..7)).filter_map(|_| rng.choice(parts)).collect();
            assert!(FORMS.iter().all(|form| form.annotation(&name).starts_with("@DisplayName(\"")), "{name}");
        }
    }
}
