//! How a test class writes its tests. A class with none of its own follows its module.

use super::draft::FOLDER_RULE_NAME;
use super::hamcrest::HamcrestStyle;
use super::naming::{Behaviour, NamePattern, TitleForm};
use crate::destination::Destination;
use crate::suite::Suite;
use crate::syntax::{Framework, Group, Import, MemberKind, TestFile, TestMethod};
use crate::words::{is_among, last_name};
use std::collections::BTreeSet;

/// So many tests show whether local variables are final.
const TESTS_READ: usize = 12;
/// Fewer lines of tests may all be short by chance.
const LINES_THAT_SHOW_A_LIMIT: usize = 100;
/// Fewer files may all lack static imports by chance.
const FILES_THAT_SHOW_A_RULE: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Assertions {
    JUnit,
    AssertJ,
    Truth,
    Hamcrest(HamcrestStyle),
}

/// What the module's Java release and its version of the destination's framework offer.
#[derive(Debug, Clone, Copy)]
pub struct JavaFeatures {
    pub has_lambdas: bool,
    pub has_assert_throws: bool,
    pub has_assert_instance_of: bool,
    /// Its AssertJ, if it has one, has `assertThatThrownBy` and `isInstanceOfSatisfying`.
    pub has_thrown_by: bool,
}

/// How a class calls Mockito.
#[derive(Debug, Clone, Copy, Default)]
pub struct MockitoStyle {
    /// It writes `given(...).willReturn(...)`.
    pub is_bdd: bool,
    /// It writes `Mockito.when`, and imports no method.
    pub is_qualified: bool,
}

#[derive(Debug, Clone)]
pub struct TestStyle {
    pub framework: Framework,
    pub library: Assertions,
    pub has_lambdas: bool,
    pub has_assert_throws: bool,
    pub has_assert_instance_of: bool,
    pub has_thrown_by: bool,
    /// It writes `Assertions.assertEquals`, and imports no method.
    pub qualifies_assertions: bool,
    /// The methods that it imports from any version of JUnit. A second import of such a name would clash.
    pub imported_assertions: Vec<String>,
    pub mockito: MockitoStyle,
    /// The comments above a test's set-up and above its assertion, if most tests have such.
    pub section_comments: Option<[String; 2]>,
    pub is_public: bool,
    pub has_final_locals: bool,
    /// The class as a whole suppresses warnings of deprecation.
    pub ignores_deprecation: bool,
    pub names: NamePattern,
    /// If its tests have JUnit 5's `@DisplayName`.
    pub titles: Option<TitleForm>,
    /// Its tests have blank lines between their steps.
    pub has_blank_lines: bool,
    /// What a statement in a test may take of a line.
    pub width: usize,
    /// The suite ends a line with `+` more often than it starts one so. A linter may insist on either.
    pub has_trailing_plus: bool,
    /// The letters beyond ASCII that the module's tests write as they are.
    pub letters: BTreeSet<char>,
    /// The name of the class's own `TemporaryFolder` rule.
    pub folder_rule: Option<String>,
    pub groups: Vec<Group>,
    /// What a group takes of the `width`.
    pub indent: usize,
}

impl TestStyle {
    pub fn of(suite: &Suite, destination: &Destination, features: JavaFeatures) -> Self {
        let own = &destination.source.file;
        let has_tests = |file: &&TestFile| !file.tests().is_empty();
        let of_module: Vec<&TestFile> = suite.sources().map(|source| &source.file).filter(has_tests).collect();
        let files = if has_tests(&own) { vec![own] } else { of_module.clone() };
        let tests: Vec<&TestMethod> = files.iter().flat_map(|file| file.tests()).collect();
        let most =
            |holds: &dyn Fn(&TestMethod) -> bool| 2 * tests.iter().filter(|test| holds(test)).count() > tests.len();
        let most_import = |owner: &str| {
            let imports =
                |file: &&&TestFile| file.imports().iter().any(|import| import.is_static && import.owner() == owner);
            2 * files.iter().filter(imports).count() > files.len()
        };
        let library = if most_import("org.assertj.core.api.Assertions") {
            Assertions::AssertJ
        } else if most_import("com.google.common.truth.Truth") {
            Assertions::Truth
        } else {
            // A class that only expects exceptions or verifies mocks shows no library.
            let text = own.source().text();
            let has_checks = ["assertEquals(", "assertThat(", "assertTrue("].iter().any(|check| text.contains(check));
            HamcrestStyle::of(if has_checks { &files } else { &of_module })
                .map_or(Assertions::JUnit, Assertions::Hamcrest)
        };
        let assertions = destination.framework.assertions();
        let count = |code: &str| tests.iter().map(|test| test.source.matches(code).count()).sum::<usize>();
        let statements = tests.iter().take(TESTS_READ).flat_map(|test| test.statements());
        let are_final: Vec<bool> =
            statements.filter(|step| !step.declares.is_empty()).map(|step| step.source.starts_with("final ")).collect();
        let members = suite.lineage(&destination.source).enumerate().flat_map(|(level, source)| {
            source
                .file
                .members()
                .iter()
                .filter(move |member| member.kind == MemberKind::Field && (level == 0 || !member.is_private))
        });
        let imports_no_methods = imports_no_methods(suite);
        let is_namesake = |import: &Import| import.name() == last_name(assertions) && import.path != assertions;
        let mostly_qualifies = library == Assertions::JUnit
            && 2 * count(&format!("{}.assert", last_name(assertions)))
                > count(" assert") + count("\tassert") + count(".assert")
            && files.iter().any(|file| file.imports().iter().any(|import| import.path == assertions));
        Self {
            framework: destination.framework,
            library,
            has_lambdas: features.has_lambdas,
            has_assert_throws: features.has_lambdas && features.has_assert_throws,
            has_assert_instance_of: features.has_assert_instance_of,
            has_thrown_by: features.has_lambdas && features.has_thrown_by,
            qualifies_assertions: mostly_qualifies || (imports_no_methods && !own.imports().iter().any(is_namesake)),
            imported_assertions: (own.imports().iter())
                .filter(|import| {
                    import.is_static
                        && ["junit.framework.", "org.junit."].iter().any(|start| import.path.starts_with(start))
                })
                .filter(|_| destination.framework != Framework::TestNg)
                .map(|import| import.path.clone())
                .collect(),
            mockito: MockitoStyle {
                is_bdd: count(".willReturn(") > count(".thenReturn(") && count("given(") > 0,
                is_qualified: imports_no_methods
                    || 2 * (count("Mockito.when(") + count("Mockito.given(")) > count("when(") + count("given("),
            },
            section_comments: section_comments(&tests),
            is_public: destination.framework != Framework::Jupiter || most(&|test| test.is_public),
            has_final_locals: 2 * are_final.iter().filter(|is_final| **is_final).count() > are_final.len(),
            ignores_deprecation: own
                .source()
                .text()
                .lines()
                .any(|line| line.starts_with("@SuppressWarnings(") && line.contains("deprecation")),
            names: NamePattern::of(&tests.iter().map(|test| test.name.as_str()).collect::<Vec<_>>()),
            titles: TitleForm::of(&tests.iter().map(|test| test.source.as_str()).collect::<Vec<_>>())
                .filter(|_| destination.framework == Framework::Jupiter),
            has_blank_lines: most(&|test| test.source.lines().any(|line| line.trim().is_empty())),
            width: line_width(&tests, own.indent_width()) - 2 * own.indent_width(),
            has_trailing_plus: suite.has_trailing_plus,
            letters: (suite.sources().flat_map(|source| source.file.source().text().chars()))
                .filter(|letter| !letter.is_ascii() && letter.is_alphabetic())
                .collect(),
            folder_rule: members
                .filter(|member| member.source.contains("new TemporaryFolder("))
                .find_map(|member| member.names.first().cloned()),
            groups: own.groups(),
            indent: own.indent_width(),
        }
    }

    /// From `parse` and `throwsIOException`.
    pub fn name(&self, method: &str, result: &str) -> String {
        self.names.names(method, &Behaviour::of(result.to_owned())).remove(0)
    }

    /// The test's temporary folder, as a `File`. TestNG has none.
    pub fn folder(&self) -> Option<String> {
        match self.framework {
            Framework::Jupiter => Some("tempDir".to_owned()),
            Framework::JUnit4 => Some(format!("{}.getRoot()", self.folder_rule.as_deref().unwrap_or(FOLDER_RULE_NAME))),
            Framework::TestNg => None,
        }
    }
}

/// Whether the module's tests do without static imports, as some linters demand.
fn imports_no_methods(suite: &Suite) -> bool {
    let mut imports = suite.sources().flat_map(|source| source.file.imports());
    suite.sources().count() >= FILES_THAT_SHOW_A_RULE && imports.all(|import| !import.is_static)
}

/// The narrowest of the usual widths that the tests keep to.
fn line_width(tests: &[&TestMethod], indent: usize) -> usize {
    let lengths: Vec<usize> =
        tests.iter().flat_map(|test| test.source.lines()).map(|line| line.len() + indent).collect();
    match lengths.iter().max().copied().unwrap_or(0) {
        ..=80 if lengths.len() >= LINES_THAT_SHOW_A_LIMIT => 80,
        ..=100 => 100,
        _ => 120,
    }
}

/// `// Given` and `// When & Then`, or `// Arrange` and `// Act & Assert`, as the tests spell them.
fn section_comments(tests: &[&TestMethod]) -> Option<[String; 2]> {
    let comment_of = |test: &TestMethod, wanted: &[&str]| {
        let mut comments = test.source.lines().map(str::trim).filter(|line| line.starts_with("//"));
        let has_words = |comment: &&str| {
            let words: Vec<&str> =
                comment.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && *word != "and").collect();
            words.len() == wanted.len() && wanted.iter().zip(words).all(|(list, word)| is_among(list, word))
        };
        comments.find(has_words).map(str::to_owned)
    };
    let first = |wanted: &[&str]| tests.iter().find_map(|test| comment_of(test, wanted));
    if 2 * tests.iter().filter_map(|test| comment_of(test, &["arrange given"])).count() <= tests.len() {
        return None;
    }
    let joined =
        || Some(format!("{} & {}", first(&["act when"])?, first(&["assert then"])?.trim_start_matches(['/', ' '])));
    Some([first(&["arrange given"])?, first(&["act when", "assert then"]).or_else(joined)?])
}
