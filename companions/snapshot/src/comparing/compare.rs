//! The differences between two snapshots. Within a test, what only follows from an earlier one is left out.

use super::align::{Pair, align};
use super::mismatch::{Mismatch, View};
use crate::comparing::mismatch;
use crate::model::{Interaction, Snapshot, Test, TestKey, TestStatus};
use crate::recording::masking::MAY_THROW;
use crate::report::Kind;
use crate::value::Value;
use std::collections::HashMap;

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub test: TestKey,
    /// It passed with the old version and fails with the new one.
    pub test_fails: bool,
    /// Empty, like `at`, if only the test's outcome differs.
    pub method: String,
    pub at: String,
    pub kind: Kind,
    /// Such as "result[2].name".
    pub part: String,
    pub old: String,
    pub new: String,
}

/// The kind, the part of the interaction, and how that differs.
type Finding = (Kind, String, Mismatch);

pub fn differences(old: &Snapshot, new: &Snapshot) -> Vec<Difference> {
    let absent = Test::default();
    let mut found = Vec::new();
    for (key, test) in &new.tests {
        match old.tests.get(key) {
            Some(before) => found.extend(in_test(key, before, test)),
            // A class whose set-up fails has this in place of its tests.
            None if key.name.ends_with('#') && test.outcome == Some(TestStatus::Failed) => {
                found.extend(of_outcome(key, &absent, test));
            }
            None => {}
        }
    }
    found
}

fn in_test(key: &TestKey, old: &Test, new: &Test) -> Vec<Difference> {
    let is_stable = |one: &&Interaction| !old.varying.contains(&one.method) && !new.varying.contains(&one.method);
    let olds: Vec<&Interaction> = old.interactions.iter().filter(is_stable).collect();
    let news: Vec<&Interaction> = new.interactions.iter().filter(is_stable).collect();
    let test_fails = (old.outcome, new.outcome) == (Some(TestStatus::Passed), Some(TestStatus::Failed));
    let mut pairs = align(&olds, &news);
    if test_fails {
        // The calls that it did not get to say less than its failure. A callback that never came may be the cause.
        let reached = pairs.iter().rposition(|pair| !matches!(pair, Pair::OnlyOld(_))).map_or(0, |last| last + 1);
        let missed = pairs[reached..].iter().take_while(|pair| matches!(pair, Pair::OnlyOld(one) if one.is_callback));
        pairs.truncate(reached + missed.count());
    }
    let (mut walk, mut found) = (Walk::default(), Vec::new());
    for pair in pairs {
        let (Pair::Both(_, one) | Pair::OnlyOld(one) | Pair::OnlyNew(one)) = pair;
        let Some((kind, part, Mismatch { path, old, new, .. })) = walk.step(pair) else { continue };
        let (method, at, part) = (one.method.clone(), one.at.clone(), part + &path);
        found.push(Difference { test: key.clone(), test_fails, method, at, kind, part, old, new });
        if matches!(pair, Pair::Both(old, new) if old.throws.is_some() != new.throws.is_some()) {
            break;
        }
    }
    let has_changed = old.outcome.is_some() && new.outcome.is_some() && old.outcome != new.outcome;
    let is_new_failure =
        key.name.ends_with('#') && old.outcome.is_none() && new.failure.is_some() && old.failure.is_none();
    if found.is_empty() && (has_changed || is_new_failure) {
        found.extend(of_outcome(key, old, new));
    }
    found
}

fn of_outcome(key: &TestKey, old: &Test, new: &Test) -> Option<Difference> {
    let told = |test: &Test| match (test.outcome, &test.failure) {
        (Some(TestStatus::Failed), Some(failure)) => format!("fails: {failure}"),
        (Some(TestStatus::Failed), None) => "fails".to_owned(),
        (Some(TestStatus::Skipped), _) => "is skipped".to_owned(),
        _ => "passes".to_owned(),
    };
    let (test, test_fails) = (key.clone(), new.outcome? == TestStatus::Failed);
    let (method, at, part) = (String::new(), String::new(), "outcome".to_owned());
    Some(Difference { test, test_fails, method, at, kind: Kind::Test, part, old: told(old), new: told(new) })
}

/// The objects of one version, by id.
#[derive(Default)]
struct Side<'a> {
    partners: HashMap<u32, u32>,
    contents: HashMap<u32, &'a Value>,
}

/// The contents of a call's receiver or argument.
struct Input<'a> {
    name: String,
    before: &'a Value,
    after: &'a Value,
}

impl Input<'_> {
    fn keeps(&self, field: &str) -> bool {
        let [before, after] = [self.before, self.after].map(|value| value.object()?.state.get(field));
        before == after
    }

    /// Its contents after the call, less the private fields that the call leaves alone in both versions.
    fn effect(&self, counterpart: &Input) -> Value {
        let mut contents = self.after.clone();
        if let Value::Object(object) = &mut contents {
            let untouched = object.state.iter_mut().filter(|(field, _)| self.keeps(field) && counterpart.keeps(field));
            for (_, value) in untouched {
                *value = Value::Null;
            }
        }
        contents
    }
}

impl<'a> Side<'a> {
    fn after(&mut self, one: &'a Interaction) -> Vec<Input<'a>> {
        let inputs = one.inputs().map(|(name, value)| {
            let is_only_named = value.object().is_some_and(|object| object.is_only_named());
            let last_seen =
                if is_only_named { value.id().and_then(|id| self.contents.get(&id).copied()) } else { None };
            let before = last_seen.unwrap_or(value);
            let after = one.changes.get(&name).unwrap_or(before);
            self.contents.extend(value.id().map(|id| (id, after)));
            Input { name, before, after }
        });
        let inputs = inputs.collect();
        let result = one.returns.iter().filter(|value| value.object().is_some_and(|object| !object.is_only_named()));
        self.contents.extend(result.filter_map(|value| Some((value.id()?, value))));
        inputs
    }
}

#[derive(Default)]
struct Walk<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// The gravest kind of difference so far.
    gravest: Option<Kind>,
    /// The client has passed something else, so what it is called back with proves nothing.
    have_inputs_differed: bool,
}

impl<'a> Walk<'a> {
    fn step(&mut self, pair: Pair<'a>) -> Option<Finding> {
        let unpaired = |one: &Interaction, old: &str, new: &str| {
            let kind = if one.is_callback { Kind::Callback } else { Kind::Call };
            let arguments: Vec<String> = one.args.iter().map(Value::to_string).collect();
            let told = |side: &str| {
                if side.is_empty() { format!("called with ({})", arguments.join(", ")) } else { side.to_owned() }
            };
            Some((kind, "call".to_owned(), Mismatch::of(&told(old), &told(new))))
        };
        let finding = match pair {
            Pair::OnlyOld(one) => unpaired(one, "", "not called").inspect(|_| drop(self.old.after(one))),
            Pair::OnlyNew(one) => unpaired(one, "not called", "").inspect(|_| drop(self.new.after(one))),
            Pair::Both(old, new) => self.in_pair(old, new),
        }?;
        let follows = match finding.0 {
            Kind::Callback => self.have_inputs_differed || self.gravest == Some(Kind::Exception),
            Kind::Call | Kind::Arguments => self.gravest.is_some_and(|gravest| gravest < Kind::Identity),
            Kind::Identity | Kind::State => self.gravest.is_some(),
            _ => false,
        };
        self.have_inputs_differed |= matches!(finding.0, Kind::Call | Kind::Arguments);
        self.gravest = Some(self.gravest.map_or(finding.0, |gravest| gravest.min(finding.0)));
        if !follows { Some(finding) } else { None }
    }

    fn in_pair(&mut self, old: &'a Interaction, new: &'a Interaction) -> Option<Finding> {
        let inputs = || old.inputs().zip(new.inputs()).map(|((name, old), (_, new))| (name, old, new));
        for (_, old, new) in inputs() {
            self.pair_ids(old, new);
        }
        let results = old.returns.as_ref().zip(new.returns.as_ref());
        let of_identity = results.and_then(|(old, new)| self.pair_ids(old, new));
        let after: Vec<_> = self.old.after(old).into_iter().zip(self.new.after(new)).collect();

        // A callback's receiver is the client's own object.
        let mut passed = inputs().filter(|(name, ..)| !old.is_callback || name != "this");
        if let Some((name, found)) =
            passed.find_map(|(name, old, new)| Some((name, mismatch::first(old, new, View::Visible)?)))
        {
            return Some((if old.is_callback { Kind::Callback } else { Kind::Arguments }, name, found));
        } else if old.is_callback {
            return None;
        }
        let in_result = |view: View| results.and_then(|(old, new)| mismatch::first(old, new, view));
        let in_inputs = |kind: Kind, view: View| {
            let mut changed = after
                .iter()
                .filter(|(Input { name, .. }, _)| old.changes.contains_key(name) || new.changes.contains_key(name));
            changed.find_map(|(old, new)| {
                Some((
                    kind,
                    format!("afterwards, {}", old.name),
                    mismatch::first(&old.effect(new), &new.effect(old), view)?,
                ))
            })
        };
        let result = |kind: Kind, found: Mismatch| (kind, "result".to_owned(), found);
        in_ending(old, new)
            .map(|found| (Kind::Exception, "exception".to_owned(), found))
            .or_else(|| {
                in_result(View::Visible)
                    .map(|found| result(if found.is_of_type { Kind::Type } else { Kind::Result }, found))
            })
            .or_else(|| {
                in_written(&old.written, &new.written).map(|found| (Kind::Written, "written".to_owned(), found))
            })
            .or_else(|| in_inputs(Kind::Mutation, View::Visible))
            .or_else(|| of_identity.map(|found| result(Kind::Identity, found)))
            .or_else(|| in_result(View::Filled).map(|found| result(Kind::State, found)))
            .or_else(|| in_inputs(Kind::State, View::Private))
    }

    /// Takes two objects to be the same one from now on, unless either has a partner.
    fn pair_ids(&mut self, old: &Value, new: &Value) -> Option<Mismatch> {
        let (old_id, new_id) = old.id().zip(new.id())?;
        let partners = (self.old.partners.get(&old_id), self.new.partners.get(&new_id));
        if partners == (None, None) {
            self.old.partners.insert(old_id, new_id);
            self.new.partners.insert(new_id, old_id);
            return None;
        }
        let told = |value: &Value, id: Option<u32>| {
            id.map_or(format!("a new {value}"), |id| format!("the earlier object #{id}, {value}"))
        };
        if partners.0 != Some(&new_id) {
            Some(Mismatch::of(&told(old, partners.0.map(|_| old_id)), &told(new, partners.1.copied())))
        } else {
            None
        }
    }
}

fn in_ending(old: &Interaction, new: &Interaction) -> Option<Mismatch> {
    let told = |one: &Interaction| match (&one.throws, &one.returns) {
        (Some(thrown), _) => format!("throws {thrown}"),
        (None, Some(result)) => format!("returns {result}"),
        (None, None) => "returns".to_owned(),
    };
    let may_throw = |one: &Interaction| one.returns.as_ref().and_then(Value::mask) == Some(MAY_THROW);
    let whole = || Mismatch::of(&told(old), &told(new));
    match (&old.throws, &new.throws) {
        (None, None) => None,
        (Some(old), Some(new)) => {
            mismatch::in_exceptions(old, new).map(|found| if found.path.is_empty() { whole() } else { found })
        }
        _ => (!may_throw(old) && !may_throw(new)).then(whole),
    }
}

fn in_written(old: &[Value], new: &[Value]) -> Option<Mismatch> {
    let told = |texts: &[Value]| match texts {
        [] => "nothing".to_owned(),
        _ => texts.iter().map(Value::to_string).collect::<Vec<_>>().join(" and "),
    };
    if old.iter().chain(new).any(|text| text.mask().is_some()) {
        None
    } else if old.len() == new.len() {
        old.iter().zip(new).find_map(|(old, new)| mismatch::first(old, new, View::Visible))
    } else {
        Some(Mismatch::of(&told(old), &told(new)))
    }
}
