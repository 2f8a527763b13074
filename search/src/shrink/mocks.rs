//! Arranges a winner's mocks as a person would.

use super::contrast::{Edit, edited, holders_of_one, is_empty_holder, stand_ins};
use super::telling::with_all;
use super::{Judge, Variant, arguments, nulls};
use crate::archive::Ending;
use crate::catalog::{Catalog, ClassId, Kind, MemberId, Origin};
use crate::mocks::{Answer, Collaboration, Role};
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Far enough from zero to be past most limits, and it fits a byte.
const OTHER_NUMBER: i64 = 100;
/// That of a builder's chain of some eight links.
const MAX_REAL_SIZE: usize = 170;

/// Takes the object under test from a test class that has it ready, and with it that class's mocks.
pub fn in_fixture(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (fixture, field) = *catalog.subjects_in_fixtures(program.last_receiver(catalog)?).get(number)?;
    if *program.steps[program.steps.last()?.receiver(catalog)?].role(catalog) != Role::Plain {
        return None;
    }
    let read = |field: MemberId| Step::of(field, vec![Argument::Result(0)]);
    let mut changed = program.after(&Program { steps: vec![Step::of(fixture, Vec::new())] });
    let before = changed.clone();
    let subject = changed.steps.last()?.needs().next()?;
    for at in 0..changed.steps.len() {
        let step = &changed.steps[at];
        let holds_mock = |(owner, field): &&(MemberId, MemberId)| {
            let field = catalog.member(*field);
            *owner == fixture && field.role.is_mock() && field.result == step.static_type(catalog)
        };
        if at == subject {
            changed.steps[at] = read(field);
        } else if *step.role(catalog) == Role::Mock
            && let Some((_, mock)) = catalog.mocks.fixture_fields.iter().find(holds_mock)
        {
            changed.steps[at] = read(*mock);
        }
    }
    Some(Variant::Try(changed.without_orphans(&before).with_one_fixture(catalog)))
}

/// Where the object under test is made with a mock, each of its other collaborators in turn becomes one too.
pub fn mocked_collaborator(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    program.last_receiver(catalog)?;
    let subject = program.steps.last()?.needs().next()?;
    let step = &program.steps[subject];
    let input = catalog.member(step.member()?).inputs.get(number)?;
    let is_mock = |at: usize| *program.steps[at].role(catalog) == Role::Mock;
    if catalog.member(step.member()?).kind != Kind::Constructor || !step.needs().any(is_mock) {
        return None;
    }
    let has_values =
        step.arguments.iter().any(|given| matches!(given, Argument::Literal(literal) if *literal != Literal::Null));
    if step.arguments[number].step().is_some_and(is_mock) || (has_values && catalog.mocks.is_unusual(input.class)) {
        return Some(Variant::Skip);
    }
    Some(Variant::of(with_new_mock(program, subject, number, input.class, catalog)))
}

/// `stated` is the winner with one more stub, before its last step, which only says what the mock answers anyway. That
/// misleads a reader if the throw fires with another answer too. The throw's condition `tests_property` if it calls a getter.
pub fn state_if_it_decides(
    stated: Program,
    winner: Program,
    tests_property: bool,
    judge: &mut dyn Judge,
) -> Result<()> {
    let at = stated.steps.len() - 2;
    if only_passes_earlier_check(&stated, at, judge)? {
        return Ok(());
    }
    if let Argument::Literal(Literal::Primitive(ty, _)) = &stated.steps[at].arguments[1] {
        let other = Literal::number(ty, if *ty == Type::Boolean { 1 } else { OTHER_NUMBER });
        let asked = judge.winner().calls.len();
        // In `!a() || !b()`, another answer of `a` fires the throw only because `b` is then asked.
        let has_won = judge.still_wins(stated.with(at, 1, Argument::Literal(other)))?.is_some();
        if has_won && (*ty != Type::Boolean || !is_decided_by_later_call(judge, asked)) {
            judge.still_wins(winner)?;
            return Ok(());
        }
    }
    let wanted = stated.steps[at].input(1, judge.catalog());
    if stated.steps[at].arguments[1] == Argument::Literal(Literal::Null) {
        let (catalog, pool) = judge.knowledge();
        let with = |value| edited(&stated, &[Edit { step: at, position: 1, value }]);
        let found = stand_ins(&wanted, catalog, pool).into_iter().map(with).collect();
        if judge.takes_first_of(found)? {
            judge.still_wins(winner)?;
            return Ok(());
        }
    }
    // A list with an element that does not match fires a throw as an empty one does, so only a condition on a bean rules that out.
    if tests_property && &*judge.catalog().class(wanted.class).name != "java.util.Optional" {
        let (catalog, pool) = judge.knowledge();
        let filled =
            holders_of_one(&wanted, catalog, pool).iter().map(|holder| stated.with_object(at, 1, holder)).collect();
        if judge.takes_first_of(filled)? {
            judge.still_wins(winner)?;
            return Ok(());
        }
    }
    // An id is zero only because it had to equal the mock's default answer.
    let zero = Literal::number(&Type::Long, 0);
    let is_shared_zero = stated.steps[at].arguments[1] == Argument::Literal(zero.clone())
        && stated.literals().filter(|(.., literal)| **literal == zero).count() > 1;
    if !is_shared_zero || judge.still_wins_whole(with_all(&stated, &zero, Literal::number(&Type::Long, 1)))?.is_none() {
        judge.still_wins(stated)?;
    }
    Ok(())
}

/// Where the last mock gives `null` by default and any object would keep the throw from firing, the test says so with a stub.
pub fn state_deciding_null(judge: &mut dyn Judge) -> Result<()> {
    let (winner, (catalog, pool)) = (judge.winner().clone(), judge.knowledge());
    let Some(call) = Collaboration::latest(&winner.calls)
        .filter(|call| !call.has_stub && !call.may_decide(&winner.program, catalog))
    else {
        return Ok(());
    };
    let Some(wanted) = call.answer.map(|id| &catalog.member(id).inputs[1]) else { return Ok(()) };
    let with = |answer: &Answer| call.with_answer(&winner.program, answer);
    let found: Vec<Program> = stand_ins(wanted, catalog, pool).iter().filter_map(with).collect();
    // Mockito gives an empty one of the JDK's collections and streams.
    let gives_null = !catalog.class(wanted.class).name.starts_with("java.util.");
    let (Some(stated), Some(own)) = (with(&Answer::Literal(Literal::Null)), judge.outcome_of(winner.program.clone())?)
    else {
        return Ok(());
    };
    let mut decides = gives_null && !found.is_empty();
    for program in found {
        decides = decides && judge.outcome_of(program)?.is_some_and(|outcome| outcome.ending != own.ending);
    }
    if decides {
        judge.still_wins_whole(stated)?;
    }
    Ok(())
}

/// Whether the other answer of stub `at` ends the call at a throw before the winner's own.
fn only_passes_earlier_check(stated: &Program, at: usize, judge: &mut dyn Judge) -> Result<bool> {
    let (catalog, pool) = judge.knowledge();
    let other = match &stated.steps[at].arguments[1] {
        Argument::Literal(Literal::Primitive(ty @ Type::Boolean, _)) => Some(Answer::Literal(Literal::number(ty, 1))),
        Argument::Literal(_) => None,
        Argument::Result(_) => {
            holders_of_one(&stated.steps[at].input(1, catalog), catalog, pool).into_iter().next().map(Answer::Made)
        }
    };
    let Some(value) = other else { return Ok(false) };
    let flipped = judge.outcome_of(edited(stated, &[Edit { step: at, position: 1, value }]))?;
    let (Some(own), Some(flipped)) = (judge.outcome_of(stated.clone())?, flipped) else { return Ok(false) };
    Ok(matches!(flipped.ending, Ending::AtThrow(_)) && flipped.ending != own.ending && flipped.jumps < own.jumps)
}

/// A mock that finds a duplicate among no users at all makes no sense, so a call's only argument gets an element.
pub fn fill_only_argument(judge: &mut dyn Judge) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let (at, last) = (program.steps.len() - 1, &program.steps[program.steps.len() - 1]);
    if let [_, Argument::Result(given)] = last.arguments[..]
        && last.has_receiver(catalog)
        && is_empty_holder(&program.steps[given], catalog)
        && program.steps.iter().any(|step| step.role(catalog).is_stub())
    {
        let holders = holders_of_one(&last.input(1, catalog), catalog, pool);
        judge.takes_first_of(holders.iter().map(|holder| program.with_object(at, 1, holder)).collect())?;
    }
    Ok(())
}

/// Whether the winner asks its mocks more than `asked` things, and the last is again a question of yes or no.
fn is_decided_by_later_call(judge: &dyn Judge, asked: usize) -> bool {
    let (calls, catalog) = (&judge.winner().calls, judge.catalog());
    let answer = Collaboration::latest(calls).and_then(|call| call.answer);
    let is_question = |id: MemberId| catalog.class(catalog.member(id).inputs[1].class).primitive == Some(Type::Boolean);
    calls.len() > asked && answer.is_some_and(is_question)
}

/// Each stub of several methods in turn gives way to a mock, unless it is the object under test.
pub fn mock_for_stub(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let is_long_stub = |(at, position): &(usize, usize)| {
        let step = &program.steps[*at];
        let maker = step.arguments[*position].step().and_then(|made| program.steps[made].member());
        maker.and_then(|id| catalog.stubs.get(&id)).is_some_and(|stub| stub.methods.len() > 1)
            && (*position > 0 || !step.has_receiver(catalog))
    };
    let (at, position) = arguments(program).filter(is_long_stub).nth(number)?;
    Some(Variant::of(with_new_mock(program, at, position, program.steps[at].input(position, catalog).class, catalog)))
}

/// A mock that the project is given for two things gives way to a new one: in the later place, or in the earlier if its stubs
/// belong to the later.
pub fn own_mock(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let is_given = |(at, position): &(usize, usize)| {
        let step = &program.steps[*at];
        step.member().is_some_and(|id| catalog.member(id).source.is_some())
            && (*position > 0 || !step.has_receiver(catalog))
    };
    let has_other_part = |place: &(usize, usize)| {
        let name = |(at, position): (usize, usize)| program.steps[at].input(position, catalog).name;
        let given = program.steps[place.0].arguments[place.1].step();
        let mock = given.filter(|made| *program.steps[*made].role(catalog) == Role::Mock);
        let mut places = mock.into_iter().flat_map(|mock| program.uses(mock)).filter(is_given);
        is_given(place) && places.any(|other| name(other) != name(*place))
    };
    let places: Vec<(usize, usize)> = arguments(program).filter(has_other_part).collect();
    let (at, position) = places.into_iter().rev().nth(number)?;
    Some(Variant::of(with_new_mock(program, at, position, program.steps[at].input(position, catalog).class, catalog)))
}

/// `program` with a new mock as one argument; `None` if the class gets no mocks.
pub fn with_new_mock(
    program: &Program,
    at: usize,
    position: usize,
    class: ClassId,
    catalog: &Catalog,
) -> Option<Program> {
    let mock = Step { action: Action::Use(catalog.mocks.maker_of(class)?), arguments: Vec::new(), made: Some(class) };
    Some(program.with_object(at, position, &Program { steps: vec![mock] }))
}

/// Each mock that has no stub in turn gives way to a real object of the project, if that is as short. The collaborators of the
/// object under test stay mocks together.
pub fn real_object(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    let is_mock = |at: &usize| *program.steps[*at].role(catalog) == Role::Mock;
    let mock = (0..program.steps.len()).filter(is_mock).nth(number)?;
    let is_use = |(at, position): &(usize, usize)| program.steps[*at].arguments[*position] == Argument::Result(mock);
    let [(user, position)] = arguments(program).filter(is_use).collect::<Vec<_>>()[..] else {
        return Some(Variant::Skip);
    };
    let step = &program.steps[user];
    let makes_subject = program.last_receiver(catalog).is_some() && program.steps.last()?.needs().next() == Some(user);
    if *step.role(catalog) != Role::Plain || (makes_subject && step.needs().filter(is_mock).count() > 1) {
        return Some(Variant::Skip);
    }
    let is_value = |recipe: &&Program| {
        // A constructor that takes nothing is most often a service's.
        let [only] = &recipe.steps[..] else { return false };
        let is_plain_constructor = only.member() == catalog.plain_constructor(only.static_type(catalog));
        only.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Main)
            && !(makes_subject && is_plain_constructor)
            && nulls(recipe) == 0
    };
    let classes = pool.subclasses(program.steps[mock].static_type(catalog), catalog);
    let recipes = classes.iter().flat_map(|class| pool.makers(*class)).filter(is_value);
    let shortest = recipes.min_by_key(|recipe| recipe.size(catalog));
    Some(Variant::of(shortest.map(|recipe| program.with_object(user, position, recipe))))
}

/// Each mock of a class that the project's tests do not mock, such as its settings, gives way to a real object.
pub fn real_for_unusual_mock(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    const CHOICES: usize = 4;
    let is_mock = |step: &Step| *step.role(catalog) == Role::Mock;
    let is_unusual = |step: &Step| is_mock(step) && catalog.mocks.is_unusual(step.static_type(catalog));
    let mock = (0..program.steps.len()).filter(|at| is_unusual(&program.steps[*at])).nth(number / CHOICES)?;
    // A class can hold its object under test in a field only if all its collaborators are mocks.
    if let Some(subject) = program.steps.last()?.receiver(catalog).map(|at| &program.steps[at])
        && subject.needs().any(|needed| needed == mock)
        && subject.arguments.len() > 1
        && subject.arguments.iter().all(|given| given.step().is_some_and(|at| is_mock(&program.steps[at])))
    {
        return Some(Variant::Skip);
    }
    let is_real = |recipe: &&Program| recipe.size(catalog) <= MAX_REAL_SIZE && !recipe.steps.iter().any(is_mock);
    let recipes = pool.makers(program.steps[mock].static_type(catalog));
    let Some(recipe) = recipes.iter().filter(is_real).nth(number % CHOICES) else { return Some(Variant::Skip) };
    let (longer, shift) = (program.after(recipe), recipe.steps.len());
    let steps = longer.steps.iter().map(|step| match step.role(catalog) {
        Role::Plain | Role::Injection => step.renumbered(|old| if old == mock + shift { shift - 1 } else { old }),
        _ => step.clone(),
    });
    // Its stubs go with it.
    Some(Variant::Try(Program { steps: steps.collect() }.only(|at| at != mock + shift)))
}

/// A second object of the class under test, with mocks of its own, gives way to the one that the test calls.
pub fn one_service_for_two(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (step, subject) = (program.steps.get(number)?, program.steps.last()?.receiver(catalog)?);
    let has_mock =
        |at: usize| (0..at).any(|mock| program.steps[mock].role(catalog).is_mock() && program.depends_on(at, mock));
    if number == subject || step.action != program.steps[subject].action || !has_mock(number) {
        return Some(Variant::Skip);
    }
    let one = program.with_uses_moved(number.max(subject), number.min(subject));
    Some(Variant::Try(one.without_orphans(program)))
}

/// Of two objects that are made alike for parameters of one name, the second gives way to the first.
pub fn one_object_for_two(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let step = program.steps.get(number)?;
    let name_of = |at: usize| {
        let (user, position) = *program.uses(at).first()?;
        Some(program.steps[user].input(position, catalog).name).filter(|name| !name.is_empty())
    };
    let is_same = |earlier: &usize| {
        program.steps[*earlier].action == step.action
            && name_of(*earlier).is_some_and(|name| Some(name) == name_of(number))
            && program.slice(*earlier, true, catalog) == program.slice(number, true, catalog)
    };
    let is_own = catalog.class(step.static_type(catalog)).origin == Origin::Main && !step.arguments.is_empty();
    let first = (0..number).filter(|_| is_own).find(is_same);
    Some(Variant::of(first.map(|first| program.with_uses_moved(number, first).without_orphans(program))))
}
