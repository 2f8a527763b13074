//! Words for a call that answers yes or no: `MemberIsSuspended`, `UserCannotEditPost`.

use super::clause::{Clause, Wording};
use super::comparison::{is_word, opposite};
use super::lookup::{entity_of_store, singular};
use super::regex;
use super::subject::{Called, is_optional};
use crate::words::{camel, is_among, is_quality, joined, words_of};
use throwline_core::java::{Operator, Value};
use throwline_core::term::{Kind, Term};

const SIGNS: [(&str, &str); 14] = [
    ("?", "QuestionMark"),
    ("*", "Asterisk"),
    ("+", "Plus"),
    (";", "Semicolon"),
    ("(", "Parenthesis"),
    ("]", "Bracket"),
    ("}", "Brace"),
    ("/", "Slash"),
    (".", "Dot"),
    ("-", "Dash"),
    (":", "Colon"),
    (",", "Comma"),
    ("#", "Hash"),
    (" ", "Space"),
];
const PREPOSITIONS: &str = "by for from in of to with";

/// `Slash` for `/`.
pub fn sign_named(text: &str) -> Option<&'static str> {
    SIGNS.iter().find(|(sign, _)| *sign == text).map(|(_, name)| *name)
}

impl Wording<'_> {
    pub fn question(&self, call: Called, answer: bool) -> Option<Clause> {
        let order = |operator| if answer { operator } else { opposite(operator) };
        match (call.name, call.receiver, call.arguments) {
            ("isPresent" | "isEmpty", Some(optional), []) if is_optional(call.owner) => {
                self.presence(optional, answer == (call.name == "isPresent"))
            }
            ("isEmpty", Some(text), [])
                if Called::behind(text).is_some_and(|inner| is_among("trim strip", inner.name)) =>
            {
                Some(Clause::is(self.subject(text)?, answer, "Blank"))
            }
            ("isEmpty", Some(result), []) if answer && let Some(clause) = self.nothing_found(result) => Some(clause),
            ("isEmpty", Some(parts), []) if let Some(clause) = self.has_parts(parts, !answer) => Some(clause),
            ("equals" | "equalsIgnoreCase" | "contentEquals" | "isEqual", Some(left), [right])
            | ("equals" | "equalsIgnoreCase", None, [left, right]) => self.equality(left, right, answer),
            ("isBefore" | "before", Some(left), [right]) => self.comparison(order(Operator::Less), left, right),
            ("isAfter" | "after", Some(left), [right]) => self.comparison(order(Operator::Greater), left, right),
            ("isNull" | "nonNull", None, [value]) => self.nullness(value, answer == (call.name == "isNull")),
            ("isEmpty" | "isNullOrEmpty", None, [value]) => self.lack(value, answer, "Empty"),
            ("isNotEmpty" | "hasLength", None, [value]) => self.lack(value, !answer, "Empty"),
            ("isBlank", None, [value]) => self.lack(value, answer, "Blank"),
            ("isNotBlank" | "hasText", None, [value]) => self.lack(value, !answer, "Blank"),
            ("isAssignableFrom", Some(_), [class])
                if !answer && let Some(asked) = Called::behind(class).filter(|asked| asked.name == "getClass") =>
            {
                Some(Clause::new(self.subject(asked.receiver?).unwrap_or("Value".into()), "HasWrongType"))
            }
            ("isInstance", Some(_), [value]) if !answer => {
                Some(Clause::new(self.subject(value).unwrap_or("Value".into()), "HasWrongType"))
            }
            ("containsKey" | "contains", Some(container), [element])
                if !answer && let Some(clause) = self.not_held(container, element) =>
            {
                Some(clause)
            }
            ("containsKey", Some(_), [key]) => self.key_presence(key, answer),
            ("contains", Some(container), [element]) => {
                let (noun, container) = (self.subject(element)?, self.subject(container)?);
                // `TagIsNotInTags` would say it twice.
                if singular(&container).as_ref() == Some(&noun) {
                    return self.key_presence(element, answer);
                }
                Some(Clause::is(noun, answer, &format!("In{container}")))
            }
            ("startsWith" | "endsWith", Some(text), [part]) if call.is_of_jdk() => {
                let verb = match (call.name, answer) {
                    ("startsWith", true) => "StartsWith",
                    ("startsWith", false) => "DoesNotStartWith",
                    (_, true) => "EndsWith",
                    _ => "DoesNotEndWith",
                };
                Some(Clause::new(self.subject(text)?, &format!("{verb}{}", self.piece_of_text(part)?)))
            }
            ("anyMatch" | "noneMatch", Some(_), [_]) if call.is_of_jdk() => {
                let has_one = answer == (call.name == "anyMatch");
                let element = self.streamed(call)?;
                if let Some(owner) = self.owner_of_stream(call) {
                    let verb = if has_one { "AlreadyHas" } else { "DoesNotHave" };
                    return Some(Clause::new(owner, &format!("{verb}{element}")));
                }
                Some(Clause::new(element, if has_one { "AlreadyExists" } else { "IsNotFound" }))
            }
            ("matches", ..) => self.matching(call, answer),
            _ => self.by_its_words(call, answer),
        }
    }

    /// `Slash` for `"/"`, `Http` for `"http"`, and a variable's own name.
    fn piece_of_text(&self, part: &Term) -> Option<String> {
        match (part.kind(), part.value()) {
            (Kind::Constant { name, .. }, _) => Some(camel(name)),
            (_, Some(Value::Text(text))) => match sign_named(text) {
                Some(word) => Some(word.to_owned()),
                None => Some(text.trim_matches(|c: char| c.is_ascii_punctuation() || c == ' '))
                    .filter(|word| !word.is_empty() && is_word(word))
                    .map(camel),
            },
            _ => self.subject(part),
        }
    }

    /// The libraries' static helpers take null for empty.
    fn lack(&self, value: &Term, is_lacking: bool, quality: &str) -> Option<Clause> {
        let noun = self.subject(value)?;
        let quality = match if is_lacking { self.passes_null(value, &noun) } else { Some(false) } {
            Some(true) => "Null".to_owned(),
            Some(false) => quality.to_owned(),
            // A mock gives an empty collection by default, and never `null`.
            None if !value.ty().is_string() && self.sketch.has_stubs() && !self.sets_up("null") => quality.to_owned(),
            None => format!("NullOr{quality}"),
        };
        Some(Clause::is(noun, is_lacking, &quality))
    }

    fn matching(&self, call: Called, answer: bool) -> Option<Clause> {
        let verb = if answer { "Matches" } else { "DoesNotMatch" };
        let (text, pattern) = match (call.receiver, call.arguments) {
            // An encoder compares what the caller gave with what is stored.
            (Some(_), [given, _]) if !call.is_of_jdk() => {
                let noun = self.subject(given)?;
                if answer && noun.ends_with("Password") {
                    return Some(Clause::new("NewPassword".to_owned(), "IsSameAsCurrent"));
                }
                let predicate = if answer && noun.starts_with("New") { "IsSameAsCurrent" } else { verb };
                return Some(Clause::new(noun, predicate));
            }
            (Some(matcher), []) if call.is_of_jdk() => (Called::behind(matcher)?.arguments.first()?, None),
            (Some(text), [pattern]) | (None, [pattern, text]) if call.is_of_jdk() => (text, pattern.value()),
            _ => return None,
        };
        let pattern = if let Some(Value::Text(pattern)) = pattern { Some(pattern.as_str()) } else { None };
        Some(Clause::new(
            self.subject(text)?,
            &if answer { format!("{verb}Pattern") } else { regex::mismatch(pattern) },
        ))
    }

    fn by_its_words(&self, call: Called, answer: bool) -> Option<Clause> {
        let words = words_of(call.name);
        let (first, rest) = words.split_first()?;
        let (last, start) = words.split_last()?;
        let either = |yes: &str, no: &str| format!("{}{}", if answer { yes } else { no }, joined(rest));
        match (first.as_str(), last.as_str()) {
            ("exist" | "exists", _) => self.existence(call, rest, answer),
            ("not", "exists") if words.len() == 2 => self.existence(call, &[], !answer),
            ("is" | "does", "exist" | "exists") if words.len() == 2 => self.existence(call, &[], answer),
            ("validate", _) if !rest.is_empty() => Some(Clause::is(joined(rest), answer, "Valid")),
            ("validate", _) => Some(Clause::is(self.asked_about(call)?, answer, "Valid")),
            _ if rest.is_empty() => None,
            ("allow" | "allows", _) => Some(Clause::is(joined(rest), answer, "Allowed")),
            ("supports", _) => Some(Clause::is(joined(rest), answer, "Supported")),
            (_, "exists" | "exist") => {
                let mut nouns = start.to_vec();
                nouns.retain(|word| !is_among("already check does if is", word));
                let predicate = if answer { "AlreadyExists" } else { "DoesNotExist" };
                if nouns.is_empty() { None } else { Some(Clause::new(joined(&nouns), predicate)) }
            }
            (_, "matches") => Some(Clause::new(joined(start), if answer { "Matches" } else { "DoesNotMatch" })),
            ("is", _) => self.quality(call, rest, answer),
            ("get", _) if call.arguments.is_empty() && is_quality(last) => {
                self.quality(call, rest.strip_prefix(&["is".to_owned()]).unwrap_or(rest), answer)
            }
            ("get", _) if call.arguments.is_empty() && !is_helper(call) => {
                let noun = self.subject(call.receiver?)? + &joined(rest);
                Some(Clause::is(noun, true, if answer { "True" } else { "False" }))
            }
            ("has", "role" | "authority") if let Some(role) = call.arguments.last().and_then(role_named) => {
                Some(Clause::is(self.asked_about(call)?, answer, &role))
            }
            ("has", _) if call.arguments.is_empty() && is_quality(last) => {
                Some(Clause::new(self.asked_about(call)?, &either("Has", "HasNot")))
            }
            ("has", _) if call.arguments.is_empty() => {
                Some(Clause::new(self.asked_about(call)?, &either("Has", "HasNo")))
            }
            ("has", _) => Some(Clause::new(self.asked_about(call)?, &either("Has", "Lacks"))),
            ("can", _) if is_among(PREPOSITIONS, last) => {
                let object = self.subject(call.arguments.first()?)?;
                Some(Clause::new(self.asked_about(call)?, &(either("Can", "Cannot") + &object)))
            }
            ("can", _) => Some(Clause::new(self.asked_about(call)?, &either("Can", "Cannot"))),
            _ => None,
        }
    }

    /// For a name of `is` and these words.
    fn quality(&self, call: Called, words: &[String], answer: bool) -> Option<Clause> {
        let (first, rest) = words.split_first()?;
        let (last, start) = words.split_last()?;
        if first == "not" {
            return self.quality(call, rest, !answer);
        }
        let is_own = call.receiver.is_none_or(|receiver| *receiver.kind() == Kind::This);
        if !start.is_empty()
            && is_quality(last)
            && !is_quality(first)
            && (is_own
                || !call.arguments.is_empty()
                || is_among("allowed closed enabled open required supported", last))
        {
            // `isPasswordExpired(user)` names its own subject.
            let mut nouns = start.to_vec();
            nouns.retain(|word| !is_among("already not", word));
            let is_plain = nouns.len() == start.len();
            return if is_plain {
                Some(Clause::is(joined(start), answer, &joined(&words[start.len()..])))
            } else {
                None
            };
        }
        match call.arguments {
            [] if is_own => Some(Clause::bare(answer, &joined(words))),
            // `userService.isAdmin()` asks about the user, and not about the service.
            [] => {
                let noun = self.subject(call.receiver?)?;
                let is_about_user = noun.ends_with("Service") && is_among("admin anonymous authenticated owner", last);
                Some(Clause::is(if is_about_user { "User".to_owned() } else { noun }, answer, &joined(words)))
            }
            [object] if is_among(PREPOSITIONS, last) && !is_helper(call) => {
                // `TypeIsNotAssignableFromType` would say nothing.
                let (first, second) = (self.subject(call.receiver?)?, self.subject(object)?);
                if first == second { None } else { Some(Clause::is(first, answer, &(joined(words) + &second))) }
            }
            [_, ..] if is_helper(call) && is_among("compatible supported valid", first) && !rest.is_empty() => {
                Some(Clause::is(joined(rest), answer, &camel(first)))
            }
            [value] if is_helper(call) && rest.is_empty() => {
                let noun = self.subject(value).or_else(|| entity_of_store(call.receiver?))?;
                Some(Clause::is(noun, answer, &joined(words)))
            }
            _ if !is_helper(call) || is_among(PREPOSITIONS, last) => None,
            _ if is_quality(first) => Some(Clause::bare(answer, &joined(words))),
            // `isUserAllowedToEdit` and `isWorkForCustomer` are whole sentences.
            _ => {
                let at = words.iter().position(|word| is_quality(word) || is_among(PREPOSITIONS, word))?;
                if at == 0 { None } else { Some(Clause::is(joined(&words[..at]), answer, &joined(&words[at..]))) }
            }
        }
    }

    /// A helper is asked about its first argument, and any other object about itself.
    fn asked_about(&self, call: Called) -> Option<String> {
        match call.arguments.first() {
            Some(first) if is_helper(call) => {
                // An id or a text neither has nor can do anything.
                let is_of_project = first.ty().class_name().is_some_and(|class| !class.starts_with("java."));
                if is_of_project { self.subject(first) } else { None }
            }
            _ => self.subject(call.receiver?),
        }
    }
}

/// `Admin` for `"ROLE_ADMIN"` or `Role.ADMIN`.
fn role_named(role: &Term) -> Option<String> {
    let name = match (role.kind(), role.value()) {
        (Kind::EnumConstant(name), _) | (_, Some(Value::Text(name))) => name.trim_start_matches("ROLE_"),
        _ => return None,
    };
    if !name.is_empty() && is_word(name) { Some(camel(name)) } else { None }
}

/// Whether the method is static, the class's own or a collaborator's, and compares no two things of a kind.
fn is_helper(call: Called) -> bool {
    let Some(receiver) = call.receiver else { return true };
    matches!(receiver.kind(), Kind::This | Kind::Field { .. } | Kind::Call { receiver: None, .. })
        && !call.is_of_jdk()
        && call.arguments.iter().all(|argument| argument.ty() != receiver.ty())
}
