//! Everything that analysis offers for one prompt.

use crate::frame::TestFrame;
use serde::Serialize;

#[derive(Debug, Clone)]
pub struct Context {
    /// The class of the method under test, without its package.
    pub class: String,
    /// The method under test as a test calls it: `parse`, or `new Parser`.
    pub method: String,
    pub guard: String,
    /// The source of each frame, from the method under test to the throw.
    pub trace: Vec<Excerpt>,
    /// One relevant non-EBT.
    pub example: Option<String>,
    /// The receiver and the arguments of the method under test.
    pub inputs: Vec<Input>,
    /// Its call, in terms of the inputs' names.
    pub call: String,
    pub test_class: String,
    /// With `members`, the destination's skeleton.
    pub imports: Vec<String>,
    pub members: Vec<Member>,
    pub frame: TestFrame,
    /// The frame's name was asked for, so it may say what the test is about.
    pub is_named: bool,
    pub attempt: Option<Attempt>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Input {
    #[serde(rename = "type")]
    pub type_name: String,
    pub name: String,
    /// Constructors, factories or constants of the type.
    pub makers: Vec<String>,
    /// The guard's last test of it.
    pub needed: Option<String>,
}

/// Code that came near, for the model to improve on.
#[derive(Debug, Clone, Serialize)]
pub struct Attempt {
    pub code: String,
    /// Completes the sentence "This attempt ...".
    pub outcome: String,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub source: String,
    /// A field, a fixture, or something that the example uses.
    pub is_needed: bool,
}

/// A method's source with the line on which the trace leaves it.
#[derive(Debug, Clone)]
pub struct Excerpt {
    lines: Vec<String>,
    marked: usize,
}

impl Excerpt {
    /// `marked` counts the lines of `source` from 0. Blank lines and comment lines are left out.
    pub fn new(source: &str, marked: usize) -> Self {
        let first = source.lines().next().unwrap_or_default();
        let indent = &first[..first.len() - first.trim_start().len()];
        let mut excerpt = Self { lines: Vec::new(), marked: 0 };
        for (number, line) in source.lines().enumerate() {
            if number == marked {
                excerpt.marked = excerpt.lines.len();
            } else if line.trim().is_empty() || line.trim_start().starts_with("//") {
                continue;
            }
            excerpt.lines.push(line.strip_prefix(indent).unwrap_or(line).trim_end().to_owned());
        }
        excerpt
    }

    /// The declaration's head, and up to `before` lines before the marked line and `after` lines after it.
    pub(crate) fn render(&self, mark: &str, before: usize, after: usize) -> String {
        const MAX_HEAD_LINES: usize = 4;
        let head = self.lines.iter().take(MAX_HEAD_LINES).position(|line| line.contains('{')).unwrap_or(0);
        let near = self.marked.saturating_sub(before)..=self.marked.saturating_add(after);
        let mut shown: Vec<String> = Vec::new();
        for (number, line) in self.lines.iter().enumerate() {
            if number == self.marked {
                shown.push(format!("{line} // <- {mark}"));
            } else if number <= head || near.contains(&number) || number + 1 == self.lines.len() {
                shown.push(line.clone());
            } else if shown.last().is_none_or(|last| last != "    ...") {
                shown.push("    ...".to_owned());
            }
        }
        shown.join("\n")
    }
}
