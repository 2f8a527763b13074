//! The one run of a module's existing tests under probes.

use super::reuse::Units;
use crate::cache::{Cache, fingerprint};
use crate::options::TestOptions;
use crate::test_classes::{is_run, test_classes};
use crate::warnings::Warnings;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use throwline_analysis::stacks::Locator;
use throwline_core::Result;
use throwline_core::baseline::{Approach, Baseline, Observation, RecordedCall, Recording, TestId};
use throwline_core::index::{Index, MethodId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::trace::Frame;
use throwline_jvm::{ClassResults, Hits, Launch, Probes, Runner, run_class};
use throwline_project::Module;

const FAILURES_SHOWN: usize = 10;

/// What one test class did under probes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ClassResult {
    pub observations: Vec<Observation>,
    pub failures: Vec<(TestId, String)>,
    pub died: bool,
    /// `None` if its calls were not recorded.
    pub recording: Option<Recording>,
}

/// A module's tests, and the main code in which they are watched.
pub(crate) struct BaselineInputs<'a> {
    pub title: String,
    /// Keeps apart the runs of one module's tests in the cache.
    pub cache_kind: &'static str,
    pub module: &'a Module,
    /// The classes that `index` describes and `probes` copies.
    pub main_classes: &'a PathBuf,
    pub index: &'a Index,
    pub probes: &'a Probes,
    pub options: TestOptions,
    /// A fingerprint of all else that the tests meet.
    pub surroundings: &'a str,
}

/// Runs the test classes whose last result no longer stands. The `classes` of `launch` come before the
/// test classes and the probed ones.
pub(crate) fn run(
    launch: Launch,
    inputs: &BaselineInputs,
    cache: &Cache,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<Baseline> {
    let BaselineInputs { title, cache_kind, module, main_classes, index, probes, options, surroundings } = inputs;
    let all_classes = test_classes(module);
    let classes: Vec<&String> = all_classes.iter().filter(|class| is_run(module, class)).collect();
    let units = Units::read(module, main_classes, index, probes);
    let key = fingerprint().add((surroundings, options.preconditions, options.test_limit)).finish();
    let mut results = units.still_valid(cache.get(cache_kind, &module.build_dir, &key).unwrap_or_default());
    results.retain(|class, result| classes.contains(&class) && (result.recording.is_some() || !options.records_calls));
    let due: Vec<&String> = classes.iter().copied().filter(|class| !results.contains_key(*class)).collect();
    if !due.is_empty() {
        let part =
            if results.is_empty() { String::new() } else { format!(": {} of {} classes", due.len(), classes.len()) };
        progress.start(&format!("{title}{part}"), Some(due.len() as u64), Unit::Items);
        let folders =
            [launch.classes.clone(), vec![module.test_classes.clone(), probes.classes.clone(), module.classes.clone()]]
                .concat();
        let mut runner = Runner::new(Launch { classes: folders, ..launch });
        let mut recorder = Recorder::new(index, probes, all_classes.iter().cloned().collect());
        let run_all = || -> Result<()> {
            for class in due {
                results.insert(class.clone(), observe(&mut runner, &mut recorder, class, options)?);
                progress.advance(1);
                progress.checkpoint()?;
            }
            Ok(())
        };
        let ran = run_all();
        drop(runner);
        // Also when cancelled, or a client that keeps leaving would never get to the end.
        cache.put(cache_kind, &module.build_dir, &key, &units.cache(&results));
        ran?;
    }
    Ok(joined(module, classes.into_iter().filter_map(|class| results.remove_entry(class)), warnings))
}

/// What a test class called, by the number of each call.
#[derive(Default)]
pub struct Calls(BTreeMap<usize, RecordedCall>);

impl Calls {
    pub fn add(&mut self, test: Option<&TestId>, hits: &Hits) {
        let (first, texts) = &hits.calls;
        self.0
            .extend((*first..).zip(texts.iter().map(|text| RecordedCall { test: test.cloned(), text: text.clone() })));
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

fn observe(runner: &mut Runner, recorder: &mut Recorder, class: &str, options: &TestOptions) -> Result<ClassResult> {
    let mut calls = Calls::default();
    let mut on_hits = |test: Option<&TestId>, hits: &Hits| {
        recorder.record(test, hits);
        calls.add(test, hits);
    };
    let ClassResults { failures, died, .. } =
        run_class(runner, class, &[], &[], options.test_limit, Some(&mut on_hits))?;

    Ok(ClassResult {
        observations: std::mem::take(&mut recorder.observations).into_values().collect(),
        failures: failures.into_iter().collect(),
        died,
        recording: if options.records_calls { Some(calls.into_recording(died)) } else { None },
    })
}

fn joined(module: &Module, results: impl Iterator<Item = (String, ClassResult)>, warnings: &mut Warnings) -> Baseline {
    let (mut failures, mut recordings) = (BTreeMap::new(), Vec::new());
    let mut observations: BTreeMap<Option<TestId>, Observation> = BTreeMap::new();
    for (class, result) in results {
        if result.died {
            warnings.add_gap(format!("a test of {class} ended its JVM or hung, so what it fires is not counted"));
        }
        failures.extend(result.failures);
        recordings.extend(result.recording);
        for seen in result.observations {
            let all = observations.entry(seen.test.clone()).or_default();
            all.fired.extend(seen.fired);
            all.reached.extend(seen.reached);
            all.approaches.extend(seen.approaches);
        }
    }
    if !failures.is_empty() {
        warnings.add(describe_failures(module, &failures));
    }
    let finished = |(test, seen): (Option<TestId>, Observation)| Observation {
        failed: test.as_ref().is_some_and(|test| failures.contains_key(test)),
        test,
        ..seen
    };
    Baseline { observations: observations.into_iter().map(finished).collect(), recordings }
}

fn describe_failures(module: &Module, failures: &BTreeMap<TestId, String>) -> String {
    let mode = if module.is_modular() { ", which runs them on the class path and not the module path" } else { "" };
    let mut text = format!("{} existing test(s) of {} fail under throwline{mode}:", failures.len(), module.name);
    for (test, failure) in failures.iter().take(FAILURES_SHOWN) {
        text += &format!(
            "\n  {}\n    {}",
            module.test_command(&test.class, &test.method),
            failure.lines().next().unwrap_or_default()
        );
    }
    if failures.len() > FAILURES_SHOWN {
        text += &format!("\n  and {} more", failures.len() - FAILURES_SHOWN);
    }
    text + "\n  If the cause lies outside the project, mend it and pass --no-cache."
}

/// Turns probe numbers and stack frames into the words of the index.
struct Recorder<'a> {
    index: &'a Index,
    probes: &'a Probes,
    locator: Locator<'a>,
    /// The source method of each entry probe.
    methods: Vec<Option<MethodId>>,
    test_classes: HashSet<String>,
    observations: BTreeMap<Option<TestId>, Observation>,
}

impl<'a> Recorder<'a> {
    fn new(index: &'a Index, probes: &'a Probes, test_classes: HashSet<String>) -> Self {
        let locator = Locator::new(index);
        let methods =
            probes.methods.iter().map(|probe| locator.method_at(&probe.class_name, &probe.name, probe.line)).collect();
        Self { index, probes, locator, methods, test_classes, observations: BTreeMap::new() }
    }

    fn record(&mut self, test: Option<&TestId>, hits: &Hits) {
        let seen = (self.observations.entry(test.cloned()))
            .or_insert_with(|| Observation { test: test.cloned(), ..Observation::default() });
        seen.fired.extend(&hits.throws);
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
}
