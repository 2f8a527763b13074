//! Masks the secrets in what was recorded or stored. A mask matches any text, so a new token is no change.

use crate::comparing::align::{Pair, align};
use crate::model::{Interaction, Snapshot};
use crate::value::{Object, Value};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use throwline_host::secrets::{self, MASK, is_secret_name};

/// The reason for a mask, as reports give it.
pub const SECRET: &str = "secret";
/// The lengths of a text that is taken for a secret because of its place.
const SECRET_LENGTHS: RangeInclusive<usize> = 6..=400;

/// Of one test, in their order. What a call returns for a secret may be its hash or its cipher text, so that is
/// masked too, and so it is where a later call gets it.
pub fn mask(interactions: &mut [Interaction]) {
    let mut derived = BTreeSet::new();
    for one in interactions {
        let mut got_secret = false;
        for argument in &mut one.args {
            if argument.text().is_some_and(|text| derived.contains(text)) {
                mask_value(argument, true);
                got_secret = true;
            }
            // Test data that merely looks like a credential is the same in every run, so its results can be compared.
            got_secret |= argument.text().is_some_and(secrets::contains_secret);
        }
        match &mut one.returns {
            Some(number @ Value::Int(_)) if got_secret => *number = Value::masked(SECRET),
            Some(result) if got_secret && !result.text().is_some_and(secrets::contains_secret) => {
                derived.extend(result.text().filter(|text| SECRET_LENGTHS.contains(&text.len())).map(str::to_owned));
                mask_value(result, true);
            }
            _ => {}
        }
        let inputs = one.this.iter_mut().chain(&mut one.args);
        let outputs =
            one.returns.iter_mut().chain(&mut one.throws).chain(one.changes.values_mut()).chain(&mut one.written);
        for value in inputs.chain(outputs) {
            mask_value(value, false);
        }
    }
}

/// Tells whether it masked anything. `is_secret` says that its text is one, whatever it looks like.
fn mask_value(value: &mut Value, is_secret: bool) -> bool {
    match value {
        Value::Text(text) => mask_text(text, is_secret),
        Value::Object(object) => mask_object(object, is_secret),
        Value::Int(number) if secrets::value_contains_secret(&number.to_string()) => {
            *value = Value::masked(SECRET);
            true
        }
        _ => false,
    }
}

fn mask_text(text: &mut String, is_secret: bool) -> bool {
    if is_secret && !text.is_empty() {
        *text = MASK.to_owned();
        return true;
    }
    let Cow::Owned(redacted) = secrets::redact_value(text) else { return false };
    *text = redacted;
    true
}

fn mask_object(object: &mut Object, is_secret: bool) -> bool {
    let mut has_secret = false;
    if let Some(text) = &mut object.text
        && mask_text(text, is_secret)
    {
        has_secret = true;
        if object.digest.is_some() {
            // The text was cut, and where it was cut depends on the secret's length.
            text.truncate(text.find(MASK).map_or(text.len(), |start| start + MASK.len()));
            object.size = None;
        }
    }
    let is_entry = object.class.ends_with("Map$Entry");
    let has_secret_key = is_entry && matches!(object.items.first(), Some(Value::Text(key)) if is_secret_name(key));
    for (position, item) in object.items.iter_mut().enumerate() {
        has_secret |= mask_value(item, has_secret_key && position == 1);
    }
    if has_secret {
        // It would change with the secret.
        object.digest = None;
    }
    if let Some(cause) = &mut object.cause {
        has_secret |= mask_value(cause, false);
    }
    for (name, field) in object.fields.iter_mut().chain(&mut object.state) {
        has_secret |= mask_value(field, is_secret_name(name));
    }
    has_secret
}

/// A snapshot of an earlier release may hold a secret that has since been replaced, and that has no telling form.
/// It shows by standing where `other` has a mask, and is then masked wherever else `stored` has it.
pub fn mask_earlier_secrets(stored: &mut Snapshot, other: &Snapshot) {
    let mut has_found_one = false;
    for (key, test) in &stored.tests {
        let Some(counterpart) = other.tests.get(key) else { continue };
        let (own, others) = (Vec::from_iter(&test.interactions), Vec::from_iter(&counterpart.interactions));
        for pair in align(&own, &others) {
            let Pair::Both(own, other) = pair else { continue };
            for (text, masked) in texts(own).into_iter().zip(texts(other)) {
                if let Some(secret) = behind_mask(text, masked) {
                    secrets::add_setting(SECRET, secret);
                    has_found_one = true;
                }
            }
        }
    }
    if has_found_one {
        for test in stored.tests.values_mut() {
            mask(&mut test.interactions);
        }
    }
}

fn texts(one: &Interaction) -> Vec<&str> {
    let mut texts = Vec::new();
    for outermost in one.values() {
        outermost.walk(&mut |value| texts.extend(value.text()));
    }
    texts
}

/// The stretch of `text` for which `masked` has its mask.
fn behind_mask<'a>(text: &'a str, masked: &str) -> Option<&'a str> {
    let (before, after) = masked.split_once(MASK)?;
    let stretch = text.strip_prefix(before)?.strip_suffix(after)?;
    let is_one_word = !stretch.contains(char::is_whitespace) && !stretch.contains("${");
    if is_one_word && SECRET_LENGTHS.contains(&stretch.len()) { Some(stretch) } else { None }
}
