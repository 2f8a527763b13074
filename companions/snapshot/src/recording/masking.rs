//! Joins runs of one version. What they disagree on varies by itself, and is masked.

use crate::model::{Interaction, Snapshot, Test, Tests};
use crate::pattern::{WILDCARD, covering};
use crate::recording::secrets::SECRET;
use crate::value::{Object, VARIES, Value};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use throwline_host::secrets::MASK;

/// Masks a result that is an exception in some runs.
pub const MAY_THROW: &str = "may throw";
/// Where one in so many of a place's values varies, the others probably agreed by chance.
const WIDEN_FROM: usize = 4;
/// What stands in place of text, and why.
const PLACEHOLDERS: [(&str, &str); 5] = [
    ("${now}", "clock"),
    ("${hash}", "identity hash"),
    ("${temporary}", "temporary path"),
    (WILDCARD, VARIES),
    (MASK, SECRET),
];

/// What the comparison cannot see of a method.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Masked {
    pub method: String,
    pub reasons: BTreeSet<String>,
}

pub fn absorb(tests: &mut Tests, run: Tests) {
    for (key, other) in run {
        match tests.get_mut(&key) {
            Some(test) => absorb_test(test, other),
            None => drop(tests.insert(key, other)),
        }
    }
    widen(tests);
}

fn absorb_test(test: &mut Test, mut other: Test) {
    test.outcome = test.outcome.filter(|outcome| Some(*outcome) == other.outcome);
    test.varying.append(&mut other.varying);
    let counts = |test: &Test| {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for one in &test.interactions {
            *counts.entry(one.method.clone()).or_default() += 1;
        }
        counts
    };
    let (own_counts, other_counts) = (counts(test), counts(&other));
    let methods = own_counts.keys().chain(other_counts.keys());
    test.varying.extend(methods.filter(|method| own_counts.get(*method) != other_counts.get(*method)).cloned());
    loop {
        test.interactions.retain(|one| !test.varying.contains(&one.method));
        other.interactions.retain(|one| !test.varying.contains(&one.method));
        match test.interactions.iter().zip(&other.interactions).find(|(a, b)| a.key() != b.key()) {
            Some((a, b)) => test.varying.extend([a.method.clone(), b.method.clone()]),
            None => break,
        }
    }
    for (own, other) in test.interactions.iter_mut().zip(&other.interactions).filter(|(own, other)| *own != *other) {
        *own = merged_interaction(own, other);
    }
}

fn merged_interaction(a: &Interaction, b: &Interaction) -> Interaction {
    let may_throw = a.throws.is_some() != b.throws.is_some()
        || [a, b].iter().any(|one| one.returns.as_ref().and_then(Value::mask) == Some(MAY_THROW));
    Interaction {
        this: merged_option(&a.this, &b.this),
        args: a.args.iter().zip(&b.args).map(|(a, b)| merged(a, b)).collect(),
        returns: if may_throw { Some(Value::masked(MAY_THROW)) } else { merged_option(&a.returns, &b.returns) },
        throws: if !may_throw { merged_option(&a.throws, &b.throws) } else { None },
        changes: merged_map(&a.changes, &b.changes),
        written: merged_list(&a.written, &b.written).unwrap_or_else(|| vec![Value::masked(VARIES)]),
        ..a.clone()
    }
}

fn merged(a: &Value, b: &Value) -> Value {
    match (a, b) {
        _ if a == b => a.clone(),
        (Value::Text(a), Value::Text(b)) => Value::Text(covering(a, b)),
        (Value::Object(a), Value::Object(b)) if a.class == b.class => merged_object(a, b).into(),
        _ => Value::masked(VARIES),
    }
}

fn merged_object(a: &Object, b: &Object) -> Object {
    let named = Object { id: if a.id == b.id { a.id } else { None }, class: a.class.clone(), ..Object::default() };
    let has_stable_size = a.size == b.size || a.text.is_some();
    if a.masked.is_some() || b.masked.is_some() || !has_stable_size {
        let masked = a.masked.clone().or_else(|| b.masked.clone()).or_else(|| Some(VARIES.into()));
        return Object { masked, ..named };
    }
    let text = match (&a.text, &b.text) {
        (Some(a), Some(b)) => Some(covering(a, b)),
        (None, None) => None,
        _ => Some(WILDCARD.into()),
    };
    let is_rest_stable = a.digest == b.digest;
    Object {
        // Of a text that was cut, only the start is known.
        text: text.map(|text| match text.split_once(WILDCARD) {
            _ if is_rest_stable => text,
            parts => format!("{}{WILDCARD}", parts.map_or(text.as_str(), |(start, _)| start)),
        }),
        size: if a.size == b.size && (is_rest_stable || a.text.is_none()) { a.size } else { None },
        items: merged_list(&a.items, &b.items).unwrap_or_default(),
        digest: if is_rest_stable { a.digest.clone() } else { None },
        cause: merged_option(&a.cause, &b.cause),
        fields: merged_map(&a.fields, &b.fields),
        state: merged_map(&a.state, &b.state),
        ..named
    }
}

fn merged_option(a: &Option<Value>, b: &Option<Value>) -> Option<Value> {
    match (a, b) {
        (Some(a), Some(b)) => Some(merged(a, b)),
        (None, None) => None,
        _ => Some(Value::masked(VARIES)),
    }
}

fn merged_list(a: &[Value], b: &[Value]) -> Option<Vec<Value>> {
    if a.len() == b.len() { Some(a.iter().zip(b).map(|(a, b)| merged(a, b)).collect()) } else { None }
}

fn merged_map(a: &BTreeMap<String, Value>, b: &BTreeMap<String, Value>) -> BTreeMap<String, Value> {
    let value = |key: &String| a.get(key).zip(b.get(key)).map_or_else(|| Value::masked(VARIES), |(a, b)| merged(a, b));
    a.keys().chain(b.keys()).map(|key| (key.clone(), value(key))).collect()
}

/// A random boolean is the same in three runs one time in four, but the other calls at its place give it away.
fn widen(tests: &mut Tests) {
    let mut slots: BTreeMap<(&str, &str, usize), Vec<&mut Value>> = BTreeMap::new();
    for one in tests.values_mut().flat_map(|test| &mut test.interactions) {
        for (position, value) in one.args.iter_mut().chain(&mut one.returns).enumerate() {
            slots.entry((&one.method, &one.at, position)).or_default().push(value);
        }
    }
    for values in slots.into_values() {
        let varying = values.iter().filter(|value| value.mask() == Some(VARIES)).count();
        if varying * WIDEN_FROM >= values.len() {
            let is_small = |value: &&mut Value| matches!(value, Value::Bool(_) | Value::Int(_));
            for value in values.into_iter().filter(is_small) {
                *value = Value::masked(VARIES);
            }
        }
    }
}

/// What is masked in any of `snapshots`, by method.
pub fn masked(snapshots: &[&Snapshot]) -> Vec<Masked> {
    let mut found: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for test in snapshots.iter().flat_map(|snapshot| snapshot.tests.values()) {
        for method in &test.varying {
            found.entry(method).or_default().insert("number or order of calls");
        }
        for one in &test.interactions {
            let mut add = |reason| found.entry(&one.method).or_default().extend([reason]);
            one.on_other_thread.then(|| add("thread order"));
            for outermost in one.values() {
                outermost.walk(&mut |value| {
                    value.object().and_then(|object| object.masked.as_deref()).map(&mut add);
                    let text = value.text();
                    let placeholders =
                        PLACEHOLDERS.iter().filter(|(mark, _)| text.is_some_and(|text| text.contains(mark)));
                    for (_, reason) in placeholders {
                        add(reason);
                    }
                });
            }
        }
    }
    let entry = |(method, reasons): (&str, BTreeSet<&str>)| Masked {
        method: method.into(),
        reasons: reasons.into_iter().map(Into::into).collect(),
    };
    found.into_iter().map(entry).collect()
}
