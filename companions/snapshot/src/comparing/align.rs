//! Pairs the interactions of one test in two snapshots, so that one extra call is one difference.

use crate::model::Interaction;
use crate::value::Value;
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::hash::Hash;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pair<'a> {
    Both(&'a Interaction, &'a Interaction),
    OnlyOld(&'a Interaction),
    OnlyNew(&'a Interaction),
}

/// First by method and arguments, so that a call added to a loop is told from its like; then the rest by method.
pub fn align<'a>(old: &[&'a Interaction], new: &[&'a Interaction]) -> Vec<Pair<'a>> {
    if old.iter().map(|one| one.key()).eq(new.iter().map(|one| one.key())) {
        return old.iter().zip(new).map(|(old, new)| Pair::Both(old, new)).collect();
    }
    let with_arguments = |one: &'a Interaction| {
        let plain: Vec<&Value> = one.args.iter().filter(|value| value.id().is_none()).collect();
        (one.key(), plain)
    };
    paired(old, new, with_arguments, |old, new| {
        paired(old, new, Interaction::key, |old, new| {
            old.iter().map(|one| Pair::OnlyOld(one)).chain(new.iter().map(|one| Pair::OnlyNew(one))).collect()
        })
    })
}

fn paired<'a, K: Hash + Ord>(
    old: &[&'a Interaction],
    new: &[&'a Interaction],
    key: impl Fn(&'a Interaction) -> K,
    rest: impl Fn(&[&'a Interaction], &[&'a Interaction]) -> Vec<Pair<'a>>,
) -> Vec<Pair<'a>> {
    let keys = |side: &[&'a Interaction]| side.iter().map(|one| key(one)).collect::<Vec<K>>();
    let pairs = |step: &DiffOp| {
        let (old, new) = (&old[step.old_range()], &new[step.new_range()]);
        match step {
            DiffOp::Equal { .. } => old.iter().zip(new).map(|(old, new)| Pair::Both(old, new)).collect(),
            _ => rest(old, new),
        }
    };
    capture_diff_slices(Algorithm::Myers, &keys(old), &keys(new)).iter().flat_map(pairs).collect()
}
