//! Gives the calls before the deciding one the answers that the real collaborators would give.

use super::real_answers;
use crate::catalog::{Catalog, ClassId, MemberId, Origin, library};
use crate::mocks::{Answer, Collaboration, Role};
use crate::program::{Argument, Program, Step};
use crate::shrink::Judge;
use crate::shrink::contrast::holders_of_one;
use crate::shrink::fields::{fields_at_hand, with_field_first};
use crate::win::Win;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;

/// More would bury what the test is about.
const MAX_ADDED: usize = 2;

/// Without a stub, a lookup of an entity gives `null`, which would be a second fault that no reader can see.
pub fn answer_lookups_on_the_way(judge: &mut dyn Judge) -> Result<()> {
    let (mut number, mut added) = (0, 0);
    while number < judge.winner().calls.len() && added < MAX_ADDED {
        let (Win { program, calls, .. }, catalog) = (judge.winner(), judge.catalog());
        let call = &calls[number];
        number += 1;
        let Some(class) = call.answer.map(|id| catalog.member(id).inputs[1].class) else { continue };
        let verb = words_of(call.method_name(catalog)).into_iter().next().unwrap_or_default();
        let is_entity = catalog.class(class).origin == Origin::Main
            && catalog.class(class).info.as_ref().is_some_and(|info| !info.is_enum && !info.is_interface);
        if !call.lacks_stub(program) || !is_entity || !is_among("fetch find get load", &verb) {
            continue;
        }
        let mut programs = with_fields_as_answer(program, call, class, catalog);
        programs.extend(
            real_answers(call, judge.knowledge()).iter().filter_map(|answer| call.with_answer(program, answer)),
        );
        added += usize::from(judge.takes_first_of(programs)?);
    }
    Ok(())
}

/// Code that finds nothing may save a new entity, and then goes on with the `null` that a mock's `save` gives. So it finds one.
pub fn answer_before_saving(judge: &mut dyn Judge) -> Result<()> {
    let saves_blindly = |win: &Win, catalog: &Catalog| {
        let is_blind = |call: &Collaboration| call.answer.is_some() && call.lacks_stub(&win.program);
        win.calls.iter().any(|call| call.method_name(catalog).starts_with("save") && is_blind(call))
    };
    let (winner, (catalog, pool)) = (judge.winner().clone(), judge.knowledge());
    let mut programs = Vec::new();
    for call in winner.calls.iter().filter(|call| call.lacks_stub(&winner.program) && saves_blindly(&winner, catalog)) {
        for answer in call.answer.into_iter().filter(|_| call.method_name(catalog).starts_with("find")) {
            let found = holders_of_one(&catalog.member(answer).inputs[1], catalog, pool).into_iter().take(1);
            programs.extend(found.filter_map(|holder| call.with_answer(&winner.program, &Answer::Made(holder))));
        }
    }
    if judge.takes_first_of(programs)? && saves_blindly(judge.winner(), judge.catalog()) {
        judge.go_back_to(winner);
    }
    Ok(())
}

/// Code that finds nothing may save a new entity and go on with that. A test has it find the entity, which is the usual way.
pub fn find_instead_of_saving(judge: &mut dyn Judge) -> Result<()> {
    let (Win { program, calls, .. }, catalog) = (judge.winner(), judge.catalog());
    let Some(optional_of) = catalog.member_named(library::OPTIONAL_OF) else { return Ok(()) };
    let mut programs = Vec::new();
    for save in calls.iter().filter(|call| call.method_name(catalog).starts_with("save")) {
        let [stub] = save.answering_steps(program)[..] else { continue };
        let [mock, entity] = &program.steps[stub].arguments[..] else { continue };
        let is_before = |call: &&Collaboration| call.order < save.order && call.lacks_stub(program);
        for find in calls.iter().filter(is_before).filter(|call| call.method_name(catalog).starts_with("find")) {
            let is_of_same_store =
                |id: &MemberId| save.answer.is_some_and(|own| catalog.member(own).owner == catalog.member(*id).owner);
            let Some(answer) = find.answer.filter(is_of_same_store) else { continue };
            if catalog.member(answer).inputs[1].class == catalog.member(optional_of).result {
                let mut changed = program.with_steps_at(stub, vec![Step::of(optional_of, vec![entity.clone()])]);
                changed.steps[stub + 1] = Step::of(answer, vec![mock.clone(), Argument::Result(stub)]);
                programs.push(changed);
            }
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

fn with_fields_as_answer(program: &Program, call: &Collaboration, class: ClassId, catalog: &Catalog) -> Vec<Program> {
    let mut programs = Vec::new();
    for (field, _) in fields_at_hand(program, catalog) {
        if catalog.member(field).result == class
            && let Some((recipe, _)) = with_field_first(&Program::default(), field, catalog)
        {
            programs.extend(
                call.with_answer(program, &Answer::Made(recipe)).map(|longer| longer.with_one_fixture(catalog)),
            );
        }
    }
    programs
}

/// A repository's `save` gives back what it was given.
pub fn answer_saves_with_their_entity(judge: &mut dyn Judge) -> Result<()> {
    for number in 0..judge.winner().calls.len() {
        let (Win { program, calls, .. }, catalog) = (judge.winner(), judge.catalog());
        let Some(call) = calls.get(number).filter(|call| call.method_name(catalog).starts_with("save")) else {
            continue;
        };
        let ([stub], Some([given])) = (&call.answering_steps(program)[..], call.arguments.as_deref()) else { continue };
        let ([Argument::Result(entity)], Some(answer)) = (&given[..], program.steps[*stub].arguments[1].step()) else {
            continue;
        };
        let is_new = *program.steps[answer].role(catalog) == Role::Plain;
        if is_new && *entity != answer && entity < stub && program.steps[*entity].made == program.steps[answer].made {
            let changed = program.with(*stub, 1, Argument::Result(*entity)).without_idle_steps(catalog);
            judge.still_wins_whole(changed)?;
        }
    }
    Ok(())
}
