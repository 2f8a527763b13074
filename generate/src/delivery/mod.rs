//! The last step of a run: takes the new tests through the project's own gates and build, and hands them over.

mod build_check;
mod build_runs;
mod changed_sources;
mod gates;
mod project_copy;

use crate::results::{EditedFiles, original};
use crate::work::{ModuleWork, RunState};
use build_check::History;
use build_runs::Build;
pub(crate) use project_copy::ProjectCopy;
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_core::report::Status;
use throwline_host::files::{relative, state_path, write_atomically};
use throwline_host::git::RepositoryPaths;
use throwline_host::patch;
use throwline_project::BuildTool;

const UNWRITTEN: &str = "unwritten.patch";

/// Where the new tests go, besides the report.
#[derive(Debug, Clone, Default)]
pub struct DeliveryOptions {
    pub write: bool,
    pub patch: Option<PathBuf>,
    /// The gates take a run of the build, which an editor does not wait for.
    pub skips_gates: bool,
    /// If it refuses the file of any new test, nothing is written.
    pub check_path: Option<PathCheck>,
}

/// Takes the project's folder and a path from there. An error says why that file may not be written.
pub type PathCheck = fn(&Path, &str) -> std::result::Result<(), String>;

/// Whether `--write` and `--patch` did all that was asked of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handover {
    /// Tests that a gate or the build refused are misses, and leave it complete.
    Complete,
    /// A file could not be written, a main source changed, or the build could not run the tests. A warning says which.
    Incomplete,
}

struct Deliverer<'a> {
    run: &'a mut RunState,
    modules: &'a mut [ModuleWork],
}

pub(crate) fn deliver(
    run: &mut RunState,
    modules: &mut [ModuleWork],
    options: &DeliveryOptions,
    progress: &dyn Progress,
) -> Result<Handover> {
    Deliverer { run, modules }.deliver(options.clone(), progress)
}

impl Deliverer<'_> {
    fn deliver(&mut self, mut delivery: DeliveryOptions, progress: &dyn Progress) -> Result<Handover> {
        // The budget may have ended this run before it got as far as the one that it resumes.
        for ModuleWork { probed, results, .. } in self.modules.iter_mut() {
            self.run.replay(probed, results, None)?;
        }
        self.note_budget();
        if delivery.write
            && let Some(check) = delivery.check_path
            && let Err(refusal) = self.check_paths(check)
        {
            self.run.warnings.add(format!("nothing was written: {refusal}"));
            delivery.write = false;
        }
        let mut handover = self.check_tests(&delivery, progress)?;
        if delivery.write && self.write_tests() == Handover::Incomplete {
            handover = Handover::Incomplete;
        }
        for ModuleWork { probed, results, .. } in self.modules.iter_mut() {
            for kept in &results.kept {
                if let Some(test) = results.entries.get_mut(&kept.target()).and_then(|entry| entry.test.as_mut()) {
                    test.written = results.edited_files.is_written(&probed.root.join(&test.file));
                }
            }
        }
        if let Some(file) = &delivery.patch {
            write_atomically(file, &self.patch(|_, _| true))?;
        }
        Ok(handover)
    }

    /// Drops tests until the gates and the build have seen the final text of every file and refuse nothing in it.
    fn check_tests(&mut self, delivery: &DeliveryOptions, progress: &dyn Progress) -> Result<Handover> {
        let context = self.run.context.clone();
        let hands_over = delivery.write || delivery.patch.is_some();
        let runs_gates = !delivery.skips_gates && !context.gates.is_empty();
        let tool = context.modules.first().map_or(BuildTool::Explicit, |module| module.built.tool);
        let runs_build = hands_over && tool != BuildTool::Explicit;

        let mut has_outdated = hands_over && self.drop_outdated_tests()?;
        let mut history = History::default();
        if self.has_new_tests() && (runs_gates || runs_build) {
            let mut copy = ProjectCopy::new(&context)?;
            let mut build = if runs_build { Some(Build::new(&context, tool, &copy, progress)?) } else { None };
            while self.has_new_tests() {
                if runs_gates && self.run_gates(&mut copy, progress)? {
                    continue;
                }
                if let Some(build) = &mut build
                    && self.ask_build(build, &mut copy, &mut history)?
                {
                    continue;
                }
                // The gates and the build take minutes, in which the user may have gone on editing.
                if !hands_over || !self.drop_outdated_tests()? {
                    break;
                }
                has_outdated = true;
            }
            progress.finish();
        }
        Ok(if has_outdated || history.has_failed { Handover::Incomplete } else { Handover::Complete })
    }

    fn has_new_tests(&self) -> bool {
        self.modules.iter().any(|module| !module.results.kept.is_empty())
    }

    /// The tests of a file that cannot be written are saved as a patch instead.
    fn write_tests(&mut self) -> Handover {
        let mut failures = Vec::new();
        for ModuleWork { probed, results, .. } in self.modules.iter_mut() {
            for path in results.edited_files.touched() {
                if let Err(error) = results.edited_files.write(&path, &probed.suite, &mut self.run.journal) {
                    failures.push(format!("{} was left alone ({error})", relative(&probed.root, &path)));
                }
            }
        }
        if failures.is_empty() {
            return Handover::Complete;
        }
        let unwritten = self.patch(|edited_files, path| !edited_files.is_written(path));
        let saved = state_path(&self.run.context.root, UNWRITTEN).and_then(|file| write_atomically(&file, &unwritten));
        let remedy = match saved {
            Ok(()) => format!("its new tests are in .throwline/{UNWRITTEN}"),
            Err(_) => "to get its new tests, give --patch a file that can be written".to_owned(),
        };
        for failure in failures {
            self.run.warnings.add(format!("{failure}; {remedy}"));
        }
        Handover::Incomplete
    }

    fn check_paths(&self, check: PathCheck) -> std::result::Result<(), String> {
        for module in self.modules.iter() {
            for (_, test) in module.results.new_tests() {
                check(&self.run.context.root, &test.file)?;
            }
        }
        Ok(())
    }

    fn note_budget(&mut self) {
        if !self.run.is_out_of_time() {
            return;
        }
        let mut count = 0;
        for ModuleWork { results, .. } in self.modules.iter_mut() {
            let untried = results.entries.iter().filter(|(_, entry)| entry.status == Status::Uncovered);
            for id in Vec::from_iter(untried.map(|(id, _)| *id)) {
                results.run_out_of_time(id);
                count += 1;
            }
        }
        self.run
            .warnings
            .add(format!("the budget ran out with {count} throw(s) untried; another sweep goes on from here"));
    }

    /// Its paths start at the top of the repository, where `git apply` takes them from.
    fn patch(&self, is_wanted: impl Fn(&EditedFiles, &Path) -> bool) -> Vec<u8> {
        let (mut bytes, paths) = (Vec::new(), RepositoryPaths::of(&self.run.context.root));
        for ModuleWork { probed, results, .. } in self.modules.iter() {
            for (path, file) in
                results.edited_files.files().iter().filter(|(path, _)| is_wanted(&results.edited_files, path))
            {
                let name = paths.name(&relative(&probed.root, path));
                bytes.extend(patch::diff(&name, original(&probed.suite, path), file.source().bytes()));
            }
        }
        bytes
    }
}
