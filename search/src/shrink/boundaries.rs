//! Makes a winner fail for its one reason, and only just: what decides the guard lies past the limit, and the rest is valid.

use super::plain_values::is_of_clock;
use super::{Judge, arguments, literals, ordinary};
use crate::catalog::{Catalog, MemberId};
use crate::program::{Argument, Program, Step};
use crate::values::{units, with_other_number};
use fastrand::Rng;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// A longer text at the limit would bury the test.
const MAX_TEXT_AT_LIMIT: i64 = 300;
/// Each side against the other, and against its two neighbours.
const PAIRS_PER_COMPARISON: usize = 6;
const DATES: [&str; 5] = [
    "java.time.LocalDate",
    "java.time.LocalDateTime",
    "java.time.OffsetDateTime",
    "java.time.YearMonth",
    "java.time.ZonedDateTime",
];
/// From 2020 to 2100, in milliseconds.
const MILLIS_OF_TODAY: std::ops::Range<i64> = 1_577_836_800_000..4_102_444_800_000;
const DRAWS_PER_LITERAL: usize = 40;

/// Puts each number and each text's length that decides the guard just past its limit, so that the test fails if the limit
/// moves.
pub fn move_to_boundaries(mut program: Program, boundaries: &[Boundary], judge: &mut dyn Judge) -> Result<()> {
    for (at, position) in arguments(&program).collect::<Vec<_>>() {
        let argument = program.steps.get(at).and_then(|step| step.arguments.get(position));
        let Some(Argument::Literal(old)) = argument.cloned() else { continue };
        // An ordinary value that passes an earlier check has no need to lie at its limit.
        let is_ordinary = old.as_integer().is_none_or(|number| (-1..=2).contains(&number))
            || ordinary::choices(&old, &program.steps[at].input(position, judge.catalog()).name).contains(&old);
        for Boundary { inside, outside, .. } in boundaries.iter().filter(|boundary| boundary.is_last || !is_ordinary) {
            let (Some(inside), Some(outside)) = (with_size(&old, *inside), with_size(&old, *outside)) else { continue };
            let with = |literal: Literal| program.with(at, position, Argument::Literal(literal));
            // A valid text that is only cut or padded has no other fault that could bring the same exception.
            let mut moved = Vec::from_iter(from_example(&program.steps[at], position, &inside, judge).map(with));
            let is_as_long = units(&inside).is_some_and(|new| Some(new.len()) == units(&old).map(|old| old.len()));
            if inside != old && !is_as_long {
                moved.push(with(inside));
            } else if moved.is_empty() {
                break;
            }
            // A judge keeps the last program that won, so a value that decides nothing is put back.
            if judge.still_wins(with(outside))?.is_some() {
                judge.still_wins(program.clone())?;
            } else if judge.takes_first_of(moved)? || is_as_long {
                program = judge.program();
                break;
            }
        }
    }
    Ok(())
}

/// Brings each whole number as near to zero as it can come, by halving. That finds a limit which is no constant of the guard,
/// such as a member's own number of loans.
pub fn move_towards_zero(judge: &mut dyn Judge) -> Result<()> {
    for (at, position) in arguments(&judge.program()).collect::<Vec<_>>() {
        let program = judge.program();
        let step = &program.steps[at];
        let Argument::Literal(old @ Literal::Primitive(Type::Int | Type::Long, _)) = &step.arguments[position] else {
            continue;
        };
        if literals::choices(step, position, judge.catalog()).contains(old) {
            continue;
        }
        halve_towards(0, at, position, judge)?;
    }
    Ok(())
}

/// Brings a whole number of the winner as near as it can come to one that is `losing`.
pub(super) fn halve_towards(mut losing: i64, at: usize, position: usize, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let Argument::Literal(own @ Literal::Primitive(ty, _)) = &program.steps[at].arguments[position] else {
        return Ok(());
    };
    let Some(mut winning) = own.as_integer() else { return Ok(()) };
    while winning.abs_diff(losing) > 1 {
        let middle = winning.midpoint(losing);
        let nearer = program.with(at, position, Argument::Literal(Literal::number(ty, middle)));
        if judge.still_wins_whole(nearer)?.is_some() { winning = middle } else { losing = middle }
    }
    // Such a limit is the clock's, and has moved on by the time that the test runs.
    if MILLIS_OF_TODAY.contains(&winning) {
        judge.still_wins_whole(program)?;
    }
    Ok(())
}

/// A text that an existing test passes in this place, with the length of `like`.
fn from_example(step: &Step, position: usize, like: &Literal, judge: &dyn Judge) -> Option<Literal> {
    let Literal::Text(like) = like else { return None };
    let examples = judge.knowledge().1.examples(step.member()?, position);
    let example = examples.iter().find_map(|example| match example {
        Literal::Text(text) if !text.is_empty() && text.is_ascii() => Some(text),
        _ => None,
    })?;
    Some(Literal::Text(example.chars().chain(std::iter::repeat('a')).take(like.len()).collect::<String>().into()))
}

/// Does the same for a number that the code works out from its input, as from the bytes of a header.
pub fn move_derived_number(program: &Program, boundary: &Boundary, judge: &mut dyn Judge) -> Result<()> {
    let Some(seen) = judge.value_at(boundary, program.clone())?.filter(|seen| *seen != boundary.inside) else {
        return Ok(());
    };
    let mut rng = Rng::with_seed(0);
    for (at, position, old) in program.literals() {
        let mut tried = vec![old.clone()];
        for _ in 0..DRAWS_PER_LITERAL {
            let Some(new) = with_other_number(old, seen, boundary.inside, &mut rng) else { continue };
            let length = |literal: &Literal| units(literal).map_or(0, |units| units.len());
            if tried.contains(&new) || length(&new) > length(old).max(MAX_TEXT_AT_LIMIT as usize) {
                continue;
            }
            tried.push(new.clone());
            let moved = program.with(at, position, Argument::Literal(new));
            if judge.value_at(boundary, moved.clone())? == Some(boundary.inside)
                && judge.still_wins_whole(moved)?.is_some()
            {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Moves a sum of money, a time or a date to what the run last compared it with, or just past that. A value that only has to
/// pass an earlier check stays ordinary. So does a date if the code `reads_clock`, since its limit may then be today's.
pub fn move_to_compared(compared: &[(Literal, Literal)], reads_clock: bool, judge: &mut dyn Judge) -> Result<()> {
    // The last comparison's pairs come first, and each begins with one of its two sides.
    let Some((left, right)) = compared.first() else { return Ok(()) };
    // Two equal sides have the same neighbour. They lie on the limit already, and a step would take them off it.
    if compared.first() == compared.get(1) {
        return Ok(());
    }
    let last = compared.iter().take(PAIRS_PER_COMPARISON).filter(|(seen, _)| seen == left || seen == right);
    // Of two dates, the one in the far future gives way.
    let program = judge.program();
    let is_far = |at: &usize| matches!(&program.steps[*at].arguments[..], [Argument::Literal(Literal::Text(text))] if text.starts_with("2999"));
    let (far, others): (Vec<usize>, Vec<usize>) = (0..program.steps.len()).partition(is_far);
    for at in far.into_iter().chain(others) {
        let step = &program.steps[at];
        let Some(parser) = parser_for(step, reads_clock, judge.catalog()) else { continue };
        let is_own = |seen: &Literal| match &step.arguments[..] {
            [Argument::Literal(own)] => is_same_value(own, seen),
            // Such as `LocalDate.of(1, 2, 3)`, whose text is not at hand.
            arguments => arguments.len() > 2,
        };
        let mut moved = Vec::new();
        for (_, wanted) in last.clone().filter(|(seen, wanted)| is_own(seen) && !is_of_clock(wanted)) {
            let mut changed = program.clone();
            changed.steps[at] = Step::of(parser, vec![Argument::Literal(wanted.clone())]);
            moved.push(changed);
        }
        if judge.takes_first_of(moved)? {
            break;
        }
    }
    Ok(())
}

/// A run reports a number as Java prints it, which for `1e9` is `1E+9`.
fn is_same_value(written: &Literal, reported: &Literal) -> bool {
    let number = |literal: &Literal| match literal {
        Literal::Text(text) => text.parse::<f64>().ok(),
        other => other.as_integer().map(|number| number as f64),
    };
    written == reported || (number(written).is_some() && number(written) == number(reported))
}

/// What makes the step's value from a text, if that value is to be moved.
fn parser_for(step: &Step, reads_clock: bool, catalog: &Catalog) -> Option<MemberId> {
    let class = &*catalog.class(step.static_type(catalog)).name;
    let key = match class {
        _ if step.needs().next().is_some() => return None,
        "java.math.BigDecimal" => "<init>(java.lang.String)",
        "java.time.LocalTime" => "parse(java.lang.CharSequence)",
        _ if DATES.contains(&class) && !reads_clock => "parse(java.lang.CharSequence)",
        _ => return None,
    };
    catalog.member_named(&format!("{class}#{key}"))
}

/// That number, or a text or an array of zeros of that length.
pub(super) fn with_size(like: &Literal, size: i64) -> Option<Literal> {
    match like {
        Literal::Primitive(ty @ (Type::Byte | Type::Short | Type::Int | Type::Long), _) => {
            Some(Literal::number(ty, size))
        }
        // A limit of 0 or 1 is too often that of something else.
        Literal::Text(_) if (2..=MAX_TEXT_AT_LIMIT).contains(&size) => {
            Some(Literal::Text("a".repeat(size as usize).into()))
        }
        Literal::Bytes(bytes) if (2..=MAX_TEXT_AT_LIMIT).contains(&size) && bytes.iter().all(|byte| *byte == 0) => {
            Some(Literal::Bytes(vec![0; size as usize].into()))
        }
        _ => None,
    }
}

/// Replaces each literal that a later check would refuse too, in the last call and in the calls that make its objects. `happy`
/// is a program that ends in the same call, and that ran to its end. A literal is valid if `happy` also does so with it.
pub fn make_others_valid(
    mut program: Program,
    happy: &Program,
    numbers: &[i64],
    judge: &mut dyn Judge,
) -> Result<Program> {
    for (at, position) in arguments(&program).collect::<Vec<_>>() {
        let Some(step) = program.steps.get(at) else { break };
        let is_of_project = step.member().is_some_and(|id| judge.catalog().member(id).source.is_some());
        let Some(twin) = happy.steps.iter().rposition(|other| other.action == step.action).filter(|_| is_of_project)
        else {
            continue;
        };
        let (Argument::Literal(own), Argument::Literal(known_good)) =
            (step.arguments[position].clone(), &happy.steps[twin].arguments[position])
        else {
            continue;
        };
        let input = step.input(position, judge.catalog());
        let in_happy = |literal: &Literal| happy.with(twin, position, Argument::Literal(literal.clone()));
        // A text that stands twice may be valid only because the two are equal.
        let has_twin = matches!(known_good, Literal::Text(_))
            && happy.literals().filter(|(.., other)| *other == known_good).count() > 1;
        if has_twin || own == *known_good || judge.completes(in_happy(&own))? {
            continue;
        }
        let mut choices = ordinary::choices(known_good, &input.name);
        if let Literal::Primitive(ty, _) = known_good {
            choices.extend(numbers.iter().map(|number| Literal::number(ty, *number)));
        }
        if let Literal::Text(text) = known_good {
            choices.extend(with_size(known_good, text.len() as i64));
        }
        // What a buffer holds seldom matters, and the bytes of an existing test would look as if it did.
        if let Literal::Bytes(bytes) = known_good {
            let lengths = numbers
                .iter()
                .filter_map(|number| usize::try_from(*number).ok())
                .filter(|length| *length < bytes.len());
            choices.extend(lengths.chain([bytes.len()]).map(|length| Literal::Bytes(vec![0; length].into())));
        }
        choices.push(known_good.clone());
        for choice in choices.into_iter().filter(|choice| *choice != Literal::Null) {
            if judge.completes(in_happy(&choice))?
                && let Some(valid) = judge.still_wins_whole(program.with(at, position, Argument::Literal(choice)))?
            {
                program = valid;
                break;
            }
        }
    }
    Ok(program)
}
