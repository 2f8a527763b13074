//! The properties that a call reads from the objects that it is given.

use throwline_analysis::words::decapitalized;
use throwline_core::body::{Body, Expression, Form, Node, Statement};
use throwline_core::index::{Index, MethodId, MethodKind, ThrowId};
use throwline_core::java::{Type, UnaryOperator};

const MAX_METHODS: usize = 20;
/// A longer method of another class reads more than a throw is likely to depend on.
const MAX_LINES_OF_QUESTION: u32 = 5;

pub struct PropertyRead {
    /// The class whose getter is called.
    pub owner: Type,
    pub name: String,
    /// A condition or an exception's message reads it. Any other is only copied or passed on.
    pub is_checked: bool,
}

/// `methods`, then those that they call: in their own files, or without arguments, as `card.isActive()`.
pub fn with_callees(mut methods: Vec<MethodId>, index: &Index) -> Vec<MethodId> {
    let mut next = 0;
    while let Some(method) = methods.get(next).copied().filter(|_| next < MAX_METHODS) {
        next += 1;
        for call in &index.method(method).calls {
            let callee = index.method(call.callee);
            let is_question = callee.parameters.is_empty()
                && callee.kind == MethodKind::Method
                && callee.end_line - callee.start_line <= MAX_LINES_OF_QUESTION;
            let is_near = index.owner(call.callee).file == index.owner(method).file;
            if (is_near || is_question) && !methods.contains(&call.callee) {
                methods.push(call.callee);
            }
        }
    }
    methods
}

/// Those that the condition of the `if` around the throw reads, in a run that skips so many of its tests.
pub fn properties_tested(method: MethodId, id: ThrowId, tests_skipped: usize, index: &Index) -> Vec<PropertyRead> {
    let mut reads = Vec::new();
    let Some(body) = &index.method(method).body else { return reads };
    let is_the_throw = |node: &Node| matches!(node, Node::Statement(Statement::Throw(throw)) if throw.site == Some(id));
    // The walk comes to the innermost `if` last.
    for node in Node::Statement(&body.code).all() {
        if let Node::Statement(Statement::If { condition, then, .. }) = node
            && Node::Statement(then).all().into_iter().any(|inner| is_the_throw(&inner))
        {
            let mut tests = tests_of(condition);
            tests.truncate(tests.len().saturating_sub(tests_skipped).max(1));
            reads = tests.into_iter().flat_map(|test| reads_behind(test, body, index)).collect();
        }
    }
    reads
}

/// What a test reads itself, what the locals in it were given, and what the short questions in it read, as `hasStock(n)` does.
fn reads_behind(test: &Expression, body: &Body, index: &Index) -> Vec<PropertyRead> {
    let mut reads = reads_in(Node::Expression(test));
    for part in Node::Expression(test).all() {
        let Node::Expression(Expression { form, ty, .. }) = part else { continue };
        match form {
            Form::Local(local) if ty.unboxed() != *ty || !ty.is_reference() => {
                for node in Node::Statement(&body.code).all() {
                    if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
                        && matches!(assign.target.form, Form::Local(target) if target == *local)
                    {
                        reads.extend(read_by(Node::Expression(&assign.value)));
                    }
                }
            }
            Form::Call(call) if *ty == Type::Boolean => {
                let question = call.callee.map(|id| index.method(id));
                let question = question.filter(|method| method.end_line - method.start_line <= MAX_LINES_OF_QUESTION);
                for body in question.iter().filter_map(|method| method.body.as_ref()) {
                    reads.extend(reads_in(Node::Statement(&body.code)));
                }
            }
            _ => {}
        }
    }
    reads
}

/// What `&&` and `||` join.
fn tests_of(condition: &Expression) -> Vec<&Expression> {
    match &condition.form {
        Form::And(left, right) | Form::Or(left, right) => [tests_of(left), tests_of(right)].concat(),
        Form::Unary(UnaryOperator::Not, inner) => tests_of(inner),
        _ => vec![condition],
    }
}

/// In the order of their source. What a message reads counts too, or it would say "null".
pub fn properties_read(methods: &[MethodId], index: &Index) -> Vec<PropertyRead> {
    let mut reads = Vec::new();
    for body in methods.iter().filter_map(|method| index.method(*method).body.as_ref()) {
        let mut checked = Vec::new();
        for node in Node::Statement(&body.code).all() {
            match node {
                Node::Statement(Statement::If { condition, .. }) => {
                    checked.extend(reads_in(Node::Expression(condition)))
                }
                // A question such as `isActive()` is a part of its caller's condition.
                Node::Statement(Statement::Return(Some(answer))) if answer.ty == Type::Boolean => {
                    checked.extend(reads_in(node));
                }
                Node::Statement(Statement::Throw(_)) => checked.extend(reads_in(node)),
                _ => {}
            }
        }
        for read in reads_in(Node::Statement(&body.code)) {
            let is_checked = checked.iter().any(|other| (&other.owner, &other.name) == (&read.owner, &read.name));
            reads.push(PropertyRead { is_checked, ..read });
        }
    }
    reads
}

fn reads_in(code: Node) -> Vec<PropertyRead> {
    // The walk goes from the end of the code to its start.
    code.all().into_iter().rev().filter_map(read_by).collect()
}

fn read_by(node: Node) -> Option<PropertyRead> {
    match node {
        Node::Expression(Expression { form: Form::Call(call), .. })
            if call.receiver.is_some() && call.arguments.is_empty() =>
        {
            let property = call.name.strip_prefix("get").or(call.name.strip_prefix("is"))?;
            Some(PropertyRead { owner: call.owner.clone(), name: decapitalized(property), is_checked: false })
        }
        Node::Expression(Expression { form: Form::Field { object: Some(_), field }, .. }) => {
            Some(PropertyRead { owner: field.owner.clone(), name: field.name.clone(), is_checked: false })
        }
        _ => None,
    }
}
