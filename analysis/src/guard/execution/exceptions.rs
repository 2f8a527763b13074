//! Runs `throw` and `try`.
//!
//! ```java
//! try { if (n < 0) throw new A(); } catch (A e) { /* n < 0 */ }
//! try { in.read(); } catch (IOException e) { /* thrownBy(in.read()) instanceof IOException */ }
//! ```

use super::state::State;
use super::{Executor, Jump};
use crate::guard::logic::{not, or};
use throwline_core::body::{Catch, Dispatch, Form, Node, Statement, Throw, Try};
use throwline_core::java::Type;
use throwline_core::term::{Kind, Opaque, Term};

/// How many calls `thrownBy` names, and how large each may be.
const MAX_SUSPECTS: usize = 2;
const MAX_SUSPECT_SIZE: usize = 20;

impl<'a> Executor<'a> {
    pub(super) fn throw(&mut self, statement: &'a Statement, throw: &'a Throw, state: &mut State) {
        // Reaching the statement counts, even if its operand throws first.
        if self.visits(Node::Statement(statement)) {
            self.arrive(state.clone(), None);
        }
        match &throw.value.form {
            // The library's exceptions are made without fail.
            Form::Call(call) if call.dispatch == Dispatch::New && call.callee.is_none() => {
                call.arguments.iter().for_each(|argument| drop(self.evaluate(argument, state)));
                if self.visits(Node::Expression(&throw.value)) {
                    self.arrive(state.clone(), None);
                }
            }
            _ => drop(self.evaluate(&throw.value, state)),
        }
        self.hazards += usize::from(throw.classes.is_empty());
        self.jump(Jump::Throw(throw.classes.clone()), state);
    }

    pub(super) fn attempt(&mut self, attempt: &'a Try, state: &mut State) {
        let (before, start) = (state.clone(), self.exits.len());
        let (hazards, suspects) = (self.hazards, self.suspects.len());
        self.execute(&attempt.body, state);
        if self.hazards == hazards && !attempt.catches.iter().any(|catch| catch.catches_errors) {
            self.catch_known(&attempt.catches, start, state);
        } else if !attempt.catches.is_empty() {
            self.catch_unknown(attempt, &before, start, suspects, state);
        }
        if let Some(finally) = &attempt.finally {
            self.finally(attempt, finally, before, start, state);
        }
    }

    /// Every exception of the block is among the exits, so each goes to its handler with its own state.
    fn catch_known(&mut self, catches: &'a [Catch], start: usize, state: &mut State) {
        let mut entries = Vec::new();
        for catch in catches {
            let is_caught =
                |jump: &Jump| matches!(jump, Jump::Throw(classes) if catch.types.iter().any(|ty| classes.contains(ty)));
            let caught = self.take_exits(start, is_caught).into_iter().map(|exit| exit.state).collect();
            entries.push(self.join_all(caught, State::dead()));
        }
        for (catch, mut entry) in catches.iter().zip(entries) {
            self.execute(&catch.body, &mut entry);
            *state = self.join(entry, state.take());
        }
    }

    /// The block may have stopped anywhere.
    fn catch_unknown(&mut self, attempt: &'a Try, before: &State, start: usize, suspects: usize, state: &mut State) {
        self.take_exits(start, |jump| matches!(jump, Jump::Throw(_)));
        let mut stopped = before.clone();
        self.may_fail(&mut stopped);
        self.forget_changes(Node::Statement(&attempt.body), &mut stopped);
        let tests: Vec<Term> = attempt.catches.iter().map(|catch| self.is_caught_by(catch, suspects)).collect();
        let (mut handled, mut position) = (Vec::new(), before.path.len());
        let own_exits = start..self.exits.len();
        for (catch, test) in attempt.catches.iter().zip(tests) {
            let mut entry = stopped.clone();
            entry.assume(&test);
            let handler_start = self.exits.len();
            self.execute(&catch.body, &mut entry);
            self.take_exits(handler_start, |jump| matches!(jump, Jump::Throw(_)));
            // A handler that only throws meets no other state, so nothing needs to exclude it.
            if !entry.is_dead || self.exits.len() > handler_start {
                stopped.assume(&not(&test));
                let others = self.exits[own_exits.clone()].iter_mut().map(|exit| &mut exit.state);
                for other in others.chain([&mut *state]).filter(|other| !other.is_dead) {
                    other.path.insert(position.min(other.path.len()), not(&test));
                }
                position += 1;
            }
            handled.push(entry);
        }
        *state = self.join_all(handled, state.take());
    }

    /// `thrownBy(...) instanceof T`, naming the calls after the first `start` that most likely throw `T`.
    fn is_caught_by(&mut self, catch: &Catch, start: usize) -> Term {
        let likelihood =
            |declares: &[Type]| (declares.iter().any(|declared| catch.types.contains(declared)), !declares.is_empty());
        let calls = self.suspects.get(start..).unwrap_or_default();
        let best = calls.iter().map(|(call, _)| likelihood(&call.declares)).max();
        let mut causes: Vec<Term> = Vec::new();
        for (call, term) in calls.iter().rev() {
            let is_told = causes.iter().any(|cause| cause.contains(&mut |part| part == term));
            if Some(likelihood(&call.declares)) == best && term.size() <= MAX_SUSPECT_SIZE && !is_told {
                causes.insert(0, term.clone());
            }
        }
        causes.truncate(MAX_SUSPECTS);
        let thrown = self.numbers.opaque(&Type::named("java.lang.Throwable"), Opaque::ThrownBy(causes));
        let test = |ty: &Type| Term::new(Type::Boolean, Kind::InstanceOf(thrown.clone(), ty.clone()));
        or(&catch.types.iter().map(test).collect::<Vec<_>>())
    }

    fn finally(&mut self, attempt: &'a Try, finally: &'a Statement, mut any: State, start: usize, state: &mut State) {
        let outcomes = self.take_exits(start, |_| true);

        // The goal is looked for once, from a state that stands for every way into the block.
        let position = any.path.len();
        self.may_fail(&mut any);
        for code in [&attempt.body].into_iter().chain(attempt.catches.iter().map(|catch| &catch.body)) {
            self.forget_changes(Node::Statement(code), &mut any);
        }
        let is_exceptional = self.numbers.opaque(&Type::Boolean, Opaque::Elided);
        any.assume(&is_exceptional);
        self.execute(finally, &mut any);
        self.take_exits(start, |jump| matches!(jump, Jump::Throw(_)));
        // A jump out of the block swallows an exception, so those states go on.
        let swallows = self.exits.len() > start;

        let finish = |executor: &mut Self, state: &mut State| {
            if swallows {
                state.path.insert(position.min(state.path.len()), not(&is_exceptional));
            }
            executor.without_goal(|executor| executor.execute(finally, state));
        };
        for mut exit in outcomes {
            finish(self, &mut exit.state);
            self.jump(exit.jump, &mut exit.state);
        }
        finish(self, state);
    }
}
