//! Java's types, constant values and operators, shared by method bodies and guards.

use serde::Deserialize;
use std::sync::Arc;

/// An erased type.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub enum Type {
    Void,
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
    Array(Arc<Type>),
    /// A class or interface, by canonical name.
    Class(Arc<str>),
}

const BOXES: [(Type, &str, &str); 8] = [
    (Type::Boolean, "boolean", "java.lang.Boolean"),
    (Type::Byte, "byte", "java.lang.Byte"),
    (Type::Short, "short", "java.lang.Short"),
    (Type::Char, "char", "java.lang.Character"),
    (Type::Int, "int", "java.lang.Integer"),
    (Type::Long, "long", "java.lang.Long"),
    (Type::Float, "float", "java.lang.Float"),
    (Type::Double, "double", "java.lang.Double"),
];

impl From<String> for Type {
    fn from(name: String) -> Self {
        Self::named(&name)
    }
}

impl Type {
    /// The type with a canonical name such as `int[]` or `java.util.Map.Entry`.
    pub fn named(name: &str) -> Self {
        if let Some(element) = name.strip_suffix("[]") {
            return Self::Array(Arc::new(Self::named(element)));
        }
        match BOXES.into_iter().find(|(_, keyword, _)| *keyword == name) {
            Some((primitive, ..)) => primitive,
            None if name == "void" => Self::Void,
            None => Self::Class(name.into()),
        }
    }

    pub fn object() -> Self {
        Self::Class("java.lang.Object".into())
    }

    pub fn string() -> Self {
        Self::Class("java.lang.String".into())
    }

    pub fn class_name(&self) -> Option<&str> {
        match self {
            Self::Class(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_string(&self) -> bool {
        self.class_name() == Some("java.lang.String")
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Class(_))
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The width of an integral type.
    pub fn bits(&self) -> Option<u32> {
        match self {
            Self::Byte => Some(8),
            Self::Short | Self::Char => Some(16),
            Self::Int => Some(32),
            Self::Long => Some(64),
            _ => None,
        }
    }

    /// `int` for `Integer`; any other type is itself.
    pub fn unboxed(&self) -> Self {
        let found = BOXES.into_iter().find(|(.., class)| self.class_name() == Some(class));
        found.map_or_else(|| self.clone(), |(primitive, ..)| primitive)
    }

    /// `Integer` for `int`; any other type is itself.
    pub fn boxed(&self) -> Self {
        let found = BOXES.into_iter().find(|(primitive, ..)| primitive == self);
        found.map_or_else(|| self.clone(), |(.., class)| Self::Class(class.into()))
    }

    /// The type in which a binary operator works on these two operands (JLS 5.6).
    pub fn promoted_with(&self, other: &Self) -> Self {
        let operands = [self.unboxed(), other.unboxed()];
        [Self::Boolean, Self::Double, Self::Float, Self::Long]
            .into_iter()
            .find(|wide| operands.contains(wide))
            .unwrap_or(Self::Int)
    }

    /// The name without its package: `Map.Entry`, `int[]`.
    pub fn short_name(&self) -> String {
        match self {
            Self::Array(element) => format!("{}[]", element.short_name()),
            Self::Class(name) => {
                let mut rest: &str = name;
                while let Some((_, after)) = rest.split_once('.')
                    && !rest.starts_with(char::is_uppercase)
                {
                    rest = after;
                }
                rest.to_owned()
            }
            _ => BOXES.into_iter().find(|(primitive, ..)| primitive == self).map_or("void", |(_, name, _)| name).into(),
        }
    }
}

/// A constant. The type of the expression that holds it tells `int` from `char` and `float` from `double`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    /// The bits of the value as a `double`.
    Floating(u64),
    Text(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnaryOperator {
    Negate,
    Complement,
    Not,
}

/// The operators that evaluate both operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.is_equality() || matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }
}

/// A field's declaration.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Field {
    pub owner: Type,
    pub name: String,
    pub is_final: bool,
    pub is_volatile: bool,
}
