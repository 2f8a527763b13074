//! The value that a person would give where any will do, by its type and its name.

use super::ids::thing_of;
use super::{Judge, ordinary};
use crate::catalog::{Catalog, ClassId, Input, Kind, MemberId, OBJECT, Origin, STRING, Scope, library};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use std::ops::RangeInclusive;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const EMPTY_COLLECTIONS: [&str; 3] =
    ["java.util.ArrayList#<init>()", "java.util.HashSet#<init>()", "java.util.HashMap#<init>()"];

const USUAL_NUMBERS: RangeInclusive<f64> = 2.0..=500.0;

/// A literal, or a step that makes the value from literals.
pub enum Ordinary {
    Literal(Literal),
    Made(Step),
}

/// The best first. Most flags and plain numbers get none, since `false` and zero are valid unless it is `active`, an id or a count.
pub fn values(input: &Input, catalog: &Catalog) -> Vec<Ordinary> {
    let class = catalog.class(input.class);
    let made = |member, arguments| Ordinary::Made(Step::of(member, arguments));
    match &class.primitive {
        Some(ty @ Type::Boolean) if ordinary::is_usually_true(&input.name) => {
            return vec![Ordinary::Literal(Literal::number(ty, 1))];
        }
        Some(Type::Boolean | Type::Char) => return Vec::new(),
        Some(_) if class.is_primitive && !ordinary::is_counted(&input.name) => return Vec::new(),
        Some(ty) => {
            return ordinary::usual_numbers(ty, &input.name)
                .map(|number| Ordinary::Literal(Literal::number(ty, number)))
                .into();
        }
        None if input.class == STRING => {
            let [usual, other, ..] = ordinary::texts(&input.name);
            return [usual, other].map(|text| Ordinary::Literal(Literal::Text(text.into()))).into();
        }
        None => {}
    }
    if class.info.as_ref().is_some_and(|info| info.is_enum) {
        return ordinary::constants(input.class, catalog).into_iter().map(|id| made(id, Vec::new())).collect();
    }
    let mut values = Vec::new();
    for (key, _, text) in library::EXAMPLES {
        if let Some(id) = catalog.member_named(key)
            && catalog.member(id).result == input.class
            && catalog.member(id).inputs.len() == 1
            && !class.name.starts_with("java.io.")
        {
            values.push(made(id, vec![Argument::Literal(Literal::Text((*text).into()))]));
        }
    }
    values.truncate(2);
    values
}

/// Those of the [`values`] that are objects, each as a program that makes it.
pub fn written_objects(input: &Input, catalog: &Catalog) -> Vec<Program> {
    let mut objects = Vec::new();
    for value in values(input, catalog) {
        if let Ordinary::Made(step) = value {
            objects.push(Program { steps: vec![step] });
        }
    }
    objects
}

/// Zero where the class has one, since that lies at the limit of a check such as `amount == null || amount <= 0`. Then an empty
/// collection, and then `null`.
pub fn empty_values(class: ClassId, catalog: &Catalog) -> Vec<Ordinary> {
    let mut values =
        Vec::from_iter(catalog.class(class).primitive.as_ref().map(|ty| Ordinary::Literal(Literal::number(ty, 0))));
    values.extend(zero_sum(class, catalog).map(Ordinary::Made));
    let empty = empty_collection(class, catalog).filter(|_| class != OBJECT);
    values.extend(empty.map(|maker| Ordinary::Made(Step::of(maker, Vec::new()))));
    if !catalog.class(class).is_primitive {
        values.push(Ordinary::Literal(Literal::Null));
    }
    values
}

/// Makes a zero, if the class is `BigDecimal`.
pub fn zero_sum(class: ClassId, catalog: &Catalog) -> Option<Step> {
    let maker = catalog.member_named("java.math.BigDecimal#<init>(java.lang.String)")?;
    let zero = Step::of(maker, vec![Argument::Literal(Literal::Text("0".into()))]);
    if catalog.member(maker).result == class { Some(zero) } else { None }
}

/// Makes a clock that stands still, if the class is `Clock`.
pub fn fixed_clock(class: ClassId, catalog: &Catalog) -> Option<Program> {
    let keys = [
        "java.time.Instant#parse(java.lang.CharSequence)",
        "java.time.ZoneOffset#UTC",
        "java.time.Clock#fixed(java.time.Instant,java.time.ZoneId)",
    ];
    let [Some(instant), Some(zone), Some(clock)] = keys.map(|key| catalog.member_named(key)) else { return None };
    let steps = vec![
        Step::of(instant, vec![Argument::Literal(Literal::Text("2000-01-01T00:00:00Z".into()))]),
        Step::of(zone, Vec::new()),
        Step::of(clock, vec![Argument::Result(0), Argument::Result(1)]),
    ];
    if catalog.member(clock).result == class { Some(Program { steps }) } else { None }
}

/// Makes one of the project's objects with its shortest public constructor whose arguments can all be ordinary.
pub fn plain_object(class: ClassId, catalog: &Catalog) -> Option<Program> {
    let mut constructors = catalog.class(class).members.clone();
    constructors.retain(|id| {
        let member = catalog.member(*id);
        member.kind == Kind::Constructor && member.scope == Scope::Anywhere && !member.info.is_deprecated
    });
    constructors.sort_by_key(|id| catalog.member(*id).inputs.len());
    let is_own = catalog.class(class).origin == Origin::Main;
    constructors.into_iter().filter(|_| is_own).find_map(|id| with_plain_arguments(id, catalog))
}

pub fn empty_collection(wanted: ClassId, catalog: &Catalog) -> Option<MemberId> {
    let mut constructors = EMPTY_COLLECTIONS.iter().filter_map(|key| catalog.member_named(key));
    constructors.find(|id| catalog.is_a(catalog.member(*id).result, wanted))
}

pub fn with_plain_arguments(constructor: MemberId, catalog: &Catalog) -> Option<Program> {
    let (mut steps, mut arguments) = (Vec::new(), Vec::new());
    for input in &catalog.member(constructor).inputs {
        let empty = empty_collection(input.class, catalog);
        let value = match (values(input, catalog).into_iter().next(), &catalog.class(input.class).primitive) {
            (Some(value), _) => value,
            (None, Some(ty)) => Ordinary::Literal(Literal::number(ty, 0)),
            (None, None) => Ordinary::Made(Step::of(empty.or(catalog.plain_constructor(input.class))?, Vec::new())),
        };
        arguments.push(match value {
            Ordinary::Literal(literal) => Argument::Literal(literal),
            Ordinary::Made(step) => {
                steps.push(step);
                Argument::Result(steps.len() - 1)
            }
        });
    }
    steps.push(Step::of(constructor, arguments));
    Some(Program { steps })
}

/// A date or time that is `null`, an extreme such as `LocalDate.MAX`, a clock's, or made by the project becomes one that a person would write.
pub fn use_plain_times(judge: &mut dyn Judge) -> Result<()> {
    // Steps are added before the one that changes, so they are counted from the end.
    for from_end in 1..=judge.winner().program.steps.len() {
        let program = judge.program();
        let Some(at) = program.steps.len().checked_sub(from_end) else { break };
        judge.takes_first_of(with_plain_times(&program, at, judge.catalog()))?;
    }
    Ok(())
}

/// A time with a fraction of a second was read from a clock, most often by a test class's set-up.
pub fn is_of_clock(time: &Literal) -> bool {
    let Literal::Text(text) = time else { return false };
    text.split_once('T').is_some_and(|(date, time)| date.contains('-') && time.contains('.'))
}

/// One program for each way to give early and late values to the times that step `at` takes, if it has an odd one.
fn with_plain_times(program: &Program, at: usize, catalog: &Catalog) -> Vec<Program> {
    let step = &program.steps[at];
    let is_time = |position: &usize| {
        let class = &catalog.class(step.input(*position, catalog).class).name;
        ["java.time.", "java.sql.Date", "java.sql.Time"].iter().any(|start| class.starts_with(start))
    };
    let positions: Vec<usize> = (0..step.arguments.len()).filter(is_time).collect();
    let is_odd = |position: &usize| match step.arguments[*position].step().and_then(|made| program.steps[made].member())
    {
        Some(maker) => {
            let maker = catalog.member(maker);
            let arguments = step.arguments[*position].step().map_or(&[][..], |made| &program.steps[made].arguments);
            // `LocalDateTime.of(2000, 1, 1, 0, 0)` is midnight.
            ["MAX", "MIN"].contains(&maker.name.as_str())
                || (arguments.len() > 3 && maker.name == "of")
                || matches!(arguments, [Argument::Literal(time)] if is_of_clock(time))
                || (catalog.class(maker.owner).origin == Origin::Main && maker.role == Role::Plain)
        }
        None => true,
    };
    let is_of_project = step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Main);
    if !is_of_project || positions.len() > 2 || !positions.iter().any(is_odd) {
        return Vec::new();
    }
    let with_choices = |choices: [usize; 2]| {
        let (mut changed, from_end) = (program.clone(), program.steps.len() - at);
        for (position, choice) in positions.iter().zip(choices) {
            let Ordinary::Made(time) = values(&step.input(*position, catalog), catalog).into_iter().nth(choice)? else {
                return None;
            };
            changed = changed.with_object(changed.steps.len() - from_end, *position, &Program { steps: vec![time] });
        }
        Some(changed)
    };
    [[0, 1], [1, 0], [0, 0]].into_iter().filter_map(with_choices).collect()
}

/// Each 0 and 1 that the project is given becomes a number that the existing tests pass in its place.
pub fn use_usual_numbers(judge: &mut dyn Judge) -> Result<()> {
    let places: Vec<(usize, usize)> =
        judge.winner().program.literals().map(|(step, position, _)| (step, position)).collect();
    for (at, position) in places {
        let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
        let step = &program.steps[at];
        let (Argument::Literal(own), Some(id)) = (&step.arguments[position], step.member()) else { continue };
        let (member, name) = (catalog.member(id), step.input(position, catalog).name);
        let is_quantity =
            catalog.class(member.owner).origin == Origin::Main && thing_of(&name, member, catalog).is_none();
        // The first index is as ordinary as any, and it is the nearest one past the end of what is empty.
        let is_index = words_of(&name).iter().any(|word| is_among("idx index offset position", word));
        if is_quantity && !is_index && quantity(own).is_some_and(|number| number == 0.0 || number == 1.0) {
            let is_usual = |example: &&Literal| quantity(example).is_some_and(|number| USUAL_NUMBERS.contains(&number));
            let usual = pool.examples(id, position).iter().find(is_usual).cloned();
            judge.takes_first_of(Vec::from_iter(
                usual.map(|number| program.with(at, position, Argument::Literal(number))),
            ))?;
        }
    }
    Ok(())
}

fn quantity(literal: &Literal) -> Option<f64> {
    match literal {
        Literal::Primitive(Type::Int | Type::Long | Type::Float | Type::Double, _) => {
            literal.source()?.trim_end_matches(['L', 'f', 'F']).parse().ok()
        }
        _ => None,
    }
}
