//! The projects of `dataset` and `eval`, which take several.

use crate::args::Cli;
use crate::plan::Plan;
use std::path::{Path, PathBuf};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_generate::Opening;
use throwline_generate::Selection;
use throwline_generate::Survey;
use throwline_generate::Wishes;
use throwline_generate::Workspace;
use throwline_host::git::repository_prefix;
use throwline_host::git::revision;
use throwline_project::{Settings, find_root};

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
    /// Builds the project, and runs its tests. `adjust` has the last word on the options.
    pub fn survey(&self, cli: &Cli, adjust: &dyn Fn(&mut Plan), progress: &dyn Progress) -> Result<(Survey, Plan)> {
        let root = find_root(&self.path)?;
        let settings = Settings::read(&root)?;
        let mut plan = Plan::new(cli, &root, &settings)?;
        adjust(&mut plan);
        let selection = Selection::under(&root, std::slice::from_ref(&self.path))?;
        let opening = Opening { settings, is_fresh: cli.common.no_cache, ..Opening::default() };
        let workspace = Workspace::open(&root, &opening, progress)?;
        Ok((Survey::take(workspace, &selection, Wishes::default(), plan.recipe.options, progress)?, plan))
    }
}

/// The command line's options alone, since the projects' settings may differ.
pub fn common_plan(cli: &Cli) -> Result<Plan> {
    Plan::new(cli, Path::new("."), &Settings::default())
}
