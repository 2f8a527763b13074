//! Every prompt, candidate and verdict of the last run, for a person to read.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use throwline_core::verdict::Verdict;
use throwline_host::files::{GENERATED_NOTICE, state_path};
use throwline_host::secrets::redact;

/// The last run's log stays until this one has something to say.
pub struct AttemptLog {
    /// The project, until the file is made.
    root: Option<PathBuf>,
    file: Option<fs::File>,
}

impl AttemptLog {
    pub fn new(root: &Path) -> Self {
        Self { root: Some(root.to_owned()), file: None }
    }

    pub fn target(&mut self, file: &str, line: u32) {
        self.write(&format!("======== {file}:{line}"));
    }

    pub fn file(&mut self, file: &str) {
        self.write(&format!("======== {file}"));
    }

    pub fn prompt(&mut self, text: &str) {
        self.write(&format!("-------- Prompt\n{text}"));
    }

    pub fn candidate(&mut self, source: &str, verdict: &Verdict) {
        self.write(&format!("-------- This candidate {verdict}\n{source}"));
    }

    /// A project that cannot be written to gets no log; saving the report will say so.
    fn write(&mut self, text: &str) {
        if let Some(root) = self.root.take() {
            self.file = state_path(&root, "attempts.log").ok().and_then(|path| fs::File::create(path).ok());
            self.file.take_if(|file| file.write_all(GENERATED_NOTICE.as_bytes()).is_err());
        }
        self.file.take_if(|file| writeln!(file, "{}", redact(text)).is_err());
    }
}
