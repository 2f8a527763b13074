//! What a sweep has made of a module's throws: the report's entries, and the test files with the new tests.

use crate::candidate::{Candidate, Draft};
use crate::drafts::Drafts;
use crate::workbench::Workbench;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use throwline_core::index::ThrowId;
use throwline_core::report::{Entry, GeneratedTest, Generator, Status};
use throwline_core::{Error, Result};
use throwline_host::files::relative;

/// The stage, the group of throws and the rank of the winner. Tests join a file in this order, and
/// then in that of their throws, however the work was divided.
pub(crate) type Order = [usize; 3];

/// A confirmed test, in the form from which it can be added to its file again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub id: ThrowId,
    pub order: Order,
    pub draft: Draft,
}

/// Where one throw stands after a step.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub id: ThrowId,
    /// The rank of the winner that was tried; `None` once the stage is done with the throw.
    pub rank: Option<usize>,
    pub entry: Entry,
    pub near_miss: Option<String>,
    pub kept: Option<Kept>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// In a shard, only its own throws.
    pub entries: BTreeMap<ThrowId, Entry>,
    /// The statements that came nearest in a search.
    pub near_misses: BTreeMap<ThrowId, String>,
    /// In the order in which they joined their files.
    pub kept: Vec<Kept>,
    pub drafts: Drafts,
}

impl Ledger {
    pub fn set(&mut self, id: ThrowId, status: Status, reason: Option<String>) {
        if let Some(entry) = self.entries.get_mut(&id) {
            (entry.status, entry.reason, entry.generator, entry.test) = (status, reason, None, None);
        }
    }

    pub fn lacks_test(&self, id: ThrowId) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.test.is_none())
    }

    pub fn credit(&mut self, id: ThrowId, test: GeneratedTest, generator: Option<Generator>) {
        if let Some(entry) = self.entries.get_mut(&id) {
            (entry.status, entry.reason, entry.generator, entry.test) =
                (Status::Generated, None, generator, Some(test));
        }
    }

    /// Takes a confirmed test, whose file holds those taken before it.
    pub fn keep(&mut self, root: &Path, test: &Candidate, order: Order, generator: Option<Generator>) {
        self.drafts.set(test.source());
        self.kept.push(Kept { id: test.target, order, draft: test.draft.clone() });
        let described = GeneratedTest {
            file: relative(root, &test.path),
            class: test.class(),
            name: test.edited.name.clone(),
            source: test.edited.source.clone(),
            imports: test.imports.iter().map(ToString::to_string).collect(),
            field: test.field.map(str::to_owned),
            written: false,
        };
        self.credit(test.target, described, generator);
    }

    /// Adds a test that was confirmed earlier to the file that its entry names.
    pub fn keep_again(&mut self, bench: &Workbench, kept: &Kept) -> Result<()> {
        let damaged =
            || Error::Environment("a kept test no longer fits its file; delete .throwline and run again".into());
        let entry = self.entries.get(&kept.id).ok_or_else(damaged)?;
        let destination = bench.destination_at(&bench.root.join(&entry.test.as_ref().ok_or_else(damaged)?.file))?;
        let candidate = Candidate::place(kept.id, &self.drafts.latest(destination).source, &kept.draft);
        self.keep(&bench.root, &candidate.map_err(|_| damaged())?, kept.order, entry.generator);
        Ok(())
    }

    /// The tests that this run adds, in the order in which they joined their files.
    pub fn new_tests(&self) -> Vec<(ThrowId, &GeneratedTest)> {
        self.kept.iter().filter_map(|kept| Some((kept.id, self.entries.get(&kept.id)?.test.as_ref()?))).collect()
    }

    /// Takes their tests from some throws, each for the first reason given, and makes the files anew without them.
    /// Gives the number of tests.
    pub fn drop_tests(&mut self, bench: &Workbench, reasons: Vec<(ThrowId, String)>) -> Result<usize> {
        if reasons.is_empty() {
            return Ok(0);
        }
        for (id, reason) in reasons {
            if !self.lacks_test(id) {
                self.set(id, Status::Missed, Some(reason));
            }
        }
        let before = std::mem::take(&mut self.kept);
        self.drafts.clear();
        for kept in &before {
            if !self.lacks_test(kept.id) {
                self.keep_again(bench, kept)?;
            }
        }
        Ok(before.len() - self.kept.len())
    }

    /// The files as they would be with only the first `count` new tests.
    pub fn drafts_of_first(&self, bench: &Workbench, count: usize) -> Result<Drafts> {
        let mut shorter = Self { entries: self.entries.clone(), ..Self::default() };
        for kept in &self.kept[..count] {
            shorter.keep_again(bench, kept)?;
        }
        Ok(shorter.drafts)
    }

    pub fn outcome(&self, id: ThrowId, rank: Option<usize>) -> Option<Outcome> {
        let kept = self.kept.iter().find(|kept| kept.id == id).cloned();
        Some(Outcome {
            id,
            rank,
            entry: self.entries.get(&id)?.clone(),
            near_miss: self.near_misses.get(&id).cloned(),
            kept,
        })
    }

    pub fn replay(&mut self, bench: &Workbench, outcome: Outcome) -> Result<()> {
        self.entries.insert(outcome.id, outcome.entry);
        self.near_misses.extend(outcome.near_miss.map(|code| (outcome.id, code)));
        let is_new = |new: &Kept| self.kept.iter().all(|kept| kept.id != new.id);
        outcome.kept.filter(is_new).map_or(Ok(()), |kept| self.keep_again(bench, &kept))
    }

    /// `--from-scratch` ignores what an earlier run wrote as well, which must not be written again.
    pub fn written_earlier(bench: &Workbench, id: ThrowId, path: &Path, names: &[String]) -> Option<GeneratedTest> {
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let (source, method) =
            (bench.firing(id, false).into_iter().flatten()).filter_map(|firing| bench.suite.declaration(firing)).find(
                |(source, method)| source.path == path && names.iter().any(|name| stem(&method.name) == stem(name)),
            )?;
        Some(GeneratedTest {
            file: relative(&bench.root, path),
            class: source.class(),
            name: method.name.clone(),
            source: method.source.clone(),
            imports: Vec::new(),
            field: None,
            written: true,
        })
    }
}
