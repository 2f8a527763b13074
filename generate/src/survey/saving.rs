//! What a run leaves behind: tests in their files or in a patch, and the report.

mod build_runs;
mod changed_sources;
mod last_word;
pub(super) mod project_copy;

use super::{OUT_OF_TIME, Survey, SurveyedModule};
use crate::drafts::{Drafts, original};
use build_runs::Build;
use last_word::History;
use project_copy::ProjectCopy;
use std::path::{Path, PathBuf};
use throwline_core::progress::Progress;
use throwline_core::report::{FileEdit, Report, Status};
use throwline_core::{Error, Result};
use throwline_host::files::{relative, state_path, write_atomically};
use throwline_host::git::repository_prefix;
use throwline_host::patch;
use throwline_project::BuildTool;

const UNWRITTEN: &str = "unwritten.patch";

/// Where the new tests go, besides the report.
#[derive(Debug, Clone, Default)]
pub struct Delivery {
    pub write: bool,
    pub patch: Option<PathBuf>,
    /// The gates take a run of the build, which an editor does not wait for.
    pub skips_gates: bool,
}

/// Whether `--write` and `--patch` did all that was asked of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    /// Tests that a gate or the build refused are misses, and leave it complete.
    Complete,
    /// A file could not be written, a main source changed, or the build could not run the tests. A warning says which.
    Incomplete,
}

impl Survey {
    /// After the last generator: takes the tests through the project's own gates and build, and hands them over.
    pub fn deliver(&mut self, delivery: &Delivery, progress: &dyn Progress) -> Result<Handover> {
        // The budget may have ended this run before it got as far as the one that it resumes.
        self.run.stage = usize::MAX;
        for SurveyedModule { bench, ledger, .. } in &mut self.modules {
            self.run.replay(bench, ledger)?;
        }
        self.note_budget();
        let mut handover = self.check_tests(delivery, progress)?;
        if delivery.write && self.write_tests() == Handover::Incomplete {
            handover = Handover::Incomplete;
        }
        for SurveyedModule { bench, ledger, .. } in &mut self.modules {
            for kept in &ledger.kept {
                if let Some(test) = ledger.entries.get_mut(&kept.id).and_then(|entry| entry.test.as_mut()) {
                    test.written = ledger.drafts.is_written(&bench.root.join(&test.file));
                }
            }
        }
        if let Some(file) = &delivery.patch {
            write_atomically(file, &self.patch(|_, _| true))?;
        }
        Ok(handover)
    }

    /// Drops tests until the gates and the build have seen the final text of every file and refuse nothing in it.
    fn check_tests(&mut self, delivery: &Delivery, progress: &dyn Progress) -> Result<Handover> {
        let site = self.run.site.clone();
        let hands_over = delivery.write || delivery.patch.is_some();
        let runs_gates = !delivery.skips_gates && !site.gates.is_empty();
        let tool = site.modules.first().map_or(BuildTool::Explicit, |module| module.built.tool);
        let runs_build = hands_over && tool != BuildTool::Explicit;

        let mut has_outdated = hands_over && self.drop_outdated_tests()?;
        let mut history = History::default();
        if self.has_new_tests() && (runs_gates || runs_build) {
            let mut copy = ProjectCopy::new(&site)?;
            let mut build = if runs_build { Some(Build::new(&site, tool, &copy, progress)?) } else { None };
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
        self.modules.iter().any(|module| !module.ledger.kept.is_empty())
    }

    /// The tests of a file that cannot be written are saved as a patch instead.
    fn write_tests(&mut self) -> Handover {
        let mut failures = Vec::new();
        for SurveyedModule { bench, ledger, .. } in &mut self.modules {
            for path in ledger.drafts.touched() {
                if let Err(error) = ledger.drafts.write(&path, &bench.suite, &mut self.run.journal) {
                    failures.push(format!("{} was left alone ({error})", relative(&bench.root, &path)));
                }
            }
        }
        if failures.is_empty() {
            return Handover::Complete;
        }
        let unwritten = self.patch(|drafts, path| !drafts.is_written(path));
        let saved = state_path(&self.run.site.root, UNWRITTEN).and_then(|file| write_atomically(&file, &unwritten));
        let remedy = match saved {
            Ok(()) => format!("its new tests are in .throwline/{UNWRITTEN}"),
            Err(_) => "to get its new tests, give --patch a file that can be written".to_owned(),
        };
        for failure in failures {
            self.run.warnings.add(format!("{failure}; {remedy}"));
        }
        Handover::Incomplete
    }

    /// For each file whose new tests are not on disk.
    pub fn edits(&self) -> Vec<FileEdit> {
        let mut edits = Vec::new();
        for SurveyedModule { bench, ledger, .. } in &self.modules {
            for (path, file) in ledger.drafts.files().iter().filter(|(path, _)| !ledger.drafts.is_written(path)) {
                let old = bench.suite.file(path).map(|source| source.file.source().text());
                edits.push(FileEdit {
                    file: relative(&bench.root, path),
                    old_sha256: old.map(|text| throwline_host::content::sha256(text.as_bytes())),
                    changes: patch::line_changes(old.unwrap_or_default(), file.source().text()),
                });
            }
        }
        edits
    }

    fn note_budget(&mut self) {
        if self.run.is_out_of_time() {
            let entries = self.modules.iter_mut().flat_map(|module| module.ledger.entries.values_mut());
            let untried = entries.filter(|entry| entry.status == Status::Uncovered);
            let count = untried.map(|entry| entry.reason = Some(OUT_OF_TIME.into())).count();
            self.run
                .warnings
                .add(format!("the budget ran out with {count} throw(s) untried; another sweep goes on from here"));
        }
    }

    /// Its paths start at the top of the repository, where `git apply` takes them from.
    fn patch(&self, is_wanted: impl Fn(&Drafts, &Path) -> bool) -> Vec<u8> {
        let (mut bytes, prefix) = (Vec::new(), repository_prefix(&self.run.site.root));
        for SurveyedModule { bench, ledger, .. } in &self.modules {
            for (path, file) in ledger.drafts.files().iter().filter(|(path, _)| is_wanted(&ledger.drafts, path)) {
                let name = prefix.clone() + &relative(&bench.root, path);
                bytes.extend(patch::diff(&name, original(&bench.suite, path), file.source().bytes()));
            }
        }
        bytes
    }
}

impl SurveyedModule {
    /// Gives each file that has new tests its text in `drafts`, or else its text from before the run.
    pub(super) fn put_drafts(&self, drafts: &Drafts, copy: &mut ProjectCopy) -> Result<()> {
        for path in self.ledger.drafts.touched() {
            let draft = drafts.files().get(&path).map(|file| file.source().bytes());
            copy.put(&path, draft.or(original(&self.bench.suite, &path)))?;
        }
        Ok(())
    }
}

/// The report, with a warning if it could not be saved.
pub(super) fn saved(root: &Path, mut report: Report) -> Report {
    let json = serde_json::to_vec_pretty(&report).map_err(|cause| Error::Environment(cause.to_string()));
    if let Err(error) = json.and_then(|json| write_atomically(&state_path(root, "report.json")?, &json)) {
        report.warnings.push(format!("the report was not saved: {error}"));
    }
    report
}
