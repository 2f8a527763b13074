//! A loaded project: its build model, javac's index of each module, and the warm tools.

use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::index::Index;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_jvm::{Helper, Tool};
use throwline_project::{Module, Project};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Existing EBTs do not count as coverage.
    pub from_scratch: bool,
    /// Calls of checks are targets too.
    pub preconditions: bool,
    /// The existing tests' calls are recorded, for a search to start from.
    pub records_calls: bool,
    /// The longest that one existing test may run.
    pub test_limit: Duration,
    /// The longest that one candidate may run.
    pub candidate_limit: Duration,
}

pub struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) modules: Vec<IndexedModule>,
    pub(crate) warnings: Warnings,
}

pub(crate) struct IndexedModule {
    pub module: Module,
    pub index: Index,
    pub helper: Helper,
    pub tool: Tool,
}

#[derive(Debug, Default)]
pub(crate) struct Warnings {
    pub messages: Vec<String>,
    /// Something was left out, so the totals may be too low.
    pub partial: bool,
}

impl Warnings {
    pub fn add(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub fn add_gap(&mut self, message: String) {
        self.partial = true;
        self.add(message);
    }
}

impl Workspace {
    /// The root of the project that `start` is in.
    pub fn find_root(start: &Path) -> Result<PathBuf> {
        throwline_project::find_root(start)
    }

    /// Builds the project and finds its throws. No test is run yet.
    pub fn open(root: &Path, progress: &dyn Progress) -> Result<Self> {
        let Project { root, modules, notes } = Project::load(root, progress)?;
        let mut warnings = Warnings { messages: notes, partial: false };
        let mut indexed = Vec::new();
        let mut failure = None;
        for module in modules {
            let sources = java_files(&module.source_roots);
            if sources.is_empty() {
                continue;
            }
            let helper = Helper::prepare(&module.jdk, Some(&root), progress)?;
            progress.start(&format!("Finding the throws of {}", module.name), None, Unit::Items);
            let mut tool = Tool::new(helper.clone());
            match tool.index(&module, &sources) {
                Ok(index) => {
                    for problem in &index.problems {
                        warnings.add_gap(format!(
                            "{} was not fully analysed: {}",
                            relative(&root, &problem.file),
                            problem.message
                        ));
                    }
                    // Only the module in hand keeps a JVM, however many there are.
                    indexed.last_mut().into_iter().for_each(|earlier: &mut IndexedModule| earlier.tool.rest());
                    indexed.push(IndexedModule { module, index, helper, tool });
                }
                Err(error) => {
                    warnings.add_gap(format!("module {} was not analysed: {error}", module.name));
                    failure = Some(error);
                }
            }
        }
        match failure {
            Some(error) if indexed.is_empty() => Err(error),
            None if indexed.is_empty() => Err(Error::Input(format!(
                "the build at {} has no main Java source; run throwline in a Java project, or name one with --project",
                root.display()
            ))),
            _ => Ok(Self { root, modules: indexed, warnings }),
        }
    }
}

/// In a stable order, without module descriptors.
pub(crate) fn java_files(roots: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = files_with_extension(roots, "java");
    files.retain(|file| !file.ends_with("module-info.java"));
    files
}

pub(crate) fn files_with_extension(roots: &[PathBuf], extension: &str) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = (roots
        .iter()
        .flat_map(|root| walkdir::WalkDir::new(root).follow_links(true))
        .flatten())
    .filter(|entry| entry.file_type().is_file() && entry.path().extension().is_some_and(|found| found == extension))
    .map(walkdir::DirEntry::into_path)
    .collect();
    files.sort();
    files.dedup();
    files
}

/// A path as reports give it: relative to the project, with `/`.
pub(crate) fn relative(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
