//! Builds operators and conversions, folding constants as Java does.
//!
//! Named constants and characters stay as they were written, unless a comparison settles on them.

use super::logic::{and, conditional, is_never_null, is_null_literal, not, or, without_downcast};
use throwline_core::java::{Operator, Type, UnaryOperator, Value};
use throwline_core::term::{Kind, Opaque, Term};

pub fn integer(ty: &Type, value: i64) -> Term {
    Term::new(ty.clone(), Kind::Literal(Value::Integer(wrap(ty, value))))
}

fn floating(ty: &Type, value: f64) -> Term {
    let rounded = if *ty == Type::Float { f64::from(value as f32) } else { value };
    Term::new(ty.clone(), Kind::Literal(Value::Floating(rounded.to_bits())))
}

fn wrap(ty: &Type, value: i64) -> i64 {
    match ty {
        Type::Byte => (value as i8).into(),
        Type::Short => (value as i16).into(),
        Type::Char => (value as u16).into(),
        Type::Int => (value as i32).into(),
        _ => value,
    }
}

/// The value of an integral term that is made of constants.
pub fn constant(term: &Term) -> Option<i64> {
    let ty = term.ty();
    ty.bits()?;
    let value = match term.kind() {
        Kind::Literal(Value::Integer(value)) | Kind::Constant { value: Value::Integer(value), .. } => *value,
        Kind::Cast(operand) => constant(operand)?,
        Kind::Unary(UnaryOperator::Negate, operand) => constant(operand)?.wrapping_neg(),
        Kind::Unary(_, operand) => !constant(operand)?,
        Kind::Binary(operator, left, right) => calculate(*operator, ty, constant(left)?, constant(right)?)?,
        _ => return None,
    };
    Some(wrap(ty, value))
}

fn calculate(operator: Operator, ty: &Type, left: i64, right: i64) -> Option<i64> {
    let distance = right as u32 % ty.bits()?;
    Some(match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Divide if right != 0 => left.wrapping_div(right),
        Operator::Remainder if right != 0 => left.wrapping_rem(right),
        Operator::ShiftLeft => left << distance,
        Operator::ShiftRight => left >> distance,
        Operator::ShiftRightUnsigned if *ty == Type::Long => (left as u64 >> distance) as i64,
        Operator::ShiftRightUnsigned => (left as u32 >> distance).into(),
        Operator::BitAnd => left & right,
        Operator::BitOr => left | right,
        Operator::BitXor => left ^ right,
        _ => return None,
    })
}

/// Replaces a constant term by its value, unless it has a name to show.
fn folded(term: Term) -> Term {
    match constant(&term) {
        Some(value) if !term.contains(&mut |part| matches!(part.kind(), Kind::Constant { .. })) => {
            integer(term.ty(), value)
        }
        _ => term,
    }
}

/// One conversion: between numbers, to or from a box, or down to a subtype.
pub fn cast(term: &Term, to: &Type) -> Term {
    let from = term.ty();
    match term.kind() {
        _ if from == to || (is_null_literal(term) && to.is_reference()) => term.clone(),
        Kind::Cast(inner) if inner.ty() == to && is_reversible(to, from) => inner.clone(),
        Kind::Literal(Value::Integer(value)) if to.is_floating() => {
            floating(to, if *to == Type::Float { f64::from(*value as f32) } else { *value as f64 })
        }
        Kind::Literal(Value::Integer(value)) if to.bits().is_some() && (from, to) != (&Type::Char, &Type::Int) => {
            integer(to, *value)
        }
        Kind::Literal(Value::Floating(bits)) if !to.is_reference() => match (f64::from_bits(*bits), to) {
            (value, Type::Float | Type::Double) => floating(to, value),
            (value, Type::Long) => integer(to, value as i64),
            (value, _) => integer(to, (value as i32).into()),
        },
        _ => Term::new(to.clone(), Kind::Cast(term.clone())),
    }
}

/// Whether a value survives the trip from `start` to `via` and back.
fn is_reversible(start: &Type, via: &Type) -> bool {
    let widens = start.bits().zip(via.bits()).is_some_and(|(narrow, wide)| narrow < wide);
    widens || (!start.is_reference() && start.boxed() == *via)
}

pub fn unary(operator: UnaryOperator, operand: &Term) -> Term {
    match (operator, operand.kind()) {
        (UnaryOperator::Not, _) => not(operand),
        (_, Kind::Unary(inner_operator, inner)) if *inner_operator == operator => inner.clone(),
        (_, Kind::Literal(Value::Floating(bits))) => floating(operand.ty(), -f64::from_bits(*bits)),
        _ => folded(Term::new(operand.ty().clone(), Kind::Unary(operator, operand.clone()))),
    }
}

/// The operands must have been promoted already.
pub fn binary(operator: Operator, left: &Term, right: &Term) -> Term {
    if *left.ty() == Type::Boolean {
        return on_booleans(operator, left, right);
    } else if operator.is_comparison() {
        return compare(operator, left, right);
    }
    let whole = folded(Term::new(left.ty().clone(), Kind::Binary(operator, left.clone(), right.clone())));
    let literal = |term: &Term| if matches!(term.kind(), Kind::Literal(_)) { constant(term) } else { None };
    match (operator, literal(left), literal(right)) {
        _ if whole.value().is_some() => whole,
        (Operator::Add, _, Some(step)) => offset(left, step),
        (Operator::Subtract, _, Some(step)) => offset(left, step.wrapping_neg()),
        (Operator::Multiply | Operator::Divide, _, Some(1)) => left.clone(),
        (Operator::Add | Operator::BitOr, Some(0), _) | (Operator::Multiply, Some(1), _) => right.clone(),
        _ => whole,
    }
}

/// `base + step`, merged with an offset that `base` has: `i + 1 + 1` is `i + 2`.
fn offset(base: &Term, step: i64) -> Term {
    let ty = base.ty();
    if let Kind::Binary(operator @ (Operator::Add | Operator::Subtract), inner, earlier) = base.kind()
        && let Kind::Literal(Value::Integer(earlier)) = earlier.kind()
    {
        let total = if *operator == Operator::Add { step.wrapping_add(*earlier) } else { step.wrapping_sub(*earlier) };
        return offset(inner, total);
    }
    let (operator, amount) = match wrap(ty, step) {
        0 => return base.clone(),
        step @ ..0 => (Operator::Subtract, step.wrapping_neg()),
        step => (Operator::Add, step),
    };
    Term::new(ty.clone(), Kind::Binary(operator, base.clone(), integer(ty, amount)))
}

pub fn concatenate(left: &Term, right: &Term) -> Term {
    let kind = match (left.kind(), right.kind()) {
        (Kind::Literal(Value::Text(a)), Kind::Literal(Value::Text(b))) => Kind::Literal(Value::Text(format!("{a}{b}"))),
        _ if left.ty().is_string() || right.ty().is_string() => {
            Kind::Binary(Operator::Add, left.clone(), right.clone())
        }
        _ => {
            let empty = Term::new(Type::string(), Kind::Literal(Value::Text(String::new())));
            Kind::Binary(Operator::Add, concatenate(&empty, left), right.clone())
        }
    };
    Term::new(Type::string(), kind)
}

fn on_booleans(operator: Operator, left: &Term, right: &Term) -> Term {
    let same = match (left.as_boolean(), right.as_boolean()) {
        _ if operator == Operator::BitAnd => return and([left, right]),
        _ if operator == Operator::BitOr => return or([left, right]),
        (Some(_), _) => conditional(left, right, &not(right)),
        (_, Some(_)) => conditional(right, left, &not(left)),
        _ => Term::new(Type::Boolean, Kind::Binary(Operator::Equal, left.clone(), right.clone())),
    };
    if operator == Operator::Equal { same } else { not(&same) }
}

fn is_fixed(term: &Term) -> bool {
    term.value().is_some()
        || constant(term).is_some()
        || matches!(term.kind(), Kind::EnumConstant(_) | Kind::ClassLiteral(_))
}

fn compare(operator: Operator, left: &Term, right: &Term) -> Term {
    let (left, right) = (without_downcast(left), without_downcast(right));
    if is_fixed(left) && !is_fixed(right) {
        return compare(operator.mirrored(), right, left);
    }
    if let Some(order) = known_order(left, right) {
        return Term::boolean(match operator {
            Operator::Equal => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::LessOrEqual => order.is_le(),
            Operator::Greater => order.is_gt(),
            _ => order.is_ge(),
        });
    }
    // `(c ? 0 : n) < 0` reads better as `!c && n < 0`.
    if let Kind::Conditional(test, then, otherwise) = left.kind()
        && is_fixed(right)
    {
        let (then, otherwise) = (compare(operator, then, right), compare(operator, otherwise, right));
        if is_null_literal(right) || then.size() + otherwise.size() + test.size() <= left.size() + right.size() {
            return conditional(test, &then, &otherwise);
        }
    }
    Term::new(Type::Boolean, Kind::Binary(operator, left.clone(), right.clone()))
}

/// For references, any order but "equal" means that they differ.
fn known_order(left: &Term, right: &Term) -> Option<std::cmp::Ordering> {
    match (left.kind(), right.kind()) {
        _ if let (Some(Value::Floating(a)), Some(Value::Floating(b))) = (left.value(), right.value()) => {
            f64::from_bits(*a).partial_cmp(&f64::from_bits(*b))
        }
        _ if left == right && !left.ty().is_floating() => Some(std::cmp::Ordering::Equal),
        _ if is_null_literal(right) && is_never_null(left) => Some(std::cmp::Ordering::Greater),
        _ if is_null_literal(left) && is_never_null(right) => Some(std::cmp::Ordering::Less),
        (Kind::EnumConstant(_), Kind::EnumConstant(_)) | (Kind::ClassLiteral(_), Kind::ClassLiteral(_)) => {
            Some(std::cmp::Ordering::Less)
        }
        _ => Some(constant(left)?.cmp(&constant(right)?)),
    }
}

pub fn length(array: &Term) -> Term {
    if let Kind::Opaque(_, Opaque::Allocated { by, .. }) = array.kind() {
        match by.kind() {
            Kind::ArrayOf(elements) => return integer(&Type::Int, elements.len() as i64),
            Kind::ArrayOfLength(lengths) if !lengths.is_empty() => return lengths[0].clone(),
            _ => {}
        }
    }
    Term::new(Type::Int, Kind::Length(array.clone()))
}
