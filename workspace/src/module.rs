//! One module with its probes in place: all that is needed to describe and to test its throws.

use crate::baseline;
use crate::baseline::{BaselineInputs, Dependents, ExistingTests, ModuleBaseline};
use crate::cache::fingerprint;
use crate::context::ProjectContext;
use crate::options::TestOptions;
use crate::probing::probe;
use crate::project::IndexedModule;
use crate::test_classes::{classes_to_run, read_test_sources};
use crate::test_hosts::TestClassOwners;
use crate::warnings::Warnings;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throwline_analysis::destination::{self, Conventions, Destination};
use throwline_analysis::style::{JavaFeatures, TestStyle};
use throwline_analysis::suite::{Example, Suite, TestSource};
use throwline_analysis::syntax::Framework;
use throwline_analysis::traces::CallGraph;
use throwline_analysis::words::last_name;
use throwline_core::baseline::{Approach, Baseline, Observation, TestId};
use throwline_core::index::TypeDecl;
use throwline_core::index::{Index, ThrowId};
use throwline_core::progress::{Progress, Silent, Unit};
use throwline_core::trace::Trace;
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, relative};
use throwline_jvm::{Frameworks, Helper, Launch, Probes, Tool};
use throwline_project::{BuildTool, ClassNames, Module};

const RECORDING: &str = "recording";

pub struct ProbedModule {
    pub root: PathBuf,
    pub module: Module,
    pub index: Index,
    pub graph: CallGraph,
    pub suite: Suite,
    pub probes: Probes,
    /// `None` if the module has no test framework.
    pub launch: Option<Launch>,
    pub options: TestOptions,
    /// Empty until [`Self::set_baseline`] is given what [`Self::run_baseline`] gives.
    pub baseline: ModuleBaseline,
    helper: Helper,
    /// As in [`IndexedModule`].
    surroundings: String,
    /// A fingerprint of its main and test sources and its surroundings.
    version: String,
    class_names: ClassNames,
    test_owners: TestClassOwners,
    /// Holds the probed classes.
    scratch: Scratch,
}

impl ProbedModule {
    /// Runs no test. The tool JVM comes back apart, since it changes while the module does not.
    pub fn prepare(
        context: &ProjectContext,
        indexed: IndexedModule,
        options: TestOptions,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<(Self, Tool)> {
        let IndexedModule { module, index, mut tool, surroundings, test_owners } = indexed;
        progress.start(&format!("Placing probes in {}", module.name), None, Unit::Items);
        let scratch = Scratch::new()?;
        let probes = probe(&mut tool, &index, &module.classes, &[&module], context, scratch.path())?;
        let suite = Suite::new(read_test_sources(&module, context, warnings));
        if options.records_calls {
            tool.record(&module.test_classes, &suite.test_classes(), &scratch.path().join(RECORDING))?;
        }

        let launch = Frameworks::of(&module, &context.root)?
            .map(|frameworks| Launch { frameworks, ..Launch::without_tests(tool.helper.clone(), &module) });
        let sources = [&module.source_roots, &module.test_roots].map(|roots| context.sources.of_sources(roots));
        let version = fingerprint().add((&surroundings, sources)).finish();
        // A sweep that resumes does not see the files that it made.
        let made = context.sources.originals.iter().filter(|(_, bytes)| bytes.is_none()).map(|(file, _)| file.clone());
        let class_names = ClassNames::without(made.collect());
        let (root, graph) = (context.root.clone(), CallGraph::new(&index));
        Ok((
            Self {
                root,
                module,
                index,
                graph,
                suite,
                probes,
                launch,
                options,
                helper: tool.helper.clone(),
                surroundings,
                version,
                baseline: ModuleBaseline::default(),
                class_names,
                test_owners,
                scratch,
            },
            tool,
        ))
    }

    /// The copies of the test classes that record their calls.
    pub fn recording_classes(&self) -> Option<PathBuf> {
        if self.options.records_calls { Some(self.scratch.path().join(RECORDING)) } else { None }
    }

    /// Whether the baseline was measured on other sources than these, or not at all.
    pub fn has_stale_baseline(&self) -> bool {
        self.baseline.version.as_ref() != Some(&self.version)
    }

    /// Runs the tests of this module, and of those that depend on it, whose last result no longer stands.
    pub fn run_baseline(
        &self,
        context: &Arc<ProjectContext>,
        dependents: &Arc<Dependents>,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<ModuleBaseline> {
        let inputs = BaselineInputs {
            title: format!("Running the tests of {}", self.module.name),
            cache_kind: "baseline",
            module: &self.module,
            helper: &self.helper,
            frameworks: self.launch.as_ref().map(|launch| &launch.frameworks),
            main_classes: &self.module.classes,
            recording_classes: self.recording_classes(),
            index: &self.index,
            probes: &self.probes,
            options: self.options,
            surroundings: &self.surroundings,
        };
        let run = baseline::run(&inputs, context, warnings, progress)?;
        let problem = if run.tests == ExistingTests::Absent { self.why_nothing_ran(&run.baseline) } else { None };
        let mut baseline = ModuleBaseline {
            tests: if problem.is_some() { ExistingTests::NonePassed } else { run.tests },
            problem,
            own: run.baseline,
            from_dependents: Vec::new(),
            reads: vec![run.reads],
            changed_files: run.changed_files,
            other_modules: Some((Arc::clone(dependents), Arc::clone(context))),
            version: Some(self.version.clone()),
        };
        dependents.add_firings(&self.module, &mut baseline, context, warnings, progress)?;
        if let Some(problem) = &baseline.problem {
            warnings.add_gap(problem.clone());
        }
        Ok(baseline)
    }

    pub fn set_baseline(&mut self, baseline: ModuleBaseline) {
        if let Some(launch) = &mut self.launch {
            launch.changed_by_tests = baseline::endings(&baseline.changed_files, &self.module);
        }
        self.baseline = baseline;
    }

    /// The ends of the paths of the files that any other module's tests change. The first call runs all those tests.
    pub fn changed_by_other_modules(&self) -> Result<Vec<PathBuf>> {
        let Some((dependents, context)) = &self.baseline.other_modules else { return Ok(Vec::new()) };
        Ok(baseline::endings(&dependents.changed_files(&self.module, context, &Silent)?, &self.module))
    }

    /// `None` if the module has no test for the build to run.
    fn why_nothing_ran(&self, baseline: &Baseline) -> Option<String> {
        let name = &self.module.name;
        let is_test_class = |source: &TestSource| match self.launch {
            Some(_) => !source.file.tests().is_empty(),
            None => self.module.tests.runs_class(&source.class()) && source.class().contains("Test"),
        };
        // Tests that are switched off, or that wait to be asked for, leave their throws truly uncovered.
        let has_skipped = baseline.observations.iter().any(|seen| seen.test.is_some());
        let has_left_out = !self.module.tests.other_suites.is_empty() && classes_to_run(&self.module).is_empty();
        if has_skipped || has_left_out || !self.suite.sources().any(is_test_class) {
            return None;
        }
        let remedy = if self.launch.is_none() && self.module.tool == BuildTool::Explicit {
            "without Maven or Gradle, throwline runs JUnit 4 or later, and TestNG"
        } else {
            "check that the build runs them"
        };
        Some(format!("{name} has test sources, but no test ran; {remedy}"))
    }

    /// Why nothing is known of whether tests fire this throw.
    pub fn unmeasured(&self, id: ThrowId) -> Option<&String> {
        self.probes.unmeasured.get(&id).or(self.baseline.problem.as_ref())
    }

    /// The module's own tests that passed in the baseline.
    pub fn passing_tests(&self) -> impl Iterator<Item = (&TestId, &Observation)> {
        self.baseline.own.observations.iter().filter_map(|seen| match &seen.test {
            Some(test) if !seen.failed && !test.method.is_empty() => Some((test, seen)),
            _ => None,
        })
    }

    /// The runs that fire a throw, this module's first; `None` stands for set-up outside any test.
    pub fn firing(&self, id: ThrowId, from_scratch: bool) -> Vec<Option<&TestId>> {
        let mut tests = Vec::new();
        for seen in &self.baseline.own.observations {
            if seen.fired.contains(&id) && !(from_scratch && self.suite.is_ebt(seen)) {
                tests.push(seen.test.as_ref());
            }
        }
        for firing in &self.baseline.from_dependents {
            if firing.throw == id && !(from_scratch && firing.is_ebt) {
                tests.push(firing.test.as_ref());
            }
        }
        tests
    }

    /// How tests got to a throw's method. An EBT's way is no secret unless EBTs are to be ignored.
    pub fn approaches(&self, id: ThrowId) -> impl Iterator<Item = &Approach> {
        (self.baseline.own.observations.iter())
            .filter(move |seen| seen.approaches.iter().any(|approach| approach.target == id))
            .filter(|seen| !(self.options.from_scratch && self.suite.is_ebt(seen)))
            .flat_map(|seen| &seen.approaches)
    }

    /// Where the tests' data files lie: around the test sources, if that is within the working folder.
    pub fn data_folders(&self) -> impl Iterator<Item = PathBuf> {
        let working_dir = &self.module.tests.working_dir;
        let around = self.module.test_roots.first().and_then(|root| root.parent());
        around.filter(|folder| folder.starts_with(working_dir) && folder != working_dir).map(Path::to_owned).into_iter()
    }

    /// Whether new tests of this module may go to this file.
    pub fn owns_test_file(&self, file: &Path) -> bool {
        let Some(root) = self.module.test_roots.iter().find(|root| file.starts_with(root)) else { return false };
        self.test_owners.is_own(&relative(root, &file.with_extension("")).replace('/', "."))
    }

    /// The test file at `path`, which need not exist.
    pub fn destination_at(&self, path: &Path) -> Result<Destination> {
        self.with_conventions(|conventions| destination::named(path, &self.module.test_roots, &self.suite, conventions))
    }

    /// The existing tests that could serve a test along `trace` as examples, best first.
    pub fn relevant_tests<'a>(&'a self, trace: &Trace, destination: &'a TestSource) -> Vec<Example<'a>> {
        self.suite.relevant(&self.baseline.own, &self.index, trace, destination)
    }

    pub fn test_style(&self, destination: &Destination) -> TestStyle {
        let has_assert_throws = self.launch.as_ref().is_some_and(|launch| match destination.framework {
            Framework::JUnit4 => launch.frameworks.junit4_has_assert_throws,
            Framework::Jupiter => true,
            Framework::TestNg => launch.frameworks.testng_has_expect_throws,
        });
        let has_assert_instance_of = destination.framework == Framework::Jupiter
            && self.launch.as_ref().is_some_and(|launch| launch.frameworks.jupiter_has_assert_instance_of);
        let has_thrown_by = self.module.test_artifact("org.assertj", "assertj-core").is_none_or(|assertj| {
            let numbers: Vec<u32> = assertj.version.split('.').map_while(|number| number.parse().ok()).collect();
            numbers >= vec![3, 6]
        });
        let mut style = TestStyle::of(
            &self.suite,
            destination,
            JavaFeatures {
                has_lambdas: self.module.test_release >= 8,
                has_assert_throws,
                has_assert_instance_of,
                has_thrown_by,
            },
        );
        // A project may have an `Assert` of its own, which a test of it has to name.
        let assertions = last_name(destination.framework.assertions());
        let is_namesake =
            |own: &TypeDecl| own.package == destination.source.file.package() && last_name(&own.name) == assertions;
        style.qualifies_assertions &= !self.index.types.iter().any(is_namesake);
        style
    }

    /// It is an error if the module has no test framework.
    pub fn launch(&self) -> Result<&Launch> {
        self.launch.as_ref().ok_or_else(|| {
            let name = &self.module.name;
            Error::Environment(format!(
                "{name} has neither JUnit 4 or later nor TestNG to write tests with; add one as a test dependency"
            ))
        })
    }

    pub fn with_conventions<T>(&self, work: impl FnOnce(&Conventions) -> T) -> T {
        let mut frameworks = Vec::new();
        if let Some(Launch { frameworks: run, .. }) = &self.launch {
            let all =
                [(run.jupiter, Framework::Jupiter), (run.junit4, Framework::JUnit4), (run.testng, Framework::TestNg)];
            for (is_run, framework) in all {
                if is_run {
                    frameworks.push(framework);
                }
            }
        }
        work(&Conventions {
            baseline: &self.baseline.own,
            test_root: self.module.test_roots.first().unwrap_or(&self.module.dir),
            encoding: &self.module.encoding,
            frameworks: &frameworks,
            includes: &self.module.tests.includes,
            runs_class: &|class| self.module.tests.runs_class(class) && self.test_owners.is_own(class),
            is_taken: &|class| self.class_names.contains(&self.module, class),
        })
    }
}
