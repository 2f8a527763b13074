//! One point of a method, over all the paths that lead there.
//!
//! ```java
//! if (a) { n = 1; if (b) return; } else { n = 2; }
//! // path: !a || !b      n: a ? 1 : 2
//! ```
//!
//! A join tells two states apart by their paths, so the paths of two live states must exclude each
//! other. A branch condition may therefore be replaced by an opaque one, but never dropped.

use super::Executor;
use super::heap::Heap;
use crate::guard::logic::{and, conditional, not, or};
use std::collections::BTreeMap;
use throwline_core::body::LocalId;
use throwline_core::java::Type;
use throwline_core::term::{Kind, Opaque, Term};

/// A condition with more nodes than this is not followed.
pub const MAX_CONDITION_SIZE: usize = 300;

#[derive(Clone, Default)]
pub struct State {
    pub locals: BTreeMap<LocalId, Term>,
    pub heap: Heap,
    /// What held on the way here, in the order of evaluation.
    pub path: Vec<Term>,
    /// Something that `path` leaves out, such as an unknown call, may have stopped execution.
    pub has_gaps: bool,
    /// No execution gets here.
    pub is_dead: bool,
}

impl State {
    pub fn dead() -> Self {
        Self { is_dead: true, ..Self::default() }
    }

    /// The state so far, leaving a dead one behind.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::dead())
    }

    /// The value of `condition`, if the path states it in so many words.
    pub fn decides(&self, condition: &Term) -> Option<bool> {
        let stated = |condition: &Term| self.path.iter().any(|step| step.conjuncts().contains(condition));
        let chain = |parts: &[Term], decisive: bool| {
            let values: Vec<Option<bool>> = parts.iter().map(|part| self.decides(part)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                if !values.contains(&None) { Some(!decisive) } else { None }
            }
        };
        match condition.kind() {
            _ if stated(condition) || self.path.contains(condition) => Some(true),
            _ if stated(&not(condition)) || self.path.contains(&not(condition)) => Some(false),
            Kind::And(parts) => chain(parts, false),
            Kind::Or(parts) => chain(parts, true),
            _ => condition.as_boolean(),
        }
    }

    pub fn assume(&mut self, condition: &Term) {
        match self.decides(condition) {
            Some(true) => {}
            Some(false) => self.is_dead = true,
            None => self.path.push(condition.clone()),
        }
    }

    /// Goes on where `condition` holds, and gives the state where it does not.
    pub fn branch(&mut self, condition: &Term) -> Self {
        let mut otherwise = self.clone();
        otherwise.assume(&not(condition));
        self.assume(condition);
        otherwise
    }

    /// What was added to the path after its first `length` steps.
    pub fn path_after(&self, length: usize) -> &[Term] {
        self.path.get(length..).unwrap_or_default()
    }
}

/// Two paths as one, and a condition that holds on the first and not on the second.
pub fn join_paths(first: &[Term], second: &[Term]) -> (Vec<Term>, Option<Term>) {
    let shared = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let mut path = first[..shared].to_vec();
    let (either, selector) = match (&first[shared..], &second[shared..]) {
        ([], _) | (_, []) => return (path, None),
        ([test, then @ ..], [opposite, otherwise @ ..]) if *opposite == not(test) => {
            (conditional(test, &and(then), &and(otherwise)), test.clone())
        }
        (first, second) => (or([&and(first), &and(second)]), and(first)),
    };
    if either.as_boolean() != Some(true) {
        path.push(either);
    }
    (path, Some(selector))
}

impl Executor<'_> {
    pub(super) fn join(&mut self, first: State, second: State) -> State {
        if first.is_dead || second.is_dead {
            return if first.is_dead { second } else { first };
        }
        let (mut path, selector) = join_paths(&first.path, &second.path);
        if let Some(last) = path.last_mut().filter(|last| last.size() > MAX_CONDITION_SIZE) {
            *last = self.numbers.opaque(&Type::Boolean, Opaque::Elided);
        }
        let mut locals = first.locals;
        for (id, other) in second.locals {
            // A variable that one side lacks is either out of scope or bound by a pattern on the other.
            let value = match (locals.get(&id), &selector) {
                (Some(value), Some(selector)) if *value != other => {
                    self.held_by(id, conditional(selector, value, &other))
                }
                (Some(value), None) if *value != other => self.unknown_local(id),
                _ => other,
            };
            locals.insert(id, value);
        }
        let heap = first.heap.join(&second.heap, selector.as_ref(), &mut self.numbers);
        State { locals, heap, path, has_gaps: first.has_gaps || second.has_gaps, is_dead: false }
    }

    /// Joins states that left one piece of code in this order. The last ones share the longest path.
    pub(super) fn join_all(&mut self, earlier: Vec<State>, last: State) -> State {
        earlier.into_iter().rev().fold(last, |later, state| self.join(state, later))
    }
}
