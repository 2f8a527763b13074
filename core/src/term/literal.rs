//! Constants as Java source, in ASCII.

use crate::java::{Type, Value};

pub(super) fn literal(value: &Value, ty: &Type) -> String {
    match (value, ty) {
        (Value::Null, _) => "null".into(),
        (Value::Boolean(flag), _) => flag.to_string(),
        (Value::Text(text), _) => {
            format!("\"{}\"", text.encode_utf16().map(|unit| escape(unit, '"')).collect::<String>())
        }
        (Value::Integer(code), Type::Char) => format!("'{}'", escape(*code as u16, '\'')),
        (Value::Integer(i64::MIN), _) => "Long.MIN_VALUE".into(),
        (Value::Integer(i64::MAX), _) => "Long.MAX_VALUE".into(),
        (Value::Integer(number), Type::Long) => format!("{number}L"),
        (Value::Integer(number), Type::Byte | Type::Short) => format!("({}) {number}", ty.short_name()),
        (Value::Integer(-0x8000_0000), _) => "Integer.MIN_VALUE".into(),
        (Value::Integer(0x7fff_ffff), _) => "Integer.MAX_VALUE".into(),
        (Value::Integer(number), _) => number.to_string(),
        (Value::Floating(bits), _) => floating(f64::from_bits(*bits), ty),
    }
}

/// A mask reads best in hexadecimal.
pub(super) fn mask(value: &Value, ty: &Type) -> Option<String> {
    match (value, ty) {
        (Value::Integer(number @ 10..), Type::Int) => Some(format!("{number:#x}")),
        (Value::Integer(number @ 10..), Type::Long) => Some(format!("{number:#x}L")),
        _ => None,
    }
}

fn floating(number: f64, ty: &Type) -> String {
    let class = ty.boxed().short_name();
    if number.is_nan() {
        format!("{class}.NaN")
    } else if number.is_infinite() {
        format!("{class}.{}_INFINITY", if number > 0.0 { "POSITIVE" } else { "NEGATIVE" })
    } else if *ty == Type::Float {
        format!("{:?}f", number as f32)
    } else {
        format!("{number:?}")
    }
}

/// javac replaces `\uXXXX` before it reads tokens, so line ends, quotes and backslashes must not use that form.
fn escape(unit: u16, quote: char) -> String {
    match char::from_u32(unit.into()) {
        Some('\n') => "\\n".into(),
        Some('\r') => "\\r".into(),
        Some('\t') => "\\t".into(),
        Some(special) if special == quote || special == '\\' => format!("\\{special}"),
        Some(plain @ ' '..='~') => plain.into(),
        _ => format!("\\u{unit:04x}"),
    }
}
