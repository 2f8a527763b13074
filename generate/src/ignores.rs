//! The throws that the user wants no test for: by a path in the settings, or by a comment with a reason.

use crate::workbench::Workbench;
use crate::workspace::{Site, Warnings};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::{Comment, SourceText, comments};
use throwline_core::index::ThrowId;
use throwline_host::files::relative;

const MARK: &str = "throwline:ignore";

pub(crate) struct Ignores<'a> {
    site: &'a Site,
    bench: &'a Workbench,
    /// The comments of each file that begin with the mark, each with only its reason left.
    marks: HashMap<PathBuf, Vec<Comment>>,
}

impl<'a> Ignores<'a> {
    pub fn new(site: &'a Site, bench: &'a Workbench) -> Self {
        Self { site, bench, marks: HashMap::new() }
    }

    pub fn reason(&mut self, id: ThrowId, warnings: &mut Warnings) -> Option<String> {
        let Self { site, bench, marks } = self;
        let throw = bench.index.throw(id);
        let file = &bench.index.owner(throw.method).file;
        let name = relative(&bench.root, file);
        let marks = marks.entry(file.clone()).or_insert_with(|| marks_in(site, file, &bench.module.encoding));
        let is_meant = |mark: &&Comment| {
            (throw.line..=throw.end_line).contains(&mark.last_line)
                || (mark.stands_alone && mark.last_line + 1 == throw.line)
        };
        match marks.iter().find(is_meant) {
            Some(mark) if mark.text.is_empty() => {
                warnings
                    .add(format!("{name}:{}: {MARK} has no effect without a reason; add one after it", mark.last_line));
            }
            Some(mark) => return Some(mark.text.clone()),
            None => {}
        }
        site.settings.ignore.iter().find(|ignore| ignore.path.matches(&name)).map(|ignore| ignore.reason.clone())
    }
}

fn marks_in(site: &Site, file: &Path, encoding: &str) -> Vec<Comment> {
    let source = site.snapshot.read(file).ok().and_then(|bytes| SourceText::decode(bytes, encoding).ok());
    let found = source.filter(|source| source.text().contains(MARK)).map(|source| comments(source.text()));
    let reason = |comment: Comment| {
        let rest = comment.text.strip_prefix(MARK).filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
        Some(Comment { text: rest.trim_start_matches([':', '-', ' ']).to_owned(), ..comment.clone() })
    };
    found.unwrap_or_default().into_iter().filter_map(reason).collect()
}
