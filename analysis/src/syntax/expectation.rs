//! Telling an exceptional behaviour test (EBT) from any other, by the way it expects its exception.

use super::names::{call_chain, is_static_call};
use super::tree::{LoneMethod, Node};
use crate::words::{is_among, words_of};

/// The four patterns, in the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// `@Test(expected = X.class)`
    ExpectedAttribute,
    /// `assertThrows(X.class, ...)`, or AssertJ's `assertThatThrownBy` and its kin
    AssertThrows,
    /// `thrown.expect(X.class)`
    ExpectedRule,
    /// `try { ...; fail(); } catch (X e) { ... }`, or a `catch` that sets a variable for a later assertion
    TryFail,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expectation {
    pub pattern: Pattern,
    /// As written; the first alternative of a multi-catch. `None` if the test does not spell it out.
    pub exception: Option<String>,
}

/// A pattern's match.
pub(super) struct Match {
    /// `None` if the test does not name it.
    exception: Option<String>,
}

impl Match {
    const UNNAMED: Self = Self { exception: None };

    fn naming(exception: String) -> Self {
        Self { exception: Some(exception) }
    }
}

pub fn expectation(method: Node) -> Option<Expectation> {
    let body = method.field("body")?;
    let calls = || body.descendants().filter(|node| node.kind() == "method_invocation");
    let (pattern, exception) = if let Some(found) = expected_attribute(method) {
        (Pattern::ExpectedAttribute, found.exception)
    } else if let Some(found) = calls().find_map(assert_throws) {
        (Pattern::AssertThrows, found.exception)
    } else if let Some(found) = calls().filter_map(expected_rule).min_by_key(|found| found.exception.is_none()) {
        (Pattern::ExpectedRule, found.exception)
    } else {
        (Pattern::TryFail, body.descendants().flat_map(try_fails_in).next()?)
    };
    Some(Expectation { pattern, exception })
}

/// Whether a `catch` asserts something of what it has caught. Without a `fail()`, the test would pass if nothing were
/// thrown, so it follows no pattern. It is about that exception all the same.
pub fn asserts_on_caught(method: Node) -> bool {
    for catch in method.descendants().filter(|node| node.kind() == "catch_clause") {
        let (Some(parameter), Some(handler)) = (catch.part("catch_formal_parameter"), catch.field("body")) else {
            continue;
        };
        let uses_caught =
            |call: Node| call.descendants().any(|node| node.kind() == "identifier" && node.text() == parameter.name());
        // `assertNull(e)` is a way to fail.
        let is_assertion = |call: &Node| call.name().starts_with("assert") && call.name() != "assertNull";
        if handler.descendants().filter(|node| node.kind() == "method_invocation").filter(is_assertion).any(uses_caught)
        {
            return true;
        }
    }
    false
}

/// Whether it hands code to an assertion of the project's own, as in `assertException(X.class, () -> ...)`. That helper may lie
/// in any class, so it is known by its name and its arguments.
pub fn expects_through_helper(method: Node) -> bool {
    method.descendants().filter(|node| node.kind() == "method_invocation").any(|call| {
        let words = words_of(call.name());
        let has = |list: &str| words.iter().any(|word| is_among(list, word));
        let is_code = |argument: &Node| {
            matches!(argument.kind(), "lambda_expression" | "method_reference") || argument.part("class_body").is_some()
        };
        let names_exception =
            class_argument(call).is_some_and(|class| class.ends_with("Exception") || class.ends_with("Error"));
        words.first().is_some_and(|verb| is_among("assert check expect verify", verb))
            && (names_exception || has("exception fails thrown throws"))
            && !has("no not")
            && call.arguments().iter().any(is_code)
    })
}

/// Every exception that a test expects by name, as written.
pub fn expected_exceptions(method: &str) -> Vec<String> {
    let parsed = LoneMethod::parse(method);
    let Some(method) = parsed.as_ref().and_then(LoneMethod::method) else { return Vec::new() };
    let calls = method.descendants().filter(|node| node.kind() == "method_invocation");
    let asserted = calls.filter_map(|call| assert_throws(call).or_else(|| expected_rule(call)));
    let named = asserted.chain(expected_attribute(method)).map(|found| found.exception);
    named.chain(method.descendants().flat_map(try_fails_in)).flatten().collect()
}

fn class_literal(node: Node) -> Option<String> {
    if node.kind() == "class_literal" { node.parts().first().map(|named| named.compact_text()) } else { None }
}

fn class_argument(call: Node) -> Option<String> {
    call.arguments().into_iter().find_map(class_literal)
}

pub(super) fn expected_attribute(method: Node) -> Option<Match> {
    let test = method.annotations().into_iter().find(|annotation| annotation.simple_name() == "Test")?;
    let is_expected = |key: Node| matches!(key.text(), "expected" | "expectedExceptions");
    let pair = test.arguments().into_iter().find(|pair| pair.field("key").is_some_and(is_expected))?;
    let exception = pair.descendants().find_map(class_literal)?;
    // The attribute's default value.
    if exception != "None" && !exception.ends_with("Test.None") { Some(Match::naming(exception)) } else { None }
}

/// `outermost` ends a chain such as `assertThatThrownBy(...).isInstanceOf(X.class)`.
pub(super) fn assert_throws(outermost: Node) -> Option<Match> {
    let mut chain: Vec<Node> = call_chain(outermost).collect();
    let first = chain.pop()?;
    // What follows `cause()` describes another exception.
    let about_thrown = chain.iter().rev().take_while(|call| !call.name().to_lowercase().ends_with("cause"));
    let mut type_checks =
        about_thrown.filter(|call| call.name().starts_with("is") && call.name().contains("InstanceOf"));
    let checked = type_checks.find(|call| !call.name().starts_with("isNot")).and_then(|call| class_argument(*call));
    match first.name() {
        "assertThrows"
        | "assertThrowsExactly"
        | "expectThrows"
        | "assertThatExceptionOfType"
        | "thenExceptionOfType"
        | "catchThrowableOfType" => Some(Match { exception: class_argument(first) }),
        "assertThatThrownBy" | "thenThrownBy" | "catchThrowable" | "catchException" => {
            Some(Match { exception: checked })
        }
        "assertThatCode" | "thenCode" => checked.map(Match::naming),
        "assertThatNoException" | "thenNoException" => None,
        name => {
            let exception = name.strip_prefix("assertThat").or(name.strip_prefix("then"))?;
            let is_shortcut = exception.ends_with("Exception") && first.arguments().is_empty() && is_static_call(first);
            if is_shortcut { Some(Match::naming(exception.to_owned())) } else { None }
        }
    }
}

pub(super) fn expected_rule(call: Node) -> Option<Match> {
    let [argument] = call.arguments()[..] else { return None };
    call.field("object")?;
    match call.name() {
        "expect" if matches!(argument.name(), "instanceOf" | "isA") => class_argument(argument).map(Match::naming),
        "expect" => class_literal(argument).map(Match::naming),
        "expectMessage" | "expectCause" => Some(Match::UNNAMED),
        _ => None,
    }
}

/// Looks at the statements directly in `block`.
fn try_fails_in(block: Node) -> Vec<Option<String>> {
    let statements = block.parts();
    let caught = |(at, statement): (usize, &Node)| {
        if !matches!(statement.kind(), "try_statement" | "try_with_resources_statement") {
            return None;
        }
        let attempt = statement.field("body")?.parts();
        let acts_before = usize::from(statement.field("resources").is_none());
        let fails_inside = attempt.iter().skip(acts_before).any(|inner| fails(*inner));
        let fails_after = statements.get(at + 1).is_some_and(|next| fails(*next));
        let is_expected = |catch: &Node| {
            let handler = catch.field("body").map(Node::parts).unwrap_or_default();
            let leaves = handler.iter().any(|s| matches!(s.kind(), "return_statement" | "continue_statement"));
            let passes = !handler.iter().any(|inner| fails(*inner) || inner.kind() == "throw_statement");
            let is_asserted = handler.iter().any(|inner| sets_what_is_asserted(*inner, &statements[at + 1..]));
            passes && (fails_inside || (fails_after && leaves) || is_asserted)
        };
        let catch = statement.parts().into_iter().filter(|part| part.kind() == "catch_clause").find(is_expected)?;
        let types = catch.part("catch_formal_parameter")?.part("catch_type")?.parts();
        Some(types.first().map(|first| first.compact_text()))
    };
    statements.iter().enumerate().filter_map(caught).collect()
}

/// `caught = true;` or `seen = e;`, followed by `assertTrue(caught)` or `assertNotNull(seen)`.
fn sets_what_is_asserted(statement: Node, later: &[Node]) -> bool {
    let Some(assignment) = statement.part("assignment_expression") else { return false };
    let (Some(variable), Some(value)) = (assignment.field("left"), assignment.field("right")) else { return false };
    let assertion = match value.kind() {
        "true" => "assertTrue",
        "false" => "assertFalse",
        "identifier" => "assertNotNull",
        _ => return false,
    };
    let mut calls = later.iter().filter_map(|statement| statement.part("method_invocation"));
    calls.any(|call| call.name() == assertion && call.arguments().iter().any(|given| given.text() == variable.text()))
}

pub(super) fn fails(statement: Node) -> bool {
    let Some(&expression) = statement.parts().first() else { return false };
    match (statement.kind(), expression.kind()) {
        ("expression_statement", "method_invocation") => {
            matches!(expression.name(), "fail" | "failBecauseExceptionWasNotThrown" | "shouldHaveThrown")
                && is_static_call(expression)
        }
        ("throw_statement", "object_creation_expression") => {
            expression.field("type").is_some_and(|thrown| thrown.text().contains("Assertion"))
        }
        _ => false,
    }
}
