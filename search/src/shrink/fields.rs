//! A test reads best if it uses what its class has set up, and makes only what is particular to it.

use super::Variant;
use crate::catalog::{Catalog, MemberId, OBJECT, Origin};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use throwline_analysis::words::last_name;

/// Each object in turn gives way to each field of the test's class that could hold it.
pub fn field_for_object(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let known = program.steps.iter().position(|step| *step.role(catalog) == Role::Fixture);
    let fixture = match known {
        Some(at) => program.steps[at].member()?,
        None => own_fixture(program, catalog)?,
    };
    let mut pairs = Vec::new();
    for (at, step) in program.steps.iter().enumerate().take(program.steps.len() - 1) {
        for (_, field) in catalog.mocks.fixture_fields.iter().filter(|(owner, _)| *owner == fixture) {
            // A field that the test uses already has its part in it.
            if can_stand_for(*field, step, catalog) && program.steps.iter().all(|other| other.member() != Some(*field))
            {
                pairs.push((at, *field));
            }
        }
    }
    let (at, field) = *pairs.get(number)?;
    let step_for = |member: MemberId, arguments| Step { action: Action::Use(member), arguments, made: None };
    // The class's set-up comes first, as in the test.
    let rest = program.steps.iter().map(|step| step.renumbered(|old| if Some(old) == known { 0 } else { old + 1 }));
    let before = Program { steps: [step_for(fixture, Vec::new())].into_iter().chain(rest).collect() };
    let mut changed = before.clone();
    changed.steps[at + 1] = step_for(field, vec![Argument::Result(0)]);
    let is_old_fixture = |step: usize| known.is_some_and(|known| step == known + 1);
    let (before, changed) = (before.only(|step| !is_old_fixture(step)), changed.only(|step| !is_old_fixture(step)));
    Some(Variant::Try(changed.without_orphans(&before)))
}

/// That of the usual test class for what the last step calls.
fn own_fixture(program: &Program, catalog: &Catalog) -> Option<MemberId> {
    let called = program.last_receiver(catalog).or(Some(catalog.member(program.steps.last()?.member()?).owner))?;
    let own = last_name(&catalog.class(called).info.as_ref()?.top);
    let is_own = |fixture: &MemberId| {
        let test_class = last_name(&catalog.class(catalog.member(*fixture).owner).name);
        let around = test_class.split_once(own);
        matches!(around, Some(("", "Test" | "Tests") | ("Test", "")))
    };
    catalog.mocks.fixture_fields.iter().map(|(fixture, _)| *fixture).find(is_own)
}

/// A text, a number or a collection says more where it is used.
fn can_stand_for(field: MemberId, step: &Step, catalog: &Catalog) -> bool {
    let (field, Some(made)) = (catalog.member(field), step.made) else { return false };
    match step.role(catalog) {
        Role::Mock => field.result == step.static_type(catalog),
        Role::Plain => {
            catalog.class(made).origin != Origin::Jdk
                && !catalog.class(made).info.as_ref().is_some_and(|info| info.is_enum)
                && !field.role.is_mock()
                && field.result != OBJECT
                && catalog.is_a(made, field.result)
        }
        _ => false,
    }
}
