//! The ends that a text lacks.

/// With the ends of its open quotes, brackets and XML elements. `None` if it has none, or is nothing but their beginnings.
pub fn closed(text: &str) -> Option<String> {
    let mut ends: Vec<String> = Vec::new();
    let mut is_escaped = false;
    for (at, letter) in text.char_indices() {
        let is_quoted = ends.last().is_some_and(|end| end == "\"");
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' if is_quoted => is_escaped = true,
            _ if ends.last().is_some_and(|end| text[at..].starts_with(end)) => drop(ends.pop()),
            _ if is_quoted => {}
            '"' => ends.push("\"".into()),
            '(' => ends.push(")".into()),
            '[' => ends.push("]".into()),
            '{' => ends.push("}".into()),
            '<' => ends.extend(opened_element(&text[at + 1..]).map(|name| format!("</{name}>"))),
            _ => {}
        }
    }
    if ends.is_empty() || !text.contains(char::is_alphanumeric) {
        return None;
    }
    Some(ends.into_iter().rev().fold(text.to_owned(), |text, end| text + &end))
}

/// The name in a start tag. `rest` follows its `<`.
fn opened_element(rest: &str) -> Option<&str> {
    let (tag, _) = rest.split_once('>')?;
    let name = tag.split(' ').next()?;
    if name.starts_with(char::is_alphabetic) && !tag.ends_with('/') { Some(name) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_open_is_closed_from_the_inside() {
        let cases = [
            ("[a", Some("[a]")),
            (r#"{"a":["b]\"c"#, Some(r#"{"a":["b]\"c"]}"#)),
            (r#"<bean id="1"><a><b/></a><c>"#, Some(r#"<bean id="1"><a><b/></a><c></c></bean>"#)),
            ("f(x) < 3", None),
            ("[", None),
        ];
        for (text, expected) in cases {
            assert_eq!(closed(text).as_deref(), expected, "{text}");
        }
    }
}
