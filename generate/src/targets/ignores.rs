//! The throws that the user wants no test for: by a path in the settings, or by a comment with a reason.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::{Comment, SourceText, comments};
use throwline_core::index::{ThrowId, ThrowSite};
use throwline_host::files::relative;
use throwline_workspace::{Indexes, ProbedModule, ProjectContext, Warnings};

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
        match marks.iter().find(|mark| is_about(mark, throw)) {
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

/// A warning for each ignore that matches no throw of the project, whichever throws are selected.
pub(crate) fn unused_ignores(context: &ProjectContext, project: &Indexes) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut unused_paths: Vec<_> = context.settings.ignore.iter().map(|ignore| &ignore.path).collect();
    for (module, index) in &project.modules {
        let files: BTreeSet<&PathBuf> = index.types.iter().map(|declared| &declared.file).collect();
        let mut marks = Vec::new();
        for file in files {
            marks.extend(marks_in(context, file, &module.encoding).into_iter().map(|mark| (file, mark)));
        }
        // An ignore may be meant for the runs that have --preconditions.
        for throw in index.throws.iter().chain(&index.checks_left_out) {
            let file = &index.owner(throw.method).file;
            marks.retain(|(marked, mark)| *marked != file || !is_about(mark, throw));
            unused_paths.retain(|path| !path.matches(&relative(project.root, file)));
        }
        for (file, mark) in marks {
            let place = format!("{}:{}", relative(project.root, file), mark.last_line);
            warnings
                .push(format!("{place}: {MARK} is on no throw; put it on a throw's line or just above, or remove it"));
        }
    }
    for path in unused_paths {
        warnings.push(format!(
            "[[ignore]] with the path {path:?} matches no throw; correct it in throwline.toml, or remove it"
        ));
    }
    warnings
}

fn is_about(mark: &Comment, throw: &ThrowSite) -> bool {
    (throw.line..=throw.end_line).contains(&mark.last_line)
        || (mark.stands_alone && [throw.line, throw.start_line].contains(&(mark.last_line + 1)))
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
