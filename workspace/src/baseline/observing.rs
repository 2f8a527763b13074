//! From what a JVM reports of a test class to what the baseline keeps of it.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use throwline_analysis::stacks::Locator;
use throwline_core::baseline::{Approach, Observation, RecordedCall, Recording, TestId};
use throwline_core::index::{Index, MethodId};
use throwline_core::trace::Frame;
use throwline_jvm::{Hits, Probes, TestOutcome, TestResult};

/// What a top-level test class did under probes, with the classes in it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ClassResult {
    pub observations: Vec<Observation>,
    pub failures: Vec<(TestId, String)>,
    /// Each invocation of a test, and each class that failed or was skipped as a whole.
    pub outcomes: Vec<(TestId, TestOutcome)>,
    pub died: bool,
    /// `None` if its calls were not recorded.
    pub recordings: Option<Vec<Recording>>,
    /// If it has failures and the build has run it without probes: the tests that failed then too.
    pub failing_in_build: Option<BTreeSet<TestId>>,
}

impl ClassResult {
    pub fn failing_tests(&self) -> BTreeSet<TestId> {
        self.failures.iter().map(|(test, _)| test.clone()).collect()
    }

    /// Whether the build has yet to be asked about its failures.
    pub fn is_in_doubt(&self) -> bool {
        !self.failures.is_empty() && self.failing_in_build.is_none()
    }

    pub fn append(&mut self, other: Self) {
        self.observations.extend(other.observations);
        self.failures.extend(other.failures);
        self.outcomes.extend(other.outcomes);
        self.died |= other.died;
        if let Some(recordings) = other.recordings {
            self.recordings.get_or_insert_default().extend(recordings);
        }
    }
}

/// What a test class called, by the number of each call.
#[derive(Default)]
pub struct Calls(BTreeMap<usize, RecordedCall>);

impl Calls {
    pub fn add(&mut self, result: Option<&TestResult>, hits: &Hits) {
        let (first, texts) = &hits.calls;
        for (number, text) in (*first..).zip(texts) {
            self.0.insert(number, RecordedCall { test: result.map(|result| result.test.clone()), text: text.clone() });
        }
    }

    /// A new JVM numbers its calls from the start again, so there are none if one `died`.
    pub fn into_recording(self, died: bool) -> Recording {
        let mut calls = Vec::new();
        for (number, call) in self.0 {
            if died || number != calls.len() {
                break;
            }
            calls.push(call);
        }
        Recording { calls }
    }
}

/// Turns probe numbers and stack frames into the words of the index, for one class after another.
pub(super) struct Observer<'a> {
    index: &'a Index,
    probes: &'a Probes,
    locator: Locator<'a>,
    /// The source method of each entry probe.
    methods: Vec<Option<MethodId>>,
    test_classes: HashSet<String>,
    records_calls: bool,
    observations: BTreeMap<Option<TestId>, Observation>,
    outcomes: Vec<(TestId, TestOutcome)>,
    calls: Calls,
}

impl<'a> Observer<'a> {
    pub fn new(index: &'a Index, probes: &'a Probes, test_classes: HashSet<String>, records_calls: bool) -> Self {
        let locator = Locator::new(index);
        let methods =
            probes.methods.iter().map(|probe| locator.method_at(&probe.class_name, &probe.name, probe.line)).collect();
        let (observations, outcomes, calls) = Default::default();
        Self { index, probes, locator, methods, test_classes, records_calls, observations, outcomes, calls }
    }

    /// Without a result, the hits are those outside any test.
    pub fn add(&mut self, result: Option<&TestResult>, hits: &Hits) {
        self.calls.add(result, hits);
        self.outcomes.extend(result.map(|result| (result.test.clone(), result.outcome)));
        let test = result.map(|result| result.test.clone());
        let seen =
            self.observations.entry(test.clone()).or_insert_with(|| Observation { test, ..Observation::default() });
        if result.is_none_or(|result| result.outcome == TestOutcome::Passed) {
            seen.fired.extend(&hits.throws);
        }
        seen.reached.extend(hits.methods.iter().filter_map(|probe| *self.methods.get(*probe)?));
        for (probe, stack) in &hits.stacks {
            let Some(probed) = self.probes.methods.get(*probe) else { continue };
            let callers = self.locator.main_frames(stack.get(1..).unwrap_or_default(), &self.test_classes);
            for &target in &probed.sites {
                // An instance initialiser runs inside the constructor that was entered.
                let around = self.methods[*probe].filter(|method| *method != self.index.throw(target).method);
                let around = around.map(|method| Frame { method, line: probed.line });
                seen.approaches.insert(Approach { target, callers: callers.iter().copied().chain(around).collect() });
            }
        }
    }

    pub fn finish_class(&mut self, failures: BTreeMap<TestId, String>, died: bool) -> ClassResult {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        // A test that ended its JVM, and a class that could not be loaded, reported nothing.
        for test in failures.keys() {
            if !outcomes.contains(&(test.clone(), TestOutcome::Failed)) {
                outcomes.push((test.clone(), TestOutcome::Failed));
            }
        }
        let has_passed = outcomes.iter().any(|(_, outcome)| *outcome == TestOutcome::Passed);
        let set_up_has_failed = failures.keys().any(|test| test.method.is_empty());
        if let Some(outside_tests) = self.observations.get_mut(&None)
            && (!has_passed || set_up_has_failed)
        {
            outside_tests.fired.clear();
        }
        let calls = std::mem::take(&mut self.calls);
        ClassResult {
            observations: std::mem::take(&mut self.observations).into_values().collect(),
            failures: failures.into_iter().collect(),
            outcomes,
            died,
            recordings: if self.records_calls { Some(vec![calls.into_recording(died)]) } else { None },
            failing_in_build: None,
        }
    }
}
