//! A project's own files, and fingerprints of files that change when their content does.

use sha2::{Digest, Sha256};
use std::fs;
use std::path::{Path, PathBuf};

/// A larger file is known by its size and the time of its last change.
const MAX_READ_BYTES: u64 = 16 << 20;
const TOOL_FOLDERS: [&str; 5] = [".git", ".gradle", ".kotlin", ".throwline", "node_modules"];
pub const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
pub const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

/// The files under `root` that neither a `.gitignore` nor a build claims, sorted.
pub fn own_files(root: &Path) -> Vec<PathBuf> {
    project_files(root, true)
}

/// As [`own_files`], with those that a `.gitignore` names.
pub fn own_and_ignored_files(root: &Path) -> Vec<PathBuf> {
    project_files(root, false)
}

fn project_files(root: &Path, obeys_git: bool) -> Vec<PathBuf> {
    let top = root.to_owned();
    let is_own = move |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !(TOOL_FOLDERS.contains(&&*name) || name.starts_with(".throwline-") || is_build_output(entry.path(), &top))
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).git_ignore(obeys_git).require_git(false).follow_links(true).filter_entry(is_own);
    let is_file = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_file());
    let mut files: Vec<PathBuf> = walk.build().flatten().filter(is_file).map(ignore::DirEntry::into_path).collect();
    files.sort();
    files
}

/// A package may be called `build` or `target` too, and a Maven project may keep its Checkstyle rules in `build`.
fn is_build_output(folder: &Path, root: &Path) -> bool {
    let is_named = folder.ends_with("target") || folder.ends_with("build");
    if !is_named || folder == root || !folder.is_dir() {
        return false;
    }
    let is_beside = |name: &str| folder.with_file_name(name).exists();
    if folder.ends_with("target") {
        return is_beside("pom.xml");
    }
    // A Gradle subproject needs no build file of its own.
    let is_under_gradle = folder.ancestors().any(|above| GRADLE_SETTINGS.iter().any(|name| above.join(name).exists()));
    GRADLE_SCRIPTS.into_iter().chain(GRADLE_SETTINGS).any(is_beside) || (is_beside("src") && is_under_gradle)
}

/// The files under `folders`, sorted and each once.
pub fn files_under<'a>(folders: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let walks = folders.into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).follow_links(true)).flatten();
    let mut files: Vec<PathBuf> =
        walks.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect();
    files.sort();
    files.dedup();
    files
}

pub fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|found| found == extension)
}

/// The fingerprint of a file's content; empty if it cannot be read.
pub fn of_file(file: &Path) -> String {
    if fs::metadata(file).is_ok_and(|metadata| metadata.len() > MAX_READ_BYTES) {
        return stamp(file);
    }
    fs::read(file).map(|bytes| of_bytes(&bytes)).unwrap_or_default()
}

pub fn of_bytes(bytes: &[u8]) -> String {
    sha256(bytes)[..32].to_owned()
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Size and time of change, for a file that is replaced rather than edited, such as a library.
pub fn stamp(file: &Path) -> String {
    fs::metadata(file).map(|metadata| format!("{} {:?}", metadata.len(), metadata.modified().ok())).unwrap_or_default()
}

/// One fingerprint of many things.
#[derive(Default, Clone)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn add(&mut self, part: impl std::fmt::Debug) -> &mut Self {
        self.0.update(format!("{part:?}\n"));
        self
    }

    pub fn add_files<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) -> &mut Self {
        files.into_iter().fold(self, |print, file| print.add((file, of_file(file))))
    }

    /// Of a folder only the classes count, since tests write to the folders of their resources.
    pub fn add_classpath<'a>(&mut self, entries: impl IntoIterator<Item = &'a PathBuf>) -> &mut Self {
        entries.into_iter().fold(self, |print, entry| {
            if entry.is_file() {
                print.add((entry, stamp(entry)))
            } else {
                print.add(entry).add_files(files_under([entry]).iter().filter(|file| has_extension(file, "class")))
            }
        })
    }

    pub fn finish(&self) -> String {
        format!("{:x}", self.0.clone().finalize())[..32].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_and_ignored_files_are_not_the_projects_own_but_a_package_called_build_is() {
        let dir = tempfile::tempdir().unwrap();
        let own = [
            ".gitignore",
            ".mvn/maven.config",
            "build/checkstyle.xml",
            "gradle/part/src/A.java",
            "gradle/settings.gradle",
            "pom.xml",
            "src/a/build/A.java",
            "src/a/target/A.java",
        ];
        let output = ["target/A.class", "gradle/build/A.class", "gradle/part/build/A.class"];
        for name in own.iter().chain(&output).chain(&["a.log", ".throwline/report.json"]) {
            crate::files::write_atomically(&dir.path().join(name), b"*.log").unwrap();
        }
        assert_eq!(own_files(dir.path()), own.map(|name| dir.path().join(name)));
    }
}
