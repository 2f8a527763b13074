//! A test of somebody else's order needs two users, and two users share neither an id nor a name.

use crate::catalog::{Catalog, MemberId};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use crate::shrink::Judge;
use crate::shrink::answers::entity_of;
use crate::shrink::fields::{fields_at_hand, with_field_first};
use crate::shrink::telling::with_all;
use throwline_core::Result;
use throwline_core::literal::Literal;

const OTHERS: [(&str, &str); 2] = [("Email", "other@example.com"), ("Username", "other-user")];

/// A new entity beside one of the test's class does not have that one's id.
pub fn avoid_ids_of_fields(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    for entity in 0..program.steps.len() {
        let catalog = judge.catalog();
        let Some((setter, id @ Literal::Primitive(ty, _))) = value_set(&program, entity, "Id", catalog) else {
            continue;
        };
        let is_beside = |step: &&Step| {
            matches!(step.role(catalog), Role::FixtureField { is_mock: false })
                && step.static_type(catalog) == program.steps[entity].static_type(catalog)
        };
        let Some(field) = program.steps.iter().find(is_beside).and_then(Step::member) else { continue };
        let next = Argument::Literal(Literal::number(ty, id.as_integer().unwrap_or(1).saturating_add(1)));
        let mut changed = program.with(setter, 1, next.clone());
        let is_looked_up = judge.winner().calls.iter().any(|call| {
            call.method_name(catalog).ends_with("ById")
                && call.answering_steps(&program).iter().any(|stub| entity_of(&program, *stub, catalog) == Some(entity))
        });
        if is_looked_up {
            // Its key changes too, if it is plain which argument that is.
            let last = program.steps.len() - 1;
            let keys: Vec<_> =
                program.literals().filter(|(step, _, literal)| *step == last && *literal == id).collect();
            let [(_, position, _)] = keys[..] else { continue };
            changed = changed.with(last, position, next);
        }
        if value_of(field, "Id", judge)?.as_ref() == Some(id) && judge.still_wins_whole(changed)?.is_some() {
            break;
        }
    }
    Ok(())
}

/// A new user with another id than the one of the test's class gets another name and address too.
pub fn tell_users_apart(judge: &mut dyn Judge) -> Result<()> {
    for (property, other) in OTHERS {
        let (program, other) = (judge.program(), Literal::Text(other.into()));
        if program.literals().any(|(.., literal)| *literal == other) {
            continue;
        }
        for user in 0..program.steps.len() {
            let catalog = judge.catalog();
            let (Some((_, id)), Some((_, own))) =
                (value_set(&program, user, "Id", catalog), value_set(&program, user, property, catalog))
            else {
                continue;
            };
            let mut fields: Vec<MemberId> = fields_at_hand(&program, catalog).into_iter().map(|(id, _)| id).collect();
            fields.retain(|field| catalog.member(*field).result == program.steps[user].static_type(catalog));
            for field in fields {
                let is_namesake = value_of(field, property, judge)?.as_ref() == Some(own)
                    && value_of(field, "Id", judge)?.is_some_and(|known| known != *id);
                if is_namesake {
                    judge.still_wins_whole(with_all(&program, own, other.clone()))?;
                }
            }
        }
    }
    Ok(())
}

/// The step that gives this property of the result of step `object` a literal, if the test makes that object itself.
fn value_set<'a>(
    program: &'a Program,
    object: usize,
    property: &str,
    catalog: &Catalog,
) -> Option<(usize, &'a Literal)> {
    let maker = program.steps[object].member()?;
    let sets_it = |step: &Step| {
        step.receiver(catalog) == Some(object)
            && step.member().is_some_and(|id| catalog.member(id).name == format!("set{property}"))
    };
    let setter = program.steps.iter().position(sets_it)?;
    match &program.steps[setter].arguments[..] {
        [_, Argument::Literal(value)] if !catalog.member(maker).has_receiver() => Some((setter, value)),
        _ => None,
    }
}

fn value_of(field: MemberId, property: &str, judge: &mut dyn Judge) -> Result<Option<Literal>> {
    let catalog = judge.catalog();
    let is_getter = |id: &MemberId| {
        catalog.member(*id).name == format!("get{property}") && catalog.member(*id).parameters().is_empty()
    };
    let getter = catalog.calls_on(catalog.member(field).result).iter().copied().find(is_getter);
    let (Some(getter), Some((mut asking, _))) = (getter, with_field_first(&Program::default(), field, catalog)) else {
        return Ok(None);
    };
    asking.steps.push(Step::of(getter, vec![Argument::Result(asking.steps.len() - 1)]));
    judge.result_of(asking)
}
