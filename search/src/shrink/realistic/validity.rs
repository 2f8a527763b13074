//! Mends the values that have no part in the throw, but that the project would never be given.

use crate::catalog::{Catalog, Input, Kind, Origin};
use crate::mocks::has_any;
use crate::program::{Argument, Program, Step};
use crate::shrink::beans::field_named;
use crate::shrink::contrast::{holders_of_one, is_empty_holder};
use crate::shrink::ids::thing_of;
use crate::shrink::telling::with_all;
use crate::shrink::texts::{STRONG_PASSWORD, is_password};
use crate::shrink::{Judge, arguments};
use crate::values::{ordinary, patterns};
use regex::Regex;
use throwline_analysis::words::words_of;
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const MAX_ID: i64 = 9;

/// No entity has the id zero or a negative one.
pub fn make_ids_positive(judge: &mut dyn Judge) -> Result<()> {
    for (at, position) in arguments(&judge.program()).collect::<Vec<_>>() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let step = &program.steps[at];
        let (Some(member), Argument::Literal(Literal::Primitive(ty @ (Type::Int | Type::Long), ..=0))) =
            (step.member(), &step.arguments[position])
        else {
            continue;
        };
        if thing_of(&step.input(position, catalog).name, catalog.member(member), catalog).is_some() {
            let is_free = |id: &i64| program.literals().all(|(.., other)| other.as_integer() != Some(*id));
            let free = (1..=MAX_ID).find(is_free).map(|id| Argument::Literal(Literal::number(ty, id)));
            judge.takes_first_of(Vec::from_iter(free.map(|id| program.with(at, position, id))))?;
        }
    }
    Ok(())
}

/// `update(oldPhone, newPhone)` gets two phones, so that a message shows which of them was checked.
pub fn tell_texts_apart(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let last = program.steps.len() - 1;
    let mut programs = Vec::new();
    for (_, position, literal) in program.literals().filter(|(step, ..)| *step == last) {
        let [usual, other, ..] = ordinary::texts(&program.steps[last].input(position, catalog).name);
        let is_repeated = program.steps[last].arguments[..position].contains(&Argument::Literal(literal.clone()));
        if is_repeated && *literal == Literal::Text(usual.into()) && other != "other" {
            programs.push(program.with(last, position, Argument::Literal(Literal::Text(other.into()))));
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

/// A made-up `phone` gives way to one that matches the `@Pattern` which the project has on a field of that name.
pub fn match_declared_patterns(judge: &mut dyn Judge) -> Result<()> {
    for (at, position) in arguments(&judge.program()).collect::<Vec<_>>() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let name = program.steps[at].input(position, catalog).name;
        let Argument::Literal(own @ Literal::Text(text)) = &program.steps[at].arguments[position] else { continue };
        let Some(pattern) =
            declared_pattern(&name, catalog).filter(|_| ordinary::texts(&name)[..2].contains(&text.to_string()))
        else {
            continue;
        };
        let Ok(whole) = Regex::new(&format!("^(?:{pattern})$")) else { continue };
        let mut valid = vec![STRONG_PASSWORD.to_owned(), format!("{text}1"), text.to_uppercase()];
        valid.retain(|new| new != STRONG_PASSWORD || is_password(&name));
        // The shortest match of `.*[!?].*` is a lone sign, which says less than the made-up text does.
        valid.extend(patterns::matching(pattern).into_iter().filter(|_| !pattern.starts_with(".*")));
        valid.retain(|new| whole.is_match(new));
        valid.extend(valid.first().map(|first| first.replace('1', "2")));
        valid.retain(|new| whole.is_match(new) && !has_text(&program, new) && !whole.is_match(text));
        judge.takes_first_of(
            valid.iter().map(|new| with_all(&program, own, Literal::Text(new.as_str().into()))).collect(),
        )?;
    }
    Ok(())
}

fn has_text(program: &Program, text: &str) -> bool {
    program.literals().any(|(.., literal)| matches!(literal, Literal::Text(own) if **own == *text))
}

fn declared_pattern<'a>(parameter: &str, catalog: &'a Catalog) -> Option<&'a str> {
    let words = words_of(parameter);
    for field in catalog.member_ids().map(|id| catalog.member(id)).filter(|member| member.kind == Kind::Read) {
        let mut patterns =
            field.info.annotations.iter().filter_map(|one| one.strip_prefix("Pattern(")?.strip_suffix(')'));
        if let Some(pattern) = patterns.next()
            && catalog.class(field.owner).origin == Origin::Main
            && words.ends_with(&words_of(&field.name))
        {
            return Some(pattern);
        }
    }
    None
}

/// A request's list that Bean Validation wants filled gets an element, unless it is the fault.
pub fn fill_required_lists(judge: &mut dyn Judge) -> Result<()> {
    fill_an_empty_holder(judge, |step, input, catalog| {
        let field = step.member().and_then(|id| field_named(catalog.member(id).owner, &input.name, catalog));
        field.is_some_and(|field| has_any(&catalog.member(field).info.annotations, &["NotEmpty"]))
    })
}

/// For a condition such as `size() <= 1`, an empty collection lies one past the limit.
pub fn give_one_element(judge: &mut dyn Judge) -> Result<()> {
    fill_an_empty_holder(judge, |_, _, _| true)
}

/// Gives one element to the first empty collection that `is_wanted` there, and with which the throw still fires.
fn fill_an_empty_holder(judge: &mut dyn Judge, is_wanted: fn(&Step, &Input, &Catalog) -> bool) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let mut programs = Vec::new();
    for (at, position) in arguments(&program) {
        let (step, input) = (&program.steps[at], program.steps[at].input(position, catalog));
        let is_empty =
            step.arguments[position].step().is_some_and(|made| is_empty_holder(&program.steps[made], catalog));
        if is_empty && is_wanted(step, &input, catalog) {
            let holders = holders_of_one(&input, catalog, pool);
            programs.extend(holders.iter().map(|holder| program.with_object(at, position, holder)));
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}
