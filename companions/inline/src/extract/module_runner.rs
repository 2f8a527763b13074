//! A module's tests and its search, run on classes with the probes of inline tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::Result;
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::{Index, MethodId};
use throwline_core::progress::{Progress, Unit};
use throwline_host::files::Scratch;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Hits, Launch, Runner, Tool, World, run_class};
use throwline_search::{SearchSetup, SearchTarget, WinnerConstraints};
use throwline_workspace::{Calls, IndexedModule, ProbedModule, ProjectContext, TestOptions, Warnings, classes_to_run};

pub struct ModuleRunner {
    pub tool: Tool,
    /// With no test framework, if the module has none.
    pub launch: Launch,
    probed: ProbedModule,
    /// The search's folder.
    scratch: Scratch,
}

/// A run of a module's tests, in place.
pub struct TestRun<'a> {
    pub title: &'a str,
    /// They come before the module's own.
    pub classes: &'a [PathBuf],
    pub jvm_args: &'a [String],
    pub is_wanted: &'a dyn Fn(&str) -> bool,
    /// Tests of the wanted classes that are not to run.
    pub left_out: &'a [TestId],
    /// A later search starts from the tests' calls.
    pub gives_seeds: bool,
}

/// A search for inputs that get to some lines.
pub struct Exploration<'a> {
    /// All the module's classes, with a probe at each of the `places`, from [`ModuleRunner::first_site`] on.
    pub classes: &'a Path,
    pub places: &'a [(&'a Path, u32)],
    /// Those that no test got to, by position. They get more of the search.
    pub unreached: &'a BTreeSet<usize>,
    /// Those that are to be searched for at all.
    pub wanted: &'a BTreeSet<usize>,
    /// Given a folder that the JVMs may write to.
    pub jvm_args: &'a dyn Fn(&Path) -> Vec<String>,
    pub programs: usize,
    pub seed: u64,
}

impl ModuleRunner {
    pub fn new(
        context: &ProjectContext,
        indexed: IndexedModule,
        options: TestOptions,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (probed, tool) = ProbedModule::prepare(context, indexed, options, warnings, progress)?;
        let launch =
            probed.launch.clone().unwrap_or_else(|| Launch::without_tests(tool.helper.clone(), &probed.module));
        Ok(Self { tool, launch, probed, scratch: Scratch::new()? })
    }

    /// Gives the tests that failed.
    pub fn run_tests(&mut self, run: &TestRun, progress: &dyn Progress) -> Result<BTreeSet<TestId>> {
        let (probed, mut failed) = (&mut self.probed, BTreeSet::new());
        let mut classes = if probed.launch.is_some() { classes_to_run(&probed.module) } else { Vec::new() };
        classes.retain(|class| (run.is_wanted)(class));
        let recording = if run.gives_seeds { probed.recording_classes() } else { None };
        let own = [probed.module.test_classes.clone()].into_iter().chain(run.classes.iter().cloned());
        let folders = recording.iter().cloned().chain(own).chain([probed.module.classes.clone()]).collect();
        let mut launch = Launch { classes: folders, ..self.launch.clone() };
        launch.module.tests.jvm_args.extend_from_slice(run.jvm_args);
        let mut runner = Runner::new(launch);
        progress.start(run.title, Some(classes.len() as u64), Unit::Items);
        for class in classes {
            let mut calls = Calls::default();
            let mut on_hits = |result: Option<&throwline_jvm::TestResult>, hits: &Hits| calls.add(result, hits);
            let outcome =
                run_class(&mut runner, &class, run.left_out, &[], probed.options.test_limit, Some(&mut on_hits))?;
            if recording.is_some() {
                let baseline = &mut probed.baseline.own;
                baseline.recordings.push(calls.into_recording(outcome.died));
                let seen = |test: &TestId| Observation { test: Some(test.clone()), ..Observation::default() };
                baseline.observations.extend(outcome.passed.iter().map(seen));
            }
            failed.extend(outcome.failures.into_keys());
            progress.advance(1);
        }
        Ok(failed)
    }

    pub fn first_site(&self) -> usize {
        self.probed.index.throws.len()
    }

    /// Gives the folder that the JVMs could write to. It lasts as long as this does.
    pub fn explore(&mut self, exploration: &Exploration, progress: &dyn Progress) -> Result<PathBuf> {
        let targets = search_targets(&self.probed.index, exploration);
        let mut launch = self.launch.clone();
        let folder = throwline_search::working_folder(self.scratch.path(), &launch).join(".throwline");
        launch.module.tests.jvm_args.extend((exploration.jvm_args)(&folder));
        let setup = SearchSetup {
            probed: &self.probed,
            launch: &launch,
            probed_classes: exploration.classes,
            folder: self.scratch.path(),
            seed: exploration.seed,
        };
        let mut search =
            throwline_search::start(setup, &mut self.tool, &targets, WinnerConstraints::default(), progress)?;
        progress.start("Building calls", Some(targets.len() as u64), Unit::Items);
        search.solve(None, progress)?;
        progress.start("Mutating calls", Some(targets.len() as u64), Unit::Items);
        search.mutate(exploration.programs, None, progress)?;
        Ok(folder)
    }

    /// A runner for code that may misbehave: in the sandbox, in a copy of the working folder under `parent`.
    pub fn confined_runner(&self, parent: &Path) -> Result<Runner> {
        let working_dir = WorkingCopy::new(&self.launch.working_dir, parent)?.path;
        Ok(Runner::new(self.launch.guarded(World::Home, &working_dir)))
    }
}

/// Whether each test of a class passes, with `fresh_classes` loaded anew. One that ends its JVM fails. There are
/// none if the class cannot be run to its end.
pub fn passing_tests(
    runner: &mut Runner,
    class: &str,
    fresh_classes: &[PathBuf],
    limit: Duration,
) -> Result<BTreeMap<TestId, bool>> {
    let outcome = run_class(runner, class, &[], fresh_classes, limit, None)?;
    if outcome.died && outcome.failures.keys().any(|test| test.method.is_empty()) {
        return Ok(BTreeMap::new());
    }
    let failed = outcome.failures.into_keys().map(|test| (test, false));
    let mut tests: BTreeMap<TestId, bool> = outcome.passed.into_iter().map(|test| (test, true)).collect();
    tests.extend(failed);
    Ok(tests)
}

/// One target serves all the reached places of a method, and one all the others.
fn search_targets(index: &Index, exploration: &Exploration) -> Vec<SearchTarget> {
    let mut targets = Vec::new();
    let mut served = BTreeSet::new();
    for (at, (file, line)) in exploration.places.iter().enumerate() {
        let holds = |id: &MethodId| {
            (index.method(*id).start_line..=index.method(*id).end_line).contains(line) && index.owner(*id).file == *file
        };
        let innermost = index.method_ids().filter(holds).max_by_key(|id| index.method(*id).start_line);
        if let Some(method) = innermost
            && exploration.wanted.contains(&at)
            && served.insert((method, exploration.unreached.contains(&at)))
        {
            targets.push(SearchTarget::line(index.throws.len() + at, method));
        }
    }
    targets
}
