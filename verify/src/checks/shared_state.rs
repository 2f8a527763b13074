//! A build runs test classes in any order in one JVM. So a candidate is run after, and before, the existing tests that
//! use the same static state.

use super::alone::{Checked, leaves_changed, overwritten};
use super::fresh_jvms::FreshJvms;
use crate::judgement::{Judgement, run_alone};
use crate::rejection::Rejection;
use std::collections::BTreeSet;
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::MethodId;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Launch, RunRequest, Runner, StaticUse, TestOutcome, TestSelection};
use throwline_workspace::ProbedModule;

/// So many existing tests stand for all that use one class's state.
const TESTS_PER_CLASS: usize = 6;

pub(crate) struct OrderCheck<'a> {
    pub probed: &'a ProbedModule,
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
    pub fn rejections(&mut self, subjects: &[Checked]) -> Result<Vec<(usize, Rejection)>> {
        let rejections = self.after_existing_tests(subjects)?;
        if rejections.is_empty() { self.before_existing_tests(subjects) } else { Ok(rejections) }
    }

    /// Finds the candidates that need static state as it is in a fresh JVM.
    fn after_existing_tests(&mut self, subjects: &[Checked]) -> Result<Vec<(usize, Rejection)>> {
        let used: BTreeSet<&String> = subjects.iter().flat_map(|subject| &subject.passed.used_state).collect();
        let used: Vec<&String> = used.into_iter().filter(|class| !self.untouched_classes.contains(*class)).collect();
        let tests = self.users_of(&used);
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let probed = self.probed;
        let (existing, judgements) = self.jvms.in_one_jvm(self.launch, self.classes, |runner, copy| {
            let existing = run_existing(runner, probed, &tests)?;
            Ok((existing, run_candidates(runner, copy, probed, subjects.iter())?))
        })?;
        // A library often keeps its state in another class than the one that its users call.
        let has_changed_a_library = existing.changed_classes.iter().any(|class| !is_indexed(probed, class));
        for class in used {
            let may_have_changed = has_changed_a_library && !is_indexed(probed, class);
            if !existing.changed_classes.contains(class) && !may_have_changed {
                self.untouched_classes.insert(class.clone());
            }
        }
        let mut rejections = Vec::new();
        for (subject, judgement) in subjects.iter().zip(judgements) {
            let detail = "it needs static state untouched that other tests change";
            let rejection = Rejection::of_rerun(&judgement, detail);
            if let Some(rejection) = rejection.or(overwritten(&judgement.side_effects).map(leaves_changed)) {
                rejections.push((subject.at, rejection));
            }
        }
        Ok(rejections)
    }

    /// Finds the candidates whose additions to static state an existing test notices.
    fn before_existing_tests(&mut self, subjects: &[Checked]) -> Result<Vec<(usize, Rejection)>> {
        let growers: Vec<&Checked> = subjects.iter().filter(|subject| !subject.passed.grown_state.is_empty()).collect();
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
            if is_indexed(self.probed, class) {
                tests.extend(tests_that_call(self.probed, class));
                continue;
            }
            let (mut direct, mut indirect) = (Vec::new(), BTreeSet::new());
            for user in self.statics.users.get(*class).into_iter().flatten() {
                direct.extend(self.probed.passing_tests().map(|(test, _)| test).filter(|test| test.class == *user));
                indirect.extend(tests_that_call(self.probed, user));
            }
            tests.extend(direct.into_iter().take(TESTS_PER_CLASS).cloned());
            tests.extend(indirect.into_iter().take(TESTS_PER_CLASS));
        }
        tests
    }

    fn passing_after(&mut self, subjects: &[&Checked], tests: &BTreeSet<TestId>) -> Result<BTreeSet<TestId>> {
        let probed = self.probed;
        self.jvms.in_one_jvm(self.launch, self.classes, |runner, copy| {
            run_candidates(runner, copy, probed, subjects.iter().copied())?;
            Ok(run_existing(runner, probed, tests)?.passed)
        })
    }
}

fn run_candidates<'a>(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    probed: &ProbedModule,
    subjects: impl Iterator<Item = &'a Checked<'a>>,
) -> Result<Vec<Judgement>> {
    subjects.map(|subject| run_alone(runner, copy, probed, subject.candidate, &[])).collect()
}

fn run_existing(runner: &mut Runner, probed: &ProbedModule, tests: &BTreeSet<TestId>) -> Result<ExistingRun> {
    let mut existing = ExistingRun::default();
    for test in tests {
        let selection = TestSelection::Method { name: &test.method, target: None };
        let limit = probed.options.test_limit;
        let run = runner.run(&RunRequest { class: &test.class, selection, fresh_classes: &[], limit })?;
        if !run.results.is_empty() && run.results.iter().all(|result| result.outcome == TestOutcome::Passed) {
            existing.passed.insert(test.clone());
        }
        existing.changed_classes.extend(run.side_effects.changes.into_iter().flat_map(|change| change.classes));
    }
    Ok(existing)
}

fn is_indexed(probed: &ProbedModule, class: &str) -> bool {
    probed.index.types.iter().any(|indexed| indexed.binary_name == class)
}

/// A few existing tests that between them call as many of the class's methods as they can.
fn tests_that_call(probed: &ProbedModule, class: &str) -> Vec<TestId> {
    let is_own = |method: &MethodId| probed.index.owner(*method).binary_name == class;
    let mut uncalled: BTreeSet<MethodId> = probed.index.method_ids().filter(is_own).collect();
    let mut tests = Vec::new();
    while tests.len() < TESTS_PER_CLASS {
        let gain = |seen: &Observation| uncalled.iter().filter(|method| seen.reached.contains(method)).count();
        // Of equals, the test that does least is likely to be the quickest.
        let best = probed.passing_tests().max_by_key(|(_, seen)| (gain(seen), usize::MAX - seen.reached.len()));
        let Some((test, seen)) = best.filter(|(_, seen)| gain(seen) > 0) else { break };
        uncalled.retain(|method| !seen.reached.contains(method));
        tests.push(test.clone());
    }
    tests
}
