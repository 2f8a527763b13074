//! Makes a winner's literals plain and its texts short.

use super::{Judge, Variant, arguments, names_a_file, ordinary};
use crate::catalog::{CLASS, Catalog, OBJECT, Origin, STRING, library};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Argument, Program, Step};
use crate::values::{units, with_units};
use std::collections::BTreeSet;
use throwline_analysis::style::STUB_MESSAGE;
use throwline_analysis::words::is_among;
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// No argument has more.
const MAX_CHOICES: usize = 5;
const MAX_LENGTH_OF_PHRASE: usize = 32;
/// The starts of 1970 and of 2999.
const MILLIS_OF_DATES: [i64; 2] = [0, 32_472_144_000_000];

/// The literals that a person would write for an argument, the best first.
pub fn choices(step: &Step, position: usize, catalog: &Catalog) -> Vec<Literal> {
    let (input, old) = (step.input(position, catalog), &step.arguments[position]);
    let is_of_jdk = step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Jdk);
    // What `remove` or `contains` asks about is declared as any object, and need be no element.
    let is_asked_about = step.has_receiver(catalog)
        && step.member().is_some_and(|id| is_among("contains containsKey get remove", &catalog.member(id).name));
    let is_element =
        is_of_jdk && old.step().is_some() && !is_asked_about && (step.has_receiver(catalog) || input.class == OBJECT);
    // Only an exception will do for a failure, and the one that the search chose is the one that the code catches.
    if position == 0 && (step.has_receiver(catalog) || names_a_file(step, catalog))
        || matches!(step.role(catalog), Role::Failure(_))
        || is_element
        || (old.step().is_some() && input.class == OBJECT && ordinary::names_an_object(&input.name))
    {
        return Vec::new();
    }
    let makes_failure = step.member().map(|id| catalog.member(id)).is_some_and(|member| {
        catalog.is_exception(member.result) && catalog.class(member.owner).origin != Origin::Main
    });
    if makes_failure && input.class == STRING {
        return vec![Literal::Text(STUB_MESSAGE.into())];
    }
    if let Some(id) = step.member().filter(|_| is_of_jdk) {
        let key = catalog.key(id);
        let examples = library::EXAMPLES.iter().filter(|(maker, at, _)| *maker == key && *at == position);
        let examples: Vec<Literal> = examples.map(|(.., text)| Literal::Text((*text).into())).collect();
        if !examples.is_empty() {
            return examples;
        }
        if ["java.util.Collections#singletonMap(", "java.util.Map#put(", "java.util.Properties#setProperty("]
            .iter()
            .any(|start| key.starts_with(start))
            && matches!(old, Argument::Literal(Literal::Text(_)))
        {
            let name = if position + 1 == step.arguments.len() { "value" } else { "key" };
            return ordinary::choices(&Literal::Text("".into()), name);
        }
        // Dates lie far from any day on which a test will run, and the year 0 is no ordinary one.
        if key == library::NEW_DATE {
            return MILLIS_OF_DATES.map(|millis| Literal::number(&Type::Long, millis)).to_vec();
        }
        if position == 0 && key.starts_with("java.time.") && key.contains("#of(int") && !key.contains(".LocalTime#") {
            return [2000, 2999].map(|year| Literal::number(&Type::Int, year)).to_vec();
        }
    }
    // Cut short, a token would no longer show what is wrong with it.
    if matches!(old, Argument::Literal(Literal::Text(text)) if text.starts_with("eyJ") && text.contains('.')) {
        let [usual, ..] = ordinary::texts(&input.name);
        return [usual.as_str()]
            .into_iter()
            .chain(library::WEB_TOKENS)
            .map(|text| Literal::Text(text.into()))
            .collect();
    }
    // An empty key would be a fault of its own.
    if let Argument::Literal(Literal::Bytes(bytes)) = old
        && is_among("key password secret value", &input.name)
        && (bytes.is_empty() || **bytes == *input.name.as_bytes())
    {
        return vec![Literal::Bytes(input.name.as_bytes().into())];
    }
    let like = match (old, &catalog.class(input.class).primitive) {
        (Argument::Literal(like @ (Literal::Class(_) | Literal::Chars(_))), _) => like.clone(),
        // For an `Object` with a name, a text says more than a number.
        (Argument::Literal(like @ Literal::Primitive(ty, _)), _)
            if input.class != OBJECT || (input.name.len() < 2 && (is_of_jdk || !ty.is_floating())) =>
        {
            like.clone()
        }
        (_, Some(ty)) => Literal::number(ty, 0),
        _ if input.class == OBJECT => {
            let text = |text: &str| Literal::Text(text.into());
            return vec![text(&ordinary::texts(&input.name)[0]), Literal::number(&Type::Int, 1), text("a"), text("")];
        }
        _ if catalog.is_a(STRING, input.class) => Literal::Text("".into()),
        _ if input.class == CLASS => Literal::Class("".into()),
        _ => return Vec::new(),
    };
    // A number in a collection is most often an id or a quantity, so zero is no ordinary one.
    ordinary::choices(
        &like,
        if is_of_jdk && input.class == OBJECT && like.as_integer().is_some() {
            "quantity"
        } else {
            input.meaning.unwrap_or(&input.name)
        },
    )
}

/// The step and position of an argument with a choice for it, unless it has an earlier one.
fn numbered_choice(program: &Program, number: usize, catalog: &Catalog) -> Option<(usize, usize, Option<Argument>)> {
    let (at, position) = arguments(program).nth(number / MAX_CHOICES)?;
    let mut choices = choices(&program.steps[at], position, catalog).into_iter().map(Argument::Literal);
    let is_settled =
        choices.clone().take(number % MAX_CHOICES).any(|earlier| earlier == program.steps[at].arguments[position]);
    Some((at, position, if is_settled { None } else { choices.nth(number % MAX_CHOICES) }))
}

/// Each argument in turn takes the first value that a person would write.
pub fn plain_literal(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position, choice) = numbered_choice(program, number, catalog)?;
    Some(Variant::of(choice.map(|choice| program.with(at, position, choice).without_orphans(program))))
}

/// Equal literals change together, since the throw may need them to be equal.
pub fn plain_twins(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    with_plain_twins(program, number, false, catalog)
}

/// Likewise only those whose parameters have one name, so that a first and a last name can still differ.
pub fn plain_namesakes(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    with_plain_twins(program, number, true, catalog)
}

fn with_plain_twins(program: &Program, number: usize, needs_same_name: bool, catalog: &Catalog) -> Option<Variant> {
    let (at, position, choice) = numbered_choice(program, number, catalog)?;
    let old = &program.steps[at].arguments[position];
    let class_of = |step: usize, position: usize| program.steps[step].input(position, catalog).class;
    let name_of = |step: usize, position: usize| program.steps[step].input(position, catalog).name.to_lowercase();
    // Two `null`s are alike only if they stand for one class.
    let is_twin = |(step, other): &(usize, usize)| {
        program.steps[*step].arguments[*other] == *old
            && (*other > 0 || !program.steps[*step].has_receiver(catalog))
            && (!needs_same_name || name_of(*step, *other) == name_of(at, position))
            && (*old != Argument::Literal(Literal::Null) || class_of(*step, *other) == class_of(at, position))
    };
    let twins: Vec<(usize, usize)> = arguments(program).filter(is_twin).collect();
    // A literal can stand for a text that a step makes, and for any object where any will do.
    let can_be_literal = old.step().is_none()
        || twins.iter().all(|(step, position)| [OBJECT, STRING].contains(&class_of(*step, *position)));
    let Some(choice) = choice.filter(|_| can_be_literal && twins.len() > 1 && twins[0] == (at, position)) else {
        return Some(Variant::Skip);
    };
    let mut changed = program.clone();
    for (step, position) in twins {
        changed.steps[step].arguments[position] = choice.clone();
    }
    Some(Variant::Try(changed.without_orphans(program)))
}

/// Deletes ever smaller runs of a text or byte array, then makes plain the characters that only fill a place.
pub fn shorter_text(mut program: Program, step: usize, position: usize, judge: &mut dyn Judge) -> Result<Program> {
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
    let mut accept = |units: &[u32], program: &mut Program| -> Result<bool> {
        let changed = program.with(step, position, Argument::Literal(with_units(&literal, units)));
        let ran = judge.still_wins_whole(changed)?;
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
    let is_blank =
        !current.is_empty() && current.iter().all(|unit| char::from_u32(*unit).is_some_and(char::is_whitespace));
    if !is_binary && is_blank && accept(&[32], &mut program)? {
        return Ok(program);
    }
    // Where only its length matters, what the mutator left of a text would look as if it meant something.
    let bytes = current.iter().filter_map(|unit| char::from_u32(*unit)).map(char::len_utf8).sum();
    for length in BTreeSet::from([current.len(), bytes]) {
        if !is_binary && !is_word(&current) && accept(&vec![97; length], &mut program)? {
            return Ok(program);
        }
    }
    if is_binary && current.iter().any(|byte| *byte != 0) && accept(&vec![0; current.len()], &mut program)? {
        return Ok(program);
    }
    // A long text that cannot be shorter is most often a token of the existing tests, and a reader should know it again.
    let is_token = current.len() > MAX_LENGTH_OF_PHRASE;
    let stays = |c: char| c.is_ascii_alphanumeric() || c == '.' || (is_token && "+-/=_".contains(c));
    for at in (0..current.len()).take(200) {
        let plain = if is_binary { 0 } else { 97 };
        if current[at] != plain && (is_binary || !char::from_u32(current[at]).is_some_and(stays)) {
            let plainer = [&current[..at], &[plain], &current[at + 1..]].concat();
            if accept(&plainer, &mut program)? {
                current = plainer;
            }
        }
    }
    Ok(program)
}
