//! Cuts a winning program down to the steps and the characters that matter, with plain values for the rest.

mod boundaries;
mod literals;
mod mocks;
mod ordinary;

pub use boundaries::{make_others_valid, move_to_boundaries, move_to_compared};

use crate::catalog::{Catalog, Input, MemberId, Origin, library};
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
pub use mocks::arranged;

use literals::{plain_literal, plain_twins, shorter_text};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// Two plain steps.
const MAX_STAND_IN_SIZE: usize = 36;
/// A `null` in the throwing call looks like its cause, so it is worth twice as much to be rid of.
const MAX_STAND_IN_SIZE_IN_LAST_CALL: usize = 2 * MAX_STAND_IN_SIZE;

enum Variant {
    Try(Program),
    /// This number has no program, and a later one may.
    Skip,
}

impl Variant {
    fn of(program: Option<Program>) -> Self {
        program.map_or(Self::Skip, Self::Try)
    }
}

/// A simpler program to try, by its number; `None` past the last.
type Proposals<'a> = dyn Fn(&Program, usize, &Catalog, &Pool) -> Option<Variant> + 'a;

/// Runs programs for a shrinker.
pub trait Judge {
    /// The program as it ran, if it still wins.
    fn still_wins(&mut self, program: Program) -> Result<Option<Program>>;
    /// Whether every step of the program returns.
    fn completes(&mut self, program: Program) -> Result<bool>;
    fn knowledge(&self) -> (&Catalog, &Pool);
}

pub fn shrink(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    for _ in 0..3 {
        let before = program.clone();
        let passes: [&Proposals; 14] = [
            &sliced,
            &without_step,
            &mocks::in_fixture,
            &without_element,
            &without_alias,
            &null_in_sight,
            &plain_file_name,
            &plainer_overload,
            &simpler_object,
            &declared_class,
            &without_null,
            &mocks::mocked_collaborator,
            // Last, since the objects of the passes before come with values of their own.
            &plain_literal,
            &plain_twins,
        ];
        for pass in passes {
            program = improved(program, pass, judge)?;
        }
        let is_free = |(step, position, literal): &(usize, usize, &Literal)| {
            let (step, catalog) = (&program.steps[*step], judge.knowledge().0);
            let is_file_name = *position == 0 && names_a_file(step, catalog);
            !is_file_name && !literals::choices(step, *position, catalog).contains(literal)
        };
        let texts: Vec<(usize, usize)> =
            program.literals().filter(is_free).map(|(step, position, _)| (step, position)).collect();
        for (step, position) in texts {
            program = shorter_text(program, step, position, judge)?;
        }
        if program == before {
            break;
        }
    }
    Ok(program)
}

fn improved(mut program: Program, propose: &Proposals, judge: &mut dyn Judge) -> Result<Program> {
    let mut number = 0;
    loop {
        let (catalog, pool) = judge.knowledge();
        let Some(proposal) = propose(&program, number, catalog, pool) else { return Ok(program) };
        let size = program.size(catalog);
        let winner = match proposal {
            Variant::Try(simpler) if simpler != program => judge.still_wins(simpler)?,
            _ => None,
        };
        match winner {
            // What follows has moved up, so the same number is tried again.
            Some(simpler) if simpler.size(judge.knowledge().0) < size || nulls(&simpler) < nulls(&program) => {
                program = simpler
            }
            Some(simpler) => {
                program = simpler;
                number += 1;
            }
            None => number += 1,
        }
    }
}

fn sliced(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    if number < 2 { Some(Variant::Try(program.slice(program.steps.len() - 1, number == 1, catalog))) } else { None }
}

fn without_step(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let at = program.steps.len().checked_sub(number + 2)?;
    let shorter = program.without(at, catalog);
    Some(if shorter.steps.is_empty() { Variant::Skip } else { Variant::Try(shorter) })
}

fn arguments(program: &Program) -> impl Iterator<Item = (usize, usize)> {
    program
        .steps
        .iter()
        .enumerate()
        .flat_map(|(at, step)| (0..step.arguments.len()).map(move |position| (at, position)))
}

fn without_element(program: &Program, number: usize, _: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) =
        arguments(program).filter(|(at, _)| matches!(program.steps[*at].action, Action::Array(_))).nth(number)?;
    let mut shorter = program.clone();
    shorter.steps[at].arguments.remove(position);
    Some(Variant::Try(shorter.without_orphans(program)))
}

/// Where a call hands back its receiver, the later steps use that.
fn without_alias(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let step = program.steps.get(number)?;
    let receiver = if step.has_receiver(catalog) { step.arguments.first().and_then(Argument::step) } else { None };
    let uses = |of: usize| program.steps.iter().flat_map(Step::needs).filter(|needed| *needed == of).count();
    // A chain reads well as long as nothing else needs its links.
    let receiver =
        receiver.filter(|receiver| program.steps[*receiver].made == step.made && uses(*receiver) + uses(number) > 2);
    let steps = |receiver: usize| {
        program.steps.iter().map(|step| step.renumbered(|old| if old == number { receiver } else { old })).collect()
    };
    Some(Variant::of(receiver.map(|receiver| Program { steps: steps(receiver) })))
}

/// Each call in turn takes an overload with fewer parameters, or with narrower ones that need no cast.
fn plainer_overload(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let overloads =
        program.steps.iter().enumerate().filter_map(|(at, step)| Some((at, catalog.member(step.member()?)))).flat_map(
            |(at, old)| {
                let is_overload = move |id: &&MemberId| {
                    let other = catalog.member(**id);
                    other.name == old.name
                        && other.has_receiver() == old.has_receiver()
                        && other.info.key != old.info.key
                        && old.stub.is_none()
                };
                catalog.class(old.owner).members.iter().filter(is_overload).map(move |id| (at, old, *id))
            },
        );
    let (at, old, id) = overloads.filter(|(_, old, _)| catalog.class(old.owner).origin == Origin::Main).nth(number)?;
    let new = catalog.member(id);
    let mut unused = program.steps[at].arguments.iter().zip(&old.inputs);
    let take = |input: &Input| {
        let fits = |(argument, was): &(&Argument, &Input)| {
            let class = match argument {
                Argument::Result(step) => Some(program.steps[*step].static_type(catalog)),
                Argument::Literal(literal) => catalog.class_of(literal),
            };
            was.class == input.class
                || (catalog.is_a(input.class, was.class) && class.is_some_and(|class| catalog.is_a(class, input.class)))
        };
        unused.find(fits).map(|(argument, _)| argument.clone())
    };
    let arguments: Option<Vec<Argument>> = new.inputs.iter().map(take).collect();
    Some(Variant::of(if new.scope == old.scope && !new.info.is_deprecated {
        arguments.map(|arguments| {
            let mut changed = program.clone();
            (changed.steps[at].action, changed.steps[at].arguments) = (Action::Use(id), arguments);
            changed.without_orphans(program)
        })
    } else {
        None
    }))
}

/// A call that only serves to give `null` becomes that literal.
fn null_in_sight(program: &Program, number: usize, _: &Catalog, _: &Pool) -> Option<Variant> {
    let is_hidden = |(at, position): &(usize, usize)| {
        program.steps[*at].arguments[*position].step().is_some_and(|step| program.steps[step].made.is_none())
    };
    let (at, position) = arguments(program).filter(is_hidden).nth(number)?;
    Some(Variant::Try(program.with(at, position, Argument::Literal(Literal::Null)).without_orphans(program)))
}

/// Each file in turn gets a name that says what it is, unless it has one.
fn plain_file_name(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, step) = program.steps.iter().enumerate().filter(|(_, step)| names_a_file(step, catalog)).nth(number)?;
    let is_plain = |old: &str| old.starts_with("file.") || old.starts_with("src/") || old.ends_with(".txt");
    let name = match catalog.key(step.member()?).as_str() {
        _ if matches!(&step.arguments[0], Argument::Literal(Literal::Text(old)) if is_plain(old)) => {
            return Some(Variant::Skip);
        }
        library::SCRATCH_FOLDER => "folder",
        library::SCRATCH_FILE => "file.dat",
        _ => "missing.txt",
    };
    Some(Variant::Try(program.with(at, 0, Argument::Literal(Literal::Text(name.into())))))
}

/// A `null` that does not matter would mislead the reader, so it gives way to a mock or a simple object.
fn without_null(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    let (at, position, _) = program.literals().filter(|(.., literal)| **literal == Literal::Null).nth(number)?;
    let wanted = program.steps[at].input(position, catalog).class;
    if let Some(with_mock) = mocks::with_new_mock(program, at, position, wanted, catalog) {
        return Some(Variant::Try(with_mock));
    }
    let classes = pool.subclasses(wanted, catalog);
    let makers = classes.iter().flat_map(|class| pool.makers(*class));
    let limit = if at + 1 == program.steps.len() { MAX_STAND_IN_SIZE_IN_LAST_CALL } else { MAX_STAND_IN_SIZE };
    let is_simple = |recipe: &&Program| recipe.size(catalog) <= limit && nulls(recipe) == 0;
    Some(Variant::of(makers.filter(is_simple).min_by_key(|recipe| recipe.size(catalog)).map(|recipe| {
        let shift = recipe.steps.len();
        program.after(recipe).with(at + shift, position, Argument::Result(shift - 1))
    })))
}

fn nulls(program: &Program) -> usize {
    program.literals().filter(|(.., literal)| **literal == Literal::Null).count()
}

fn names_a_file(step: &Step, catalog: &Catalog) -> bool {
    let makers = [library::SCRATCH_FILE, library::SCRATCH_ABSENT, library::SCRATCH_FOLDER, library::NEW_FILE];
    step.member().is_some_and(|id| makers.contains(&catalog.key(id).as_str()))
}

/// Each object of a subclass in turn becomes one of the class that its user declares, if both are made from nothing.
fn declared_class(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let user = &program.steps[at];
    let is_receiver = position == 0 && user.has_receiver(catalog);
    let is_plain = |made: &usize| {
        let step = &program.steps[*made];
        step.member().is_some() && step.member() == catalog.plain_constructor(step.static_type(catalog))
    };
    let made = user.arguments[position].step().filter(|made| !is_receiver && is_plain(made));
    let constructor = catalog.plain_constructor(user.input(position, catalog).class);
    Some(Variant::of(made.zip(constructor).map(|(made, constructor)| {
        let mut changed = program.clone();
        changed.steps[made].action = Action::Use(constructor);
        changed
    })))
}

/// Each object in turn is made in the shortest known way for its class, or for what its user takes.
fn simpler_object(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    const CHOICES: usize = 4;
    let is_object = |(at, position): &(usize, usize)| program.steps[*at].arguments[*position].step().is_some();
    let (at, position) = arguments(program).filter(is_object).nth(number / CHOICES)?;
    let old = program.steps[at].arguments[position].step()?;
    let classes = pool.subclasses(program.steps[at].input(position, catalog).class, catalog);
    let mut others: Vec<&Program> = classes.iter().filter_map(|class| pool.makers(*class).first()).collect();
    others.sort_by_cached_key(|recipe| recipe.size(catalog));
    let own = program.steps[old].made.into_iter().flat_map(|class| pool.makers(class).iter().take(2));
    let Some(recipe) = others.into_iter().take(2).chain(own).nth(number % CHOICES) else { return Some(Variant::Skip) };

    let shift = recipe.steps.len();
    let shifted = program.after(recipe);
    let steps =
        shifted.steps.iter().map(|step| step.renumbered(|n| if n == old + shift { shift - 1 } else { n })).collect();
    let changed = Program { steps }.without_orphans(&shifted);
    Some(Variant::of(if changed.size(catalog) < program.size(catalog) && nulls(&changed) <= nulls(program) {
        Some(changed)
    } else {
        None
    }))
}
