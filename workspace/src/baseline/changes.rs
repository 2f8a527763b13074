//! The files that existing tests change. A new test that read one would depend on the order of the tests.

use crate::context::ProjectContext;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throwline_host::content::{files_under, has_extension, own_and_ignored_files, stamp};
use throwline_host::files::relative;
use throwline_project::Module;

/// The size and time of each file that a module's tests have at hand. No agent sees what a child process writes, but these do.
pub(super) struct FileStamps(BTreeMap<PathBuf, String>);

impl FileStamps {
    /// For those of `module`, and of the modules that it depends on or whose files its tests name.
    pub fn of(module: &Module, context: &ProjectContext) -> Self {
        let named = modules_named_by_tests(module, context);
        let is_used = |other: &&Module| uses(module, other) || named.contains(&other.classes);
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

fn uses(module: &Module, other: &Module) -> bool {
    other.classes != module.classes && module.test_classpath.iter().any(|entry| other.has_classes_in(entry))
}

/// The class folders of the other modules whose files the tests of `tester` may change, as far as their sources show. They
/// hold the way to that module, or to what `tester` puts on its class path. To run every module's tests instead would take too long.
pub(super) fn modules_named_by_tests(tester: &Module, context: &ProjectContext) -> Vec<PathBuf> {
    let others: Vec<&Module> =
        context.modules.iter().map(|versions| &versions.used).filter(|other| other.classes != tester.classes).collect();
    if others.is_empty() {
        return Vec::new();
    }
    let mut code = String::new();
    for file in context.sources.java_files(&tester.test_roots) {
        // `Path.of("..", "core")` is the same way as "../core".
        let bytes = context.sources.read(&file).unwrap_or_default();
        code.push_str(&String::from_utf8_lossy(&bytes).replace("\", \"", "/"));
    }
    let start = &tester.tests.working_dir;
    let names = |way: &str| {
        let is_whole =
            |(at, _): (usize, &str)| code[..at].ends_with(['"', '/']) && code[at + way.len()..].starts_with(['"', '/']);
        !way.is_empty() && code.match_indices(way).any(is_whole)
    };
    let names_own_output = names("src/main") || names(&relative(start, &tester.classes));
    let mut named = Vec::new();
    for other in others {
        let is_named = other.source_roots.iter().any(|root| names(&way_into(root, start, &tester.test_roots)));
        if is_named || (names_own_output && uses(other, tester)) {
            named.push(other.classes.clone());
        }
    }
    named
}

/// The way from `start` towards `folder`, up to the first folder that holds none of `own`: `../core` for `core/src/main/java`.
fn way_into(folder: &Path, start: &Path, own: &[PathBuf]) -> String {
    let is_foreign = |place: &&Path| !start.starts_with(place) && !own.iter().any(|root| root.starts_with(place));
    let Some(entrance) = folder.ancestors().take_while(is_foreign).last() else { return String::new() };
    for (levels, above) in start.ancestors().enumerate() {
        if entrance.starts_with(above) {
            return "../".repeat(levels) + &relative(above, entrance);
        }
    }
    String::new()
}

/// Those of `files` that a test of `module` could read, each relative to its class folder or else to the working folder.
pub(crate) fn endings(files: &[PathBuf], module: &Module) -> Vec<PathBuf> {
    let mut folders = vec![&module.test_classes, &module.classes];
    folders.extend(&module.test_classpath);
    folders.push(&module.tests.working_dir);
    let ending = |file: &PathBuf| Some(folders.iter().find_map(|folder| file.strip_prefix(folder).ok())?.to_owned());
    files.iter().filter_map(ending).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_to_another_module_ends_at_its_first_own_folder() {
        let way = |folder: &str, start: &str| way_into(Path::new(folder), Path::new(start), &["/p/app/test".into()]);
        assert_eq!(way("/p/core/src/main/java", "/p/app"), "../core");
        assert_eq!(way("/p/core/src", "/p"), "core");
        assert_eq!(way("/p/libs/core/src", "/p/app"), "../libs");
        assert_eq!(way("/p/app", "/p/app"), "");
    }
}
