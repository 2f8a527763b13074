//! The test files with the tests confirmed so far, and what of them is on disk.

use super::journal::Journal;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_analysis::destination::Destination;
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::TestFile;
use throwline_core::{Error, Result};
use throwline_host::files::write_source;
use throwline_verify::ConfirmedFile;

#[derive(Default)]
pub(crate) struct EditedFiles {
    files: BTreeMap<PathBuf, TestFile>,
    /// What this sweep last wrote to each file.
    written: BTreeMap<PathBuf, Vec<u8>>,
}

pub(crate) fn original<'a>(suite: &'a Suite, path: &Path) -> Option<&'a [u8]> {
    Some(suite.file(path)?.file.source().bytes())
}

impl EditedFiles {
    /// For a sweep that has written `paths` already.
    pub fn resuming<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let written = paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect();
        Self { files: BTreeMap::new(), written }
    }

    /// A destination as it is by now, so that a new test is judged together with the earlier ones.
    pub fn latest(&self, mut destination: Destination) -> Destination {
        if let Some(file) = self.files.get(&destination.source.path) {
            destination.source.file = file.clone();
        }
        destination
    }

    pub fn files(&self) -> &BTreeMap<PathBuf, TestFile> {
        &self.files
    }

    pub fn set(&mut self, confirmed: ConfirmedFile) {
        let TestSource { path, file } = confirmed.source().clone();
        self.files.insert(path, file);
    }

    pub fn clear(&mut self) {
        self.files.clear();
    }

    /// The files that have a draft, or have been written.
    pub fn touched(&self) -> BTreeSet<PathBuf> {
        self.files.keys().chain(self.written.keys()).cloned().collect()
    }

    pub fn is_written(&self, path: &Path) -> bool {
        self.files
            .get(path)
            .is_some_and(|file| self.written.get(path).is_some_and(|bytes| bytes == file.source().bytes()))
    }

    /// Makes the file what its draft is, or what it was if it has none; but not if someone else has changed it.
    pub fn write(&mut self, path: &Path, suite: &Suite, journal: &mut Journal) -> Result<()> {
        // A server's sweep and its single requests may write the same file.
        static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let (_alone, original) = (WRITING.lock(), original(suite, path));
        let wanted = self.files.get(path).map(|file| file.source().bytes()).or(original);
        let expected = self.written.get(path).map(Vec::as_slice).or(original);
        if wanted == expected {
            return Ok(());
        } else if fs::read(path).ok().as_deref() != expected {
            return Err(Error::Environment("it changed during the run".into()));
        }
        let Some(bytes) = wanted else {
            self.written.remove(path);
            return fs::remove_file(path).map_err(|cause| Error::io("remove", path, &cause));
        };
        journal.note_write(path, original, bytes);
        write_source(path, bytes)?;
        self.written.insert(path.to_owned(), bytes.to_owned());
        Ok(())
    }
}
