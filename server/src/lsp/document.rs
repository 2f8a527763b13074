//! An open Java file and its throws. Columns count UTF-16 units, as the protocol does by default.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use throwline_core::report::{Entry, Status};
use throwline_core::text::lines;
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Position, Range};

pub struct Document {
    pub text: String,
    pub version: i32,
    /// The throws of the file on disk, and its text. `None` before the first scan.
    pub scanned: Option<(Vec<Entry>, String)>,
    /// It is no main source of a project.
    pub is_foreign: bool,
}

impl Document {
    /// Each scanned throw whose line has not changed since, where it is now.
    pub fn throws(&self) -> Vec<(Range, &Entry)> {
        let Some((entries, saved)) = &self.scanned else { return Vec::new() };
        // By their ASCII, so that the file's encoding and line ends do not matter.
        let ascii = |line: &str| line.chars().filter(char::is_ascii_graphic).collect::<String>();
        let [old, new] = [saved, &self.text].map(|text| lines(text).into_iter().map(ascii).collect::<Vec<_>>());
        let (changes, now) = (capture_diff_slices(Algorithm::Myers, &old, &new), lines(&self.text));
        let place = |entry: &Entry| {
            let at = entry.line.checked_sub(1)? as usize;
            let mut parts = changes.iter().map(|change| change.as_tag_tuple());
            let (_, old, new) = parts.find(|(tag, old, _)| *tag == DiffTag::Equal && old.contains(&at))?;
            let line = new.start + at - old.start;
            Some(marked(now[line], line as u32))
        };
        entries.iter().filter_map(|entry| Some((place(entry)?, entry))).collect()
    }

    pub fn uncovered(&self) -> impl Iterator<Item = (Range, &Entry)> {
        self.throws().into_iter().filter(|(_, entry)| entry.status == Status::Uncovered)
    }

    pub fn hints(&self) -> Vec<Diagnostic> {
        self.uncovered().map(|(range, entry)| hint(range, entry)).collect()
    }

    /// Whether a test can be asked for: the line has an uncovered throw, or one that was typed since the scan.
    pub fn wants_test(&self, line: u32) -> bool {
        let known: Vec<_> = self.throws().into_iter().filter(|(range, _)| range.start.line == line).collect();
        let is_new =
            || known.is_empty() && lines(&self.text).get(line as usize).is_some_and(|text| keyword(text).is_some());
        !self.is_foreign && (known.iter().any(|(_, entry)| entry.status == Status::Uncovered) || is_new())
    }
}

fn hint(range: Range, entry: &Entry) -> Diagnostic {
    let exception = entry.exception.rsplit('.').next().unwrap_or_default();
    Diagnostic {
        range,
        severity: Some(DiagnosticSeverity::HINT),
        code: Some(NumberOrString::String("uncovered".into())),
        source: Some("throwline".into()),
        message: format!("No test fires this {exception}"),
        ..Diagnostic::default()
    }
}

/// Markdown, with all that comes from the project inside a code block.
pub fn hover_text(entry: &Entry) -> String {
    let title = match entry.status {
        Status::Covered => "A test fires this throw.",
        Status::Ignored => "This throw is ignored.",
        Status::Unmeasured => "It is not known whether a test fires this throw.",
        _ => "No test fires this throw.",
    };
    let when = if entry.guard_exact { "exactly when" } else { "only if" };
    let notes = entry.covered_by.iter().chain(&entry.reason).map(|note| format!("\n// {note}"));
    let code = format!("// {} throws here {when}\n{}{}", entry.entry, entry.guard, notes.collect::<String>());
    let longest_run = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{title}\n\n{fence}java\n{code}\n{fence}")
}

/// From the keyword, or else from the first word, to the end of the line's text.
fn marked(text: &str, line: u32) -> Range {
    let start = keyword(text).unwrap_or(text.len() - text.trim_start().len());
    let at = |offset: usize| Position { line, character: text[..offset].encode_utf16().count() as u32 };
    Range { start: at(start), end: at(text.trim_end().len().max(start)) }
}

/// The offset of the first `throw` that is in no literal and no comment.
fn keyword(line: &str) -> Option<usize> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    let mut rest = Some(line).filter(|line| !line.trim_start().starts_with('*') || line.contains("*/"))?;
    while let Some(first) = rest.chars().next()
        && !rest.starts_with("//")
    {
        let length = if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/")? + 4
        } else if first == '"' || first == '\'' {
            let mut is_escaped = true;
            rest.find(|letter| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && letter == '\\';
                !was_escaped && letter == first
            })? + 1
        } else {
            rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()).max(first.len_utf8())
        };
        if &rest[..length] == "throw" {
            return Some(line.len() - rest.len());
        }
        rest = &rest[length..];
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keyword_is_found_in_utf_16_past_any_code_literal_or_comment() {
        let pieces = [r#""😀 throw \" é""#, "'\"'", r"'\\'", "/* throw 名 */", "rethrow", "throws", "größe", "(", "\t"];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let before: String =
                (0..random.usize(..6)).map(|_| format!("{} ", pieces[random.usize(..pieces.len())])).collect();
            assert_eq!(keyword(&format!("{before}// throw")), None);
            let Range { start, end } = marked(&format!("{before}throw e;\r\n"), 0);
            assert_eq!((start.character as usize, end.character - start.character), (before.encode_utf16().count(), 8));
        }
    }
}
