//! Gives different things different ids. With one id for the user and the book, a test could not tell which was looked up.

use super::{Judge, arguments};
use crate::catalog::{Catalog, library};
use crate::program::{Argument, Program};
use throwline_analysis::words::{last_name, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

const UUID_FROM_TEXT: &str = "java.util.UUID#fromString(java.lang.String)";

/// A literal that is an id, and the first word of what it is the id of.
struct Id {
    step: usize,
    position: usize,
    value: Literal,
    thing: String,
}

pub fn tell_ids_apart(mut program: Program, judge: &mut dyn Judge) -> Result<()> {
    let ids = ids_in(&program, judge.knowledge().0);
    let Some(first) = ids.first() else { return Ok(()) };
    let Some(other) = ids.iter().find(|id| id.thing != first.thing && id.value == first.value) else { return Ok(()) };
    let value = match &first.value {
        Literal::Primitive(ty, _) => Literal::number(ty, first.value.as_integer().unwrap_or(0).wrapping_add(1)),
        _ => Literal::Text(library::OTHER_UUID.into()),
    };
    for id in ids.iter().filter(|id| id.thing == other.thing && id.value == other.value) {
        program = program.with(id.step, id.position, Argument::Literal(value.clone()));
    }
    judge.still_wins_whole(program)?;
    Ok(())
}

fn ids_in(program: &Program, catalog: &Catalog) -> Vec<Id> {
    let mut ids = Vec::new();
    for (at, position) in arguments(program) {
        let user = &program.steps[at];
        let Some(member) = user.member().map(|id| catalog.member(id)) else { continue };
        let words = words_of(&user.input(position, catalog).name);
        let thing = match &words[..] {
            [thing, .., id] if id == "id" => thing.clone(),
            // `user.setId(...)`
            [id] if id == "id" => {
                words_of(last_name(&catalog.class(member.owner).name)).into_iter().next().unwrap_or_default()
            }
            _ => continue,
        };
        let (step, position) = match user.arguments[position].step() {
            Some(made) if program.steps[made].member().is_some_and(|id| catalog.key(id) == UUID_FROM_TEXT) => (made, 0),
            Some(_) => continue,
            None if catalog.class(user.input(position, catalog).class).primitive.is_some() => (at, position),
            None => continue,
        };
        if let Some(Argument::Literal(value @ (Literal::Primitive(..) | Literal::Text(_)))) =
            program.steps[step].arguments.get(position)
        {
            ids.push(Id { step, position, value: value.clone(), thing });
        }
    }
    ids
}
