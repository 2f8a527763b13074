//! What a reader would stumble over in a finished test, although it has no part in the throw.

use crate::catalog::{Catalog, Kind, OBJECT, Origin};
use crate::goal::Goal;
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Argument, Program, Step, entry_of};
use crate::shrink::{self, is_marked};
use crate::values::ordinary;
use crate::win::Win;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Two things of one kind differ in these.
const ROLES: &str = "buyer from new old other receiver recipient seller sender source target to";
/// A blemish that weakens the test itself counts as so many.
const SERIOUS: usize = 3;
/// A small number needs no explanation.
const MAX_PLAIN_NUMBER: i64 = 10;

pub(super) fn blemishes(win: &Win, goal: &Goal, catalog: &Catalog, pool: &Pool) -> usize {
    let program = &win.program;
    let (mut odd_values, mut count) = (0_usize, 0);
    for (at, position, literal) in program.literals() {
        let step = &program.steps[at];
        match literal {
            Literal::Text(text) if text.trim().is_empty() => odd_values += 1,
            Literal::Text(text) => count += usize::from(is_noise(text, step, position, catalog, pool)),
            Literal::Null => odd_values += 1,
            _ => odd_values += usize::from(is_odd_number(literal, step, position, goal, catalog, pool)),
        }
    }
    // One odd value is most often the fault itself.
    count += odd_values.saturating_sub(1);
    for step in &program.steps {
        count += needless_subclasses(step, program, catalog);
    }
    // Whether the JDK's own fields can be read depends on how the JVM was started.
    let needs_closed_module = win
        .thrown
        .iter()
        .flat_map(|thrown| &thrown.classes)
        .any(|class| class.ends_with("InaccessibleObjectException"));
    count
        + SERIOUS * (usize::from(needs_closed_module) + usize::from(goal.misses_limit(win.tests_skipped)))
        + SERIOUS * usize::from(fakes_own_throw(win, goal, catalog))
        + usize::from(win.is_in_side_class)
        + win.calls.iter().filter_map(|call| shrink::contradicted_id(call, program, catalog)).count()
        + shared_answers(win, catalog)
        + swapped_roles(program, catalog)
        + roundabout_inputs(program, catalog)
        + usize::from(calls_through_library(program, catalog))
}

/// Whether a mock throws what the method's own `try` block would, for a handler that replaces that exception. No other test
/// can then show when the block throws it.
fn fakes_own_throw(win: &Win, goal: &Goal, catalog: &Catalog) -> bool {
    let mut faked = win.program.steps.iter().filter_map(|step| shrink::undeclared_failure(step, catalog));
    !win.keeps_caught && faked.any(|class| goal.thrown_earlier.iter().any(|own| own == class))
}

/// Whether only the search could have put this text in this place.
fn is_noise(text: &str, step: &Step, position: usize, catalog: &Catalog, pool: &Pool) -> bool {
    let (literal, name) = (Literal::Text(text.into()), step.input(position, catalog).name);
    let is_example = step.member().is_some_and(|id| {
        pool.examples(id, position).contains(&literal)
            || pool.usual_texts(&name, catalog.member(id).owner).iter().any(|(_, usual)| **usual == *text)
    });
    let is_chosen = text.len() > 1 && shrink::choices(step, position, catalog).contains(&literal);
    // A test that passes quotes is about escaping them.
    if (is_example && !text.contains('"'))
        || is_chosen
        || is_marked(text)
        || ordinary::lifelike_text(&name) == Some(text)
    {
        return false;
    }
    let has_word = text.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 2 && !word.contains("aaa"));
    // A sentence is one of the code's own messages, which the search has drawn from its constants.
    let is_sentence = text.split(' ').count() > 3;
    !has_word || is_sentence || text.contains(|c: char| c.is_control() || c == '"')
}

fn is_odd_number(literal: &Literal, step: &Step, position: usize, goal: &Goal, catalog: &Catalog, pool: &Pool) -> bool {
    let Some(number) = literal.as_integer() else { return false };
    let is_known = goal.dictionary.numbers.iter().any(|limit| limit.abs_diff(number) <= 1)
        || step.member().is_some_and(|id| pool.examples(id, position).contains(literal))
        || shrink::choices(step, position, catalog).contains(literal);
    let is_number = !matches!(literal, Literal::Primitive(Type::Boolean | Type::Byte | Type::Char, _));
    is_number && (number < 0 || (number > MAX_PLAIN_NUMBER && !is_known))
}

/// The arguments that are of a subclass, where the class that is asked for could be made itself.
fn needless_subclasses(step: &Step, program: &Program, catalog: &Catalog) -> usize {
    let mut count = 0;
    for (position, argument) in step.arguments.iter().enumerate().skip(usize::from(step.has_receiver(catalog))) {
        let input = step.input(position, catalog);
        let (wanted, given) = match (argument.step(), &input.arguments[..]) {
            (Some(made), [element]) => (element.class, unwrapped(made, program, catalog)),
            (Some(made), _) => (input.class, made),
            (None, _) => continue,
        };
        let given = program.steps[given].static_type(catalog);
        count +=
            usize::from(given != wanted && catalog.is_a(given, wanted) && catalog.plain_constructor(wanted).is_some());
    }
    count
}

/// The step whose object this one puts into an `Optional` or a list, or else this one.
fn unwrapped(at: usize, program: &Program, catalog: &Catalog) -> usize {
    let step = &program.steps[at];
    let is_of_jdk = step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Jdk);
    match step.arguments[..] {
        [Argument::Result(inner)] if is_of_jdk && step.input(0, catalog).class == OBJECT => inner,
        _ => at,
    }
}

/// The lookups that find one and the same entity for two different keys.
fn shared_answers(win: &Win, catalog: &Catalog) -> usize {
    let (program, mut count) = (&win.program, 0);
    for call in win.calls.iter() {
        let answers = call.answering_steps(program);
        let (Some(keys), false) = (&call.arguments, answers.is_empty()) else { continue };
        let entity = |turn: usize| {
            let answer = program.steps[answers[turn.min(answers.len() - 1)]].arguments[1].step()?;
            let made = unwrapped(answer, program, catalog);
            Some(made).filter(|_| catalog.class(program.steps[made].static_type(catalog)).origin == Origin::Main)
        };
        for later in 1..keys.len() {
            let is_shared = |earlier: usize| keys[earlier] != keys[later] && entity(earlier) == entity(later);
            count += usize::from(entity(later).is_some() && (0..later).any(is_shared));
        }
    }
    count
}

/// The test class's fields that play another part than their names say: a `receiver` that is passed as the sender, or that a
/// mock finds for the sender's address.
fn swapped_roles(program: &Program, catalog: &Catalog) -> usize {
    let Some(last) = program.steps.last() else { return 0 };
    let role_of = |name: &str| words_of(name).into_iter().find(|word| is_among(ROLES, word));
    let role_of_field = |at: usize| {
        let member = catalog.member(program.steps[at].member()?);
        if member.role == (Role::FixtureField { is_mock: false }) { role_of(&member.name) } else { None }
    };
    let roles: Vec<Option<String>> =
        (0..last.arguments.len()).map(|at| role_of(&last.input(at, catalog).name)).collect();
    let mut count = 0;
    for (argument, wanted) in last.arguments.iter().zip(&roles) {
        let own = argument.step().and_then(role_of_field);
        count += usize::from(own.is_some() && wanted.is_some() && own != *wanted);
    }
    // Lookups follow the order of the parameters, so the first answer belongs to the first role.
    let first_answer = program.steps.iter().find(|step| matches!(step.role(catalog), Role::Answer(_)));
    let found = first_answer.and_then(|step| role_of_field(unwrapped(step.arguments[1].step()?, program, catalog)));
    count + usize::from(found.is_some() && roles.iter().flatten().skip(1).any(|later| Some(later) == found.as_ref()))
}

/// The inputs that a mapper or the object under test has to make first, where `new` would show what they are, and the builders
/// that make two objects.
fn roundabout_inputs(program: &Program, catalog: &Catalog) -> usize {
    let subject = program.steps.last().and_then(|last| last.receiver(catalog));
    let mut count = 0;
    for (at, step) in program.steps.iter().enumerate() {
        let Some(member) = step.member().map(|id| catalog.member(id)) else { continue };
        let (users, is_own) = (program.uses(at).len(), catalog.class(member.owner).origin == Origin::Main);
        let is_from_subject = subject.is_some() && step.receiver(catalog) == subject;
        let is_mapped =
            is_own && member.kind == Kind::Method && !member.has_receiver() && step.needs().next().is_some();
        let is_bean = member.result != member.owner && catalog.plain_constructor(member.result).is_some();
        count += usize::from(users > 0 && is_bean && (is_from_subject || is_mapped));
        count += usize::from(users > 1 && catalog.is_builder(member.result) && Some(at) != subject);
    }
    count
}

/// Whether the last call is written as one of a library's interface, and so needs a cast that the project's own method does not.
fn calls_through_library(program: &Program, catalog: &Catalog) -> bool {
    let Some(last) = program.steps.last().and_then(Step::member).map(|id| catalog.member(id)) else { return false };
    last.kind == Kind::Method
        && catalog.class(last.owner).origin == Origin::Library
        && last.info.parameters.iter().any(|parameter| parameter.is_variable)
        && entry_of(program, catalog).is_some()
}
