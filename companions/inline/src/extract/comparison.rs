//! What the inline tests add: the project's own tests, timed without probes, and run on the same mutants.

use super::module_runner::{TestRun, passing_tests};
use super::reduction::kills;
use super::report::{Comparison, Extraction};
use super::{Job, Subject};
use crate::jvm::statements::{Texts, compile_copies};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::progress::Unit;
use throwline_jvm::{ClassRun, Ending, RunRequest, Runner, TestOutcome, TestSelection};

/// A mutant hangs if one test takes so many times as long as its whole class did, and some seconds more.
const SLOWDOWN: u32 = 3;
const GRACE: Duration = Duration::from_secs(5);

/// A test class without a mutant, in the same JVM as with one.
struct Unmutated {
    time: Duration,
    /// Whether each passed. One that fails anyway would seem to kill every mutant.
    tests: BTreeMap<TestId, bool>,
}

struct UnitTests {
    runner: Runner,
    classes: Vec<PathBuf>,
    known: BTreeMap<String, Unmutated>,
    limit: Duration,
}

impl Job<'_> {
    /// Of more than `count` mutants, the seed draws so many.
    pub(super) fn compare(&mut self, count: usize, extraction: &mut Extraction) -> Result<()> {
        let started = Instant::now();
        let plain = TestRun {
            title: "Timing the tests without probes",
            classes: &[],
            jvm_args: &[],
            is_wanted: &|_| true,
            left_out: &[],
            gives_seeds: false,
        };
        self.module_runner.run_tests(&plain, self.progress)?;
        *extraction.seconds.plain_tests.get_or_insert_default() += started.elapsed().as_secs_f64();

        let subjects = self.subjects.iter().filter(|subject| !subject.tests.is_empty());
        let mut mutants: Vec<(&Subject, usize)> = subjects
            .flat_map(|subject| (0..32).filter(|at| subject.mutants >> at & 1 == 1).map(move |at| (subject, at)))
            .collect();
        fastrand::Rng::with_seed(self.options.seed).shuffle(&mut mutants);
        mutants.truncate(count);

        let (module, out) = (self.module_runner.launch.module.clone(), self.folder("mutant"));
        let mut unit_tests = UnitTests {
            runner: self.module_runner.confined_runner(&self.folder("comparison"))?,
            classes: vec![module.test_classes.clone(), module.classes.clone()],
            known: BTreeMap::new(),
            limit: self.options.options.test_limit,
        };
        let comparison = extraction.comparison.get_or_insert_default();
        self.progress.start("Running the unit tests on mutants", Some(mutants.len() as u64), Unit::Items);
        for (subject, at) in mutants {
            let (file, mutant) = (&subject.target.file, &subject.target.mutants[at]);
            let mut text = self.files[file].source().text().to_owned();
            text.replace_range(mutant.span.clone(), &mutant.text);
            let _ = std::fs::remove_dir_all(&out);
            if compile_copies(&mut self.module_runner.tool, &module, &Texts::from([(file.clone(), text)]), &out)?
                .is_empty()
            {
                let by_inline = kills(&subject.candidates, subject.rounds.kept.iter().copied()) >> at & 1 == 1;
                comparison.add(by_inline, unit_tests.kill(&out, &witnesses(subject, &self.subjects))?);
            }
            self.progress.advance(1);
        }
        Ok(())
    }
}

/// The tests that ran the target. What an initialiser leaves behind, any test of its package may notice.
fn witnesses(subject: &Subject, all: &[Subject]) -> BTreeSet<TestId> {
    if !subject.reach.is_initialising {
        return subject.reach.tests.clone();
    }
    let neighbours = all.iter().filter(|other| other.target.file.parent() == subject.target.file.parent());
    neighbours
        .flat_map(|other| &other.reach.tests)
        .map(|test| TestId { class: test.class.clone(), method: String::new() })
        .collect()
}

impl UnitTests {
    /// A witness without a method stands for its whole class. The quickest classes go first.
    fn kill(&mut self, mutant: &Path, witnesses: &BTreeSet<TestId>) -> Result<bool> {
        let mut classes: Vec<&str> = witnesses.iter().map(|test| test.class.as_str()).collect();
        classes.dedup();
        for class in &classes {
            if !self.known.contains_key(*class) {
                let started = Instant::now();
                let tests = passing_tests(&mut self.runner, class, &self.classes, self.limit)?;
                self.known.insert((*class).to_owned(), Unmutated { time: started.elapsed(), tests });
            }
        }
        classes.sort_by_key(|class| self.known[*class].time);
        for class in classes {
            let Unmutated { time, tests } = &self.known[class];
            let is_whole = witnesses.contains(&TestId { class: class.to_owned(), method: String::new() });
            let is_due = |(test, passed): (&TestId, &bool)| *passed && (is_whole || witnesses.contains(test));
            if tests.iter().any(is_due) {
                let skip: Vec<TestId> =
                    tests.iter().filter(|entry| !is_due(*entry)).map(|(test, _)| test.clone()).collect();
                let run = self.run(class, mutant, &skip, *time * SLOWDOWN + GRACE)?;
                let is_new = |test: &TestId| self.known[class].tests.get(test) != Some(&false);
                if run.ending != Ending::Completed
                    || run.results.iter().any(|result| result.outcome == TestOutcome::Failed && is_new(&result.test))
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn run(&mut self, class: &str, mutant: &Path, skip: &[TestId], limit: Duration) -> Result<ClassRun> {
        let fresh_classes: Vec<PathBuf> = [mutant.to_owned()].into_iter().chain(self.classes.iter().cloned()).collect();
        self.runner.run(&RunRequest {
            class,
            selection: TestSelection::Class { skip, with_coverage: false },
            fresh_classes: &fresh_classes,
            limit,
        })
    }
}

impl Comparison {
    fn add(&mut self, by_inline: bool, by_unit: bool) {
        self.mutants += 1;
        *match (by_inline, by_unit) {
            (true, true) => &mut self.both,
            (true, false) => &mut self.only_inline,
            (false, true) => &mut self.only_unit,
            (false, false) => &mut self.neither,
        } += 1;
    }
}
