//! The top-level statements of a block, with what each needs and provides.

use super::editing::layout;
use super::names::{self, Role};
use super::tree::{LoneMethod, Node};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    /// Dedented, with line feeds, without comments.
    pub source: String,
    /// The variables and local classes that later statements can see.
    pub declares: Vec<String>,
    /// The unqualified names of variables, fields and types that it does not declare itself.
    pub uses: Vec<String>,
    /// The simple names of the methods that it calls and of the types that it instantiates.
    pub calls: Vec<String>,
    /// An expression and a semicolon.
    pub is_expression: bool,
    /// An `assert`, or a call of a static `assert...`, `fail` or `verify...` with whatever is chained to it.
    pub is_assertion: bool,
}

/// Reads the contents of a block, without its braces. `None` on a syntax error.
pub fn parse_statements(source: &str) -> Option<Vec<Statement>> {
    let parsed = LoneMethod::parse(&format!("void block() {{\n{source}\n}}"))?;
    parsed.method().map(statements_of)
}

pub fn statements_of(method: Node) -> Vec<Statement> {
    method.field("body").map(Node::parts).unwrap_or_default().into_iter().map(read).collect()
}

pub(super) fn read(statement: Node) -> Statement {
    let is_expression = statement.kind() == "expression_statement";
    let first_call = statement.parts().first().and_then(|expression| names::call_chain(*expression).last());
    let used = names::free_references(statement).into_iter().filter(|reference| reference.role != Role::Method);
    Statement {
        source: layout::excerpt(statement, layout::comments(statement)),
        declares: if statement.is_type_declaration() {
            vec![statement.name().into()]
        } else {
            statement.variable_names()
        },
        uses: names::distinct(used.map(|reference| reference.name.to_owned())),
        calls: names::calls(statement),
        is_expression,
        is_assertion: statement.kind() == "assert_statement" || (is_expression && first_call.is_some_and(asserts)),
    }
}

/// The code under test may have a `verify` of its own, as in `Signatures.verify(data)`.
fn asserts(call: Node) -> bool {
    let name = call.name();
    let on_mocks = call.field("object").is_none_or(|receiver| receiver.text().contains("Mock"));
    names::is_static_call(call)
        && (name.starts_with("assert") || name == "fail" || (name.starts_with("verify") && on_mocks))
}
