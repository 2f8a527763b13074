//! The files that existing tests change. A new test that read one would depend on the order of the tests.

use crate::context::ProjectContext;
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_host::content::{files_under, has_extension, own_and_ignored_files, stamp};
use throwline_project::Module;

/// The size and time of each file of the project. No agent sees what a child process writes, but these do.
pub(super) struct FileStamps(BTreeMap<PathBuf, String>);

impl FileStamps {
    pub fn of(context: &ProjectContext) -> Self {
        let mut files = own_and_ignored_files(&context.root);
        for versions in &context.modules {
            files.extend(files_under([&versions.used.classes, &versions.used.test_classes]));
        }
        // The build may compile anew as it runs the tests.
        files.retain(|file| !has_extension(file, "class"));
        Self(files.into_iter().map(|file| (file.clone(), stamp(&file))).collect())
    }

    /// The files that have come, gone or changed since.
    pub fn changed_since(&self, context: &ProjectContext) -> Vec<PathBuf> {
        let now = Self::of(context);
        let files = self.0.keys().chain(now.0.keys());
        files.filter(|file| self.0.get(*file) != now.0.get(*file)).cloned().collect()
    }
}

/// Those of `files` that a test of `module` could read, each relative to its class folder or else to the working folder.
pub(crate) fn endings(files: &[PathBuf], module: &Module) -> Vec<PathBuf> {
    let mut folders = vec![&module.test_classes, &module.classes];
    folders.extend(&module.test_classpath);
    folders.push(&module.tests.working_dir);
    let ending = |file: &PathBuf| Some(folders.iter().find_map(|folder| file.strip_prefix(folder).ok())?.to_owned());
    files.iter().filter_map(ending).collect()
}
