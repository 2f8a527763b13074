//! Writes a winner anew as a person would: an existing test that passes, with one thing changed. All else in it is then known to
//! be valid and to fit together, which no rule for single values can promise.

mod changes;
mod passing;

pub use passing::vary_passing_call;

use super::Judge;
use super::answers::vague_calls;
use super::boundaries::halve_towards;
use super::telling::placeholders;
use crate::catalog::{Catalog, MemberId, Origin};
use crate::goal::PropertyRead;
use crate::mocks::Role;
use crate::program::{Program, Step};
use crate::win::Win;
use throwline_analysis::words::words_of;
use throwline_core::Result;

const MAX_TESTS: usize = 5;
const MAX_CHANGES_PER_TEST: usize = 40;
/// How much longer than the winner a varied test may be: four plain steps, and half the winner's own size.
const SPARE_SIZE: usize = 72;
/// Likewise where it has only better texts to offer.
const SPARE_SIZE_FOR_TEXTS: usize = 12;
/// An entity with more setters keeps only those whose values the code reads.
const MAX_SETTERS: usize = 5;

/// Returns whether a varied test has taken the winner's place. `entries` are the calls that can lead to the throw, and `reads`
/// the properties that are read on the way.
pub fn vary_existing_test(entries: &[MemberId], reads: &[PropertyRead], judge: &mut dyn Judge) -> Result<bool> {
    let (winner, (catalog, pool)) = (judge.winner().clone(), judge.knowledge());
    let spare_size = if has_parts_to_fit(&winner.program, catalog) {
        winner.size / 2 + SPARE_SIZE
    } else if !placeholders(&winner.program, catalog).is_empty() {
        SPARE_SIZE_FOR_TEXTS
    } else {
        return Ok(false);
    };
    let own = winner.program.steps.last().and_then(Step::member);
    let members = own.iter().chain(entries.iter().filter(|entry| Some(**entry) != own));
    let tests: Vec<Program> = members.flat_map(|member| pool.tests_of(*member)).take(MAX_TESTS).cloned().collect();
    for test in tests {
        if !judge.completes(test.clone())? {
            continue;
        }
        let mut changed = changes::toward(&winner.program, &test, judge.catalog());
        changed.truncate(MAX_CHANGES_PER_TEST);
        if judge.takes_first_of(changed)? {
            trim(reads, judge)?;
            let (varied, catalog) = (judge.winner(), judge.catalog());
            let is_as_plain = varied.program.odd_literals() <= winner.program.odd_literals()
                && (0..varied.program.steps.len()).all(|at| is_used(at, varied, catalog))
                && vague_calls(varied, catalog) <= vague_calls(&winner, catalog);
            if is_as_plain && varied.cost() <= winner.cost() + spare_size {
                return Ok(true);
            }
            judge.go_back_to(winner.clone());
        }
    }
    Ok(false)
}

/// Brings a number that the change has made far too large as near to its limit as it can come.
pub fn bring_down_large_numbers(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    for (step, position, _) in program.literals().filter(|(.., literal)| literal.as_integer() == Some(changes::LARGE)) {
        halve_towards(0, step, position, judge)?;
    }
    Ok(())
}

/// Whether the program has values of the search's own making that have to fit together.
fn has_parts_to_fit(program: &Program, catalog: &Catalog) -> bool {
    let set_up = &program.steps[..program.steps.len() - 1];
    let gives_values = |step: &Step| {
        let member = step.member().map(|id| catalog.member(id));
        member.is_some_and(|member| {
            member.role == Role::Plain
                && catalog.class(member.owner).origin == Origin::Main
                && !member.parameters().is_empty()
        })
    };
    set_up.iter().any(gives_values) || set_up.iter().filter(|step| step.role(catalog).is_stub()).count() > 1
}

/// Takes out what only the rest of the existing test needed.
fn trim(reads: &[PropertyRead], judge: &mut dyn Judge) -> Result<()> {
    let (winner, catalog) = (judge.winner(), judge.catalog());
    judge.still_wins_whole(winner.program.only(|at| is_used(at, winner, catalog)).without_idle_steps(catalog))?;
    // Steps are counted from the end, since those before them go.
    let mut from_end = 2;
    while let Some(at) = judge.winner().program.steps.len().checked_sub(from_end) {
        let (program, catalog) = (judge.program(), judge.catalog());
        let shorter = program.without(at, catalog);
        let is_gone = is_spare(&program, at, reads, catalog)
            && judge.still_wins_whole(shorter.without_idle_steps(catalog))?.is_some();
        from_end += usize::from(!is_gone);
    }
    Ok(())
}

/// Whether step `at` is anything but a stub whose turn never comes. Strict stubs fail a test for such a one.
fn is_used(at: usize, win: &Win, catalog: &Catalog) -> bool {
    !win.program.steps[at].role(catalog).is_stub() || win.calls.iter().any(|call| call.has_used(&win.program, at))
}

/// Whether step `at` is an earlier use of the object under test, or a setter whose value nothing reads and no reader would miss.
fn is_spare(program: &Program, at: usize, reads: &[PropertyRead], catalog: &Catalog) -> bool {
    let (step, last) = (&program.steps[at], &program.steps[program.steps.len() - 1]);
    let Some(object) = step.receiver(catalog).filter(|_| *step.role(catalog) == Role::Plain) else { return false };
    if last.receiver(catalog) == Some(object) {
        return program.uses(at).is_empty() && !catalog.is_builder(program.steps[object].static_type(catalog));
    }
    let [_, _] = step.arguments[..] else { return false };
    let class = program.steps[object].static_type(catalog);
    let sets_its_class = |other: &&Step| {
        other.arguments.len() == 2
            && other.receiver(catalog).is_some_and(|own| program.steps[own].static_type(catalog) == class)
    };
    let property = step.input(1, catalog).name;
    // What an existing test has added to an entity is what that test was about.
    if step.member().is_some_and(|id| words_of(&catalog.member(id).name).first().is_some_and(|verb| verb == "add")) {
        return catalog.class(class).origin == Origin::Main && program.uses(at).is_empty();
    }
    // Without mocks it is most often a setting, which only the existing test's own subject needed.
    let is_entity = program.steps.iter().any(|other| other.role(catalog).is_mock() || other.role(catalog).is_stub());
    (!is_entity || program.steps.iter().filter(sets_its_class).count() > MAX_SETTERS)
        && &*property != "id"
        && reads.iter().all(|read| *read.name != *property)
}
