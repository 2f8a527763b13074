//! The single changes to a passing test that could make it fire a throw. They come from a program that does.

use crate::catalog::{Catalog, Input, Origin};
use crate::mocks::{Answer, Role};
use crate::program::{Argument, Program, Step};
use crate::shrink::arguments;
use crate::shrink::contrast::{Edit, edited, is_empty_holder};
use crate::shrink::ids::thing_of;
use throwline_analysis::words::capitalized;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Past most limits.
pub(super) const LARGE: i64 = 123_456;

/// `test` with one thing as `winner` has it, the likeliest first: a stub, then a value, then a property that the test leaves
/// alone. Last come those that lack one call of the test.
pub(super) fn toward(winner: &Program, test: &Program, catalog: &Catalog) -> Vec<Program> {
    let (mut stubs, mut values, mut large_values, mut setters) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // What decides a throw most often stands late in its test.
    for (at, position) in arguments(winner).collect::<Vec<_>>().into_iter().rev() {
        let step = &winner.steps[at];
        let Some(member) = step.member().map(|id| catalog.member(id)) else { continue };
        if position == 0 && member.has_receiver() {
            continue;
        }
        let value = match &step.arguments[position] {
            Argument::Literal(literal) => Answer::Literal(literal.clone()),
            Argument::Result(made) => Answer::Made(winner.slice(*made, true, catalog)),
        };
        if member.role.is_stub() {
            stubs.extend(with_stub(test, winner, step, &value, catalog));
        } else if catalog.class(member.owner).origin != Origin::Jdk {
            let input = step.input(position, catalog);
            values.extend(with_value(test, &input, &value, catalog));
            if let Some(large) = far_too_large(&value).filter(|_| thing_of(&input.name, member, catalog).is_none()) {
                large_values.extend(with_value(test, &input, &large, catalog));
            }
            setters.extend(with_setter(test, step, &input, &value, catalog));
        }
    }
    let is_call_for_effect = |at: &usize| test.uses(*at).is_empty() && *test.steps[*at].role(catalog) == Role::Plain;
    let shorter = (0..test.steps.len() - 1).filter(is_call_for_effect).map(|at| test.without(at, catalog));
    let mut changed: Vec<Program> = Vec::new();
    for program in stubs.into_iter().chain(values).chain(large_values).chain(setters).chain(shorter) {
        let program = program.with_one_fixture(catalog);
        if program != *test && !changed.contains(&program) {
            changed.push(program);
        }
    }
    changed
}

/// The test's own objects may have another limit than the winner's. A later pass brings the number down to that.
fn far_too_large(value: &Answer) -> Option<Answer> {
    match value {
        Answer::Literal(own @ Literal::Primitive(ty @ (Type::Int | Type::Long), _)) if own.as_integer()? > 0 => {
            Some(Answer::Literal(Literal::number(ty, LARGE)))
        }
        // Such as `new BigDecimal("10.01")`.
        Answer::Made(recipe) => match &recipe.steps[..] {
            [Step { arguments, .. }] if matches!(&arguments[..], [Argument::Literal(Literal::Text(text))] if text.parse::<f64>().is_ok()) => {
                Some(Answer::Made(recipe.with(0, 0, Argument::Literal(Literal::Text(LARGE.to_string().into())))))
            }
            _ => None,
        },
        Answer::Literal(_) => None,
    }
}

/// Whether the value can take the place of the test's own without replacing one of its objects by a made-up one.
fn can_replace(value: &Answer, own: &Argument, test: &Program, catalog: &Catalog) -> bool {
    let is_nothing = match own {
        Argument::Literal(literal) => *literal == Literal::Null,
        Argument::Result(made) => is_empty_holder(&test.steps[*made], catalog),
    };
    is_nothing || is_plain(value, catalog)
}

/// Whether it is made of nothing but literals, constants and the JDK's classes.
fn is_plain(value: &Answer, catalog: &Catalog) -> bool {
    let Answer::Made(recipe) = value else { return true };
    let mut members = recipe.steps.iter().filter_map(Step::member).map(|id| catalog.member(id));
    members.all(|member| member.is_constant() || catalog.class(member.owner).origin == Origin::Jdk)
}

/// With `value` for each argument in turn that has the name and the class of `input`.
fn with_value(test: &Program, input: &Input, value: &Answer, catalog: &Catalog) -> Vec<Program> {
    let mut changed = Vec::new();
    for (step, position) in arguments(test) {
        let (user, own) = (&test.steps[step], test.steps[step].input(position, catalog));
        let is_receiver = position == 0 && user.has_receiver(catalog);
        if (own.class, &own.name) == (input.class, &input.name)
            && !is_receiver
            && !user.role(catalog).is_stub()
            && can_replace(value, &user.arguments[position], test, catalog)
        {
            changed.push(edited(test, &[Edit { step, position, value: value.clone() }]));
        }
    }
    changed
}

/// With one more setter on each object in turn that is like the one to which `source` gives the value.
fn with_setter(test: &Program, source: &Step, input: &Input, value: &Answer, catalog: &Catalog) -> Vec<Program> {
    let Some(source) = source.member().map(|id| catalog.member(id)) else { return Vec::new() };
    let last = test.steps.len() - 1;
    let mut changed = Vec::new();
    for (object, step) in test.steps[..last].iter().enumerate().filter(|(_, step)| !step.role(catalog).is_mock()) {
        let class = step.static_type(catalog);
        let (own_name, given_to) = (&catalog.class(class).name, [source.owner, source.result]);
        // A builder is named after what it builds.
        let is_alike = given_to.iter().any(|other| {
            catalog.is_a(class, *other) || catalog.class(*other).name.starts_with(&format!("{own_name}$"))
        });
        let is_link = step.receiver(catalog).is_some_and(|own| test.steps[own].static_type(catalog) == class);
        let is_shared = catalog.mocks.constants.iter().any(|(_, field)| step.member() == Some(*field));
        if !is_alike || is_link || is_shared || catalog.class(class).origin != Origin::Main {
            continue;
        }
        let is_builder = catalog.is_builder(class);
        let name = if is_builder { input.name.to_string() } else { format!("set{}", capitalized(&input.name)) };
        let calls = catalog.calls_on(class);
        let injections = catalog.mocks.injections.iter().filter(|id| catalog.member(**id).name == *input.name);
        let mut setters = calls.iter().filter(|id| catalog.member(**id).name == name).chain(injections).copied();
        let takes_it = |id: &_| {
            let member = catalog.member(*id);
            catalog.is_a(class, member.owner) && matches!(member.parameters(), [own] if own.class == input.class)
        };
        if let Some(setter) = setters.find(takes_it).filter(|id| {
            test.steps.iter().all(|other| other.member() != Some(*id) || other.receiver(catalog) != Some(object))
        }) {
            let at = if is_builder { object + 1 } else { last };
            changed.push(with_call(test, at, Step::of(setter, vec![Argument::Result(object)]), value));
        }
    }
    changed
}

/// With `call` before step `at`, and `value` as its last argument.
fn with_call(test: &Program, at: usize, mut call: Step, value: &Answer) -> Program {
    let position = call.arguments.len();
    call.arguments.push(Argument::Literal(Literal::Null));
    edited(&test.with_steps_at(at, vec![call]), &[Edit { step: at, position, value: value.clone() }])
}

/// With `stub` of the winner: in the place of each of the test's own for that method, or else as a new one.
fn with_stub(test: &Program, winner: &Program, stub: &Step, value: &Answer, catalog: &Catalog) -> Vec<Program> {
    let mut changed = Vec::new();
    for (at, own) in test.steps.iter().enumerate().filter(|(_, own)| own.action == stub.action) {
        if can_replace(value, &own.arguments[1], test, catalog) {
            changed.push(edited(test, &[Edit { step: at, position: 1, value: value.clone() }]));
        }
    }
    let (Some(member), Some(mock)) = (stub.member(), stub.receiver(catalog)) else { return changed };
    if test.steps.iter().any(|own| own.action == stub.action) {
        return changed;
    }
    // A call cannot both answer and fail.
    let is_of_method = |own: &Step| match (own.role(catalog), stub.role(catalog)) {
        (Role::Answer(answered), Role::Failure(failed)) => {
            answered == failed && own.member().map(|id| catalog.member(id).owner) == Some(catalog.member(member).owner)
        }
        _ => false,
    };
    let mut longer = test.only(|at| !is_of_method(&test.steps[at]));
    let class = winner.steps[mock].static_type(catalog);
    let is_the_mock = |step: &Step| step.role(catalog).is_mock() && step.static_type(catalog) == class;
    if !longer.steps.iter().any(is_the_mock) {
        longer = longer.after(&winner.slice(mock, false, catalog));
    }
    if let Some(own_mock) = longer.steps.iter().position(is_the_mock) {
        changed.push(with_call(
            &longer,
            longer.steps.len() - 1,
            Step::of(member, vec![Argument::Result(own_mock)]),
            value,
        ));
    }
    changed
}
