//! The throws that the user wants no test for: by a path in the settings, or by a comment with a reason.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::{Comment, SourceText, comments};
use throwline_core::index::ThrowId;
use throwline_host::files::relative;
use throwline_workspace::{ProbedModule, ProjectContext, Warnings};

const MARK: &str = "throwline:ignore";

pub(crate) struct Ignores<'a> {
    context: &'a ProjectContext,
    probed: &'a ProbedModule,
    /// The comments of each file that begin with the mark, each with only its reason left.
    marks: HashMap<PathBuf, Vec<Comment>>,
}

impl<'a> Ignores<'a> {
    pub fn new(context: &'a ProjectContext, probed: &'a ProbedModule) -> Self {
        Self { context, probed, marks: HashMap::new() }
    }

    pub fn reason(&mut self, id: ThrowId, warnings: &mut Warnings) -> Option<String> {
        let Self { context, probed, marks } = self;
        let throw = probed.index.throw(id);
        let file = &probed.index.owner(throw.method).file;
        let name = relative(&probed.root, file);
        let marks = marks.entry(file.clone()).or_insert_with(|| marks_in(context, file, &probed.module.encoding));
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
        context.settings.ignore.iter().find(|ignore| ignore.path.matches(&name)).map(|ignore| ignore.reason.clone())
    }
}

fn marks_in(context: &ProjectContext, file: &Path, encoding: &str) -> Vec<Comment> {
    let source = context.sources.read(file).ok().and_then(|bytes| SourceText::decode(bytes, encoding).ok());
    let found = source.filter(|source| source.text().contains(MARK)).map(|source| comments(source.text()));
    let reason = |comment: Comment| {
        let rest = comment.text.strip_prefix(MARK).filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
        Some(Comment { text: rest.trim_start_matches([':', '-', ' ']).to_owned(), ..comment.clone() })
    };
    found.unwrap_or_default().into_iter().filter_map(reason).collect()
}
