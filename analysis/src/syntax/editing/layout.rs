//! White space: taking code out of a file, and laying code out for one.

use super::import_order::ImportOrder;
use crate::syntax::tree::Node;
use std::ops::Range;
use std::sync::Arc;

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How a file is laid out.
#[derive(Debug, Clone)]
pub struct Style {
    pub line_end: &'static str,
    /// What the members of the primary class are indented by.
    pub margin: String,
    /// One more level.
    pub step: String,
    /// Most of its tests have a Javadoc comment, as a linter may demand of all.
    pub has_javadoc: bool,
    /// That of the file's suite, if it is part of one.
    pub imports: Option<Arc<ImportOrder>>,
}

impl Style {
    pub fn of(text: &str, class: Option<Node>) -> Self {
        let crlf = text.matches("\r\n").count();
        let counts =
            [("\r", text.matches('\r').count() - crlf), ("\r\n", crlf), ("\n", text.matches('\n').count() - crlf)];
        let line_end = counts.into_iter().max_by_key(|(_, count)| *count).map_or("\n", |(end, _)| end);
        let step = class.and_then(step_inside).unwrap_or("    ");
        let margin = format!("{}{step}", class.map_or("", margin_of));
        Self { line_end, margin, step: step.into(), has_javadoc: false, imports: None }
    }
}

pub fn has_javadoc(declaration: Node) -> bool {
    declaration.previous().is_some_and(|before| before.is_comment() && before.text().starts_with("/**"))
}

/// How much further than a class or method the contents of its body are indented.
pub fn step_inside<'a>(owner: Node<'a>) -> Option<&'a str> {
    let outer = margin_of(owner);
    let contents = owner.field("body")?.parts();
    contents.into_iter().find_map(|inner| margin_of(inner).strip_prefix(outer).filter(|step| !step.is_empty()))
}

/// The indentation of the line on which `node` starts.
pub fn margin_of<'a>(node: Node<'a>) -> &'a str {
    let before = &node.source[..node.range().start];
    leading_blanks(&before[before.rfind(LINE_ENDS).map_or(0, |end| end + 1)..])
}

pub fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Where to insert after `siblings[index]`: past the comments that begin on its line, and past trailing blanks.
/// Also tells whether the line ends there.
pub fn end_of_line(siblings: &[Node], index: usize) -> (usize, bool) {
    let source = siblings[index].source;
    let mut end = siblings[index].range().end;
    for next in &siblings[index + 1..] {
        if !next.is_comment() || source[end..next.range().start].contains(LINE_ENDS) {
            break;
        }
        end = next.range().end;
    }
    let past_blanks = end + leading_blanks(&source[end..]).len();
    if source[past_blanks..].starts_with(LINE_ENDS) { (past_blanks, true) } else { (end, false) }
}

pub fn comments(node: Node) -> Vec<Range<usize>> {
    node.descendants().filter(|inner| inner.is_comment()).map(Node::range).collect()
}

/// The text of `node` without the ranges `omitted`, dedented and with line feeds.
pub fn excerpt(node: Node, omitted: Vec<Range<usize>>) -> String {
    // Taking more from some lines of a text block than from others would change its value.
    let block_lines = node.descendants().filter(|n| n.is_text_block()).flat_map(|n| n.text().split(LINE_ENDS).skip(1));
    let block_margins = block_lines.filter(|line| !line.trim().is_empty()).map(|line| leading_blanks(line).len());
    let margin = block_margins.fold(margin_of(node).len(), usize::min);
    let text = with_line_feeds(&without(node.source, node.range(), omitted));
    let lines: Vec<&str> = text.split('\n').map(|line| &line[leading_blanks(line).len().min(margin)..]).collect();
    lines.join("\n")
}

/// `source[whole]` without the ranges `omitted`, and without the lines that this leaves empty.
pub fn without(source: &str, whole: Range<usize>, mut omitted: Vec<Range<usize>>) -> String {
    omitted.retain(|cut| whole.start <= cut.start && cut.end <= whole.end);
    omitted.sort_by_key(|cut| cut.start);
    let (mut kept, mut from) = (String::new(), whole.start);
    for cut in omitted {
        if cut.start < from {
            continue;
        }
        kept += &source[from..cut.start];
        let mut rest = source[cut.end..whole.end].trim_start_matches(BLANKS);
        if rest.is_empty() || rest.starts_with(LINE_ENDS) {
            kept.truncate(kept.trim_end_matches(BLANKS).len());
            if kept.is_empty() || kept.ends_with(LINE_ENDS) {
                rest = rest.strip_prefix("\r\n").or(rest.strip_prefix(LINE_ENDS)).unwrap_or(rest);
            }
        } else if rest.starts_with([')', ',', ';']) {
            kept.truncate(kept.trim_end_matches(BLANKS).len());
        } else if !kept.is_empty() && !kept.ends_with(|c: char| c.is_whitespace() || c == '(') {
            kept.push(' ');
        }
        from = whole.end - rest.len();
    }
    kept + &source[from..whole.end]
}

/// `text` with no trailing blanks, and no blank line at its start, after another or before a closing brace.
pub fn tidied(text: &str) -> String {
    let (mut tidy, mut gap) = (String::new(), false);
    for line in with_line_feeds(text).lines().map(str::trim_end) {
        if !line.is_empty() {
            let keeps_gap = gap && !tidy.is_empty() && line.trim_start() != "}";
            tidy.extend([if keeps_gap { "\n" } else { "" }, line, "\n"]);
        }
        gap = line.is_empty();
    }
    tidy
}
