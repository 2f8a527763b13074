//! A handler takes the failure of any call in its `try` block, but was written for the one that talks to a database or a
//! service. So that is the call that fails, and not the validator or the mapper before it.

use super::{shrinks_first_of, with_one_failing};
use crate::catalog::{Catalog, Origin};
use crate::mocks::{Answer, Collaboration, Role, UNCHECKED};
use crate::program::{Argument, Program, Step};
use crate::shrink::Judge;
use crate::shrink::mocks::with_new_mock;
use throwline_analysis::words::{is_among, last_name, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// A class whose name ends so only computes.
const COMPUTING_CLASSES: &str =
    "assembler converter encoder formatter log logger mapper properties transformer validation validator";

/// `caught` are the classes that the method's handlers take.
pub fn let_a_likely_call_fail(caught: &[String], judge: &mut dyn Judge) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let Some(unlikely) = program.steps.iter().position(|step| is_unlikely_failure(step, catalog)) else {
        return Ok(());
    };
    let Some(without_failure) = without_failure(&program, unlikely, catalog) else { return Ok(()) };
    let mut starts = vec![without_failure.clone()];
    if let Some(called) = program.steps.last().and_then(Step::member) {
        starts.extend_from_slice(pool.tests_of(called));
    }
    // A validator that no longer fails says no by default.
    let yes = Answer::Literal(Literal::number(&Type::Boolean, 1));
    let calls = judge.calls_of(without_failure.clone())?;
    let question = Collaboration::latest(&calls).filter(|call| call.is_question(judge.catalog()));
    starts.splice(1..1, question.and_then(|call| call.with_answer(&without_failure, &yes)));
    for start in starts {
        let mut calls = judge.calls_of(start.clone())?.to_vec();
        // The last is most often the one that the handler's message speaks of.
        calls.sort_by_key(|call| std::cmp::Reverse(call.order));
        let catalog = judge.catalog();
        let mut failing = with_one_failing(&start, &calls, caught, catalog);
        failing.retain(|program| program.steps.iter().all(|step| !is_unlikely_failure(step, catalog)));
        if shrinks_first_of(failing, judge)? {
            break;
        }
    }
    Ok(())
}

/// A lambda that fails gives way to a mock.
fn without_failure(program: &Program, failure: usize, catalog: &Catalog) -> Option<Program> {
    match program.uses(failure)[..] {
        [] => Some(program.only(|at| at != failure)),
        [(user, position)] => {
            with_new_mock(program, user, position, program.steps[failure].static_type(catalog), catalog)
        }
        _ => None,
    }
}

/// A method that declares the exception is meant to fail, whatever its class.
fn is_unlikely_failure(step: &Step, catalog: &Catalog) -> bool {
    let Some(id) = step.member() else { return false };
    let (class, methods) = match (step.role(catalog), catalog.stubs.get(&id)) {
        (Role::Failure(_), _) => (catalog.member(id).owner, vec![id]),
        (_, Some(stub)) if stub.fails => (catalog.member(id).result, stub.methods.clone()),
        _ => return false,
    };
    let words = words_of(last_name(&catalog.class(class).name));
    methods.iter().all(|method| catalog.member(*method).info.checked.is_empty())
        && words.last().is_some_and(|word| is_among(COMPUTING_CLASSES, word))
}

/// A particular exception would seem to matter, so it gives way to a `RuntimeException` where that does as well.
pub fn throw_what_is_plain(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() {
        let (program, catalog) = (judge.program(), judge.catalog());
        if undeclared_failure(&program.steps[at], catalog).is_some() {
            let plain: Program = program.with(at, 1, Argument::Literal(Literal::Class(UNCHECKED.into())));
            judge.still_wins_whole(plain)?;
        }
    }
    Ok(())
}

/// The project's or a library's exception that a step has a mock throw, although its method does not declare it.
pub fn undeclared_failure<'a>(step: &'a Step, catalog: &Catalog) -> Option<&'a str> {
    let (Role::Failure(_), [_, Argument::Literal(Literal::Class(class))]) = (step.role(catalog), &step.arguments[..])
    else {
        return None;
    };
    let is_declared = catalog.member(step.member()?).info.checked.iter().any(|declared| **declared == **class);
    let is_of_jdk = catalog.class(catalog.class_named(class)?).origin == Origin::Jdk;
    if is_of_jdk || is_declared { None } else { Some(class) }
}
