//! A Java project in a temporary folder, usually a copy of a fixture.

use crate::command::Ran;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The absolute form of a path that starts at the top of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

pub struct TestProject {
    pub root: PathBuf,
    _dir: tempfile::TempDir,
}

impl TestProject {
    /// `project` is relative to the repository.
    pub fn of(project: &str) -> Self {
        let original = in_repository(project);
        let is_source = |entry: &walkdir::DirEntry| entry.file_name() != "target" && entry.file_name() != ".throwline";
        let copy = Self::empty("my project");
        for entry in walkdir::WalkDir::new(&original).into_iter().filter_entry(is_source).map(Result::unwrap) {
            if entry.file_type().is_file() {
                copy.write(entry.path().strip_prefix(&original).unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        copy
    }

    pub fn empty(name: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap().join(name);
        fs::create_dir(&root).unwrap();
        Self { root, _dir: dir }
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.root.join(file)).unwrap()
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&self.read(file)).into_owned()
    }

    pub fn write(&self, file: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Runs `mvn test`, which must pass, and returns how many tests ran.
    pub fn maven_test(&self) -> usize {
        let output = Command::new("mvn").args(["-B", "test"]).current_dir(&self.root).output().unwrap();
        let log = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{log}");
        log.rsplit_once("Tests run: ").unwrap().1.split(',').next().unwrap().parse().unwrap()
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let copy = Self::empty("my project");
        for (name, text) in files {
            copy.write(name, text);
        }
        copy
    }

    /// The example, built by throwline itself, which takes a second where Maven takes five.
    pub fn example() -> Self {
        let copy = Self::of("example");
        copy.describe_build("");
        copy
    }

    /// Lists the usual folders and JUnit 5 in `throwline.toml`. `more` goes into the module's table.
    pub fn describe_build(&self, more: &str) {
        let libraries = throwline_project::fetch_artifacts(
            &[
                "org.junit.jupiter:junit-jupiter-api:5.10.2",
                "org.junit.platform:junit-platform-commons:1.10.2",
                "org.opentest4j:opentest4j:1.3.0",
                "org.apiguardian:apiguardian-api:1.1.2",
            ],
            None,
        );
        let module = "[[module]]\nname = 'app'\nsources = ['src/main/java']\ntests = ['src/test/java']";
        self.write("throwline.toml", format!("{module}\ntest_classpath = {:?}\n{more}", libraries.unwrap()));
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.text(file).contains(old), "{file} lacks {old}");
        self.write(file, self.text(file).replacen(old, new, 1));
    }

    pub fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
        Ran::of(Command::new("git").args(identity).args(arguments).current_dir(&self.root)).ended(0);
    }

    /// The content of each of the project's own files.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let read =
            |file: PathBuf| (file.strip_prefix(&self.root).unwrap().to_owned(), self.text(file.to_str().unwrap()));
        throwline_host::content::own_files(&self.root).into_iter().map(read).collect()
    }
}
