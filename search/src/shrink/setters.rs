//! Gives an object each of its values once, and where a reader can tell which is which.

use super::literals::choices;
use super::{Judge, Variant};
use crate::catalog::{Catalog, Kind, MemberId, Origin};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use throwline_analysis::words::capitalized;
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A reader cannot tell more arguments apart.
const MAX_UNNAMED_VALUES: usize = 4;

/// Each long constructor in turn gives way to the plain one and setters. Later passes drop those that do not matter.
pub fn out_of_constructor(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    if number + 1 >= program.steps.len() {
        return None;
    }
    Some(Variant::of(with_setters(program, number, catalog)))
}

fn with_setters(program: &Program, at: usize, catalog: &Catalog) -> Option<Program> {
    let step = &program.steps[at];
    let maker = catalog.member(step.member()?);
    if maker.kind != Kind::Constructor || maker.inputs.len() <= MAX_UNNAMED_VALUES {
        return None;
    }
    let mut setters = Vec::new();
    for (input, given) in maker.inputs.iter().zip(&step.arguments) {
        let sets_it = |id: &&MemberId| {
            let member = catalog.member(**id);
            member.name == format!("set{}", capitalized(&input.name))
                && matches!(member.parameters(), [own] if own.class == input.class)
        };
        if let Some(setter) = catalog.calls_on(maker.result).iter().find(sets_it) {
            setters.push(Step::of(*setter, vec![Argument::Result(at), given.clone()]));
        }
    }
    // A few values may have no setter, such as an id, but an object with none is not meant to be made that way.
    if 2 * setters.len() <= maker.inputs.len() {
        return None;
    }
    let mut changed = program.with_steps_at(at + 1, setters);
    changed.steps[at] = Step::of(catalog.plain_constructor(maker.result)?, Vec::new());
    Some(changed)
}

/// Each assignment of a field in turn gives way to the method that sets it.
pub fn for_field(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let step = program.steps.get(number)?;
    let field = step.member().map(|id| catalog.member(id)).filter(|member| member.kind == Kind::Write);
    let (Some(field), Some(object)) = (field, step.receiver(catalog)) else { return Some(Variant::Skip) };
    let names =
        [format!("set{}", capitalized(&field.name)), format!("with{}", capitalized(&field.name)), field.name.clone()];
    let sets_it = |id: &&MemberId| {
        let member = catalog.member(**id);
        member.kind == Kind::Method
            && matches!(member.parameters(), [own] if own.class == field.inputs[1].class && (names.contains(&member.name) || *own.name == field.name))
    };
    let Some(setter) = catalog.calls_on(program.steps[object].static_type(catalog)).iter().find(sets_it).copied()
    else {
        return Some(Variant::Skip);
    };
    let mut changed = program.clone();
    changed.steps[number].action = Action::Use(setter);
    Some(Variant::Try(changed))
}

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
    let property = if setter.role == Role::Injection { &setter.name } else { setter.name.strip_prefix("set")? };
    let [_, value] = &step.arguments[..] else { return None };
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

/// Gives a builder that fails for want of one value the others that it requires. `happy` is a program whose last call is the
/// same, and returned.
pub fn complete_builder(happy: &Program, judge: &mut dyn Judge) -> Result<()> {
    let catalog = judge.catalog();
    let builder = judge.winner().program.last_receiver(catalog).filter(|class| catalog.is_builder(*class));
    // One from a helper of the tests has its values.
    let is_from_helper = |step: &Step| {
        step.made == builder
            && step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Fixture)
    };
    if judge.winner().program.steps.iter().any(is_from_helper) {
        return Ok(());
    }
    let is_link = |at: &usize| {
        let step = &happy.steps[*at];
        step.arguments.len() == 2 && step.receiver(catalog).is_some_and(|own| happy.steps[own].made == builder)
    };
    let links: Vec<usize> = (0..happy.steps.len() - 1).filter(|at| builder.is_some() && is_link(at)).collect();
    for link in links {
        let (program, step) = (judge.program(), &happy.steps[link]);
        let is_there = program.steps.iter().any(|own| own.action == step.action);
        if is_there || judge.completes(happy.without(link, judge.catalog()))? {
            continue;
        }
        let last = program.steps.len() - 1;
        let arguments = vec![program.steps[last].arguments[0].clone(), step.arguments[1].clone()];
        let longer = program.with_steps_at(last, vec![Step { arguments, ..step.clone() }]);
        let programs = match &step.arguments[1] {
            Argument::Literal(own) => {
                let values = choices(step, 1, judge.catalog()).into_iter().take(1).chain([own.clone()]);
                values.map(|value| longer.with(last, 1, Argument::Literal(value))).collect()
            }
            Argument::Result(made) => {
                let recipe = happy.slice(*made, true, judge.catalog());
                vec![longer.with(last, 1, Argument::Literal(Literal::Null)).with_object(last, 1, &recipe)]
            }
        };
        judge.takes_first_of(programs)?;
    }
    Ok(())
}

/// Of two calls of one setter on an object, the first has no effect as a rule.
pub fn drop_overwritten_setters(judge: &mut dyn Judge) -> Result<()> {
    for at in (0..judge.winner().program.steps.len()).rev() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let (step, later) = (&program.steps[at], &program.steps[at + 1..]);
        let repeats_it =
            |other: &Step| other.action == step.action && other.receiver(catalog) == step.receiver(catalog);
        if step.is_setter(catalog) && program.uses(at).is_empty() && later.iter().any(repeats_it) {
            judge.still_wins_whole(program.without(at, catalog))?;
        }
    }
    Ok(())
}

/// Turns `builder.name("a"); builder.build()` into one chain.
pub fn chain_builders(judge: &mut dyn Judge) -> Result<()> {
    let (mut program, catalog) = (judge.program(), judge.catalog());
    for at in 0..program.steps.len() - 1 {
        let step = &program.steps[at];
        let Some(builder) = step.receiver(catalog) else { continue };
        let class = step.static_type(catalog);
        if class == program.steps[builder].static_type(catalog) && catalog.is_builder(class) {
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
