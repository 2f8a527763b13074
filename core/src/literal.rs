//! The values that a searched program passes directly, and the tokens that carry them to a JVM and
//! back. `Tokens.java` is the other end.

use crate::java::{Type, Value};
use crate::term::{Kind, Term};
use std::fmt::Write;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    /// Of a primitive type. A boolean is 0 or 1, and a `float` has the bits of a `double`.
    Primitive(Type, i64),
    Text(Arc<str>),
    Chars(Arc<str>),
    Bytes(Arc<[u8]>),
    /// By binary name.
    Class(Arc<str>),
}

const LETTERS: [(char, Type); 8] = [
    ('Z', Type::Boolean),
    ('B', Type::Byte),
    ('S', Type::Short),
    ('C', Type::Char),
    ('I', Type::Int),
    ('J', Type::Long),
    ('F', Type::Float),
    ('D', Type::Double),
];

impl Literal {
    /// `value` as Java would cast it to the primitive type `ty`.
    pub fn number(ty: &Type, value: i64) -> Self {
        let held = match ty {
            Type::Boolean => i64::from(value != 0),
            Type::Byte => (value as i8).into(),
            Type::Short => (value as i16).into(),
            Type::Char => (value as u16).into(),
            Type::Int => (value as i32).into(),
            Type::Float | Type::Double => return Self::floating(ty, value as f64),
            _ => value,
        };
        Self::Primitive(ty.clone(), held)
    }

    pub fn floating(ty: &Type, value: f64) -> Self {
        let held = if *ty == Type::Float { f64::from(value as f32) } else { value };
        Self::Primitive(ty.clone(), held.to_bits() as i64)
    }

    /// The value of a primitive, cut off at the point.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Primitive(ty, bits) if ty.is_floating() => Some(f64::from_bits(*bits as u64) as i64),
            Self::Primitive(_, value) => Some(*value),
            _ => None,
        }
    }

    /// A primitive, a text or `null` as Java source.
    pub fn source(&self) -> Option<String> {
        let (ty, value) = match self {
            Self::Null => (Type::object(), Value::Null),
            Self::Text(text) => (Type::string(), Value::Text(text.to_string())),
            Self::Primitive(Type::Boolean, flag) => (Type::Boolean, Value::Boolean(*flag != 0)),
            Self::Primitive(ty, bits) if ty.is_floating() => (ty.clone(), Value::Floating(*bits as u64)),
            Self::Primitive(ty, value) => (ty.clone(), Value::Integer(*value)),
            Self::Chars(_) | Self::Bytes(_) | Self::Class(_) => return None,
        };
        Some(Term::new(ty, Kind::Literal(value)).to_string())
    }

    pub fn write_token(&self, out: &mut String) {
        let mut text = |letter: char, text: &str| {
            out.push(letter);
            for unit in text.encode_utf16() {
                match u8::try_from(unit) {
                    Ok(plain @ b'!'..b'~') if plain != b'"' && plain != b'\\' => out.push(plain.into()),
                    _ => drop(write!(out, "~{unit:04x}")),
                }
            }
        };
        match self {
            Self::Text(value) => text('s', value),
            Self::Chars(value) => text('h', value),
            Self::Null => out.push('n'),
            Self::Class(name) => drop(write!(out, "k{name}")),
            Self::Bytes(bytes) => {
                out.push('y');
                out.extend(
                    bytes
                        .iter()
                        .flat_map(|byte| [byte >> 4, byte & 15])
                        .filter_map(|digit| char::from_digit(digit.into(), 16)),
                );
            }
            Self::Primitive(ty, value) => {
                out.extend(LETTERS.iter().find(|(_, known)| known == ty).map(|(letter, _)| letter));
                let _ = write!(out, "{value}");
            }
        }
    }

    /// Half a surrogate pair becomes U+FFFD.
    pub fn from_token(token: &str) -> Option<Self> {
        let (letter, rest) = (token.chars().next()?, token.get(1..)?);
        let text = || {
            let mut pieces = rest.split('~');
            let mut units: Vec<u16> = pieces.next()?.encode_utf16().collect();
            for piece in pieces {
                units.push(u16::from_str_radix(piece.get(..4)?, 16).ok()?);
                units.extend(piece[4..].encode_utf16());
            }
            Some(Arc::from(String::from_utf16_lossy(&units)))
        };
        Some(match letter {
            'n' => Self::Null,
            's' => Self::Text(text()?),
            'h' => Self::Chars(text()?),
            'k' => Self::Class(rest.into()),
            'y' => Self::Bytes(
                (0..rest.len())
                    .step_by(2)
                    .map(|at| u8::from_str_radix(rest.get(at..at + 2)?, 16).ok())
                    .collect::<Option<_>>()?,
            ),
            _ => Self::Primitive(LETTERS.iter().find(|(known, _)| *known == letter)?.1.clone(), rest.parse().ok()?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_one_word_and_reads_back() {
        let literals = [
            Literal::Null,
            Literal::Text("a b\t\"~0041\\\n\u{e9}\u{1f600}".into()),
            Literal::Chars("".into()),
            Literal::Bytes([0, 255, 16].into()),
            Literal::Class("[La.B$C;".into()),
            Literal::number(&Type::Byte, 200),
            Literal::floating(&Type::Float, f64::NAN),
        ];
        for literal in literals {
            let mut token = String::new();
            literal.write_token(&mut token);
            assert!(token.bytes().all(|byte| byte.is_ascii_graphic()), "{token}");
            assert_eq!(Literal::from_token(&token), Some(literal));
        }
        for broken in ["", "s~00", "y1", "I", "é", "Q1"] {
            assert_eq!(Literal::from_token(broken), None, "{broken}");
        }
    }
}
