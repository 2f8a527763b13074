//! Adding inline tests in such a way that taking them out restores every byte.

use super::{INLINE_CLASS, InlineFile, Malformed, is_block, tail};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use throwline_analysis::syntax::editing::layout::{end_of_line, margin_of};
use throwline_analysis::syntax::tree::Node;
use throwline_analysis::syntax::{Import, Insertion, SourceText, imports};
use throwline_core::{Error, Result};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Debug, Clone)]
pub struct NewTest {
    /// Where its statement starts.
    pub statement: usize,
    pub is_condition: bool,
    /// With line feeds, and four spaces a level.
    pub code: String,
}

impl InlineFile {
    /// How far a test of this statement would be indented. `None` if no block is near enough to hold one.
    pub fn test_margin(&self, statement: usize, is_condition: bool) -> Option<usize> {
        let step = self.style().step;
        self.place(statement, is_condition, &step).map(|(_, margin)| (margin + &step).replace('\t', "    ").len())
    }

    /// The offset and the margin of the guard.
    fn place(&self, statement: usize, is_condition: bool, step: &str) -> Option<(usize, String)> {
        let kinds: &[&str] =
            if is_condition { &["if_statement"] } else { &["expression_statement", "local_variable_declaration"] };
        let mut node = self.root().starting_at(statement).find(|node| kinds.contains(&node.kind()))?;
        let first_in = |block: Node| {
            let first = block.parts().into_iter().next().filter(|first| first.line() > block.line());
            let margin = first.map_or_else(|| format!("{}{step}", margin_of(block)), |first| margin_of(first).into());
            (end_of_line(&block.children(), 0).0, margin)
        };
        let block = |name: &str| node.field(name).filter(|branch| is_condition && branch.kind() == "block");
        if let Some(block) = block("consequence").or(block("alternative")) {
            return Some(first_in(block));
        }
        while let Some(around) = node.parent().filter(|around| !is_block(*around)) {
            node = tail(around).filter(|last| !is_condition && last.range() == node.range()).map(|_| around)?;
        }
        let siblings = node.parent()?.children();
        let index = siblings.iter().position(|sibling| sibling.range() == node.range())?;
        Some((end_of_line(&siblings, index).0, margin_of(node).into()))
    }

    /// Also gives where each test then starts. `guard` is a constant that is false.
    pub fn with_tests(&self, tests: &[NewTest], guard: &str, new: &BTreeSet<Import>) -> Result<(Self, Vec<usize>)> {
        let (style, refused) = (self.style(), |why: &str| Error::Environment(why.to_owned()));
        let lay_out = |text: &str| self.source.escape(text, self.source.text()).replace('\n', style.line_end);
        let mut guards: BTreeMap<usize, (String, String)> = BTreeMap::new();
        let mut starts = Vec::new();
        for test in tests {
            let place = self.place(test.statement, test.is_condition, &style.step);
            let (at, margin) = place.ok_or_else(|| refused("a test has no place"))?;
            let (margin, text) =
                guards.entry(at).or_insert_with(|| (margin.clone(), lay_out(&format!("\n{margin}if ({guard}) {{"))));
            for (number, line) in test.code.lines().enumerate() {
                let levels = 1 + (line.len() - line.trim_start().len()) / 4;
                *text += &lay_out(&format!("\n{margin}{}", style.step.repeat(levels)));
                if number == 0 {
                    starts.push((at, text.len()));
                }
                *text += &lay_out(line.trim_start());
            }
        }
        let guards = guards.into_iter().map(|(at, (margin, text))| (at, text + &lay_out(&format!("\n{margin}}}"))));
        let guards: Vec<Insertion> = guards.collect();

        let own = self.imports();
        let is_there = |import: &Import| {
            own.iter().any(|old| old == import || (old.is_static && old.is_wildcard() && old.owner() == import.owner()))
        };
        let new: BTreeSet<Import> = new.iter().filter(|import| !is_there(import)).cloned().collect();
        let bare = self.stripped().map_err(|malformed| refused(&malformed.problem))?;
        for imports in [imports::insertions(self.root(), &style, &new), self.plain_imports(&new)] {
            let all: Vec<Insertion> =
                imports.iter().map(|(at, text)| (*at, lay_out(text))).chain(guards.clone()).collect();
            let shift =
                |at: usize| all.iter().filter(|(other, _)| *other < at).map(|(_, text)| text.len()).sum::<usize>();
            let starts = starts.iter().map(|(at, inside)| at + shift(*at) + inside).collect();
            let edited = Self { order: self.order.clone(), ..Self::parse(self.source.with(all)?)? };
            if edited.stripped().is_ok_and(|stripped| stripped == bare) {
                return Ok((edited, starts));
            }
        }
        Err(refused("taking the tests out again would not restore the file"))
    }

    /// With no blank line around them.
    fn plain_imports(&self, new: &BTreeSet<Import>) -> Vec<Insertion> {
        let nodes = self.root().children();
        match nodes.iter().rposition(|node| matches!(node.kind(), "package_declaration" | "import_declaration")) {
            Some(last) => new.iter().map(|import| (end_of_line(&nodes, last).0, format!("\n{import}"))).collect(),
            None => vec![(0, new.iter().map(|import| format!("{import}\n")).collect::<String>() + "\n")],
        }
    }

    /// Without its inline tests, their guards and their imports.
    pub fn stripped(&self) -> std::result::Result<SourceText, Malformed> {
        let text = self.source.text();
        let mut cuts: Vec<Range<usize>> = Vec::new();
        let is_for_tests = |import: Import| {
            import.path.split('.').any(|name| name == INLINE_CLASS)
                && (import.is_static || import.owner().ends_with("inlinetest"))
        };
        for import in self.root().parts().into_iter().filter(|node| Import::read(*node).is_some_and(is_for_tests)) {
            match (cuts.last_mut(), cut(import)) {
                (Some(last), next) if last.end == next.start => last.end = next.end,
                (_, next) => cuts.push(next),
            }
        }
        for block in &mut cuts {
            let after = line_ends(&text[block.end..]);
            match line_end_before(text, block.start) {
                _ if block.start == 0 => block.end += after.iter().take(2).sum::<usize>(),
                Some(earlier) if after.len() > 1 => block.start = earlier,
                _ => {}
            }
        }
        cuts.extend(self.holders()?.into_iter().map(cut));
        Ok(self.source.without(&cuts))
    }
}

/// A node with the line end and the blanks before it.
fn cut(node: Node) -> Range<usize> {
    let (text, Range { start, end }) = (node.source, node.range());
    let margin = text[..start].trim_end_matches(BLANKS).len();
    let rest = text[end..].trim_start_matches(BLANKS);
    // What follows on its line must not end up in a comment.
    let joins_comment =
        !rest.starts_with(['\n', '\r']) && node.previous().is_some_and(|last| last.kind() == "line_comment");
    match line_end_before(text, margin) {
        Some(_) if joins_comment => start..text.len() - rest.len(),
        line_end => line_end.unwrap_or(margin)..end,
    }
}

fn line_end_before(text: &str, offset: usize) -> Option<usize> {
    text[..offset].strip_suffix("\r\n").or(text[..offset].strip_suffix(['\n', '\r'])).map(str::len)
}

/// The lengths of those with which `text` starts.
fn line_ends(text: &str) -> Vec<usize> {
    let run = &text[..text.len() - text.trim_start_matches(['\n', '\r']).len()];
    throwline_core::text::lines(run).into_iter().map(str::len).collect()
}
