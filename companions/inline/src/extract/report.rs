//! What `inline extract` did. Its JSON names are a contract: add to them, never change them.

use super::Subject;
use super::reduction::kills;
use super::samples::Origin;
use crate::sources::Scope;
use crate::syntax::InlineFile;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};
use throwline_core::text::one_line;
use throwline_host::files::relative;
use throwline_host::git::repository_prefix;
use throwline_host::patch::diff;

#[derive(Debug, Default, Serialize)]
pub struct Extraction {
    schema: u32,
    summary: Summary,
    pub(super) comparison: Option<Comparison>,
    pub(super) seconds: Seconds,
    targets: Vec<Entry>,
    pub(super) written: bool,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) changes: Vec<Change>,
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Debug)]
pub(super) struct Change {
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

#[derive(Debug, Default, Serialize)]
struct Summary {
    targets: usize,
    extracted: usize,
    existing: usize,
    missed: usize,
    unexecuted: usize,
    tests: PerRound,
    mutants: usize,
    killed: PerRound,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
struct PerRound {
    candidates: usize,
    after_coverage: usize,
    kept: usize,
}

/// Who kills the mutants that the unit tests were run on.
#[derive(Debug, Default, Serialize)]
pub(super) struct Comparison {
    pub mutants: usize,
    pub both: usize,
    pub only_inline: usize,
    pub only_unit: usize,
    pub neither: usize,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Seconds {
    /// Placing the probes, both runs of the tests, and reading what they gave.
    pub recording: f64,
    pub search: f64,
    pub plain_tests: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Extracted,
    Existing,
    Missed,
    Unexecuted,
}

#[derive(Debug, Serialize)]
struct Entry {
    file: String,
    line: u32,
    kinds: Vec<String>,
    statement: String,
    status: Status,
    reason: Option<String>,
    executed_by: Option<Origin>,
    tests: Vec<String>,
}

impl Extraction {
    pub(super) fn new(root: &Path) -> Self {
        Self { schema: 1, root: root.to_owned(), ..Self::default() }
    }

    pub(super) fn add(&mut self, scope: &Scope, file: &InlineFile, subject: &Subject) {
        let (Subject { target, candidates, rounds, reach, .. }, summary) = (subject, &mut self.summary);
        let (status, count) = match (subject.is_tested, subject.tests.is_empty()) {
            (true, _) => (Status::Existing, &mut summary.existing),
            (false, false) => (Status::Extracted, &mut summary.extracted),
            // One that could get no probe may well run.
            _ if reach.origin.is_none() && !reach.is_unknown => (Status::Unexecuted, &mut summary.unexecuted),
            _ => (Status::Missed, &mut summary.missed),
        };
        *count += 1;
        summary.targets += 1;
        summary.mutants += subject.mutants.count_ones() as usize;
        let all: Vec<usize> = (0..candidates.len()).collect();
        let each = [&all, &rounds.by_coverage, &rounds.kept];
        summary.tests.add(each.map(Vec::len));
        summary.killed.add(each.map(|chosen| kills(candidates, chosen.iter().copied()).count_ones() as usize));
        self.targets.push(Entry {
            file: scope.name(&target.file),
            line: target.line,
            kinds: target.kinds.clone(),
            statement: one_line(&file.source().text()[target.span.start..target.code.end]),
            status,
            reason: if !subject.is_tested { subject.reason.clone() } else { None },
            executed_by: reach.origin,
            tests: subject.tests.clone(),
        });
    }

    /// For `git apply`, with paths from the top of the repository.
    pub fn patch(&self) -> Vec<u8> {
        let prefix = repository_prefix(&self.root);
        let name = |change: &Change| prefix.clone() + &relative(&self.root, &change.path);
        self.changes.iter().flat_map(|change| diff(&name(change), change.before.as_deref(), &change.after)).collect()
    }
}

impl PerRound {
    fn add(&mut self, [candidates, after_coverage, kept]: [usize; 3]) {
        self.candidates += candidates;
        self.after_coverage += after_coverage;
        self.kept += kept;
    }
}

impl fmt::Display for Extraction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for entry in &self.targets {
            if let Some(reason) = &entry.reason {
                writeln!(out, "{}:{}: no test: {reason}", entry.file, entry.line)?;
            }
        }
        let Summary { targets, extracted, existing, missed, unexecuted, tests, mutants, killed } = &self.summary;
        writeln!(
            out,
            "{targets} target(s): {extracted} got tests, {existing} had some, {missed} missed, {unexecuted} never executed."
        )?;
        if tests.candidates > 0 {
            let PerRound { candidates, after_coverage, kept } = tests;
            writeln!(
                out,
                "{candidates} candidate(s), {after_coverage} after reducing by coverage, {kept} after reducing by mutants."
            )?;
            writeln!(
                out,
                "They kill {} of {mutants} mutant(s); all candidates together kill {}.",
                killed.kept, killed.candidates
            )?;
        }
        if let (Some(Comparison { mutants, both, only_inline, only_unit, neither }), Some(plain)) =
            (&self.comparison, self.seconds.plain_tests)
        {
            writeln!(
                out,
                "Of {mutants} mutant(s), only inline tests kill {only_inline}, only unit tests {only_unit}, both {both} and neither {neither}."
            )?;
            let recording = self.seconds.recording;
            writeln!(out, "Recording took {recording:.1} s, {:.2} times the plain test run.", recording / plain)?;
        }
        match (self.changes.len(), self.written) {
            (0, _) => Ok(()),
            (count, true) => writeln!(out, "Wrote {count} file(s); `throwline inline run` runs the tests."),
            (count, false) => writeln!(out, "Nothing was written; --write changes {count} file(s)."),
        }
    }
}
