//! What a sweep has settled so far, as lines of JSON, so that the same command can go on after a kill.
//! A file's write is noted before it happens.

use crate::results::SavedTarget;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::content;
use throwline_host::files::{state_path, write_atomically};
use throwline_host::secrets::redact_json;
use throwline_workspace::{IndexedProject, LoadOptions, Originals, SourceState, TestOptions, fingerprint};

const VERSION: u32 = 1;

/// A sweep that can be resumed.
#[derive(Debug, Clone)]
pub struct Resumable {
    /// Tells it from the sweeps that may run beside it.
    pub name: String,
    /// Every option that bears on its result.
    pub options: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub module: PathBuf,
    /// Which run of a generator it belongs to, from 0.
    pub stage: usize,
    pub targets: Vec<SavedTarget>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Start { version: u32, key: String },
    Original { file: PathBuf, bytes: Option<Vec<u8>> },
    Write { file: PathBuf, print: String },
    Step(Step),
}

/// Without a file it notes nothing.
#[derive(Default)]
pub(crate) struct Journal {
    file: Option<fs::File>,
    noted: BTreeSet<PathBuf>,
    /// An earlier run's, until they are taken.
    steps: Vec<Step>,
}

/// The journal of a run that did not end.
struct InterruptedSweep {
    pub key: String,
    pub originals: Originals,
    steps: Vec<Step>,
    /// The length of its whole lines.
    length: u64,
}

impl Resumable {
    fn path(&self, root: &Path) -> Option<PathBuf> {
        state_path(root, &format!("{}.journal.json", self.name)).ok()
    }

    /// Call this once the sweep's results are out.
    pub fn close(&self, root: &Path) {
        if let Some(path) = self.path(root) {
            let _ = fs::remove_file(path);
        }
    }

    /// Opens the project as an interrupted run of this sweep saw it, with its journal. Failing that, it starts afresh.
    pub(crate) fn open(
        &self,
        root: &Path,
        load: &LoadOptions,
        options: TestOptions,
        progress: &dyn Progress,
    ) -> Result<(IndexedProject, Journal)> {
        let key = |sources: &SourceState| fingerprint().add((&self.options, sources.of_own(|_| true))).finish();
        if let Some(earlier) = self.earlier(root)
            && let sources = SourceState::take(root, earlier.originals.clone())
            && earlier.key == key(&sources)
            && let Some(project) = IndexedProject::reopen(root, sources, load, options, progress)?
        {
            progress.note("Resuming the sweep that was interrupted");
            return Ok((project, self.resume(root, earlier)));
        }
        let project = IndexedProject::open(root, load, options, progress)?;
        let journal = self.start(root, key(&project.context.sources));
        Ok((project, journal))
    }

    /// `None` if there is none, or if someone has changed a file that it wrote.
    fn earlier(&self, root: &Path) -> Option<InterruptedSweep> {
        let bytes = fs::read(self.path(root)?).ok()?;
        let whole = &bytes[..bytes.iter().rposition(|byte| *byte == b'\n')? + 1];
        let mut earlier = InterruptedSweep {
            key: String::new(),
            originals: Originals::new(),
            steps: Vec::new(),
            length: whole.len() as u64,
        };
        let mut written = BTreeSet::new();
        for record in serde_json::Deserializer::from_slice(whole).into_iter() {
            match record.ok()? {
                Record::Start { version: VERSION, key } => earlier.key = key,
                Record::Start { .. } => return None,
                Record::Original { file, bytes } => drop(earlier.originals.insert(file, bytes)),
                Record::Write { file, print } => drop(written.insert((file, print))),
                Record::Step(step) => earlier.steps.push(step),
            }
        }
        let is_ours = |(file, original): (&PathBuf, &Option<Vec<u8>>)| {
            fs::read(file).ok() == *original || written.contains(&(file.clone(), content::of_file(file)))
        };
        if earlier.originals.iter().all(is_ours) { Some(earlier) } else { None }
    }

    fn resume(&self, root: &Path, earlier: InterruptedSweep) -> Journal {
        let file = self.path(root).and_then(|path| fs::File::options().append(true).open(path).ok());
        let file = file.filter(|file| file.set_len(earlier.length).is_ok());
        Journal { file, noted: earlier.originals.into_keys().collect(), steps: earlier.steps }
    }

    fn start(&self, root: &Path, key: String) -> Journal {
        let path = self.path(root).filter(|path| write_atomically(path, b"").is_ok());
        let file = path.and_then(|path| fs::File::options().append(true).open(path).ok());
        let mut journal = Journal { file, ..Journal::default() };
        journal.note(&Record::Start { version: VERSION, key });
        journal
    }
}

impl Journal {
    /// A journal with a hole would mislead, so the first failure ends it.
    fn note(&mut self, record: &impl Serialize) {
        let line = serde_json::to_string(record).ok();
        self.file.take_if(|file| line.is_none_or(|line| file.write_all((line + "\n").as_bytes()).is_err()));
    }

    pub fn note_step(&mut self, step: Step) {
        let Ok(mut record) = serde_json::to_value(Record::Step(step)) else {
            self.file = None;
            return;
        };
        redact_json(&mut record);
        self.note(&record);
    }

    pub fn note_write(&mut self, file: &Path, original: Option<&[u8]>, bytes: &[u8]) {
        if self.noted.insert(file.to_owned()) {
            self.note(&Record::Original { file: file.to_owned(), bytes: original.map(<[u8]>::to_vec) });
        }
        self.note(&Record::Write { file: file.to_owned(), print: content::of_bytes(bytes) });
    }

    /// What an earlier run settled in a module, up to and with `last_stage`; without one, in all stages.
    pub fn take(&mut self, module: &Path, last_stage: Option<usize>) -> Vec<SavedTarget> {
        let steps =
            self.steps.extract_if(.., |step| step.module == module && last_stage.is_none_or(|last| step.stage <= last));
        steps.flat_map(|step| step.targets).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_anywhere_gives_its_whole_lines_and_a_foreign_edit_voids_it() {
        let dir = tempfile::tempdir().unwrap();
        let (root, test) = (dir.path(), dir.path().join("ATest.java"));
        let sweep = Resumable { name: "sweep".into(), options: String::new() };
        let mut journal = sweep.start(root, "key".into());
        journal.note_write(&test, None, b"new");
        let (path, step) = (sweep.path(root).unwrap(), || Step { module: root.into(), stage: 0, targets: Vec::new() });
        let before_step = fs::read(&path).unwrap().len();
        journal.note_step(step());
        fs::write(&test, "new").unwrap();

        let whole = fs::read(&path).unwrap();
        for length in before_step..whole.len() {
            fs::write(&path, &whole[..length]).unwrap();
            sweep.resume(root, sweep.earlier(root).unwrap()).note_step(step());
            assert_eq!(fs::read(&path).unwrap(), whole);
        }
        assert_eq!(sweep.earlier(root).unwrap().originals[&test], None);
        fs::write(&test, "typed").unwrap();
        assert!(sweep.earlier(root).is_none());
    }
}
