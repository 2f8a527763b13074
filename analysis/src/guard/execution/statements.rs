//! Runs statements. A state that completes a statement stays in place; one that jumps becomes an exit.

use super::state::State;
use super::{Executor, Exit, Jump, RESULT};
use throwline_core::body::{Case, Expression, Node, Statement};

impl<'a> Executor<'a> {
    pub(super) fn execute(&mut self, statement: &'a Statement, state: &mut State) {
        if !self.proceeds(state) {
            return;
        }
        match statement {
            Statement::Evaluate(expression) => drop(self.evaluate(expression, state)),
            Statement::Block(statements) => {
                for each in statements {
                    self.execute(each, state);
                }
            }
            Statement::If { condition, then, otherwise } => self.choose(condition, then, otherwise, state),
            Statement::Loop(repeat) => self.repeat(statement, repeat, state),
            Statement::Switch(cases) => self.switch(cases, state),
            Statement::Labelled { label, body } => self.until(&Jump::Break(*label), body, state),
            Statement::Break(label) => self.jump(Jump::Break(*label), state),
            Statement::Return(value) => self.leave_method(value.as_deref(), state),
            Statement::Throw(throw) => self.throw(statement, throw, state),
            Statement::Try(attempt) => self.attempt(attempt, state),
            Statement::Perhaps(body) => self.perhaps(body, state),
        }
    }

    pub(super) fn jump(&mut self, jump: Jump, state: &mut State) {
        if !state.is_dead {
            self.exits.push(Exit { jump, state: state.take() });
        }
    }

    /// Removes the exits after the first `start` that `is_wanted` accepts.
    pub(super) fn take_exits(&mut self, start: usize, is_wanted: impl Fn(&Jump) -> bool) -> Vec<Exit> {
        self.exits.extract_if(start.., |exit| is_wanted(&exit.jump)).collect()
    }

    /// Runs `body`, at whose end `jump` lands.
    pub(super) fn until(&mut self, jump: &Jump, body: &'a Statement, state: &mut State) {
        let start = self.exits.len();
        self.execute(body, state);
        let landed = self.take_exits(start, |taken| taken == jump).into_iter().map(|exit| exit.state).collect();
        *state = self.join_all(landed, state.take());
    }

    fn choose(&mut self, condition: &'a Expression, then: &'a Statement, otherwise: &'a Statement, state: &mut State) {
        let condition = self.condition(condition, state);
        let mut other = state.branch(&condition);
        self.execute(then, state);
        self.execute(otherwise, &mut other);
        *state = self.join(state.take(), other);
    }

    fn switch(&mut self, cases: &'a [Case], state: &mut State) {
        let mut unmatched = state.take();
        let mut entries = Vec::new();
        for case in cases {
            entries.push(case.test.as_ref().map(|test| {
                let condition = self.condition(test, &mut unmatched);
                let rest = unmatched.branch(&condition);
                std::mem::replace(&mut unmatched, rest)
            }));
        }
        for (case, entry) in cases.iter().zip(entries) {
            *state = self.join(state.take(), entry.unwrap_or_else(|| unmatched.take()));
            self.execute(&case.body, state);
        }
        *state = self.join(state.take(), unmatched);
    }

    fn leave_method(&mut self, value: Option<&'a Expression>, state: &mut State) {
        if let Some(value) = value {
            let result = self.evaluate_as(value, &self.local_type(RESULT), state);
            state.locals.insert(RESULT, result);
        }
        self.jump(Jump::Return, state);
    }

    fn perhaps(&mut self, body: &'a Statement, state: &mut State) {
        self.may_fail(state);
        self.aside(body, state.clone());
        self.forget_changes(Node::Statement(body), state);
    }

    /// Looks for the goal in code whose outcome does not flow on.
    pub(super) fn aside(&mut self, body: &'a Statement, mut state: State) {
        if self.goal.as_ref().is_some_and(|goal| goal.is_within(Node::Statement(body))) {
            let start = self.exits.len();
            self.execute(body, &mut state);
            self.exits.truncate(start);
        }
    }
}
