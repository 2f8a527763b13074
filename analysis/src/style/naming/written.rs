//! The reason for a throw as its author wrote it. A guard is worked out for the solver: it has lost the names of
//! locals and of small methods, and those are the words that a person would name a test with.

use super::comparison::is_fixed;
use throwline_core::body::{Body, Call, Catch, Dispatch, Expression, Form, LocalId, Node, Statement};
use throwline_core::index::{Index, RaisingCondition, TargetKind, ThrowId};
use throwline_core::java::{Operator, Type, UnaryOperator};
use throwline_core::term::{Kind, Opaque, Term};

/// How many locals deep a value is followed.
const MAX_DEPTH: usize = 3;

pub enum Reason<'a> {
    /// The condition of the `if` around the throw, or what an `Optional` must hold.
    Condition(Term),
    /// The value is none of those that a `switch` or a chain of `if`s has a branch for.
    NoCase(Term),
    /// Likewise its class.
    NoCaseForClass(Term),
    /// It ends a method whose earlier checks all throw. To have passed those is no reason.
    AfterChecks,
    /// The handler that holds the throw, and the block whose failure it handles.
    Failure(&'a Catch, &'a Statement),
}

pub fn reason(index: &Index, id: ThrowId) -> Option<Reason<'_>> {
    let throw = index.throw(id);
    let method = index.method(throw.method);
    let body = method.body.as_ref()?;
    let reader = Reader { body, parameters: method.parameters.len() };
    match &throw.kind {
        TargetKind::Throw => reader.reason_for(id),
        TargetKind::Call(raising) if raising.condition == RaisingCondition::ReceiverIsEmpty => {
            let mut calls = calls_in(&body.code);
            calls.retain(|call| call.line == throw.line && call.name == raising.name);
            let [call] = calls[..] else { return None };
            let receiver = Some(reader.named_after_result(call, reader.term(call.receiver.as_ref()?, 0)));
            Some(asked(call, receiver, "isEmpty"))
        }
        _ => None,
    }
}

/// The side of `a || b` that held in a run which skipped so many of its tests. `None` for any other condition.
pub fn side_that_held(condition: &Term, tests_skipped: usize) -> Option<&Term> {
    let Kind::Or(sides) = condition.kind() else { return None };
    let mut later_tests = 0;
    for side in sides.iter().rev() {
        if tests_skipped < later_tests + tests_in(side) {
            return side_that_held(side, tests_skipped - later_tests).or(Some(side));
        }
        later_tests += tests_in(side);
    }
    None
}

/// javac makes one jump of each.
fn tests_in(condition: &Term) -> usize {
    match condition.kind() {
        Kind::And(parts) | Kind::Or(parts) => parts.iter().map(tests_in).sum(),
        Kind::Unary(UnaryOperator::Not, inner) => tests_in(inner),
        _ => 1,
    }
}

/// That an `Optional` says yes to `question`. `call` is another of its methods.
fn asked(call: &Call, receiver: Option<Term>, question: &str) -> Reason<'static> {
    let kind = Kind::Call { owner: call.owner.clone(), name: question.into(), receiver, arguments: Vec::new() };
    Reason::Condition(Term::new(Type::Boolean, kind))
}

pub fn calls_in(code: &Statement) -> Vec<&Call> {
    let mut calls = Vec::new();
    Node::Statement(code).walk(&mut |node| {
        if let Node::Expression(Expression { form: Form::Call(call), .. }) = node {
            calls.push(&**call);
        }
        true
    });
    calls
}

pub fn has_statement(code: &Statement, is_it: fn(&Statement) -> bool) -> bool {
    let mut is_found = false;
    Node::Statement(code).walk(&mut |node| {
        is_found |= matches!(node, Node::Statement(statement) if is_it(statement));
        !is_found
    });
    is_found
}

/// Whether `code` always ends in the throw. If it can leave earlier, entering it is only a part of the reason.
fn leads_to(code: &Statement, id: ThrowId) -> bool {
    let leaves = |one: &Statement| matches!(one, Statement::Return(_) | Statement::Break(_) | Statement::Throw(_));
    match code {
        Statement::Throw(throw) => throw.site == Some(id),
        Statement::Block(statements) => {
            statements.iter().find(|one| has_statement(one, leaves)).is_some_and(|first| leads_to(first, id))
        }
        _ => false,
    }
}

/// The `else` branch of the `if` that ends this code, if its other branch throws.
fn last_choice_of_throws(code: &Statement) -> Option<&Statement> {
    match code {
        Statement::Block(statements) => last_choice_of_throws(statements.last()?),
        Statement::If { then, otherwise, .. } if has_statement(then, |one| matches!(one, Statement::Throw(_))) => {
            Some(otherwise)
        }
        _ => None,
    }
}

fn ends_in_return(code: &Statement) -> bool {
    match code {
        Statement::Block(statements) => statements.last().is_some_and(ends_in_return),
        other => matches!(other, Statement::Return(_)),
    }
}

/// For conditions that all fail, if they test one value throughout.
fn no_case(conditions: &[Term]) -> Option<Reason<'static>> {
    let value = tested_value(conditions.first()?)?;
    if conditions.iter().any(|condition| tested_value(condition) != Some(value)) {
        return None;
    }
    let tests_class = matches!(conditions[0].kind(), Kind::InstanceOf(..));
    Some(if tests_class { Reason::NoCaseForClass(value.clone()) } else { Reason::NoCase(value.clone()) })
}

/// What a condition compares with a constant, or tests the class of.
fn tested_value(condition: &Term) -> Option<&Term> {
    let sides = match condition.kind() {
        Kind::InstanceOf(value, _) => return Some(value),
        Kind::Binary(Operator::Equal, left, right) => [left, right],
        Kind::Call { name, receiver: Some(left), arguments, .. } if name.starts_with("equals") => {
            [left, arguments.first()?]
        }
        _ => return None,
    };
    match sides.map(is_fixed) {
        [false, true] => Some(sides[0]),
        [true, false] => Some(sides[1]),
        _ => None,
    }
}

struct Reader<'a> {
    body: &'a Body,
    parameters: usize,
}

impl<'a> Reader<'a> {
    fn reason_for(&self, id: ThrowId) -> Option<Reason<'a>> {
        let mut reason = None;
        let mut else_branches: Vec<&Statement> = Vec::new();
        Node::Statement(&self.body.code).walk(&mut |node| {
            match node {
                // The walk goes on past the statement that holds the throw.
                _ if reason.is_some() => {}
                Node::Statement(statement @ Statement::If { condition, then, otherwise }) => {
                    // The last `else` of a chain has all the chain's conditions for its reason.
                    let is_in_chain = else_branches.iter().any(|branch| std::ptr::eq(*branch, statement));
                    else_branches.push(otherwise);
                    if leads_to(then, id) {
                        reason = Some(Reason::Condition(self.term(condition, 0)));
                    } else if let Some(choice) = last_choice_of_throws(then)
                        && leads_to(choice, id)
                    {
                        // The inner `if` only picks out a special case of this fault.
                        reason = Some(Reason::Condition(self.term(condition, 0)));
                    } else if leads_to(otherwise, id) && !is_in_chain {
                        let negated = Kind::Unary(UnaryOperator::Not, self.term(condition, 0));
                        reason = Some(Reason::Condition(Term::new(Type::Boolean, negated)));
                    } else if !is_in_chain {
                        reason = self.end_of_chain(statement, id);
                    }
                }
                Node::Statement(Statement::Block(statements)) => {
                    reason = self.default_of_switch(statements, id).or_else(|| self.after_last_if(statements, id));
                }
                Node::Statement(Statement::Try(attempt)) => {
                    if let Some(catch) = attempt.catches.iter().find(|catch| leads_to(&catch.body, id)) {
                        reason = Some(Reason::Failure(catch, &attempt.body));
                    }
                }
                Node::Expression(Expression { form: Form::Call(call), .. }) if call.name == "ifPresent" => {
                    if let [Expression { form: Form::Lambda(action), .. }] = &call.arguments[..]
                        && leads_to(&action.body, id)
                    {
                        let receiver = call.receiver.as_ref().map(|optional| self.term(optional, 0));
                        reason = Some(asked(call, receiver, "isPresent"));
                    }
                }
                _ => {}
            }
            reason.is_none()
        });
        reason
    }

    /// For a throw in the last `else` of a chain that tests one value throughout.
    fn end_of_chain(&self, mut link: &Statement, id: ThrowId) -> Option<Reason<'a>> {
        let mut conditions = Vec::new();
        while let Statement::If { condition, otherwise, .. } = link {
            conditions.push(self.term(condition, 0));
            link = otherwise;
        }
        if leads_to(link, id) { no_case(&conditions) } else { None }
    }

    /// For a throw that follows the method's `if`s with a `return`, or a check that throws.
    fn after_last_if(&self, statements: &[Statement], id: ThrowId) -> Option<Reason<'a>> {
        let (mut last, earlier) = statements.split_last()?;
        while let Statement::Block(inner) = last
            && let [only] = &inner[..]
        {
            last = only;
        }
        let (Statement::Throw(throw), Statement::Block(whole)) = (last, &self.body.code) else { return None };
        if throw.site != Some(id) || !std::ptr::eq(&whole[..], statements) {
            return None;
        }
        let returns = |one: &Statement| has_statement(one, |inner| matches!(inner, Statement::Return(_)));
        let mut conditions = Vec::new();
        for mut link in earlier {
            while returns(link) {
                let Statement::If { condition, then, otherwise } = link else { return None };
                if !ends_in_return(then) {
                    return None;
                }
                conditions.push(self.term(condition, 0));
                link = otherwise;
            }
        }
        match &conditions[..] {
            [] if earlier.iter().any(|one| matches!(one, Statement::If { .. })) => Some(Reason::AfterChecks),
            [only] => Some(Reason::Condition(Term::new(Type::Boolean, Kind::Unary(UnaryOperator::Not, only.clone())))),
            _ => no_case(&conditions),
        }
    }

    /// The index has a `switch` as a block that stores its selector, and then chooses.
    fn default_of_switch(&self, statements: &[Statement], id: ThrowId) -> Option<Reason<'a>> {
        let [Statement::Evaluate(store), Statement::Labelled { body, .. }] = statements else { return None };
        let (Form::Assign(assign), Statement::Switch(cases)) = (&store.form, &**body) else { return None };
        let default = cases.iter().position(|case| case.test.is_none() && leads_to(&case.body, id))?;
        // A case without statements of its own falls through to the throw too.
        let leaves = |one: &Statement| matches!(one, Statement::Return(_) | Statement::Break(_) | Statement::Throw(_));
        if default > 0 && !has_statement(&cases[default - 1].body, leaves) {
            return None;
        }
        Some(Reason::NoCase(self.term(&assign.value, 0)))
    }

    /// In `User sender = users.find(id).orElseThrow()`, it is the sender who is not found.
    fn named_after_result(&self, call: &Call, optional: Term) -> Term {
        let mut holder = None;
        Node::Statement(&self.body.code).walk(&mut |node| {
            if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
                && let Form::Local(target) = assign.target.form
                && matches!(&assign.value.form, Form::Call(value) if std::ptr::eq(&**value, call))
            {
                holder = Some(&self.body.locals[target.0]);
            }
            true
        });
        match holder {
            Some(local) if matches!(optional.kind(), Kind::Call { .. }) => {
                Term::new(local.ty.clone(), Kind::Opaque(0, Opaque::Assigned(local.name.clone(), optional)))
            }
            _ => optional,
        }
    }

    /// The expression as it stands, with nothing folded or inlined.
    fn term(&self, expression: &Expression, depth: usize) -> Term {
        let term = |part: &Expression| self.term(part, depth);
        let kind = match &expression.form {
            Form::Literal(value) => Kind::Literal(value.clone()),
            Form::Constant { owner, name, value } => {
                Kind::Constant { owner: owner.clone(), name: name.clone(), value: value.clone() }
            }
            Form::EnumConstant(name) => Kind::EnumConstant(name.clone()),
            Form::Local(id) => self.local(*id, depth),
            Form::This => Kind::This,
            Form::Field { object, field } => Kind::Field { object: object.as_deref().map(term), field: field.clone() },
            Form::Length(array) => Kind::Length(term(array)),
            Form::Unary(operator, operand) => Kind::Unary(*operator, term(operand)),
            Form::Binary(operator, left, right) => Kind::Binary(*operator, term(left), term(right)),
            Form::And(left, right) => Kind::And(vec![term(left), term(right)]),
            Form::Or(left, right) => Kind::Or(vec![term(left), term(right)]),
            Form::Cast(inner) | Form::NonNull(inner) => return term(inner),
            Form::InstanceOf(value, class) => Kind::InstanceOf(term(value), class.clone()),
            Form::Call(call) if call.dispatch == Dispatch::New => Kind::New(call.arguments.iter().map(term).collect()),
            Form::Call(call) => Kind::Call {
                owner: call.owner.clone(),
                name: call.name.clone(),
                receiver: call.receiver.as_ref().map(term),
                arguments: call.arguments.iter().map(term).collect(),
            },
            _ => Kind::Opaque(0, Opaque::Elided),
        };
        Term::new(expression.ty.clone(), kind)
    }

    fn local(&self, id: LocalId, depth: usize) -> Kind {
        let mut values = Vec::new();
        Node::Statement(&self.body.code).walk(&mut |node| {
            if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
                && matches!(assign.target.form, Form::Local(target) if target == id)
            {
                values.push(&assign.value);
            }
            true
        });
        let local = &self.body.locals[id.0];
        let name = local.name.clone();
        let is_number = !local.ty.is_reference() && local.ty != Type::Boolean;
        match values[..] {
            [] if id.0 < self.parameters => Kind::Parameter(name),
            // It may no longer be what the test passed.
            _ if id.0 < self.parameters => Kind::Opaque(0, Opaque::Elided),
            [value] if depth < MAX_DEPTH && !is_number => {
                Kind::Opaque(0, Opaque::Assigned(name, self.term(value, depth + 1)))
            }
            _ => Kind::Opaque(0, Opaque::Named(name)),
        }
    }
}
