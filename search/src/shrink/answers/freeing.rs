//! A check of ownership needs two ids that differ. The search may have given the id that is looked up to the owner, and so the
//! entity that is found for it cannot have it.

use super::{entity_of, making_steps};
use crate::catalog::{Catalog, Origin};
use crate::mocks::Collaboration;
use crate::program::{Argument, Program, Step};
use crate::shrink::arguments;
use crate::shrink::ids::{UUID_FROM_TEXT, numbered_like};
use throwline_core::literal::Literal;

const MAX_ID: i64 = 9;

/// `program` with a new id for each other stored object that has the key of this lookup. `number` is the key's position.
pub(super) fn with_key_freed(
    program: &Program,
    call: &Collaboration,
    turn: usize,
    number: usize,
    catalog: &Catalog,
) -> Option<Program> {
    let id_of = |argument: &Argument| match argument {
        Argument::Result(made) if program.steps[*made].is(UUID_FROM_TEXT, catalog) => {
            Some(program.steps[*made].arguments[0].clone())
        }
        Argument::Literal(literal) if literal.as_integer().is_some() => Some(argument.clone()),
        _ => None,
    };
    let Argument::Literal(key) = id_of(call.arguments.as_ref()?.get(turn)?.get(number)?)? else { return None };
    let is_unused = |id: &Literal| program.literals().all(|(.., literal)| literal != id);
    let new_id = Argument::Literal((2..=MAX_ID).map(|number| numbered_like(&key, number)).find(is_unused)?);

    let (stub, last) = (*call.answering_steps(program).get(turn)?, program.steps.len() - 1);
    let own_steps = making_steps(program, entity_of(program, stub, catalog)?, stub, catalog);
    // What the call is given is where the key comes from.
    let is_given = |at: usize| {
        program.steps[last].needs().any(|given| given == at || program.steps[at].receiver(catalog) == Some(given))
    };
    let holds_key = |(at, position): &(usize, usize)| {
        let step = &program.steps[*at];
        let is_of_project =
            step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Main);
        *at < last
            && is_of_project
            && !step.role(catalog).is_stub()
            && !own_steps.contains(at)
            && !is_given(*at)
            && id_of(&step.arguments[*position]) == Some(Argument::Literal(key.clone()))
    };
    let places: Vec<(usize, usize)> = arguments(program).filter(holds_key).collect();
    let (first, position) = *places.first()?;
    let (before, shift, value) = match program.steps[first].arguments[position].step() {
        Some(made) => {
            let uuid = Step::of(program.steps[made].member()?, vec![new_id]);
            (program.after(&Program { steps: vec![uuid] }), 1, Argument::Result(0))
        }
        None => (program.clone(), 0, new_id),
    };
    let mut changed = before.clone();
    for (at, position) in places {
        changed.steps[at + shift].arguments[position] = value.clone();
    }
    Some(changed.without_orphans(&before))
}
