//! The per-user cache of things that can be made again: the Java helper, z3, quantised weights.

use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};

/// `THROWLINE_CACHE`, else `throwline` in the user's cache folder.
pub fn root() -> Result<PathBuf> {
    let set = |name: &str| -> Option<OsString> { std::env::var_os(name).filter(|v| !v.is_empty()) };
    set("THROWLINE_CACHE")
        .map(PathBuf::from)
        .or_else(|| set("XDG_CACHE_HOME").map(|dir| Path::new(&dir).join("throwline")))
        .or_else(|| std::env::home_dir().map(|home| home.join(".cache").join("throwline")))
        .and_then(|dir| std::path::absolute(dir).ok())
        .ok_or_else(|| {
            Error::Environment(
                "cannot find a home folder for throwline's cache; set THROWLINE_CACHE to a writable folder".into(),
            )
        })
}

/// The cache folder `name`, made by `fill` if it is missing.
///
/// `fill` works in a staging folder that is renamed when it succeeds, so the folder is whole or
/// absent. A lock, which ends with its process, keeps two runs from doing the work twice.
pub fn folder(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    folder_in(&root()?, name, fill)
}

fn folder_in(root: &Path, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let done = root.join(name);
    if done.is_dir() {
        return Ok(done);
    }
    let unwritable = |cause: std::io::Error| {
        Error::Environment(format!(
            "cannot write to the cache {}: {cause}; set THROWLINE_CACHE to a writable folder",
            root.display()
        ))
    };
    fs::create_dir_all(root).map_err(unwritable)?;
    let lock = fs::File::create(root.join(format!("{name}.lock"))).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    if done.is_dir() {
        return Ok(done);
    }
    let staging = root.join(format!("{name}.partial"));
    if staging.exists() {
        fs::remove_dir_all(&staging).map_err(unwritable)?;
    }
    fs::create_dir(&staging).map_err(unwritable)?;
    if let Err(error) = fill(&staging) {
        let _ = fs::remove_dir_all(&staging);
        return Err(error);
    }
    fs::rename(&staging, &done).map_err(unwritable)?;
    Ok(done)
}

/// SHA-256 in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// A short name that changes whenever one of `parts` does.
pub fn key<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let joined: String = parts.into_iter().map(|part| format!("{}:{part}", part.len())).collect();
    sha256(joined.as_bytes())[..16].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_fill_leaves_no_folder_and_a_finished_one_is_reused() {
        let root = tempfile::tempdir().unwrap();
        let failed = folder_in(root.path(), "entry", |dir| {
            fs::write(dir.join("half"), "x").unwrap();
            Err(Error::Environment("interrupted".into()))
        });
        assert!(failed.is_err());
        assert!(!root.path().join("entry").exists());

        let made = folder_in(root.path(), "entry", |dir| {
            fs::write(dir.join("whole"), "x").unwrap();
            Ok(())
        })
        .unwrap();
        assert!(made.join("whole").exists() && !made.join("half").exists());
        assert_eq!(folder_in(root.path(), "entry", |_| panic!("filled twice")).unwrap(), made);
    }

    #[test]
    fn keys_depend_on_where_parts_end() {
        assert_ne!(key(["ab", "c"]), key(["a", "bc"]));
    }
}
