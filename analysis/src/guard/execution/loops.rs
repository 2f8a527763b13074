//! Runs a loop as one arbitrary round, in which whatever the loop changes is opaque.
//!
//! ```java
//! for (int i = 0; i < n; i++) {
//!     if (a[i] < 0) throw ...;   // n > 0 && i < n && a != null && a[i] < 0
//!     if (a[i] == key) return;
//! }
//! throw ...;                     // !inSomeIteration(a[i] == key)
//! ```

use super::state::State;
use super::{Executor, Exit, Jump};
use crate::guard::arithmetic::{binary, length};
use crate::guard::logic::or;
use throwline_core::body::{Expression, Form, Loop, LoopKind, Node, Statement};
use throwline_core::java::{Operator, Type};
use throwline_core::term::{Opaque, Term};

/// A reason to leave a loop is shown if it has at most this many nodes.
const MAX_REASON_SIZE: usize = 30;

impl<'a> Executor<'a> {
    pub(super) fn repeat(&mut self, statement: &'a Statement, repeat: &'a Loop, state: &mut State) {
        // What the first test needs holds after the loop too; its outcome holds in every round.
        let (mut needs, mut first_test, mut items) = (Vec::new(), None, None);
        match &repeat.kind {
            LoopKind::While(condition) => {
                (needs, first_test) = self.first_test(condition, state);
                if first_test.as_ref().and_then(Term::as_boolean) == Some(false) {
                    self.condition(condition, state);
                    return;
                }
            }
            LoopKind::ForEach { items: source, .. } => {
                let value = self.evaluate(source, state);
                self.require_present(&value, state);
                if matches!(source.ty, Type::Array(_)) && !length(&value).is_opaque() {
                    first_test = Some(binary(Operator::Greater, &length(&value), &Term::int(0)));
                }
                items = Some(value);
            }
            LoopKind::DoWhile(_) => {}
        }
        self.may_fail(state);
        self.forget_changes(Node::Statement(statement), state);

        let start = self.exits.len();
        let mut round = state.clone();
        let mut can_end = true;
        let mut test = None;
        if let LoopKind::While(condition) = &repeat.kind {
            let condition = self.condition(condition, &mut round);
            can_end = condition.as_boolean() != Some(true);
            test = Some(condition);
        }
        for need in &needs {
            state.assume(need);
        }
        for condition in needs.iter().chain(&first_test).chain(&test) {
            round.assume(condition);
        }
        if let Some(test) = test.filter(|test| test.is_opaque() && first_test.is_some()) {
            self.later_rounds.push(test);
        }
        if let (LoopKind::ForEach { variable, element, .. }, Some(items)) = (&repeat.kind, items) {
            let element = self.numbers.opaque(element, Opaque::ElementOf(items));
            let value = self.convert(&element, &self.local_type(*variable), &mut round);
            let value = self.held_by(*variable, value);
            round.locals.insert(*variable, value);
        }
        let entered = round.path.len();
        self.execute(&repeat.body, &mut round);
        if let LoopKind::DoWhile(condition) = &repeat.kind {
            can_end = self.condition(condition, &mut round).as_boolean() != Some(true);
        }

        let breaks = self.take_exits(start, |jump| *jump == Jump::Break(repeat.label));
        let leaving = self.take_exits(start, |_| true);
        self.leave_loop(leaving, entered, state);
        state.is_dead |= !can_end && breaks.is_empty();
    }

    /// The checks on the way to the first test and its outcome, as far as they speak of inputs.
    fn first_test(&mut self, condition: &'a Expression, state: &State) -> (Vec<Term>, Option<Term>) {
        let (mut trial, start) = (state.clone(), self.exits.len());
        let outcome = self.without_goal(|executor| executor.condition(condition, &mut trial));
        self.exits.truncate(start);
        if trial.is_dead {
            return (Vec::new(), None);
        }
        let checks = trial.path_after(state.path.len()).iter().filter(|check| !check.is_opaque()).cloned();
        (checks.collect(), Some(outcome).filter(|outcome| !outcome.is_opaque()))
    }

    /// Splits the state after a loop by the jumps that go past it. A round's own conditions hold
    /// for that round only, so each jump gets an opaque one.
    fn leave_loop(&mut self, mut exits: Vec<Exit>, entered: usize, state: &mut State) {
        exits.retain(|exit| !matches!(exit.jump, Jump::Throw(_)));
        while let Some(jump) = exits.first().map(|exit| exit.jump.clone()) {
            let taken: Vec<Exit> = exits.extract_if(.., |exit| exit.jump == jump).collect();
            let last_tests: Vec<Term> =
                taken.iter().filter_map(|exit| exit.state.path_after(entered).last().cloned()).collect();
            let reason = or(&last_tests);
            let is_shown =
                last_tests.len() == taken.len() && reason.size() <= MAX_REASON_SIZE && reason.value().is_none();
            let about = if is_shown { Opaque::InSomeIteration(reason) } else { Opaque::Elided };
            let staying = state.branch(&self.numbers.opaque(&Type::Boolean, about));
            self.jump(jump, state);
            *state = staying;
        }
    }

    /// Makes opaque whatever `code` may change, however often and however far it runs.
    pub(super) fn forget_changes(&mut self, code: Node<'a>, state: &mut State) {
        let mut assigned = std::collections::BTreeSet::new();
        code.walk(&mut |node| {
            if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
                && let Form::Local(id) = assign.target.form
            {
                assigned.insert(id);
            }
            true
        });
        for id in assigned {
            state.locals.insert(id, self.unknown_local(id));
        }
        self.program.effects_of_code(code).apply(&mut state.heap, &mut self.numbers);
    }
}
