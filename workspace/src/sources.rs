//! The project's files as a run sees them. A sweep that resumes sees those that it wrote as they were before.

use crate::inputs::{Inputs, inputs_of};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throwline_host::content::{self, Fingerprint, files_under, has_extension};

/// Each file's content before a sweep; `None` if there was no such file.
pub type Originals = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub struct SourceState {
    /// Each of the project's own files, with its fingerprint.
    own: BTreeMap<PathBuf, String>,
    /// See [`Inputs::ignored`].
    pub ignored: String,
    pub originals: Originals,
    /// What an editor would save of the files that it has changed.
    pub unsaved: BTreeMap<PathBuf, Vec<u8>>,
}

impl SourceState {
    pub fn take(root: &Path, originals: Originals) -> Self {
        let Inputs { files, ignored } = inputs_of(root);
        let mut sources = Self { own: BTreeMap::new(), ignored, originals, unsaved: BTreeMap::new() };
        let files = files.into_iter().filter(|file| sources.existed(file));
        sources.own = files.map(|file| (file.clone(), sources.print_of(&file))).collect();
        sources
    }

    fn existed(&self, file: &Path) -> bool {
        !matches!(self.originals.get(file), Some(None))
    }

    fn stand_in(&self, file: &Path) -> Option<&Vec<u8>> {
        self.unsaved.get(file).or(self.originals.get(file).and_then(Option::as_ref))
    }

    fn print_of(&self, file: &Path) -> String {
        match self.stand_in(file) {
            Some(bytes) => content::of_bytes(bytes),
            None => self.own.get(file).cloned().unwrap_or_else(|| content::of_file(file)),
        }
    }

    pub fn read(&self, file: &Path) -> std::io::Result<Vec<u8>> {
        self.stand_in(file).cloned().map_or_else(|| std::fs::read(file), Ok)
    }

    /// In a stable order, without module descriptors.
    pub fn java_files(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let is_class = |file: &PathBuf| has_extension(file, "java") && !file.ends_with("module-info.java");
        files_under(roots).into_iter().filter(|file| is_class(file) && self.existed(file)).collect()
    }

    /// The fingerprint of the Java files under `roots`, whether or not git ignores them.
    pub fn of_sources(&self, roots: &[PathBuf]) -> String {
        let files = self.java_files(roots);
        files.iter().fold(&mut Fingerprint::default(), |print, file| print.add((file, self.print_of(file)))).finish()
    }

    /// The fingerprint of each Java file that is the project's own or lies under `roots`.
    pub fn sources(&self, roots: &[PathBuf]) -> BTreeMap<PathBuf, String> {
        let own = self.own.keys().filter(|file| has_extension(file, "java")).cloned();
        own.chain(self.java_files(roots)).map(|file| (file.clone(), self.print_of(&file))).collect()
    }

    /// The fingerprint of the project's own files that are `wanted`.
    pub fn of_own(&self, wanted: impl Fn(&Path) -> bool) -> String {
        self.own.iter().filter(|(file, _)| wanted(file)).fold(&mut Fingerprint::default(), Fingerprint::add).finish()
    }
}
