//! One module after its baseline run: all that is needed to describe and to test its throws.

use crate::baseline;
use crate::workspace::{IndexedModule, Options, Warnings};
use std::path::{Path, PathBuf};
use throwline_analysis::destination::{self, Conventions, Destination};
use throwline_analysis::suite::Suite;
use throwline_analysis::syntax::Framework;
use throwline_analysis::traces::CallGraph;
use throwline_core::Result;
use throwline_core::baseline::{Approach, Baseline, TestId};
use throwline_core::index::{Index, ThrowId};
use throwline_core::progress::{Progress, Unit};
use throwline_host::files::Scratch;
use throwline_jvm::{JUnit, Launch, Probes, Tool};
use throwline_project::Module;

pub(crate) struct Workbench {
    pub root: PathBuf,
    pub module: Module,
    pub index: Index,
    pub graph: CallGraph,
    pub suite: Suite,
    pub probes: Probes,
    /// `None` if the module has no JUnit.
    pub launch: Option<Launch>,
    pub options: Options,
    /// Why the baseline says nothing, although the module has tests.
    blind: Option<String>,
    /// Holds the probed classes.
    _scratch: Scratch,
}

impl Workbench {
    /// Runs the module's tests. The tool JVM comes back apart, since it changes while the workbench does not.
    pub fn measure(
        root: &Path,
        indexed: IndexedModule,
        options: Options,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<(Self, Tool)> {
        let IndexedModule { module, index, helper, mut tool } = indexed;
        progress.start(&format!("Placing probes in {}", module.name), None, Unit::Items);
        let scratch = Scratch::new()?;
        let probes = tool.probe(&index, &module.classes, &scratch.path().join("probed"))?;
        let mut suite = Suite::new(baseline::read_test_sources(&module, root, warnings), Baseline::default());
        let recording = scratch.path().join("recording");
        if options.records_calls {
            tool.record(&module.test_classes, &suite.test_classes(), throwline_search::REPEATABLE, &recording)?;
        }
        tool.rest();
        let launch = JUnit::of(&module, root)?.map(|junit| Launch {
            helper,
            module: module.clone(),
            junit,
            classes: Vec::new(),
            working_dir: module.tests.working_dir.clone(),
            frugal: false,
        });
        let baseline = match &launch {
            Some(launch) => {
                let launch = Launch {
                    classes: options.records_calls.then_some(recording).into_iter().collect(),
                    ..launch.clone()
                };
                baseline::run(launch, &index, &probes, options.test_limit, warnings, progress)?
            }
            None => Baseline::default(),
        };

        let is_test_class = |source: &&throwline_analysis::suite::TestSource| {
            !source.file.tests().is_empty() || (launch.is_none() && module.tests.runs_class(&source.class()))
        };
        let ran_nothing =
            baseline.observations.iter().all(|seen| seen.test.as_ref().is_none_or(|test| test.method.is_empty()));
        let blind = (ran_nothing && suite.sources().any(|source| is_test_class(&source))).then(|| {
            let remedy = match launch {
                Some(_) => "check that `mvn test` runs them",
                None => "throwline runs JUnit 4 and 5 only",
            };
            format!("{} has test sources, but no test ran; {remedy}", module.name)
        });
        blind.iter().for_each(|problem| warnings.add_gap(problem.clone()));

        let graph = CallGraph::new(&index);
        suite.baseline = baseline;
        let root = root.to_owned();
        Ok((Self { root, module, index, graph, suite, probes, launch, options, blind, _scratch: scratch }, tool))
    }

    /// Why nothing is known of whether tests fire this throw.
    pub fn unmeasured(&self, id: ThrowId) -> Option<&String> {
        self.probes.unmeasured.get(&id).or(self.blind.as_ref())
    }

    /// The runs that fire a throw; `None` stands for set-up outside any test.
    pub fn firing(&self, id: ThrowId, from_scratch: bool) -> Vec<Option<&TestId>> {
        let firing = self.suite.baseline.observations.iter().filter(|seen| seen.fired.contains(&id));
        firing.filter(|seen| !(from_scratch && self.suite.is_ebt(seen))).map(|seen| seen.test.as_ref()).collect()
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
        let junit = self.launch.as_ref().map(|launch| launch.junit.clone()).unwrap_or_default();
        let run = [(junit.jupiter, Framework::Jupiter), (junit.junit4, Framework::JUnit4)];
        let frameworks: Vec<Framework> =
            run.into_iter().filter_map(|(is_run, framework)| is_run.then_some(framework)).collect();
        work(&Conventions {
            test_root: self.module.test_roots.first().unwrap_or(&self.module.dir),
            encoding: &self.module.encoding,
            frameworks: &frameworks,
            runs_class: &|class| self.module.tests.runs_class(class),
        })
    }
}
