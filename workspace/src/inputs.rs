//! The files of a project that its build may read. What its tests read is watched as they run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_host::content::{Fingerprint, has_extension, own_and_ignored_files, own_files, stamp};
use throwline_host::git::tracked_files;

/// A file of these kinds beside the build file is taken for someone's report, which must not make the tests run again.
const REPORTS: [&str; 10] = ["diff", "err", "html", "json", "log", "md", "out", "patch", "sarif", "txt"];

/// A plugin may read a file of these kinds by convention, as it does `local.properties`, although git ignores it.
const SETTINGS: [&str; 6] = ["conf", "env", "properties", "toml", "yaml", "yml"];

/// An editor changes the files in these folders all the time, and no build reads them.
const EDITOR_FOLDERS: [&str; 3] = [".idea", ".settings", ".vscode"];

/// Of one folder outside the project. Each is read on every run.
const MAX_FILES_OUTSIDE: usize = 10_000;

/// What lies there differs from run to run, and no test is about it.
const SYSTEM_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

pub struct Inputs {
    /// The project's own files, sorted. A report, or a file that git ignores, counts if git tracks it, if it holds settings, if it
    /// lies among the sources, or if a build file names it or its folder. So does what a build file names outside the project.
    pub files: Vec<PathBuf>,
    /// The fingerprint of the other ignored files' sizes and times. A plugin may read any of them, so the build depends on it.
    pub ignored: String,
}

pub fn inputs_of(root: &Path) -> Inputs {
    let own: HashSet<PathBuf> = own_files(root).into_iter().collect();
    let tracked: HashSet<PathBuf> = tracked_files(root).into_iter().collect();
    let files = own_and_ignored_files(root);
    let (mut words, mut outside) = (HashSet::new(), Vec::new());
    for file in files.iter().filter(|file| is_build_file(file)) {
        let bytes = std::fs::read(file).unwrap_or_default();
        let is_in_path = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
        for path in String::from_utf8_lossy(&bytes).split(|letter| !is_in_path(letter)) {
            words.extend(path.split('/').map(str::to_owned));
            outside.extend(named_outside(path, file.parent().unwrap_or(root), root));
        }
    }
    let is_named = |path: &Path| path.file_name().is_some_and(|name| words.contains(&*name.to_string_lossy()));
    let is_input = |file: &PathBuf| {
        let inside = file.strip_prefix(root).unwrap_or(file);
        let folder = inside.parent().unwrap_or(inside);
        let is_like_report = REPORTS.iter().any(|kind| has_extension(file, kind));
        if tracked.contains(file) || (own.contains(file) && !(is_like_report && folder.as_os_str().is_empty())) {
            return true;
        }
        let is_hidden = folder.iter().any(|name| name.to_string_lossy().starts_with('.'));
        let is_in_named_folder = is_named(folder) && !is_hidden && !has_extension(file, "log");
        let is_settings =
            !is_hidden && (file.ends_with(".env") || SETTINGS.iter().any(|kind| has_extension(file, kind)));
        is_settings
            || is_build_file(file)
            || folder.iter().any(|name| name == "src")
            || is_named(inside)
            || is_in_named_folder
    };
    let (mut files, others): (Vec<PathBuf>, Vec<PathBuf>) = files.into_iter().partition(is_input);
    files.extend(outside);
    files.sort();
    files.dedup();
    let mut ignored = Fingerprint::default();
    for file in others.iter().filter(|file| !is_by_product(file, root)) {
        ignored.add((file, stamp(file)));
    }
    Inputs { files, ignored: ignored.finish() }
}

/// Whether this is the system's, or something that a run which began at `start` has made in the temporary folder. Either may
/// change or go at any time.
pub(crate) fn is_transient(path: &Path, start: SystemTime) -> bool {
    let temporary = std::env::temp_dir();
    let is_scratch = path == temporary || (path.starts_with(temporary) && has_changed_since(path, start));
    is_scratch || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

pub(crate) fn has_changed_since(path: &Path, start: SystemTime) -> bool {
    path.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time >= start)
}

/// Whether the file is a log, a patch or a report of throwline's in the project's root, or something that an editor keeps.
fn is_by_product(file: &Path, root: &Path) -> bool {
    let path = file.strip_prefix(root).unwrap_or(file);
    if path.components().count() == 1 && REPORTS.iter().any(|kind| has_extension(path, kind)) {
        let is_output = ["diff", "err", "log", "out", "patch", "sarif"].iter().any(|kind| has_extension(path, kind));
        return is_output || is_own_report(file);
    }
    ["class", "iml", "log"].iter().any(|kind| has_extension(path, kind))
        || path.iter().any(|name| EDITOR_FOLDERS.iter().any(|folder| name == *folder))
}

/// The file to which a shell sends this run's report is still empty.
fn is_own_report(file: &Path) -> bool {
    let bytes = std::fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.is_empty() || text.contains("ThrowCov") || text.contains("\"unmeasured\":")
}

/// The files outside `root` that `path` stands for in a build file in `folder`.
fn named_outside(path: &str, folder: &Path, root: &Path) -> Vec<PathBuf> {
    let mut places = Vec::new();
    if path.contains("../") {
        // What comes before, as in `$rootDir/..`, stands for one of these two folders.
        let relative = &path[path.find("../").unwrap_or_default()..];
        places.extend([folder.join(relative), root.join(relative)]);
    } else if Path::new(path).is_absolute() && Path::new(path).is_file() {
        places.push(path.into());
    }
    let mut files = Vec::new();
    for place in places.iter().filter_map(|place| place.canonicalize().ok()) {
        if !place.starts_with(root) && !root.starts_with(&place) {
            files.extend(own_files(&place).into_iter().take(MAX_FILES_OUTSIDE));
        }
    }
    files
}

fn is_build_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_maven_setting = file.parent().and_then(Path::file_name).is_some_and(|folder| folder == ".mvn");
    let is_gradle_script = name.ends_with(".gradle") || name.ends_with(".gradle.kts");
    is_maven_setting || is_gradle_script || ["pom.xml", "gradle.properties", "throwline.toml"].contains(&&*name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_host::files::{Scratch, write_atomically};

    #[test]
    fn ignored_files_and_reports_count_where_the_build_may_read_them() {
        let folder = Scratch::new().unwrap();
        let inputs =
            [".gitignore", "conf/a.local", "keys.local", "pom.xml", "skipped.txt", "src/test/resources/b.local"];
        for name in inputs.iter().chain(&["report.json", "other.local", "conf/run.log", ".idea/c.local"]) {
            let text = if *name == "pom.xml" {
                "<a>conf</a> ${basedir}/keys.local skipped.txt .idea"
            } else {
                "*.local\n*.log"
            };
            write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        assert_eq!(inputs_of(folder.path()).files, inputs.map(|name| folder.path().join(name)));
    }

    #[test]
    fn what_a_plugin_may_read_by_convention_counts() {
        let folder = Scratch::new().unwrap();
        let inputs = [".env", ".gitignore", "local.properties", "version.txt"];
        for name in inputs.iter().chain(&["notes.txt"]) {
            write_atomically(&folder.path().join(name), b".env\n*.properties").unwrap();
        }
        for arguments in [&["init", "--quiet"][..], &["add", "version.txt"]] {
            assert!(
                std::process::Command::new("git")
                    .current_dir(folder.path())
                    .args(arguments)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        assert_eq!(inputs_of(folder.path()).files, inputs.map(|name| folder.path().join(name)));
    }

    #[test]
    fn any_other_ignored_file_counts_for_the_build_unless_it_is_a_by_product() {
        let folder = Scratch::new().unwrap();
        write_atomically(&folder.path().join(".gitignore"), b"*\n").unwrap();
        let counts_with = |name: &str, text: &str| {
            let before = inputs_of(folder.path()).ignored;
            write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
            inputs_of(folder.path()).ignored != before
        };
        let counts = |name: &str| counts_with(name, "1");
        assert_eq!(["lombok.config", "keys/build.dat", ".tool/rules.json", "api.json"].map(counts), [true; 4]);
        assert_eq!(["tests.patch", "logs/run.log", ".idea/workspace.xml", "bin/A.class"].map(counts), [false; 4]);
        for own_report in ["", r#"{"summary": {"unmeasured": 0}}"#, "ThrowCov: 1 of 2"] {
            assert!(!counts_with("report.txt", own_report), "{own_report}");
        }
    }

    #[test]
    fn what_a_build_file_names_beside_the_project_counts() {
        let scratch = Scratch::new().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        let inputs = ["app/pom.xml", "filter.properties", "shared/a.txt"];
        for name in inputs.iter().chain(&["other/b.txt"]) {
            write_atomically(&folder.join(name), b"${basedir}/../shared '../filter.properties' ../").unwrap();
        }
        assert_eq!(inputs_of(&folder.join("app")).files, inputs.map(|name| folder.join(name)));
    }
}
