//! The noun for a value in a condition: `Nick` for `member.getNick()`.

use crate::traces::simple_name;
use crate::words::{camel, capitalized, is_among, joined, words_of};
use throwline_core::index::{Index, TypeKind};
use throwline_core::java::Type;
use throwline_core::term::{Kind, Opaque, Term};

/// These give their receiver in another shape.
const CONVERSIONS: &str = "doubleValue getModifiers getTime intValue longValue strip toDays toHours toInstant \
    toLocalDate toLowerCase toMillis toMinutes toSeconds toString toUpperCase trim";
/// These say how a value is held, and not what it is.
const FILLERS: &str = "arg checked cleaned db dto entity existing fetched found loaded maybe normalised normalized obj opt \
    optional sanitised sanitized saved str the trimmed val vm";

const ABBREVIATIONS: [(&str, &str); 9] = [
    ("clazz", "class"),
    ("cls", "class"),
    ("klass", "class"),
    ("len", "length"),
    ("msg", "message"),
    ("off", "offset"),
    ("opts", "options"),
    ("pos", "position"),
    ("req", "request"),
];

/// The parts of a call.
#[derive(Clone, Copy)]
pub struct Called<'a> {
    pub owner: &'a Type,
    pub name: &'a str,
    pub receiver: Option<&'a Term>,
    pub arguments: &'a [Term],
}

impl<'a> Called<'a> {
    /// The call that gave this value, even if a local now holds it.
    pub fn behind(term: &'a Term) -> Option<Self> {
        match term.kind() {
            Kind::Call { owner, name, receiver, arguments } => {
                Some(Self { owner, name, receiver: receiver.as_ref(), arguments })
            }
            Kind::Cast(inner) | Kind::Opaque(_, Opaque::Evaluated(inner) | Opaque::Assigned(_, inner)) => {
                Self::behind(inner)
            }
            _ => None,
        }
    }

    pub fn is_of_jdk(&self) -> bool {
        self.owner.class_name().is_some_and(|name| name.starts_with("java."))
    }
}

pub fn is_optional(ty: &Type) -> bool {
    ty.class_name().is_some_and(|name| simple_name(name).starts_with("Optional"))
}

pub fn subject(term: &Term, index: &Index) -> Option<String> {
    match term.kind() {
        Kind::Parameter(name) | Kind::Opaque(_, Opaque::Assigned(name, _) | Opaque::Named(name)) => {
            of_variable(name, term.ty())
        }
        Kind::Field { field, .. } => of_variable(&field.name, term.ty()),
        Kind::Cast(inner) | Kind::Opaque(_, Opaque::Evaluated(inner)) => subject(inner, index),
        Kind::Length(array) => Some(subject(array, index)? + "Length"),
        Kind::Call { owner, name, receiver: Some(receiver), arguments } if arguments.is_empty() => {
            let is_record = |name: &str| index.types.iter().any(|own| own.name == name && own.kind == TypeKind::Record);
            if is_among(CONVERSIONS, name) || (is_optional(owner) && is_among("get orElseThrow", name)) {
                subject(receiver, index)
            } else if name == "getValue" {
                subject(receiver, index).or(Some("Value".into()))
            } else if name == "getId"
                && Called::behind(receiver)
                    .is_some_and(|call| call.name.starts_with("get") && call.arguments.is_empty())
            {
                // In `order.getCustomer().getId()`, a mere "id" would be taken for the order's.
                Some(subject(receiver, index).unwrap_or_default() + "Id")
            } else if is_among("length size", name) {
                Some(subject(receiver, index)? + &capitalized(name))
            } else if let Some(property) = name.strip_prefix("get").filter(|rest| rest.starts_with(char::is_uppercase))
            {
                Some(if property.starts_with("Is") { plain_noun(property) } else { camel_of_property(property) })
            } else if is_among("code count id name status type", name) || owner.class_name().is_some_and(is_record) {
                Some(camel(name))
            } else {
                None
            }
        }
        _ => None,
    }
}

/// A variable's name without the words that only its method cares for: `Request` for `requestStr` and `requestIn`.
pub fn plain_noun(name: &str) -> String {
    let mut words = words_of(name);
    words.retain(|word| !is_among(FILLERS, word));
    let has_several = words.len() > 1;
    for (at, word) in words.iter_mut().enumerate() {
        if let Some((_, whole)) = ABBREVIATIONS.iter().find(|(short, _)| short == word) {
            *word = (*whole).into();
        } else if at == 0 && has_several && is_among("nb num", word) {
            *word = "numberOf".into();
        }
    }
    // A `checkIn` is a thing of its own.
    if let [.., before, last] = &words[..]
        && last == "in"
        && !is_among("built check expires log logged plug sign signed", before)
    {
        words.pop();
    }
    // `IsPaidIsNull` would have two verbs.
    if words.len() > 1 && words[0] == "is" {
        words.remove(0);
        words.push("flag".into());
    }
    joined(&words)
}

/// `OldPassword` for `Old_password`, and `URL` as it is.
fn camel_of_property(property: &str) -> String {
    property.split('_').map(capitalized).collect()
}

/// A name such as `m` says nothing, so its class stands in for it, unless that is as general as `String`.
fn of_variable(name: &str, ty: &Type) -> Option<String> {
    let mut words = words_of(name);
    // `orderById` and `orderFromCache` are orders.
    if let Some(at) = words.iter().skip(1).position(|word| is_among("by for from", word))
        && at + 2 < words.len()
    {
        words.truncate(at + 1);
    }
    let noun = plain_noun(&joined(&words));
    if let Some(class) = ty.class_name().filter(|class| is_abbreviation(&noun, class)) {
        return Some(camel(simple_name(class)));
    }
    if (noun.len() > 2 || is_among("id to", &noun)) && noun.chars().all(char::is_alphanumeric) {
        return Some(noun);
    }
    if name == "val" {
        return Some("Value".to_owned());
    }
    if ty.short_name().ends_with("[]") {
        return Some("Array".to_owned());
    }
    let class = ty.class_name().filter(|class| !class.starts_with("java.") || class.starts_with("java.util."))?;
    Some(camel(simple_name(class)))
}

/// Whether a short name is made of its class's letters, as `conn` of `Connection` and `rsh` of `ResultSetHandler`.
fn is_abbreviation(noun: &str, class: &str) -> bool {
    let (noun, words) = (noun.to_lowercase(), words_of(simple_name(class)));
    let whole = words.concat();
    let mut letters = whole.chars();
    let has_its_letters =
        whole.chars().next() == noun.chars().next() && noun.chars().all(|letter| letters.any(|own| own == letter));
    (3..=4).contains(&noun.len())
        && !class.starts_with("java.lang.")
        && !words.contains(&noun)
        && (has_its_letters || words.last().is_some_and(|word| word.starts_with(&noun)))
}
