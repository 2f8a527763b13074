//! A recorded value as a Java expression.

use serde_json::Value;
use throwline_analysis::syntax::Import;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// So many zeros at an array's end are still written out.
const MAX_PADDING: usize = 8;
/// In a statement that works on bits, larger numbers read best in hexadecimal.
const LARGEST_DECIMAL: u64 = 4095;
const PRIMITIVES: [(&str, &str); 8] = [
    ("Z", "boolean"),
    ("B", "byte"),
    ("S", "short"),
    ("C", "char"),
    ("I", "int"),
    ("J", "long"),
    ("F", "float"),
    ("D", "double"),
];

/// How the file at hand names things.
#[derive(Default)]
pub(crate) struct Spelling {
    pub package: String,
    pub imports: Vec<Import>,
    pub is_hexadecimal: bool,
}

/// A primitive, a string or an enum's constant.
pub(crate) fn is_scalar(value: &Value) -> bool {
    !value.is_object() || (value["text"].is_string() && value["length"].is_null())
}

/// The elements of an array of primitives as they are recorded, without the zeros at its end.
pub(crate) fn elements(array: &Value) -> Option<Vec<&str>> {
    array["length"].as_u64().and(array["text"].as_str()).map(|text| text.split_whitespace().collect())
}

/// An element of such an array, as a value of its own.
pub(crate) fn element(array: &Value, text: Option<&str>) -> Option<Value> {
    let ty = Type::named(&component(array["type"].as_str()?)?);
    Some(match (&ty, text) {
        (Type::Boolean, _) => (text == Some("true")).into(),
        (Type::Int, _) => text.unwrap_or("0").parse::<i32>().ok()?.into(),
        _ => serde_json::json!({"type": ty.boxed().class_name()?, "text": text.unwrap_or("0")}),
    })
}

/// `byte` for `[B`, and `a.B[]` for `[[La.B;`.
fn component(array: &str) -> Option<String> {
    let inner = array.strip_prefix('[')?;
    if inner.starts_with('[') {
        return Some(component(inner)? + "[]");
    }
    let primitive = PRIMITIVES.iter().find(|(letter, _)| *letter == inner).map(|(_, name)| *name);
    primitive.or(inner.strip_prefix('L').and_then(|name| name.strip_suffix(';'))).map(str::to_owned)
}

impl Spelling {
    /// `None` if it has none.
    pub fn expression(&self, value: &Value) -> Option<String> {
        match (value, value["type"].as_str(), value["text"].as_str()) {
            (Value::Null | Value::Bool(_), ..) => Some(value.to_string()),
            (Value::Number(number), ..) => self.number(&Type::Int, &number.to_string()),
            (Value::String(text), ..) => Literal::Text(text.as_str().into()).source(),
            (_, Some(class), _) if class.starts_with('[') => self.array(value, &component(class)?),
            (_, Some("java.lang.String"), Some(units)) => self.units(units.split_whitespace()),
            (_, Some(class), Some(text)) if Type::named(class).unboxed().is_reference() => {
                Some(format!("{}.{text}", self.class(class)?))
            }
            (_, Some(class), Some(text)) => self.number(&Type::named(class).unboxed(), text),
            (_, Some(class), None) if value["fields"].is_null() => self.of_jdk(class, value["parts"].as_array()?),
            _ => None,
        }
    }

    /// By binary name. A local or anonymous class has no other.
    fn class(&self, binary: &str) -> Option<String> {
        if binary.split('$').skip(1).any(|name| !name.starts_with(char::is_alphabetic)) {
            return None;
        }
        let (package, name) = binary.rsplit_once('.').unwrap_or(("", binary));
        let top = name.split(['$', '[']).next()?;
        let named = self.imports.iter().find(|import| !import.is_static && import.name() == top);
        let is_open = |import: &Import| !import.is_static && import.is_wildcard() && import.owner() == package;
        let is_known = match named {
            Some(import) => import.owner() == package,
            None => ["java.lang", &self.package].contains(&package) || self.imports.iter().any(is_open),
        };
        Some(if is_known { name } else { binary }.replace('$', "."))
    }

    fn number(&self, ty: &Type, text: &str) -> Option<String> {
        if ty.is_floating() {
            return Literal::floating(ty, text.parse().ok()?).source();
        }
        let number: i64 = if *ty == Type::Boolean { (text == "true").into() } else { text.parse().ok()? };
        match ty {
            Type::Int | Type::Long if self.is_hexadecimal && number.unsigned_abs() > LARGEST_DECIMAL => {
                Some(if *ty == Type::Int { format!("{:#x}", number as i32) } else { format!("{number:#x}L") })
            }
            _ => Literal::number(ty, number).source(),
        }
    }

    /// A string literal of chars by their numbers, which need not be valid Unicode.
    fn units<'a>(&self, units: impl Iterator<Item = &'a str>) -> Option<String> {
        let inside = |unit: &str| match unit {
            "34" => Some("\\\"".to_owned()),
            "39" => Some("'".to_owned()),
            _ => self.number(&Type::Char, unit).map(|quoted| quoted[1..quoted.len() - 1].to_owned()),
        };
        Some(format!("\"{}\"", units.map(inside).collect::<Option<String>>()?))
    }

    fn array(&self, array: &Value, component: &str) -> Option<String> {
        let (length, name, ty) = (array["length"].as_u64()? as usize, self.class(component)?, Type::named(component));
        let (mut items, zero): (Vec<String>, _) = match elements(array) {
            Some(texts) => {
                // An initialiser needs no casts.
                let ty = if matches!(ty, Type::Byte | Type::Short) { Type::Int } else { ty.clone() };
                (texts.iter().map(|text| self.number(&ty, text)).collect::<Option<_>>()?, self.number(&ty, "0")?)
            }
            None => (self.expressions(array["parts"].as_array()?)?, "null".to_owned()),
        };
        if items.is_empty() {
            let (base, brackets) = name.split_at(name.find('[').unwrap_or(name.len()));
            return Some(format!("new {base}[{length}]{brackets}"));
        }
        let texts = elements(array).unwrap_or_default();
        let is_printable =
            texts.iter().all(|text| text.parse().is_ok_and(|code: u8| (32..127).contains(&code) || code == 10));
        let is_text = is_printable && items.len() > 3 && matches!(ty, Type::Byte | Type::Char);
        if !is_text && length - items.len().min(length) <= MAX_PADDING {
            items.resize(length, zero);
        }
        let start = match ty {
            Type::Char if is_text => self.units(texts.into_iter())? + ".toCharArray()",
            Type::Byte if is_text => {
                let charsets = self.class("java.nio.charset.StandardCharsets")?;
                format!("{}.getBytes({charsets}.US_ASCII)", self.units(texts.into_iter())?)
            }
            _ => format!("new {name}[] {{{}}}", items.join(", ")),
        };
        Some(if items.len() == length {
            start
        } else {
            format!("{}.copyOf({start}, {length})", self.class("java.util.Arrays")?)
        })
    }

    fn expressions(&self, values: &[Value]) -> Option<Vec<String>> {
        values.iter().map(|value| self.expression(value)).collect()
    }

    fn of_jdk(&self, class: &str, parts: &[Value]) -> Option<String> {
        let (name, all) = (self.class(class)?, self.expressions(parts)?);
        let (first, text) = (all.first().map_or("", String::as_str), parts.first().and_then(Value::as_str));
        let call = |class: &str, member: &str| Some(format!("{}.{member}({})", self.class(class)?, all.join(", ")));
        Some(match class.rsplit('.').next()? {
            "StringBuilder" | "StringBuffer" | "StringWriter" | "CharArrayWriter" if text == Some("") => {
                format!("new {name}()")
            }
            "StringWriter" | "CharArrayWriter" => format!("new {name}().append({first})"),
            "StringBuilder" | "StringBuffer" | "BigInteger" | "BigDecimal" | "File" | "AtomicInteger"
            | "AtomicLong" | "AtomicBoolean" | "Object" => format!("new {name}({first})"),
            "ByteArrayOutputStream" if parts.first()?["length"] == 0 => format!("new {name}()"),
            "Instant" | "Duration" | "LocalDate" | "LocalDateTime" | "LocalTime" | "OffsetDateTime"
            | "ZonedDateTime" => call(class, "parse")?,
            "Path" => call("java.nio.file.Paths", "get")?,
            "UUID" => call(class, "fromString")?,
            "URI" => call(class, "create")?,
            "ByteBuffer" if *parts.get(3)? == true => match (parts[1].as_u64()?, parts[2].as_u64()?) {
                (0, limit) if parts[0]["length"] == limit => format!("{name}.wrap({first})"),
                (position, limit) => format!("{name}.wrap({first}, {position}, {})", limit.checked_sub(position)?),
            },
            "BitSet" => call(class, "valueOf")?,
            "Locale" => call(class, "forLanguageTag")?,
            "Charset" => call(class, "forName")?,
            "CharsetEncoder" => format!("{first}.newEncoder()"),
            "Class" => format!("{}.class", self.class(text.filter(|name| !name.starts_with('['))?)?),
            "Optional" if first == "null" => format!("{name}.empty()"),
            "Optional" => call(class, "of")?,
            "Pattern" if *parts.get(1)? == 0 => format!("{name}.compile({first})"),
            "Pattern" => call(class, "compile")?,
            "Matcher" if is_fresh_matcher(parts) => format!("{first}.matcher({})", all[1]),
            "ArrayList" | "LinkedList" | "ArrayDeque" | "HashSet" | "LinkedHashSet" | "TreeSet" | "HashMap"
            | "LinkedHashMap" | "TreeMap"
                if parts.is_empty() =>
            {
                format!("new {name}<>()")
            }
            // A lone null or array would be taken for the whole of the arguments.
            "ArrayList" | "LinkedList" | "ArrayDeque" | "HashSet" | "LinkedHashSet" | "TreeSet"
                if parts.len() > 1 || (!parts[0].is_null() && parts[0]["length"].is_null()) =>
            {
                format!("new {name}<>({})", call("java.util.Arrays", "asList")?)
            }
            "HashMap" | "LinkedHashMap" | "TreeMap" if parts.len() == 2 => {
                format!("new {name}<>({})", call("java.util.Collections", "singletonMap")?)
            }
            _ => return None,
        })
    }
}

fn is_fresh_matcher(parts: &[Value]) -> bool {
    matches!(parts, [_, Value::String(text), from, to, start, _] if *from == 0 && *to == text.encode_utf16().count() && *start == -1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn values_read_as_a_person_would_write_them() {
        let spelling =
            Spelling { package: "a".into(), imports: vec![Import::of_type("java.util.Arrays")], is_hexadecimal: true };
        let array = |class: &str, length: usize, text: &str| json!({"type": class, "length": length, "text": text});
        for (value, java) in [
            (json!(-889275714), Some("0xcafebabe")),
            (json!("\"*/\\u000a\n"), Some(r#""\"*/\\u000a\n""#)),
            (json!({"type": "java.lang.Byte", "text": "-3"}), Some("(byte) -3")),
            (json!({"type": "java.lang.Double", "text": "-Infinity"}), Some("Double.NEGATIVE_INFINITY")),
            (json!({"type": "java.lang.String", "text": "34 55296 39"}), Some(r#""\"\ud800'""#)),
            (json!({"type": "a.B$Mode", "text": "ON"}), Some("B.Mode.ON")),
            (array("[B", 3, "1 -2"), Some("new byte[] {1, -2, 0}")),
            (array("[J", 8192, "1"), Some("Arrays.copyOf(new long[] {1L}, 8192)")),
            (array("[C", 4, "97 98 92 100"), Some(r#""ab\\d".toCharArray()"#)),
            (json!({"type": "[[I", "length": 2, "parts": []}), Some("new int[2][]")),
            (
                json!({"type": "java.util.ArrayList", "parts": ["x"]}),
                Some("new java.util.ArrayList<>(Arrays.asList(\"x\"))"),
            ),
            (json!({"type": "java.util.ArrayList", "parts": [null]}), None),
            (
                json!({"type": "java.nio.ByteBuffer", "parts": [array("[B", 4, ""), 1, 3, true]}),
                Some("java.nio.ByteBuffer.wrap(new byte[4], 1, 2)"),
            ),
            (json!({"type": "java.nio.ByteBuffer", "parts": [array("[B", 4, ""), 0, 4, false]}), None),
            (json!({"type": "[La.B$1;", "length": 0, "parts": []}), None),
            (json!({"type": "a.B", "fields": {}}), None),
            (json!({"same": 0}), None),
        ] {
            assert_eq!(spelling.expression(&value).as_deref(), java, "{value}");
        }
    }
}
