//! Having Maven or Gradle itself run tests: new ones in a copy of the project, and existing ones in place.
//!
//! The Maven extension and the Gradle init script get their orders as a folder of text files, a value on each line:
//!
//! | File | Holds |
//! |---|---|
//! | `copy` | The folder outside which no output may be written. A run in place has none |
//! | `module-N/dir` | The folder of a module whose tests are to run |
//! | `module-N/classes` | Its top-level test classes to run. Without this file, all run |
//! | `module-N/options` | More options for its test JVM |
//! | `module-N/isolated` | Nothing. If it exists, each class gets a JVM of its own |
//! | `module-N/results` | Written by a build in a copy: a [`TestResult`] as JSON for each test |

use crate::launcher::{for_copy, keep_in_copy};
use crate::{BuildTool, Launcher, gradle, maven};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, write_atomically};

/// What to run in one module.
pub struct TestRequest {
    /// As in [`crate::Module::name`].
    pub module: String,
    /// The module's folder, in the copy if there is one.
    pub dir: PathBuf,
    /// Top-level classes, by binary name; `None` for all. The build's own filters still apply to them.
    pub classes: Option<Vec<String>>,
    /// Those of [`crate::TestSettings::other_suites`] that run too.
    pub other_suites: Vec<String>,
    /// Added to the build's own options for the test JVM.
    pub jvm_options: Vec<String>,
    /// Each class gets a JVM of its own, whatever the build says.
    pub is_isolated: bool,
}

/// In rising order of weight, for a test that ran more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Skipped,
    Passed,
    Failed,
}

/// One invocation of a test, or a failure of its class as a whole.
#[derive(Debug, Clone, Deserialize)]
pub struct TestResult {
    pub class: String,
    /// The method's name, and whatever the framework adds to it: `parse(String)[2]`.
    name: String,
    pub outcome: TestOutcome,
    pub message: String,
}

pub struct TestRun {
    /// For each request, in order.
    pub results: Vec<Vec<TestResult>>,
    /// The build's own error lines, if it failed. A test that fails does not fail the build.
    pub errors: Option<String>,
    pub output: String,
}

impl TestResult {
    pub fn method(&self) -> &str {
        let end = self.name.find(['(', '[', '{']).unwrap_or(self.name.len());
        self.name[..end].trim_end()
    }
}

impl Launcher {
    /// For `copy`, the root of a copy of the project in `root`.
    pub fn in_copy(tool: BuildTool, root: &Path, copy: &Path, arguments: &[String]) -> Result<Self> {
        let arguments: Vec<String> = arguments.iter().map(|argument| for_copy(argument, root, copy)).collect();
        Self::new(tool, copy, &arguments)
    }

    /// Builds the project and runs the requested tests. In a copy, the build's output stays below `disposable`.
    pub fn run_tests(&self, requests: &[TestRequest], disposable: Option<&Path>) -> Result<TestRun> {
        let scratch = Scratch::new()?;
        let folder_of = |number: usize| scratch.path().join(format!("module-{number}"));
        if let Some(disposable) = disposable {
            write_atomically(&scratch.path().join("copy"), disposable.to_string_lossy().as_bytes())?;
        }
        for (number, request) in requests.iter().enumerate() {
            let folder = folder_of(number);
            write_atomically(&folder.join("dir"), request.dir.to_string_lossy().as_bytes())?;
            if let Some(classes) = &request.classes {
                write_atomically(&folder.join("classes"), classes.join("\n").as_bytes())?;
            }
            write_atomically(&folder.join("options"), request.jvm_options.join("\n").as_bytes())?;
            write_atomically(&folder.join("results"), b"")?;
            if request.is_isolated {
                write_atomically(&folder.join("isolated"), b"")?;
            }
        }

        let mut command = match self.tool {
            BuildTool::Gradle => gradle::test_command(self, requests, scratch.path())?,
            BuildTool::Maven | BuildTool::Explicit => {
                maven::test_command(self, requests, scratch.path(), disposable.is_none())?
            }
        };
        if disposable.is_some() {
            keep_in_copy(&mut command, &self.dir);
        }
        let finished = self.run(&mut command)?;

        let mut results = Vec::new();
        for number in 0..requests.len() {
            results.push(read_results(&folder_of(number).join("results"))?);
        }
        let errors_in = match self.tool {
            BuildTool::Gradle => gradle::errors,
            BuildTool::Maven | BuildTool::Explicit => maven::log::errors,
        };
        let errors = if finished.succeeded() { None } else { Some(errors_in(&finished.output)) };
        Ok(TestRun { results, errors, output: finished.output })
    }
}

fn read_results(file: &Path) -> Result<Vec<TestResult>> {
    let text = std::fs::read_to_string(file).map_err(|cause| Error::io("read", file, &cause))?;
    let results: serde_json::Result<Vec<TestResult>> = text.lines().map(serde_json::from_str).collect();
    results.map_err(|why| Error::Environment(format!("cannot read the build's test results ({why}); run it again")))
}
