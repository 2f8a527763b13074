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

/// An operation that may have raised what a handler catches.
pub enum Suspect {
    Call { term: Term, declares: Vec<Type> },
    Check { term: Term, raises: &'static str },
}

impl Suspect {
    /// The operation with a rank that rises with its likelihood, unless it cannot be the cause.
    fn ranked(&self, catch: &Catch) -> Option<(u8, &Term)> {
        match self {
            Self::Check { term, raises } => {
                if catch.types.contains(&Type::named(raises)) {
                    Some((2, term))
                } else {
                    None
                }
            }
            Self::Call { term, declares } if declares.iter().any(|ty| catch.types.contains(ty)) => Some((2, term)),
            Self::Call { term, .. } if is_logging(term) => None,
            Self::Call { term, declares } => Some((u8::from(!declares.is_empty()), term)),
        }
    }
}

/// A logger can fail in theory, but no handler was written for that unless the logger declares its exception.
fn is_logging(call: &Term) -> bool {
    match call.kind() {
        Kind::Opaque(_, Opaque::Evaluated(inner)) => is_logging(inner),
        Kind::Call { owner, .. } => {
            owner.class_name().is_some_and(|class| class.ends_with(".Log") || class.ends_with("Logger"))
        }
        _ => false,
    }
}

impl<'a> Executor<'a> {
    pub(super) fn throw(&mut self, statement: &'a Statement, throw: &'a Throw, state: &mut State) {
        // Reaching the statement counts, even if its operand throws first.
        if self.visits(Node::Statement(statement)) {
            self.arrive(state.clone(), None);
        }
        match &throw.value.form {
            // The library's exceptions are made without fail.
            Form::Call(call) if call.dispatch == Dispatch::New && call.callee.is_none() => {
                for argument in &call.arguments {
                    self.evaluate(argument, state);
                }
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
        self.forget_unfinished(&attempt.body, &mut stopped);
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

    /// Makes opaque what `code` may have changed if it threw. In `try { n = parse(s); }`, that is not `n`.
    fn forget_unfinished(&mut self, code: &'a Statement, state: &mut State) {
        match code {
            Statement::Block(statements) if let Some((last, earlier)) = statements.split_last() => {
                for statement in earlier {
                    self.forget_changes(Node::Statement(statement), state);
                }
                self.forget_unfinished(last, state);
            }
            Statement::Evaluate(last)
                if let Form::Assign(assign) = &last.form
                    && matches!(assign.target.form, Form::Local(_))
                    && assign.operator.is_none() =>
            {
                self.forget_changes(Node::Expression(&assign.value), state);
            }
            _ => self.forget_changes(Node::Statement(code), state),
        }
    }

    /// `thrownBy(...) instanceof T`, naming the suspects after the first `start` that most likely throw `T`.
    fn is_caught_by(&mut self, catch: &Catch, start: usize) -> Term {
        let ranked = || self.suspects.iter().skip(start).filter_map(|suspect| suspect.ranked(catch));
        let best = ranked().map(|(rank, _)| rank).max();
        let mut causes: Vec<Term> = Vec::new();
        for (_, term) in ranked().filter(|(rank, term)| Some(*rank) == best && term.size() <= MAX_SUSPECT_SIZE) {
            causes.retain(|cause| !term.contains(&mut |part| part == cause));
            causes.push(term.clone());
        }
        causes.truncate(MAX_SUSPECTS);
        let thrown = self.numbers.opaque(&Type::named("java.lang.Throwable"), Opaque::ThrownBy(causes));
        self.names.insert(thrown.clone(), "thrown".into());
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
