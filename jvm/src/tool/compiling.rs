//! Compiles one test class in the warm javac.

use super::{Operation, Tool};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::Result;
use throwline_project::Module;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct CompileError {
    pub line: u32,
    /// javac's key, such as `compiler.err.cant.resolve.location`.
    pub code: String,
    pub message: String,
}

/// The test method whose checked exception is to be watched.
#[derive(Debug, Clone, Serialize)]
pub struct Check<'a> {
    /// A binary name.
    pub class_name: &'a str,
    pub method: &'a str,
    pub style: CheckStyle,
}

/// Where the exception that a test checks can be seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStyle {
    /// `assertThrows` returns it.
    Returned,
    /// A `catch` in the test receives it.
    Caught,
    /// It leaves the method, for `@Test(expected = ...)` or the `ExpectedException` rule.
    Escaping,
    /// It leaves a lambda of the test, for AssertJ's `assertThatThrownBy`.
    Lambda,
}

#[derive(Serialize)]
struct Compile<'a> {
    class_name: &'a str,
    source: &'a str,
    classpath: Vec<&'a PathBuf>,
    options: Vec<String>,
    checks: &'a [Check<'a>],
    /// Warnings count as errors.
    strict: bool,
    out: &'a Path,
}

impl Operation for Compile<'_> {
    const NAME: &'static str = "compile";
    const LIMIT: Duration = Duration::from_secs(120);
    type Answer = Vec<CompileError>;
}

impl Tool {
    /// Compiles the test class `class_name` into `out` as the build would. No errors means success.
    pub fn compile_test(
        &mut self,
        module: &Module,
        class_name: &str,
        source: &str,
        checks: &[Check],
        out: &Path,
    ) -> Result<Vec<CompileError>> {
        let options = self.javac_options(module, &module.test_javac_options);
        let classpath = module.what_tests_compile_against().collect();
        self.perform(&Compile { class_name, source, classpath, options, checks, strict: false, out })
    }

    /// What a build that fails on warnings, or runs Error Prone, would hold against a test class.
    pub fn lint_test(
        &mut self,
        module: &Module,
        class_name: &str,
        source: &str,
        out: &Path,
    ) -> Result<Vec<CompileError>> {
        let mut options = self.javac_options(module, &module.test_javac_options);
        options.extend_from_slice(&module.test_lint_options);
        let classpath = module.what_tests_compile_against().collect();
        self.perform(&Compile {
            class_name,
            source,
            classpath,
            options,
            checks: &[],
            strict: module.fails_on_warning,
            out,
        })
    }
}
