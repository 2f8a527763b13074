//! Code that was copied has the same checks, so what fires one throw often fires its twin in another class.

use crate::catalog::Catalog;
use crate::program::{Argument, Program};

/// `program` with the arguments of the last call of `lender` in its own last call, as far as their classes fit.
pub fn with_borrowed_arguments(program: &Program, lender: &Program, catalog: &Catalog) -> Option<Program> {
    let (own, lent) = (program.steps.last()?, lender.steps.last()?);
    let set_up = Program { steps: lender.steps[..lender.steps.len() - 1].to_vec() };
    let mut unused: Vec<usize> = (usize::from(lent.has_receiver(catalog))..lent.arguments.len()).collect();
    let mut changed = program.clone();
    for position in usize::from(own.has_receiver(catalog))..own.arguments.len() {
        let wanted = own.input(position, catalog).class;
        let Some(found) = unused.iter().position(|at| catalog.is_a(lent.input(*at, catalog).class, wanted)) else {
            continue;
        };
        let last = changed.steps.len() - 1;
        changed = match &lent.arguments[unused.remove(found)] {
            Argument::Result(made) => with_changed_object(&changed, position, &set_up, *made),
            literal => changed.with(last, position, literal.clone()).without_orphans(&changed),
        };
    }
    if changed != *program { Some(changed) } else { None }
}

/// The whole of `set_up` comes along, since later steps may have changed the object that step `made` gave.
fn with_changed_object(program: &Program, position: usize, set_up: &Program, made: usize) -> Program {
    let longer = program.after(set_up);
    longer.with(longer.steps.len() - 1, position, Argument::Result(made)).without_orphans(&longer)
}
