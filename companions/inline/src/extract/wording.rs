//! A candidate as the Java of an inline test.

use crate::java_value::{Spelling, is_scalar};
use crate::jvm::Case;
use crate::jvm::statements::Target;
use crate::library::Library;
use crate::stored;
use crate::syntax::InlineFile;
use serde_json::Value;
use throwline_analysis::style::wrapped;

/// A longer expression, or one with a longer stretch that no line can break, goes to a file.
const MAX_EXPRESSION_CHARS: usize = 400;
const MAX_UNBROKEN_CHARS: usize = 90;
/// A file's lines are taken to be allowed as long as its longest, within these.
const WIDTHS: (usize, usize) = (80, 120);
const LEAST_ROOM: usize = 50;
/// What a reader has to open another file for.
const FILE_COST: usize = 400;

pub(super) struct Wording<'a> {
    target: &'a Target,
    spelling: Spelling,
    itest: String,
    group: String,
    room: usize,
}

#[derive(Default)]
pub(super) struct Worded {
    pub code: String,
    /// Names and contents.
    pub files: Vec<(String, Vec<u8>)>,
}

impl<'a> Wording<'a> {
    pub fn new(target: &'a Target, file: &InlineFile, library: &Library) -> Self {
        let is_hexadecimal = target.kinds.iter().any(|kind| kind == "bit");
        let longest = throwline_core::text::lines(file.source().text()).iter().map(|line| line.trim_end().len()).max();
        let margin = file.test_margin(target.span.start, target.is_condition).unwrap_or_default();
        Self {
            target,
            spelling: Spelling { package: file.package(), imports: file.imports(), is_hexadecimal },
            itest: library.method("itest", file),
            group: library.method("group", file),
            room: longest.unwrap_or_default().clamp(WIDTHS.0, WIDTHS.1).saturating_sub(margin).max(LEAST_ROOM),
        }
    }

    pub fn cost(&self, case: &Case) -> usize {
        let values = case.values.iter().chain(case.checks.iter().map(|check| &check.value));
        values
            .map(|value| {
                self.readable(value).map_or_else(|| FILE_COST + value.to_string().len() / 8, |java| java.len())
            })
            .sum()
    }

    /// With `stores_objects`, only primitives, strings and constants are spelt out.
    pub fn test(&self, case: &Case, stores_objects: bool) -> Worded {
        let mut files = Vec::new();
        let mut java = |value: &Value| {
            let readable = if !stores_objects || is_scalar(value) { self.readable(value) } else { None };
            readable.unwrap_or_else(|| {
                let (name, bytes) = stored::write(&self.target.file, value);
                files.push((name.clone(), bytes));
                stored::reference(&name)
            })
        };
        let mut code = format!("{}()", self.itest);
        for (input, value) in self.target.inputs.iter().zip(&case.values) {
            code += &format!(".given({}, {})", input.text, java(value));
        }
        for check in &case.checks {
            let subject = if self.target.is_condition {
                format!("{}()", self.group)
            } else {
                self.target.outputs[check.output].text.clone()
            };
            code += &match (check.element, check.value.as_bool()) {
                (Some(element), _) => format!(".checkEq({subject}[{element}], {})", java(&check.value)),
                (None, Some(truth)) => format!(".check{}({subject})", if truth { "True" } else { "False" }),
                (None, None) => format!(".checkEq({subject}, {})", java(&check.value)),
            };
        }
        Worded { code: self.laid_out(&(code + ";")), files }
    }

    /// On one line, else with a call on each, and then with breaks after commas.
    fn laid_out(&self, code: &str) -> String {
        let lay_out = |line: &str| {
            let (margin, call) = line.split_at(line.len() - line.trim_start().len());
            wrapped(call, self.room - margin.len()).lines().map(|part| format!("{margin}{part}")).collect::<Vec<_>>()
        };
        wrapped(code, self.room).lines().flat_map(lay_out).collect::<Vec<_>>().join("\n")
    }

    fn readable(&self, value: &Value) -> Option<String> {
        let fits = |java: &String| {
            wrapped(java, MAX_UNBROKEN_CHARS).lines().all(|part| part.trim_start().len() <= MAX_UNBROKEN_CHARS)
        };
        let java = self.spelling.expression(value).filter(|java| java.len() <= MAX_EXPRESSION_CHARS)?;
        Some(java).filter(|java| fits(java) && stored::named_by(java).is_none())
    }
}
