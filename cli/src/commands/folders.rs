//! The projects of `dataset` and `eval`, which take several.

use crate::flags::Common;
use crate::project::ProjectOptions;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::git::{repository_prefix, revision};
use throwline_project::find_root;
use throwline_workspace::Selection;

pub struct Folder {
    /// With the repository's, for a module within one: `gson/gson`.
    pub name: String,
    pub path: PathBuf,
    /// The folders from `path` up to its repository's.
    pub within: Vec<PathBuf>,
    pub revision: Option<String>,
}

/// Refuses a slip of the keyboard before any work.
pub fn folders(paths: &[PathBuf]) -> Result<Vec<Folder>> {
    let mut folders: Vec<Folder> = Vec::new();
    for given in paths {
        let path = given.canonicalize().ok().filter(|path| path.is_dir()).ok_or_else(|| {
            Error::Input(format!("{} is no folder; name the folder of a Maven or Gradle project", given.display()))
        })?;
        let depth = Path::new(&repository_prefix(&path)).iter().count();
        let within: Vec<PathBuf> = path.ancestors().take(depth + 1).map(Path::to_owned).collect();
        let names = within.iter().rev().filter_map(|folder| Some(folder.file_name()?.to_string_lossy()));
        let name = names.collect::<Vec<_>>().join("/");
        if folders.iter().any(|earlier| earlier.name == name) {
            return Err(Error::Input(format!(
                "two of the projects are called {name}; name each once, or rename a folder"
            )));
        }
        folders.push(Folder { name, revision: revision(&path), path, within });
    }
    Ok(folders)
}

impl Folder {
    /// The project that it is or lies in, and the throws under it.
    pub fn project(&self, common: &Common) -> Result<(ProjectOptions, Selection)> {
        let project = ProjectOptions::read(common, &find_root(&self.path)?)?;
        let selection = Selection::under(&project.root, std::slice::from_ref(&self.path))?;
        Ok((project, selection))
    }
}
