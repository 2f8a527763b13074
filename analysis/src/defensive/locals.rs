//! How a method sets and uses its local variables.

use throwline_core::body::{Body, Expression, Form, LocalId, Node, Statement};

pub(super) fn is_local(expression: &Expression, local: LocalId) -> bool {
    matches!(expression.form, Form::Local(other) if other == local)
}

/// How often `code` reads or sets the local.
pub(super) fn mentions(code: &Statement, local: LocalId) -> usize {
    let nodes = Node::Statement(code).all();
    nodes.iter().filter(|node| matches!(node, Node::Expression(expression) if is_local(expression, local))).count()
}

pub(super) fn assignments(body: &Body, local: LocalId) -> usize {
    let mut count = 0;
    for node in Node::Statement(&body.code).all() {
        if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
            && is_local(&assign.target, local)
        {
            count += 1;
        }
    }
    count
}

/// The value of a local that is set once, before all its uses.
pub(super) fn only_value(body: &Body, local: LocalId) -> Option<&Expression> {
    if assignments(body, local) != 1 {
        return None;
    }
    for node in Node::Statement(&body.code).all() {
        let Node::Statement(block) = node else { continue };
        let statements = block.in_sequence();
        for (position, statement) in statements.iter().enumerate() {
            if let Statement::Evaluate(evaluated) = statement
                && let Form::Assign(assign) = &evaluated.form
                && is_local(&assign.target, local)
                && assign.operator.is_none()
            {
                let later: usize = statements[position + 1..].iter().map(|later| mentions(later, local)).sum();
                return if later + 1 == mentions(&body.code, local) { Some(&assign.value) } else { None };
            }
        }
    }
    None
}
