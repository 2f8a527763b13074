//! What is no secret any more, because the project's sources or the command line have it.

use crate::content::{has_extension, own_files};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

const BUILD_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "pom.xml", "throwline.toml"];

#[derive(Default)]
pub(super) struct Public {
    texts: String,
    projects: BTreeSet<PathBuf>,
    /// The projects' paths, Java files and build files. Most runs meet no secret, and never read them.
    sources: OnceLock<String>,
    answers: Mutex<HashMap<String, bool>>,
}

impl Public {
    pub fn add_text(&mut self, text: &str) {
        self.texts.push_str(text);
        self.texts.push('\n');
        self.answers = Mutex::default();
    }

    /// A project that is added again is read again, since it may have changed.
    pub fn add_project(&mut self, root: &Path) {
        self.projects.insert(root.to_owned());
        self.sources = OnceLock::new();
        self.answers = Mutex::default();
    }

    pub fn has(&self, text: &str) -> bool {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let is_there = || self.texts.contains(text) || self.sources.get_or_init(|| self.read()).contains(text);
        *answers.entry(text.to_owned()).or_insert_with(is_there)
    }

    /// Other files are left out: a `.env` or a read-me may well hold the very secret.
    fn read(&self) -> String {
        let mut sources = String::new();
        for file in self.projects.iter().flat_map(|root| own_files(root)) {
            sources.push_str(&file.to_string_lossy());
            sources.push('\n');
            if has_extension(&file, "java") || BUILD_FILES.iter().any(|name| file.ends_with(name)) {
                sources.push_str(&String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()));
            }
        }
        sources
    }
}
