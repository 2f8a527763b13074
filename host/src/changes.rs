//! Which lines of Java differ from where the work branched off, anywhere in the repository and its submodules.

use crate::git::{file_at, git, git_elsewhere};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};

const DIFF: [&str; 6] =
    ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--ignore-submodules=none"];
const HUNKS_ONLY: [&str; 5] = ["--text", "--unified=0", "--inter-hunk-context=0", "--ignore-cr-at-eol", "--"];

/// The paths that it is asked about have to be absolute, with their links resolved.
#[derive(Debug, Clone, Default)]
pub struct Changes {
    top: PathBuf,
    hunks: BTreeMap<PathBuf, Vec<RangeInclusive<u32>>>,
    /// Files and folders of which every line counts.
    all_new: Vec<PathBuf>,
    old_paths: BTreeMap<PathBuf, PathBuf>,
    new_links: Vec<Link>,
    /// The commit where the work branched off.
    pub base: String,
    /// Every file that differs, Java or not.
    pub files: Vec<ChangedFile>,
}

#[derive(Debug, Clone)]
pub struct ChangedFile {
    pub path: PathBuf,
    /// The repository or submodule that it lies in, that one's base commit, and the file's name there.
    place: (PathBuf, String, String),
}

impl ChangedFile {
    fn new(top: &Path, base: &str, name: &str) -> Self {
        Self { path: top.join(name), place: (top.to_owned(), base.to_owned(), name.to_owned()) }
    }

    /// `None` if the file is new.
    pub fn old_content(&self) -> Option<Vec<u8>> {
        let (top, base, name) = &self.place;
        file_at(top, base, name)
    }
}

/// A symbolic link that is new, or leads elsewhere than it did.
#[derive(Debug, Clone)]
pub struct Link {
    pub path: PathBuf,
    pub target: PathBuf,
}

impl Changes {
    /// Commits, edits and new files all count.
    pub fn since(root: &Path, reference: &str) -> Result<Self> {
        Self::read(root, reference).map_err(|why| {
            Error::Input(format!(
                "--since cannot compare with {reference:?}: {}; name a commit or branch that shares history with HEAD \
                 (a shallow clone needs `git fetch --unshallow`)",
                if why.is_empty() { "git finds no common commit" } else { &why }
            ))
        })
    }

    /// A deletion counts only if it lies between two of `lines`.
    pub fn touches(&self, file: &Path, lines: RangeInclusive<u32>) -> bool {
        // Git cannot say that a file outside the repository is unchanged.
        if !file.starts_with(&self.top) {
            return true;
        }
        let overlaps = |hunk: &RangeInclusive<u32>| hunk.start() <= lines.end() && lines.start() <= hunk.end();
        self.all_new.iter().any(|new| file.starts_with(new)) || self.hunks.get(file).into_iter().flatten().any(overlaps)
    }

    /// Where the file was, if it has been moved.
    pub fn old_path(&self, file: &Path) -> Option<&Path> {
        self.old_paths.get(file).map(PathBuf::as_path)
    }

    pub fn new_links(&self) -> &[Link] {
        &self.new_links
    }

    fn read(root: &Path, reference: &str) -> std::result::Result<Self, String> {
        let base = git(root, &["merge-base", "--end-of-options", reference, "HEAD"])?;
        let top = git(root, &["rev-parse", "--show-toplevel"])?;
        let top = Path::new(top.trim_end_matches('\n')).canonicalize().map_err(|cause| cause.to_string())?;
        let mut changes = Self { top: top.clone(), base: base.trim().to_owned(), ..Self::default() };
        changes.add_repository(&top, base.trim())?;
        Ok(changes)
    }

    fn add_repository(&mut self, top: &Path, base: &str) -> std::result::Result<(), String> {
        let git = if top == self.top { git } else { git_elsewhere };
        let listing = git(top, &[&DIFF[..], &[base, "--name-status", "-z"]].concat())?;
        let mut words = listing.split_terminator('\0');
        while let Some(status) = words.next() {
            let names: Vec<&str> = words.by_ref().take(if status.starts_with(['R', 'C']) { 2 } else { 1 }).collect();
            let (Some(old_name), Some(name)) = (names.first(), names.last()) else { break };
            let path = top.join(name);
            self.files.extend(names.iter().map(|name| ChangedFile::new(top, base, name)));
            if status == "D" {
                continue;
            } else if path.is_symlink() {
                self.add_link(path);
            } else if path.join(".git").exists() {
                // A submodule that is new, or whose clone lacks the old commit, has nothing to be compared with.
                let old = git(top, &["rev-parse", "--verify", &format!("{base}:{old_name}")]);
                if old.and_then(|old| self.add_repository(&path, old.trim())).is_err() {
                    self.all_new.push(path);
                }
            } else if name.ends_with(".java") {
                let diff = git(top, &[&DIFF[..], &[base], &HUNKS_ONLY, &names].concat())?;
                let hunks: Vec<_> = diff.lines().filter_map(changed_lines).collect();
                if !hunks.is_empty() && has_lines_that_git_does_not_count(&path) {
                    self.all_new.push(path.clone());
                }
                if old_name != name {
                    self.old_paths.insert(path.clone(), top.join(old_name));
                }
                self.hunks.insert(path, hunks);
            }
        }
        for name in git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?.split_terminator('\0') {
            let path = top.join(name);
            self.files.push(ChangedFile::new(top, base, name));
            if path.is_symlink() {
                self.add_link(path);
            } else if name.ends_with(".java") || path.is_dir() {
                self.all_new.push(path);
            }
        }
        Ok(())
    }

    fn add_link(&mut self, path: PathBuf) {
        if let Ok(target) = path.canonicalize() {
            self.new_links.push(Link { path, target });
        }
    }
}

/// For Java a carriage return alone ends a line too.
fn has_lines_that_git_does_not_count(file: &Path) -> bool {
    let bytes = std::fs::read(file).unwrap_or_default();
    bytes.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n')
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
            let hunks = [("A".into(), vec![changed_lines(header).unwrap()])].into();
            Changes { hunks, ..Changes::default() }.touches(Path::new("A"), 10..=12)
        };
        assert!(
            ["@@ -1 +10 @@", "@@ -1,0 +8,3 @@ void f() {", "@@ -11 +10,0 @@", "@@ -12 +11,0 @@"]
                .into_iter()
                .all(touches)
        );
        assert!(!["@@ -1 +9 @@", "@@ -1 +13,4 @@", "@@ -10 +9,0 @@", "@@ -13 +12,0 @@"].into_iter().any(touches));
    }
}
