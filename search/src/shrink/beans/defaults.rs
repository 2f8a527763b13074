//! Sets in so many words what a throw's own condition reads. A reader can see neither a default nor what an earlier call has done.

use super::{Bean, Property, asking_for, beans, first_taker, unset_properties, with_value};
use crate::catalog::{Catalog, Origin};
use crate::goal::PropertyRead;
use crate::mocks::{Answer, Collaboration, Role};
use crate::program::{Argument, Program, Step};
use crate::shrink::plain_values::{Ordinary, empty_values, values, zero_sum};
use crate::shrink::{Judge, shrink};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Enough for the constants of most enums.
const MAX_VALUES_TRIED: usize = 6;
/// For a limit that the application would get from its configuration.
const USUAL_LIMIT: i64 = 5;

/// Where a test calls its service first only to change an entity that a mock gives, it sets that state itself.
pub fn set_state_directly(tested: &[PropertyRead], judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let last = program.steps.len() - 1;
    let subject = program.steps[last].receiver(catalog);
    let is_earlier_call = |at: usize| {
        let step = &program.steps[at];
        at < last && subject.is_some() && step.receiver(catalog) == subject && *step.role(catalog) == Role::Plain
    };
    if judge.winner().calls.is_empty() || !(0..last).any(is_earlier_call) {
        return Ok(());
    }
    let shorter = program.only(|at| !is_earlier_call(at));
    let mut programs = Vec::new();
    for bean in beans(&shorter, catalog).into_iter().chain(ready_beans(&shorter, catalog)) {
        for Property { name, setter } in unset_properties(&shorter, &bean, catalog) {
            let input = &catalog.member(setter).inputs[1];
            let mut states = values(input, catalog);
            if let Some(ty @ Type::Boolean) = &catalog.class(input.class).primitive {
                states.extend([1, 0].map(|flag| Ordinary::Literal(Literal::number(ty, flag))));
            }
            if tested.iter().any(|read| read.name == name) {
                programs.extend(states.into_iter().map(|state| with_value(&shorter, &bean, setter, state, catalog)));
            }
        }
    }
    if judge.takes_first_of(programs)? {
        // Only the earlier call may have needed some of the stubs.
        shrink(judge.program(), judge)?;
    }
    Ok(())
}

/// For a zero, `false` or `null` of the beans that the test passes.
pub fn state_deciding_defaults(tested: &[PropertyRead], judge: &mut dyn Judge) -> Result<()> {
    for read in tested {
        let (program, catalog) = (judge.program(), judge.catalog());
        let is_owner =
            |bean: &Bean| catalog.class_of_type(&read.owner).is_some_and(|owner| catalog.is_a(bean.class, owner));
        let (new, ready) = (beans(&program, catalog), ready_beans(&program, catalog));
        let is_new = new.iter().any(is_owner);
        let mut owners: Vec<Bean> = new.into_iter().chain(ready).filter(is_owner).collect();
        if owners.len() > 1 {
            owners = whose_number_decides(owners, &read.name, judge)?;
        }
        let ([bean], catalog) = (&owners[..], judge.catalog()) else { continue };
        let unset = unset_properties(&program, bean, catalog);
        let Some(Property { setter, .. }) = unset.into_iter().find(|property| property.name == read.name) else {
            continue;
        };
        let Some(asking) = asking_for(&read.name, &program, bean, catalog) else { continue };
        // Where an ordinary value fires the throw too, the default decides nothing.
        let input = &catalog.member(setter).inputs[1];
        let usual = values(input, catalog);
        // With no other value to try, nothing shows that a ready bean's `null` is what decides.
        if !is_new && usual.is_empty() && catalog.class(input.class).primitive.is_none() {
            continue;
        }
        // A helper that is given the `null` shows it already.
        if !is_new && program.steps[bean.holder].arguments.contains(&Argument::Literal(Literal::Null)) {
            continue;
        }
        let stated = usual.into_iter().take(MAX_VALUES_TRIED).chain(empty_values(input.class, catalog));
        let stated = stated.map(|value| with_value(&program, bean, setter, value, catalog)).collect();
        // A new bean's sum of money most often starts at zero, and its list empty.
        let starts_empty = zero_sum(input.class, catalog).is_some() || !input.arguments.is_empty();
        if (is_new && starts_empty) || judge.gives_nothing(asking)? {
            judge.takes_first_of(stated)?;
        }
    }
    Ok(())
}

/// Of several beans of one class, those that no longer fire the throw once their `property` is one or `true`.
fn whose_number_decides(beans: Vec<Bean>, property: &str, judge: &mut dyn Judge) -> Result<Vec<Bean>> {
    let (winner, mut deciding) = (judge.winner().clone(), Vec::new());
    for bean in beans {
        let catalog = judge.catalog();
        let unset = unset_properties(&winner.program, &bean, catalog);
        let Some(Property { setter, .. }) = unset.into_iter().find(|unset| unset.name == property) else { continue };
        let Some(ty) = &catalog.class(catalog.member(setter).inputs[1].class).primitive else { continue };
        let with_one = with_value(&winner.program, &bean, setter, Ordinary::Literal(Literal::number(ty, 1)), catalog);
        if judge.still_wins_whole(with_one)?.is_none() {
            deciding.push(bean);
        }
        judge.go_back_to(winner.clone());
    }
    Ok(deciding)
}

/// Those that the test's class has made for this test alone.
fn ready_beans(program: &Program, catalog: &Catalog) -> Vec<Bean> {
    let mut beans = Vec::new();
    for (at, step) in program.steps.iter().enumerate() {
        let class = step.static_type(catalog);
        let is_shared = catalog.mocks.constants.iter().any(|(_, field)| step.member() == Some(*field));
        if matches!(step.role(catalog), Role::FixtureField { is_mock: false } | Role::Helper)
            && !is_shared
            && catalog.class(class).origin == Origin::Main
            && first_taker(program, at, catalog).is_some()
        {
            beans.push(Bean { class, holder: at, build: None });
        }
    }
    beans
}

/// For a limit that a container would inject into the object under test. Left alone it is zero, and so is exceeded by accident.
pub fn state_settings(tested: &[PropertyRead], judge: &mut dyn Judge) -> Result<()> {
    for read in tested {
        let (program, catalog) = (judge.program(), judge.catalog());
        let last = program.steps.len() - 1;
        let mut injections = catalog.mocks.injections.iter().copied();
        let is_read = |id: &_| {
            catalog.member(*id).name == read.name
                && catalog.class_of_type(&read.owner) == Some(catalog.member(*id).owner)
        };
        let (Some(injection), Some(subject)) = (injections.find(is_read), program.steps[last].receiver(catalog)) else {
            continue;
        };
        let Some(ty @ (Type::Int | Type::Long)) = &catalog.class(catalog.member(injection).inputs[1].class).primitive
        else {
            continue;
        };
        let limit = Argument::Literal(Literal::number(ty, USUAL_LIMIT));
        let is_tiny =
            |given: &Argument| matches!(given, Argument::Literal(own) if matches!(own.as_integer(), Some(0 | 1)));
        let limited = match program.steps.iter().position(|step| step.member() == Some(injection)) {
            Some(own) if is_tiny(&program.steps[own].arguments[1]) => program.with(own, 1, limit),
            Some(_) => continue,
            None => program.with_steps_at(last, vec![Step::of(injection, vec![Argument::Result(subject), limit])]),
        };
        // If the test wins whatever the limit, its class has set one that it does not depend on.
        let raised = with_numbers_raised(&limited, &judge.winner().calls, catalog);
        if judge.still_wins_whole(limited)?.is_some() {
            judge.still_wins_whole(program)?;
        } else {
            judge.takes_first_of(raised)?;
        }
    }
    Ok(())
}

/// `program` with a count that a mock gives by default, or a number of the last call or of a setter, at the limit and just past it.
fn with_numbers_raised(program: &Program, calls: &[Collaboration], catalog: &Catalog) -> Vec<Program> {
    let takes_quantity = |at: usize| {
        let member = program.steps[at].member().map(|id| catalog.member(id));
        at + 1 == program.steps.len()
            || member.is_some_and(|member| member.name.starts_with("set") && !member.name.ends_with("Id"))
    };
    let mut programs = Vec::new();
    for number in [USUAL_LIMIT, USUAL_LIMIT + 1] {
        for call in calls.iter().filter(|call| call.lacks_stub(program)) {
            let answer = call.answer.map(|id| catalog.class(catalog.member(id).inputs[1].class));
            if let Some(ty @ (Type::Int | Type::Long)) = answer.and_then(|class| class.primitive.as_ref()) {
                programs.extend(call.with_answer(program, &Answer::Literal(Literal::number(ty, number))));
            }
        }
        for (step, position, literal) in program.literals().filter(|(step, ..)| takes_quantity(*step)) {
            if let Literal::Primitive(ty @ (Type::Int | Type::Long), 0..=2) = literal {
                programs.push(program.with(step, position, Argument::Literal(Literal::number(ty, number))));
            }
        }
    }
    programs
}
