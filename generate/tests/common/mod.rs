//! A copy of a fixture project. The tests of the command line use this too.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Copy {
    pub root: PathBuf,
    _dir: tempfile::TempDir,
}

impl Copy {
    /// `project` is relative to the repository.
    pub fn of(project: &str) -> Self {
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(project);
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
}
