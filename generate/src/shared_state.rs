//! A build runs test classes in any order in one JVM. So a candidate is run after, and before, the existing tests that
//! use the same static state.

use crate::alone::{PassedAlone, leaves_changed, overwritten};
use crate::candidate::Candidate;
use crate::fresh_jvms::FreshJvms;
use crate::rejection::Rejection;
use crate::verifier::{Judgement, run_alone};
use crate::workbench::Workbench;
use std::collections::BTreeSet;
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::MethodId;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Launch, RunRequest, Runner, StaticUse, TestOutcome, TestSelection};

/// So many existing tests stand for all that use one class's state.
const TESTS_PER_CLASS: usize = 6;

/// A candidate that has passed alone, and its position among those being confirmed.
pub(crate) struct Subject<'a> {
    pub at: usize,
    pub candidate: &'a Candidate,
    pub passed: &'a PassedAlone,
}

pub(crate) struct OrderCheck<'a> {
    pub bench: &'a Workbench,
    pub launch: &'a Launch,
    pub jvms: &'a mut FreshJvms,
    /// They hold the candidates and the watched project.
    pub classes: &'a [PathBuf],
    pub statics: &'a StaticUse,
    /// The classes whose state the existing tests have been seen to leave alone.
    pub untouched_classes: &'a mut BTreeSet<String>,
}

/// What some existing tests did in one JVM.
#[derive(Default)]
struct ExistingRun {
    passed: BTreeSet<TestId>,
    changed_classes: BTreeSet<String>,
}

impl OrderCheck<'_> {
    pub fn rejections(&mut self, subjects: &[Subject]) -> Result<Vec<(usize, Rejection)>> {
        let rejections = self.after_existing_tests(subjects)?;
        if rejections.is_empty() { self.before_existing_tests(subjects) } else { Ok(rejections) }
    }

    /// Finds the candidates that need static state as it is in a fresh JVM.
    fn after_existing_tests(&mut self, subjects: &[Subject]) -> Result<Vec<(usize, Rejection)>> {
        let used: BTreeSet<&String> = subjects.iter().flat_map(|subject| &subject.passed.used_state).collect();
        let used: Vec<&String> = used.into_iter().filter(|class| !self.untouched_classes.contains(*class)).collect();
        let tests = self.users_of(&used);
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let bench = self.bench;
        let (existing, judgements) = self.jvms.in_one_jvm(self.launch, self.classes, |runner, copy| {
            let existing = run_existing(runner, bench, &tests)?;
            Ok((existing, run_candidates(runner, copy, bench, subjects.iter())?))
        })?;
        // A library often keeps its state in another class than the one that its users call.
        let has_changed_a_library = existing.changed_classes.iter().any(|class| !is_indexed(bench, class));
        for class in used {
            let may_have_changed = has_changed_a_library && !is_indexed(bench, class);
            if !existing.changed_classes.contains(class) && !may_have_changed {
                self.untouched_classes.insert(class.clone());
            }
        }
        let mut rejections = Vec::new();
        for (subject, judgement) in subjects.iter().zip(judgements) {
            let detail = "it needs static state untouched that other tests change";
            let rejection = Rejection::of_rerun(&judgement, detail);
            if let Some(rejection) = rejection.or(overwritten(&judgement.aftermath).map(leaves_changed)) {
                rejections.push((subject.at, rejection));
            }
        }
        Ok(rejections)
    }

    /// Finds the candidates whose additions to static state an existing test notices.
    fn before_existing_tests(&mut self, subjects: &[Subject]) -> Result<Vec<(usize, Rejection)>> {
        let growers: Vec<&Subject> = subjects.iter().filter(|subject| !subject.passed.grown_state.is_empty()).collect();
        let grown: BTreeSet<&String> = growers.iter().flat_map(|subject| &subject.passed.grown_state).collect();
        let tests = self.users_of(&Vec::from_iter(grown));
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let passing_after_all = self.passing_after(&growers, &tests)?;
        if passing_after_all.len() == tests.len() {
            return Ok(Vec::new());
        }
        // Some fail under the guard by themselves.
        let broken: Vec<TestId> = self.passing_after(&[], &tests)?.difference(&passing_after_all).cloned().collect();
        let Some(example) = broken.first() else { return Ok(Vec::new()) };
        let rejection = || leaves_changed(&format!("{example} then fails"));
        let mut rejections = Vec::new();
        for subject in &growers {
            if growers.len() > 1 && !self.passing_after(&[subject], &tests)?.contains(example) {
                rejections.push((subject.at, rejection()));
            }
        }
        // If it takes several to do the harm, one goes and the rest are checked again.
        if rejections.is_empty() {
            rejections.push((growers[growers.len() - 1].at, rejection()));
        }
        Ok(rejections)
    }

    /// Existing tests that use these classes. A library's class is used by way of the module's classes that name it.
    fn users_of(&self, classes: &[&String]) -> BTreeSet<TestId> {
        let mut tests = BTreeSet::new();
        for class in classes {
            if is_indexed(self.bench, class) {
                tests.extend(tests_that_call(self.bench, class));
                continue;
            }
            let (mut direct, mut indirect) = (Vec::new(), BTreeSet::new());
            for user in self.statics.users.get(*class).into_iter().flatten() {
                direct.extend(passing_tests(self.bench).map(|(test, _)| test).filter(|test| test.class == *user));
                indirect.extend(tests_that_call(self.bench, user));
            }
            tests.extend(direct.into_iter().take(TESTS_PER_CLASS).cloned());
            tests.extend(indirect.into_iter().take(TESTS_PER_CLASS));
        }
        tests
    }

    fn passing_after(&mut self, subjects: &[&Subject], tests: &BTreeSet<TestId>) -> Result<BTreeSet<TestId>> {
        let bench = self.bench;
        self.jvms.in_one_jvm(self.launch, self.classes, |runner, copy| {
            run_candidates(runner, copy, bench, subjects.iter().copied())?;
            Ok(run_existing(runner, bench, tests)?.passed)
        })
    }
}

fn run_candidates<'a>(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    bench: &Workbench,
    subjects: impl Iterator<Item = &'a Subject<'a>>,
) -> Result<Vec<Judgement>> {
    subjects.map(|subject| run_alone(runner, copy, bench, subject.candidate, &[])).collect()
}

fn run_existing(runner: &mut Runner, bench: &Workbench, tests: &BTreeSet<TestId>) -> Result<ExistingRun> {
    let mut existing = ExistingRun::default();
    for test in tests {
        let selection = TestSelection::Method { name: &test.method, target: None };
        let limit = bench.options.test_limit;
        let run = runner.run(&RunRequest { class: &test.class, selection, fresh_classes: &[], limit })?;
        if !run.results.is_empty() && run.results.iter().all(|result| result.outcome == TestOutcome::Passed) {
            existing.passed.insert(test.clone());
        }
        existing.changed_classes.extend(run.aftermath.changes.into_iter().flat_map(|change| change.classes));
    }
    Ok(existing)
}

fn is_indexed(bench: &Workbench, class: &str) -> bool {
    bench.index.types.iter().any(|indexed| indexed.binary_name == class)
}

fn passing_tests(bench: &Workbench) -> impl Iterator<Item = (&TestId, &Observation)> {
    bench.suite.baseline.observations.iter().filter_map(|seen| match &seen.test {
        Some(test) if !seen.failed && !test.method.is_empty() => Some((test, seen)),
        _ => None,
    })
}

/// A few existing tests that between them call as many of the class's methods as they can.
fn tests_that_call(bench: &Workbench, class: &str) -> Vec<TestId> {
    let is_own = |method: &MethodId| bench.index.owner(*method).binary_name == class;
    let mut uncalled: BTreeSet<MethodId> = bench.index.method_ids().filter(is_own).collect();
    let mut tests = Vec::new();
    while tests.len() < TESTS_PER_CLASS {
        let gain = |seen: &Observation| uncalled.iter().filter(|method| seen.reached.contains(method)).count();
        // Of equals, the test that does least is likely to be the quickest.
        let best = passing_tests(bench).max_by_key(|(_, seen)| (gain(seen), usize::MAX - seen.reached.len()));
        let Some((test, seen)) = best.filter(|(_, seen)| gain(seen) > 0) else { break };
        uncalled.retain(|method| !seen.reached.contains(method));
        tests.push(test.clone());
    }
    tests
}
