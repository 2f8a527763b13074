//! Keeps the paths of a request within the project.

use crate::problem::{Code, Handled};
use std::path::{Component, Path, PathBuf};

/// The real place of `path`, which need not exist. `root` is a real place too.
pub fn confined(root: &Path, path: impl AsRef<Path>) -> Handled<PathBuf> {
    // Without a final `/` or `/.`, after which the system would look through a link and not at it.
    let (path, whole) = (path.as_ref(), root.join(&path).components().collect::<PathBuf>());
    let resolve = || {
        // A link that leads nowhere counts as there, and then has no real place.
        let existing = whole.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
        let missing = whole.strip_prefix(existing).ok()?;
        let real: PathBuf = existing.canonicalize().ok()?.iter().chain(missing).collect();
        if missing.components().all(|part| matches!(part, Component::Normal(_))) { Some(real) } else { None }
    };
    resolve().filter(|real| real.starts_with(root)).ok_or_else(|| {
        Code::OutsideProject.because(format!("{path:?} leads out of the project; give a path within it"))
    })
}

/// As [`confined`], for what has to be there.
pub fn existing(root: &Path, path: &str, is_there: fn(&Path) -> bool) -> Handled<PathBuf> {
    Some(confined(root, path)?)
        .filter(|real| is_there(real))
        .ok_or_else(|| Code::NotFound.because(format!("the project has no file {path:?}; give a path from its folder")))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn whatever_is_let_through_is_written_within_the_project() {
        let dir = tempfile::tempdir().unwrap();
        let (root, outside) = (dir.path().canonicalize().unwrap().join("in"), dir.path().join("inner"));
        for folder in &[&root.join("src"), &outside] {
            std::fs::create_dir_all(folder).unwrap();
        }
        symlink(&outside, root.join("out")).unwrap();
        symlink(outside.join("absent"), root.join("dangling")).unwrap();
        symlink("src", root.join("alias")).unwrap();
        assert_eq!(confined(&root, "alias/../src/new/A.java").unwrap(), root.join("src/new/A.java"));
        for path in ["dangling", "dangling/", "dangling/.", "dangling/./A.java"] {
            assert_eq!(confined(&root, path).unwrap_err().code, Code::OutsideProject, "{path}");
        }

        let (mut random, parts) =
            (fastrand::Rng::with_seed(2), ["..", ".", "src", "out", "dangling", "alias", "new", "in", "inner"]);
        for _ in 0..3000 {
            let path: PathBuf = (0..random.usize(1..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            if let Ok(real) = confined(&root, &path) {
                std::fs::create_dir_all(&real).unwrap();
                assert_eq!(root.join(&path).canonicalize().unwrap(), real);
                assert!(real.starts_with(&root), "{path:?}");
            }
        }
        assert_eq!((outside.read_dir().unwrap().count(), dir.path().read_dir().unwrap().count()), (0, 2));
    }
}
