//! One test method.

use super::expectation::{Expectation, asserts_on_caught, expectation, expects_through_helper};
use super::names;
use super::statements::{Statement, statements_of};
use super::tree::{LoneMethod, Node};
use crate::syntax::editing::layout;

/// Annotations whose methods JUnit runs many times, or with arguments.
const REPEATING: [&str; 6] =
    ["CartesianTest", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestMethod {
    pub name: String,
    /// The binary name: `a.b.OuterTest$Inner`.
    pub class: String,
    /// Where `source` begins, counted from 1.
    pub line: u32,
    /// Dedented, with annotations and line feeds, without Javadoc.
    pub source: String,
    pub is_public: bool,
    /// It has parameters, or is a `@ParameterizedTest` or the like.
    pub is_parameterized: bool,
    /// By an annotation of its own or of a class around it.
    pub is_disabled: bool,
    /// Present if the test is an EBT.
    pub expectation: Option<Expectation>,
    /// It is about an exception, but follows none of the patterns.
    pub expects_loosely: bool,
    /// The simple names of the methods that it calls and of the types that it instantiates.
    pub calls: Vec<String>,
}

/// Reads a source that is exactly one well-formed method, annotated or not. Its `class` is empty.
pub fn parse_test_method(source: &str) -> Option<TestMethod> {
    let parsed = LoneMethod::parse(source)?;
    let test = TestMethod::read(parsed.method()?, "", false);
    Some(TestMethod { line: test.line - 1, ..test })
}

impl TestMethod {
    pub(super) fn read(method: Node, class: &str, in_disabled_class: bool) -> Self {
        let repeats = method.annotations().iter().any(|annotation| REPEATING.contains(&annotation.simple_name()));
        Self {
            name: method.name().to_owned(),
            class: class.to_owned(),
            line: method.line(),
            source: layout::excerpt(method, Vec::new()),
            is_public: method.has_modifier("public"),
            is_parameterized: repeats || has_parameters(method),
            is_disabled: in_disabled_class || is_disabled(method),
            expectation: expectation(method),
            expects_loosely: asserts_on_caught(method) || expects_through_helper(method),
            calls: method.field("body").map(names::calls).unwrap_or_default(),
        }
    }

    /// The top-level statements of the body; none if it has a syntax error.
    pub fn statements(&self) -> Vec<Statement> {
        LoneMethod::parse(&self.source).and_then(|parsed| parsed.method().map(statements_of)).unwrap_or_default()
    }
}

/// The annotation that makes `method` a test.
pub fn test_annotation(method: Node) -> Option<Node> {
    let marks_test =
        |annotation: &Node| annotation.simple_name() == "Test" || REPEATING.contains(&annotation.simple_name());
    method.annotations().into_iter().find(marks_test)
}

/// Whether JUnit 3 would run `method` in a `TestCase`.
pub fn is_named_like_a_test(method: Node) -> bool {
    let is_void = method.field("type").is_some_and(|returned| returned.kind() == "void_type");
    method.name().starts_with("test") && is_void && method.has_modifier("public") && !has_parameters(method)
}

pub fn is_disabled(declaration: Node) -> bool {
    declaration.annotations().iter().any(|annotation| matches!(annotation.simple_name(), "Disabled" | "Ignore"))
}

fn has_parameters(method: Node) -> bool {
    method.field("parameters").is_some_and(|parameters| !parameters.parts().is_empty())
}
