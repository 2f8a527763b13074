//! What git knows of the project: where it lies in its repository, and which lines a change touches.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use throwline_core::{Error, Result};

/// What git prints, or its complaint.
fn git(root: &Path, arguments: &[&str]) -> std::result::Result<String, String> {
    output_of(Command::new("git").current_dir(root).arg("--literal-pathspecs").args(arguments))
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
        let mut git = Command::new("git");
        git.current_dir(copy).args(arguments);
        // In a hook, these point at the user's repository.
        for variable in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"] {
            git.env_remove(variable);
        }
        output_of(&mut git).map_err(|why| {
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

/// For each Java file, the lines that differ from where the work branched off.
#[derive(Debug, Clone)]
pub struct Changes(BTreeMap<PathBuf, Vec<RangeInclusive<u32>>>);

impl Changes {
    /// Commits, edits and new files all count.
    pub fn since(root: &Path, reference: &str) -> Result<Self> {
        let refuse = |why: String| {
            Error::Input(format!(
                "--since cannot compare with {reference:?}: {}; name a commit or branch that shares history with HEAD \
                 (a shallow clone needs `git fetch --unshallow`)",
                if why.is_empty() { "git finds no common commit" } else { &why }
            ))
        };
        let ask = |arguments: &[&str]| git(root, arguments).map_err(refuse);
        let base = ask(&["merge-base", "--end-of-options", reference, "HEAD"])?;
        let diff =
            ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--find-renames", base.trim()];
        let (listing, mut changes) = (ask(&[&diff[..], &["--name-status", "-z"]].concat())?, BTreeMap::new());
        let mut words = listing.split_terminator('\0');
        while let Some(status) = words.next() {
            let names: Vec<&str> = words.by_ref().take(if status.starts_with(['R', 'C']) { 2 } else { 1 }).collect();
            if let Some(name) = names.last().filter(|name| name.ends_with(".java") && status != "D") {
                let options = ["--text", "--unified=0", "--inter-hunk-context=0", "--ignore-cr-at-eol", "--"];
                let hunks = ask(&[&diff[..], &options, &names].concat())?;
                changes.insert(root.join(name), hunks.lines().filter_map(changed_lines).collect());
            }
        }
        let new = ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        changes.extend(new.split_terminator('\0').map(|name| (root.join(name), vec![1..=u32::MAX])));
        Ok(Self(changes))
    }

    /// A deletion counts only if it lies between two of `lines`.
    pub fn touches(&self, file: &Path, lines: RangeInclusive<u32>) -> bool {
        self.0.get(file).into_iter().flatten().any(|hunk| hunk.start() <= lines.end() && lines.start() <= hunk.end())
    }
}

/// From `@@ -3,2 +4,5 @@`. A deletion gives the empty range between its neighbours.
fn changed_lines(header: &str) -> Option<RangeInclusive<u32>> {
    let new = header.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    Some(if count == 0 { start + 1..=start } else { start..=start + count - 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_touches_the_lines_that_it_adds_or_parts() {
        let touches = |header: &str| {
            Changes([("A".into(), vec![changed_lines(header).unwrap()])].into()).touches(Path::new("A"), 10..=12)
        };
        assert!(
            ["@@ -1 +10 @@", "@@ -1,0 +8,3 @@ void f() {", "@@ -11 +10,0 @@", "@@ -12 +11,0 @@"]
                .into_iter()
                .all(touches)
        );
        assert!(!["@@ -1 +9 @@", "@@ -1 +13,4 @@", "@@ -10 +9,0 @@", "@@ -13 +12,0 @@"].into_iter().any(touches));
    }
}
