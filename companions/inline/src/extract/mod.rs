//! `inline extract`: find the targets, record their values, reduce, write the tests and verify them.

mod candidates;
mod comparison;
mod kills;
mod module_runner;
mod private_values;
mod recording;
mod reduction;
mod repeats;
mod report;
mod samples;
mod variations;
mod wording;
mod writing;

pub use report::Extraction;

use crate::jvm::EXTENSION;
use crate::jvm::statements::{Target, find_targets};
use crate::library::{self, Library};
use crate::sources::{Files, Scope, read, texts};
use crate::syntax::InlineFile;
use candidates::Candidate;
use module_runner::ModuleRunner;
use private_values::PrivateValues;
use report::Change;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, check_source_is_writable, write_source};
use throwline_workspace::{IndexedProject, LoadOptions, TestOptions};

#[derive(Debug, Clone, Copy)]
pub struct ExtractOptions {
    pub options: TestOptions,
    /// How many programs the search may mutate for each method with targets. With none, there is no search.
    pub programs: usize,
    pub seed: u64,
    /// How many mutants of each module to run the unit tests on, for comparison.
    pub compared_mutants: Option<usize>,
    pub write: bool,
}

/// A target, and all that becomes of it.
struct Subject {
    target: Target,
    /// It has inline tests already.
    is_tested: bool,
    /// Why it gets no test, once that is settled.
    reason: Option<String>,
    reach: samples::Reach,
    candidates: Vec<Candidate>,
    /// Those that compile and end, as a set of bits.
    mutants: u32,
    rounds: reduction::Rounds,
    tests: Vec<String>,
}

impl Subject {
    fn is_open(&self) -> bool {
        !self.is_tested && self.reason.is_none()
    }
}

/// The extraction from one module.
struct Job<'a> {
    scope: &'a Scope,
    module_runner: ModuleRunner,
    /// Those with targets.
    files: Files,
    subjects: Vec<Subject>,
    options: &'a ExtractOptions,
    scratch: Scratch,
    progress: &'a dyn Progress,
}

pub fn extract(
    root: &Path,
    paths: &[PathBuf],
    load: &LoadOptions,
    options: &ExtractOptions,
    progress: &dyn Progress,
) -> Result<Extraction> {
    let scope = Scope::new(root, paths)?;
    scope.check_tests()?;
    let load = LoadOptions { extension: Some(&EXTENSION), ..load.clone() };
    let tests = TestOptions { records_calls: options.programs > 0, preconditions: false, ..options.options };
    let IndexedProject { context, modules, mut warnings } = IndexedProject::open(root, &load, tests, progress)?;
    scope.check(&Vec::from_iter(modules.iter().map(|indexed| indexed.module.clone())))?;
    let mut extraction = Extraction::new(root);
    for indexed in modules {
        let mut files = scope.read(&indexed.module, |_| true, &mut extraction.warnings)?;
        files.retain(|path, _| !library::is_declaration(path));
        if files.is_empty() {
            continue;
        }
        InlineFile::share_import_order(files.values_mut());
        extraction.warnings.extend(indexed.module.uncopied_note());
        let module_runner = ModuleRunner::new(&context, indexed, tests, &mut warnings, progress)?;
        let mut job = Job {
            scope: &scope,
            module_runner,
            files,
            subjects: Vec::new(),
            options,
            scratch: Scratch::new()?,
            progress,
        };
        job.find_targets(&mut extraction.warnings)?;
        if job.subjects.iter().any(Subject::is_open) {
            job.extract(&mut extraction)?;
        }
        for subject in &job.subjects {
            extraction.add(&scope, &job.files[&subject.target.file], subject);
        }
    }
    extraction.warnings.extend(warnings.messages);
    if options.write {
        write(&scope, &extraction.changes)?;
        extraction.written = true;
    }
    Ok(extraction)
}

impl Job<'_> {
    fn find_targets(&mut self, warnings: &mut Vec<String>) -> Result<()> {
        let ModuleRunner { tool, launch, .. } = &mut self.module_runner;
        self.progress.start(&format!("Finding the targets of {}", launch.module.name), None, Unit::Items);
        let found = find_targets(tool, &launch.module, &texts(&self.files))?;
        warnings.extend(
            found.problems.iter().map(|(file, problem)| format!("{} was left out: {problem}", self.scope.name(file))),
        );
        self.files.retain(|path, _| found.targets.iter().any(|target| target.file == *path));
        let mut tested = BTreeSet::new();
        for (path, file) in &self.files {
            tested.extend(self.scope.tests(path, file)?.into_iter().map(|test| (path, test.statement)));
        }
        for target in found.targets {
            let has_place = self.files[&target.file].test_margin(target.span.start, target.is_condition).is_some();
            self.subjects.push(Subject {
                is_tested: tested.contains(&(&target.file, target.span.start)),
                reason: (target.obstacle.clone())
                    .or((!has_place).then(|| "it has no braces around it to hold a test".into())),
                target,
                reach: samples::Reach::default(),
                candidates: Vec::new(),
                mutants: 0,
                rounds: reduction::Rounds::default(),
                tests: Vec::new(),
            });
        }
        Ok(())
    }

    fn extract(&mut self, extraction: &mut Extraction) -> Result<()> {
        let folder = self.folder("library");
        let ModuleRunner { tool, launch, .. } = &mut self.module_runner;
        let library = Library::of(&launch.module, &self.files, tool, &folder)?;
        let recording = self.record(extraction)?;
        let private = PrivateValues::here(&self.scope.root);
        for (subject, recorded) in self.subjects.iter_mut().zip(recording.targets) {
            subject.reach = samples::Reach { is_unknown: subject.reach.is_unknown, ..recorded.reach.clone() };
            if subject.is_open() {
                let wording = wording::Wording::new(&subject.target, &self.files[&subject.target.file], &library);
                match candidates::choose(&subject.target, &recorded, &wording, &private) {
                    Ok(candidates) => subject.candidates = candidates,
                    Err(reason) => subject.reason = Some(reason),
                }
            }
        }
        self.replay(&library, &private)?;
        extraction.changes.extend(self.write_tests(&library)?);
        self.options.compared_mutants.map_or(Ok(()), |count| self.compare(count, extraction))
    }

    fn folder(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }
}

/// New files come first, so that the project compiles and its tests run wherever this is interrupted.
fn write(scope: &Scope, changes: &[Change]) -> Result<()> {
    for Change { path, before, .. } in changes.iter().filter(|change| change.before.is_some()) {
        if read(path).ok() != *before {
            return Err(Error::Input(format!(
                "{} changed during the run, so nothing was written; run again",
                scope.name(path)
            )));
        }
        check_source_is_writable(path).map_err(|cause| Error::Environment(format!("{cause}. Nothing was written")))?;
    }
    let (new, old): (Vec<&Change>, Vec<&Change>) = changes.iter().partition(|change| change.before.is_none());
    for change in new.into_iter().chain(old) {
        write_source(&change.path, &change.after)?;
    }
    Ok(())
}
