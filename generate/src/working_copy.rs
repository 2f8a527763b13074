//! Disposable copies of a folder, so that what a candidate does by relative path spares the project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_core::{Error, Result};
use throwline_host::content::{has_extension, own_files};
use throwline_host::files::relative;

/// Larger files, and all files past the total, are missing from a working copy.
const MAX_COPIED_FILE_BYTES: u64 = 64 << 20;
const MAX_COPIED_BYTES: u64 = 1 << 30;
const NOT_COPIED: [&str; 4] = [".git", ".gradle", ".throwline", "node_modules"];

/// Each path, with the time at which it changed if it is a file.
type Listing = BTreeMap<PathBuf, Option<SystemTime>>;

pub(crate) struct WorkingCopy {
    original: PathBuf,
    pub path: PathBuf,
    as_made: Listing,
    /// The copies of the project's own files.
    own: BTreeSet<PathBuf>,
}

impl WorkingCopy {
    /// The copy has the original's name, and lies in `parent`.
    pub fn new(original: &Path, parent: &Path) -> Result<Self> {
        let path = parent.join(original.file_name().unwrap_or_default());
        fs::create_dir_all(&path).map_err(|cause| Error::io("create", &path, &cause))?;
        let is_wanted = |entry: &walkdir::DirEntry| {
            !NOT_COPIED.iter().any(|name| entry.file_name() == *name) && !parent.starts_with(entry.path())
        };
        let walk = walkdir::WalkDir::new(original).min_depth(1).follow_links(true).sort_by_file_name();
        let mut room = MAX_COPIED_BYTES;
        for entry in walk.into_iter().filter_entry(is_wanted).flatten() {
            let size = entry.metadata().ok().filter(fs::Metadata::is_file).map_or(u64::MAX, |metadata| metadata.len());
            if entry.file_type().is_dir() || size <= room.min(MAX_COPIED_FILE_BYTES) {
                room -= if entry.file_type().is_dir() { 0 } else { size };
                copy(entry.path(), &path.join(entry.path().strip_prefix(original).unwrap_or(entry.path())))?;
            }
        }
        Ok(Self {
            original: original.to_owned(),
            as_made: listing(&path),
            own: own_files(&path).into_iter().collect(),
            path,
        })
    }

    /// Undoes every change. Gives a file of the project's own that was changed, deleted or added, if any was.
    pub fn restore(&mut self) -> Result<Option<String>> {
        let now = listing(&self.path);
        if now == self.as_made {
            return Ok(None);
        }
        let differing = |these: &Listing, those: &Listing| -> Vec<PathBuf> {
            these.iter().filter(|(path, time)| those.get(*path) != Some(time)).map(|(path, _)| path.clone()).collect()
        };
        let (new, lost) = (differing(&now, &self.as_made), differing(&self.as_made, &now));
        let added = own_files(&self.path).into_iter().filter(|file| !self.own.contains(file));
        let mut harmed = lost.iter().filter(|file| self.own.contains(*file)).cloned().chain(added);
        let harmed = harmed.find(|file| !has_extension(file, "log")).map(|file| relative(&self.path, &file));
        new.iter().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)));
        for path in lost {
            copy(&self.original.join(path.strip_prefix(&self.path).unwrap_or(&path)), &path)?;
        }
        self.as_made = listing(&self.path);
        Ok(harmed)
    }
}

fn listing(folder: &Path) -> Listing {
    let changed =
        |entry: &walkdir::DirEntry| entry.metadata().ok().filter(|metadata| !metadata.is_dir())?.modified().ok();
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.map(|entry| (entry.path().to_owned(), changed(&entry))).collect()
}

/// Copies a file, or makes a folder. A file that is gone or that we cannot read is one that no test could read either.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    use std::io::ErrorKind::{NotFound, PermissionDenied};
    let copied = if from.is_dir() { fs::create_dir_all(to) } else { fs::copy(from, to).map(drop) };
    copied.or_else(|cause| {
        if matches!(cause.kind(), NotFound | PermissionDenied) { Ok(()) } else { Err(Error::io("copy", from, &cause)) }
    })
}

/// Copies what is in a folder, which need not exist.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(|cause| Error::io("create", to, &cause))?;
    let mut entries = walkdir::WalkDir::new(from).min_depth(1).follow_links(true).into_iter().flatten();
    entries.try_for_each(|entry| copy(entry.path(), &to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_host::files::write_atomically;

    #[test]
    fn harm_is_named_and_undone_but_build_output_and_logs_are_no_harm() {
        let (project, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for name in ["pom.xml", "src/A.java", "target/A.class"] {
            write_atomically(&project.path().join(name), b"old").unwrap();
        }
        let mut copy = WorkingCopy::new(project.path(), parent.path()).unwrap();
        for (name, is_harm) in [("litter", true), ("target/out/x", false), ("app.log", false)] {
            write_atomically(&copy.path.join(name), b"").unwrap();
            assert_eq!(copy.restore().unwrap().as_deref(), is_harm.then_some(name));
            assert!(!copy.path.join(name).exists());
        }
        fs::remove_dir_all(copy.path.join("src")).unwrap();
        assert_eq!(copy.restore().unwrap().as_deref(), Some("src/A.java"));
        assert_eq!(fs::read(copy.path.join("src/A.java")).unwrap(), b"old");
        assert_eq!(copy.restore().unwrap(), None);
    }
}
