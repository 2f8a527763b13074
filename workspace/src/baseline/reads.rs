//! The files and variables that tests have read. What the tests showed stands only while these stay the same.

use crate::context::ProjectContext;
use crate::inputs::is_transient;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Component, PathBuf};
use std::time::SystemTime;
use throwline_host::content::{self, has_extension};
use throwline_host::environment::{of_all_variables, private_fingerprint};
use throwline_host::secrets::contains_secret;
use throwline_jvm::ReadNames;
use throwline_project::Module;

/// It holds names and one fingerprint, and no value.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reads {
    contents: BTreeSet<Place>,
    presences: BTreeSet<Place>,
    listings: BTreeSet<Place>,
    /// The project's files that the tests wrote or removed.
    changes: BTreeSet<Place>,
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

impl Place {
    fn whole_path(&self, class_folders: &[&PathBuf]) -> PathBuf {
        match self.class_folder.and_then(|position| class_folders.get(position)) {
            Some(folder) => folder.join(&self.path),
            None => self.path.clone(),
        }
    }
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
            let inputs = paths.into_iter().filter(|path| path.starts_with(&context.root) || !is_transient(path, start));
            places.extend(inputs.filter_map(|path| place_of(path, &folders, module)));
        }
        for path in names.changes.into_iter().filter(|path| !contains_secret(&path.to_string_lossy())) {
            let place = place_of(without_detours(path), &folders, module);
            self.changes
                .extend(place.filter(|place| place.class_folder.is_some() || place.path.starts_with(&context.root)));
        }
        self.variables.extend(names.variables);
        self.has_all_variables |= names.has_all_variables;
        self.is_incomplete |= names.is_incomplete || !names.programs.is_empty();
        self.print = self.print_now(context);
    }

    pub(super) fn changed_files(&self, context: &ProjectContext) -> Vec<PathBuf> {
        let folders = class_folders(context);
        self.changes.iter().map(|place| place.whole_path(&folders)).collect()
    }

    pub fn are_unchanged(&self, context: &ProjectContext) -> bool {
        // The default has read nothing.
        self.print.is_empty() || (!self.is_incomplete && self.print == self.print_now(context))
    }

    fn print_now(&self, context: &ProjectContext) -> String {
        let folders = class_folders(context);
        let path_of = |place: &Place| place.whole_path(&folders);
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

/// A test names another module's file by a path with `..` in it. The file itself may be gone.
fn without_detours(path: PathBuf) -> PathBuf {
    if path.components().all(|part| part != Component::ParentDir) {
        return path;
    }
    match (path.parent().and_then(|folder| folder.canonicalize().ok()), path.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => path,
    }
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
    let is_jdks = path.starts_with(&module.jdk.home);
    if is_library || is_output || is_jdks { None } else { Some(Place { class_folder: None, path }) }
}
