//! Writes that leave a file either as it was or whole, and scratch folders.

use crate::watchdog::{self, Charge};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use throwline_core::{Error, Result};

/// Live scratch folders. A write holds this lock too, so an interrupt waits for it to end.
static SCRATCH: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn scratch_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces or creates `path`, following a symbolic link. It keeps its permissions, and its owner and group as far as
/// the user may give a file away.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

/// As [`write_atomically`], for one of the user's own files: it is left alone if it would lose its owner or group.
pub fn write_source(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, true)
}

/// Fails where [`write_source`] would, and changes nothing. So several files can be checked before one is written.
pub fn check_source_is_writable(path: &Path) -> Result<()> {
    with_replacement(path, &[], true, |_, _| Ok(()))
}

fn replace(path: &Path, bytes: &[u8], must_keep_owner: bool) -> Result<()> {
    with_replacement(path, bytes, must_keep_owner, |staged, target| {
        staged.as_file().sync_all()?;
        staged.persist(target).map(drop).map_err(|failure| failure.error)
    })
}

/// Makes a temporary file that could take the place of `path`, and hands it to `finish` with the real path.
fn with_replacement(
    path: &Path,
    bytes: &[u8],
    must_keep_owner: bool,
    finish: impl FnOnce(tempfile::NamedTempFile, &Path) -> std::io::Result<()>,
) -> Result<()> {
    let _uninterrupted = scratch_folders();
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut charge = None;
    let write = || -> std::io::Result<()> {
        let folder = target.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(std::io::Error::other("the file is read-only; make it writable"));
        }
        let create = |staged: &Path| {
            watchdog::watch(charge.insert(Charge::Temporary(staged.to_owned())));
            fs::File::create_new(staged)
        };
        let mut staged = tempfile::Builder::new().prefix(".throwline-").make_in(folder, create)?;
        staged.write_all(bytes)?;
        if let Some(old) = &old {
            // A change of owner clears some permissions, so it comes first.
            if give_to_owner_of(old, staged.as_file()).is_err() && must_keep_owner {
                return Err(std::io::Error::other(
                    "the file would lose its owner or group; run throwline as its owner",
                ));
            }
            staged.as_file().set_permissions(old.permissions())?;
        }
        finish(staged, &target)
    };
    let written = write();
    if let Some(charge) = &charge {
        watchdog::forget(charge);
    }
    written.map_err(|cause| Error::io("write", path, &cause))
}

#[cfg(unix)]
fn give_to_owner_of(old: &fs::Metadata, new: &fs::File) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Some file systems refuse any change of owner, even to the same one.
    let made = new.metadata()?;
    if made.gid() != old.gid() {
        fchown(new, None, Some(old.gid()))?;
    }
    if made.uid() != old.uid() {
        fchown(new, Some(old.uid()), None)?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn give_to_owner_of(_old: &fs::Metadata, _new: &fs::File) -> std::io::Result<()> {
    Ok(())
}

/// A path as reports give it: relative to `root`, with `/`.
pub fn relative(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path with `/` as part of a URL.
pub fn percent_encoded(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte);
    path.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// Where the project in `root` keeps the state `name`. The folder is made, and tells git to ignore it.
pub fn state_path(root: &Path, name: &str) -> Result<PathBuf> {
    let ignore = root.join(".throwline").join(".gitignore");
    if !ignore.exists() {
        write_atomically(&ignore, b"*\n")?;
    }
    Ok(ignore.with_file_name(name))
}

/// A temporary folder, removed when dropped or when throwline is interrupted.
#[derive(Debug)]
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let dir = tempfile::Builder::new().prefix("throwline-").tempdir().map_err(|cause| {
            Error::Environment(format!("cannot make a temporary folder: {cause}; set TMPDIR to a writable folder"))
        })?;
        Ok(Self::watched(dir))
    }

    /// For many small, short-lived files: in memory, where the system has a folder for that.
    pub fn in_memory() -> Result<Self> {
        let Ok(dir) = tempfile::Builder::new().prefix("throwline-").tempdir_in("/dev/shm") else { return Self::new() };
        Ok(Self::watched(dir))
    }

    fn watched(dir: tempfile::TempDir) -> Self {
        scratch_folders().push(dir.path().to_owned());
        watchdog::watch(&Charge::Temporary(dir.path().to_owned()));
        Self(dir)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path());
        scratch_folders().retain(|dir| dir != self.0.path());
        watchdog::forget(&Charge::Temporary(self.path().to_owned()));
    }
}

/// Ends the process after an interrupt, leaving no child, scratch folder or half-written file.
pub fn clean_up_and_exit(code: i32) -> ! {
    let folders = scratch_folders();
    let _no_new_children = crate::process::kill_all();
    for dir in folders.iter() {
        let _ = fs::remove_dir_all(dir);
    }
    std::process::exit(code)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn writing_keeps_permissions_and_links_and_leaves_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let (real, link) = (dir.path().join("real"), dir.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();

        write_atomically(&link, b"new").unwrap();

        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("locked");
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();

        let error = write_atomically(&file, b"new").unwrap_err();

        assert!(error.to_string().contains("read-only"), "{error}");
        assert_eq!(check_source_is_writable(&file), Err(error));
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
    }

    #[test]
    fn checking_a_file_changes_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("source");
        fs::write(&file, "old").unwrap();

        check_source_is_writable(&file).unwrap();

        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}
