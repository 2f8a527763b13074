//! The statements around a `throw` in its method.

use throwline_core::body::{Body, Node, Statement};
use throwline_core::index::{Index, MethodId, ThrowId};

pub struct Enclosing<'a> {
    pub method: MethodId,
    pub body: &'a Body,
    /// From the `throw` statement itself outwards, to the method's whole code.
    pub statements: Vec<&'a Statement>,
}

impl<'a> Enclosing<'a> {
    /// `None` if the target is no `throw` statement, or its method's body was not exported.
    pub fn of(index: &'a Index, id: ThrowId) -> Option<Self> {
        let method = index.throw(id).method;
        let body = index.method(method).body.as_ref()?;
        let is_target =
            |node: &Node| matches!(node, Node::Statement(Statement::Throw(throw)) if throw.site == Some(id));
        let mut statements = Vec::new();
        Node::Statement(&body.code).walk(&mut |node| {
            let holds_target = node.all().iter().any(is_target);
            if holds_target && let Node::Statement(statement) = node {
                statements.push(statement);
            }
            holds_target
        });
        statements.reverse();
        if statements.is_empty() { None } else { Some(Self { method, body, statements }) }
    }

    /// Whether the throw is `statement`, or is within it.
    pub fn is_within(&self, statement: &Statement) -> bool {
        self.statements.iter().any(|around| std::ptr::eq(*around, statement))
    }
}
