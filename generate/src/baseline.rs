//! The one run of a module's existing tests under probes.

use crate::workspace::{Warnings, files_with_extension, java_files, relative};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;
use throwline_analysis::stacks::Locator;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{SourceText, TestFile};
use throwline_core::baseline::{Approach, Baseline, Observation, RecordedCall, Recording, TestId};
use throwline_core::index::{Index, MethodId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::trace::Frame;
use throwline_core::{Error, Result};
use throwline_jvm::{Ending, Hits, Launch, Outcome, Probes, RunRequest, Runner, Selection};
use throwline_project::Module;

const FAILURES_SHOWN: usize = 10;

pub(crate) fn read_test_sources(module: &Module, root: &Path, warnings: &mut Warnings) -> Vec<TestSource> {
    let read = |path: &Path| -> Result<TestFile> {
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        TestFile::parse(
            SourceText::decode(bytes, &module.encoding)?,
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        )
    };
    let mut sources = Vec::new();
    for path in java_files(&module.test_roots).into_iter().filter(|path| !path.starts_with(&module.build_dir)) {
        match read(&path) {
            Ok(file) => sources.push(TestSource { path, file }),
            Err(error) => {
                warnings.add(format!("{} serves as neither example nor destination: {error}", relative(root, &path)))
            }
        }
    }
    sources
}

/// What a run of a whole class showed, however often its JVM had to be replaced.
#[derive(Default)]
pub(crate) struct ClassOutcome {
    pub passed: BTreeSet<TestId>,
    pub failures: BTreeMap<TestId, String>,
    /// Some test ended the JVM or hung, so its hits are lost.
    pub died: bool,
}

/// Hears what a test hit; without a test, what was hit outside any.
type OnHits<'a> = dyn FnMut(Option<&TestId>, &Hits) + 'a;

/// Runs a class to its end. A test that exits or hangs fails, and the rest go on in a new JVM.
pub(crate) fn run_class(
    runner: &mut Runner,
    class: &str,
    limit: Duration,
    mut on_hits: Option<&mut OnHits>,
) -> Result<ClassOutcome> {
    let mut outcome = ClassOutcome::default();
    let mut done: Vec<TestId> = Vec::new();
    let whole_class = TestId { class: class.to_owned(), method: String::new() };
    loop {
        let selection = Selection::Class { skip: &done, with_coverage: on_hits.is_some() };
        let run = runner.run(&RunRequest { class, selection, fresh_classes: &[], limit })?;
        if let Some(on_hits) = &mut on_hits {
            run.between_tests.iter().for_each(|hits| on_hits(None, hits));
            run.results.iter().for_each(|result| on_hits(Some(&result.test), &result.hits));
        }
        let skipped = done.clone();
        for result in run.results {
            if result.outcome == Outcome::Failed {
                outcome.failures.entry(result.test.clone()).or_insert(result.failure.unwrap_or_default());
            } else if result.outcome == Outcome::Passed {
                outcome.passed.insert(result.test.clone());
            }
            if done.last() != Some(&result.test) {
                done.push(result.test);
            }
        }
        match run.ending {
            Ending::Completed => return Ok(outcome),
            Ending::Unloadable(problem) => {
                outcome.failures.insert(whole_class, problem);
                return Ok(outcome);
            }
            Ending::Died { running, detail, .. } => {
                outcome.died = true;
                // A runner that cannot skip the culprit would die on it for ever.
                let Some(culprit) = running.filter(|test| !skipped.contains(test)) else {
                    outcome.failures.insert(whole_class, detail);
                    return Ok(outcome);
                };
                outcome.failures.insert(culprit.clone(), detail);
                done.push(culprit);
            }
        }
    }
}

/// `launch` names the module. Its `classes` come before the test classes and the probed ones.
pub(crate) fn run(
    launch: Launch,
    index: &Index,
    probes: &Probes,
    limit: Duration,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<Baseline> {
    let module = launch.module.clone();
    let all_classes = class_names(&module.test_classes);
    let classes: Vec<&String> = all_classes.iter().filter(|class| module.tests.runs_class(class)).collect();
    let mut recorder = Recorder::new(index, probes, all_classes.iter().cloned().collect());
    let folders =
        [launch.classes.clone(), vec![module.test_classes.clone(), probes.classes.clone(), module.classes.clone()]]
            .concat();
    let mut runner = Runner::new(Launch { classes: folders, ..launch });

    progress.start(&format!("Running the tests of {}", module.name), Some(classes.len() as u64), Unit::Items);
    let (mut failures, mut recordings) = (BTreeMap::new(), Vec::new());
    for class in classes {
        let mut calls = BTreeMap::new();
        let mut on_hits = |test: Option<&TestId>, hits: &Hits| {
            recorder.record(test, hits);
            let (first, texts) = &hits.calls;
            calls.extend(
                (*first..).zip(texts.iter().map(|text| RecordedCall { test: test.cloned(), text: text.clone() })),
            );
        };
        let outcome = run_class(&mut runner, class, limit, Some(&mut on_hits))?;
        // A new JVM numbers its calls from the start again.
        if !outcome.died {
            let unbroken =
                calls.into_iter().enumerate().map_while(|(at, (number, call))| (at == number).then_some(call));
            recordings.push(Recording { calls: unbroken.collect() });
        }
        if outcome.died {
            warnings.add_gap(format!("a test of {class} ended its JVM or hung, so what it fires is not counted"));
        }
        failures.extend(outcome.failures);
        progress.advance(1);
    }

    let mut observations: Vec<Observation> = recorder.observations.into_values().collect();
    for observation in &mut observations {
        observation.failed = observation.test.as_ref().is_some_and(|test| failures.contains_key(test));
    }
    if !failures.is_empty() {
        warnings.add(describe_failures(&module, &failures));
    }
    Ok(Baseline { observations, recordings })
}

pub(crate) fn class_names(folder: &Path) -> Vec<String> {
    let name = |file: &Path| relative(folder, &file.with_extension("")).replace('/', ".");
    files_with_extension(&[folder.to_owned()], "class").iter().map(|file| name(file)).collect()
}

fn describe_failures(module: &Module, failures: &BTreeMap<TestId, String>) -> String {
    let mut text = format!("{} existing test(s) of {} fail under throwline:", failures.len(), module.name);
    for (test, failure) in failures.iter().take(FAILURES_SHOWN) {
        let selector = test.to_string();
        text += &format!(
            "\n  mvn test -Dtest='{}'\n    {}",
            selector.trim_end_matches('#'),
            failure.lines().next().unwrap_or_default()
        );
    }
    if failures.len() > FAILURES_SHOWN {
        text += &format!("\n  and {} more", failures.len() - FAILURES_SHOWN);
    }
    text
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
