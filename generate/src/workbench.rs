//! One module after its baseline run: all that is needed to describe and to test its throws.

use crate::baseline::{self, Dependents, Firing, Subject};
use crate::workspace::{IndexedModule, Options, Site, Warnings};
use std::path::{Path, PathBuf};
use throwline_analysis::destination::{self, Conventions, Destination};
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::Framework;
use throwline_analysis::traces::CallGraph;
use throwline_core::Result;
use throwline_core::baseline::{Approach, Baseline, TestId};
use throwline_core::index::{Index, ThrowId};
use throwline_core::progress::{Progress, Unit};
use throwline_host::files::Scratch;
use throwline_jvm::{Frameworks, Launch, Probes, Tool};
use throwline_project::{ClassNames, Module};

const RECORDING: &str = "recording";

pub(crate) struct Workbench {
    pub root: PathBuf,
    pub module: Module,
    pub index: Index,
    pub graph: CallGraph,
    pub suite: Suite,
    pub probes: Probes,
    /// `None` if the module has no test framework.
    pub launch: Option<Launch>,
    pub options: Options,
    /// As in [`IndexedModule`].
    pub surroundings: String,
    /// What the tests of other modules fire here.
    fired_from_outside: Vec<Firing>,
    /// Why the baseline says nothing, although the module has tests.
    blind: Option<String>,
    class_names: ClassNames,
    /// Holds the probed classes.
    scratch: Scratch,
}

impl Workbench {
    /// All but the baseline. The tool JVM comes back apart, since it changes while the workbench does not.
    pub fn prepare(
        site: &Site,
        indexed: IndexedModule,
        options: Options,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<(Self, Tool)> {
        let IndexedModule { module, index, helper, mut tool, surroundings } = indexed;
        progress.start(&format!("Placing probes in {}", module.name), None, Unit::Items);
        let scratch = Scratch::new()?;
        let probes = tool.probe(&index, &module.classes, &scratch.path().join("probed"))?;
        let suite = Suite::new(baseline::read_test_sources(&module, site, warnings), Baseline::default());
        if options.records_calls {
            tool.record(&module.test_classes, &suite.test_classes(), &scratch.path().join(RECORDING))?;
        }

        let launch =
            Frameworks::of(&module, &site.root)?.map(|frameworks| baseline::launch(helper, &module, frameworks));
        // A sweep that resumes does not see the files that it made.
        let made = site.snapshot.originals.iter().filter(|(_, bytes)| bytes.is_none()).map(|(file, _)| file.clone());
        let class_names = ClassNames::without(made.collect());
        let (root, graph) = (site.root.clone(), CallGraph::new(&index));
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
                surroundings,
                fired_from_outside: Vec::new(),
                blind: None,
                class_names,
                scratch,
            },
            tool,
        ))
    }

    /// The copies of the test classes that record their calls.
    pub fn recording_classes(&self) -> Option<PathBuf> {
        self.options.records_calls.then(|| self.scratch.path().join(RECORDING))
    }

    pub fn run_baseline(
        &mut self,
        site: &Site,
        dependents: &Dependents,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<()> {
        if let Some(launch) = self.launch.clone() {
            let classes = self.recording_classes().into_iter().collect();
            let subject = Subject {
                title: format!("Running the tests of {}", self.module.name),
                cache_kind: "baseline",
                module: &self.module,
                main_classes: &self.module.classes,
                index: &self.index,
                probes: &self.probes,
                options: self.options,
                surroundings: &self.surroundings,
            };
            self.suite.baseline =
                baseline::run(Launch { classes, ..launch }, &subject, &site.store, warnings, progress)?;
        }
        self.fired_from_outside = dependents.firings(&self.module, site, warnings, progress)?;
        let Self { suite, module, launch, .. } = self;
        let is_test_class = |source: &TestSource| {
            let class = source.class();
            if launch.is_some() {
                !source.file.tests().is_empty()
            } else {
                module.tests.runs_class(&class) && class.contains("Test")
            }
        };
        let ran_nothing =
            suite.baseline.observations.iter().all(|seen| seen.test.as_ref().is_none_or(|test| test.method.is_empty()));
        self.blind = (ran_nothing && suite.sources().any(is_test_class)).then(|| {
            let remedy = match launch {
                Some(_) => "check that the build runs them",
                None => "throwline runs JUnit 4 or later, and TestNG",
            };
            format!("{} has test sources, but no test ran; {remedy}", module.name)
        });
        self.blind.iter().for_each(|problem| warnings.add_gap(problem.clone()));
        Ok(())
    }

    /// Why nothing is known of whether tests fire this throw.
    pub fn unmeasured(&self, id: ThrowId) -> Option<&String> {
        self.probes.unmeasured.get(&id).or(self.blind.as_ref())
    }

    /// The runs that fire a throw, this module's first; `None` stands for set-up outside any test.
    pub fn firing(&self, id: ThrowId, from_scratch: bool) -> Vec<Option<&TestId>> {
        let mut tests = Vec::new();
        for seen in &self.suite.baseline.observations {
            if seen.fired.contains(&id) && !(from_scratch && self.suite.is_ebt(seen)) {
                tests.push(seen.test.as_ref());
            }
        }
        for firing in &self.fired_from_outside {
            if firing.throw == id && !(from_scratch && firing.is_ebt) {
                tests.push(firing.test.as_ref());
            }
        }
        tests
    }

    /// How tests got to a throw's method. An EBT's way is no secret unless EBTs are to be ignored.
    pub fn approaches(&self, id: ThrowId) -> impl Iterator<Item = &Approach> {
        (self.suite.baseline.observations.iter())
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

    /// The test file at `path`, which need not exist.
    pub fn destination_at(&self, path: &Path) -> Result<Destination> {
        self.with_conventions(|conventions| destination::named(path, &self.module.test_roots, &self.suite, conventions))
    }

    pub fn with_conventions<T>(&self, work: impl FnOnce(&Conventions) -> T) -> T {
        let junit = self.launch.as_ref().map(|launch| launch.frameworks.clone()).unwrap_or_default();
        let run =
            [(junit.jupiter, Framework::Jupiter), (junit.junit4, Framework::JUnit4), (junit.testng, Framework::TestNg)];
        let frameworks: Vec<Framework> =
            run.into_iter().filter_map(|(is_run, framework)| is_run.then_some(framework)).collect();
        work(&Conventions {
            test_root: self.module.test_roots.first().unwrap_or(&self.module.dir),
            encoding: &self.module.encoding,
            frameworks: &frameworks,
            runs_class: &|class| self.module.tests.runs_class(class),
            is_taken: &|class| self.class_names.contains(&self.module, class),
        })
    }
}
