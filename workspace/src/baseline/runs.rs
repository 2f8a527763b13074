//! The ways to run a module's existing tests under probes: in our own JVMs, which is quick, and in the build's.

use super::observing::{ClassResult, Observer};
use crate::context::ProjectContext;
use crate::options::TestOptions;
use crate::project::lock_build;
use crate::test_classes::{is_run, test_classes, top_level};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::index::Index;
use throwline_core::progress::Progress;
use throwline_jvm::{
    BaselineAgent, ClassResults, ClassRun, Ending, Frameworks, Helper, Hits, Launch, Probes, ReadNames, Runner, Swap,
    TestOutcome, TestResult, run_class,
};
use throwline_project::{Launcher, Module, TestRequest};

/// Stands for all tests that belong to no class of the module's test sources, such as those of another source set.
pub(super) const OTHER_TESTS: &str = "";

/// By top-level class.
pub(super) type Results = BTreeMap<String, ClassResult>;

/// A module's tests, and the main code in which they are watched.
pub(crate) struct BaselineInputs<'a> {
    pub title: String,
    /// Keeps apart the runs of one module's tests in the cache.
    pub cache_kind: &'static str,
    pub module: &'a Module,
    pub helper: &'a Helper,
    /// `None` if our JVMs can run none of its tests.
    pub frameworks: Option<&'a Frameworks>,
    /// The classes that `index` describes and `probes` copies.
    pub main_classes: &'a PathBuf,
    /// The copies of the test classes that record their calls.
    pub recording_classes: Option<PathBuf>,
    pub index: &'a Index,
    pub probes: &'a Probes,
    pub options: TestOptions,
    /// A fingerprint of the libraries, settings and data that the tests meet.
    pub surroundings: &'a str,
}

pub(super) struct Runs<'a> {
    inputs: &'a BaselineInputs<'a>,
    context: &'a ProjectContext,
    progress: &'a dyn Progress,
    /// Every class of the module's test sources.
    all_classes: Vec<String>,
    observer: Observer<'a>,
    /// What all runs so far have read.
    pub reads: ReadNames,
}

impl<'a> Runs<'a> {
    pub fn new(inputs: &'a BaselineInputs<'a>, context: &'a ProjectContext, progress: &'a dyn Progress) -> Self {
        let all_classes = test_classes(inputs.module);
        let names = all_classes.iter().cloned().collect();
        let observer = Observer::new(inputs.index, inputs.probes, names, inputs.options.records_calls);
        Self { inputs, context, progress, all_classes, observer, reads: ReadNames::default() }
    }

    /// The top-level classes that may have tests. What the build itself runs is only known afterwards.
    pub fn top_level_classes(&self, is_in_build: bool) -> BTreeSet<String> {
        let classes = self.all_classes.iter().filter(|class| is_in_build || is_run(self.inputs.module, class));
        let mut classes: BTreeSet<String> = classes.map(|class| top_level(class)).collect();
        if is_in_build {
            classes.insert(OTHER_TESTS.into());
        }
        classes
    }

    fn swaps(&self) -> Vec<Swap> {
        let BaselineInputs { module, main_classes, recording_classes, probes, .. } = self.inputs;
        let mut swaps = vec![Swap { original: (*main_classes).clone(), copy: probes.classes.clone() }];
        swaps.extend(recording_classes.clone().map(|copy| Swap { original: module.test_classes.clone(), copy }));
        swaps
    }

    /// If it is cancelled, `results` has the classes that were done.
    pub fn in_own_jvms(&mut self, classes: &BTreeSet<String>, results: &mut Results) -> Result<()> {
        let BaselineInputs { module, helper, .. } = self.inputs;
        let agent = BaselineAgent::for_runner(helper, &self.swaps())?;
        let folders = vec![module.test_classes.clone(), module.classes.clone()];
        let ran = self.with_runner(folders, Some(agent.option.clone()), classes, results);
        agent.add_reads(&mut self.reads)?;
        ran
    }

    /// For a class loader that reads class files and changes them, and so keeps the agent's probes out. Tests could
    /// see these probes, so only their hits are taken from this run.
    pub fn add_hits_from_probes_on_disk(&mut self, classes: &BTreeSet<String>, results: &mut Results) -> Result<()> {
        let BaselineInputs { module, probes, .. } = self.inputs;
        let folders = vec![module.test_classes.clone(), probes.classes.clone(), module.classes.clone()];
        let mut again = Results::new();
        self.with_runner(folders, None, classes, &mut again)?;
        for (class, second) in again {
            let Some(first) = results.get_mut(&class) else { continue };
            let has_passed =
                |test| first.outcomes.iter().any(|(own, outcome)| own == test && *outcome == TestOutcome::Passed);
            let kept = second.observations.iter().filter(|seen| seen.test.as_ref().is_none_or(has_passed));
            first.observations.extend(kept.cloned().collect::<Vec<_>>());
        }
        Ok(())
    }

    fn with_runner(
        &mut self,
        folders: Vec<PathBuf>,
        agent: Option<String>,
        classes: &BTreeSet<String>,
        results: &mut Results,
    ) -> Result<()> {
        let BaselineInputs { module, helper, frameworks, options, .. } = self.inputs;
        let Some(frameworks) = frameworks.cloned() else { return Ok(()) };
        let launch = Launch { frameworks, classes: folders, agent, ..Launch::without_tests((*helper).clone(), module) };
        let mut runner = Runner::new(launch);
        let mut members: BTreeMap<String, Vec<&String>> = BTreeMap::new();
        for class in self.all_classes.iter().filter(|class| is_run(module, class)) {
            members.entry(top_level(class)).or_default().push(class);
        }
        for (top, members) in members.into_iter().filter(|(top, _)| classes.contains(top)) {
            let mut result = ClassResult::default();
            for class in members {
                let mut on_hits = |result: Option<&TestResult>, hits: &Hits| self.observer.add(result, hits);
                let ClassResults { failures, died, .. } =
                    run_class(&mut runner, class, &[], &[], options.test_limit, Some(&mut on_hits))?;
                let own = self.observer.finish_class(failures, died);
                // A class without tests has left nothing behind.
                if module.tests.is_isolated && !own.outcomes.is_empty() {
                    runner.end_jvm();
                }
                result.append(own);
            }
            results.insert(top, result);
            self.progress.advance(1);
            self.progress.checkpoint()?;
        }
        Ok(())
    }

    /// Gives the build's errors, if it failed for another reason than a test. Classes that it did not run then have no
    /// result.
    pub fn in_build(&mut self, classes: &BTreeSet<String>, results: &mut Results) -> Result<Option<String>> {
        self.with_build(&self.swaps(), classes, results)
    }

    /// As [`Self::in_build`], on the project's classes as they are.
    pub fn in_build_without_probes(
        &mut self,
        classes: &BTreeSet<String>,
        results: &mut Results,
    ) -> Result<Option<String>> {
        self.with_build(&[], classes, results)
    }

    fn with_build(
        &mut self,
        swaps: &[Swap],
        classes: &BTreeSet<String>,
        results: &mut Results,
    ) -> Result<Option<String>> {
        let BaselineInputs { module, helper, options, .. } = self.inputs;
        let ProjectContext { root, settings, .. } = self.context;
        let _lock = lock_build(root, self.progress);
        let launcher = Launcher::new(module.tool, root, &settings.build.arguments)?;
        // Nothing says which variables the build hands on, or decides by.
        self.reads.has_all_variables = true;
        let (name, dir) = module.where_tests_run();
        let mut left = classes.clone();
        let mut ran = Results::new();
        let errors = loop {
            self.progress.checkpoint()?;
            let (agent, jvm_options) = BaselineAgent::for_build(helper, swaps, options.test_limit)?;
            let request = TestRequest {
                module: name.clone(),
                dir: dir.clone(),
                classes: if left.remove(OTHER_TESTS) { None } else { Some(left.iter().cloned().collect()) },
                other_suites: if module.tests.runs_other_suites {
                    module.tests.other_suites.clone()
                } else {
                    Vec::new()
                },
                jvm_options,
                is_isolated: false,
            };
            let errors = launcher.run_tests(&[request], None)?.errors;
            agent.add_reads(&mut self.reads)?;
            let runs = agent.class_runs()?;
            let has_died = runs.iter().any(|(_, run)| run.ending != Ending::Completed);
            let before = left.len();
            for (class, result) in self.results_of(runs) {
                left.remove(&class);
                for (test, _) in &result.outcomes {
                    left.remove(&top_level(&test.class));
                }
                ran.entry(class).or_default().append(result);
            }
            // The build gives up the classes that come after a test that ends its JVM, so it is asked for those.
            if !has_died || left.is_empty() || left.len() == before {
                break errors.filter(|_| !has_died);
            }
        };
        if errors.is_none() {
            for class in classes {
                let recordings = if options.records_calls { Some(Vec::new()) } else { None };
                ran.entry(class.clone()).or_insert(ClassResult { recordings, ..ClassResult::default() });
            }
        }
        results.extend(ran);
        Ok(errors)
    }

    fn results_of(&mut self, runs: Vec<(String, ClassRun)>) -> Vec<(String, ClassResult)> {
        let own: BTreeSet<String> = self.top_level_classes(true);
        let mut results = Vec::new();
        for (class, run) in runs {
            for hits in &run.between_tests {
                self.observer.add(None, hits);
            }
            let mut failures = BTreeMap::new();
            for result in &run.results {
                self.observer.add(Some(result), &result.hits);
                if result.outcome == TestOutcome::Failed {
                    failures.entry(result.test.clone()).or_insert(result.failure.clone().unwrap_or_default());
                }
            }
            let died = run.ending != Ending::Completed;
            if let Ending::Died { running: Some(test), detail } = run.ending {
                failures.insert(test, detail);
            }
            let result = self.observer.finish_class(failures, died);
            if !result.outcomes.is_empty() {
                let top = Some(top_level(&class)).filter(|top| own.contains(top)).unwrap_or(OTHER_TESTS.into());
                results.push((top, result));
            }
        }
        results
    }
}
