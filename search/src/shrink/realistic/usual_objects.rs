//! An object with nothing in it is wrong in many ways at once. So it gives way to one as the existing tests make it.

use crate::catalog::{Catalog, Kind, MemberId, Origin, STRING, Scope};
use crate::mocks::Role;
use crate::pool::UsualObject;
use crate::program::{Argument, Program, Step};
use crate::shrink::plain_values::with_plain_arguments;
use crate::shrink::{Judge, improved, without_step};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MAX_OBJECTS_TRIED: usize = 3;
const MAX_SETTERS_TRIED: usize = 30;
const MAX_CONSTRUCTOR_VALUES: usize = 6;

pub fn fill_bare_objects(judge: &mut dyn Judge) -> Result<()> {
    // Steps are added before the one that changes, so they are counted from the end.
    for from_end in 2..=judge.winner().program.steps.len() {
        let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
        let Some(at) = program.steps.len().checked_sub(from_end).filter(|at| is_bare(&program, *at, catalog)) else {
            continue;
        };
        let mut usual = pool.usual_objects(program.steps[at].static_type(catalog), catalog);
        usual.truncate(MAX_OBJECTS_TRIED);
        let mut programs: Vec<Program> = usual.iter().map(|object| with_usual(&program, at, object, catalog)).collect();
        if let Some(object) = usual.first() {
            programs.extend(lacking_one_value(&program, at, object, catalog));
        }
        programs.extend(with_full_constructor(&program, at, catalog));
        let is_builder = catalog.is_builder(program.steps[at].static_type(catalog));
        if judge.takes_first_of(programs)? && is_builder {
            // The builder now has values that the winner gave it itself.
            improved(judge.program(), &without_step, judge)?;
        }
    }
    Ok(())
}

/// Whether step `at` makes a builder from nothing, or another object of the project that gets no value later either.
fn is_bare(program: &Program, at: usize, catalog: &Catalog) -> bool {
    let (step, last) = (&program.steps[at], program.steps.len() - 1);
    let Some(maker) = step.member().map(|id| catalog.member(id)) else { return false };
    let is_set_up = program.steps[..last].iter().any(|other| other.receiver(catalog) == Some(at))
        || (program.steps[last].receiver(catalog) == Some(at) && program.steps[last].is_setter(catalog));
    let is_checked_builder =
        catalog.is_builder(maker.result) && program.last_receiver(catalog).is_some_and(|class| class == maker.result);
    maker.role == Role::Plain
        && maker.kind != Kind::Read
        && maker.inputs.is_empty()
        && [maker.owner, maker.result].iter().all(|class| catalog.class(*class).origin == Origin::Main)
        && (is_checked_builder || !is_set_up)
}

fn with_usual(program: &Program, at: usize, usual: &UsualObject, catalog: &Catalog) -> Program {
    let (longer, old) = (program.after(&usual.steps), at + usual.steps.steps.len());
    longer.with_uses_moved(old, usual.object).only(|other| other != old).with_one_fixture(catalog)
}

/// A bare builder may be refused for the first value that it lacks. The tests' own then lacks that one alone.
fn lacking_one_value(program: &Program, at: usize, usual: &UsualObject, catalog: &Catalog) -> Vec<Program> {
    let class = program.steps[at].static_type(catalog);
    let is_setter = |id: &&MemberId| {
        let member = catalog.member(**id);
        member.kind == Kind::Method
            && member.result == class
            && matches!(member.parameters(), [input] if !catalog.class(input.class).is_primitive)
    };
    let mut programs = Vec::new();
    if !catalog.is_builder(class) {
        return programs;
    }
    for setter in catalog.calls_on(class).iter().filter(is_setter).take(MAX_SETTERS_TRIED) {
        let mut lacking = usual.clone();
        let arguments = vec![Argument::Result(usual.object), Argument::Literal(Literal::Null)];
        lacking.steps.steps.push(Step::of(*setter, arguments));
        programs.push(with_usual(program, at, &lacking, catalog));
    }
    programs
}

/// A constructor without parameters is often there only for a framework, if the class has no setters.
fn with_full_constructor(program: &Program, at: usize, catalog: &Catalog) -> Option<Program> {
    let class = program.steps[at].static_type(catalog);
    let plain = catalog.plain_constructor(class).filter(|plain| program.steps[at].member() == Some(*plain))?;
    let has_setters = catalog.calls_on(class).iter().any(|id| catalog.member(*id).name.starts_with("set"));
    let is_subject = program.steps.last()?.receiver(catalog) == Some(at);
    if catalog.member(plain).scope == Scope::Anywhere && (has_setters || is_subject) {
        return None;
    }
    let mut constructors = catalog.class(class).members.clone();
    constructors.retain(|id| {
        let member = catalog.member(*id);
        let takes_values = member.inputs.iter().all(|input| {
            let class = catalog.class(input.class);
            input.class == STRING || class.origin == Origin::Jdk || class.info.as_ref().is_some_and(|info| info.is_enum)
        });
        (member.kind, &member.scope) == (Kind::Constructor, &Scope::Anywhere)
            && (1..=MAX_CONSTRUCTOR_VALUES).contains(&member.inputs.len())
            && takes_values
    });
    let steps = constructors.into_iter().find_map(|id| with_plain_arguments(id, catalog))?;
    let object = steps.steps.len() - 1;
    Some(with_usual(program, at, &UsualObject { steps, object }, catalog))
}
