//! A proposed test, placed in its destination file but not yet judged.

use throwline_analysis::suite::{TestSource, qualified};
use throwline_analysis::syntax::{Edited, Import, Pattern, parse_test_method};
use throwline_core::index::ThrowId;
use throwline_core::verdict::Verdict;
use throwline_jvm::CheckStyle;

/// Calls that could do harm outside the disposable working folder, or make a test slow or flaky.
const REFUSED_CALLS: &str =
    "ProcessBuilder ServerSocket Socket delete deleteIfExists deleteOnExit exec openConnection openStream sleep";

pub(crate) struct Candidate {
    pub target: ThrowId,
    pub path: std::path::PathBuf,
    /// The destination with the test in it.
    pub edited: Edited,
    /// The imports that the destination gained.
    pub imports: Vec<Import>,
    pub check: CheckStyle,
}

impl Candidate {
    /// `is_projects` tells whether the project declares a method of that name, which a test may then call.
    pub fn place(
        target: ThrowId,
        destination: &TestSource,
        method: &str,
        imports: &[Import],
        is_projects: impl Fn(&str) -> bool,
    ) -> Result<Self, Verdict> {
        let malformed = |message: String| Verdict::CompileError { errors: vec![(0, message)] };
        let parsed = parse_test_method(method).ok_or_else(|| malformed("it is not one Java method".into()))?;
        let is_refused =
            |call: &&String| REFUSED_CALLS.split_whitespace().any(|refused| refused == *call) && !is_projects(call);
        if let Some(call) = parsed.calls.iter().find(is_refused) {
            return Err(Verdict::Refused { call: call.clone() });
        }
        let check = match parsed.expectation.ok_or_else(|| malformed("it expects no exception".into()))?.pattern {
            Pattern::AssertThrows => CheckStyle::Returned,
            Pattern::TryFail => CheckStyle::Caught,
            Pattern::ExpectedAttribute | Pattern::ExpectedRule => CheckStyle::Escaping,
        };
        let edited = destination.file.with_test(method, imports).map_err(|error| malformed(error.to_string()))?;
        let imports = edited
            .file
            .imports()
            .iter()
            .filter(|import| !destination.file.imports().contains(import))
            .cloned()
            .collect();
        Ok(Self { target, path: destination.path.clone(), edited, imports, check })
    }

    pub fn class(&self) -> String {
        qualified(self.edited.file.package(), self.edited.file.class_name())
    }
}
