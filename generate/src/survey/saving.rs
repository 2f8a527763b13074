//! What a run leaves behind: tests in their files or in a patch, and the report.

use super::{OUT_OF_TIME, Run, Survey, SurveyedModule};
use crate::drafts::{Drafts, original};
use crate::git::repository_prefix;
use crate::patch;
use crate::workbench::Workbench;
use std::path::{Path, PathBuf};
use throwline_core::progress::Progress;
use throwline_core::report::{FileEdit, Report, Status};
use throwline_core::{Error, Result};
use throwline_host::files::{relative, state_path, write_atomically};

const UNWRITTEN: &str = "unwritten.patch";

/// Where the new tests go, besides the report.
#[derive(Debug, Clone, Default)]
pub struct Delivery {
    pub write: bool,
    pub patch: Option<PathBuf>,
    /// The gates take a run of the build, which an editor does not wait for.
    pub skips_gates: bool,
}

impl Survey {
    /// After the last generator: takes the tests through the project's own gates, and hands them over.
    pub fn deliver(&mut self, delivery: &Delivery, progress: &dyn Progress) -> Result<()> {
        // The budget may have ended this run before it got as far as the one that it resumes.
        self.run.stage = usize::MAX;
        for SurveyedModule { bench, ledger, .. } in &mut self.modules {
            self.run.replay(bench, ledger)?;
        }
        self.note_budget();
        if !delivery.skips_gates {
            self.pass_gates(progress)?;
        }
        for SurveyedModule { bench, ledger, .. } in &mut self.modules {
            for path in ledger.drafts.touched().iter().filter(|_| delivery.write) {
                self.run.write(bench, &mut ledger.drafts, path);
            }
            for kept in &ledger.kept {
                let test = ledger.entries.get_mut(&kept.id).and_then(|entry| entry.test.as_mut());
                test.into_iter().for_each(|test| test.written = ledger.drafts.is_written(&bench.root.join(&test.file)));
            }
        }
        let unwritten = if delivery.write { self.patch(|drafts, path| !drafts.is_written(path)) } else { Vec::new() };
        if !unwritten.is_empty() {
            // A project that cannot be written to still has the report.
            let _ = state_path(&self.run.site.root, UNWRITTEN).and_then(|file| write_atomically(&file, &unwritten));
        }
        delivery.patch.as_ref().map_or(Ok(()), |file| write_atomically(file, &self.patch(|_, _| true)))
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

impl Run {
    pub(super) fn write(&mut self, bench: &Workbench, drafts: &mut Drafts, path: &Path) {
        if let Err(error) = drafts.write(path, &bench.suite, &mut self.journal) {
            let file = relative(&bench.root, path);
            self.warnings.add(format!("{file} was left alone ({error}); its new tests are in .throwline/{UNWRITTEN}"));
        }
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
