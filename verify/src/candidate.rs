//! A proposed test, placed in its destination file but not yet judged.

use throwline_analysis::style::{Draft, FOLDER_RULE_NAME};
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{Edited, Import, Pattern, parse_test_method, qualified};
use throwline_core::index::ThrowId;
use throwline_core::verdict::Verdict;
use throwline_jvm::CheckStyle;

const FOLDER_RULE: &str = "@Rule\npublic final TemporaryFolder temporaryFolder = new TemporaryFolder();";

pub struct Candidate {
    pub target: ThrowId,
    pub path: std::path::PathBuf,
    /// The destination with the test in it.
    pub edited: Edited,
    /// The imports and the field that the destination gained.
    pub imports: Vec<Import>,
    pub field: Option<&'static str>,
    pub check: CheckStyle,
    pub draft: Draft,
}

impl Candidate {
    pub fn place(target: ThrowId, destination: &TestSource, draft: &Draft) -> Result<Self, Verdict> {
        Self::place_or(None, target, destination, draft)
    }

    /// A method that expects no exception is taken to follow the pattern `otherwise`, if there is one.
    pub fn place_or(
        otherwise: Option<Pattern>,
        target: ThrowId,
        destination: &TestSource,
        draft: &Draft,
    ) -> Result<Self, Verdict> {
        let malformed = |message: String| Verdict::CompileError { errors: vec![(0, message)] };
        let parsed = parse_test_method(&draft.source).ok_or_else(|| malformed("it is not one Java method".into()))?;
        let pattern = parsed.expectation.map(|expectation| expectation.pattern).or(otherwise);
        let check = match pattern.ok_or_else(|| malformed("it expects no exception".into()))? {
            Pattern::AssertThrows
                if parsed.calls.iter().any(|call| call.starts_with("assertThrows") || call == "expectThrows") =>
            {
                CheckStyle::Returned
            }
            Pattern::AssertThrows => CheckStyle::Lambda,
            Pattern::TryFail => CheckStyle::Caught,
            Pattern::ExpectedAttribute | Pattern::ExpectedRule => CheckStyle::Escaping,
        };
        let old = &destination.file;
        let name = draft.names.iter().find(|name| !old.method_names().contains(*name)).unwrap_or(&parsed.name);
        let source = draft.source.replacen(&format!("void {}(", parsed.name), &format!("void {name}("), 1);
        let has_rule = old.members().iter().any(|member| member.names == [FOLDER_RULE_NAME]);
        let field = if draft.needs_folder_rule && !has_rule { Some(FOLDER_RULE) } else { None };
        let rule_imports = ["org.junit.Rule", "org.junit.rules.TemporaryFolder"].map(Import::of_type);
        let edited = match field {
            Some(field) => {
                old.with_field(field, &rule_imports).and_then(|file| file.with_test(&source, &draft.imports))
            }
            None => old.with_test(&source, &draft.imports),
        };
        let edited = edited.map_err(|error| malformed(error.to_string()))?;
        let imports = edited.file.imports().iter().filter(|import| !old.imports().contains(import)).cloned().collect();
        Ok(Self { target, path: destination.path.clone(), edited, imports, field, check, draft: draft.clone() })
    }

    pub fn class(&self) -> String {
        qualified(self.edited.file.package(), self.edited.file.class_name())
    }

    /// The whole file.
    pub fn text(&self) -> &str {
        self.edited.file.source().text()
    }

    /// The destination with this test in it.
    pub fn source(&self) -> TestSource {
        TestSource { path: self.path.clone(), file: self.edited.file.clone() }
    }
}
