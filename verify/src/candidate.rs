//! A proposed test, placed in its destination file but not yet judged.

use throwline_analysis::style::{Draft, FOLDER_RULE_NAME, javadoc_of, with_title_renamed};
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{Edited, Import, Pattern, Placement, parse_test_method, qualified};
use throwline_core::index::ThrowId;
use throwline_core::verdict::Verdict;
use throwline_jvm::CheckStyle;

const FOLDER_RULE: &str = "@Rule\npublic final TemporaryFolder temporaryFolder = new TemporaryFolder();";

pub struct Candidate {
    pub target: ThrowId,
    pub path: std::path::PathBuf,
    /// The destination with the test in it.
    pub edited: Edited,
    /// What the destination gained besides.
    pub imports: Vec<Import>,
    pub field: Option<String>,
    pub class_annotation: Option<String>,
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
        let name = draft.names.iter().find(|name| !old.has_method(name)).unwrap_or(&parsed.name);
        let source = draft.source.replacen(&format!("void {}(", parsed.name), &format!("void {name}("), 1);
        let source = with_title_renamed(&source, &parsed.name, name);
        let has_field = |name: &str| old.members().iter().any(|member| member.names == [name]);
        let (mut fields, mut field_imports) = (Vec::new(), draft.imports.clone());
        if draft.needs_folder_rule && !has_field(FOLDER_RULE_NAME) {
            fields.push(FOLDER_RULE);
            field_imports.extend(["org.junit.Rule", "org.junit.rules.TemporaryFolder"].map(Import::of_type));
        }
        fields.extend(
            draft.class_set_up.fields.iter().filter(|field| !has_field(&field.name)).map(|field| field.source.as_str()),
        );
        let gap = if fields.iter().any(|field| field.starts_with('@')) { "\n\n" } else { "\n" };
        let field = if fields.is_empty() { None } else { Some(fields.join(gap)) };
        let class_annotation = draft.class_set_up.annotation.clone().filter(|new| !old.source().text().contains(new));
        let javadoc = if old.has_javadoc() { Some(javadoc_of(name, &source)) } else { None };
        let placement = Placement { group: draft.class_set_up.group.as_deref(), javadoc };
        let edited = match &field {
            Some(field) => old
                .with_set_up(class_annotation.as_deref(), field, &field_imports)
                .and_then(|file| file.with_test_at(&placement, &source, &draft.imports)),
            None => old.with_test_at(&placement, &source, &draft.imports),
        };
        let mut edited = edited.map_err(|error| malformed(error.to_string()))?;
        let mut members = Vec::from_iter(field);
        for class in draft.class_set_up.classes.iter().filter(|class| !has_field(&class.name)) {
            edited.file = edited.file.with_last_member(&class.source).map_err(|error| malformed(error.to_string()))?;
            members.push(class.source.clone());
        }
        let field = if members.is_empty() { None } else { Some(members.join("\n\n")) };
        let imports = edited.file.imports().iter().filter(|import| !old.imports().contains(import)).cloned().collect();
        Ok(Self {
            target,
            path: destination.path.clone(),
            edited,
            imports,
            field,
            class_annotation,
            check,
            draft: draft.clone(),
        })
    }

    /// The class that the test stands in, which may be a nested one.
    pub fn class(&self) -> String {
        self.edited.class.clone()
    }

    /// The class that the file is named after.
    pub fn primary_class(&self) -> String {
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
