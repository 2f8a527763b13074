//! The typed trees that guards are made of: Java expressions over an entry method's inputs.
//!
//! A term has no side effects, and equal terms have equal values. Every conversion is an explicit
//! [`Kind::Cast`], so the operands of an operator have one type; a shift's distance, references and
//! string concatenation are the exceptions.

mod literal;
mod print;

use crate::java::{Field, Operator, Type, UnaryOperator, Value};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Cheap to clone, compare and hash. It displays as Java.
#[derive(Clone, PartialEq, Eq)]
pub struct Term(Arc<Node>);

#[derive(PartialEq, Eq)]
struct Node {
    /// First, so that unequal terms are told apart at once.
    hash: u64,
    size: usize,
    is_opaque: bool,
    ty: Type,
    kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Literal(Value),
    Constant {
        owner: Type,
        name: String,
        value: Value,
    },
    EnumConstant(String),
    ClassLiteral(Type),
    /// A parameter of the entry method, as it was passed.
    Parameter(String),
    /// The entry method's receiver.
    This,
    /// A field's value on entry. `object` is `None` for a static field.
    Field {
        object: Option<Term>,
        field: Field,
    },
    Length(Term),
    Element(Term, Term),
    Unary(UnaryOperator, Term),
    Binary(Operator, Term, Term),
    /// `a && b && ...`, evaluated in order.
    And(Vec<Term>),
    /// `a || b || ...`, evaluated in order.
    Or(Vec<Term>),
    Conditional(Term, Term, Term),
    /// A conversion to this term's type: numeric, boxing, unboxing or a downcast.
    Cast(Term),
    InstanceOf(Term, Type),
    /// A call that changes nothing, made on entry. `receiver` is `None` for a static method.
    Call {
        owner: Type,
        name: String,
        receiver: Option<Term>,
        arguments: Vec<Term>,
    },
    /// The three allocations appear only inside an [`Opaque`], which gives them an identity.
    New(Vec<Term>),
    ArrayOfLength(Vec<Term>),
    ArrayOf(Vec<Term>),
    /// A value that the inputs do not determine. The number tells apart those that read alike.
    Opaque(u32, Opaque),
}

/// What can be said about a value that is not modelled.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Opaque {
    /// The expression, evaluated on the way to the throw: it has effects, or code before it may have.
    Evaluated(Term),
    /// A parameter or field after code that assigns it: `updated(this.position)`.
    Updated(Term),
    /// An object made on the way, with the variable that holds it.
    Allocated { name: Option<String>, by: Term },
    /// A variable or a piece of source.
    Named(String),
    /// A value where it gets a name, for display only: `line = in.readLine()`.
    Assigned(String, Term),
    /// A for-each variable: `elementOf(items)`.
    ElementOf(Term),
    /// Whether the condition holds in some round of a loop: `inSomeIteration(a[i] == key)`.
    InSomeIteration(Term),
    /// What a try block throws, with its likeliest causes: `thrownBy(in.read())`.
    ThrownBy(Vec<Term>),
    /// A condition with nothing useful to show. A finished guard leaves it out where it can.
    Elided,
}

/// The direct parts of a `&Kind` or a `&mut Kind`.
macro_rules! parts_of {
    ($kind:expr) => {
        match $kind {
            Kind::Literal(_) | Kind::Constant { .. } | Kind::EnumConstant(_) => vec![],
            Kind::ClassLiteral(_) | Kind::Parameter(_) | Kind::This => vec![],
            Kind::Field { object, .. } => IntoIterator::into_iter(object).collect(),
            Kind::Length(a) | Kind::Unary(_, a) | Kind::Cast(a) | Kind::InstanceOf(a, _) => vec![a],
            Kind::Element(a, b) | Kind::Binary(_, a, b) => vec![a, b],
            Kind::Conditional(a, b, c) => vec![a, b, c],
            Kind::And(all) | Kind::Or(all) | Kind::New(all) | Kind::ArrayOfLength(all) | Kind::ArrayOf(all) => {
                IntoIterator::into_iter(all).collect()
            }
            Kind::Call { receiver, arguments, .. } => IntoIterator::into_iter(receiver).chain(arguments).collect(),
            Kind::Opaque(_, opaque) => match opaque {
                Opaque::Evaluated(a) | Opaque::Updated(a) | Opaque::Allocated { by: a, .. } => vec![a],
                Opaque::Assigned(_, a) | Opaque::ElementOf(a) | Opaque::InSomeIteration(a) => vec![a],
                Opaque::ThrownBy(causes) => IntoIterator::into_iter(causes).collect(),
                Opaque::Named(_) | Opaque::Elided => vec![],
            },
        }
    };
}

impl Term {
    pub fn new(ty: Type, kind: Kind) -> Self {
        let mut hasher = DefaultHasher::new();
        (&ty, &kind).hash(&mut hasher);
        let parts = kind.parts();
        let size = parts.iter().fold(1_usize, |sum, part| sum.saturating_add(part.size()));
        let is_opaque = matches!(kind, Kind::Opaque(..)) || parts.iter().any(|part| part.is_opaque());
        Self(Arc::new(Node { hash: hasher.finish(), size, is_opaque, ty, kind }))
    }

    pub fn boolean(value: bool) -> Self {
        Self::new(Type::Boolean, Kind::Literal(Value::Boolean(value)))
    }

    pub fn int(value: i32) -> Self {
        Self::new(Type::Int, Kind::Literal(Value::Integer(value.into())))
    }

    pub fn null() -> Self {
        Self::new(Type::object(), Kind::Literal(Value::Null))
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// How many nodes it has, counting a shared one each time.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Whether any part of it is opaque.
    pub fn is_opaque(&self) -> bool {
        self.0.is_opaque
    }

    /// The value of a literal or a named constant.
    pub fn value(&self) -> Option<&Value> {
        match self.kind() {
            Kind::Literal(value) | Kind::Constant { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn as_boolean(&self) -> Option<bool> {
        match self.value() {
            Some(Value::Boolean(value)) => Some(*value),
            _ => None,
        }
    }

    /// Whether `test` holds for this term or one within it.
    pub fn contains(&self, test: &mut impl FnMut(&Term) -> bool) -> bool {
        test(self) || self.kind().parts().into_iter().any(|part| part.contains(test))
    }

    /// The same form with each direct part replaced, in the order of evaluation. Nothing is folded.
    pub fn map_parts(&self, mut replace: impl FnMut(&Term) -> Term) -> Term {
        let mut kind = self.kind().clone();
        let parts: Vec<&mut Term> = parts_of!(&mut kind);
        for part in parts {
            *part = replace(part);
        }
        Self::new(self.ty().clone(), kind)
    }

    /// The operands of `a && b && ...`; any other condition is its own only one, and `true` has none.
    pub fn conjuncts(&self) -> &[Term] {
        match self.kind() {
            Kind::And(parts) => parts,
            _ if self.as_boolean() == Some(true) => &[],
            _ => std::slice::from_ref(self),
        }
    }
}

impl Kind {
    /// The terms directly within, in the order of evaluation.
    pub fn parts(&self) -> Vec<&Term> {
        parts_of!(self)
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.hash);
    }
}

impl std::fmt::Debug for Term {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{self}`")
    }
}
