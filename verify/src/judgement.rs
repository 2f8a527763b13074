//! One run of one candidate, and the verdict on it.

use crate::candidate::Candidate;
use std::path::PathBuf;
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::baseline::StackFrame;
use throwline_core::index::ThrowId;
use throwline_core::text::one_line;
use throwline_core::verdict::{Thrown, Verdict};
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{ChangeKind, ClassRun, Ending, RunRequest, Runner, SideEffects, TestOutcome, TestSelection};
use throwline_workspace::{ProbedModule, top_level};

/// How a denial reads, be it the sandbox's or that of a file's permissions. Another user would not meet it.
const DENIALS: [&str; 2] = ["Permission denied", "Operation not permitted"];

pub struct Judgement {
    pub verdict: Verdict,
    /// The target's exception, if the test checked it.
    pub checked: Option<Thrown>,
    /// That exception's stack trace.
    pub stack: Option<Arc<[StackFrame]>>,
    /// Every throw that fired.
    pub fired: Vec<ThrowId>,
    pub side_effects: SideEffects,
}

/// `copy` is the runner's working folder, and is left as it was found.
pub(crate) fn run_alone(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    probed: &ProbedModule,
    candidate: &Candidate,
    fresh_classes: &[PathBuf],
) -> Result<Judgement> {
    let selection = TestSelection::Method { name: &candidate.edited.name, target: Some(candidate.target) };
    let request =
        RunRequest { class: &candidate.class(), selection, fresh_classes, limit: probed.options.candidate_limit };
    let run = runner.run(&request)?;
    let checked = run.results.iter().find_map(|result| result.checked.clone());
    let messages = checked.iter().flat_map(|thrown| [&thrown.message, &thrown.cause_message]).flatten();
    let was_denied = messages.into_iter().any(|message| DENIALS.iter().any(|denial| message.contains(denial)));
    copy.restore()?;
    let mut harm = run.side_effects.attempt.clone();
    if harm.is_none() && was_denied {
        harm = Some("depends on being denied access".to_owned());
    }
    let stack = run.results.iter().find_map(|result| result.stack.clone());
    let fired = run.results.iter().flat_map(|result| result.hits.throws.iter().copied()).collect();
    let mut side_effects = run.side_effects.clone();
    excuse_set_up(&mut side_effects, probed, candidate);
    let verdict = match harm {
        Some(what) => Verdict::Harmful { what: one_line(&what) },
        None => verdict(run, candidate),
    };
    Ok(Judgement { verdict, checked, stack, fired, side_effects })
}

/// A class that has tests already does what its set-up does, with or without one more. Such a change is judged like an
/// addition to a cache: the existing tests have to pass after it.
fn excuse_set_up(side_effects: &mut SideEffects, probed: &ProbedModule, candidate: &Candidate) {
    let class = candidate.primary_class();
    if probed.passing_tests().any(|(test, _)| top_level(&test.class) == class) {
        for change in side_effects.changes.iter_mut().filter(|change| change.is_by_set_up) {
            change.kind = ChangeKind::Grown;
        }
    }
}

/// A parameterised class runs the candidate several times, and each must pass on the target.
fn verdict(run: ClassRun, candidate: &Candidate) -> Verdict {
    match run.ending {
        Ending::Completed => {}
        Ending::Unloadable(problem) => return Verdict::NotRun { detail: one_line(&problem) },
        Ending::Died { detail, .. } => return Verdict::Died { detail: one_line(&detail) },
    }
    let judge = |result: &throwline_jvm::TestResult| {
        let fired = result.hits.throws.contains(&candidate.target);
        let detail = one_line(result.failure.as_deref().unwrap_or("it was skipped"));
        match result.outcome {
            TestOutcome::Skipped => Verdict::NotRun { detail },
            _ if result.test.method != candidate.edited.name => Verdict::NotRun { detail },
            TestOutcome::Passed if result.checked.is_some() => Verdict::Verified,
            outcome if fired => Verdict::Unchecked { passed: outcome == TestOutcome::Passed },
            TestOutcome::Passed => Verdict::OtherThrow,
            TestOutcome::Failed => Verdict::Failed { detail },
        }
    };
    run.results.iter().map(judge).min().unwrap_or(Verdict::NotRun { detail: "JUnit did not find it".into() })
}
