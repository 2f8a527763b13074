//! Says once, and in one statement, what a mutator has spread over several.

use super::{Judge, Variant};
use crate::catalog::{Catalog, Kind};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Argument, Program};
use throwline_core::Result;

/// Each setter in turn hands its value to the constructor or helper that made its object, if that takes the same property.
pub fn into_constructor(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    if number + 1 >= program.steps.len() {
        return None;
    }
    Some(Variant::of(without_setter(program, number, catalog)))
}

fn without_setter(program: &Program, at: usize, catalog: &Catalog) -> Option<Program> {
    let step = &program.steps[at];
    let (setter, object) = (catalog.member(step.member()?), step.receiver(catalog)?);
    let (property, [_, value]) = (setter.name.strip_prefix("set")?, &step.arguments[..]) else { return None };
    let maker = catalog.member(program.steps[object].member()?);
    let is_made_from_object = value.step().is_some_and(|made| program.depends_on(made, object));
    if (maker.kind != Kind::Constructor && maker.role != Role::Helper)
        || is_made_from_object
        || !program.uses(at).is_empty()
    {
        return None;
    }
    let position = maker
        .inputs
        .iter()
        .position(|input| input.name.eq_ignore_ascii_case(property) && input.class == setter.inputs[1].class)?;
    // The object is now made after its new argument.
    let (later, mut order): (Vec<usize>, Vec<usize>) = (0..at).partition(|other| program.depends_on(*other, object));
    order.extend(later.into_iter().chain(at + 1..program.steps.len()));
    Some(program.with(object, position, value.clone()).in_order(&order))
}

/// Turns `builder.name("a"); builder.build()` into one chain.
pub fn chain_builders(judge: &mut dyn Judge) -> Result<()> {
    let (mut program, catalog) = (judge.program(), judge.catalog());
    for at in 0..program.steps.len() - 1 {
        let step = &program.steps[at];
        let Some(builder) = step.receiver(catalog) else { continue };
        let class = step.static_type(catalog);
        if class == program.steps[builder].static_type(catalog) && catalog.class(class).name.ends_with("Builder") {
            for (user, position) in program.uses(builder).into_iter().filter(|(user, _)| *user > at) {
                program.steps[user].arguments[position] = Argument::Result(at);
            }
        }
    }
    if program != judge.winner().program {
        judge.still_wins_whole(program)?;
    }
    Ok(())
}
