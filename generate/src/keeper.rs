//! Takes confirmed tests into their files and into the report.

use crate::confirm::Confirmed;
use crate::search_generator::{Batch, Proposed};
use crate::state::{AttemptLog, Drafts};
use crate::target::Target;
use crate::verifier::Verifier;
use crate::workbench::Workbench;
use crate::workspace::{Warnings, relative};
use std::collections::BTreeMap;
use std::path::Path;
use throwline_analysis::traces::simple_name;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::Progress;
use throwline_core::report::{Entry, GeneratedTest, Generator, Status};

pub(crate) type OpenThrows<'a> = BTreeMap<ThrowId, &'a mut (Target, Entry)>;

pub(crate) struct Keeper<'a> {
    pub bench: &'a Workbench,
    pub drafts: &'a mut Drafts,
    /// Whether files are saved.
    pub write: bool,
    pub warnings: &'a mut Warnings,
    pub progress: &'a dyn Progress,
}

impl Keeper<'_> {
    /// Takes the model's test.
    pub fn take_one(&mut self, test: &Confirmed, entry: &mut Entry) {
        let candidate = test.candidate();
        let kept = self
            .earlier(candidate.target, &candidate.path, std::slice::from_ref(&candidate.edited.name))
            .unwrap_or_else(|| {
                let written = self.save(test);
                self.describe(test, written)
            });
        self.credit(entry, kept, Generator::Model);
    }

    /// Confirms the search's tests for one file, and takes those that pass.
    pub fn take_batch(
        &mut self,
        batch: Batch,
        open: &mut OpenThrows,
        verifier: &mut Verifier,
        log: &mut AttemptLog,
    ) -> Result<()> {
        let before = self.drafts.latest(batch.destination).source;
        let (mut owners, mut proposals) = (Vec::new(), Vec::new());
        for Proposed { id, generator, names, proposal, .. } in batch.proposals {
            match (self.earlier(id, &before.path, &names), open.get_mut(&id)) {
                (Some(test), Some((_, entry))) => self.credit(entry, test, generator),
                _ => {
                    owners.push((id, generator));
                    proposals.push(proposal);
                }
            }
        }
        log.file(&relative(&self.bench.root, &before.path));
        let outcomes = verifier.confirm(&before, proposals, log)?;
        let written = outcomes.iter().flatten().last().is_some_and(|last| self.save(last));
        for ((id, generator), outcome) in owners.into_iter().zip(outcomes) {
            match (outcome, open.get_mut(&id)) {
                (Ok(test), Some((_, entry))) => self.credit(entry, self.describe(&test, written), generator),
                (Err(verdict), Some((_, entry))) => {
                    entry.reason = Some(format!("calls fired it, but as a test the best {verdict}"))
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn announce(&self, entry: &Entry) {
        let word = if entry.test.is_some() { "generated" } else { "missed   " };
        self.progress.note(&format!("{word} {}:{} {}", entry.file, entry.line, simple_name(&entry.exception)));
    }

    fn credit(&self, entry: &mut Entry, test: GeneratedTest, generator: Generator) {
        (entry.status, entry.generator, entry.reason, entry.test) =
            (Status::Generated, Some(generator), None, Some(test));
        self.announce(entry);
    }

    /// `--from-scratch` ignores what an earlier run wrote as well, which must not be written again.
    fn earlier(&self, target: ThrowId, path: &Path, names: &[String]) -> Option<GeneratedTest> {
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let (source, method) = (self.bench.firing(target, false).into_iter().flatten())
            .filter_map(|firing| self.bench.suite.declaration(firing))
            .find(|(source, method)| {
                source.path == path && names.iter().any(|name| stem(&method.name) == stem(name))
            })?;
        Some(GeneratedTest {
            file: relative(&self.bench.root, path),
            class: source.class(),
            name: method.name.clone(),
            source: method.source.clone(),
            imports: Vec::new(),
            field: None,
            written: true,
        })
    }

    /// Returns whether the file is on disk.
    fn save(&mut self, test: &Confirmed) -> bool {
        self.drafts.add(test);
        let Some(Err(error)) = self.write.then(|| self.drafts.write(test, &self.bench.suite)) else {
            return self.write;
        };
        let file = relative(&self.bench.root, &test.candidate().path);
        self.warnings.add(format!("{file} was left alone ({error}); add its new tests from this report"));
        false
    }

    fn describe(&self, test: &Confirmed, written: bool) -> GeneratedTest {
        let candidate = test.candidate();
        GeneratedTest {
            file: relative(&self.bench.root, &candidate.path),
            class: candidate.class(),
            name: candidate.edited.name.clone(),
            source: candidate.edited.source.clone(),
            imports: candidate.imports.iter().map(ToString::to_string).collect(),
            field: candidate.field.map(str::to_owned),
            written,
        }
    }
}
