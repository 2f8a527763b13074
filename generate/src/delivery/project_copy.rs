//! A disposable copy of the whole project, in which its gates and its build run. It holds no link, so that nothing
//! which they write can reach the user's files.

use crate::results::{EditedFiles, original};
use crate::work::ModuleWork;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_core::{Error, Result};
use throwline_host::content::{own_and_ignored_files, own_files, stamp};
use throwline_host::files::{Scratch, write_atomically};
use throwline_host::{git, working_copy};
use throwline_workspace::{ModuleVersions, ProjectContext};

/// These two limit the files that a build may or may not need: ignored ones, and the rest of its repository.
const MAX_EXTRA_FILES: usize = 20_000;
const MAX_EXTRA_BYTES: u64 = 1 << 30;

pub(crate) struct ProjectCopy {
    scratch: Scratch,
    /// The user's folder that the scratch folder stands for.
    base: PathBuf,
    /// Each of the user's files, with the size and time that its copy had when it was made.
    stamps: BTreeMap<PathBuf, String>,
    /// The user's paths of the files that only the copy has.
    added: BTreeSet<PathBuf>,
}

impl ProjectCopy {
    pub fn new(context: &ProjectContext) -> Result<Self> {
        let repository = git::top_folder(&context.root);
        let folders = project_folders(context);
        let mut files: BTreeSet<PathBuf> = folders.iter().flat_map(|folder| own_files(folder)).collect();
        files.extend(extra_files(context, &folders, repository.as_deref(), &files));

        // The project keeps its folder's name, from which Gradle takes its own.
        let top = repository.as_deref().unwrap_or(&context.root);
        let holds_all = |folder: &&Path| files.iter().chain(&folders).all(|path| path.starts_with(folder));
        let base = top.ancestors().skip(1).find(holds_all).or(top.ancestors().last()).unwrap_or(top).to_owned();

        let mut copy = Self { scratch: Scratch::new()?, base, stamps: BTreeMap::new(), added: BTreeSet::new() };
        for folder in &folders {
            create_folder(&copy.path_of(folder)?)?;
        }
        for file in files {
            copy.take(&file)?;
        }
        // Spotless can be set to format only what differs from a branch, and builds take their version from git.
        if let Some(repository) = repository {
            git::clone_history(&repository, &copy.path_of(&repository)?)?;
        }
        Ok(copy)
    }

    /// The folder that holds all of the copy.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Where the copy has, or would have, one of the user's files or folders.
    pub fn path_of(&self, original: &Path) -> Result<PathBuf> {
        match original.strip_prefix(&self.base) {
            Ok(relative) => Ok(self.folder().join(relative)),
            Err(_) => Err(Error::Environment(format!(
                "cannot copy {} with the project, since it lies outside {}; move it into the project",
                original.display(),
                self.base.display()
            ))),
        }
    }

    /// Gives a file of the copy other content. `None` removes it.
    pub fn put(&mut self, original: &Path, content: Option<&[u8]>) -> Result<()> {
        let path = self.path_of(original)?;
        if !self.stamps.contains_key(original) {
            self.added.insert(original.to_owned());
        }
        // It may be read-only, like the user's.
        let _ = fs::remove_file(&path);
        match content {
            Some(bytes) => write_atomically(&path, bytes),
            None => Ok(()),
        }
    }

    /// Undoes each [`Self::put`], and whatever a formatter did to the user's other files.
    pub fn restore(&mut self) -> Result<()> {
        for original in std::mem::take(&mut self.added) {
            let _ = fs::remove_file(self.path_of(&original)?);
        }
        for (original, as_made) in self.stamps.clone() {
            let path = self.path_of(&original)?;
            if stamp(&path) != as_made {
                let _ = fs::remove_file(&path);
                self.take(&original)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, original: &Path) -> Result<()> {
        let path = self.path_of(original)?;
        create_folder(path.parent().unwrap_or(&path))?;
        working_copy::copy(original, &path)?;
        // Some systems copy a file's time too, and a build compiles again only what is newer than its classes.
        let _ = fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        self.stamps.insert(original.to_owned(), stamp(&path));
        Ok(())
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, &cause))
}

/// The project's root, and the modules and source roots that lie outside it.
fn project_folders(context: &ProjectContext) -> Vec<PathBuf> {
    let mut folders = vec![context.root.clone()];
    for ModuleVersions { built: module, .. } in &context.modules {
        let roots = module.source_roots.iter().chain(&module.test_roots);
        for folder in [&module.dir].into_iter().chain(roots.filter(|root| !root.starts_with(&module.build_dir))) {
            if !folders.iter().any(|known| folder.starts_with(known)) {
                folders.push(folder.clone());
            }
        }
    }
    folders
}

/// What the build may need besides the project's `own` files, the likeliest first and as far as the limits allow.
fn extra_files(
    context: &ProjectContext,
    folders: &[PathBuf],
    repository: Option<&Path>,
    own: &BTreeSet<PathBuf>,
) -> Vec<PathBuf> {
    let mut wanted = Vec::new();
    for folder in folders {
        wanted.extend(own_and_ignored_files(folder));
    }
    // Parent poms need not be in a repository.
    let poms = context.root.ancestors().skip(1).map(|folder| folder.join("pom.xml"));
    wanted.extend(poms.take_while(|pom| pom.is_file()));
    if let Some(repository) = repository {
        let tracked = git::tracked_files(repository).into_iter();
        wanted.extend(tracked.filter(|file| !file.starts_with(&context.root)));
    }
    let is_output = |file: &Path| {
        let in_build_dir = |build_dir: &Path| !context.root.starts_with(build_dir) && file.starts_with(build_dir);
        context.modules.iter().any(|module| in_build_dir(&module.built.build_dir))
    };
    wanted.retain(|file| !own.contains(file) && !is_output(file) && file.is_file());

    let steps_up = |file: &Path| context.root.ancestors().position(|folder| file.starts_with(folder));
    let size = |file: &Path| fs::metadata(file).map_or(0, |metadata| metadata.len());
    wanted.sort_by_cached_key(|file| {
        let in_sources = file.strip_prefix(&context.root).is_ok_and(|inside| inside.iter().any(|name| name == "src"));
        (steps_up(file), !in_sources, file.components().count(), size(file))
    });
    let mut room = MAX_EXTRA_BYTES;
    let mut chosen = Vec::new();
    for file in wanted {
        if let Some(left) = room.checked_sub(size(&file))
            && chosen.len() < MAX_EXTRA_FILES
        {
            room = left;
            chosen.push(file);
        }
    }
    chosen
}

impl ModuleWork {
    /// Gives each file that has new tests its text in `edited_files`, or else its text from before the run.
    pub(super) fn put_files(&self, edited_files: &EditedFiles, copy: &mut ProjectCopy) -> Result<()> {
        for path in self.results.edited_files.touched() {
            let draft = edited_files.files().get(&path).map(|file| file.source().bytes());
            copy.put(&path, draft.or(original(&self.probed.suite, &path)))?;
        }
        Ok(())
    }
}
