//! Takes the assertions off an EBT. What is left of each way in which it expects an exception is a
//! *case*: plain statements that should end by throwing. Whether they still do is for the JVM to say.

use super::expectation::{assert_throws, expected_attribute, expected_rule, fails};
use super::names::call_chain;
use super::statements::{Statement, read};
use super::tree::{LoneMethod, Node};
use crate::words::mentions;

/// The cases of a test method, in source order. Those inside a loop or a branch are not found.
pub fn throwing_cases(method: &str) -> Vec<String> {
    let parsed = LoneMethod::parse(method);
    let Some(method) = parsed.as_ref().and_then(LoneMethod::method) else { return Vec::new() };
    let (mut setup, mut cases) = (Vec::new(), Vec::new());
    let mut ends_by_throwing = expected_attribute(method).is_some();
    for statement in method.field("body").map(Node::parts).unwrap_or_default() {
        let calls = || statement.descendants().filter(|node| node.kind() == "method_invocation");
        if let Some(attempt) = asserted(statement).or_else(|| tried(statement)) {
            cases.push(joined(&setup, attempt));
        } else if calls().any(|call| expected_rule(call).is_some()) {
            ends_by_throwing = true;
        } else if calls().all(|call| assert_throws(call).is_none()) {
            setup.extend(Some(read(statement)).filter(|step| !step.is_assertion));
        }
    }
    if let Some(last) = setup.pop()
        && ends_by_throwing
    {
        cases.push(joined(&setup, vec![last.source]));
    }
    cases
}

/// The code that `assertThrows` or its like is given to run.
fn asserted(statement: Node) -> Option<Vec<String>> {
    if !matches!(statement.kind(), "expression_statement" | "local_variable_declaration") {
        return None;
    }
    let assertion =
        statement.descendants().find(|node| node.kind() == "method_invocation" && assert_throws(*node).is_some())?;
    let is_code = |node: &Node| matches!(node.kind(), "lambda_expression" | "method_reference");
    let chain: Vec<Node> = call_chain(assertion).collect();
    let code = chain.into_iter().rev().flat_map(Node::arguments).find(is_code)?;
    Some(match code.field("body") {
        Some(block) if block.kind() == "block" => unasserted(block.parts()),
        Some(expression) => vec![format!("{};", read(expression).source)],
        None => match code.text().rsplit_once("::")? {
            (class, "new") => vec![format!("new {class}();")],
            (receiver, name) => vec![format!("{receiver}.{name}();")],
        },
    })
}

/// What a `try` does before it calls `fail`.
fn tried(statement: Node) -> Option<Vec<String>> {
    if statement.kind() != "try_statement" {
        return None;
    }
    let attempt = statement.field("body")?.parts();
    let end = attempt.iter().position(|inner| fails(*inner)).filter(|end| *end > 0)?;
    Some(unasserted(attempt[..end].to_vec()))
}

/// The last statement stays even if it is an assertion, since the call that throws is then inside it.
fn unasserted(statements: Vec<Node>) -> Vec<String> {
    let last = statements.len().saturating_sub(1);
    let kept = statements.into_iter().map(read).enumerate().filter(|(at, step)| *at == last || !step.is_assertion);
    kept.map(|(_, step)| step.source).collect()
}

/// Leaves out the variables that only assertions or other cases used.
fn joined(setup: &[Statement], mut lines: Vec<String>) -> String {
    for step in setup.iter().rev() {
        let is_used = |name: &String| lines.iter().any(|line| mentions(line, name));
        if step.declares.is_empty() || step.declares.iter().any(is_used) {
            lines.insert(0, step.source.clone());
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(body: &str) -> Vec<String> {
        throwing_cases(&format!("@Test void t() {{\n{body}\n}}"))
    }

    #[test]
    fn every_way_to_expect_an_exception_gives_the_same_case() {
        let set_up = "Cart cart = new Cart(); // empty\nString text = \"x\";\nassertEquals(0, cart.size());";
        for expectation in [
            "assertThrows(X.class, () -> cart.pay());",
            "X e = assertThrows(X.class, () -> { cart.pay(); }, () -> \"why\");\nassertEquals(text, e.getMessage());",
            "assertEquals(text, Assertions.assertThrows(X.class, cart::pay).getMessage());",
            "assertThatThrownBy(() -> cart.pay()).isInstanceOf(X.class).satisfies(e -> check(e));",
            "assertThatExceptionOfType(X.class).isThrownBy(cart::pay);",
            "try { cart.pay(); fail(); } catch (X e) { assertEquals(text, e.getMessage()); }",
            "thrown.expect(X.class);\nthrown.expectMessage(text);\ncart.pay();",
        ] {
            assert_eq!(
                cases(&format!("{set_up}\n{expectation}")),
                ["Cart cart = new Cart();\ncart.pay();"],
                "{expectation}"
            );
        }
        assert_eq!(throwing_cases("@Test(expected = X.class) public void t() { a(); b(); }"), ["a();\nb();"]);
    }

    #[test]
    fn each_expectation_gets_the_set_up_before_it() {
        let body = "int n = 1;\nassertThrows(X.class, () -> f(n));\nclose();\nassertThrows(X.class, Cart::new);";
        assert_eq!(cases(body), ["int n = 1;\nf(n);", "close();\nnew Cart();"]);
        assert!(cases("f();").is_empty() && cases("for (;;) assertThrows(X.class, () -> f());").is_empty());
        assert!(cases("assertThrows(X.class, () -> f(").is_empty());
    }
}
