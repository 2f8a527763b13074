//! Which of a module's existing tests run, and who runs them.
//!
//! Our own JVMs do, where they can copy all the build's settings. The build itself does otherwise, and it is also asked
//! about each class that fails.

use super::ExistingTests;
use super::changes::FileStamps;
use super::observing::ClassResult;
use super::reads::Reads;
use super::reuse::{Stored, Units};
use super::runs::{BaselineInputs, Results, Runs};
use crate::cache::fingerprint;
use crate::context::ProjectContext;
use crate::test_classes::classes_to_run;
use crate::warnings::Warnings;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;
use throwline_core::Result;
use throwline_core::baseline::{Baseline, Observation, TestId};
use throwline_core::progress::{Progress, Unit};
use throwline_host::secrets::redact;
use throwline_host::verbose;
use throwline_jvm::TestOutcome;
use throwline_project::{BuildTool, Module};

const FAILURES_SHOWN: usize = 10;

/// What a run of a module's tests showed, and how long that stands.
pub(crate) struct TestsRun {
    pub baseline: Baseline,
    pub tests: ExistingTests,
    /// `None` if the build broke off, so that nothing may be kept of this run.
    pub reads: Option<Reads>,
    pub changed_files: Vec<PathBuf>,
}

/// Runs the test classes whose last result no longer stands.
pub(crate) fn run(
    inputs: &BaselineInputs,
    context: &ProjectContext,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<TestsRun> {
    let BaselineInputs { title, cache_kind, module, main_classes, index, probes, options, surroundings, .. } = inputs;
    // The build would not see an editor's unsaved text.
    let can_ask_build = module.tool != BuildTool::Explicit && context.sources.unsaved.is_empty();
    let lacks_runner = inputs.frameworks.is_none() && !classes_to_run(module).is_empty();
    let is_in_build = can_ask_build && (lacks_runner || !module.tests.uncopied.is_empty());
    if !is_in_build && let Some(note) = module.uncopied_note() {
        warnings.add(note);
    }
    let mut runs = Runs::new(inputs, context, progress);
    let classes =
        if is_in_build || inputs.frameworks.is_some() { runs.top_level_classes(is_in_build) } else { BTreeSet::new() };

    let units = Units::read(module, main_classes, index, probes);
    let cache_kind = if is_in_build { format!("{cache_kind}-in-build") } else { (*cache_kind).to_owned() };
    let key = fingerprint().add((surroundings, options.preconditions, options.test_limit)).finish();
    let cached: Option<(Stored, Reads)> = context.cache.get(&cache_kind, &module.build_dir, &key);
    // A sweep that resumes goes on from the baseline that it began with.
    let is_resuming = !context.sources.originals.is_empty();
    let (stored, mut reads) =
        cached.filter(|(_, reads)| is_resuming || reads.are_unchanged(context)).unwrap_or_default();
    let mut results = units.still_valid(stored);
    results.retain(|class, result| {
        let awaits_build = can_ask_build && result.is_in_doubt();
        classes.contains(class) && !awaits_build && (result.recordings.is_some() || !options.records_calls)
    });

    let due: BTreeSet<String> = classes.iter().filter(|class| !results.contains_key(*class)).cloned().collect();
    let mut errors = None;
    if !due.is_empty() {
        let (start, stamps) = (SystemTime::now(), FileStamps::of(context));
        let part =
            if results.is_empty() { String::new() } else { format!(": {} of {} classes", due.len(), classes.len()) };
        let mut ran = if is_in_build {
            progress.start(&format!("{title} with {:?}{part}", module.tool), None, Unit::Items);
            verbose::log(|| format!("the build runs them because of: {}", module.tests.uncopied.join(", ")));
            runs.in_build(&due, &mut results)
        } else {
            progress.start(&format!("{title}{part}"), Some(due.len() as u64), Unit::Items);
            runs.in_own_jvms(&due, &mut results).map(|()| None)
        };
        if can_ask_build && matches!(ran, Ok(None)) {
            ran = ask_about_failures(&mut runs, module, is_in_build, &mut results, progress);
        }
        if runs.reads.has_unprobed_class {
            ran.as_ref().map_err(Clone::clone)?;
            progress.start(&format!("{title}, for their own class loader"), Some(due.len() as u64), Unit::Items);
            runs.add_hits_from_probes_on_disk(&due, &mut results)?;
        }
        // No log tells what a process of the tests has written, so the files show it.
        if runs.reads.is_incomplete || !runs.reads.programs.is_empty() {
            runs.reads.changes.extend(stamps.changed_since(context));
        }
        reads.add(runs.reads, start, module, context);
        // Also when cancelled, or a client that keeps leaving would never get to the end.
        context.cache.put(&cache_kind, &module.build_dir, &key, &(units.cache(&results), &reads));
        errors = ran?;
    }
    if let Some(errors) = &errors {
        let (tool, name) = (module.tool, &module.name);
        warnings.add_gap(format!("{tool:?} failed as it ran the tests of {name}:\n{}", redact(errors)));
    }
    let mut tests = ExistingTests::Absent;
    for (test, outcome) in results.values().flat_map(|result| &result.outcomes) {
        tests = tests.max(match outcome {
            TestOutcome::Passed => ExistingTests::SomePassed,
            TestOutcome::Failed => ExistingTests::NonePassed,
            TestOutcome::Skipped => ExistingTests::Absent,
        });
        verbose::log(|| format!("{title}: {outcome:?} {test}"));
    }
    let changed_files = reads.changed_files(context);
    let reads = if errors.is_none() { Some(reads) } else { None };
    Ok(TestsRun { baseline: joined(module, results, warnings), tests, reads, changed_files })
}

/// A test may fail only because our JVM lacks something of the build's, or because it notices a probe.
fn ask_about_failures(
    runs: &mut Runs,
    module: &Module,
    is_from_build: bool,
    results: &mut Results,
    progress: &dyn Progress,
) -> Result<Option<String>> {
    let failing = results.iter().filter(|(_, result)| result.is_in_doubt());
    let failing: BTreeSet<String> = failing.map(|(class, _)| class.clone()).collect();
    if failing.is_empty() {
        return Ok(None);
    }
    progress.start(
        &format!("Asking {:?} about {} failing test class(es)", module.tool, failing.len()),
        None,
        Unit::Items,
    );
    let mut answers = Results::new();
    let mut errors = runs.in_build_without_probes(&failing, &mut answers)?;
    // The build loses the rest of a class with a test that ends its JVM, so there it can only confirm the end.
    for (class, answer) in &mut answers {
        if let Some(own) = results.get(class).filter(|own| own.died && answer.died) {
            answer.failures = own.failures.clone();
        }
    }
    let agrees = |class: &String| {
        answers.get(class).is_none_or(|answer| answer.failing_tests() == results[class].failing_tests())
    };
    // A class that fares better there may only have been spared the other classes, so the whole suite has to decide.
    if errors.is_none() && !failing.iter().all(agrees) {
        let all = runs.top_level_classes(true);
        if !is_from_build {
            errors = runs.in_build(&all, results)?;
        }
        answers.clear();
        if errors.is_none() && results.values().any(ClassResult::is_in_doubt) {
            errors = runs.in_build_without_probes(&all, &mut answers)?;
        }
    }
    for (class, result) in results.iter_mut().filter(|(_, result)| result.is_in_doubt()) {
        result.failing_in_build = answers.get(class).map(ClassResult::failing_tests);
    }
    Ok(errors)
}

fn joined(module: &Module, results: Results, warnings: &mut Warnings) -> Baseline {
    let (mut failures, mut reported, mut recordings) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    let mut observations: BTreeMap<Option<TestId>, Observation> = BTreeMap::new();
    let mut has_build_agreed = true;
    for (class, result) in results {
        if result.died {
            let class = if class.is_empty() { &module.name } else { &class };
            warnings.add_gap(format!("a test of {class} ended its JVM or hung, so what it fires is not counted"));
        }
        has_build_agreed &= !result.is_in_doubt();
        for (test, failure) in result.failures {
            if result.failing_in_build.as_ref().is_some_and(|failing| !failing.contains(&test)) {
                let tool = module.tool;
                warnings.add_gap(format!(
                    "{test} passes under {tool:?}, but failed with probes, so what it fires is not counted"
                ));
            } else {
                reported.insert(test.clone(), failure);
            }
            failures.insert(test);
        }
        recordings.extend(result.recordings.into_iter().flatten());
        for seen in result.observations {
            let all = observations.entry(seen.test.clone()).or_default();
            all.fired.extend(seen.fired);
            all.reached.extend(seen.reached);
            all.approaches.extend(seen.approaches);
        }
    }
    if !reported.is_empty() {
        warnings.add(describe_failures(module, &reported, has_build_agreed));
    }
    let finished = |(test, seen): (Option<TestId>, Observation)| Observation {
        failed: test.as_ref().is_some_and(|test| failures.contains(test)),
        test,
        ..seen
    };
    Baseline { observations: observations.into_iter().map(finished).collect(), recordings }
}

fn describe_failures(module: &Module, failures: &BTreeMap<TestId, String>, has_build_agreed: bool) -> String {
    let runner = if has_build_agreed { format!("{:?}", module.tool) } else { "throwline".to_owned() };
    let mut text =
        format!("{} existing test(s) of {} fail under {runner}, and so cover nothing:", failures.len(), module.name);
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
