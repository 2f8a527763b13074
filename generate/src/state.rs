//! What a run leaves behind: tests in their files, and the log and report in `.throwline/`.

use crate::confirm::Confirmed;
use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use throwline_analysis::destination::Destination;
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::TestFile;
use throwline_core::report::Report;
use throwline_core::verdict::Verdict;
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;

/// The test files with the tests confirmed so far, whether or not they are written.
#[derive(Default)]
pub(crate) struct Drafts {
    files: HashMap<PathBuf, TestFile>,
    /// What this run last wrote to each file.
    written: HashMap<PathBuf, Vec<u8>>,
}

impl Drafts {
    /// A destination as it is by now, so that a new test is judged together with the earlier ones.
    pub fn latest(&self, mut destination: Destination) -> Destination {
        if let Some(file) = self.files.get(&destination.source.path) {
            destination.source.file = file.clone();
        }
        destination
    }

    pub fn file<'a>(&'a self, source: &'a TestSource) -> &'a TestFile {
        self.files.get(&source.path).unwrap_or(&source.file)
    }

    pub fn add(&mut self, test: &Confirmed) {
        self.files.insert(test.candidate().path.clone(), test.candidate().edited.file.clone());
    }

    /// Saves the test's file, unless someone else has changed it since `suite` was read.
    pub fn write(&mut self, test: &Confirmed, suite: &Suite) -> Result<()> {
        let path = &test.candidate().path;
        let expected =
            self.written.get(path).map(Vec::as_slice).or_else(|| Some(suite.file(path)?.file.source().bytes()));
        if fs::read(path).ok().as_deref() != expected {
            return Err(Error::Environment("it changed during the run".into()));
        }
        let bytes = test.candidate().edited.file.source().bytes();
        write_atomically(path, bytes)?;
        self.written.insert(path.clone(), bytes.to_owned());
        Ok(())
    }
}

/// Makes the state folder, which tells git to ignore it.
fn state_file(root: &Path, name: &str) -> Result<PathBuf> {
    let ignore = root.join(".throwline").join(".gitignore");
    if !ignore.exists() {
        write_atomically(&ignore, b"*\n")?;
    }
    Ok(ignore.with_file_name(name))
}

pub(crate) fn save_report(root: &Path, report: &Report) -> Result<()> {
    let json = serde_json::to_vec_pretty(report).map_err(|cause| Error::Environment(cause.to_string()))?;
    write_atomically(&state_file(root, "report.json")?, &json)
}

/// Every prompt, candidate and verdict of the last run, for a person to read.
pub(crate) struct AttemptLog(Option<fs::File>);

impl AttemptLog {
    /// A project that cannot be written to gets no log; saving the report will say so.
    pub fn create(root: &Path) -> Self {
        Self(state_file(root, "attempts.log").ok().and_then(|path| fs::File::create(path).ok()))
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

    fn write(&mut self, text: &str) {
        if self.0.as_mut().is_some_and(|file| writeln!(file, "{text}").is_err()) {
            self.0 = None;
        }
    }
}
