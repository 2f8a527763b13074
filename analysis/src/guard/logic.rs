//! Builds conditions, folding what is plain without a solver. Negation is pushed down to the tests.

use super::arithmetic::binary;
use throwline_core::java::{Operator, Type, UnaryOperator, Value};
use throwline_core::term::{Kind, Opaque, Term};

/// `not(not(c))` is `c` again, so that the two sides of a branch recognise each other.
pub fn not(condition: &Term) -> Term {
    let boolean = |kind| Term::new(Type::Boolean, kind);
    if let Some(value) = condition.as_boolean() {
        return Term::boolean(!value);
    }
    match condition.kind() {
        Kind::Unary(UnaryOperator::Not, inner) => inner.clone(),
        Kind::And(parts) => boolean(Kind::Or(parts.iter().map(not).collect())),
        Kind::Or(parts) => boolean(Kind::And(parts.iter().map(not).collect())),
        Kind::Conditional(test, then, otherwise) => boolean(Kind::Conditional(test.clone(), not(then), not(otherwise))),
        Kind::Binary(operator, left, right) => match opposite(*operator, left.ty()) {
            Some(opposite) => boolean(Kind::Binary(opposite, left.clone(), right.clone())),
            None => boolean(Kind::Unary(UnaryOperator::Not, condition.clone())),
        },
        _ => boolean(Kind::Unary(UnaryOperator::Not, condition.clone())),
    }
}

fn opposite(operator: Operator, operands: &Type) -> Option<Operator> {
    match operator {
        Operator::Equal => Some(Operator::NotEqual),
        Operator::NotEqual => Some(Operator::Equal),
        // With NaN, `a < b` and `a >= b` are both false.
        _ if operands.is_floating() => None,
        Operator::Less => Some(Operator::GreaterOrEqual),
        Operator::LessOrEqual => Some(Operator::Greater),
        Operator::Greater => Some(Operator::LessOrEqual),
        Operator::GreaterOrEqual => Some(Operator::Less),
        _ => None,
    }
}

pub fn and<'a>(conditions: impl IntoIterator<Item = &'a Term>) -> Term {
    let mut parts: Vec<Term> = Vec::new();
    for part in conditions.into_iter().flat_map(Term::conjuncts) {
        if part.as_boolean() == Some(false) || parts.contains(&not(part)) {
            return Term::boolean(false);
        } else if !parts.contains(part) {
            parts.push(part.clone());
        }
    }
    match parts.len() {
        0 => Term::boolean(true),
        1 => parts.remove(0),
        _ => Term::new(Type::Boolean, Kind::And(parts)),
    }
}

pub fn or<'a>(conditions: impl IntoIterator<Item = &'a Term>) -> Term {
    not(&and(&conditions.into_iter().map(not).collect::<Vec<_>>()))
}

/// `test ? then : otherwise`.
pub fn conditional(test: &Term, then: &Term, otherwise: &Term) -> Term {
    match (test.as_boolean(), then.as_boolean(), otherwise.as_boolean()) {
        (Some(true), ..) => then.clone(),
        (Some(false), ..) => otherwise.clone(),
        _ if then == otherwise => then.clone(),
        (_, Some(true), _) => or([test, otherwise]),
        (_, Some(false), _) => and([&not(test), otherwise]),
        (.., Some(true)) => or([&not(test), then]),
        (.., Some(false)) => and([test, then]),
        _ => {
            let ty = match (then.ty(), otherwise.ty()) {
                (ty, other) if ty == other || is_null_literal(otherwise) => ty.clone(),
                (_, ty) if is_null_literal(then) => ty.clone(),
                _ => Type::object(),
            };
            Term::new(ty, Kind::Conditional(test.clone(), then.clone(), otherwise.clone()))
        }
    }
}

pub fn is_present(reference: &Term) -> Term {
    binary(Operator::NotEqual, reference, &Term::null())
}

pub fn instance_of(reference: &Term, class: &Type) -> Term {
    if is_null_literal(reference) || reference.ty() == class || *class == Type::object() {
        return is_present(reference);
    }
    Term::new(Type::Boolean, Kind::InstanceOf(without_downcast(reference).clone(), class.clone()))
}

pub fn is_null_literal(term: &Term) -> bool {
    term.value() == Some(&Value::Null)
}

pub fn is_allocation(term: &Term) -> bool {
    matches!(without_downcast(term).kind(), Kind::Opaque(_, Opaque::Allocated { .. }))
}

pub fn is_never_null(reference: &Term) -> bool {
    match reference.kind() {
        Kind::Literal(value) | Kind::Constant { value, .. } => *value != Value::Null,
        Kind::This | Kind::EnumConstant(_) | Kind::ClassLiteral(_) => true,
        Kind::Binary(..) | Kind::Opaque(_, Opaque::Allocated { .. }) => true,
        Kind::Cast(operand) => !operand.ty().is_reference() || is_never_null(operand),
        Kind::Call { owner, name, .. } => owner.is_string() || name == "getClass",
        _ => false,
    }
}

pub fn without_downcast(term: &Term) -> &Term {
    match term.kind() {
        Kind::Cast(operand) if term.ty().is_reference() && operand.ty().is_reference() => without_downcast(operand),
        _ => term,
    }
}

/// Whether equal terms of this form are the same object. Two `s.substring(1)` are equal terms, yet two objects.
pub fn has_identity(reference: &Term) -> bool {
    match without_downcast(reference).kind() {
        Kind::Parameter(_) | Kind::This | Kind::Field { .. } | Kind::Element(..) | Kind::Opaque(..) => true,
        Kind::EnumConstant(_) | Kind::ClassLiteral(_) | Kind::Literal(Value::Null) => true,
        // Only strings, boxes and the like are made by code that counts as changing nothing.
        Kind::Call { name, .. } => {
            name == "getClass" || reference.ty().class_name().is_some_and(|class| !class.starts_with("java."))
        }
        Kind::Conditional(_, then, otherwise) => has_identity(then) && has_identity(otherwise),
        _ => false,
    }
}
