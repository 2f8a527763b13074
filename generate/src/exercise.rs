//! A module's tests and its search, run on classes that a companion method has probed in its own way.

use crate::baseline::{self, Calls};
use crate::search_generator;
use crate::verifier::{Rig, Verifier};
use crate::workbench::Workbench;
use crate::workspace::{Options, Workspace};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::TargetKind;
use throwline_core::index::{Index, MethodId, Operand, ThrowId, ThrowSite};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::run_class;
use throwline_jvm::{Hits, Launch, Runner, Tool, World};
use throwline_project::Module;
use throwline_search::{Aim, Demands};

pub struct Exercise {
    pub tool: Tool,
    /// With no test framework, if the module has none.
    pub launch: Launch,
    bench: Workbench,
    rig: Option<Rig>,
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
    /// All the module's classes, with the probe of a throw at each of the `places`, from [`Exercise::first_site`] on.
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

impl Workspace {
    pub fn modules(&self) -> Vec<Module> {
        self.modules.iter().map(|indexed| indexed.module.clone()).collect()
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings.messages
    }

    /// Takes one of its [`Self::modules`] out.
    pub fn exercise(&mut self, module: &Module, options: Options, progress: &dyn Progress) -> Result<Exercise> {
        let at = self.modules.iter().position(|indexed| indexed.module.classes == module.classes);
        let indexed = self.modules.remove(at.ok_or_else(|| Error::Input(format!("{} is no module", module.name)))?);
        let helper = indexed.helper.clone();
        let (bench, tool) = Workbench::prepare(&self.site, indexed, options, &mut self.warnings, progress)?;
        let launch = bench.launch.clone().unwrap_or_else(|| Launch::without_tests(helper, module));
        Ok(Exercise { tool, launch, bench, rig: None })
    }
}

impl Exercise {
    /// Gives the tests that failed.
    pub fn run_tests(&mut self, run: &TestRun, progress: &dyn Progress) -> Result<BTreeSet<TestId>> {
        let (bench, mut failed) = (&mut self.bench, BTreeSet::new());
        let mut classes = baseline::test_classes(&bench.module);
        classes
            .retain(|class| bench.launch.is_some() && baseline::is_run(&bench.module, class) && (run.is_wanted)(class));
        let recording = bench.recording_classes().filter(|_| run.gives_seeds);
        let own = [bench.module.test_classes.clone()].into_iter().chain(run.classes.iter().cloned());
        let folders = recording.iter().cloned().chain(own).chain([bench.module.classes.clone()]).collect();
        let mut launch = Launch { classes: folders, ..self.launch.clone() };
        launch.module.tests.jvm_args.extend_from_slice(run.jvm_args);
        let mut runner = Runner::new(launch);
        progress.start(run.title, Some(classes.len() as u64), Unit::Items);
        for class in classes {
            let mut calls = Calls::default();
            let mut on_hits = |test: Option<&TestId>, hits: &Hits| calls.add(test, hits);
            let outcome =
                run_class(&mut runner, &class, run.left_out, &[], bench.options.test_limit, Some(&mut on_hits))?;
            if recording.is_some() {
                let baseline = &mut bench.suite.baseline;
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
        self.bench.index.throws.len()
    }

    /// Gives the folder that the JVMs could write to. It lasts as long as the exercise.
    pub fn explore(&mut self, exploration: &Exploration, progress: &dyn Progress) -> Result<PathBuf> {
        let aims = aim(&mut self.bench.index, exploration);
        self.bench.probes.classes = exploration.classes.to_owned();
        let rig = self.rig.insert(Rig::new(&self.bench, &self.launch, &mut self.tool, false)?);
        let mut launch = self.launch.clone();
        let folder = rig.search_folder(&launch).join(".throwline");
        launch.module.tests.jvm_args.extend((exploration.jvm_args)(&folder));
        let verifier = &mut Verifier { bench: &self.bench, launch: &launch, tool: &mut self.tool, rig };
        let mut search = search_generator::start(verifier, &aims, Demands::default(), exploration.seed, progress)?;
        progress.start("Building calls", Some(aims.len() as u64), Unit::Items);
        search.solve(None, progress)?;
        progress.start("Mutating calls", Some(aims.len() as u64), Unit::Items);
        search.mutate(exploration.programs, None, progress)?;
        Ok(folder)
    }

    /// A runner for code that may misbehave: in the sandbox, in a copy of the working folder under `parent`.
    pub fn confined_runner(&self, parent: &Path) -> Result<Runner> {
        let working_dir = WorkingCopy::new(&self.launch.working_dir, parent)?.path;
        Ok(Runner::new(self.launch.guarded(World::Home, &working_dir)))
    }
}

/// The test classes that the build runs.
pub fn classes_to_run(module: &Module) -> Vec<String> {
    baseline::test_classes(module).into_iter().filter(|class| baseline::is_run(module, class)).collect()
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

/// To the search, each place is a throw that never wins, so it keeps varying the programs that get there. One aim
/// serves a whole method.
fn aim(index: &mut Index, exploration: &Exploration) -> Vec<Aim> {
    let (mut aims, mut methods) = (Vec::new(), BTreeSet::new());
    for (at, (file, line)) in exploration.places.iter().enumerate() {
        let holds = |id: &MethodId| {
            (index.method(*id).start_line..=index.method(*id).end_line).contains(line) && index.owner(*id).file == *file
        };
        let method = index.method_ids().filter(holds).max_by_key(|id| index.method(*id).start_line);
        let is_new = |method| methods.insert((method, exploration.unreached.contains(&at)));
        if exploration.wanted.contains(&at) && method.is_some_and(is_new) {
            aims.push(Aim { id: ThrowId(index.throws.len()), routes: Vec::new(), needs_failure: false });
        }
        index.throws.push(ThrowSite {
            method: method.unwrap_or(MethodId(0)),
            line: *line,
            end_line: *line,
            exception: String::new(),
            catchable_as: Vec::new(),
            operand: Operand::Other,
            in_lambda: false,
            kind: TargetKind::Throw,
        });
    }
    aims
}
