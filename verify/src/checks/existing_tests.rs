//! Runs single existing tests. A build runs only whole classes, so a test need not end by itself: its class's tear-down may
//! wait for what a sibling does. Such a test is waited for once and briefly, and then its class runs in its place.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_jvm::{ClassRun, Ending, RunRequest, Runner, TestSelection};
use throwline_workspace::{ProbedModule, top_level};

/// A single test first gets the time of so many candidates. One that is only slow loses nothing: its class then runs, or else
/// it gets its full time.
const CANDIDATE_LIMITS: u32 = 3;

#[derive(Default)]
pub(crate) struct ExistingTests {
    /// The classes that run whole in the place of each of their tests.
    run_whole: BTreeSet<String>,
    /// The classes that end a guarded JVM even when they run whole.
    die_whole: BTreeSet<String>,
    /// For a test of those that has once not ended, whether it ends in a fresh JVM. If not, it tells nothing and is left out.
    ends_when_fresh: BTreeMap<TestId, bool>,
    /// A class's tests are asked for in a row, and one run of it serves them all.
    last_whole_run: Option<(String, ClassRun)>,
    has_lost_jvm: bool,
}

impl ExistingTests {
    /// Does `job`, which uses one fresh JVM, until no test has cost it that JVM and with it the static state that it was about.
    pub fn without_losing_state<T>(&mut self, mut job: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            (self.has_lost_jvm, self.last_whole_run) = (false, None);
            let done = job(self)?;
            if !self.has_lost_jvm {
                return Ok(done);
            }
        }
    }

    /// The results are those of `test` and of its class's set-up, even where the whole class has run.
    pub fn run(&mut self, runner: &mut Runner, probed: &ProbedModule, test: &TestId) -> Result<ClassRun> {
        let class = top_level(&test.class);
        if !self.run_whole.contains(&class) {
            let (full, brief) = (probed.options.test_limit, probed.options.candidate_limit * CANDIDATE_LIMITS);
            match self.ends_when_fresh.get(test) {
                Some(true) => return run_single(runner, test, full),
                Some(false) => return Ok(ClassRun::default()),
                None => {}
            }
            let run = run_single(runner, test, brief.min(full))?;
            if !has_died(&run) {
                return Ok(run);
            }
            self.has_lost_jvm = true;
            if self.die_whole.contains(&class) || has_died(&self.run_class(runner, probed, &class)?) {
                // No run of its class can stand for it, so it must not be left out for being slow.
                let again = run_single(runner, test, full)?;
                self.ends_when_fresh.insert(test.clone(), !has_died(&again));
                return Ok(again);
            }
            self.run_whole.insert(class.clone());
        }
        let mut run = match &self.last_whole_run {
            Some((last, run)) if *last == class => run.clone(),
            _ => self.run_class(runner, probed, &class)?,
        };
        run.results.retain(|result| result.test == *test || result.test.method.is_empty());
        Ok(run)
    }

    pub fn run_class(&mut self, runner: &mut Runner, probed: &ProbedModule, class: &str) -> Result<ClassRun> {
        let (selection, limit) = (TestSelection::WatchedClass, probed.options.test_limit);
        let run = runner.run(&RunRequest { class, selection, fresh_classes: &[], limit })?;
        if has_died(&run) {
            self.die_whole.insert(class.to_owned());
        }
        self.last_whole_run = Some((class.to_owned(), run.clone()));
        Ok(run)
    }
}

pub(crate) fn has_died(run: &ClassRun) -> bool {
    matches!(run.ending, Ending::Died { .. })
}

fn run_single(runner: &mut Runner, test: &TestId, limit: Duration) -> Result<ClassRun> {
    let selection = TestSelection::Method { name: &test.method, target: None };
    runner.run(&RunRequest { class: &test.class, selection, fresh_classes: &[], limit })
}
