//! Disposable copies of a folder, so that what a candidate does by relative path spares the project.

use crate::content::{own_and_ignored_files, own_files};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_core::{Error, Result};

/// Larger files, and all files past the total, are empty in a working copy.
const MAX_COPIED_FILE_BYTES: u64 = 64 << 20;
const MAX_COPIED_BYTES: u64 = 1 << 30;
const LEFT_EMPTY: [&str; 4] = [".git", ".gradle", ".throwline", "node_modules"];

/// Each path, with the time at which it changed if it is a file.
type Listing = BTreeMap<PathBuf, Option<SystemTime>>;

pub struct WorkingCopy {
    original: PathBuf,
    pub path: PathBuf,
    as_made: Listing,
}

impl WorkingCopy {
    /// The copy has the original's name, and lies in `parent`.
    pub fn new(original: &Path, parent: &Path) -> Result<Self> {
        let path = parent.join(original.file_name().unwrap_or_default());
        fs::create_dir_all(&path).map_err(|cause| Error::io("create", &path, &cause))?;
        let walk = walkdir::WalkDir::new(original).min_depth(1).follow_links(true).sort_by_file_name();
        let mut entries = walk.into_iter().filter_entry(|entry| !parent.starts_with(entry.path()));
        let mut room = MAX_COPIED_BYTES;
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let to = path.join(entry.path().strip_prefix(original).unwrap_or(entry.path()));
            let size = entry.metadata().ok().filter(fs::Metadata::is_file).map_or(u64::MAX, |metadata| metadata.len());
            if entry.file_type().is_dir() {
                copy(entry.path(), &to)?;
                if LEFT_EMPTY.iter().any(|name| entry.file_name() == *name) {
                    entries.skip_current_dir();
                }
            } else if size <= room.min(MAX_COPIED_FILE_BYTES) {
                room -= size;
                copy(entry.path(), &to)?;
            } else {
                // Code that deletes a file only if it exists must be seen to try.
                fs::File::create(&to).map_err(|cause| Error::io("create", &to, &cause))?;
            }
        }
        Ok(Self { original: original.to_owned(), as_made: listing(&path), path })
    }

    /// Removes the files that git ignores, which a colleague's checkout lacks. What the build made stays.
    pub fn remove_ignored_files(&mut self, build_dir: &Path) {
        let shared: BTreeSet<PathBuf> = own_files(&self.original).into_iter().collect();
        for file in own_and_ignored_files(&self.original) {
            if let Ok(inside) = file.strip_prefix(&self.original)
                && !shared.contains(&file)
                && !file.starts_with(build_dir)
            {
                let _ = fs::remove_file(self.path.join(inside));
            }
        }
        self.as_made = listing(&self.path);
    }

    /// Undoes every change. The guard allows none but to build output and logs.
    pub fn restore(&mut self) -> Result<()> {
        let now = listing(&self.path);
        if now == self.as_made {
            return Ok(());
        }
        let differing = |these: &Listing, those: &Listing| -> Vec<PathBuf> {
            these.iter().filter(|(path, time)| those.get(*path) != Some(time)).map(|(path, _)| path.clone()).collect()
        };
        for path in differing(&now, &self.as_made) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        for path in differing(&self.as_made, &now) {
            copy(&self.original.join(path.strip_prefix(&self.path).unwrap_or(&path)), &path)?;
        }
        self.as_made = listing(&self.path);
        Ok(())
    }
}

fn listing(folder: &Path) -> Listing {
    let changed =
        |entry: &walkdir::DirEntry| entry.metadata().ok().filter(|metadata| !metadata.is_dir())?.modified().ok();
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.map(|entry| (entry.path().to_owned(), changed(&entry))).collect()
}

/// Copies a file, or makes a folder. A file that is gone or that we cannot read is one that no test could read either.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    use std::io::ErrorKind::{NotFound, PermissionDenied};
    let copied = if from.is_dir() { fs::create_dir_all(to) } else { fs::copy(from, to).map(drop) };
    copied.or_else(|cause| {
        if matches!(cause.kind(), NotFound | PermissionDenied) { Ok(()) } else { Err(Error::io("copy", from, &cause)) }
    })
}

/// Copies what is in a folder, which need not exist.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(|cause| Error::io("create", to, &cause))?;
    let entries = walkdir::WalkDir::new(from).min_depth(1).follow_links(true).into_iter().flatten();
    for entry in entries {
        copy(entry.path(), &to.join(entry.path().strip_prefix(from).unwrap_or(entry.path())))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::write_atomically;

    #[test]
    fn every_change_is_undone_and_what_is_not_copied_still_exists() {
        let (project, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for name in ["src/A.java", "target/A.class", ".git/HEAD"] {
            write_atomically(&project.path().join(name), b"old").unwrap();
        }
        fs::File::create(project.path().join("huge.db")).unwrap().set_len(MAX_COPIED_FILE_BYTES + 1).unwrap();
        let mut copy = WorkingCopy::new(project.path(), parent.path()).unwrap();
        assert_eq!(fs::read(copy.path.join("huge.db")).unwrap(), b"");
        assert_eq!(fs::read_dir(copy.path.join(".git")).unwrap().count(), 0);

        write_atomically(&copy.path.join("target/out/x"), b"").unwrap();
        fs::remove_dir_all(copy.path.join("src")).unwrap();
        copy.restore().unwrap();

        assert!(!copy.path.join("target/out").exists());
        assert_eq!(fs::read(copy.path.join("src/A.java")).unwrap(), b"old");
    }
}
