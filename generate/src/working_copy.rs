//! Disposable copies of a module's working folder, so that what a candidate does by relative path
//! spares the project.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_core::{Error, Result};

/// Larger files, and all files past the total, are missing from a working copy.
const MAX_COPIED_FILE_BYTES: u64 = 64 << 20;
const MAX_COPIED_BYTES: u64 = 1 << 30;

/// Paths, with the time at which each file changed.
type Listing = Vec<(PathBuf, Option<SystemTime>)>;

pub(crate) struct WorkingCopy {
    original: PathBuf,
    parent: PathBuf,
    /// The copy, and its files as they were made.
    made: Option<(PathBuf, Listing)>,
}

impl WorkingCopy {
    pub fn new(original: &Path, parent: PathBuf) -> Self {
        Self { original: original.to_owned(), parent, made: None }
    }

    /// The copy, made again if anything in it has changed.
    pub fn pristine(&mut self) -> Result<PathBuf> {
        match &self.made {
            Some((copy, files)) if *files == files_of(copy) => Ok(copy.clone()),
            _ => {
                let copy = copy_into(&self.original, &emptied(self.parent.clone())?)?;
                self.made = Some((copy.clone(), files_of(&copy)));
                Ok(copy)
            }
        }
    }
}

fn files_of(folder: &Path) -> Listing {
    let changed = |entry: &walkdir::DirEntry| entry.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok();
    walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .map(|entry| (entry.path().to_owned(), changed(&entry)))
        .collect()
}

pub(crate) fn emptied(dir: PathBuf) -> Result<PathBuf> {
    if dir.exists() {
        fs::remove_dir_all(&dir).map_err(|cause| Error::io("remove", &dir, &cause))?;
    }
    Ok(dir)
}

fn copy_into(original: &Path, parent: &Path) -> Result<PathBuf> {
    let copy = parent.join(original.file_name().unwrap_or_default());
    fs::create_dir_all(&copy).map_err(|cause| Error::io("create", &copy, &cause))?;
    let is_wanted = |entry: &walkdir::DirEntry| {
        ![".git", ".throwline", "node_modules"].iter().any(|name| entry.file_name() == *name)
            && !parent.starts_with(entry.path())
    };
    let walk = walkdir::WalkDir::new(original).min_depth(1).follow_links(true).sort_by_file_name();
    let mut room = MAX_COPIED_BYTES;
    for entry in walk.into_iter().filter_entry(is_wanted).flatten() {
        let to = copy.join(entry.path().strip_prefix(original).unwrap_or(entry.path()));
        let size = entry.metadata().map_or(u64::MAX, |metadata| metadata.len());
        if entry.file_type().is_dir() {
            fs::create_dir_all(&to).map_err(|cause| Error::io("create", &to, &cause))?;
        } else if entry.file_type().is_file() && size <= room.min(MAX_COPIED_FILE_BYTES) {
            room -= size;
            // A file that we cannot read is one that no test could read either.
            if let Err(cause) = fs::copy(entry.path(), &to)
                && cause.kind() != std::io::ErrorKind::PermissionDenied
            {
                return Err(Error::io("copy", entry.path(), &cause));
            }
        }
    }
    Ok(copy)
}
