//! The last check of a condition's words. They come from messages that people wrote in haste, and from cutting those short.

use crate::style::singular;
use crate::words::{camel, is_among, is_quality, joined, words_of};

/// No clause begins with one of these.
const BAD_OPENINGS: &str = "and as at because but by during for if of on or please since than that when while with";
/// Nor does it end with one of these.
const BAD_ENDINGS: &str =
    "an and are as be because but by for greater if is less more of or than that the when while with your";
/// "Must not contain the string '..'" has lost what it is about.
const CUT_ENDINGS: [&str; 5] =
    ["ContainsCharacter", "ContainsOne", "ContainsString", "ContainsSubstring", "ContainsValue"];

/// As a person would say it, and without the words that only a message to the user has: "no such user", "not in your branch".
pub(super) fn tidied(condition: &str) -> String {
    let mut condition = without_switch(condition).replace("OneOrMore", "");
    // The name of an exception often lacks the `s`.
    if condition.ends_with("AlreadyExist") && singular(&condition[..condition.len() - "AlreadyExist".len()]).is_none() {
        condition.push('s');
    }
    if let Some(faults) = condition.strip_suffix("AreNotEmpty")
        && words_of(faults).last().is_some_and(|noun| is_among("conflicts duplicates errors problems violations", noun))
    {
        return format!("ThereAre{faults}");
    }
    if let Some(kind) = condition.strip_prefix("Is").and_then(|rest| rest.strip_suffix("ReturnsFalse"))
        && words_of(kind).len() == 2
        && !words_of(kind).iter().any(|word| is_quality(word))
    {
        return format!("InputIsNot{kind}");
    }
    // A constant such as `URL_PROTOCOL_FILE` repeats what it is a value of.
    if let Some((subject, value)) = condition.split_once("IsNot")
        && let Some((_, own)) = value.split_once(subject)
        && !subject.is_empty()
        && words_of(own).len() == 1
        && own.starts_with(char::is_uppercase)
        && !is_among("Id Name", own)
    {
        return format!("{subject}IsNot{own}");
    }
    if let Some(noun) = condition.strip_prefix("NotValid").filter(|noun| (1..=3).contains(&words_of(noun).len())) {
        return format!("{noun}IsInvalid");
    }
    let words = words_of(&condition);
    let is_needless = |word: &String| is_among("such your", word);
    if !words.iter().any(is_needless) || condition.contains("NoSuch") {
        return condition;
    }
    let mut kept = Vec::new();
    for (at, word) in words.iter().enumerate() {
        if !is_needless(word) {
            kept.push(word.clone());
        } else if word == "your" && at > 0 && words.get(at + 1).is_some_and(|next| next != "own") {
            kept.push("own".to_owned());
        }
    }
    joined(&kept)
}

/// Without "the limit is positive and", which only says that the limit is switched on.
fn without_switch(condition: &str) -> &str {
    for joint in ["IsPositiveAnd", "IsSetAnd"] {
        if let Some((limit, rest)) = condition.split_once(joint)
            && rest.contains(limit)
        {
            return rest;
        }
    }
    condition
}

/// Whether the words can follow "throws when" in the name of a test of `callee`.
pub(in crate::style::naming) fn is_clause(condition: &str, callee: &str) -> bool {
    let words = words_of(condition);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    !is_among(BAD_OPENINGS, first)
        && !is_among(BAD_ENDINGS, last)
        && !CUT_ENDINGS.iter().any(|ending| condition.ends_with(ending))
        && !condition.contains("CannotNot")
        && condition != format!("{}Fails", camel(callee))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_speak_to_the_user_are_left_out() {
        assert_eq!(tidied("SuchUserIsMissing"), "UserIsMissing");
        assert_eq!(tidied("NotValidPhoneNumber"), "PhoneNumberIsInvalid");
        assert_eq!(tidied("IsGiftCardReturnsFalse"), "InputIsNotGiftCard");
        assert_eq!(tidied("ProtocolIsNotUrlProtocolFile"), "ProtocolIsNotFile");
        assert_eq!(tidied("YourCartIsEmpty"), "CartIsEmpty");
        assert_eq!(tidied("OrderIsNotInYourBranch"), "OrderIsNotInOwnBranch");
        assert_eq!(tidied("EmailAlreadyExist"), "EmailAlreadyExists");
        assert_eq!(tidied("LimitIsPositiveAndWaitExceedsLimit"), "WaitExceedsLimit");
        assert_eq!(tidied("ConflictsAreNotEmpty"), "ThereAreConflicts");
        assert_eq!(tidied("ThereIsNoSuchUser"), "ThereIsNoSuchUser");
    }

    #[test]
    fn a_piece_of_a_sentence_is_no_clause() {
        for piece in ["ForCloudKeyIsMissing", "SizeIsLessThan", "KeyContainsString", "SignFails"] {
            assert!(!is_clause(piece, "sign"), "{piece}");
        }
        for clause in ["UserIsNotLoggedIn", "FromIsAfterTo", "SaveFails"] {
            assert!(is_clause(clause, "sign"), "{clause}");
        }
    }
}
