//! Cuts a winning program down to the steps and the characters that matter, with plain values for the rest.

use crate::catalog::{CLASS, Catalog, ClassId, Input, MemberId, OBJECT, Origin, STRING, library};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::values::{units, with_units};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Two plain steps.
const MAX_STAND_IN_SIZE: usize = 36;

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
    fn knowledge(&self) -> (&Catalog, &Pool);
}

pub fn shrink(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    for _ in 0..3 {
        let before = program.clone();
        let passes: [&Proposals; 10] = [
            &sliced,
            &without_step,
            &without_element,
            &without_alias,
            &null_in_sight,
            &plain_file_name,
            &plainer_overload,
            &simpler_object,
            &without_oddity,
            // Last, since the objects of the two before come with values of their own.
            &plain_literal,
        ];
        for pass in passes {
            program = improved(program, pass, judge)?;
        }
        let is_free = |(step, position, _): &(usize, usize, _)| {
            *position > 0 || !names_a_file(&program.steps[*step], judge.knowledge().0)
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

/// Puts each number that decides the guard just past its limit, so that the test fails if the limit moves. Each of the
/// `boundaries` is a number that meets a comparison, and its neighbour that does not.
pub fn move_to_boundaries(mut program: Program, boundaries: &[(i64, i64)], judge: &mut dyn Judge) -> Result<()> {
    for (at, position) in arguments(&program).collect::<Vec<_>>() {
        let argument = program.steps.get(at).and_then(|step| step.arguments.get(position));
        let Some(Argument::Literal(Literal::Primitive(ty, _))) = argument.cloned() else { continue };
        if !matches!(ty, Type::Byte | Type::Short | Type::Int | Type::Long) {
            continue;
        }
        for (inside, outside) in boundaries {
            let with = |number: i64| program.with(at, position, Argument::Literal(Literal::number(&ty, number)));
            // A judge keeps the last program that won, so a number that decides nothing is put back.
            if judge.still_wins(with(*outside))?.is_some() {
                judge.still_wins(program.clone())?;
            } else if let Some(moved) = judge.still_wins(with(*inside))? {
                program = moved;
                break;
            }
        }
    }
    Ok(())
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
            Some(simpler) if simpler.size(judge.knowledge().0) < size => program = simpler,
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

/// The class of the elements that the users of a collection expect, if this step adds another kind to it.
fn expected_element(program: &Program, at: usize, position: usize, catalog: &Catalog) -> Option<ClassId> {
    let step = &program.steps[at];
    let member = catalog.member(step.member()?);
    let is_addition = catalog.class(member.owner).origin == Origin::Jdk && member.has_receiver() && position > 0;
    let takers = arguments(program)
        .filter(|(user, taken)| is_addition && program.steps[*user].arguments[*taken] == step.arguments[0]);
    let mut inputs = takers.map(|(user, taken)| program.steps[user].input(taken, catalog));
    let wanted = inputs.find_map(|input| input.arguments.get(position - 1).copied())?;
    let class = match &step.arguments[position] {
        Argument::Literal(literal) => catalog.class_of(literal),
        Argument::Result(made) => program.steps[*made].made,
    };
    class.filter(|class| !catalog.is_a(*class, wanted)).map(|_| wanted)
}

/// A `null` that does not matter would mislead the reader, and an element of the wrong class needs raw
/// types. Both give way to a simple object.
fn without_oddity(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let is_null = program.steps[at].arguments[position] == Argument::Literal(Literal::Null);
    let of_null = if is_null { Some(program.steps[at].input(position, catalog).class) } else { None };
    let Some(wanted) = expected_element(program, at, position, catalog).or(of_null) else { return Some(Variant::Skip) };
    if let Some(mock) = catalog.mocks.maker_of(wanted) {
        let made =
            Program { steps: vec![Step { action: Action::Use(mock), arguments: Vec::new(), made: Some(wanted) }] };
        return Some(Variant::Try(program.after(&made).with(at + 1, position, Argument::Result(0))));
    }
    let classes = pool.subclasses(wanted, catalog);
    let makers = classes.iter().flat_map(|class| pool.makers(*class));
    let is_simple = |recipe: &&Program| recipe.size(catalog) <= MAX_STAND_IN_SIZE && nulls(recipe) == 0;
    Some(Variant::of(makers.filter(is_simple).min_by_key(|recipe| recipe.size(catalog)).map(|recipe| {
        let shift = recipe.steps.len();
        program.after(recipe).with(at + shift, position, Argument::Result(shift - 1))
    })))
}

/// Each argument in turn takes the first value that a person would write, unless it has an earlier one.
fn plain_literal(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    const CHOICES: usize = 4;
    let (at, position) = arguments(program).nth(number / CHOICES)?;
    let (step, old) = (&program.steps[at], &program.steps[at].arguments[position]);
    let input = step.input(position, catalog);
    // A parameter's own name says what the value is for.
    let own = if (3..=16).contains(&input.name.len()) { &input.name } else { "text" };
    let is_in_collection = step.has_receiver(catalog)
        && step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Jdk);
    let words = [own, "a", "invalid", ""];
    let choices: [Literal; CHOICES] = match old {
        _ if position == 0 && (step.has_receiver(catalog) || names_a_file(step, catalog)) => {
            return Some(Variant::Skip);
        }
        Argument::Literal(Literal::Primitive(ty, _)) => match ty {
            Type::Char => [97, 32, 48, 0].map(|code| Literal::number(ty, code)),
            Type::Boolean => [0; CHOICES].map(|flag| Literal::number(ty, flag)),
            _ => [0, 1, -1, 2].map(|number| Literal::number(ty, number)),
        },
        // Only an exception will do, and the one that the search chose is the one that the code catches.
        _ if matches!(step.role(catalog), Role::Failure(_)) => return Some(Variant::Skip),
        Argument::Literal(Literal::Class(_)) => {
            ["java.lang.String", "java.lang.Object", "java.lang.Integer", "java.lang.Runnable"]
                .map(|name| Literal::Class(name.into()))
        }
        Argument::Literal(Literal::Chars(_)) => words.map(|word| Literal::Chars(word.into())),
        _ if is_in_collection && old.step().is_some() => return Some(Variant::Skip),
        _ if input.class == OBJECT => [
            Literal::Text(own.into()),
            Literal::number(&Type::Int, 1),
            Literal::Text("a".into()),
            Literal::Text("".into()),
        ],
        _ if catalog.is_a(STRING, input.class) => words.map(|word| Literal::Text(word.into())),
        _ if input.class == CLASS => [(); CHOICES].map(|()| Literal::Class("java.lang.String".into())),
        _ => return Some(Variant::Skip),
    };
    let is_settled = choices[..number % CHOICES].iter().any(|earlier| *old == Argument::Literal(earlier.clone()));
    let changed = program.with(at, position, Argument::Literal(choices[number % CHOICES].clone()));
    Some(if is_settled { Variant::Skip } else { Variant::Try(changed.without_orphans(program)) })
}

fn nulls(program: &Program) -> usize {
    program.literals().filter(|(.., literal)| **literal == Literal::Null).count()
}

fn names_a_file(step: &Step, catalog: &Catalog) -> bool {
    let makers = [library::SCRATCH_FILE, library::SCRATCH_ABSENT, library::SCRATCH_FOLDER, library::NEW_FILE];
    step.member().is_some_and(|id| makers.contains(&catalog.key(id).as_str()))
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

/// Deletes ever smaller runs of a text or byte array, then makes the odd characters plain.
fn shorter_text(mut program: Program, step: usize, position: usize, judge: &mut dyn Judge) -> Result<Program> {
    let Some(Argument::Literal(literal)) =
        program.steps.get(step).and_then(|step| step.arguments.get(position)).cloned()
    else {
        return Ok(program);
    };
    let Some(mut current) = units(&literal) else { return Ok(program) };
    let is_word = |units: &[u32]| {
        units.len() <= 16
            && units.iter().all(|unit| char::from_u32(*unit).is_some_and(|c| c.is_ascii_alphanumeric() || c == '.'))
    };
    let is_binary = matches!(literal, Literal::Bytes(_));
    let steps = program.steps.len();
    let mut accept = |units: &[u32], program: &mut Program| -> Result<bool> {
        let changed = program.with(step, position, Argument::Literal(with_units(&literal, units)));
        let ran = judge.still_wins(changed)?.filter(|ran| ran.steps.len() == steps);
        Ok(ran.map(|ran| *program = ran).is_some())
    };
    let mut width = current.len().next_power_of_two();
    while width > 0 && (is_binary || !is_word(&current)) {
        let mut at = 0;
        while at < current.len() {
            let shorter = [&current[..at], &current[(at + width).min(current.len())..]].concat();
            if accept(&shorter, &mut program)? {
                current = shorter;
            } else {
                // An element or an attribute rarely starts at a multiple of its width.
                at += if current.len() <= 300 { width.div_ceil(4) } else { width };
            }
        }
        width = if width > 16 { width / 2 } else { width - 1 };
    }
    for at in (0..current.len()).take(200) {
        let plain = if is_binary { 0 } else { 97 };
        if current[at] != plain && (is_binary || !(33..127).contains(&current[at])) {
            let plainer = [&current[..at], &[plain], &current[at + 1..]].concat();
            if accept(&plainer, &mut program)? {
                current = plainer;
            }
        }
    }
    Ok(program)
}
