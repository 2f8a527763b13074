//! Reads the turns of phrase in a message that tell of a fault without stating it: "call 'open' first", "must specify a name".

use super::lookup::singular;
use super::phrase::LEAD_INS;
use super::rule::{BEING_THERE, OBLIGING, UNWANTED};
use crate::words::{camel, is_among, is_quality, joined};

const OF_ENDED_THINGS: &str = "closed destroyed disposed finished locked released stopped terminated";
const KINDS_OF_CHARACTERS: &str = "alphanumeric characters digits letters numbers";

/// Words that can follow "throws when".
pub fn condition(words: &[String]) -> Option<String> {
    let words = words.strip_prefix(&["you".to_owned()]).unwrap_or(words);
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    of_opening(&texts)
        .or_else(|| of_refused_action(&texts))
        .or_else(|| of_rule(&texts))
        .or_else(|| without_verb(&texts))
        .or_else(|| of_ending(&texts))
}

fn name_of(words: &[&str]) -> String {
    joined(&words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>())
}

/// The few words at the start that name one thing.
fn noun(words: &[&str]) -> Option<String> {
    let count = words.iter().take_while(|word| !is_among(LEAD_INS, word)).count();
    if (1..=3).contains(&count) { Some(name_of(&words[..count])) } else { None }
}

fn of_opening(words: &[&str]) -> Option<String> {
    match words {
        ["call", method @ .., "first"] | ["must", "call", method @ .., "first"] => {
            Some(noun(method.strip_suffix(&["method"]).unwrap_or(method))? + "WasNotCalled")
        }
        ["must", verb, rest @ ..] if is_among("give provide set specify supply", verb) => {
            Some(noun(rest)? + "IsMissing")
        }
        ["either", sides @ .., "must", "be", quality] if is_among(BEING_THERE, quality) => {
            let sides: Vec<String> = sides.split(|word| *word == "or").map(name_of).collect();
            Some(format!("Neither{}IsGiven", sides.join("Nor")))
        }
        ["cannot", verb, "both", things @ ..] | ["may" | "must", "not", verb, "both", things @ ..]
            if is_among("give provide set specify use", verb) =>
        {
            Some(format!("Both{}AreGiven", name_of(things)))
        }
        // Its subject was a value.
        ["does", "not", "contain" | "have", rest @ ..] => Some(noun(rest)? + "IsMissing"),
        ["missing", "argument", ..] => Some("ArgumentIsMissing".into()),
        ["nonexistent", rest @ ..] => Some(noun(rest)? + "DoesNotExist"),
        ["found", first, _, ..] if is_among(UNWANTED, first) => Some(noun(&words[1..])? + "IsFound"),
        ["did", "not", "expect", rest @ ..] => Some(noun(rest)? + "IsUnexpected"),
        ["error", "while", "trying", "to", action @ ..] | [_, "error", "while", "trying", "to", action @ ..]
            if !action.is_empty() =>
        {
            Some(format!("UnableTo{}", name_of(action)))
        }
        // This tells of a lack, where "no pets allowed" states a rule.
        ["no", "valid", rest @ ..] => {
            let things = noun(rest.split(|word| is_among("are found is", word)).next()?)?;
            let verb = if singular(&things).is_some() { "Are" } else { "Is" };
            Some(format!("NoValid{things}{verb}Found"))
        }
        _ => None,
    }
}

/// For "cannot cancel a shipped order" and "cannot delete a shelf with books", which name the thing and its state.
fn of_refused_action(words: &[&str]) -> Option<String> {
    let ["cannot", verb, rest @ ..] = words else { return None };
    let is_state = |word: &str| is_quality(word) || is_among("empty inactive running", word);
    match rest {
        _ if is_among("be find have locate", verb) => None,
        [.., "before" | "until", thing, "is", state] if is_quality(state) => {
            Some(format!("{}IsNot{}", camel(thing), camel(state)))
        }
        ["more", things] => Some(format!("NoMore{}AreAllowed", camel(things))),
        ["your", "own", thing @ ..] => Some(format!("UserOwns{}", noun(thing)?)),
        ["after" | "once", subject @ .., "has" | "is", state] if is_quality(state) => {
            Some(format!("{}{}", noun(subject)?, name_of(&rest[rest.len() - 2..])))
        }
        ["already", state, thing] if is_state(state) => Some(format!("{}IsAlready{}", camel(thing), camel(state))),
        [state, thing] if is_state(state) && !is_quality(thing) => {
            Some(format!("{}Is{}", camel(&singular(thing).unwrap_or((*thing).to_owned())), camel(state)))
        }
        [thing, "with", parts @ ..] | [thing, "that", "has", parts @ ..]
            if is_among("delete remove", verb) && singular(parts.last()?).is_some() =>
        {
            Some(format!("{}Has{}", camel(thing), noun(parts)?))
        }
        _ => None,
    }
}

fn of_rule(words: &[&str]) -> Option<String> {
    let verb = words.iter().position(|word| is_among("can cannot may must should", word))?;
    // The subject may have been a value.
    let subject = if verb == 0 { "Value".to_owned() } else { name_of(&words[..verb]) };
    match &words[verb + 1..] {
        ["contain", "only", allowed @ ..] | ["only", "contain", allowed @ ..]
            if allowed.iter().any(|word| is_among(KINDS_OF_CHARACTERS, word)) =>
        {
            Some(subject + "HasInvalidCharacters")
        }
        ["be", "exactly", .., "long"] => Some(subject + "HasWrongLength"),
        ["only", "be", done, "once"] if verb > 0 => Some(format!("{subject}IsAlready{}", camel(done))),
        [action, "more", "than", "one", rest @ ..] if words[verb] == "cannot" && *action != "be" => {
            Some(format!("ThereIsMoreThanOne{}", noun(rest)?))
        }
        _ => None,
    }
}

/// For "read on a closed stream" and "cannot encode a value of type %", whose fault comes last.
fn of_ending(words: &[&str]) -> Option<String> {
    match words {
        ["cannot", _, .., thing, "of", "type"] => Some(format!("{}TypeIsUnsupported", camel(thing))),
        _ => {
            let state = words.iter().position(|word| is_among(OF_ENDED_THINGS, word))?;
            let follows_joint = state > 1 && is_among("for from in on to", words[state - 1]);
            Some(format!("{}Is{}", noun(&words[state + 1..])?, camel(words[state]))).filter(|_| follows_joint)
        }
    }
}

/// For "buffer too short" and "size less than minimum".
fn without_verb(words: &[&str]) -> Option<String> {
    if words.iter().any(|word| is_among(OBLIGING, word) || is_among("are be cannot is was were", word)) {
        return None;
    }
    if let Some(at) = words.windows(2).position(|pair| pair == ["same", "as"]).filter(|at| *at > 0) {
        return Some(format!("{}Is{}", name_of(&words[..at]), name_of(&words[at..])));
    }
    match words {
        [subject @ .., "too", quality] if !subject.is_empty() => {
            Some(format!("{}IsToo{}", name_of(subject), camel(quality)))
        }
        [subject @ .., "required"] if !subject.contains(&"not") => Some(noun(subject)? + "IsMissing"),
        [subject @ .., "timeout"]
            if !subject.iter().any(|word| is_quality(word) || is_among("bad illegal negative", word)) =>
        {
            Some(noun(subject)? + "TimesOut")
        }
        [subject @ .., "less" | "smaller"] if !subject.is_empty() => Some(name_of(subject) + "IsTooSmall"),
        [subject @ .., "greater" | "larger"] if !subject.is_empty() => Some(name_of(subject) + "IsTooLarge"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::words_of;

    #[test]
    fn a_turn_of_phrase_becomes_the_fault_that_it_tells_of() {
        let cases = [
            ("CallOpenMethodFirst", "OpenWasNotCalled"),
            ("EitherIdOrShortNameMustBeSpecified", "NeitherIdNorShortNameIsGiven"),
            ("InputBufferTooShort", "InputBufferIsTooShort"),
            ("FileSizeLess", "FileSizeIsTooSmall"),
            ("YouMayNotSpecifyBothHostAndUrl", "BothHostAndUrlAreGiven"),
            ("ReadOnClosedStream", "StreamIsClosed"),
            ("CannotEncodeValueOfType", "ValueTypeIsUnsupported"),
            ("RoleRequired", "RoleIsMissing"),
            ("DoesNotHaveProperty", "PropertyIsMissing"),
            ("CannotReadBeforeDoorIsOpen", "DoorIsNotOpen"),
            ("MustSpecifyName", "NameIsMissing"),
            ("MissingArgumentForOption", "ArgumentIsMissing"),
            ("NonexistentVertex", "VertexDoesNotExist"),
            ("FoundCyclicDependency", "CyclicDependencyIsFound"),
            ("DidNotExpectName", "NameIsUnexpected"),
            ("SyntaxErrorWhileTryingToLoadFile", "UnableToLoadFile"),
            ("NoValidTransitionsArePermittedFromState", "NoValidTransitionsAreFound"),
            ("BankCodeMustContainOnlyLettersOrDigits", "BankCodeHasInvalidCharacters"),
            ("PinMustBeExactlyCharactersLong", "PinHasWrongLength"),
            ("LimitCanOnlyBeSetOnce", "LimitIsAlreadySet"),
            ("ConfigCannotSpecifyMoreThanOneStrategy", "ThereIsMoreThanOneStrategy"),
            ("TargetSameAsSource", "TargetIsSameAsSource"),
        ];
        for (phrase, expected) in cases {
            assert_eq!(condition(&words_of(phrase)).as_deref(), Some(expected));
        }
        assert_eq!(condition(&words_of("NameMustNotBeBlank")), None);
    }
}
