//! Arranges a winner's mocks as a person would.

use super::Variant;
use crate::catalog::{Catalog, ClassId, Kind};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};

/// Where the object under test is made with a mock, each of its other collaborators in turn becomes one too.
pub fn mocked_collaborator(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    program.last_receiver(catalog)?;
    let subject = program.steps.last()?.needs().next()?;
    let step = &program.steps[subject];
    let input = catalog.member(step.member()?).inputs.get(number)?;
    let is_mock = |at: usize| *program.steps[at].role(catalog) == Role::Mock;
    if catalog.member(step.member()?).kind != Kind::Constructor || !step.needs().any(is_mock) {
        return None;
    }
    if step.arguments[number].step().is_some_and(is_mock) {
        return Some(Variant::Skip);
    }
    Some(Variant::of(with_new_mock(program, subject, number, input.class, catalog)))
}

/// `program` with a new mock as one argument; `None` if the class gets no mocks.
pub fn with_new_mock(
    program: &Program,
    at: usize,
    position: usize,
    class: ClassId,
    catalog: &Catalog,
) -> Option<Program> {
    let mock = Step { action: Action::Use(catalog.mocks.maker_of(class)?), arguments: Vec::new(), made: Some(class) };
    let longer = program.after(&Program { steps: vec![mock] });
    Some(longer.with(at + 1, position, Argument::Result(0)).without_orphans(&longer))
}

/// A user is signed in just before the last call, so that no failure can come between that and the clean-up.
pub fn late_sign_in(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let from = program.steps.iter().position(|step| step.role(catalog).is_sign_in())?;
    let to = program.steps.len().checked_sub(2).filter(|to| number == 0 && *to > from)?;
    let renumber = |old: usize| if old > from { old - 1 } else { old };
    let mut steps: Vec<Step> = program.steps.iter().map(|step| step.renumbered(renumber)).collect();
    steps[from..=to].rotate_left(1);
    Some(Variant::Try(Program { steps }))
}
