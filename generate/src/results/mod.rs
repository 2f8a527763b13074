//! What a sweep has made of a module's throws: the report's entries, and the test files with the new tests.

mod files;
mod journal;
mod kept;

pub(crate) use files::{EditedFiles, original};
pub use journal::Resumable;
pub(crate) use journal::{Journal, Step};
pub use kept::{KeptTest, Position};
pub(crate) use kept::{SavedTarget, Tried};

use std::collections::BTreeMap;
use std::path::Path;
use throwline_core::index::ThrowId;
use throwline_core::report::{Entry, GeneratedTest, GeneratorName, Miss, ReasonCode, Status};
use throwline_core::{Error, Result};
use throwline_host::files::relative;
use throwline_verify::Confirmed;
use throwline_workspace::ProbedModule;

#[derive(Default)]
pub struct ModuleResults {
    /// In a shard, only its own throws.
    pub entries: BTreeMap<ThrowId, Entry>,
    /// The statements that came nearest in a search.
    pub near_misses: BTreeMap<ThrowId, String>,
    /// In the order in which they joined their files.
    pub kept: Vec<KeptTest>,
    pub(crate) edited_files: EditedFiles,
}

impl ModuleResults {
    /// Gives a throw a status without a test.
    pub(crate) fn set(&mut self, id: ThrowId, status: Status, reason: Option<String>, code: Option<ReasonCode>) {
        if let Some(entry) = self.entries.get_mut(&id) {
            entry.status = status;
            entry.reason = reason;
            entry.reason_code = code;
            entry.generator = None;
            entry.test = None;
        }
    }

    pub(crate) fn miss(&mut self, id: ThrowId, miss: Miss) {
        self.set(id, Status::Missed, Some(miss.reason), Some(miss.code));
    }

    pub(crate) fn run_out_of_time(&mut self, id: ThrowId) {
        self.set(id, Status::Uncovered, Some("the budget ran out first".into()), Some(ReasonCode::OutOfTime));
    }

    pub(crate) fn lacks_test(&self, id: ThrowId) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.test.is_none())
    }

    pub(crate) fn credit(&mut self, id: ThrowId, test: GeneratedTest, generator: Option<GeneratorName>) {
        self.set(id, Status::Generated, None, None);
        if let Some(entry) = self.entries.get_mut(&id) {
            entry.generator = generator;
            entry.test = Some(test);
        }
    }

    /// Takes a confirmed test, whose file holds those taken before it.
    pub(crate) fn keep(
        &mut self,
        root: &Path,
        confirmed: &Confirmed,
        position: Position,
        generator: Option<GeneratorName>,
    ) {
        self.edited_files.set(confirmed.file());
        self.kept.push(KeptTest { position, test: confirmed.draft() });
        let test = confirmed.candidate();
        let described = GeneratedTest {
            file: relative(root, &test.path),
            class: test.class(),
            name: test.edited.name.clone(),
            source: test.edited.source.clone(),
            imports: test.imports.iter().map(ToString::to_string).collect(),
            field: test.field.clone(),
            class_annotation: test.class_annotation.clone(),
            written: false,
        };
        self.credit(test.target, described, generator);
    }

    /// Adds a test that was confirmed earlier to the file that its entry names.
    pub(crate) fn keep_again(&mut self, probed: &ProbedModule, kept: &KeptTest) -> Result<()> {
        let damaged =
            || Error::Environment("a kept test no longer fits its file; delete .throwline and run again".into());
        let entry = self.entries.get(&kept.target()).ok_or_else(damaged)?;
        let destination = probed.destination_at(&probed.root.join(&entry.test.as_ref().ok_or_else(damaged)?.file))?;
        let confirmed = kept.test.place(&self.edited_files.latest(destination).source);
        self.keep(&probed.root, &confirmed.map_err(|_| damaged())?, kept.position, entry.generator);
        Ok(())
    }

    /// The tests that this run adds, in the order in which they joined their files.
    pub(crate) fn new_tests(&self) -> Vec<(ThrowId, &GeneratedTest)> {
        self.kept
            .iter()
            .filter_map(|kept| Some((kept.target(), self.entries.get(&kept.target())?.test.as_ref()?)))
            .collect()
    }

    /// Takes their tests from some throws, each for the first reason given, and makes the files anew without them.
    /// Gives the number of tests.
    pub(crate) fn drop_tests(&mut self, probed: &ProbedModule, reasons: Vec<(ThrowId, Miss)>) -> Result<usize> {
        if reasons.is_empty() {
            return Ok(0);
        }
        for (id, reason) in reasons {
            if !self.lacks_test(id) {
                self.miss(id, reason);
            }
        }
        let before = std::mem::take(&mut self.kept);
        self.edited_files.clear();
        for kept in &before {
            if !self.lacks_test(kept.target()) {
                self.keep_again(probed, kept)?;
            }
        }
        Ok(before.len() - self.kept.len())
    }

    /// The files as they would be with only the first `count` new tests.
    pub(crate) fn files_with_first(&self, probed: &ProbedModule, count: usize) -> Result<EditedFiles> {
        let mut shorter = Self { entries: self.entries.clone(), ..Self::default() };
        for kept in &self.kept[..count] {
            shorter.keep_again(probed, kept)?;
        }
        Ok(shorter.edited_files)
    }

    pub(crate) fn saved(&self, id: ThrowId, tried: Tried) -> Option<SavedTarget> {
        let kept = self.kept.iter().find(|kept| kept.target() == id).cloned();
        let near_miss = self.near_misses.get(&id).cloned();
        Some(SavedTarget { id, tried, entry: self.entries.get(&id)?.clone(), near_miss, kept })
    }

    pub(crate) fn restore(&mut self, probed: &ProbedModule, saved: SavedTarget) -> Result<()> {
        self.entries.insert(saved.id, saved.entry);
        if let Some(code) = saved.near_miss {
            self.near_misses.insert(saved.id, code);
        }
        match saved.kept {
            Some(new) if self.kept.iter().all(|kept| kept.target() != saved.id) => self.keep_again(probed, &new),
            _ => Ok(()),
        }
    }

    /// `--from-scratch` ignores what an earlier run wrote as well, which must not be written again. It has one of
    /// `names` and is one of the `forms`, each of which is a set-up and a call. A person's test may have the name too.
    pub(crate) fn written_earlier(
        probed: &ProbedModule,
        id: ThrowId,
        path: &Path,
        names: &[String],
        forms: &[Vec<String>],
    ) -> Option<GeneratedTest> {
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let (source, method) = (probed.firing(id, false).into_iter().flatten())
            .filter_map(|firing| probed.suite.declaration(firing))
            .find(|(source, method)| {
                source.path == path
                    && names.iter().any(|name| stem(&method.name) == stem(name))
                    && forms.iter().any(|form| is_written_from(&method.source, form))
            })?;
        Some(GeneratedTest {
            file: relative(&probed.root, path),
            class: source.class(),
            name: method.name.clone(),
            source: method.source.clone(),
            imports: Vec::new(),
            field: None,
            class_annotation: None,
            written: true,
        })
    }
}

/// Whether a test method has just this set-up before this call, and verifies no mock in a way that we never do.
fn is_written_from(method: &str, form: &[String]) -> bool {
    // A formatter may have wrapped its lines and split its texts.
    let bare = |code: &str| code.split_whitespace().collect::<String>().replace("\"+\"", "");
    let Some((call, set_up)) = form.split_last() else { return false };
    let method = bare(method);
    let Some((before, after)) = method.rsplit_once(&bare(call)) else { return false };
    set_up.iter().all(|statement| before.contains(&bare(statement)))
        && before.matches(';').count() == set_up.concat().matches(';').count()
        && !after.contains("verify(")
}

#[cfg(test)]
mod tests {
    use super::is_written_from;

    #[test]
    fn a_test_with_more_in_it_is_a_persons() {
        let form = ["when(cards.has(1L)).thenReturn(true);".to_owned(), "till.pay(1L)".to_owned()];
        let test = |before: &str, after: &str| {
            format!(
                "void pays() {{ {before} when(cards.has(1L))\n.thenReturn(true); assertThrows(E.class, () -> till.pay(1L)); {after} }}"
            )
        };
        assert!(is_written_from(&test("", "assertEquals(\"taken\", e.getMessage());"), &form));
        assert!(!is_written_from(&test("till.open();", ""), &form));
        assert!(!is_written_from(&test("", "verify(cards, never()).save(any());"), &form));
    }
}
