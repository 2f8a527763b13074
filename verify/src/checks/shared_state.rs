//! A build runs test classes in any order in one JVM. So a candidate is run after, and before, the existing tests that
//! use the same static state.

use super::alone::{Checked, leaves_changed, overwritten};
use super::existing_tests::ExistingTests;
use super::fresh_jvms::FreshJvms;
use super::is_indexed;
use super::state_changers::{StateChangers, replaces};
use crate::judgement::run_alone;
use crate::rejection::Rejection;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::MethodId;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Launch, Runner, StaticUse, TestOutcome};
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
    pub changers: &'a mut StateChangers,
    pub existing: &'a mut ExistingTests,
}

impl OrderCheck<'_> {
    pub fn rejections(&mut self, subjects: &[Checked]) -> Result<Vec<(usize, Rejection)>> {
        let rejections = self.after_existing_tests(subjects)?;
        if rejections.is_empty() { self.before_existing_tests(subjects) } else { Ok(rejections) }
    }

    /// Finds the candidates that need static state as it is in a fresh JVM. Tests may set one field to different values,
    /// and any of them can be the last before a candidate. So the candidates run after each such test.
    fn after_existing_tests(&mut self, subjects: &[Checked]) -> Result<Vec<(usize, Rejection)>> {
        let used: BTreeSet<&String> = subjects.iter().flat_map(|subject| &subject.passed.used_state).collect();
        let used = Vec::from_iter(used);
        if used.is_empty() {
            return Ok(Vec::new());
        }
        let Self { probed, launch, jvms, classes, statics, changers, existing } = self;
        // A runner starts its JVM only when it is given something to run.
        jvms.in_one_jvm(launch, classes, |runner, _| {
            changers.measure_classes(existing, runner, probed, &used, statics)
        })?;
        jvms.in_one_jvm(launch, classes, |runner, _| changers.measure_tests(existing, runner, probed, &used))?;
        let mut tests = self.users_of(&self.changers.that_may_change(self.probed, &used));
        tests.extend(self.changers.tests(self.probed, &used));
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let probed = self.probed;
        self.in_one_jvm(|existing, runner, copy| {
            let mut rejections = BTreeMap::new();
            for test in &tests {
                let run = existing.run(runner, probed, test)?;
                // What only grows or counts is at its furthest after the last test.
                if run.side_effects.changes.iter().any(replaces) || tests.last() == Some(test) {
                    for subject in subjects {
                        if let Some(rejection) = rejection_after_others(runner, copy, probed, subject)? {
                            rejections.entry(subject.at).or_insert(rejection);
                        }
                    }
                }
            }
            Ok(rejections.into_iter().collect())
        })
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
        self.in_one_jvm(|existing, runner, copy| {
            for subject in subjects {
                run_alone(runner, copy, probed, subject.candidate, &[])?;
            }
            let mut passed = BTreeSet::new();
            for test in tests {
                let results = existing.run(runner, probed, test)?.results;
                if !results.is_empty() && results.iter().all(|result| result.outcome == TestOutcome::Passed) {
                    passed.insert(test.clone());
                }
            }
            Ok(passed)
        })
    }

    fn in_one_jvm<T>(
        &mut self,
        mut job: impl FnMut(&mut ExistingTests, &mut Runner, &mut WorkingCopy) -> Result<T>,
    ) -> Result<T> {
        let Self { launch, jvms, classes, existing, .. } = self;
        existing.without_losing_state(|existing| {
            jvms.in_one_jvm(launch, classes, |runner, copy| job(existing, runner, copy))
        })
    }
}

fn rejection_after_others(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    probed: &ProbedModule,
    subject: &Checked,
) -> Result<Option<Rejection>> {
    let judgement = run_alone(runner, copy, probed, subject.candidate, &[])?;
    let rejection = Rejection::of_rerun(&judgement, "it needs static state untouched that other tests change");
    Ok(rejection.or(overwritten(&judgement.side_effects).map(leaves_changed)))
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
