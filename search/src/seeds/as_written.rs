//! The existing tests as their authors wrote them: with the fields and helper methods of their classes, and not with the calls
//! that lie behind those. `Recorder.java` notes which object a field holds and which one a helper gives.

use super::{by_test, recorded_steps};
use crate::catalog::{Catalog, MemberId};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use std::path::Path;
use throwline_core::baseline::{Recording, TestId};
use throwline_core::literal::Literal;

/// Stands for the test's own object until a program has its steps.
const TEST_OBJECT: Argument = Argument::Literal(Literal::Null);

/// That a field or a helper gives the result of the call at position `made`.
struct Note {
    member: MemberId,
    made: usize,
    arguments: Vec<Argument>,
}

/// One program for each test that `is_wanted`. `folder` is the one that the tests ran in.
pub fn as_written(
    recording: &Recording,
    is_wanted: &dyn Fn(&TestId) -> bool,
    catalog: &Catalog,
    folder: &Path,
) -> Vec<Program> {
    let mut steps = recorded_steps(recording, is_wanted, catalog, folder);
    let is_in_body = in_bodies(recording);
    // For each call, the position of the field or helper that stands for its result.
    let mut stand_ins: Vec<usize> = (0..steps.len()).collect();
    for (at, call) in recording.calls.iter().enumerate() {
        if let Some(Note { member, made, mut arguments }) = note_in(&call.text, catalog) {
            // A test that fills a field itself has those calls in sight, and a helper of the set-up has no place in a test.
            if is_in_body[made] != (catalog.member(member).role == Role::Helper) {
                continue;
            }
            if catalog.member(member).has_receiver() {
                arguments.insert(0, TEST_OBJECT);
            }
            let step = Step { made: Some(catalog.member(member).result), ..Step::of(member, arguments) };
            steps[at] = Some(step.renumbered(|old| stand_ins[old]));
            stand_ins[made] = at;
        } else {
            steps[at] = steps[at].as_ref().map(|step| step.renumbered(|old| stand_ins[old]));
        }
    }
    for (at, call) in recording.calls.iter().enumerate() {
        let Some(step) = &steps[at] else { continue };
        let is_field = |made: usize| {
            steps[made].as_ref().is_some_and(|step| matches!(step.role(catalog), Role::FixtureField { .. }))
        };
        // The set-up runs anyway where a field is read.
        let is_of_set_up = !is_in_body[at] && step.receiver(catalog).is_some_and(is_field);
        let is_hidden = stand_ins[at] != at || call.test.as_ref().is_some_and(|test| !is_wanted(test));
        if is_of_set_up || is_hidden || step.needs().any(|needed| steps[needed].is_none()) {
            steps[at] = None;
        }
    }
    by_test(recording, &steps, catalog).iter().filter_map(|program| with_test_object(program, catalog)).collect()
}

/// For each call, whether a test method made it, and not the set-up before that.
fn in_bodies(recording: &Recording) -> Vec<bool> {
    let mut flags = Vec::new();
    for calls in recording.calls.chunk_by(|one, next| one.test == next.test) {
        let start = calls.iter().position(|call| call.text == "@body").unwrap_or(calls.len());
        flags.extend((0..calls.len()).map(|at| at >= start));
    }
    flags
}

fn note_in(text: &str, catalog: &Catalog) -> Option<Note> {
    let mut words = text.strip_prefix('@')?.split(' ');
    let (class, key) = words.next()?.strip_suffix('=')?.split_once('#')?;
    let member = catalog.special_named(catalog.class_named(class)?, key)?;
    let made = Argument::from_token(words.next()?)?.step()?;
    Some(Note { member, made, arguments: words.map(Argument::from_token).collect::<Option<_>>()? })
}

/// With the test's own object as the first step, if the program uses a field or a helper of its class.
fn with_test_object(program: &Program, catalog: &Catalog) -> Option<Program> {
    let is_of_class = |step: &Step| matches!(step.role(catalog), Role::FixtureField { .. } | Role::Helper);
    let Some(member) = program.steps.iter().find(|step| is_of_class(step)).and_then(Step::member) else {
        return Some(program.clone());
    };
    let fixture = catalog.special_named(catalog.member(member).owner, "<fixture>()")?;
    let mut longer = program.after(&Program { steps: vec![Step::of(fixture, Vec::new())] });
    for step in longer.steps.iter_mut().filter(|step| is_of_class(step) && step.has_receiver(catalog)) {
        step.arguments[0] = Argument::Result(0);
    }
    Some(longer.with_one_fixture(catalog))
}
