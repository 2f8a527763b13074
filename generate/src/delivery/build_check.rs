//! The user's build has the last word: a test is handed over only if Maven or Gradle has run and passed it, and the
//! existing tests of its class do as well as without it.
//!
//! That takes one run of the build. After any test is dropped, the files are made anew and run again.

use super::Deliverer;
use super::build_runs::{Build, BuildRun, ModuleRun};
use super::project_copy::ProjectCopy;
use crate::work::ModuleWork;
use std::collections::BTreeSet;
use throwline_analysis::suite::TestSource;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::index::ThrowId;
use throwline_core::report::{GeneratedTest, Miss, ReasonCode};
use throwline_core::text::one_line;
use throwline_host::secrets::redact;
use throwline_project::{BuildTool, TestOutcome};

/// Finding the one test that does harm takes several runs. After so many searches, the remaining tests are given up.
const MAX_SEARCHES: usize = 4;

/// What is known from the earlier runs of the build.
#[derive(Default)]
pub(super) struct History {
    /// The run without any new test. It is made only if another run shows harm.
    before: Option<BuildRun>,
    searches: usize,
    /// The positions of the modules in which the build has run some test, or blamed one for a compile error.
    judged: BTreeSet<usize>,
    /// There was a module in which the build could not run tests at all.
    pub has_failed: bool,
}

impl Deliverer<'_> {
    /// Runs the build, drops the tests that it speaks against, and tells whether it has to be asked again.
    pub(super) fn ask_build(
        &mut self,
        build: &mut Build,
        copy: &mut ProjectCopy,
        history: &mut History,
    ) -> Result<bool> {
        let run = build.run_all(self.modules, copy)?;
        if self.drop_failures(build.tool, &run, history)? {
            return Ok(true);
        }
        if self.looks_harmed(&run) && self.drop_harmful_test(build, copy, &run, history)? {
            return Ok(true);
        }
        // An existing test ends its JVM with or without the new ones. The other classes can still be judged.
        if run.has_broken_off && !build.is_isolated {
            build.is_isolated = true;
            history.before = None;
            return Ok(true);
        }
        self.drop_unreported(build.tool, &run, history)
    }

    fn drop_failures(&mut self, tool: BuildTool, run: &BuildRun, history: &mut History) -> Result<bool> {
        let mut dropped = 0;
        for (position, (module, ran)) in self.modules.iter_mut().zip(&run.modules).enumerate() {
            let mut failures = Vec::new();
            for (id, test) in module.results.new_tests() {
                if let Some(what) = failure(test, ran) {
                    failures.push((id, reason(tool, &what)));
                }
            }
            if run.errors.is_some() && ran.results.is_empty() {
                for (id, complaint) in module.offenders_in(&run.output) {
                    failures.push((id, reason(tool, &format!("it does not compile: {complaint}"))));
                }
            }
            if !ran.results.is_empty() || !failures.is_empty() {
                history.judged.insert(position);
            }
            dropped += module.results.drop_tests(&module.probed, failures)?;
        }
        Ok(dropped > 0)
    }

    /// Whether the build broke off, or an existing test did not pass. Only a run without the new tests can tell why.
    fn looks_harmed(&self, run: &BuildRun) -> bool {
        let is_harmed = |(module, ran): (&ModuleWork, &ModuleRun)| {
            ran.results.values().any(|result| result.outcome == TestOutcome::Failed)
                || module.existing_tests().iter().any(|test| !ran.has_passed(test))
        };
        run.errors.is_some() || self.modules.iter().zip(&run.modules).any(is_harmed)
    }

    /// Drops the first test with which the build does worse than without any, if it does.
    fn drop_harmful_test(
        &mut self,
        build: &Build,
        copy: &mut ProjectCopy,
        run: &BuildRun,
        history: &mut History,
    ) -> Result<bool> {
        let before = match &mut history.before {
            Some(before) => before,
            unknown => unknown.insert(build.run_first(0, self.modules, copy)?),
        };
        let Some(mut what) = self.harm(before, run) else { return Ok(false) };
        let mut tests: Vec<(usize, ThrowId)> = Vec::new();
        for (position, module) in self.modules.iter().enumerate() {
            tests.extend(module.results.kept.iter().map(|kept| (position, kept.target())));
        }

        history.searches += 1;
        if history.searches <= MAX_SEARCHES {
            // The first `harmless` tests do no harm, and the first `harmful` do.
            let (mut harmless, mut harmful) = (0, tests.len());
            while harmful - harmless > 1 {
                let middle = harmless.midpoint(harmful);
                match self.harm(before, &build.run_first(middle, self.modules, copy)?) {
                    Some(found) => (harmful, what) = (middle, found),
                    None => harmless = middle,
                }
            }
            tests = vec![tests[harmless]];
            what = format!("with it {what}");
        } else {
            what = format!("with it or another new test {what}");
        }
        for (position, module) in self.modules.iter_mut().enumerate() {
            let own = tests.iter().filter(|(owner, _)| *owner == position);
            module.results.drop_tests(&module.probed, own.map(|(_, id)| (*id, reason(build.tool, &what))).collect())?;
            if history.searches > MAX_SEARCHES && tests.iter().any(|(owner, _)| *owner == position) {
                history.has_failed = true;
                self.run.warnings.add(format!(
                    "no test of {} was handed over: {}",
                    module.probed.module.name,
                    quoted(&what)
                ));
            }
        }
        Ok(true)
    }

    /// In what `run` is worse than the run `before` any test was added.
    fn harm(&self, before: &BuildRun, run: &BuildRun) -> Option<String> {
        // A build that ran no test before says nothing of whether it can run any.
        let has_run_tests = before.modules.iter().any(|module| !module.results.is_empty());
        if let (None, Some(errors), true) = (&before.errors, &run.errors, has_run_tests) {
            return Some(format!("the build fails: {errors}"));
        }
        for ((module, earlier), ran) in self.modules.iter().zip(&before.modules).zip(&run.modules) {
            let is_run_again = |test: &&TestId| module.touched_sources().any(|source| is_in(test, source));
            for test in earlier.results.keys().filter(is_run_again) {
                if earlier.has_passed(test) && !ran.has_passed(test) {
                    return Some(match ran.results.get(test).filter(|result| result.outcome == TestOutcome::Failed) {
                        Some(result) => format!("{test} fails: {}", result.message),
                        None => format!("{test} no longer runs"),
                    });
                }
            }
            // A class can also fail as a whole after its tests have passed, as when it cleans up.
            for (test, result) in ran.results.iter().filter(|(test, _)| is_run_again(test)) {
                if result.outcome == TestOutcome::Failed && !earlier.results.contains_key(test) {
                    return Some(format!("{} fails: {}", test.class, result.message));
                }
            }
        }
        None
    }

    fn drop_unreported(&mut self, tool: BuildTool, run: &BuildRun, history: &mut History) -> Result<bool> {
        let mut dropped = 0;
        for (position, (module, ran)) in self.modules.iter_mut().zip(&run.modules).enumerate() {
            let mut unreported = Vec::new();
            for (id, test) in module.results.new_tests() {
                if let Some(what) = why_unreported(test, ran, run.errors.as_deref()) {
                    unreported.push((id, reason(tool, &what)));
                }
            }
            if !unreported.is_empty() && (run.errors.is_some() || !history.judged.contains(&position)) {
                history.has_failed = true;
                self.run.warnings.add(cannot_run(tool, &module.probed.module.name, run.errors.as_deref()));
            }
            dropped += module.results.drop_tests(&module.probed, unreported)?;
        }
        Ok(dropped > 0)
    }
}

impl ModuleWork {
    /// The existing files that have new tests.
    fn touched_sources(&self) -> impl Iterator<Item = &TestSource> {
        self.results.edited_files.files().keys().filter_map(|path| self.probed.suite.file(path))
    }

    /// The tests in those files that the build is expected to run.
    fn existing_tests(&self) -> Vec<TestId> {
        let observations = &self.probed.baseline.own.observations;
        let mut tests = Vec::new();
        for source in self.touched_sources() {
            if self.probed.has_stale_baseline() || observations.is_empty() {
                // `merge` runs no existing test, so it has only their declarations to go by.
                for method in source.file.tests().iter().filter(|method| !method.is_disabled) {
                    tests.push(TestId { class: method.class.clone(), method: method.name.clone() });
                }
            } else {
                let seen = observations.iter().filter_map(|observation| observation.test.as_ref());
                tests.extend(seen.filter(|test| is_in(test, source) && !test.method.is_empty()).cloned());
            }
        }
        tests
    }
}

fn is_in(test: &TestId, source: &TestSource) -> bool {
    is_within(&test.class, &source.class())
}

/// Whether `class` is `outer` or nested in it.
fn is_within(class: &str, outer: &str) -> bool {
    class.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}

fn id_of(test: &GeneratedTest) -> TestId {
    TestId { class: test.class.clone(), method: test.name.clone() }
}

/// What went wrong with a test that the build reported.
fn failure(test: &GeneratedTest, ran: &ModuleRun) -> Option<String> {
    let result = ran.results.get(&id_of(test))?;
    if ran.was_unguarded {
        return Some("it runs without the guard; let the build add to its test JVM's options".to_owned());
    }
    if let Some(what) = ran.attempt_of(&id_of(test)) {
        return Some(format!("it {what}"));
    }
    match result.outcome {
        TestOutcome::Passed => None,
        TestOutcome::Failed => Some(format!("it fails: {}", result.message)),
        TestOutcome::Skipped if result.message.is_empty() => Some("it is skipped".to_owned()),
        TestOutcome::Skipped => Some(format!("it is skipped: {}", result.message)),
    }
}

fn why_unreported(test: &GeneratedTest, ran: &ModuleRun, errors: Option<&str>) -> Option<String> {
    if ran.has_passed(&id_of(test)) {
        return None;
    }
    let mut of_its_class = ran.results.values().filter(|result| is_within(&result.class, &test.class));
    Some(match (of_its_class.find(|result| result.outcome == TestOutcome::Failed), errors) {
        (_, Some(errors)) => format!("it does not run, since the build fails: {errors}"),
        (Some(result), None) => format!("it does not run, and its class fails: {}", result.message),
        (None, None) => "it does not run; see the build's filters".to_owned(),
    })
}

fn reason(tool: BuildTool, what: &str) -> Miss {
    ReasonCode::BuildRefused.because(format!("a test was verified, but under {tool:?} {}", quoted(what)))
}

/// The build has the user's whole environment, so what it says may hold a secret.
fn quoted(text: &str) -> String {
    one_line(&redact(text))
}

fn cannot_run(tool: BuildTool, module: &str, errors: Option<&str>) -> String {
    let start = format!("{tool:?} did not run the new tests of {module}, so they were not handed over");
    match errors {
        Some(errors) => {
            format!("{start}; make its tests run in a fresh copy of the project. It says:\n{}", redact(errors))
        }
        None => format!(
            "{start}; check that it runs their framework and classes, and if it skips tests, \
             switch them on with `[build] arguments` in throwline.toml"
        ),
    }
}
