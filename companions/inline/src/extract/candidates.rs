//! From a target's recorded rows to the tests that it could have.

use super::private_values::PrivateValues;
use super::reduction::by_coverage;
use super::samples::{Origin, Recorded};
use super::wording::Wording;
use crate::java_value::{element, elements};
use crate::jvm::statements::Target;
use crate::jvm::{Case, OutputCheck};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use throwline_core::java::Type;

/// As in ExLi.
const MAX_CANDIDATES: usize = 100;
/// With more, the whole array is checked.
const MAX_CHANGED_ELEMENTS: usize = 4;
/// A value that a developer chose tells a reader more than one that the search made up.
const GENERATED_COST: usize = 40;

pub(super) struct Candidate {
    pub case: Case,
    pub coverage: BTreeSet<i32>,
    /// About the length of the test.
    pub cost: usize,
    /// The target's mutants that it fails on, as a set of bits.
    pub kills: u32,
    /// The first input that could not be recorded, with its class.
    pub lacks: Option<String>,
}

impl Candidate {
    /// Of a target's inputs and outputs; or what is wrong with them.
    pub fn new(
        target: &Target,
        (inputs, outputs): (Vec<Value>, Vec<Value>),
        origin: Origin,
        wording: &Wording,
        private: &PrivateValues,
    ) -> Result<Self, String> {
        let (case, lacks) = case(target, inputs, outputs, private)?;
        let cost = wording.cost(&case) + if origin == Origin::Generated { GENERATED_COST } else { 0 };
        Ok(Self { case, coverage: BTreeSet::new(), cost, kills: 0, lacks })
    }
}

/// The cheapest first; or why there is none.
pub(super) fn choose(
    target: &Target,
    recorded: &Recorded,
    wording: &Wording,
    private: &PrivateValues,
) -> Result<Vec<Candidate>, String> {
    let (mut candidates, mut flaws) = (Vec::new(), BTreeMap::<String, usize>::new());
    for ((inputs, outputs), row) in recorded.rows.iter().filter(|(_, row)| row.is_stable) {
        let (Ok(inputs), Ok(outputs)) = (serde_json::from_str(inputs), serde_json::from_str(outputs)) else { continue };
        match Candidate::new(target, (inputs, outputs), row.origin, wording, private) {
            Ok(candidate) => candidates.push(Candidate { coverage: row.coverage.clone(), ..candidate }),
            Err(flaw) => *flaws.entry(flaw).or_default() += 1,
        }
    }
    if candidates.is_empty() {
        return Err(match (flaws.into_iter().max_by_key(|(_, count)| *count), &recorded.refusal) {
            (Some((flaw, _)), _) => flaw,
            _ if recorded.reach.origin.is_none() => "nothing executes it".into(),
            _ if !recorded.rows.is_empty() => "its values differ between two runs".into(),
            (None, Some(refusal)) => format!("its values {refusal}"),
            (None, None) => "it threw an exception whenever it was recorded".into(),
        });
    }
    candidates.sort_by_key(|candidate| candidate.cost);
    let kept = sample(&candidates);
    Ok(candidates.into_iter().enumerate().filter(|(at, _)| kept.contains(at)).map(|(_, candidate)| candidate).collect())
}

/// Those that add coverage, the cheapest, and an even spread of the rest.
fn sample(candidates: &[Candidate]) -> BTreeSet<usize> {
    let (all, mut kept) = (0..candidates.len(), BTreeSet::new());
    let spread = (0..MAX_CANDIDATES / 2).map(|at| at * candidates.len() / (MAX_CANDIDATES / 2));
    for at in by_coverage(candidates, all.clone()).into_iter().chain(spread).chain(all) {
        if kept.len() < MAX_CANDIDATES {
            kept.insert(at);
        }
    }
    kept
}

fn case(
    target: &Target,
    mut values: Vec<Value>,
    outputs: Vec<Value>,
    private: &PrivateValues,
) -> Result<(Case, Option<String>), String> {
    let (mut checks, mut unrecorded) = (Vec::new(), None);
    for (at, (output, value)) in target.outputs.iter().zip(outputs).enumerate() {
        let before = output.input.and_then(|input| values.get(input));
        if let Some(class) = value["opaque"].as_str() {
            unrecorded = Some(format!("its output {} is a {class}, which cannot be recorded", output.text));
        } else if let Some(flaw) = private.flaw(&output.text, &value) {
            return Err(format!("its values {flaw}"));
        } else if before != Some(&value) {
            let changes = before.and_then(|before| changed_elements(before, &value));
            let changes = changes.unwrap_or_else(|| vec![(None, value)]);
            checks.extend(changes.into_iter().map(|(element, value)| OutputCheck { output: at, element, value }));
        }
    }
    if checks.is_empty() {
        return Err(unrecorded.unwrap_or_else(|| "it changes nothing that a test can see".into()));
    }
    let mut lacks = None;
    for (input, value) in target.inputs.iter().zip(&mut values) {
        if let Some(flaw) = private.flaw(&input.text, value) {
            return Err(format!("its values {flaw}"));
        } else if let Some(class) = value["opaque"].as_str() {
            lacks.get_or_insert(format!("its input {} is a {class}, which cannot be recorded", input.text));
            *value = Value::Null;
        } else if value.is_null() {
            // The statement did not get as far as this input.
            *value = zero(&input.type_name);
        }
    }
    Ok((Case { values, checks }, lacks))
}

fn zero(type_name: &str) -> Value {
    match Type::named(type_name) {
        Type::Boolean => false.into(),
        Type::Int => 0.into(),
        ty if ty.is_reference() => Value::Null,
        ty => serde_json::json!({"type": ty.boxed().class_name(), "text": "0"}),
    }
}

/// `None` unless these are arrays of primitives that differ in a few places.
fn changed_elements(before: &Value, after: &Value) -> Option<Vec<(Option<usize>, Value)>> {
    let (old, new) = (elements(before)?, elements(after)?);
    let at =
        |texts: &[&str], at: usize| element(after, Some(*texts.get(at).unwrap_or(&"0")).filter(|text| *text != "0.0"));
    let changed = (0..old.len().max(new.len()))
        .filter(|place| old.get(*place) != new.get(*place) && at(&old, *place) != at(&new, *place));
    let changes: Vec<_> = changed
        .take(MAX_CHANGED_ELEMENTS + 1)
        .map(|place| Some((Some(place), at(&new, place)?)))
        .collect::<Option<_>>()?;
    if changes.len() <= MAX_CHANGED_ELEMENTS { Some(changes) } else { None }
}
