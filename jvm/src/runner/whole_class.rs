//! Runs a test class to its end, over as many JVMs as that takes.

use super::{Ending, Hits, RunRequest, Runner, TestOutcome, TestResult, TestSelection};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::baseline::TestId;

/// What a run of a whole class showed, however often its JVM had to be replaced.
#[derive(Default)]
pub struct ClassResults {
    pub passed: BTreeSet<TestId>,
    pub failures: BTreeMap<TestId, String>,
    /// Some test ended the JVM or hung, so its hits are lost.
    pub died: bool,
}

/// Hears what a test hit; without a test, what was hit outside any.
pub type OnHits<'a> = dyn FnMut(Option<&TestResult>, &Hits) + 'a;

/// Runs a class to its end. A test that exits or hangs fails, and the rest go on in a new JVM.
pub fn run_class(
    runner: &mut Runner,
    class: &str,
    left_out: &[TestId],
    fresh_classes: &[PathBuf],
    limit: Duration,
    mut on_hits: Option<&mut OnHits>,
) -> Result<ClassResults> {
    let mut results = ClassResults::default();
    let mut done = left_out.to_vec();
    let whole_class = TestId { class: class.to_owned(), method: String::new() };
    loop {
        let selection = TestSelection::Class { skip: &done, with_coverage: on_hits.is_some() };
        let run = runner.run(&RunRequest { class, selection, fresh_classes, limit })?;
        if let Some(on_hits) = &mut on_hits {
            for hits in &run.between_tests {
                on_hits(None, hits);
            }
            for result in &run.results {
                on_hits(Some(result), &result.hits);
            }
        }
        let skipped = done.clone();
        for result in run.results {
            if result.outcome == TestOutcome::Failed {
                results.failures.entry(result.test.clone()).or_insert(result.failure.unwrap_or_default());
            } else if result.outcome == TestOutcome::Passed {
                results.passed.insert(result.test.clone());
            }
            if done.last() != Some(&result.test) {
                done.push(result.test);
            }
        }
        match run.ending {
            Ending::Completed => return Ok(results),
            Ending::Unloadable(problem) => {
                results.failures.insert(whole_class, problem);
                return Ok(results);
            }
            Ending::Died { running, detail, .. } => {
                results.died = true;
                // A runner that cannot skip the culprit would die on it for ever.
                let Some(culprit) = running.filter(|test| !skipped.contains(test)) else {
                    results.failures.insert(whole_class, detail);
                    return Ok(results);
                };
                results.failures.insert(culprit.clone(), detail);
                done.push(culprit);
            }
        }
    }
}
