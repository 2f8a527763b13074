//! A stub fails only if the throw needs that, and then in the plainest way.

mod likely;

pub use likely::{let_a_likely_call_fail, throw_what_is_plain, undeclared_failure};

use super::mocks::with_new_mock;
use super::{Judge, arguments, shrink};
use crate::catalog::{Catalog, Kind};
use crate::mocks::Collaboration;
use crate::program::{Action, Argument, Program, Step};
use crate::win::{misplaced_failure, overrides_to_fail};
use throwline_analysis::style::STUB_MESSAGE;
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A stub that fails at once takes the place of one that fails late or on closing, and of a `null` that makes a library fail.
pub fn use_plain_failures(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    // Beside a failure, a `null` is not what the handler catches.
    let has_failure = program.has_failure(catalog);
    let mut plainer = Vec::new();
    for (at, position) in arguments(&program) {
        let step = &program.steps[at];
        let old_bulk = match &step.arguments[position] {
            Argument::Literal(Literal::Null) if at + 1 == program.steps.len() && !has_failure => usize::MAX,
            Argument::Result(made) => match program.steps[*made].member() {
                Some(id) if program.steps[*made].is_failing_stub(catalog) => catalog.member(id).bulk,
                _ => continue,
            },
            Argument::Literal(_) => continue,
        };
        let wanted = step.input(position, catalog).class;
        for (id, stub) in &catalog.stubs {
            let maker = catalog.member(*id);
            if stub.fails && maker.inputs.is_empty() && maker.result == wanted && maker.bulk < old_bulk {
                let recipe = Program { steps: vec![Step::of(*id, Vec::new())] };
                plainer.push((maker.bulk, program.with_object(at, position, &recipe)));
            }
        }
    }
    plainer.sort_by_key(|(bulk, _)| *bulk);
    judge.takes_first_of(plainer.into_iter().map(|(_, program)| program).collect())?;
    Ok(())
}

/// A test that gets into a handler by way of another throw would repeat that throw's test. So a mock fails instead, if the
/// handler takes that. `caught` are the classes that it takes.
pub fn let_a_mock_fail(caught: &[String], judge: &mut dyn Judge) -> Result<()> {
    let (winner, catalog) = (judge.winner().clone(), judge.catalog());
    // With nothing in the test that is at fault, it is a mock's `null` that has made a library fail.
    let shows_no_fault = winner.program.literals().next().is_none()
        && !winner.program.steps.iter().any(|step| step.is_failing_stub(catalog));
    if !winner.fails_by_detour && !shows_no_fault {
        return Ok(());
    }
    for program in with_one_failing(&winner.program, &winner.calls, caught, catalog) {
        // The new stub may come after the only call of its method, and so change nothing.
        if judge.still_wins_whole(program)?.is_some() && !judge.winner().fails_by_detour {
            return Ok(());
        }
        judge.go_back_to(winner.clone());
    }
    Ok(())
}

/// A subclass whose getter throws is no failure that happens. A mock that fails in an ordinary call is one.
pub fn fail_without_subclass(caught: &[String], judge: &mut dyn Judge) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let Some(called) = program.steps.last().and_then(Step::member) else { return Ok(()) };
    if !overrides_to_fail(&program, catalog) {
        return Ok(());
    }
    let mut starts = pool.tests_of(called).to_vec();
    // A test that reads the clock is not recorded, so a real object in the subclass's place is tried too.
    let last = program.steps.len() - 1;
    for (position, argument) in program.steps[last].arguments.iter().enumerate() {
        let Some(stub) = argument.step().map(|at| &program.steps[at]).filter(|step| step.is_failing_stub(catalog))
        else {
            continue;
        };
        for recipe in pool.makers(stub.static_type(catalog)) {
            if !overrides_to_fail(recipe, catalog) {
                starts.push(program.with_object(last, position, recipe));
            }
        }
    }
    for start in starts {
        let calls = judge.calls_of(start.clone())?;
        if shrinks_first_of(with_one_failing(&start, &calls, caught, judge.catalog()), judge)? {
            break;
        }
    }
    Ok(())
}

/// A constraint or a lock fails when something is saved. To get that far may take the set-up of an existing test.
pub fn let_the_write_fail(judge: &mut dyn Judge) -> Result<()> {
    let (program, (catalog, pool)) = (judge.program(), judge.knowledge());
    let is_misplaced = |step: &Step| misplaced_failure(step, catalog).is_some();
    let Some(class) = program.steps.iter().find_map(|step| misplaced_failure(step, catalog)) else { return Ok(()) };
    let mut starts = vec![program.only(|at| !is_misplaced(&program.steps[at]))];
    if let Some(called) = program.steps.last().and_then(Step::member) {
        starts.extend_from_slice(pool.tests_of(called));
    }
    for start in starts {
        let calls = judge.calls_of(start.clone())?;
        let catalog = judge.catalog();
        let mut failing = with_one_failing(&start, &calls, &[class.to_owned()], catalog);
        failing.retain(|program| program.steps.iter().all(|step| misplaced_failure(step, catalog).is_none()));
        if shrinks_first_of(failing, judge)? {
            break;
        }
    }
    Ok(())
}

/// A class that is written out only so that its methods fail gives way to a mock of which one method does. `caught` are the
/// classes that the handler takes.
pub fn mock_what_fails(caught: &[String], judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    if !judge.winner().has_needless_stub {
        return Ok(());
    }
    for (at, position) in arguments(&program) {
        let (step, catalog) = (&program.steps[at], judge.catalog());
        let fails = step.arguments[position].step().is_some_and(|made| program.steps[made].is_failing_stub(catalog));
        if !fails || (position == 0 && step.has_receiver(catalog)) {
            continue;
        }
        let Some(mocked) = with_new_mock(&program, at, position, step.input(position, catalog).class, catalog) else {
            continue;
        };
        let mut calls = judge.calls_of(mocked.clone())?.to_vec();
        // The new mock is the first step.
        calls.retain(|call| call.is_on_step(0));
        if shrinks_first_of(with_one_failing(&mocked, &calls, caught, judge.catalog()), judge)? {
            break;
        }
    }
    Ok(())
}

/// `start` with each of its `calls` in turn throwing each of the `classes`.
fn with_one_failing(start: &Program, calls: &[Collaboration], classes: &[String], catalog: &Catalog) -> Vec<Program> {
    let mut failing = Vec::new();
    for call in calls {
        failing.extend(classes.iter().filter_map(|class| call.with_failure(start, class, catalog)));
    }
    failing
}

/// Returns whether one of these wins.
fn shrinks_first_of(programs: Vec<Program>, judge: &mut dyn Judge) -> Result<bool> {
    let has_won = judge.takes_first_of(programs)?;
    if has_won {
        shrink(judge.program(), judge)?;
    }
    Ok(has_won)
}

/// An exception that the test makes gets a message, by which the assertion can tell it from one that wraps it.
pub fn give_failures_a_message(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() - 1 {
        let (mut program, catalog) = (judge.program(), judge.catalog());
        let Some(maker) = program.steps[at].member().map(|id| catalog.member(id)) else { continue };
        let key = format!("{}#<init>(java.lang.String)", catalog.class(maker.owner).name);
        if maker.kind == Kind::Constructor
            && maker.inputs.is_empty()
            && catalog.is_exception(maker.result)
            && let Some(with_message) = catalog.member_named(&key)
        {
            program.steps[at] = Step::of(with_message, vec![Argument::Literal(Literal::Text(STUB_MESSAGE.into()))]);
            judge.still_wins_whole(program)?;
        }
    }
    Ok(())
}

/// A stub that fails gives way to one of its class that does nothing.
pub fn drop_needless_failures(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let step = &program.steps[at];
        let Some(own) = step.member().filter(|_| step.is_failing_stub(catalog)).map(|id| catalog.member(id)) else {
            continue;
        };
        let mut programs = Vec::new();
        for (id, stub) in &catalog.stubs {
            let other = catalog.member(*id);
            let takes_the_same =
                other.inputs.iter().map(|input| input.class).eq(own.inputs.iter().map(|input| input.class));
            if !stub.fails && other.result == own.result && takes_the_same {
                let mut changed = program.clone();
                changed.steps[at].action = Action::Use(*id);
                programs.push(changed);
            }
        }
        judge.takes_first_of(programs)?;
    }
    Ok(())
}
