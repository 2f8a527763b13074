//! The inline tests of a file, and the statement that each belongs to.

use super::{INLINE_CLASS, INLINE_GUARD, InlineFile, is_block, tail};
use std::ops::Range;
use throwline_analysis::syntax::tree::{Node, last_segment};

type Span = Range<usize>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InlineTest {
    pub span: Span,
    /// From `itest("name", line)`.
    pub name: Option<String>,
    /// Where its statement starts.
    pub statement: usize,
    /// It tests the condition of that statement, which is an `if`.
    pub is_condition: bool,
    pub givens: Vec<Arguments>,
    pub checks: Vec<InlineCheck>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arguments {
    pub subject: Span,
    pub value: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum InlineCheck {
    Equal(Arguments),
    Is(Span, bool),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Malformed {
    pub offset: usize,
    /// With the remedy.
    pub problem: String,
}

fn malformed(node: Node, problem: &str) -> Malformed {
    Malformed { offset: node.range().start, problem: problem.to_owned() }
}

impl InlineFile {
    /// In source order.
    pub fn tests(&self) -> Result<Vec<InlineTest>, Malformed> {
        let holders = self.holders()?;
        let mut tests = Vec::new();
        for holder in &holders {
            for chain in chains(*holder).unwrap_or_default() {
                tests.push(read(chain, *holder)?);
            }
        }
        Ok(tests)
    }

    /// The statements that are inline tests, or guards around nothing else.
    pub(super) fn holders(&self) -> Result<Vec<Node<'_>>, Malformed> {
        let mut holders: Vec<Node> = Vec::new();
        if !Self::may_have_tests(self.source.text()) {
            return Ok(holders);
        }
        for visit in self.root().visits() {
            let node = visit.node;
            if holders.last().is_some_and(|last| last.range().contains(&node.range().start)) {
                continue;
            } else if is_block(visit.parent) && !node.has_error() && chains(node).is_some() {
                holders.push(node);
            } else if node.kind() == "identifier" && node.text() == "itest" && is_stray(node, visit.parent) {
                let broken = std::iter::successors(Some(node), |inner| inner.parent()).take_while(|up| !is_block(*up));
                return Err(match broken.last().and_then(Node::first_error) {
                    Some(error) => malformed(error, "this inline test is not valid Java; mend it or delete it"),
                    None => malformed(node, "an inline test must be a statement of its own in a block; move it there"),
                });
            }
        }
        Ok(holders)
    }
}

fn is_stray(name: Node, parent: Node) -> bool {
    is_opening(parent) || (parent.kind() == "ERROR" && name.source[name.range().end..].starts_with('('))
}

fn is_opening(call: Node) -> bool {
    let is_of_library = call.field("object").is_none_or(|owner| last_segment(owner.text()) == INLINE_CLASS);
    call.kind() == "method_invocation" && call.name() == "itest" && is_of_library
}

/// The calls of a chain, from `itest()` on.
fn links(statement: Node) -> Option<Vec<Node>> {
    let last = match statement.parts().pop() {
        Some(found) if statement.kind() == "expression_statement" => Some(found),
        _ => None,
    };
    let calls = std::iter::successors(last, |call| call.field("object"));
    let mut links: Vec<Node> = calls.take_while(|call| call.kind() == "method_invocation").collect();
    links.reverse();
    if links.first().is_some_and(|first| is_opening(*first)) { Some(links) } else { None }
}

/// `None` unless the statement is a test, or a guard with only tests in it.
fn chains(statement: Node) -> Option<Vec<Node>> {
    if statement.kind() != "if_statement" {
        return links(statement).map(|_| vec![statement]);
    }
    let condition = statement.field("condition")?.parts().pop()?;
    let is_constant = matches!(condition.kind(), "identifier" | "field_access" | "false");
    let (name, body) = (last_segment(condition.text()), statement.field("consequence")?);
    let inside = if body.kind() == "block" { body.parts() } else { vec![body] };
    let is_guard = is_constant && (name == INLINE_GUARD || (name == "false" && !inside.is_empty()));
    if is_guard && statement.field("alternative").is_none() && inside.iter().all(|one| links(*one).is_some()) {
        Some(inside)
    } else {
        None
    }
}

fn read(chain: Node, holder: Node) -> Result<InlineTest, Malformed> {
    let links = links(chain).unwrap_or_default();
    let (mut givens, mut checks) = (Vec::new(), Vec::new());
    for link in &links[1..] {
        let (name, at) = (link.name(), link.field("name").unwrap_or(*link));
        let arguments: Vec<Span> = link.arguments().into_iter().map(Node::range).collect();
        let pair = |subject: &Span, value: &Span| Arguments { subject: subject.clone(), value: value.clone() };
        match (name, &arguments[..]) {
            ("given", [..]) if !checks.is_empty() => return Err(malformed(at, "given must come before the checks")),
            ("given", [subject, value]) if is_giveable(link.arguments()[0]) => givens.push(pair(subject, value)),
            ("given", [_, _]) => {
                return Err(malformed(link.arguments()[0], "given takes the variable first, and then its value"));
            }
            ("checkEq", [subject, value]) => checks.push(InlineCheck::Equal(pair(subject, value))),
            ("checkTrue" | "checkFalse", [subject]) => {
                checks.push(InlineCheck::Is(subject.clone(), name == "checkTrue"))
            }
            ("given" | "checkEq", _) => return Err(malformed(at, &format!("{name} takes a variable and a value"))),
            ("checkTrue" | "checkFalse", _) => return Err(malformed(at, &format!("{name} takes one condition"))),
            _ => return Err(malformed(at, &format!("{name} is unknown; use given, checkEq, checkTrue or checkFalse"))),
        }
    }
    if checks.is_empty() {
        return Err(malformed(chain, "this inline test checks nothing; add checkEq, checkTrue or checkFalse"));
    }
    let (statement, is_condition) = statement_of(chain, holder)?;
    let name = links[0].arguments().into_iter().find(|argument| argument.kind() == "string_literal");
    let name = name.map(|literal| literal.text().trim_matches('"').to_owned());
    Ok(InlineTest { span: chain.range(), name, statement: statement.range().start, is_condition, givens, checks })
}

fn is_giveable(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "this" | "field_access" | "array_access")
        || (node.kind() == "method_invocation" && node.arguments().is_empty())
}

fn is_group(call: Node) -> bool {
    let is_of_library = call.field("object").is_none_or(|owner| last_segment(owner.text()) == INLINE_CLASS);
    call.kind() == "method_invocation" && call.name() == "group" && call.arguments().is_empty() && is_of_library
}

fn statement_of<'a>(chain: Node<'a>, holder: Node<'a>) -> Result<(Node<'a>, bool), Malformed> {
    let block = holder.parent().unwrap_or(holder);
    let earlier = block.parts().into_iter().take_while(|node| node.range().start < holder.range().start);
    let previous = earlier.filter(|node| node.kind() != "switch_label" && chains(*node).is_none()).last();
    let group = chain.descendants().find(|node| is_group(*node));
    let Some(previous) = previous else {
        let around = block.parent().filter(|around| around.kind() == "if_statement" && chains(*around).is_none());
        return around.map(|around| (around, true)).ok_or_else(|| {
            malformed(chain, "no statement comes before this inline test; put it right after the one that it tests")
        });
    };
    let last = std::iter::successors(Some(previous), |node| tail(*node)).last().unwrap_or(previous);
    match group {
        Some(_) if previous.kind() == "if_statement" => Ok((previous, true)),
        Some(call) => {
            Err(malformed(call, "group() stands for the condition of an if; put the test first in its block"))
        }
        None if matches!(last.kind(), "expression_statement" | "local_variable_declaration") => Ok((last, false)),
        None => {
            Err(malformed(chain, "an inline test must follow an assignment, a call or a declaration; move it there"))
        }
    }
}
