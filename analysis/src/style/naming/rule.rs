//! Turns a message into what a test shows. A message most often states a rule, and a test's name says how that is broken:
//! "name must not be blank" gives `throwsWhenNameIsBlank`.

use super::idiom;
use super::lookup::singular;
use super::phrase::{LEAD_INS, fact};
use crate::words::{camel, is_among, is_quality, joined, words_of};

pub const OBLIGING: &str = "has have must need needs should";
const FORBIDDING: &str = "may must should";
pub const BEING_THERE: &str = "defined given mandatory present provided required set specified supplied";
const FAULTS: &str = "blank empty expired illegal incompatible incorrect insufficient invalid malformed missing negative null \
    unknown unrecognised unrecognized unsupported wrong";
/// After "cannot", these state a rule. Another verb may tell of a failure, as in "cannot start".
const OF_STATES: &str =
    "begin contain contains end equal equals exceed exceeds have include includes overlap precede span";
/// The states in the life of an order, a booking or an account.
const OF_LIVES: &str = "active approved archived blocked canceled cancelled closed completed confirmed deleted delivered expired \
    finished inactive locked paid pending published rejected shipped";
const IRREGULAR_PARTICIPLES: &str = "bought bound built cast chosen done found given held kept made overridden overwritten paid \
    put read reset run seen sent set shown sold split taken undone withdrawn written";
/// These make a thing one that code rejects.
pub const UNWANTED: &str = "ambiguous bad broken circular conflicting corrupt cyclic duplicate incomplete lossy mismatched mismatching partial premature";
const TOLERATED: &str = "allowed permitted";

#[derive(Debug, PartialEq, Eq)]
pub enum Reading {
    /// It can follow "throws when".
    Condition(String),
    /// What the method does: `rejectsNegativeNumbers`.
    Result(String),
}

/// `phrase` is the message's words as one name. `callee` is the method that the test calls.
pub fn reading(phrase: &str, callee: &str, is_in_catch: bool) -> Reading {
    let mut words = about_user(words_of(phrase));
    // In "the quoteChar character", the field's name has said it.
    words.dedup_by(|whole, short| short == "char" && whole == "character");
    if let [start @ .., not, valid, one] = &words[..]
        && [not, valid, one] == ["not", "valid", "one"]
    {
        words = [start, &["invalid".to_owned()]].concat();
    }
    if words.first().is_some_and(|word| word == "insufficient") {
        words.pop_if(|word| is_among("available left", word));
    }
    // "Cannot not be null" is a slip for "cannot be null".
    words.dedup_by(|second, first| first == "cannot" && second == "not");
    // "Must greater than" has lost its verb.
    if let Some(at) =
        words.windows(2).position(|pair| is_among(OBLIGING, &pair[0]) && is_among("greater less", &pair[1]))
    {
        words.insert(at + 1, "be".to_owned());
    }
    // In "argument 'street' must not be null", the name says it all.
    if let [label, name, verb, ..] = &words[..]
        && is_among("argument parameter", label)
        && !is_among("count list name type types value", name)
        && is_among("cannot is may must should", verb)
    {
        words.remove(0);
    }
    let found = idiom::condition(&words)
        .map(Reading::Condition)
        .or_else(|| obstacle(&words).map(Reading::Condition))
        .or_else(|| refusal(&words))
        .or_else(|| restriction(&words).map(Reading::Condition))
        .or_else(|| broken_rule(&words).map(Reading::Condition))
        .or_else(|| inability(&words, callee, is_in_catch))
        .or_else(|| failed_action(&words).or_else(|| fact(&words)).map(Reading::Condition))
        .or_else(|| state(&words).or_else(|| fault_of_noun(&words)).map(Reading::Condition))
        .or_else(|| requirement(&words).or_else(|| unwanted(&words)).map(Reading::Result))
        .or_else(|| headline(&words).map(Reading::Condition));
    match (found, words.split_first()) {
        (Some(reading), _) => reading,
        (None, Some((first, rest))) if is_among("expected expecting", first) => {
            Reading::Result(format!("expects{}", joined(rest)))
        }
        _ if is_headline(&words) => Reading::Condition(phrase.to_owned()),
        _ => Reading::Result(format!("reports{phrase}")),
    }
}

/// Whether a few words tell of a state as they stand, as "messages out of order" does.
fn is_headline(words: &[String]) -> bool {
    let tells_state = |word: &String| is_among("below beyond mismatch out outside over", word);
    (2..=5).contains(&words.len()) && words[1..].iter().any(tells_state)
}

/// A message speaks to the user, and a test's name of the user: "you have no card" becomes "user has no card".
fn about_user(words: Vec<String>) -> Vec<String> {
    let verb = match (words.first().map(String::as_str), words.get(1).map(String::as_str)) {
        (Some("you"), Some("are")) => "is",
        (Some("you"), Some("have")) if words.get(2).is_some_and(|next| next != "to") => "has",
        (Some("you"), Some("do")) => "does",
        _ => return words,
    };
    [&["user".to_owned(), verb.to_owned()], &words[2..]].concat()
}

/// For "cannot close the shop while orders are open", whose fault comes last.
fn obstacle(words: &[String]) -> Option<String> {
    let joint = words.iter().position(|word| is_among("because if when while", word))?;
    let (refused, reason) = (&words[..joint], &words[joint + 1..]);
    let has_own_subject = reason.first().is_some_and(|word| !is_among("it there they you", word));
    if refused.iter().any(|word| word == "cannot") && has_own_subject { fact(reason) } else { None }
}

/// For "error reading the file" and "upload failed".
fn failed_action(words: &[String]) -> Option<String> {
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    let lead_ins = "during error exception failed failure occurred on there unexpected was when while";
    let start = texts.iter().position(|word| !is_among(lead_ins, word))?;
    let tells_of_failure = texts[..start].iter().any(|word| is_among("error exception failed failure", word));
    match texts[start..] {
        [action, ..] if tells_of_failure && action.ends_with("ing") && action != "string" => {
            Some(format!("{}Fails", joined(&words[start..])))
        }
        [_, .., "failed"] if start == 0 && texts.len() <= 6 && !texts.contains(&"has") => {
            Some(format!("{}Fails", joined(&words[..words.len() - 1])))
        }
        _ => None,
    }
}

/// For "invalid order status" and "retry limit exceeded".
pub fn fault_of_noun(words: &[String]) -> Option<String> {
    let faults = words.iter().take_while(|word| is_among(FAULTS, word) || *word == "or").count();
    let noun_end = words.iter().position(|word| is_among(LEAD_INS, word) && word != "or").unwrap_or(words.len());
    let (last, start) = words.split_last()?;
    let (noun, quality) = if faults > 0 {
        // In "invalid negative length", the second word has said it.
        let start = usize::from(faults == 2 && is_among("illegal invalid", &words[0]));
        (words.get(faults..noun_end)?, &words[start..faults])
    } else if is_among("detected exceeded exhausted expired incorrect invalid missing reached wrong", last)
        && noun_end == words.len()
    {
        (start, &words[start.len()..])
    } else {
        return None;
    };
    // "Wrong number of arguments" is not about a number.
    let noun = if noun == ["number"] { &words[faults..] } else { noun };
    let noun = if noun.first().is_some_and(|word| is_among("mandatory required", word)) { &noun[1..] } else { noun };
    // A longer run of words, or one with a verb in it, is more than a noun.
    let is_noun = (1..=3).contains(&noun.len())
        && !noun
            .iter()
            .any(|word| is_quality(word) || is_among("argument has is no state", word) || (word == "or" && faults > 0));
    let verb = if singular(noun.last()?).is_some() && noun[0] != "number" { "Are" } else { "Is" };
    if is_noun { Some(format!("{}{verb}{}", joined(noun), joined(quality))) } else { None }
}

/// For "no pets allowed in rooms" and "pets are not allowed".
fn refusal(words: &[String]) -> Option<Reading> {
    if let [_, verb, refused @ ..] = words
        && is_among("disallows forbids", verb)
        && !refused.is_empty()
    {
        return Some(Reading::Result(format!("rejects{}", joined(refused))));
    }
    let at = words.iter().position(|word| is_among(TOLERATED, word))?;
    let mut refused = words[..at].to_vec();
    if refused.first()? == "no" {
        refused.remove(0);
    } else if refused.pop()? != "not" {
        return None;
    }
    refused.pop_if(|word| is_among("are is", word));
    let rest = &words[at + 1..];
    if refused.is_empty() || rest.first().is_some_and(|word| word == "to") {
        return None;
    }
    Some(Reading::Result(format!("rejects{}{}", joined(&refused), joined(rest))))
}

/// For "only open orders can be cancelled" and "only the owner may close it".
fn restriction(words: &[String]) -> Option<String> {
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    match texts[..] {
        ["only", _, things, "can" | "may", "be", ..] => {
            Some(format!("{}IsNot{}", camel(&singular(things).unwrap_or(things.to_owned())), camel(texts[1])))
        }
        ["none", "of", .., thing, "can" | "may", "be", quality] => {
            Some(format!("Any{}Is{}", camel(&singular(thing).unwrap_or(thing.to_owned())), camel(quality)))
        }
        ["only", "accepts" | "supports", ..] => Some("InputIsUnsupported".to_owned()),
        ["only", ..] => {
            let verb = texts.iter().position(|word| is_among("can may", word))?;
            let mut roles = Vec::new();
            for role in words[1..verb].split(|word| is_among("and or", word)) {
                let role = Some(joined(role)).filter(|_| (1..=2).contains(&role.len()))?;
                roles.push(singular(&role).unwrap_or(role));
            }
            match &roles[..] {
                _ if texts.get(verb + 1).is_none_or(|action| *action == "be") => None,
                [only] => Some(format!("UserIsNot{only}")),
                [one, other] => Some(format!("UserIsNeither{one}Nor{other}")),
                _ => None,
            }
        }
        _ => None,
    }
}

/// For "this operation requires an owner".
fn requirement(words: &[String]) -> Option<String> {
    let verb = words.iter().position(|word| is_among("needs requires", word))?;
    let is_about_call = verb <= 2;
    let object = &words[verb + 1..];
    if is_about_call && !object.is_empty() { Some(format!("requires{}", joined(object))) } else { None }
}

/// For "unterminated string" and "invalid character found in name".
fn unwanted(words: &[String]) -> Option<String> {
    let first = words.first()?;
    let is_fault =
        is_among(FAULTS, first) || is_among(UNWANTED, first) || (first.starts_with("un") && first.ends_with("ed"));
    let mut words = words.to_vec();
    words.retain(|word| !is_among("detected encountered found", word));
    // What is missing cannot be rejected, and a failure is not the caller's doing.
    let is_input = first != "missing" && !words.iter().any(|word| is_among("error exception failure state", word));
    if is_fault && is_input && words.len() > 1 { Some(format!("rejects{}", joined(&words))) } else { None }
}

/// For a sentence without its verb: "access denied", "no lock in this thread", "too many seats".
fn headline(words: &[String]) -> Option<String> {
    let end = words.iter().position(|word| is_among(LEAD_INS, word)).unwrap_or(words.len());
    let (head, rest) = words.split_at(end);
    let (last, start) = head.split_last()?;
    let has_verb = words.iter().any(|word| is_among(OBLIGING, word) || is_among("are be can cannot is was", word));
    let (is, there_is) = match singular(if is_participle(last) { start.last()? } else { last }) {
        Some(_) => ("Are", "ThereAre"),
        None => ("Is", "ThereIs"),
    };
    let texts: Vec<&str> = start.iter().map(String::as_str).collect();
    match texts[..] {
        _ if has_verb || start.is_empty() || start.len() > 4 => None,
        ["already" | "not"] if is_quality(last) => Some(joined(words)),
        ["too", "many" | "few", ..] => Some(format!("ThereAre{}", joined(words))),
        ["not", "enough", ..] => Some(format!("{there_is}{}", joined(words))),
        _ if texts.iter().any(|word| is_among("already error exception not", word) || is_participle(word)) => None,
        ["no"] if is_participle(last) => None,
        _ if is_participle(last) => Some(format!("{}{is}{}{}", joined(start), camel(last), joined(rest))),
        ["no", ..] => Some(format!("{there_is}{}", joined(words))),
        _ => None,
    }
}

/// Some words in `-ed` tell of a rule or of the throw itself, and so are left out.
fn is_participle(word: &str) -> bool {
    word.ends_with("ed")
        && !word.ends_with("eed")
        && !is_among("allowed expected failed needed occurred required returned supported tried", word)
}

/// For "already closed" and "no seats left", which have no subject.
fn state(words: &[String]) -> Option<String> {
    match words {
        [first, quality] if is_among("already not", first) && is_quality(quality) => Some(joined(words)),
        [first, _, rest @ ..] if first == "no" && rest.iter().any(|word| is_among("available found left", word)) => {
            Some(joined(words))
        }
        [first, noun @ .., quality] if first == "no" && !noun.is_empty() && is_among(BEING_THERE, quality) => {
            Some(format!("{}IsMissing", joined(noun)))
        }
        // "Not a number" has lost its article.
        [first, noun @ ..] if first == "not" && (1..=3).contains(&noun.len()) && noun[0] != "enough" => {
            Some(joined(words))
        }
        [first, things] if first == "no" && singular(things).is_some() => Some(format!("ThereAre{}", joined(words))),
        _ => None,
    }
}

fn broken_rule(words: &[String]) -> Option<String> {
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    let verb = texts.iter().position(|word| is_among(OBLIGING, word) || is_among("are cannot is may", word))?;
    let subject = joined(&words[..verb]);
    if verb == 0 || texts[..verb].iter().any(|word| is_among("because if it only that we when while you", word)) {
        return None;
    }
    let last = |count: usize| joined(&words[words.len() - count..]);
    match &texts[verb..] {
        ["is" | "are", quality] if is_among("mandatory required", quality) => Some(format!("{subject}IsMissing")),
        ["is" | "are", "not", "allowed", "to", _, ..] => Some(joined(words)),
        ["cannot", "be", "same"] => {
            Some(format!("{subject}{}TheSame", if subject.contains("And") { "Are" } else { "Is" }))
        }
        ["cannot", "be", "found"] => Some(format!("{subject}IsNotFound")),
        // Who has looked is no news.
        ["cannot", "find" | "locate", sought @ ..] if sought.first().is_some_and(|word| !is_among(LEAD_INS, word)) => {
            let length = sought.iter().take_while(|word| !is_among(LEAD_INS, word)).count();
            Some(format!("{}IsNotFound", joined(&words[verb + 2..][..length])))
        }
        // In "shipped orders cannot be cancelled", the fault is in the first word.
        ["cannot", "be", done, ..] if verb > 1 && done.ends_with("ed") && is_among(OF_LIVES, texts[0]) => {
            let noun = joined(&words[1..verb]);
            Some(format!("{}Is{}", singular(&noun).unwrap_or(noun), camel(texts[0])))
        }
        // "cannot be parsed" is a failure, and "cannot be null" a rule.
        ["cannot", "be", first, ..] if first.ends_with("ed") || is_among(IRREGULAR_PARTICIPLES, first) => {
            Some(joined(words))
        }
        ["cannot", "be", rest @ ..] => Some(format!("{subject}Is{}", last(rest.len()))),
        [must, "not", "be", rest @ ..] if is_among(FORBIDDING, must) => {
            Some(format!("{subject}Is{}", last(rest.len())))
        }
        ["cannot", action, _, ..] | ["may" | "must" | "should", "not", action, _, ..]
            if is_among(OF_STATES, action) =>
        {
            let object = texts.iter().skip(verb).skip_while(|word| *word != action).count() - 1;
            let action =
                if *action == "have" { "has".to_owned() } else { format!("{}s", action.trim_end_matches('s')) };
            Some(format!("{subject}{}{}", camel(&action), last(object)))
        }
        [must, "be", rest @ ..] | [must, "to", "be", rest @ ..] if is_among(OBLIGING, must) => match rest {
            [quality] | [quality, "for" | "if" | "when", ..] if is_among(BEING_THERE, quality) => {
                Some(format!("{subject}{}Missing", if singular(&subject).is_some() { "Are" } else { "Is" }))
            }
            // Digits stay with the word before them.
            ["at", "least0"] => Some(format!("{subject}IsNegative")),
            ["at", bound, unit @ ..]
                if let Some(number) = bound.strip_prefix("least").filter(|rest| !rest.is_empty()) =>
            {
                Some(format!("{subject}IsBelow{number}{}", last(unit.len())))
            }
            ["at", bound @ ("least" | "most"), rest @ ..] if !rest.is_empty() => {
                Some(format!("{subject}{}{}", if *bound == "least" { "IsBelow" } else { "Exceeds" }, last(rest.len())))
            }
            ["one"] | ["one", "of", ..] => Some(format!("{subject}IsUnsupported")),
            ["non" | "not", quality] => Some(format!("{subject}Is{}", joined(&[(*quality).to_owned()]))),
            // With these, "is not" could be read in two ways.
            _ if rest.iter().any(|word| is_among("and non not or", word)) => None,
            _ => Some(format!("{subject}IsNot{}", last(rest.len()))),
        },
        ["may" | "must", "only", "be", rest @ ..] if !rest.is_empty() => {
            Some(format!("{subject}IsNot{}", last(rest.len())))
        }
        ["cannot", action, ..] if subject == "User" && *action != "be" => {
            Some(format!("UserTriesTo{}", joined(&words[verb + 1..])))
        }
        ["cannot", action, ..] if *action != "be" => Some(joined(words)),
        // Digits stay with the word before them, so "must be 128 bits" has no "be" of its own.
        ["must" | "should", amount, ..]
            if amount.strip_prefix("be").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            Some(format!("{subject}IsNot{}", joined(&words[verb + 1..]).strip_prefix("Be")?))
        }
        ["must" | "should", rest @ ..] if !rest.iter().any(|word| is_among("and be never not only or", word)) => {
            let verb = if singular(&subject).is_some() { "DoNot" } else { "DoesNot" };
            Some(format!("{subject}{verb}{}", last(rest.len())))
        }
        _ => None,
    }
}

/// For "failed to read the file" and "cannot delete an open order".
fn inability(words: &[String], callee: &str, is_in_catch: bool) -> Option<Reading> {
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    let (start, is_failure) = match texts[..] {
        ["failed" | "unable", "to", _, ..] | ["could" | "did", "not", _, ..] => (2, true),
        ["not", "possible", "to", _, ..] => (3, true),
        ["cannot", _, ..] => (1, is_in_catch),
        ["you", "cannot", _, ..] | ["attempt" | "attempted", "to", _, ..] => (2, false),
        _ => return None,
    };
    let (verb, object) = words[start..].split_first()?;
    let has_object = object.first().is_some_and(|word| !is_among("as for from in into on to with", word));
    Some(if is_among("find locate", verb) && has_object {
        Reading::Condition(format!("{}IsNotFound", joined(object)))
    } else if is_failure {
        Reading::Condition(format!("UnableTo{}", joined(&words[start..])))
    } else if has_object && words_of(callee).first() == Some(verb) {
        Reading::Result(format!("rejects{}", joined(object)))
    } else {
        Reading::Result(format!("refusesTo{}", joined(&words[start..])))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_becomes_the_way_in_which_it_is_broken() {
        let conditions = [
            ("NameMustNotBeBlank", "NameIsBlank"),
            ("IdCannotNotBeNull", "IdIsNull"),
            ("AmountCannotBeNegative", "AmountIsNegative"),
            ("SigningKeyMustBe128Bits", "SigningKeyIsNot128Bits"),
            ("AmountMustBePositive", "AmountIsNotPositive"),
            ("SizeMustBeNonNegative", "SizeIsNegative"),
            ("ReasonsMustBeGivenWhenClassIsOpen", "ReasonsAreMissing"),
            ("AgeMustBeAtLeast0", "AgeIsNegative"),
            ("DelayMustBeAtLeast1Second", "DelayIsBelow1Second"),
            ("TimeShouldBeSpecified", "TimeIsMissing"),
            ("KeyMustNotContainSpaces", "KeyContainsSpaces"),
            ("NewOrderCannotHaveId", "NewOrderHasId"),
            ("PropertyCannotBeWritten", "PropertyCannotBeWritten"),
            ("ModeMustBeOne", "ModeIsUnsupported"),
            ("ArgumentStreetMustNotBeNull", "StreetIsNull"),
            ("MapperCannotReadDates", "MapperCannotReadDates"),
            ("NotJsonArray", "NotJsonArray"),
            ("DepthMustBeAtLeastTen", "DepthIsBelowTen"),
            ("KeyTypeMayOnlyBeString", "KeyTypeIsNotString"),
            ("UserCannotFollowHimself", "UserTriesToFollowHimself"),
            ("PasswordsMustMatch", "PasswordsDoNotMatch"),
            ("DidNotFindFactory", "FactoryIsNotFound"),
            ("PlannerCannotFindFirstStopInRoute", "FirstStopIsNotFound"),
            ("NoCopiesAvailableForBook", "NoCopiesAvailableForBook"),
            ("WrongNumberOfArguments", "NumberOfArgumentsIsWrong"),
            ("TitleIsRequired", "TitleIsMissing"),
            ("PathMustStartWithSlash", "PathDoesNotStartWithSlash"),
            ("DateCannotBeParsed", "DateCannotBeParsed"),
            ("CouldNotFindUser", "UserIsNotFound"),
            ("FailedToReadFile", "UnableToReadFile"),
            ("AlreadyLinked", "AlreadyLinked"),
            ("NoTowels", "ThereAreNoTowels"),
            ("ValueNotInRange", "ValueIsNotInRange"),
            ("YouAreNotAllowedToEditPost", "UserIsNotAllowedToEditPost"),
            ("YouHaveActiveRental", "UserHasActiveRental"),
            ("ThereWasErrorSigningToken", "SigningTokenFails"),
            ("ImageUploadFailed", "ImageUploadFails"),
            ("ExpiredOrInvalidToken", "TokenIsExpiredOrInvalid"),
            ("InvalidTokenForUser", "TokenIsInvalid"),
            ("InvalidNegativeLength", "LengthIsNegative"),
            ("IncompatibleTypes", "TypesAreIncompatible"),
            ("RetryLimitExceeded", "RetryLimitIsExceeded"),
            ("NoBaseUrlSet", "BaseUrlIsMissing"),
            ("NotPossibleToAuthenticate", "UnableToAuthenticate"),
            ("OnlyPendingOrdersCanBeCancelled", "OrderIsNotPending"),
            ("OnlyPendingLeaveCanBeRejected", "LeaveIsNotPending"),
            ("ShippedOrdersCannotBeCancelled", "OrderIsShipped"),
            ("BookingCannotSpanSeveralDays", "BookingSpansSeveralDays"),
            ("NoneOfGivenRulesCanBeNull", "AnyRuleIsNull"),
            ("CannotCloseShopWhileOrdersAreOpen", "OrdersAreOpen"),
            ("OnlyShopOwnersAndAdminsCanClose", "UserIsNeitherShopOwnerNorAdmin"),
            ("OnlyAdminsMayClose", "UserIsNotAdmin"),
            ("EmailOrPasswordIncorrect", "EmailOrPasswordIsIncorrect"),
            ("InsufficientFunds", "FundsAreInsufficient"),
            ("RefreshBlockedForDevice", "RefreshIsBlockedForDevice"),
            ("NoUserAssociated", "NoUserIsAssociated"),
            ("NoActiveLockInThread", "ThereIsNoActiveLockInThread"),
            ("TooManyResponses", "ThereAreTooManyResponses"),
            ("NotEnoughSeats", "ThereAreNotEnoughSeats"),
            ("AlreadyUsedForOtherType", "AlreadyUsedForOtherType"),
            ("QuoteCharCharacterAndDelimiterCannotBeSame", "QuoteCharAndDelimiterAreTheSame"),
            ("ClassDeclaresTwoFields", "ClassDeclaresTwoFields"),
            ("CannotDeleteOpenOrder", "OrderIsOpen"),
            ("CannotDeleteShelfWithBooks", "ShelfHasBooks"),
            ("CannotCancelAfterTripHasStarted", "TripHasStarted"),
            ("YouCannotRateYourOwnPost", "UserOwnsPost"),
            ("CannotAddMoreAddresses", "NoMoreAddressesAreAllowed"),
            ("MessagesOutOfOrder", "MessagesOutOfOrder"),
        ];
        for (phrase, expected) in conditions {
            assert_eq!(reading(phrase, "delete", false), Reading::Condition(expected.into()));
        }
        let results = [
            ("NoPetsAllowedInRooms", "rejectsPetsInRooms"),
            ("NegativeNumbersAreNotAllowed", "rejectsNegativeNumbers"),
            ("CannotReopenOrder", "refusesToReopenOrder"),
            ("ExpectedClosingBracket", "expectsClosingBracket"),
            ("KeyMustBeShortOrEmpty", "reportsKeyMustBeShortOrEmpty"),
            ("UnterminatedString", "rejectsUnterminatedString"),
            ("ThisOperationRequiresOwner", "requiresOwner"),
            ("UnexpectedErrorInParser", "reportsUnexpectedErrorInParser"),
            ("FormatForbidsComments", "rejectsComments"),
            ("LossyConversionToByte", "rejectsLossyConversionToByte"),
            ("NameExpected", "reportsNameExpected"),
            ("InvalidCharacterFoundInName", "rejectsInvalidCharacterInName"),
        ];
        for (phrase, expected) in results {
            assert_eq!(reading(phrase, "delete", false), Reading::Result(expected.into()));
        }
    }
}
