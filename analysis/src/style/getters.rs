//! Which getters of an exception a test checks, where the message does not tell its throw from the others.

use super::draft::STUB_MESSAGE;
use super::message::{Message, is_unstable};
use super::statement::ThrowStatement;
use crate::words::words_of;
use throwline_core::verdict::{Getter, GetterValue, Thrown};

const MAX_GETTERS: usize = 2;
const MAX_TEXT_CHARS: usize = 80;
/// A getter with one of these words gives what another run or machine may change.
const UNSTABLE_WORDS: [&str; 19] = [
    "at",
    "date",
    "dir",
    "directory",
    "duration",
    "elapsed",
    "file",
    "filename",
    "hash",
    "host",
    "id",
    "millis",
    "nanos",
    "path",
    "pid",
    "thread",
    "time",
    "timestamp",
    "uuid",
];
/// A getter that ends in one of these says what went wrong. Others tend to repeat the test's own input.
const TELLING_WORDS: [&str; 8] = ["code", "error", "key", "kind", "message", "reason", "status", "type"];

/// The source of a throw and of its siblings. Both are empty if the throw is not known.
#[derive(Clone, Default)]
pub struct Neighbourhood {
    pub own: ThrowStatement,
    pub siblings: Vec<ThrowStatement>,
}

impl Neighbourhood {
    /// Whether this beginning of a message has none of the throw's own words, as a status line has not.
    pub fn is_boilerplate(&self, message: &Message) -> bool {
        let has_own_words = !self.own.fixed_texts().is_empty();
        matches!(message, Message::Start(_)) && has_own_words && self.own_texts_in(message).is_empty()
    }

    fn own_texts_in(&self, message: &Message) -> Vec<&str> {
        let mut texts = self.own.fixed_texts();
        texts.retain(|text| message.text().contains(text) || text.contains(message.text()));
        texts
    }

    /// Whether a check of this message would fail on any other throw.
    fn is_told_by(&self, message: Option<&Message>) -> bool {
        let Some(message) = message else { return false };
        let texts = self.own_texts_in(message);
        // What tells the throw may be in the part that cannot be checked.
        if texts.is_empty() && !matches!(message, Message::Whole(_)) {
            return false;
        }
        let could_say_the_same = |sibling: &ThrowStatement| {
            sibling.contains(message.text()) || texts.iter().all(|text| sibling.contains(text))
        };
        !self.siblings.iter().any(could_say_the_same)
    }

    /// Whether this throw spells the value out, and no sibling does.
    fn is_told_by_value(&self, value: &GetterValue) -> bool {
        spells(&self.own, value) && !self.siblings.iter().any(|sibling| spells(sibling, value))
    }
}

/// Those that a test checks beside `message`, best first.
pub fn getters_to_check<'a>(thrown: &'a Thrown, message: Option<&Message>, throws: &Neighbourhood) -> Vec<&'a Getter> {
    if throws.is_told_by(message) {
        return Vec::new();
    }
    let mut getters: Vec<&Getter> = Vec::new();
    for getter in &thrown.getters {
        let is_default =
            matches!(getter.value, GetterValue::Boolean(false) | GetterValue::Int(-1 | 0) | GetterValue::Long(-1 | 0));
        let is_checked_already = message.is_some_and(|message| shows(message.text(), &getter.value))
            || getters.iter().any(|earlier| earlier.value == getter.value);
        if is_stable(getter, thrown) && !is_checked_already && (!is_default || spells(&throws.own, &getter.value)) {
            getters.push(getter);
        }
    }
    // The JVM lists a subclass's getters first, and so the project's before a library's.
    let level = |getter: &Getter| thrown.classes.iter().position(|class| *class == getter.owner);
    getters.sort_by_key(|getter| (!is_telling(getter), level(getter)));
    if let Some(getter) = getters.iter().find(|getter| throws.is_told_by_value(&getter.value)) {
        return vec![getter];
    }
    getters.truncate(MAX_GETTERS);
    getters
}

/// A constant and a sentence of the throw's, if its exception only joins them into the message, as Spring's
/// `404 NOT_FOUND "No such pet"`. Callers rely on those two, and the format may change with the library's version.
pub fn parts_of_message<'a>(thrown: &'a Thrown, message: &Message, throws: &Neighbourhood) -> Option<Vec<&'a Getter>> {
    let Message::Whole(whole) = message else { return None };
    let shown = || thrown.getters.iter().filter(|getter| shows(whole, &getter.value) && is_stable(getter, thrown));
    let constant = shown()
        .find(|getter| matches!(getter.value, GetterValue::Constant { .. }) && spells(&throws.own, &getter.value))?;
    let sentence = shown().find(|getter| {
        matches!(&getter.value, GetterValue::Text(text) if text.contains(' ') && text != whole
            && throws.own.fixed_texts().iter().any(|own| text.contains(own)))
    })?;
    Some(vec![constant, sentence])
}

fn is_telling(getter: &Getter) -> bool {
    words_of(&getter.name).last().is_some_and(|word| TELLING_WORDS.contains(&word.as_str()))
}

fn spells(statement: &ThrowStatement, value: &GetterValue) -> bool {
    match value {
        GetterValue::Text(text) => statement.contains(&format!("\"{text}\"")),
        GetterValue::Int(number) => statement.mentions(&number.to_string()),
        GetterValue::Long(number) => {
            statement.mentions(&number.to_string()) || statement.mentions(&format!("{number}L"))
        }
        GetterValue::Boolean(flag) => statement.mentions(&flag.to_string()),
        GetterValue::Constant { name, .. } => statement.mentions(name),
    }
}

fn shows(message: &str, value: &GetterValue) -> bool {
    match value {
        GetterValue::Text(text) | GetterValue::Constant { name: text, .. } => message.contains(text),
        _ => false,
    }
}

fn is_stable(getter: &Getter, thrown: &Thrown) -> bool {
    if words_of(&getter.name).iter().any(|word| UNSTABLE_WORDS.contains(&word.as_str())) {
        return false;
    }
    match &getter.value {
        GetterValue::Text(text) => {
            let mut borrowed =
                [&thrown.foreign_text, &thrown.cause_message].into_iter().flatten().filter(|text| !text.is_empty());
            (1..=MAX_TEXT_CHARS).contains(&text.len())
                && text.chars().all(|c| c.is_ascii() && !c.is_control())
                && !text.split(' ').any(is_unstable)
                && !text.contains(STUB_MESSAGE)
                && !borrowed.any(|other| !other.is_empty() && text.contains(other))
        }
        GetterValue::Long(number) => !is_unstable(&number.to_string()),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The getters that are checked for `own`, whose exception has the same ones each time.
    fn checked(own: &str, siblings: &[&str], message: Option<Message>) -> Vec<String> {
        let getter =
            |name: &str, value| Getter { name: name.into(), owner: "a.Alert".into(), is_primitive: false, value };
        let getters = vec![
            getter("getEntity", GetterValue::Text("pet".into())),
            getter("getKey", GetterValue::Text("tagged".into())),
            getter("getRequestId", GetterValue::Text("r7".into())),
            getter("getSource", GetterValue::Text("/tmp/a/b".into())),
            getter("getWeight", GetterValue::Int(3)),
            getter("isFatal", GetterValue::Boolean(false)),
        ];
        let thrown = Thrown { classes: vec!["a.Alert".into()], getters, ..Thrown::default() };
        let throws = Neighbourhood { own: own.into(), siblings: siblings.iter().map(|&text| text.into()).collect() };
        getters_to_check(&thrown, message.as_ref(), &throws).iter().map(|getter| getter.name.clone()).collect()
    }

    #[test]
    fn a_message_of_its_own_needs_no_getter() {
        let (own, sibling) = (r#"new Alert("no room", "tagged")"#, r#"new Alert("no food", "hungry")"#);
        assert!(checked(own, &[sibling], Some(Message::Whole("no room"))).is_empty());
        assert!(
            checked(r#"new Alert("no room for " + pet)"#, &[sibling], Some(Message::Start("no room for"))).is_empty()
        );
    }

    #[test]
    fn the_value_that_only_this_throw_spells_is_enough() {
        let (own, sibling) = (r#"new Alert("no room", "pet", "tagged")"#, r#"new Alert("no room", "pet", "big")"#);
        for message in [None, Some(Message::Whole("no room")), Some(Message::Start("409 CONFLICT"))] {
            assert_eq!(checked(own, &[sibling], message), ["getKey"]);
        }
    }

    #[test]
    fn a_beginning_without_the_throws_words_is_boilerplate() {
        let throws = Neighbourhood { own: r#"new Alert("no room for " + pet)"#.into(), siblings: Vec::new() };
        assert!(throws.is_boilerplate(&Message::Start("409 CONFLICT")));
        assert!(!throws.is_boilerplate(&Message::Start("409 CONFLICT no room for")));
    }

    #[test]
    fn a_status_and_its_reason_are_checked_apart() {
        let getter =
            |name: &str, value| Getter { name: name.into(), owner: "a.Refusal".into(), is_primitive: false, value };
        let getters = vec![
            getter("getReason", GetterValue::Text("No pet 7".into())),
            getter("getStatus", GetterValue::Constant { class: "a.Status".into(), name: "GONE".into() }),
        ];
        let thrown = Thrown { getters, ..Thrown::default() };
        let throws = Neighbourhood { own: r#"new Refusal(Status.GONE, "No pet " + id)"#.into(), siblings: Vec::new() };
        let names = |message| {
            let parts = parts_of_message(&thrown, &Message::Whole(message), &throws)?;
            Some(parts.iter().map(|getter| getter.name.as_str()).collect::<Vec<_>>())
        };
        assert_eq!(names(r#"410 GONE "No pet 7""#), Some(vec!["getStatus", "getReason"]));
        assert_eq!(names("No pet 7"), None);
    }

    #[test]
    fn otherwise_two_stable_ones_are_checked() {
        assert_eq!(checked("new Alert(pet)", &[], None), ["getKey", "getEntity"]);
        assert_eq!(checked("new Alert(pet)", &[], Some(Message::Start("a pet was tagged"))), ["getWeight"]);
    }
}
