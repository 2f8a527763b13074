//! Takes inline tests out of a project, with all that `extract` added for them. It needs no build.

use crate::sources::Scope;
use crate::syntax::INLINE_CLASS;
use crate::{library, stored};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::qualified;
use throwline_core::{Error, Result};
use throwline_host::content::own_files;
use throwline_host::files::{check_source_is_writable, write_source};

/// Its JSON names are a contract: add to them, never change them.
#[derive(Debug, Serialize)]
pub struct Stripped {
    schema: u32,
    changed: Vec<String>,
    deleted: Vec<String>,
}

pub fn strip(root: &Path, paths: &[PathBuf]) -> Result<Stripped> {
    let scope = Scope::new(root, paths)?;
    let files = scope.scan()?;
    // Nothing is written until every file is known to be sound.
    let (mut changes, mut remaining) = (Vec::new(), String::new());
    for (path, file) in files.iter().filter(|(path, file)| !library::is_own(path, file)) {
        let stripped = if scope.holds(path) { file.stripped() } else { Ok(file.source().clone()) };
        let stripped = stripped.map_err(|malformed| scope.refuse(path, file, &malformed))?;
        remaining += stripped.text();
        if stripped != *file.source() {
            check_source_is_writable(path)?;
            changes.push((path, stripped));
        }
    }

    let is_unused = |path: &&PathBuf| {
        let package = files[*path].package();
        let is_named =
            [qualified(&package, INLINE_CLASS), format!("{package}.*")].iter().any(|name| remaining.contains(name));
        library::is_own(path, &files[*path]) && !is_named
    };
    let is_orphan = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.parent().is_some_and(|folder| folder.ends_with(stored::FOLDER))
            && !remaining.contains(&stored::reference(&name))
            && stored::load(path).is_ok()
    };
    let orphans = own_files(root).into_iter().filter(is_orphan);
    let deleted: BTreeSet<PathBuf> = files.keys().filter(is_unused).cloned().chain(orphans).collect();

    for (path, source) in &changes {
        write_source(path, source.bytes())?;
    }
    for path in &deleted {
        std::fs::remove_file(path).map_err(|cause| Error::io("remove", path, &cause))?;
        // Only if it is empty.
        if let Some(folder) = path.parent() {
            let _ = std::fs::remove_dir(folder);
        }
    }
    let changed = changes.iter().map(|(path, _)| scope.name(path)).collect();
    Ok(Stripped { schema: 1, changed, deleted: deleted.iter().map(|path| scope.name(path)).collect() })
}

impl fmt::Display for Stripped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.changed.len(), self.deleted.len()) {
            (0, 0) => writeln!(out, "No inline tests."),
            (changed, deleted) => {
                writeln!(out, "Took the inline tests out of {changed} file(s), and deleted {deleted} that they needed.")
            }
        }
    }
}
