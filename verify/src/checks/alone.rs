//! A candidate alone in a fresh JVM: it has to pass every time, and leave the JVM as other tests expect to find it.

use super::shared_files;
use crate::candidate::Candidate;
use crate::judgement::{Judgement, run_alone};
use crate::rejection::{Fault, Rejection};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::verdict::Verdict;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{ChangeKind, Runner, SideEffects};
use throwline_workspace::ProbedModule;

/// How often, and for how long at most, a test that uses a clock, a random number or a thread is repeated.
const REPEATS: usize = 100;
pub(crate) const REPEATING_LIMIT: Duration = Duration::from_secs(5);

/// What the later checks need to know of a candidate that has passed alone.
pub(crate) struct PassedAlone {
    /// It used a clock, a random number or another thread.
    pub is_uncertain: bool,
    /// The classes with changeable static state that it uses.
    pub used_state: BTreeSet<String>,
    /// The classes to whose static state it added, as a cache, a counter or a registry does.
    pub grown_state: BTreeSet<String>,
}

/// A candidate that has passed alone, and its position among those being confirmed.
#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub at: usize,
    pub candidate: &'a Candidate,
    pub passed: &'a PassedAlone,
}

pub(crate) type AloneResult = std::result::Result<PassedAlone, Rejection>;

pub(crate) fn check_alone(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    probed: &ProbedModule,
    candidate: &Candidate,
) -> Result<AloneResult> {
    let mut run = || run_alone(runner, copy, probed, candidate, &[]);
    let first = run()?;
    if let Some(mut rejection) = Rejection::of_rerun(&first, &format!("in a fresh JVM it {}", first.verdict)) {
        // Another form of the same calls may pick other overloads, and so pass.
        if matches!((&rejection.fault, &rejection.verdict), (Fault::Calls, Verdict::Unconfirmed { .. })) {
            rejection.fault = Fault::Draft;
        }
        return Ok(Err(rejection));
    }
    if let Some(name) = overwritten(&first.side_effects) {
        return Ok(Err(leaves_changed(name)));
    }
    if let Some(rejection) = shared_files::rejection(probed, &first.side_effects.reads)? {
        return Ok(Err(rejection));
    }
    if let Some(name) = doubtful_change(&first.side_effects)
        && let Some(rejection) = judge_second_run(&first.side_effects, &run()?, name)
    {
        return Ok(Err(rejection));
    }

    let SideEffects { is_uncertain, changes, changeable_classes, .. } = first.side_effects;
    let start = Instant::now();
    for _ in 0..if is_uncertain { REPEATS } else { 0 } {
        if start.elapsed() >= REPEATING_LIMIT {
            break;
        } else if let Some(rejection) = Rejection::of_rerun(&run()?, "not every time") {
            return Ok(Err(rejection));
        }
    }
    let grown_state = changes.into_iter().flat_map(|change| change.classes).collect();
    Ok(Ok(PassedAlone { is_uncertain, used_state: changeable_classes.into_iter().collect(), grown_state }))
}

pub(crate) fn overwritten(side_effects: &SideEffects) -> Option<&str> {
    let change = side_effects.changes.iter().find(|change| change.kind == ChangeKind::Overwritten)?;
    Some(&change.name)
}

pub(crate) fn leaves_changed(name: &str) -> Rejection {
    Rejection::of_calls(format!("it leaves static state changed for other tests: {name}"))
}

/// A change that any use of the class may make, or that the test itself may have made. A second run tells which.
fn doubtful_change(side_effects: &SideEffects) -> Option<&str> {
    let change = side_effects.changes.iter().find(|change| change.kind != ChangeKind::Grown);
    change.map(|change| change.name.as_str()).or(side_effects.changed_setting.as_deref())
}

/// A lazy initialisation happens once, a counter rises each time, and neither keeps a test from passing again.
fn judge_second_run(first: &SideEffects, second: &Judgement, doubtful: &str) -> Option<Rejection> {
    if let Some(rejection) = Rejection::of_rerun(second, "") {
        return Some(Rejection { fault: rejection.fault, ..leaves_changed(doubtful) });
    }
    // What the first run made lazily, the second may show to hold something of the test's.
    if let Some(name) = overwritten(&second.side_effects) {
        return Some(leaves_changed(name));
    }
    for change in first.changes.iter().filter(|change| change.kind == ChangeKind::Raised) {
        let is_counter = second.side_effects.changes.contains(change);
        if !is_counter {
            return Some(leaves_changed(&change.name));
        }
    }
    // The runner put the settings back after the first run.
    second.side_effects.changed_setting.as_deref().map(leaves_changed)
}
