//! What `inline run` found. Its JSON names are a contract: add to them, never change them.

use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct RunReport {
    schema: u32,
    pub summary: Summary,
    pub tests: Vec<TestOutcome>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
}

#[derive(Debug, Serialize)]
pub struct TestOutcome {
    pub file: String,
    pub line: u32,
    pub statement_line: u32,
    /// The top-level class.
    pub class: String,
    pub name: Option<String>,
    pub seconds: f64,
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Failure {
    /// That of the check, or else of the test.
    pub line: u32,
    pub message: String,
    /// Both are there if a check failed, and neither if the test did not get that far.
    pub expected: Option<String>,
    pub actual: Option<String>,
}

impl RunReport {
    pub(crate) fn new(tests: Vec<TestOutcome>, warnings: Vec<String>) -> Self {
        let failed = tests.iter().filter(|test| test.failure.is_some()).count();
        Self {
            schema: 1,
            summary: Summary { total: tests.len(), passed: tests.len() - failed, failed },
            tests,
            warnings,
        }
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (test, failure) in self.tests.iter().filter_map(|test| Some((test, test.failure.as_ref()?))) {
            let name = test.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            writeln!(out, "{}:{}: {name}{}", test.file, failure.line, failure.message)?;
        }
        match self.summary {
            Summary { total: 0, .. } => writeln!(out, "No inline tests; `throwline inline extract --write` adds some."),
            Summary { total, passed, failed } => {
                writeln!(out, "{total} inline test(s): {passed} passed, {failed} failed.")
            }
        }
    }
}
