//! What the tests of a module fire in the modules that it depends on.
//!
//! Such tests get one run of their own, with probes in all those modules, however many there are. The tests of unrelated
//! modules run only when someone asks which files they change.

use super::joined::{Joined, Part};
use super::{BaselineInputs, ExistingTests, ModuleBaseline, Reads, running};
use crate::cache::fingerprint;
use crate::context::ProjectContext;
use crate::options::TestOptions;
use crate::probing::probe;
use crate::project::IndexedModule;
use crate::test_classes::{classes_to_run, read_test_sources};
use crate::warnings::Warnings;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use throwline_analysis::suite::Suite;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_host::files::Scratch;
use throwline_jvm::{Frameworks, Helper, Tool};
use throwline_project::Module;

/// A test of another module that fires a throw.
#[derive(Clone)]
pub struct Firing {
    pub throw: ThrowId,
    /// `None` stands for set-up outside any test.
    pub test: Option<TestId>,
    /// Only worked out under `--from-scratch`.
    pub is_ebt: bool,
}

pub struct Dependents {
    /// The indexed modules that some module's tests can run.
    parts: Vec<Part>,
    dependents: Vec<Dependent>,
    options: TestOptions,
}

/// One of several modules, if it has tests. It need not have main code.
struct Dependent {
    /// Its position in [`ProjectContext::modules`].
    position: usize,
    /// Positions in [`Dependents::parts`], in the order of its class path. Its own main code comes first.
    parts: Vec<usize>,
    fingerprint: OnceLock<String>,
    ran: Mutex<Option<Arc<DependentRun>>>,
}

#[derive(Default)]
struct DependentRun {
    /// Each with the position of its part.
    firings: Vec<(usize, Firing)>,
    warnings: Warnings,
    reads: Option<Reads>,
    changed_files: Vec<PathBuf>,
    tests: ExistingTests,
}

fn is_same(first: &Module, second: &Module) -> bool {
    first.classes == second.classes
}

impl Dependents {
    /// Runs nothing yet.
    pub fn find(context: &ProjectContext, indexed: &[IndexedModule], options: TestOptions) -> Self {
        let mut found = Self { parts: Vec::new(), dependents: Vec::new(), options };
        if context.modules.len() < 2 {
            return found;
        }
        for (position, versions) in context.modules.iter().enumerate() {
            let module = &versions.used;
            let mut siblings: Vec<&IndexedModule> = Vec::new();
            for entry in &module.test_classpath {
                let owner = indexed.iter().find(|other| other.module.has_classes_in(entry));
                if let Some(owner) = owner.filter(|owner| !is_same(&owner.module, module))
                    && !siblings.iter().any(|known| is_same(&known.module, &owner.module))
                {
                    siblings.push(owner);
                }
            }
            if classes_to_run(module).is_empty() && module.tests.uncopied.is_empty() {
                continue;
            }
            let own = indexed.iter().find(|own| is_same(&own.module, module));
            let parts = own.into_iter().chain(siblings).map(|part| found.part_for(part)).collect();
            found.dependents.push(Dependent { position, parts, fingerprint: OnceLock::new(), ran: Mutex::default() });
        }
        found
    }

    fn part_for(&mut self, indexed: &IndexedModule) -> usize {
        if let Some(known) = self.parts.iter().position(|part| is_same(&part.module, &indexed.module)) {
            return known;
        }
        self.parts.push(Part::new(&indexed.module, &indexed.index));
        self.parts.len() - 1
    }

    fn others(&self, module: &Module, context: &ProjectContext) -> Vec<&Dependent> {
        let is_other = |other: &&Dependent| context.modules[other.position].used.test_classes != module.test_classes;
        self.dependents.iter().filter(is_other).collect()
    }

    fn of(&self, module: &Module, context: &ProjectContext) -> Vec<&Dependent> {
        let mut dependents = self.others(module, context);
        dependents.retain(|other| other.parts.iter().any(|part| is_same(&self.parts[*part].module, module)));
        dependents
    }

    /// Changes whenever [`Self::add_firings`] may.
    pub fn fingerprint(&self, module: &Module, context: &ProjectContext) -> String {
        let mut print = fingerprint();
        for dependent in self.of(module, context) {
            print.add(dependent.fingerprint.get_or_init(|| {
                let tester = &context.modules[dependent.position].used;
                let main_classes = dependent.parts.iter().map(|part| &self.parts[*part].module.classes);
                (fingerprint()
                    .add((self.surroundings(dependent, context), context.sources.of_sources(&tester.test_roots))))
                .add_classpath(main_classes.chain([&tester.test_classes]))
                .finish()
            }));
        }
        print.finish()
    }

    /// Adds the tests of other modules that fire the throws of `module`. Those that have not run yet run now.
    pub fn add_firings(
        &self,
        module: &Module,
        baseline: &mut ModuleBaseline,
        context: &ProjectContext,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<()> {
        for dependent in self.of(module, context) {
            let ran = self.run_once(dependent, context, progress)?;
            warnings.add_all(ran.warnings.clone());
            baseline.tests = baseline.tests.max(ran.tests);
            baseline.reads.push(ran.reads.clone());
            baseline.changed_files.extend(ran.changed_files.iter().cloned());
            for (part, firing) in &ran.firings {
                if is_same(&self.parts[*part].module, module) {
                    baseline.from_dependents.push(firing.clone());
                }
            }
        }
        Ok(())
    }

    /// The files that the tests of all modules but `module` change. Those that have not run yet run now.
    pub(crate) fn changed_files(
        &self,
        module: &Module,
        context: &ProjectContext,
        progress: &dyn Progress,
    ) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for other in self.others(module, context) {
            files.extend(self.run_once(other, context, progress)?.changed_files.iter().cloned());
        }
        Ok(files)
    }

    fn run_once(
        &self,
        dependent: &Dependent,
        context: &ProjectContext,
        progress: &dyn Progress,
    ) -> Result<Arc<DependentRun>> {
        let mut known = dependent.ran.lock().unwrap_or_else(PoisonError::into_inner);
        let ran = match known.take() {
            Some(earlier) => earlier,
            None => Arc::new(self.run(dependent, context, progress)?),
        };
        Ok(Arc::clone(known.insert(ran)))
    }

    /// A fingerprint of what the tests meet besides their own code and that of the parts. An edit to those
    /// costs only the test classes that it bears on.
    fn surroundings(&self, dependent: &Dependent, context: &ProjectContext) -> String {
        let tester = &context.modules[dependent.position];
        let is_part = |module: &Module| dependent.parts.iter().any(|part| is_same(&self.parts[*part].module, module));
        let mut libraries: Vec<&PathBuf> = tester.built.test_classpath.iter().collect();
        let mut compared_roots: Vec<&PathBuf> = tester.used.test_roots.iter().collect();
        for part in context.modules.iter().filter(|versions| is_part(&versions.used)) {
            libraries.retain(|entry| !part.built.has_classes_in(entry));
            compared_roots.extend(&part.used.source_roots);
        }
        (fingerprint().add((
            &context.data,
            &tester.used.jdk,
            &tester.used.tests,
            context.unsaved_outside(&compared_roots),
        )))
        .add_classpath(libraries)
        .finish()
    }

    fn run(&self, dependent: &Dependent, context: &ProjectContext, progress: &dyn Progress) -> Result<DependentRun> {
        let tester = &context.modules[dependent.position].used;
        let mut ran = DependentRun::default();
        let frameworks = match Frameworks::of(tester, &context.root) {
            Ok(frameworks) => frameworks,
            Err(error) => {
                ran.warnings.add_gap(format!("the tests of {} do not count for other modules: {error}", tester.name));
                return Ok(ran);
            }
        };
        let helper = Helper::prepare(&tester.jdk, Some(&context.root), progress)?;
        progress.start(&format!("Placing probes in the modules that {} uses", tester.name), None, Unit::Items);
        let scratch = Scratch::new()?;
        let classes = scratch.path().join("classes");
        let parts: Vec<&Part> = dependent.parts.iter().map(|part| &self.parts[*part]).collect();
        let joined = Joined::of(&parts, &classes)?;
        let modules: Vec<&Module> = parts.iter().map(|part| &part.module).collect();
        let probes = probe(&mut Tool::new(helper.clone()), &joined.index, &classes, &modules, context, scratch.path())?;

        let inputs = BaselineInputs {
            title: format!("Running the tests of {} for the modules that it uses", tester.name),
            cache_kind: "dependent",
            module: tester,
            helper: &helper,
            frameworks: frameworks.as_ref(),
            main_classes: &classes,
            recording_classes: None,
            index: &joined.index,
            probes: &probes,
            options: TestOptions { records_calls: false, ..self.options },
            surroundings: &self.surroundings(dependent, context),
        };
        let tests_run = running::run(&inputs, context, &mut ran.warnings, progress)?;
        (ran.reads, ran.tests, ran.changed_files) = (tests_run.reads, tests_run.tests, tests_run.changed_files);
        let tests =
            if self.options.from_scratch { read_test_sources(tester, context, &mut ran.warnings) } else { Vec::new() };
        let suite = Suite::new(tests);
        for seen in &tests_run.baseline.observations {
            for fired in &seen.fired {
                let (part, throw) = joined.origins[fired.0];
                let firing = Firing { throw, test: seen.test.clone(), is_ebt: suite.is_ebt(seen) };
                ran.firings.push((dependent.parts[part], firing));
            }
        }
        Ok(ran)
    }
}
