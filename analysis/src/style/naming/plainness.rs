//! Whether the words of a condition mean something to one who reads only the test.

use super::lookup::{ROLES, singular};
use crate::style::Sketch;
use crate::words::{is_among, joined, words_of};

/// The first of these in a condition ends its subject.
const VERBS: &str = "already are belongs can cannot changes contains differs do does ends equals exceeds exists has is lacks matches starts";
/// These tell how the code finds a fault, and not what the fault is.
const MECHANICS: [&str; 7] =
    ["AndNot", "AreNotEmpty", "DiffersFrom", "IsNotEmpty", "IsSet", "Lacks", "ThereAreTooMany"];

/// A local that holds what a lookup gave may have one of these names, which do not say what was looked for.
const GENERAL_NOUNS: &str = "element entry index node object result value";

/// Whether a condition speaks of something that neither the test nor the exception mentions, such as a local `lastElement`.
/// The message, or the test's faulty value, is then the better source of a name.
pub fn is_obscure(condition: &str, message: &str, exception: &str, sketch: &Sketch) -> bool {
    let words = words_of(condition);
    let subject = &words[..words.iter().position(|word| is_among(VERBS, word)).unwrap_or(0)];
    // A test takes only one of two ways to its throw.
    let is_clause =
        |side: &[String]| side.len() > 2 && side[1..].iter().any(|word| is_among(VERBS, word) || word == "returns");
    if words.split(|word| word == "or").filter(|side| is_clause(side)).count() > 1 {
        return true;
    }
    // A class is often no interface or array only because an earlier branch has dealt with those.
    if let [.., not, kind] = &words[..]
        && not == "not"
        && is_among("array interface", kind)
    {
        return !message.is_empty() && !message.to_lowercase().contains(kind);
    }
    if let Some(noun) = condition.strip_prefix("ThereAreTooFew") {
        return !sketch
            .setup
            .iter()
            .chain([&sketch.call])
            .any(|code| code.to_lowercase().contains(&noun.to_lowercase()))
            && !message.is_empty();
    }
    if let Some(noun) = condition.strip_prefix("ThereAreTooMany").and_then(|nouns| singular(&words_of(nouns).pop()?))
        && message.to_lowercase().contains(&noun)
    {
        return false;
    }
    let is_parameter = sketch.parameters.iter().any(|name| words_of(name).ends_with(subject));
    // A lookup is named after its store, whatever the test calls that.
    let is_lookup = ["Found", "NotExist", "Taken", "AnotherUser"].iter().any(|ending| condition.ends_with(ending))
        && !matches!(subject, [word] if is_among(GENERAL_NOUNS, word));
    // That may be named after a variable, such as `mgr` or `tempFrom`, where the message has plain words.
    if is_lookup && message.to_lowercase().contains("not found") {
        let seen = [message, exception, &sketch.setup.concat(), &sketch.call, &sketch.parameters.join(" ")].join(" ");
        let words: Vec<String> = seen.split(|c: char| !c.is_alphabetic()).flat_map(words_of).collect();
        let is_seen = |own: &String| words.iter().any(|word| word == own || singular(word).as_ref() == Some(own));
        return !subject.iter().all(|word| is_seen(word) || is_among(ROLES, word));
    }
    // A store is asked for a user by several keys, and the message says which of them is taken.
    if condition.ends_with("Exists") && message.to_lowercase().contains("already exists") {
        return !subject.iter().any(|word| message.to_lowercase().contains(word));
    }
    // An update compares two ids only to learn that the thing which has the key is another.
    if condition.ends_with("IdDoesNotMatch") && message.to_lowercase().contains("already") {
        return true;
    }
    // "Is already registered" says why it is wrong to be in the list.
    if words.windows(2).any(|pair| pair == ["is", "in"]) && message.contains("already") {
        return true;
    }
    // That there are things is seldom what is wrong with them.
    if condition.ends_with("AreNotEmpty") && !message.is_empty() && !message.to_lowercase().contains("empty") {
        return true;
    }
    // The very value that the test passes, such as a status of 401, is in plain sight whatever the code calls it.
    if let Some((_, value)) = condition.split_once("Is")
        && (value.parse::<u32>().is_ok_and(|number| number > 9)
            || (words_of(value).len() > 1 && !value.starts_with("Not")))
        && (sketch.setup.concat() + &sketch.call).replace('_', "").to_lowercase().contains(&value.to_lowercase())
    {
        return false;
    }
    let has_no_other_source = message.is_empty() && sketch.fault.is_none();
    // That an argument is given is seldom what is wrong with a call.
    if condition.ends_with("IsSet") && is_parameter && !message.is_empty() {
        return !subject.iter().any(|word| message.to_lowercase().split([' ', '\'']).any(|own| own == word));
    }
    if has_no_other_source || is_lookup || condition.ends_with("HasWrongType") || (is_parameter && !subject.is_empty())
    {
        return false;
    }
    if subject.is_empty() || MECHANICS.iter().any(|way| condition.contains(way)) {
        return true;
    }
    let seen =
        [message, exception, &sketch.setup.concat(), &sketch.call, &sketch.parameters.concat()].concat().to_lowercase();
    subject.iter().any(|word| word != "no" && !seen.contains(&singular(word).unwrap_or(word.clone())))
}

/// Whether a condition is named after a local, such as the `rate` that a map of the class has not for the test's currency. This
/// needs no word of the message, so it holds in any language.
pub fn looks_up_local(condition: &str, message: &str, sketch: &Sketch) -> bool {
    let Some(subject) = condition.strip_suffix("IsNotFound") else { return false };
    let seen = [message, &sketch.setup.concat(), &sketch.call, &sketch.parameters.concat()].concat().to_lowercase();
    let has_other_source = sketch.odd_value.is_some() || sketch.fault.is_some();
    let is_unseen = words_of(subject).last().is_some_and(|noun| !seen.contains(noun));
    has_other_source && !sketch.has_stubs() && is_unseen
}

/// `SizeIsNegative` for `ObjectPoolSizeIsNegative`, where the method is `setObjectPoolSize`.
pub fn without_repeat(condition: String, callee: &str) -> String {
    let words = words_of(&condition);
    match words.iter().position(|word| is_among(VERBS, word)) {
        Some(verb @ 3..)
            if words_of(callee).ends_with(&words[..verb])
                && words[verb - 2] != "of"
                && words[verb - 1].len() > 2
                && singular(&words[verb - 1]).is_none() =>
        {
            joined(&words[verb - 1..])
        }
        _ => condition,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_obscure_if_the_reader_cannot_see_its_subject() {
        let sketch =
            Sketch { call: "club.join(member, 401)".into(), parameters: vec!["member".into()], ..Sketch::default() };
        let cases = [
            ("MemberIsNull", false),
            ("NickIsTooLong", false),
            ("TeamIsNotFound", false),
            ("LastElementAlreadyExists", true),
            ("IndexIsNotFound", true),
            ("MemberIsNotInterface", true),
            ("NicksAreNotEmpty", true),
            ("NotVerified", true),
            ("StatusCodeIs401", false),
            ("StatusCodeIs500", true),
        ];
        for (condition, expected) in cases {
            assert_eq!(is_obscure(condition, "Choose another nick", "Refusal", &sketch), expected, "{condition}");
            assert!(!is_obscure(condition, "", "Refusal", &sketch));
        }
        assert!(is_obscure("MemberIsNullOrFindByIdReturnsEmpty", "Choose another nick", "Refusal", &sketch));
        assert!(!is_obscure("ThereAreTooManyNicks", "Choose another nick", "Refusal", &sketch));
    }

    #[test]
    fn a_lookup_is_obscure_if_only_a_variable_has_its_words() {
        let sketch =
            Sketch { call: "club.assign(1, 99)".into(), parameters: vec!["coachId".into()], ..Sketch::default() };
        for (condition, expected) in
            [("CoachIsNotFound", false), ("MgrIsNotFound", true), ("TempCoachIsNotFound", true)]
        {
            assert_eq!(is_obscure(condition, "Manager not found", "Refusal", &sketch), expected, "{condition}");
        }
        assert!(is_obscure("CoachExists", "Licence already exists", "Refusal", &sketch));
        assert!(!is_obscure("CoachExists", "This coach already exists", "Refusal", &sketch));
    }

    #[test]
    fn a_lookup_in_a_map_is_not_named_after_its_local() {
        let odd_value = Some("CurrencyIsInvalid".into());
        let sketch = Sketch { call: "bank.convert(\"invalid-currency\")".into(), odd_value, ..Sketch::default() };
        assert!(looks_up_local("RateIsNotFound", "Devise inconnue", &sketch));
        assert!(!looks_up_local("RateIsNotFound", "No rate", &sketch));
    }

    #[test]
    fn a_long_subject_that_the_method_has_said_is_shortened() {
        assert_eq!(without_repeat("ObjectPoolSizeIsNegative".into(), "setObjectPoolSize"), "SizeIsNegative");
        assert_eq!(without_repeat("ObjectPoolSizeIsNegative".into(), "configure"), "ObjectPoolSizeIsNegative");
    }
}
