//! A throw for an enum's unknown constant, where the switch has a case for each one.

use super::Defence;
use super::locals::only_value;
use crate::enclosing::Enclosing;
use throwline_core::body::{Body, Case, Expression, Form, LocalId, Node, Statement};
use throwline_core::index::Index;
use throwline_core::java::Operator;

pub(super) fn default_of_full_switch(index: &Index, enclosing: &Enclosing) -> Option<Defence> {
    for statement in &enclosing.statements {
        if let Statement::Switch(cases) = statement
            && let Some(position) = cases.iter().position(|case| enclosing.is_within(&case.body))
            && cases[position].test.is_none()
            && (position == 0 || always_jumps(&cases[position - 1].body))
            && let Some(name) = covered_enum(index, enclosing.body, cases)
        {
            return Some(Defence::because(format!("the switch has a case for every constant of {name}")));
        }
    }
    None
}

pub(super) fn after_full_switch(index: &Index, enclosing: &Enclosing) -> Option<Defence> {
    for block in &enclosing.statements {
        for earlier in block.in_sequence().into_iter().take_while(|statement| !enclosing.is_within(statement)) {
            if let Statement::Labelled { body, .. } = earlier
                && let Statement::Switch(cases) = &**body
                && never_goes_on(cases)
                && let Some(name) = covered_enum(index, enclosing.body, cases)
            {
                let reason = format!("the switch before it returns or throws for every constant of {name}");
                return Some(Defence::because(reason));
            }
        }
    }
    None
}

/// The name of the enum, if the cases name all its constants and the switch refuses `null`.
fn covered_enum(index: &Index, body: &Body, cases: &[Case]) -> Option<String> {
    let mut labels = Vec::new();
    for test in cases.iter().filter_map(|case| case.test.as_ref()) {
        collect_labels(test, &mut labels);
    }
    let selector = only_value(body, labels.first()?.0)?;
    let constants = index.enums.get(selector.ty.class_name()?)?;
    let is_named = |constant: &String| labels.iter().any(|(_, label)| label == constant);
    if matches!(selector.form, Form::NonNull(_)) && constants.iter().all(is_named) {
        Some(selector.ty.short_name())
    } else {
        None
    }
}

/// Adds the constants that are enough to enter a case, each with the local that holds the switch's value.
fn collect_labels<'a>(test: &'a Expression, labels: &mut Vec<(LocalId, &'a str)>) {
    match &test.form {
        Form::Or(left, right) => {
            collect_labels(left, labels);
            collect_labels(right, labels);
        }
        Form::Binary(Operator::Equal, left, right) => {
            if let (Form::Local(selector), Form::EnumConstant(name)) = (&left.form, &right.form) {
                labels.push((*selector, name));
            }
        }
        _ => {}
    }
}

/// Whether the statement after this one is never run, so that a case does not fall into the next.
fn always_jumps(statement: &Statement) -> bool {
    match statement {
        Statement::Return(_) | Statement::Throw(_) | Statement::Break(_) => true,
        Statement::Block(statements) => statements.iter().any(always_jumps),
        Statement::If { then, otherwise, .. } => always_jumps(then) && always_jumps(otherwise),
        _ => false,
    }
}

/// Whether each case that names a constant returns or throws, by itself or in a case that it falls into.
fn never_goes_on(cases: &[Case]) -> bool {
    let mut next_ends = false;
    for case in cases.iter().rev() {
        next_ends = returns_or_throws(&case.body) || (next_ends && !has_break(&case.body));
        if case.test.is_some() && !next_ends {
            return false;
        }
    }
    true
}

fn returns_or_throws(statement: &Statement) -> bool {
    match statement {
        Statement::Return(_) | Statement::Throw(_) => true,
        Statement::If { then, otherwise, .. } => returns_or_throws(then) && returns_or_throws(otherwise),
        Statement::Block(statements) => {
            for statement in statements {
                if returns_or_throws(statement) {
                    return true;
                } else if has_break(statement) {
                    return false;
                }
            }
            false
        }
        _ => false,
    }
}

fn has_break(statement: &Statement) -> bool {
    Node::Statement(statement).all().iter().any(|node| matches!(node, Node::Statement(Statement::Break(_))))
}
