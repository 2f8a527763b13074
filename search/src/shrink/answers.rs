//! Makes a mock answer as the real thing would: with another entity for another key, and with one that has that key.

mod freeing;
mod leaks;
mod on_the_way;
mod sources;

pub use leaks::fill_what_message_shows;
pub use on_the_way::{
    answer_before_saving, answer_lookups_on_the_way, answer_saves_with_their_entity, find_instead_of_saving,
};
pub use sources::name_arguments_of_stubs;

use super::plain_values::{Ordinary, plain_object, values};
use super::{Judge, ordinary};
use crate::catalog::{Catalog, ClassId, Input, Origin, STRING, Scope};
use crate::goal::PropertyRead;
use crate::mocks::{Answer, Collaboration, Role};
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::win::Win;
use freeing::with_key_freed;
use throwline_analysis::words::{after_by, capitalized, decapitalized, is_among, joined, last_name, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const MAX_CALLS: usize = 3;
const MAX_KEYS: usize = 2;

/// Each pair of a stubbed method's position among the winner's calls, and of one of its calls.
fn stubbed_calls(judge: &dyn Judge) -> Vec<(usize, usize)> {
    (0..judge.winner().calls.len()).flat_map(|method| (0..MAX_CALLS).map(move |turn| (method, turn))).collect()
}

/// Where two lookups with different keys get one entity, the later gets its own.
pub fn answer_each_call_apart(judge: &mut dyn Judge) -> Result<()> {
    for (method, turn) in stubbed_calls(judge) {
        let Some(call) = judge.winner().calls.get(method) else { break };
        let programs = with_own_entity(&judge.winner().program, call, turn, judge.knowledge());
        judge.takes_first_of(programs.unwrap_or_default())?;
    }
    Ok(())
}

/// Where two different methods answer with one entity of which nothing is asked, as the current user and a looked-up employee,
/// the later gets its own.
pub fn give_each_role_its_entity(judge: &mut dyn Judge) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let stubs: Vec<usize> =
        (0..program.steps.len()).filter(|at| matches!(program.steps[*at].role(catalog), Role::Answer(_))).collect();
    let mut programs = Vec::new();
    for (number, stub) in stubs.iter().enumerate() {
        let Some(entity) = entity_of(&program, *stub, catalog) else { continue };
        let is_bare = program.steps[entity].arguments.is_empty()
            && making_steps(&program, entity, program.steps.len(), catalog) == [entity];
        let shares_it = |earlier: &usize| {
            program.steps[*earlier].action != program.steps[*stub].action
                && entity_of(&program, *earlier, catalog) == Some(entity)
        };
        if is_bare && stubs[..number].iter().any(shares_it) {
            programs.extend(with_other_entity(&program, *stub, false, entity, (catalog, pool)).unwrap_or_default());
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

/// Gives the entity that `findByEmail("a")` finds the email `"a"`, and both its keys to one that `findByIdAndOwnerId` finds.
pub fn agree_with_lookups(judge: &mut dyn Judge) -> Result<()> {
    let keys =
        stubbed_calls(judge).into_iter().flat_map(|(method, turn)| (0..MAX_KEYS).map(move |key| (method, turn, key)));
    for (method, turn, key) in keys {
        let Some(call) = judge.winner().calls.get(method) else { break };
        let old = judge.program();
        let Some(changed) = with_key(&old, call, turn, key, judge.catalog()).filter(|changed| *changed != old) else {
            continue;
        };
        let freed = with_key_freed(&old, call, turn, key, judge.catalog());
        // A helper of the test's class may have set that key already.
        if let Some((asking, key)) = asking_before_new_setter(&old, &changed, judge.catalog())
            && judge.result_of(asking)?.map(Argument::Literal) == Some(key)
        {
            continue;
        }
        let swapped = with_key_swapped(&old, &changed);
        if !judge.takes_first_of([changed].into_iter().chain(swapped).collect())?
            && judge.takes_first_of(Vec::from_iter(freed))?
            && let Some(call) = judge.winner().calls.get(method)
        {
            let agreeing = with_key(&judge.program(), call, turn, key, judge.catalog());
            judge.takes_first_of(Vec::from_iter(agreeing))?;
        }
    }
    Ok(())
}

/// Where `changed` gives an entity a key that another has, and the two have to differ: the other gets the entity's old key.
fn with_key_swapped(old: &Program, changed: &Program) -> Option<Program> {
    let at = old.steps.iter().zip(&changed.steps).position(|(old, new)| old != new)?;
    let ([_, own], [_, key]) = (&old.steps[at].arguments[..], &changed.steps[at].arguments[..]) else { return None };
    let has_key = |other: &usize| {
        let step = &old.steps[*other];
        *other != at && step.action == old.steps[at].action && step.arguments[1] == *key
    };
    let is_replaced = old.steps.len() == changed.steps.len() && own.step().is_none();
    Some(changed.with((0..old.steps.len()).find(has_key).filter(|_| is_replaced)?, 1, own.clone()))
}

/// Where `changed` has one more setter than `old`: a program that reads the property just before that, and the value that is set.
fn asking_before_new_setter(old: &Program, changed: &Program, catalog: &Catalog) -> Option<(Program, Argument)> {
    let at = old
        .steps
        .iter()
        .zip(&changed.steps)
        .position(|(old, new)| old != new)
        .filter(|_| changed.steps.len() > old.steps.len())?;
    let (setter, [entity, value]) = (catalog.member(changed.steps[at].member()?), &changed.steps[at].arguments[..])
    else {
        return None;
    };
    let getter = catalog.member_named(&format!(
        "{}#get{}()",
        catalog.class(setter.owner).name,
        setter.name.strip_prefix("set")?
    ))?;
    let mut steps = old.steps[..at].to_vec();
    steps.push(Step::of(getter, vec![entity.clone()]));
    Some((Program { steps }, value.clone()))
}

/// A mock without a stub answers `null` or zero. Where the code hands that on to another mock, it gets a real answer, so
/// that no stub is for a `null` behind `any()`.
pub fn answer_what_is_handed_on(judge: &mut dyn Judge) -> Result<()> {
    lessen(vague_calls, with_one_more_answer, judge)
}

fn with_one_more_answer(judge: &dyn Judge) -> Vec<Program> {
    let Win { program, calls, .. } = judge.winner();
    let mut answered = Vec::new();
    for call in calls.iter().filter(|call| call.lacks_stub(program)) {
        for value in real_answers(call, judge.knowledge()) {
            answered.extend(call.with_answer(program, &value));
        }
    }
    answered
}

/// Takes the first of the `longer` programs that has fewer `faults`, again and again.
fn lessen(
    faults: impl Fn(&Win, &Catalog) -> usize,
    longer: impl Fn(&dyn Judge) -> Vec<Program>,
    judge: &mut dyn Judge,
) -> Result<()> {
    for _ in 0..MAX_CALLS {
        let (program, before) = (judge.program(), faults(judge.winner(), judge.catalog()));
        if before == 0 {
            break;
        }
        let mut has_helped = false;
        for changed in longer(judge) {
            has_helped = judge.still_wins_whole(changed)?.is_some() && faults(judge.winner(), judge.catalog()) < before;
            if has_helped {
                break;
            }
        }
        if !has_helped {
            judge.still_wins_whole(program)?;
            break;
        }
    }
    Ok(())
}

/// Where the code asks a mock about a property that was never set, such as the id of a fixture's entity, the test sets it.
pub fn set_what_is_looked_up(reads: &[PropertyRead], judge: &mut dyn Judge) -> Result<()> {
    // A fixture's random id has no literal, but a stub can ask its getter.
    let before = judge.winner().clone();
    name_arguments_of_stubs(judge)?;
    let is_named = vague_calls(judge.winner(), judge.catalog()) == 0;
    judge.go_back_to(before);
    if is_named {
        return Ok(());
    }
    lessen(vague_calls, |judge| with_one_more_property(&judge.winner().program, reads, judge.catalog()), judge)
}

/// `program` with each setter for what the code `reads`, on one of the test's objects or on one that such an object holds.
fn with_one_more_property(program: &Program, reads: &[PropertyRead], catalog: &Catalog) -> Vec<Program> {
    let accessors = |class: ClassId, verb: &str, inputs: usize| {
        let mut members = catalog.calls_on(class).to_vec();
        members.retain(|id| {
            let member = catalog.member(*id);
            let is_read = |read: &PropertyRead| member.name == format!("{verb}{}", capitalized(&read.name));
            member.inputs.len() == inputs && member.scope == Scope::Anywhere && reads.iter().any(is_read)
        });
        members
    };
    let last = program.steps.len() - 1;
    // Each holder is the steps that get it, its number and its class.
    let (mut own, mut held) = (Vec::new(), Vec::new());
    for (at, step) in program.steps[..last].iter().enumerate() {
        let is_shared = catalog.mocks.constants.iter().any(|(_, field)| step.member() == Some(*field));
        let Some(class) = step.made.filter(|class| catalog.class(*class).origin == Origin::Main) else { continue };
        if !is_shared && !step.role(catalog).is_mock() && program.steps[last].receiver(catalog) != Some(at) {
            own.push((Vec::new(), at, class));
            for getter in accessors(class, "get", 1) {
                held.push((vec![Step::of(getter, vec![Argument::Result(at)])], last, catalog.member(getter).result));
            }
        }
    }
    let mut programs = Vec::new();
    for (getting, holder, class) in own.into_iter().chain(held) {
        for setter in accessors(class, "set", 2) {
            let mut steps = getting.clone();
            let value = match values(&catalog.member(setter).inputs[1], catalog).into_iter().next() {
                Some(Ordinary::Literal(literal)) => Argument::Literal(literal),
                Some(Ordinary::Made(step)) => {
                    steps.push(step);
                    Argument::Result(last + steps.len() - 1)
                }
                None => continue,
            };
            steps.push(Step::of(setter, vec![Argument::Result(holder), value]));
            programs.push(program.with_steps_at(last, steps));
        }
    }
    programs
}

/// Where the code reads a text from a mock last, an id or the current user, the test says which, and does not leave it `null` unseen.
pub fn answer_getters(judge: &mut dyn Judge) -> Result<()> {
    for number in 0..judge.winner().calls.len() {
        let Win { program, calls, .. } = judge.winner();
        let Some(call) = calls.get(number).filter(|call| call.lacks_stub(program)) else { continue };
        let Some(answer) = call.answer.map(|id| judge.catalog().member(id)) else { continue };
        let Role::Answer(method) = &answer.role else { continue };
        let is_last = Collaboration::latest(calls).is_some_and(|latest| latest.order == call.order);
        let is_getter = method.name.starts_with("get") && method.parameters.is_empty();
        if is_getter && answer.inputs[1].class == STRING && (is_last || method.name.ends_with("Id")) {
            let [usual, ..] = ordinary::texts(&answer.inputs[1].name);
            let stated = [Literal::Text(usual.into()), Literal::Null]
                .map(|text| call.with_answer(program, &Answer::Literal(text)));
            judge.takes_first_of(stated.into_iter().flatten().collect())?;
        } else if is_getter && words_of(&method.name).iter().any(|word| is_among("authenticated current logged", word))
        {
            let users = real_answers(call, judge.knowledge());
            judge.takes_first_of(users.iter().filter_map(|user| call.with_answer(program, user)).collect())?;
        }
    }
    Ok(())
}

/// How many of the calls that a test may stub have a zero among their arguments, or one that it cannot name.
pub(super) fn vague_calls(win: &Win, catalog: &Catalog) -> usize {
    let is_zero =
        |argument: &Argument| matches!(argument, Argument::Literal(Literal::Primitive(Type::Int | Type::Long, 0)));
    let is_vague = |call: &&Collaboration| call.arguments.as_ref().is_none_or(|all| all.iter().flatten().any(is_zero));
    // A call on the way that gets no stub does not show in the test.
    let last = Collaboration::latest(&win.calls).map(|call| call.order);
    let shows = |call: &&Collaboration| call.is_stubbed(&win.program) || Some(call.order) == last;
    win.calls.iter().filter(is_vague).filter(shows).filter(|call| call.may_decide(&win.program, catalog)).count()
}

/// What a person would have the mock answer: a literal, or a program that ends in an object.
fn real_answers(call: &Collaboration, (catalog, pool): (&Catalog, &Pool)) -> Vec<Answer> {
    let Some(wanted) = call.answer.map(|id| &catalog.member(id).inputs[1]) else { return Vec::new() };
    // A `long` that one mock gives and another takes is an id.
    let is_long = catalog.class(wanted.class).primitive == Some(Type::Long);
    let wanted = &if is_long { Input { name: "id".into(), ..wanted.clone() } } else { wanted.clone() };
    let plain = values(wanted, catalog).into_iter().take(2).map(|value| match value {
        Ordinary::Literal(literal) => Answer::Literal(literal),
        Ordinary::Made(step) => Answer::Made(Program { steps: vec![step] }),
    });
    let is_entity = catalog.class(wanted.class).origin == Origin::Main;
    let known = pool.makers(wanted.class).first().cloned().filter(|recipe| is_entity && super::nulls(recipe) == 0);
    let mock = catalog.mocks.maker_of(wanted.class).map(|maker| Program { steps: vec![Step::of(maker, Vec::new())] });
    plain.chain(plain_object(wanted.class, catalog).or(known).or(mock).map(Answer::Made)).collect()
}

/// The step that makes the project's object which a stub answers with, even inside an `Optional`.
pub(super) fn entity_of(program: &Program, stub: usize, catalog: &Catalog) -> Option<usize> {
    let mut at = program.steps[stub].arguments[1].step()?;
    if &*catalog.class(program.steps[at].static_type(catalog)).name == "java.util.Optional" {
        at = program.steps[at].arguments.first()?.step()?;
    }
    let step = &program.steps[at];
    let is_entity = catalog.class(step.static_type(catalog)).origin == Origin::Main && !step.role(catalog).is_mock();
    if is_entity { Some(at) } else { None }
}

fn with_own_entity(
    program: &Program,
    call: &Collaboration,
    turn: usize,
    (catalog, pool): (&Catalog, &Pool),
) -> Option<Vec<Program>> {
    let (keys, stubs) = (call.arguments.as_ref()?, call.answering_steps(program));
    let stub = *stubs.get(turn).or(stubs.last().filter(|_| turn == stubs.len()))?;
    let (key, entity) = (keys.get(turn)?, entity_of(program, stub, catalog)?);
    let shares_it =
        |earlier: usize| keys[earlier] != *key && entity_of(program, stubs[earlier], catalog) == Some(entity);
    if !(0..turn).any(shares_it) {
        return None;
    }
    // A call that had no answer of its own gets a stub after the last.
    with_other_entity(program, stub, turn == stubs.len(), entity, (catalog, pool))
}

/// `program` with a stub that answers with a second object like `entity`. That is `stub` itself, unless it `is_new`.
fn with_other_entity(
    program: &Program,
    stub: usize,
    is_new: bool,
    entity: usize,
    (catalog, pool): (&Catalog, &Pool),
) -> Option<Vec<Program>> {
    let at = stub + usize::from(is_new);
    let answer = program.steps[stub].arguments[1].step()?;
    let mut programs = Vec::new();
    for (mut steps, mut other) in other_entities(program, entity, at, catalog, pool) {
        if answer != entity {
            steps.push(program.steps[answer].renumbered(|_| other));
            other = at + steps.len() - 1;
        }
        let own_stub = at + steps.len();
        if is_new {
            steps.push(program.steps[stub].clone());
        }
        let longer = program.with_steps_at(at, steps);
        programs.push(longer.with(own_stub, 1, Argument::Result(other)).without_orphans(&longer));
    }
    Some(programs)
}

/// Ways to get a second object like `entity`: the steps, numbered to stand at `at`, and the number of the one that gives it.
fn other_entities(
    program: &Program,
    entity: usize,
    at: usize,
    catalog: &Catalog,
    pool: &Pool,
) -> Vec<(Vec<Step>, usize)> {
    let step = &program.steps[entity];
    if let Role::FixtureField { .. } = step.role(catalog) {
        let own = step.member().map(|id| catalog.member(id));
        let mut others = Vec::new();
        for (_, field) in &catalog.mocks.fixture_fields {
            let other = catalog.member(*field);
            let is_alike = own.is_some_and(|own| (own.owner, own.result) == (other.owner, other.result));
            if is_alike && program.steps.iter().all(|used| used.member() != Some(*field)) {
                others.push((vec![Step { action: Action::Use(*field), ..step.clone() }], at));
            }
        }
        for recipe in pool.makers(step.static_type(catalog)) {
            let steps = recipe.steps.iter().map(|step| step.renumbered(|old| old + at));
            others.push((steps.collect(), at + recipe.steps.len() - 1));
        }
        return others;
    }
    let originals = making_steps(program, entity, at, catalog);
    let new_number = |old: usize| originals.iter().position(|original| *original == old).map_or(old, |copy| at + copy);
    vec![(
        originals.iter().map(|original| program.steps[*original].renumbered(new_number)).collect(),
        new_number(entity),
    )]
}

/// The steps before `end` that make an object and set it up, with the chain of its builder.
fn making_steps(program: &Program, object: usize, end: usize, catalog: &Catalog) -> Vec<usize> {
    let receiver_of =
        |at: &usize| program.steps[*at].receiver(catalog).filter(|_| *program.steps[*at].role(catalog) == Role::Plain);
    let mut steps: Vec<usize> = std::iter::successors(Some(object), receiver_of).collect();
    for at in 0..end {
        let is_call = program.steps[at].receiver(catalog).is_some_and(|receiver| steps.contains(&receiver));
        if is_call && !steps.contains(&at) {
            steps.push(at);
        }
    }
    steps.sort_unstable();
    steps
}

/// `number` is the position of the key among the lookup's arguments.
fn with_key(program: &Program, call: &Collaboration, turn: usize, number: usize, catalog: &Catalog) -> Option<Program> {
    let stub = *call.answering_steps(program).get(turn)?;
    let Role::Answer(method) = program.steps[stub].role(catalog) else { return None };
    let (key, key_class) = (call.arguments.as_ref()?.get(turn)?.get(number)?, method.parameters.get(number)?);
    let words = words_of(&method.name.replace("IgnoreCase", ""));
    let properties: Vec<&[String]> = after_by(&words)?.split(|word| word == "and").collect();
    if properties.len() != method.parameters.len() {
        return None;
    }
    let entity = entity_of(program, stub, catalog)
        .filter(|at| !matches!(program.steps[*at].role(catalog), Role::FixtureField { .. }))?;
    let mut property = decapitalized(&joined(properties[number]));
    // A `Book` may call its id `bookId`.
    let class = program.steps[entity].static_type(catalog);
    let long_id = format!("{}Id", last_name(&catalog.class(class).name));
    let has = |name: &str| catalog.calls_on(class).iter().any(|id| catalog.member(*id).name == format!("get{name}"));
    if property == "id" && !has("Id") && has(&long_id) {
        property = decapitalized(&long_id);
    }
    let fits = |input: &Input| catalog.is_a(*key_class, input.class);
    let is_ready_at = |at: usize| key.step().is_none_or(|made| made < at);

    // A `Trainee` that is found by a username has that in its `User`.
    let own_steps = making_steps(program, entity, stub, catalog);
    let held = own_steps.iter().flat_map(|at| program.steps[*at].needs()).filter(|at| !own_steps.contains(at));
    let is_new = |at: &usize| *program.steps[*at].role(catalog) == Role::Plain;
    let mut steps = Vec::new();
    if property != "id" && !has(&capitalized(&property)) {
        steps.extend(held.filter(is_new).flat_map(|at| making_steps(program, at, stub, catalog)));
    }
    steps.extend(&own_steps);
    for at in steps.into_iter().rev() {
        let Some(member) = program.steps[at].member().map(|id| catalog.member(id)) else { continue };
        let is_link = member.name == property && member.inputs.len() == 2;
        let holds_key = |position: &usize| {
            let input = &member.inputs[*position];
            fits(input) && (*input.name == *property || (is_link && *position == 1))
        };
        if let Some(position) = (0..member.inputs.len()).find(holds_key) {
            return is_ready_at(at).then(|| program.with(at, position, key.clone()).without_orphans(program));
        }
    }
    let setters = catalog.calls_on(program.steps[entity].static_type(catalog));
    let setter = setters.iter().find(|id| {
        let member = catalog.member(**id);
        member.name == format!("set{}", capitalized(&property)) && matches!(member.parameters(), [input] if fits(input))
    })?;
    let step = Step::of(*setter, vec![Argument::Result(entity), key.clone()]);
    is_ready_at(entity + 1).then(|| program.with_steps_at(entity + 1, vec![step]))
}
