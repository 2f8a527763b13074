//! Puts a winner's steps in the order in which a person writes them.

use super::Judge;
use crate::catalog::Catalog;
use crate::mocks::{Collaboration, Role};
use crate::program::Program;
use throwline_core::Result;

/// Tries the best order first. A stub has to stay early if the making of another object asks its mock.
pub fn arrange(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let calls = &judge.winner().calls;
    let as_it_is: Vec<usize> = (0..program.steps.len()).collect();
    let orders = [
        by_kind(by_object(&program, false, catalog), &program, calls, catalog),
        by_kind(as_it_is.clone(), &program, calls, catalog),
        by_object(&program, true, catalog),
    ];
    let changed = orders.iter().take_while(|order| **order != as_it_is).map(|order| program.in_order(order));
    judge.takes_first_of(changed.collect())?;
    Ok(())
}

/// The test's own object comes first, then the other objects, then the stubs. A user is signed in just before the last call,
/// so that no failure can come between the signing in and the clean-up.
fn by_kind(mut order: Vec<usize>, program: &Program, calls: &[Collaboration], catalog: &Catalog) -> Vec<usize> {
    order.sort_by_key(|at| match program.steps[*at].role(catalog) {
        _ if at + 1 == program.steps.len() => (4, 0),
        Role::SignIn | Role::Anonymous => (3, 0),
        Role::Answer(_) | Role::Failure(_) => (2, turn_of_stub(*at, program, calls)),
        Role::Fixture => (0, 0),
        _ => (1, 0),
    });
    order
}

/// Stubs stand in the order of their last calls, but one whose answer another mock is asked about comes first.
fn turn_of_stub(at: usize, program: &Program, calls: &[Collaboration]) -> u64 {
    let Some(own) = calls.iter().find(|call| call.is_stubbed_by(program, at)) else { return 0 };
    let [only] = own.answering_steps(program)[..] else { return own.order };
    let answer = &program.steps[only].arguments[1];
    // What the test passes itself may be equal to the answer by chance.
    if program.steps.iter().flat_map(|step| &step.arguments).filter(|argument| *argument == answer).count() > 1
        && answer.step().is_none()
    {
        return own.order;
    }
    let takes_answer =
        |call: &&Collaboration| call.arguments.iter().flatten().flatten().any(|argument| argument == answer);
    calls.iter().filter(takes_answer).map(|call| call.order.saturating_sub(1)).fold(own.order, u64::min)
}

/// Each object is made and set up in one piece: first the one under test, then its arguments, then the mocks' answers.
fn by_object(program: &Program, stubs_stay_with_mocks: bool, catalog: &Catalog) -> Vec<usize> {
    let mut placing = Placing { program, catalog, stubs_stay_with_mocks, begun: Vec::new(), order: Vec::new() };
    let last = program.steps.len() - 1;
    let mut rest: Vec<usize> = (0..last).collect();
    rest.sort_by_key(|at| program.steps[*at].role(catalog).is_sign_in());
    let fixtures = (0..last).filter(|at| *program.steps[*at].role(catalog) == Role::Fixture);
    for at in fixtures.chain(program.steps[last].needs()).chain(rest).chain([last]) {
        placing.place(at);
    }
    placing.order
}

struct Placing<'a> {
    program: &'a Program,
    catalog: &'a Catalog,
    stubs_stay_with_mocks: bool,
    /// The steps that are waiting for what they need to be placed.
    begun: Vec<usize>,
    order: Vec<usize>,
}

impl Placing<'_> {
    fn place(&mut self, at: usize) {
        if self.order.contains(&at) {
            return;
        }
        let program = self.program;
        self.begun.push(at);
        let calls = self.set_up_calls(at);
        // What its setters take is made before it, so that they can follow it without a break.
        for needed in calls.iter().flat_map(|call| program.steps[*call].needs()) {
            if self.begun.iter().all(|waiting| !program.depends_on(needed, *waiting)) {
                self.place(needed);
            }
        }
        // The receiver comes last, so that nothing stands between the links of a chain.
        let receiver = program.steps[at].receiver(self.catalog);
        for needed in program.steps[at].needs().filter(|needed| Some(*needed) != receiver).chain(receiver) {
            self.place(needed);
        }
        self.begun.pop();
        if !self.order.contains(&at) {
            self.order.push(at);
        }
        for call in calls {
            if !self.order.contains(&call) && program.steps[call].needs().all(|needed| self.order.contains(&needed)) {
                self.order.push(call);
            }
        }
    }

    /// The calls on an object that are made only for their effect.
    fn set_up_calls(&self, object: usize) -> Vec<usize> {
        let (program, catalog) = (self.program, self.catalog);
        let is_one = |at: &usize| {
            let is_stub = program.steps[*at].role(catalog).is_stub();
            program.steps[*at].receiver(catalog) == Some(object)
                && program.uses(*at).is_empty()
                && (self.stubs_stay_with_mocks || !is_stub)
        };
        (0..program.steps.len() - 1).filter(is_one).collect()
    }
}
