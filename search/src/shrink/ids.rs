//! Gives different things different ids and values. With one id for the user and the book, a test could not tell which was looked up.

use super::{Judge, arguments};
use crate::catalog::{Catalog, Member, library};
use crate::mocks::Role;
use crate::program::{Argument, Program};
use throwline_analysis::words::{is_among, last_name, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

pub const UUID_FROM_TEXT: &str = "java.util.UUID#fromString(java.lang.String)";
/// Objects of the classes whose names begin so cannot change, so a copy does as well as the original.
const VALUES: [&str; 4] = ["java.math.", "java.time.", "java.util.Optional", "java.util.UUID"];
const MAX_THINGS: usize = 6;

/// A literal that is an id, and what it is the id of.
struct Id {
    step: usize,
    position: usize,
    value: Literal,
    thing: String,
}

/// Gives each parameter a value of its own, so that `lock(atMost, atMost)` becomes `lock(atMost, atLeast)`.
pub fn unshare_values(judge: &mut dyn Judge) -> Result<()> {
    let (mut program, catalog) = (judge.program(), judge.catalog());
    let mut at = 0;
    while let Some(step) = program.steps.get(at).cloned() {
        let class = &catalog.class(step.static_type(catalog)).name;
        let is_value = VALUES.iter().any(|start| class.starts_with(start)) && step.needs().next().is_none();
        let uses = program.uses(at);
        let name_of = |(user, position): &(usize, usize)| program.steps[*user].input(*position, catalog).name;
        let thing =
            |used: &(usize, usize)| thing_of(&name_of(used), catalog.member(program.steps[used.0].member()?), catalog);
        let is_for_another = |used: &&(usize, usize)| {
            let (user, first) = (&program.steps[used.0], &program.steps[uses[0].0]);
            let sets_same_object =
                user.receiver(catalog).is_some() && user.receiver(catalog) == first.receiver(catalog);
            let is_other_id = thing(used).zip(thing(&uses[0])).is_some_and(|(own, first)| own != first);
            is_other_id
                || (used.0 == uses[0].0 && used.1 != uses[0].1)
                || (sets_same_object && name_of(used) != name_of(&uses[0]))
        };
        if let Some((user, position)) = uses.iter().find(is_for_another).filter(|_| is_value) {
            program = program.with_steps_at(at + 1, vec![step]).with(user + 1, *position, Argument::Result(at + 1));
        } else {
            at += 1;
        }
    }
    if program != judge.winner().program {
        judge.still_wins_whole(program)?;
    }
    Ok(())
}

/// A `UUID` that stands twice is made once, so that a reader need not compare its digits.
pub fn share_equal_uuids(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let mut shared = program.clone();
    for (at, step) in program.steps.iter().enumerate().filter(|(_, step)| step.is(UUID_FROM_TEXT, catalog)) {
        if let Some(first) = program.steps[..at].iter().position(|earlier| earlier == step) {
            shared = shared.with_uses_moved(at, first);
        }
    }
    if shared != program {
        judge.still_wins_whole(shared.without_orphans(&program))?;
    }
    Ok(())
}

pub fn tell_ids_apart(judge: &mut dyn Judge) -> Result<()> {
    let mut things: Vec<String> = Vec::new();
    for _ in 0..MAX_THINGS {
        let mut program = judge.program();
        let ids = ids_in(&program, judge.catalog());
        let Some(next) = ids.iter().find(|id| !things.contains(&id.thing)) else { break };
        if ids.iter().any(|id| things.contains(&id.thing) && id.value == next.value)
            && let Some(value) = unused_value(&next.value, &ids)
        {
            for id in ids.iter().filter(|id| id.thing == next.thing && id.value == next.value) {
                program = program.with(id.step, id.position, Argument::Literal(value.clone()));
            }
            judge.still_wins_whole(program)?;
        }
        things.push(next.thing.clone());
    }
    Ok(())
}

/// In `update(id, request)`, a request that has an id has that one. Else the test would have a second fault.
pub fn agree_with_id_in_path(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let (last, ids) = (program.steps.len() - 1, ids_in(&program, catalog));
    let call = &program.steps[last];
    let Some(subject) = call.member().map(|id| last_name(&catalog.class(catalog.member(id).owner).name).to_lowercase())
    else {
        return Ok(());
    };
    let is_of_argument = |id: &&Id| {
        let setter = &program.steps[id.step];
        let is_own_id = setter.member().is_some_and(|member| catalog.member(member).name == "setId");
        is_own_id && setter.receiver(catalog).is_some_and(|bean| call.needs().any(|given| given == bean))
    };
    let mut changed = program.clone();
    for own in ids.iter().filter(is_of_argument) {
        // `CustomerAdapter.update(id, customerDto)` does not say whose id it takes.
        let is_its_id = |given: &&Id| {
            let is_bare = || *call.input(given.position, catalog).name == *"id";
            given.step == last && (given.thing == own.thing || (is_bare() && subject.starts_with(&own.thing)))
        };
        if let Some(given) = ids.iter().find(is_its_id) {
            changed = changed.with(own.step, own.position, Argument::Literal(given.value.clone()));
        }
    }
    if changed != program {
        judge.still_wins_whole(changed)?;
    }
    Ok(())
}

fn unused_value(like: &Literal, ids: &[Id]) -> Option<Literal> {
    let mut values = (2..=MAX_THINGS as i64 + 2).map(|number| numbered_like(like, number));
    values.find(|value| ids.iter().all(|id| id.value != *value))
}

/// That number, or the text of a `UUID` that ends in it.
pub fn numbered_like(like: &Literal, number: i64) -> Literal {
    match like {
        Literal::Primitive(ty, _) => Literal::number(ty, number),
        _ => Literal::Text(format!("00000000-0000-0000-0000-{number:012}").into()),
    }
}

/// Those of the last call come first, and so keep the lowest numbers.
fn ids_in(program: &Program, catalog: &Catalog) -> Vec<Id> {
    let mut places: Vec<(usize, usize)> = arguments(program).collect();
    places.sort_by_key(|(at, _)| at + 1 != program.steps.len());
    let mut ids = Vec::new();
    for (at, position) in places {
        let user = &program.steps[at];
        let Some(member) = user.member().map(|id| catalog.member(id)) else { continue };
        let input = user.input(position, catalog);
        let Some(thing) = thing_of(&input.name, member, catalog) else { continue };
        let (step, position, is_uuid) = match user.arguments[position].step() {
            Some(made) => match program.steps[made].member().map(|id| catalog.key(id)).as_deref() {
                Some(UUID_FROM_TEXT) => (made, 0, true),
                Some(library::OPTIONAL_OF) => (made, 0, false),
                _ => continue,
            },
            None => (at, position, false),
        };
        if let Argument::Literal(value) = &program.steps[step].arguments[position]
            && (is_uuid || value.as_integer().is_some())
        {
            ids.push(Id { step, position, value: value.clone(), thing });
        }
    }
    ids
}

/// `user` for `userId` and `idUser`, and for the `id` that a `UserEntity` or a `UserService` takes.
pub fn thing_of(parameter: &str, member: &Member, catalog: &Catalog) -> Option<String> {
    let mut words = words_of(parameter);
    let id = words.iter().position(|word| word == "id")?;
    words.remove(id);
    if words.is_empty() {
        let class = if member.role == Role::Helper { member.result } else { member.owner };
        words = words_of(last_name(&catalog.class(class).name));
        words.retain(|word| !is_among("builder controller dto entity impl request service update", word));
    }
    Some(words.concat())
}
