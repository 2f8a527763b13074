//! Terms as Java source, with the parentheses and casts that their meaning or a reader needs.

use super::literal::{literal, mask};
use super::{Kind, Opaque, Term};
use crate::java::{Operator, Type, UnaryOperator, Value};
use std::fmt;

/// Ordered from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Assignment,
    Conditional,
    Or,
    And,
    Bitwise,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

struct Source {
    text: String,
    binding: Binding,
}

impl Source {
    fn at_least(self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&source(self).text)
    }
}

fn source(term: &Term) -> Source {
    let primary = |text| Source { text, binding: Binding::Primary };
    let ty = term.ty();
    match term.kind() {
        Kind::Literal(value) => {
            let text = literal(value, ty);
            Source { binding: if text.starts_with(['-', '(']) { Binding::Prefix } else { Binding::Primary }, text }
        }
        Kind::Constant { owner, name, .. } => primary(member(None, owner, name)),
        Kind::EnumConstant(name) => primary(member(None, ty, name)),
        Kind::ClassLiteral(class) => primary(member(None, class, "class")),
        Kind::Parameter(name) => primary(name.clone()),
        Kind::This => primary("this".into()),
        Kind::Field { object, field } => primary(member(object.as_ref(), &field.owner, &field.name)),
        Kind::Length(array) => primary(member(Some(array), ty, "length")),
        Kind::Element(array, index) => {
            primary(format!("{}[{}]", source(array).at_least(Binding::Primary), unconverted(index)))
        }
        Kind::Unary(operator, operand) => unary(*operator, operand),
        Kind::Binary(operator, left, right) => binary(*operator, left, right, ty),
        Kind::And(parts) => chain(parts, " && ", Binding::And),
        Kind::Or(parts) => chain(parts, " || ", Binding::Or),
        Kind::Conditional(condition, then, otherwise) => {
            let (condition, then) = (source(condition).at_least(Binding::Or), source(then).at_least(Binding::Or));
            let otherwise = source(otherwise).at_least(Binding::Conditional);
            Source { text: format!("{condition} ? {then} : {otherwise}"), binding: Binding::Conditional }
        }
        Kind::Cast(operand) if *ty == Type::Boolean && operand.ty().unboxed() == *ty => source(operand),
        Kind::Cast(operand) => {
            // `(Integer) -x` would be read as a subtraction.
            let operand = source(operand).at_least(if ty.is_reference() { Binding::Primary } else { Binding::Prefix });
            Source { text: format!("({}) {operand}", ty.short_name()), binding: Binding::Prefix }
        }
        Kind::InstanceOf(operand, class) => Source {
            text: format!("{} instanceof {}", source(operand).at_least(Binding::Prefix), class.short_name()),
            binding: Binding::Relation,
        },
        Kind::Call { owner, name, receiver, arguments } => {
            primary(format!("{}({})", member(receiver.as_ref(), owner, name), list(arguments)))
        }
        Kind::New(arguments) => primary(format!("new {}({})", ty.short_name(), list(arguments))),
        Kind::ArrayOfLength(lengths) => {
            let fill = |name: String, length| name.replacen("[]", &format!("[{length}]"), 1);
            Source { text: format!("new {}", lengths.iter().fold(ty.short_name(), fill)), binding: Binding::Prefix }
        }
        Kind::ArrayOf(elements) => {
            Source { text: format!("new {} {{{}}}", ty.short_name(), list(elements)), binding: Binding::Prefix }
        }
        Kind::Opaque(_, opaque) => match opaque {
            Opaque::Evaluated(shown) | Opaque::Allocated { name: None, by: shown } => source(shown),
            Opaque::Named(name) | Opaque::Allocated { name: Some(name), .. } => primary(name.clone()),
            Opaque::Assigned(name, value) => Source { text: format!("{name} = {value}"), binding: Binding::Assignment },
            Opaque::Updated(place) => primary(format!("updated({place})")),
            Opaque::ElementOf(items) => primary(format!("elementOf({items})")),
            Opaque::InSomeIteration(condition) => primary(format!("inSomeIteration({condition})")),
            Opaque::ThrownBy(causes) if causes.is_empty() => primary("thrownBy(tryBlock)".into()),
            Opaque::ThrownBy(causes) => primary(format!("thrownBy({})", list(causes))),
            Opaque::Elided => primary("unknown()".into()),
        },
    }
}

fn member(object: Option<&Term>, owner: &Type, name: &str) -> String {
    let qualifier = object.map_or_else(|| owner.short_name(), |object| source(object).at_least(Binding::Primary));
    format!("{qualifier}.{name}")
}

/// Arguments keep their widening casts, which may choose the overload; the rest is implicit.
fn list(terms: &[Term]) -> String {
    let argument = |term: &Term| match term.kind() {
        Kind::Cast(operand) if operand.ty().unboxed() == term.ty().unboxed() => operand.to_string(),
        Kind::Cast(operand) if (operand.ty(), term.ty()) == (&Type::Char, &Type::Int) => operand.to_string(),
        _ => term.to_string(),
    };
    terms.iter().map(argument).collect::<Vec<_>>().join(", ")
}

/// `&&` inside `||` gets parentheses too, for the reader.
fn chain(parts: &[Term], separator: &str, binding: Binding) -> Source {
    let parts: Vec<String> = parts.iter().map(|part| source(part).at_least(Binding::Bitwise)).collect();
    Source { text: parts.join(separator), binding }
}

fn unary(operator: UnaryOperator, operand: &Term) -> Source {
    let symbol = match operator {
        UnaryOperator::Negate => '-',
        UnaryOperator::Complement => '~',
        UnaryOperator::Not => '!',
    };
    let operand = source(alone(operand)).at_least(Binding::Primary);
    Source { text: format!("{symbol}{operand}"), binding: Binding::Prefix }
}

fn binary(operator: Operator, left: &Term, right: &Term, ty: &Type) -> Source {
    let (symbol, binding) = spelling(operator);
    let (left, right) = if ty.is_string() {
        (left.clone(), right.clone())
    } else if operator.is_shift() {
        (alone(left).clone(), unconverted(right))
    } else {
        operands(operator, left, right)
    };
    let side = |term: &Term, least: Binding| match term.kind() {
        Kind::Literal(value) if operator.is_bitwise() => mask(value, term.ty()).unwrap_or_else(|| term.to_string()),
        // Two boxes would be compared as references.
        Kind::Cast(boxed) if *term.ty() == Type::Boolean => {
            format!("(boolean) {}", source(boxed).at_least(Binding::Prefix))
        }
        _ => source(term).at_least(least),
    };
    // Few readers know how shifts and bitwise operators rank, so their operands are always bracketed.
    let (least_left, least_right) = match binding {
        Binding::Sum => (Binding::Sum, Binding::Product),
        Binding::Product => (Binding::Product, Binding::Prefix),
        Binding::Equality | Binding::Relation => (Binding::Sum, Binding::Sum),
        _ => (Binding::Prefix, Binding::Prefix),
    };
    Source { text: format!("{} {symbol} {}", side(&left, least_left), side(&right, least_right)), binding }
}

/// The operands without the conversions that Java would put back.
fn operands(operator: Operator, left: &Term, right: &Term) -> (Term, Term) {
    let working = left.ty();
    if working.is_reference() {
        return (left.clone(), right.clone());
    }
    let (bare_left, bare_right) = (unconverted(left), unconverted(right));
    let keeps_meaning = |(a, b): &(Term, Term)| {
        let compares_boxes = operator.is_equality() && a.ty().is_reference() && b.ty().is_reference();
        let promoted = a.ty().promoted_with(b.ty());
        let compares_integers = operator.is_comparison() && working.bits().is_some();
        !compares_boxes && (promoted == *working || compares_integers)
    };
    [(bare_left.clone(), bare_right.clone()), (left.clone(), bare_right), (bare_left, right.clone())]
        .into_iter()
        .filter(keeps_meaning)
        .min_by_key(|(a, b)| a.size().saturating_add(b.size()))
        .unwrap_or_else(|| (left.clone(), right.clone()))
}

/// The operand of a unary operator or a shift, which Java widens to `int` only.
fn alone(term: &Term) -> &Term {
    match term.kind() {
        Kind::Cast(operand) if is_implicit(operand.ty(), term.ty()) => {
            if operand.ty().promoted_with(operand.ty()) == *term.ty() { alone(operand) } else { term }
        }
        _ => term,
    }
}

/// A term without its unboxing and one widening; `5L` becomes `5`.
fn unconverted(term: &Term) -> Term {
    match term.kind() {
        Kind::Cast(operand) if is_implicit(operand.ty(), term.ty()) => match operand.kind() {
            Kind::Cast(boxed) if boxed.ty().is_reference() && boxed.ty().unboxed() == *operand.ty() => boxed.clone(),
            _ => operand.clone(),
        },
        Kind::Literal(Value::Integer(number)) if *term.ty() == Type::Long => {
            i32::try_from(*number).map_or_else(|_| term.clone(), Term::int)
        }
        _ => term.clone(),
    }
}

fn is_implicit(from: &Type, to: &Type) -> bool {
    let from = from.unboxed();
    !from.is_reference() && (from == *to || from.promoted_with(to) == *to)
}

fn spelling(operator: Operator) -> (&'static str, Binding) {
    match operator {
        Operator::Add => ("+", Binding::Sum),
        Operator::Subtract => ("-", Binding::Sum),
        Operator::Multiply => ("*", Binding::Product),
        Operator::Divide => ("/", Binding::Product),
        Operator::Remainder => ("%", Binding::Product),
        Operator::ShiftLeft => ("<<", Binding::Shift),
        Operator::ShiftRight => (">>", Binding::Shift),
        Operator::ShiftRightUnsigned => (">>>", Binding::Shift),
        Operator::BitAnd => ("&", Binding::Bitwise),
        Operator::BitOr => ("|", Binding::Bitwise),
        Operator::BitXor => ("^", Binding::Bitwise),
        Operator::Equal => ("==", Binding::Equality),
        Operator::NotEqual => ("!=", Binding::Equality),
        Operator::Less => ("<", Binding::Relation),
        Operator::LessOrEqual => ("<=", Binding::Relation),
        Operator::Greater => (">", Binding::Relation),
        Operator::GreaterOrEqual => (">=", Binding::Relation),
    }
}
