//! The one run of a module's existing tests under probes.

mod dependents;
mod frames;
mod joined;
mod reuse;

pub(crate) use dependents::{Dependents, Firing};

use crate::store::{Store, fingerprint};
use crate::workspace::{Options, Site, Warnings};
use reuse::Units;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use throwline_analysis::stacks::Locator;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{SourceText, TestFile};
use throwline_core::baseline::{Approach, Baseline, Observation, RecordedCall, Recording, TestId};
use throwline_core::index::{Index, MethodId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::trace::Frame;
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::relative;
use throwline_jvm::ClassResults;
use throwline_jvm::Frameworks;
use throwline_jvm::Helper;
use throwline_jvm::Hits;
use throwline_jvm::Launch;
use throwline_jvm::Probes;
use throwline_jvm::Runner;
use throwline_jvm::run_class;
use throwline_project::Module;

const FAILURES_SHOWN: usize = 10;

pub(crate) fn read_test_sources(module: &Module, site: &Site, warnings: &mut Warnings) -> Vec<TestSource> {
    let read = |path: &Path| -> Result<TestFile> {
        let bytes = site.snapshot.read(path).map_err(|cause| Error::io("read", path, &cause))?;
        TestFile::parse(
            SourceText::decode(bytes, &module.encoding)?,
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        )
    };
    let mut sources = Vec::new();
    for path in
        site.snapshot.java_files(&module.test_roots).into_iter().filter(|path| !path.starts_with(&module.build_dir))
    {
        match read(&path) {
            Ok(file) => sources.push(TestSource { path, file }),
            Err(error) => warnings
                .add(format!("{} serves as neither example nor destination: {error}", relative(&site.root, &path))),
        }
    }
    sources
}

/// What one test class did under probes.
#[derive(Clone, Serialize, Deserialize)]
struct ClassResult {
    observations: Vec<Observation>,
    failures: Vec<(TestId, String)>,
    died: bool,
    /// `None` if its calls were not recorded.
    recording: Option<Recording>,
}

/// A module's tests, and the main code in which they are watched.
pub(crate) struct Subject<'a> {
    pub title: String,
    /// Keeps apart the runs of one module's tests in the cache.
    pub cache_kind: &'static str,
    pub module: &'a Module,
    /// The classes that `index` describes and `probes` copies.
    pub main_classes: &'a PathBuf,
    pub index: &'a Index,
    pub probes: &'a Probes,
    pub options: Options,
    /// A fingerprint of all else that the tests meet.
    pub surroundings: &'a str,
}

/// For the module's own tests, as the build runs them.
pub(crate) fn launch(helper: Helper, module: &Module, frameworks: Frameworks) -> Launch {
    Launch { frameworks, ..Launch::without_tests(helper, module) }
}

/// Runs the test classes whose last result no longer stands. The `classes` of `launch` come before the
/// test classes and the probed ones.
pub(crate) fn run(
    launch: Launch,
    subject: &Subject,
    store: &Store,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<Baseline> {
    let Subject { title, cache_kind, module, main_classes, index, probes, options, surroundings } = subject;
    let all_classes = test_classes(module);
    let classes: Vec<&String> = all_classes.iter().filter(|class| is_run(module, class)).collect();
    let units = Units::read(module, main_classes, index, probes);
    let key = fingerprint().add((surroundings, options.preconditions, options.test_limit)).finish();
    let mut results = units.still_valid(store.get(cache_kind, &module.build_dir, &key).unwrap_or_default());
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
        let ran = due.into_iter().try_for_each(|class| {
            results.insert(class.clone(), observe(&mut runner, &mut recorder, class, options)?);
            progress.advance(1);
            progress.checkpoint()
        });
        drop(runner);
        // Also when cancelled, or a client that keeps leaving would never get to the end.
        store.put(cache_kind, &module.build_dir, &key, &units.store(&results));
        ran?;
    }
    Ok(joined(module, classes.into_iter().filter_map(|class| results.remove_entry(class)), warnings))
}

/// What a test class called, by the number of each call.
#[derive(Default)]
pub(crate) struct Calls(BTreeMap<usize, RecordedCall>);

impl Calls {
    pub fn add(&mut self, test: Option<&TestId>, hits: &Hits) {
        let (first, texts) = &hits.calls;
        self.0
            .extend((*first..).zip(texts.iter().map(|text| RecordedCall { test: test.cloned(), text: text.clone() })));
    }

    /// A new JVM numbers its calls from the start again, so there are none if one `died`.
    pub fn into_recording(self, died: bool) -> Recording {
        let unbroken =
            self.0.into_iter().enumerate().map_while(|(at, (number, call))| (at == number && !died).then_some(call));
        Recording { calls: unbroken.collect() }
    }
}

/// With their helpers.
pub(crate) fn test_classes(module: &Module) -> Vec<String> {
    [&module.test_classes]
        .into_iter()
        .chain(&module.other_test_classes)
        .flat_map(|folder| class_names(folder))
        .collect()
}

pub(crate) fn is_run(module: &Module, class: &str) -> bool {
    module.tests.runs_class(class) && !class.ends_with("-info")
}

fn observe(runner: &mut Runner, recorder: &mut Recorder, class: &str, options: &Options) -> Result<ClassResult> {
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
        recording: options.records_calls.then(|| calls.into_recording(died)),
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

pub(crate) fn class_names(folder: &Path) -> Vec<String> {
    let name = |file: &Path| relative(folder, &file.with_extension("")).replace('/', ".");
    files_under([&folder.to_owned()])
        .iter()
        .filter(|file| has_extension(file, "class"))
        .map(|file| name(file))
        .collect()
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
