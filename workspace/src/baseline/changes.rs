//! The files that existing tests change. A new test that read one would depend on the order of the tests.

use crate::context::ProjectContext;
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_host::content::{files_under, has_extension, own_and_ignored_files, stamp};
use throwline_project::Module;

/// The size and time of each file that a module's tests have at hand. No agent sees what a child process writes, but these do.
pub(super) struct FileStamps(BTreeMap<PathBuf, String>);

impl FileStamps {
    /// For those of `module`, and of the modules that it depends on.
    pub fn of(module: &Module, context: &ProjectContext) -> Self {
        let is_used = |other: &&Module| {
            other.classes != module.classes && module.test_classpath.iter().any(|entry| other.has_classes_in(entry))
        };
        let mut files = Vec::new();
        for own in context.modules.iter().map(|versions| &versions.used).filter(is_used).chain([module]) {
            files.extend(files_under([&own.classes, &own.test_classes]));
            files.extend(own_and_ignored_files(&own.tests.working_dir));
        }
        // The build may compile anew as it runs the tests.
        files.retain(|file| !has_extension(file, "class"));
        Self(files.into_iter().map(|file| (file.clone(), stamp(&file))).collect())
    }

    /// The files that have come, gone or changed since.
    pub fn changed_since(&self, module: &Module, context: &ProjectContext) -> Vec<PathBuf> {
        let now = Self::of(module, context);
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
