//! The literals that a person would write where any will do.

use throwline_analysis::words::camel;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// Zero is no ordinary value of these.
const COUNTED: [&str; 6] = ["Amount", "Id", "Ids", "Price", "Qty", "Quantity"];

/// What an `int` holds whose name ends so.
const KNOWN_NUMBERS: [(&str, [i64; 4]); 4] = [
    ("HttpStatus", [200, 500, 404, 0]),
    ("Port", [8080, 0, -1, 1]),
    ("StatusCode", [200, 500, 404, 0]),
    ("Year", [2000, 2999, 0, -1]),
];

/// The best first, of the same kind as `like`. `name` is that of the parameter, and may be empty.
pub fn choices(like: &Literal, name: &str) -> Vec<Literal> {
    match like {
        Literal::Primitive(ty @ Type::Char, _) => [97, 32, 48, 0].map(|code| Literal::number(ty, code)).to_vec(),
        Literal::Primitive(ty @ Type::Boolean, _) => vec![Literal::number(ty, 0)],
        Literal::Primitive(ty, _) => {
            let is_counted = is_counted(name) || (name.is_empty() && *ty == Type::Long);
            let known = KNOWN_NUMBERS.iter().find(|(word, _)| *ty == Type::Int && camel(name).ends_with(word));
            let numbers = known.map_or(if is_counted { [1, 2, 0, -1] } else { [0, 1, -1, 2] }, |(_, numbers)| *numbers);
            numbers.map(|number| Literal::number(ty, number)).to_vec()
        }
        Literal::Text(_) => texts(name).map(|text| Literal::Text(text.into())).to_vec(),
        Literal::Chars(_) => texts(name).map(|text| Literal::Chars(text.into())).to_vec(),
        Literal::Class(_) => ["java.lang.String", "java.lang.Object", "java.lang.Integer", "java.lang.Runnable"]
            .map(|class| Literal::Class(class.into()))
            .to_vec(),
        Literal::Null | Literal::Bytes(_) => Vec::new(),
    }
}

pub fn is_counted(name: &str) -> bool {
    COUNTED.iter().any(|word| camel(name).ends_with(word))
}

/// A parameter's own name says what the value is for.
pub fn texts(name: &str) -> [String; 4] {
    let words = camel(name);
    let (usual, other) = if let Some(owner) = words.strip_suffix("Email").or(words.strip_suffix("Mail")) {
        let owner = if owner.is_empty() || !owner.is_ascii() { "user".into() } else { owner.to_lowercase() };
        (format!("{owner}@example.com"), "other@example.com")
    } else if words.ends_with("Url") || words.ends_with("Uri") {
        ("https://example.com".into(), "ftp://example.com")
    } else if words.ends_with("Uuid") {
        (crate::catalog::library::UUID.into(), "other")
    } else {
        (if (2..=24).contains(&name.len()) { name } else { "text" }.into(), "other")
    };
    [usual, other.into(), "a".into(), String::new()]
}
