//! The opening phrase of an exception's message, for a test's name. It has no value in it and does
//! not stop in mid-air.

use super::lookup::singular;
use super::question::sign_named;
use crate::words::{camel, is_among, is_quality, joined};

const MAX_WORDS: usize = 9;
/// A longer subject loses the words that only say which one it is.
const MAX_SUBJECT_WORDS: usize = 3;

/// These lead up to something, so they go when that does.
pub const LEAD_INS: &str =
    "and as at because before between by for from in into of on or per than that to when while with";
/// Nor does a phrase end in one of these.
const DANGLING: &str =
    "are be been cannot contain contains does got has have is it may must named not only using was were";

const SPELT_OUT: [(&str, &str); 20] = [
    ("must has", "must have"),
    (" was null", " is null"),
    ("must greater", "must be greater"),
    ("greater than or equal to", "at least"),
    ("greater or equal to", "at least"),
    ("less than or equal to", "at most"),
    ("be greater than zero", "be positive"),
    ("no more than", "at most"),
    ("no less than", "at least"),
    (" == null", " is null"),
    (" as per ", ", as per "),
    ("an't", "annot"),
    ("an not", "annot"),
    ("n't", " not"),
    ("\\n", " \\ "),
    (" <= than ", " at most "),
    (" be <= ", " be at most "),
    (" be >= ", " be at least "),
    (" be < ", " be less than "),
    (" be > ", " be greater than "),
];

/// With one of these, a message states a rule or a consequence, and not what was the case.
const OF_RULES: &str = "allowed can cannot could expected mandatory may must need needed needs only permitted required \
    requires should unable will would";

/// With one of these after its subject, a message states what was the case.
const OF_FACTS: &str = "already are belongs conflicts contain contains declares defines depends did differs do does exceeds exists has \
    have is lacks not overlaps returned was were";

/// Such as `InputFileIsNull`; `None` if fewer than two words fit into `room` characters.
pub fn phrase(message: &str, room: usize) -> Option<String> {
    let mut plain = message.replace(['`', '\u{2019}'], "'");
    for (short, long) in SPELT_OUT {
        plain = plain.replace(short, long);
    }
    let plain = plain.replace("he following ", "he ");
    let mut words = first_clause(without_label(&plain));
    // A test passes a parameter's name as its value, so a message may read "name name is taken".
    words.dedup_by(|value, label| value.eq_ignore_ascii_case(label));
    shorten_subject(&mut words);
    let fits = |words: &[&str]| words.len() <= MAX_WORDS && words.concat().len() <= room;
    while !fits(&words) {
        // Half a thought would mislead, so with no joint to cut at there is no phrase.
        let joint = words.iter().rposition(|word| is_among(LEAD_INS, word))?;
        // In "called for a thread that has one", it is the end that says what was wrong.
        if words[joint] == "that" && words.get(joint + 1).is_some_and(|word| is_among("already does has is", word)) {
            return None;
        }
        words.truncate(joint);
    }
    // "Not found with id: 7" has lost the value that its label stood for.
    if let [_, _, .., joint, label] = words[..]
        && is_among("by for with", joint)
        && is_among("code email id key name number username", label)
    {
        words.pop();
    }
    // So has "bad sign at line 7".
    if let [_, _, .., joint, label] = words[..]
        && is_among("at in on", joint)
        && is_among("column index line offset position row", label)
    {
        words.pop();
    }
    while words.last().is_some_and(|word| is_among(LEAD_INS, word) || is_among(DANGLING, word)) {
        words.pop();
    }
    // "Only allowed when" and "does not belong to" say nothing without their ends.
    if words.ends_with(&["only", "allowed"])
        || words.ends_with(&["belong"])
        || words.ends_with(&["have", "non", "null"])
    {
        return None;
    }
    // "Cannot have both a key" has lost the other half.
    let is_among_words = |list: &str| words.iter().any(|word| is_among(list, word));
    if is_among_words("both either") && !is_among_words("and or") {
        return None;
    }
    // "% starts with a slash" has lost its subject, and what is left says nothing.
    let is_verb =
        |word: &&str| word.ends_with('s') && word.starts_with(char::is_lowercase) && !is_among("is was", word);
    if message.trim_start_matches(['\'', '"']).starts_with(['%', '{']) && words.first().is_some_and(is_verb) {
        return None;
    }
    // Its subject was a value.
    let start = usize::from(words.first().is_some_and(|word| is_among("is are was", word)));
    // In "next emails already exist: %", the word only points to the values.
    let start = start + usize::from(message.contains(':') && words.first() == Some(&"Next") && words.len() > 3);
    // "Expected: %, found: %" has only labels.
    let has_only_labels = words.iter().all(|word| is_among("actual expected found", word));
    // "An error occurred" is true of any throw.
    let says_nothing = words.iter().all(|word| is_among("error exception occurred unexpected", word));
    if words.len() >= start + 2 && !has_only_labels && !says_nothing {
        Some(words[start..].iter().copied().map(camel).collect())
    } else {
        None
    }
}

/// In "the default value for path % does not match", the news is at the end, and "for path" only takes up room.
fn shorten_subject(words: &mut Vec<&str>) {
    let is_verb = |word: &&str| is_among(OF_FACTS, word) || is_among("cannot may must should", word);
    let Some(verb) = words.iter().position(is_verb).filter(|verb| *verb > MAX_SUBJECT_WORDS) else { return };
    let tells_of_failure =
        words[..verb].iter().any(|word| is_among("because but could error failed if that unable when while", word));
    let is_joint = |word: &&str| is_among("at for from in on with", word) || (*word == "of" && words.len() > MAX_WORDS);
    let detail = words[..verb].iter().position(is_joint);
    if let Some(detail) = detail.filter(|detail| *detail > 0 && !tells_of_failure) {
        words.drain(detail..verb);
    }
}

/// The words as a clause that can follow "when", if they state a fact: `NickIsTaken`, `OrderIsNotFound`.
pub fn fact(words: &[String]) -> Option<String> {
    let verb = words.iter().position(|word| is_among(OF_FACTS, word))?;
    let (subject, predicate) = words.split_at(verb);
    // In "is outside of the allowed packages" and "did not match the expected text", the word only describes a thing.
    let describes = |at: usize| {
        at > verb + 1 && (is_among(LEAD_INS, &words[at - 1]) || words[at - 1] == "match") && at + 1 < words.len()
    };
    let states_rule = (0..words.len()).any(|at| is_among(OF_RULES, &words[at]) && !describes(at));
    if subject.is_empty() || states_rule {
        return None;
    }
    // In "error while file is open", the fact is not the reason.
    if subject.iter().any(|word| is_among("because if that when while", word)) {
        return None;
    }
    match (predicate[0].as_str(), predicate.get(1).map(String::as_str)) {
        ("already", Some("contains" | "exist" | "exists" | "has")) => Some(joined(words)),
        // "A step from % to % was supplied" has lost what was wrong with it.
        ("was", Some("given" | "passed" | "provided" | "supplied")) if subject.len() == 1 && predicate.len() == 2 => {
            None
        }
        ("already" | "not", Some(quality)) if is_quality(quality) && !is_among("do did", subject.last()?) => {
            let verb = if singular(subject.last()?).is_some() { "Are" } else { "Is" };
            Some(format!("{}{verb}{}", joined(subject), joined(predicate)))
        }
        ("contain", Some(_)) if singular(subject.last()?).is_none() => {
            Some(format!("{}Contains{}", joined(subject), joined(&predicate[1..])))
        }
        ("not", Some("exist" | "exists")) if predicate.len() == 2 => Some(joined(subject) + "DoesNotExist"),
        ("not", Some("in" | "within")) => Some(format!("{}Is{}", joined(subject), joined(predicate))),
        ("already" | "not", _) => None,
        _ => Some(joined(words)),
    }
}

/// A label such as "Invalid data: " begins many messages, and tells none apart.
fn without_label(message: &str) -> &str {
    // So does a position in brackets.
    let message = message.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(message, |(_, rest)| rest);
    let is_label = |label: &str| label.split_whitespace().count() <= 3 && label != "Expected";
    let labelled = message.split_once(": ").filter(|(label, _)| is_label(label));
    labelled
        .map(|(_, rest)| rest)
        .filter(|rest| {
            rest.starts_with(char::is_alphabetic) && rest.trim().contains(' ') && first_clause(rest).len() >= 2
        })
        .unwrap_or(message)
}

/// `Colon` for `':'`.
fn name_of_sign(word: &str) -> Option<&'static str> {
    let quoted = word.trim_end_matches([',', '.']).strip_prefix('\'')?.strip_suffix('\'')?;
    sign_named(quoted)
}

fn first_clause(message: &str) -> Vec<&str> {
    let mut words: Vec<&str> = Vec::new();
    let mut rest = message.split_whitespace().peekable();
    while let Some(word) = rest.next() {
        // A value in brackets is no remark.
        let opens_remark = word.starts_with('(') && !(word.ends_with(')') && rest.peek().is_some());
        if word == "but" || (words.len() >= 2 && (opens_remark || word == "-" || (word == "/" && words.len() > 3))) {
            break;
        }
        let bare = name_of_sign(word).unwrap_or(word.trim_matches(|c: char| !c.is_alphanumeric()));
        // A setting such as `mail.server.host` is known by its last word.
        let is_setting = words.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c == '.');
        let bare = if is_setting { bare.rsplit('.').next().unwrap_or(bare) } else { bare };
        let is_amount = words.is_empty() && bare.starts_with(|c: char| c.is_ascii_digit());
        if is_amount
            || bare.is_empty()
            || !bare.is_ascii()
            || (word.contains(['%', '\\', '/', '{']) && name_of_sign(word).is_none())
            || bare.contains('@')
            || bare.contains(['.', '$'])
        {
            // In "order with id 7 is closed", it is the order that is closed, and not its id.
            if words.len() >= 2 && rest.peek().is_some_and(|next| is_among("already does has is not was", next)) {
                words.pop_if(|label| is_among("called code id key name named number", label));
            }
            // In "has no constructor with 2 arguments", the last word means nothing without its number.
            let is_counted =
                |next: &&str| next.ends_with("(s)") || (singular(next).is_some() && !is_among(OF_FACTS, next));
            if words.len() > 2 && words.last() == Some(&"with") && rest.peek().is_some_and(is_counted) {
                words.pop();
                words.insert(words.len() - 1, "matching");
                break;
            }
            while words.last().is_some_and(|word| is_among(LEAD_INS, word)) {
                words.pop();
            }
            // In "has 8 parts but 6 are expected", it is the number that is wrong.
            let counts = rest.peek().is_some_and(|next| singular(next).is_some()) && message.contains(" but ");
            if counts && words.last().is_some_and(|word| is_among("contains has", word)) {
                words.extend(["wrong", "number", "of"]);
            }
        } else {
            // In `Character[0]`, the number is a value.
            let pieces = bare.split('[').next().unwrap_or(bare).split(|c: char| !c.is_ascii_alphanumeric());
            words.extend(pieces.filter(|piece| {
                (piece.len() > 1 || piece.starts_with(|c: char| c.is_ascii_digit()))
                    && !is_among("an currently please properly the these this unexpectedly", piece)
            }));
        }
        // In "post with id: % already exists", the sentence goes on after the value.
        let is_label = word.ends_with(':')
            && rest.clone().nth(1).is_some_and(|verb| is_among("already does has is not was", verb))
            && rest.peek().is_some_and(|value| value.starts_with('%'));
        if words.len() >= 2 && !is_label && word.ends_with(['.', ',', ':', ';', '!']) {
            break;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_can_follow_when_and_a_rule_cannot() {
        let cases = [
            ("NickIsTaken", Some("NickIsTaken")),
            ("OrderNotFound", Some("OrderIsNotFound")),
            ("EmailAlreadyUsed", Some("EmailIsAlreadyUsed")),
            ("TagAlreadyExists", Some("TagAlreadyExists")),
            ("CredentialsNotFound", Some("CredentialsAreNotFound")),
            ("PrefixContainsInvalidCharacters", Some("PrefixContainsInvalidCharacters")),
            ("ClassIsOutsideOfAllowedPackages", Some("ClassIsOutsideOfAllowedPackages")),
            ("TagDidNotMatchExpectedText", Some("TagDidNotMatchExpectedText")),
            ("NameIsRequired", None),
            ("NameMustNotBeEmpty", None),
            ("NotValidColour", None),
            ("UnterminatedString", None),
        ];
        for (words, expected) in cases {
            assert_eq!(fact(&crate::words::words_of(words)).as_deref(), expected, "{words}");
        }
    }

    #[test]
    fn a_message_gives_its_first_whole_phrase() {
        let cases = [
            ("input file is null, cannot add", Some("InputFileIsNull")),
            ("Slug slug is taken", Some("SlugIsTaken")),
            ("Expected an int but was %", Some("ExpectedInt")),
            ("Invalid data: Expected map, but was: 0x", Some("ExpectedMap")),
            ("Can't read %s as JSON.", Some("CannotReadAsJson")),
            ("Mapping for %s not found, expected one of %s", Some("MappingNotFound")),
            ("% is not a valid colour", Some("NotValidColour")),
            ("Class com.acme.Pair declares two fields", Some("ClassDeclaresTwoFields")),
            (
                "The archive is smaller than the least size that its format allows",
                Some("ArchiveIsSmallerThanLeastSize"),
            ),
            ("% starts or ends with a slash", None),
            ("one two three four five six seven eight nine ten", None),
            ("Expected % but found %", None),
            ("Order with id % is closed", Some("OrderIsClosed")),
            ("Post with ID: % already exists", Some("PostAlreadyExists")),
            ("You are not following this user", Some("YouAreNotFollowingUser")),
            ("Invalid name %", Some("InvalidName")),
            ("Default value for path '%' does not match its type", Some("DefaultValueDoesNotMatchItsType")),
            ("The following classes are not final: %", Some("ClassesAreNotFinal")),
            ("depth (%) must be >= 1", Some("DepthMustBeAtLeast1")),
            ("User can`t follow himself", Some("UserCannotFollowHimself")),
            ("An error occurred (see cause)", None),
            ("Row has % cells but the table is wider", Some("RowHasWrongNumberOfCells")),
            ("Card not found with id: %", Some("CardNotFound")),
            ("Adding is only allowed when using %", None),
            ("bind was called for a thread that already has one associated with it", None),
            ("@Params are not allowed with text/plain", Some("ParamsAreNotAllowed")),
            ("Cannot have both a MessageFormatterFactoryProvider and a MessageListener", None),
            ("Expected: comma, found: %", Some("ExpectedComma")),
            ("Expected: '~', found: %", None),
            ("Expected: '?', found: %", Some("ExpectedQuestionMark")),
            ("Expected ':' at %", Some("ExpectedColon")),
            ("(line %) Quote is not closed", Some("QuoteIsNotClosed")),
            ("12 cents short", Some("CentsShort")),
            ("Unexpected token: END_DOCUMENT", Some("UnexpectedToken")),
            ("\u{4e16}\u{754c} x", None),
        ];
        for (message, expected) in cases {
            assert_eq!(phrase(message, 52).as_deref(), expected, "{message}");
        }
    }
}
