//! The files and variables that tests have read. What the tests showed stands only while these stay the same.

use crate::context::ProjectContext;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_host::content::{self, has_extension};
use throwline_host::environment::{of_all_variables, private_fingerprint};
use throwline_host::secrets::contains_secret;
use throwline_jvm::ReadNames;
use throwline_project::Module;

/// What lies there differs from run to run, and no test is about it.
const SYSTEM_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// It holds names and one fingerprint, and no value.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reads {
    contents: BTreeSet<Place>,
    presences: BTreeSet<Place>,
    listings: BTreeSet<Place>,
    /// The project's files that the tests wrote or removed, each relative to its class folder or else to their working folder.
    changed_files: BTreeSet<PathBuf>,
    variables: BTreeSet<String>,
    has_all_variables: bool,
    is_incomplete: bool,
    print: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Place {
    /// A position in [`class_folders`], to which `path` is then relative. A run may work on a copy of those.
    class_folder: Option<usize>,
    path: PathBuf,
}

fn class_folders(context: &ProjectContext) -> Vec<&PathBuf> {
    context.modules.iter().flat_map(|versions| [&versions.used.classes, &versions.used.test_classes]).collect()
}

impl Reads {
    /// Adds what the tests of `module` have read since `start`, and takes the fingerprint anew.
    pub(super) fn add(&mut self, names: ReadNames, start: SystemTime, module: &Module, context: &ProjectContext) {
        let folders = class_folders(context);
        let sets = [
            (names.contents, &mut self.contents),
            (names.presences, &mut self.presences),
            (names.listings, &mut self.listings),
        ];
        for (mut paths, places) in sets {
            let count = paths.len();
            paths.retain(|path| !contains_secret(&path.to_string_lossy()));
            self.is_incomplete |= paths.len() < count;
            let inputs = paths.into_iter().filter(|path| path.starts_with(&context.root) || !is_scratch(path, start));
            places.extend(inputs.filter_map(|path| place_of(path, &folders, module)));
        }
        for path in names.changes.into_iter().filter(|path| !contains_secret(&path.to_string_lossy())) {
            match place_of(path, &folders, module) {
                Some(Place { class_folder: Some(_), path }) => _ = self.changed_files.insert(path),
                Some(Place { path, .. }) => {
                    self.changed_files.extend(path.strip_prefix(&module.tests.working_dir).ok().map(Path::to_owned));
                }
                None => {}
            }
        }
        self.variables.extend(names.variables);
        self.has_all_variables |= names.has_all_variables;
        self.is_incomplete |= names.is_incomplete;
        self.print = self.print_now(context);
    }

    pub(crate) fn changed_files(&self) -> &BTreeSet<PathBuf> {
        &self.changed_files
    }

    pub fn are_unchanged(&self, context: &ProjectContext) -> bool {
        // The default has read nothing.
        self.print.is_empty() || (!self.is_incomplete && self.print == self.print_now(context))
    }

    fn print_now(&self, context: &ProjectContext) -> String {
        let folders = class_folders(context);
        let path_of = |place: &Place| match place.class_folder.and_then(|position| folders.get(position)) {
            Some(folder) => folder.join(&place.path),
            None => place.path.clone(),
        };
        let mut print = private_fingerprint();
        for file in self.contents.iter().map(path_of) {
            // Reading a pipe would never end.
            print.add(if file.is_file() { content::of_file(&file) } else { String::new() });
        }
        for path in self.presences.iter().map(path_of) {
            print.add((path.is_file(), path.is_dir()));
        }
        for folder in self.listings.iter().map(path_of) {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            print.add(entries.map(|entry| entry.file_name()).collect::<BTreeSet<_>>());
        }
        for name in &self.variables {
            print.add(std::env::var_os(name));
        }
        if self.has_all_variables {
            print.add(of_all_variables());
        }
        print.finish()
    }
}

/// Whether a run that began at `start` has made this in the temporary folder, from where it may go at any time.
fn is_scratch(path: &Path, start: SystemTime) -> bool {
    let temporary = std::env::temp_dir();
    let is_new = path.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time >= start);
    path == temporary || (path.starts_with(temporary) && is_new)
}

/// `None` for what the cache's keys cover already, and for what a run itself makes.
fn place_of(path: PathBuf, class_folders: &[&PathBuf], module: &Module) -> Option<Place> {
    for (position, folder) in class_folders.iter().enumerate() {
        if let Ok(inside) = path.strip_prefix(folder) {
            return Some(Place { class_folder: Some(position), path: inside.to_owned() });
        }
    }
    let is_on_class_path = module.test_classpath.iter().any(|entry| path.starts_with(entry));
    let is_library = is_on_class_path && has_extension(&path, "jar");
    let is_output = !is_on_class_path && path.starts_with(&module.build_dir);
    let is_systems = path.starts_with(&module.jdk.home) || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
    if is_library || is_output || is_systems { None } else { Some(Place { class_folder: None, path }) }
}
