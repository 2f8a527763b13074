//! One run of the user's build on the test classes that have new tests, and what it reported.

use super::project_copy::ProjectCopy;
use crate::results::{EditedFiles, original};
use crate::work::ModuleWork;
use std::collections::BTreeMap;
use throwline_analysis::syntax::qualified;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::progress::{Progress, Unit};
use throwline_jvm::{Attempt, BuildGuard, Helper};
use throwline_project::{BuildTool, Launcher, TestOutcome, TestRequest, TestResult};
use throwline_workspace::{ProbedModule, ProjectContext};

pub(super) struct Build<'a> {
    pub tool: BuildTool,
    /// Each class runs in a JVM of its own, so that one which ends its JVM takes no other with it.
    pub is_isolated: bool,
    launcher: Launcher,
    progress: &'a dyn Progress,
}

pub(super) struct BuildRun {
    /// For each module of the run, in order.
    pub modules: Vec<ModuleRun>,
    /// The build's error lines, if it failed for another reason than a test.
    pub errors: Option<String>,
    pub output: String,
    /// It failed after a test JVM had started.
    pub has_broken_off: bool,
}

#[derive(Default)]
pub(super) struct ModuleRun {
    /// Of a test that ran more than once, the result that weighs most.
    pub results: BTreeMap<TestId, TestResult>,
    /// What the guard refused, to new tests and to existing ones.
    attempts: Vec<Attempt>,
    /// Tests ran in a JVM that the build did not give our options.
    pub was_unguarded: bool,
}

impl<'a> Build<'a> {
    pub fn new(
        context: &ProjectContext,
        tool: BuildTool,
        copy: &ProjectCopy,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let launcher =
            Launcher::in_copy(tool, &context.root, &copy.path_of(&context.root)?, &context.settings.build.arguments)?;
        Ok(Self { tool, is_isolated: false, launcher, progress })
    }

    /// Runs the classes that have new tests, with only the first `count` of those in them.
    pub fn run_first(&self, count: usize, modules: &[ModuleWork], copy: &mut ProjectCopy) -> Result<BuildRun> {
        let mut edited_files = Vec::new();
        let mut left = count;
        for ModuleWork { probed, results, .. } in modules {
            let own = left.min(results.kept.len());
            edited_files.push(results.files_with_first(probed, own)?);
            left -= own;
        }
        self.run_with(modules, edited_files.iter().collect(), copy)
    }

    /// Runs the classes that have new tests, in the very text that would be handed over.
    pub fn run_all(&self, modules: &[ModuleWork], copy: &mut ProjectCopy) -> Result<BuildRun> {
        self.run_with(modules, modules.iter().map(|module| &module.results.edited_files).collect(), copy)
    }

    fn run_with(
        &self,
        modules: &[ModuleWork],
        edited_files: Vec<&EditedFiles>,
        copy: &mut ProjectCopy,
    ) -> Result<BuildRun> {
        self.progress.checkpoint()?;
        self.progress.start(&format!("Running the new tests with {:?}", self.tool), None, Unit::Items);
        copy.restore()?;
        // Each request has a guard, and the positions of the modules whose tests it runs.
        let mut guards: Vec<(Vec<usize>, BuildGuard)> = Vec::new();
        let mut requests: Vec<TestRequest> = Vec::new();
        for (position, (module, edited_files)) in modules.iter().zip(edited_files).enumerate() {
            module.put_files(edited_files, copy)?;
            if module.results.kept.is_empty() {
                continue;
            }
            let mut classes = Vec::new();
            for (path, file) in module.results.edited_files.files() {
                if edited_files.files().contains_key(path) || original(&module.probed.suite, path).is_some() {
                    classes.push(qualified(file.package(), file.class_name()));
                }
            }
            let (name, dir) = module.probed.module.where_tests_run();
            let dir = copy.path_of(dir)?;
            if let Some(shared) = requests.iter().position(|request| request.dir == dir) {
                requests[shared].classes.get_or_insert_default().extend(classes);
                guards[shared].0.push(position);
                continue;
            }
            let guard = self.guard_for(&module.probed, copy)?;
            requests.push(TestRequest {
                module: name.clone(),
                dir,
                classes: Some(classes),
                other_suites: Vec::new(),
                jvm_options: guard.jvm_options(),
                is_isolated: self.is_isolated,
            });
            guards.push((vec![position], guard));
        }

        let run = self.launcher.run_tests(&requests, Some(copy.folder()))?;

        let has_broken_off = run.errors.is_some() && guards.iter().any(|(_, guard)| guard.was_used());
        let mut by_module: Vec<ModuleRun> = modules.iter().map(|_| ModuleRun::default()).collect();
        for ((positions, guard), results) in guards.into_iter().zip(run.results) {
            let was_unguarded = !results.is_empty() && !guard.was_used();
            for position in positions {
                by_module[position] =
                    ModuleRun { results: by_test(results.clone()), attempts: guard.attempts(), was_unguarded };
            }
        }
        Ok(BuildRun { modules: by_module, errors: run.errors, output: run.output, has_broken_off })
    }

    fn guard_for(&self, probed: &ProbedModule, copy: &ProjectCopy) -> Result<BuildGuard> {
        let helper = Helper::prepare(&probed.module.jdk, Some(&probed.root), self.progress)?;
        let build_dir = copy.path_of(&probed.module.build_dir).ok();
        BuildGuard::new(&helper, &probed.module, &copy.path_of(&probed.root)?, build_dir.as_deref())
    }
}

fn by_test(mut results: Vec<TestResult>) -> BTreeMap<TestId, TestResult> {
    // A later entry replaces an earlier one of the same test.
    results.sort_by_key(|result| result.outcome);
    let mut by_test = BTreeMap::new();
    for result in results {
        by_test.insert(TestId { class: result.class.clone(), method: result.method().to_owned() }, result);
    }
    by_test
}

impl ModuleRun {
    pub fn has_passed(&self, test: &TestId) -> bool {
        self.results.get(test).is_some_and(|result| result.outcome == TestOutcome::Passed)
    }

    /// What the guard refused to this test, which may have passed all the same.
    pub fn attempt_of(&self, test: &TestId) -> Option<&str> {
        let is_its_frame = |(class, method): &(String, String)| *class == test.class && *method == test.method;
        let attempt = self.attempts.iter().find(|attempt| attempt.frames.iter().any(is_its_frame))?;
        Some(&attempt.what)
    }
}
