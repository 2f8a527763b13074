//! What a run leaves: its report, and the edits that add its tests.

use crate::measure::Measured;
use crate::results::Position;
use crate::work::{ModuleWork, RunState};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_analysis::style::Draft;
use throwline_core::Error;
use throwline_core::index::ThrowId;
use throwline_core::report::{Entry, FileEdit, ModelRun, Report, Shard, ShardTest};
use throwline_host::files::{relative, state_path, write_atomically};
use throwline_host::patch;
use throwline_workspace::{ExistingTests, Warnings};

pub struct FinishedRun {
    pub ending: RunEnding,
    /// What the generators took.
    pub generating_time: Duration,
    pub(crate) run: RunState,
    pub(crate) measured: Measured,
    pub(crate) with_preconditions: bool,
    pub(crate) model: Option<ModelRun>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunEnding {
    /// Tests that a gate or the build refused are misses, and leave it complete.
    Complete,
    /// A file could not be written, a main source changed, or the build could not run the tests. A warning says which.
    NotAllDelivered,
    /// It was cancelled, and was asked to keep what it had by then.
    Cancelled,
}

impl FinishedRun {
    /// Those with a selected throw, unless a scan had them in its cache.
    pub fn modules(&self) -> &[ModuleWork] {
        &self.measured.modules
    }

    pub fn warnings(&self) -> &[String] {
        &self.run.warnings.messages
    }

    /// Each source root with its charset.
    pub fn encodings(&self) -> Vec<(PathBuf, String)> {
        self.run.context.encodings()
    }

    /// For each file whose new tests are not on disk.
    pub fn edits(&self) -> Vec<FileEdit> {
        let mut edits = Vec::new();
        for ModuleWork { probed, results, .. } in self.modules() {
            for (path, file) in
                results.edited_files.files().iter().filter(|(path, _)| !results.edited_files.is_written(path))
            {
                let old = probed.suite.file(path).map(|source| source.file.source().text());
                edits.push(FileEdit {
                    file: relative(&probed.root, path),
                    old_sha256: old.map(|text| throwline_host::content::sha256(text.as_bytes())),
                    changes: patch::line_changes(old.unwrap_or_default(), file.source().text()),
                });
            }
        }
        edits
    }

    pub fn report(&self) -> Report {
        let mut entries: Vec<Vec<Entry>> = Vec::new();
        for module in self.modules() {
            entries.push(module.results.entries.values().cloned().collect());
        }
        for cached in self.measured.cached.iter().rev() {
            entries.insert(cached.position, cached.entries.clone());
        }
        let Warnings { messages, partial } = self.run.warnings.clone();
        let shard = self.measured.shard.clone().map(|shard| Shard { tests: shard_tests(self.modules()), ..shard });
        let report = Report::new(entries.concat(), self.with_preconditions, partial, messages);
        let no_test_passed = self.measured.tests == ExistingTests::NonePassed;
        Report {
            checks_left_out: self.measured.checks_left_out,
            no_test_passed,
            model: self.model.clone(),
            shard,
            ..report
        }
    }
}

/// Keeps the report in `.throwline/`. If that fails, it gains a warning.
pub fn save_report(root: &Path, report: &mut Report) {
    let json = serde_json::to_vec_pretty(report).map_err(|cause| Error::Environment(cause.to_string()));
    if let Err(error) = json.and_then(|json| write_atomically(&state_path(root, "report.json")?, &json)) {
        report.warnings.push(format!("the report was not saved: {error}"));
    }
}

fn shard_tests(modules: &[ModuleWork]) -> Vec<ShardTest> {
    let entries =
        modules.iter().flat_map(|module| module.results.entries.iter().map(move |(id, entry)| (module, id, entry)));
    // A report lists the throws, then the preconditions.
    let (throws, checks): (Vec<_>, Vec<_>) = entries.partition(|(.., entry)| entry.check.is_none());
    let test = |(position, (module, id, _)): (usize, (&ModuleWork, &ThrowId, &Entry))| {
        let kept = module.results.kept.iter().find(|kept| kept.target() == *id)?;
        let Draft { source, names, imports, needs_folder_rule, class_set_up } = kept.test.draft().clone();
        let imports = imports.into_iter().map(|import| (import.path, import.is_static)).collect();
        let Position { stage, group, rank } = kept.position;
        Some(ShardTest {
            entry: position,
            throw: id.0,
            order: [stage, group, rank],
            source,
            names,
            imports,
            needs_folder_rule,
            class_set_up,
        })
    };
    throws.into_iter().chain(checks).enumerate().filter_map(test).collect()
}
