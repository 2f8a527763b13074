//! What git knows of the project: where it lies in its repository, and its history.

use crate::files::relative;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use throwline_core::{Error, Result};

/// What git prints, or its complaint.
pub(crate) fn git(root: &Path, arguments: &[&str]) -> std::result::Result<String, String> {
    output_of(Command::new("git").current_dir(root).arg("--literal-pathspecs").args(arguments))
}

/// As [`git`], but in another repository than the project's, at which a hook's variables point.
pub(crate) fn git_elsewhere(folder: &Path, arguments: &[&str]) -> std::result::Result<String, String> {
    output_of(&mut command_elsewhere(folder, arguments))
}

/// A file of the repository in `top` as it was in a commit, if it was there.
pub(crate) fn file_at(top: &Path, commit: &str, name: &str) -> Option<Vec<u8>> {
    let mut git = command_elsewhere(top, &["cat-file", "blob", &format!("{commit}:{name}")]);
    let output = git.stdin(Stdio::null()).output().ok()?;
    if output.status.success() { Some(output.stdout) } else { None }
}

fn command_elsewhere(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).arg("--literal-pathspecs").args(arguments);
    for variable in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"] {
        git.env_remove(variable);
    }
    git
}

fn output_of(git: &mut Command) -> std::result::Result<String, String> {
    let output = git.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run git: {cause}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr).trim().to_owned()) }
}

/// The project's folder within its repository, with a `/` at its end. Empty at the top, or outside any.
pub fn repository_prefix(root: &Path) -> String {
    git(root, &["rev-parse", "--show-prefix"]).unwrap_or_default().trim_end_matches('\n').to_owned()
}

/// Names files from the top of the project's repository, as patches and SARIF do.
pub struct RepositoryPaths {
    prefix: String,
    top: PathBuf,
}

impl RepositoryPaths {
    pub fn of(root: &Path) -> Self {
        let prefix = repository_prefix(root);
        let top = root.ancestors().nth(Path::new(&prefix).iter().count()).unwrap_or(root).to_owned();
        Self { prefix, top }
    }

    /// `file` is as the report has it: relative to the project, or absolute if it lies outside.
    pub fn name(&self, file: &str) -> String {
        if Path::new(file).is_absolute() {
            relative(&self.top, Path::new(file))
        } else {
            format!("{}{file}", self.prefix)
        }
    }
}

/// The commit that is checked out, if any.
pub fn revision(root: &Path) -> Option<String> {
    git(root, &["rev-parse", "--verify", "HEAD"]).ok().map(|commit| commit.trim().to_owned())
}

/// The top folder of the repository that holds `root`, if one does.
pub fn top_folder(root: &Path) -> Option<PathBuf> {
    let top = git(root, &["rev-parse", "--show-toplevel"]).ok()?;
    Path::new(top.trim_end_matches('\n')).canonicalize().ok().filter(|top| root.starts_with(top))
}

pub fn tracked_files(top: &Path) -> Vec<PathBuf> {
    let names = git(top, &["ls-files", "-z"]).unwrap_or_default();
    names.split_terminator('\0').map(|name| top.join(name)).collect()
}

/// Makes `copy` a repository of its own, with the commits, branches and tags of the one at `top`. It reads that one's
/// objects in place, and whatever is written to it stays in `copy`.
pub fn clone_history(top: &Path, copy: &Path) -> Result<()> {
    let git_in_copy = |arguments: &[&str]| {
        git_elsewhere(copy, arguments).map_err(|why| {
            Error::Environment(format!(
                "cannot copy the repository in {}: {why}; check it with `git fsck`",
                top.display()
            ))
        })
    };
    let source = top.to_string_lossy();
    git_in_copy(&[
        "-c",
        "clone.defaultRemoteName=origin",
        "clone",
        "--quiet",
        "--mirror",
        "--shared",
        "--template=",
        "--",
        &source,
        ".git",
    ])?;
    git_in_copy(&["config", "--file", ".git/config", "core.bare", "false"])?;
    // A push would go to the user's repository.
    git_in_copy(&["config", "--file", ".git/config", "--remove-section", "remote.origin"])?;
    if revision(top).is_some() {
        git_in_copy(&["--git-dir=.git", "read-tree", "HEAD"])?;
    }
    Ok(())
}
