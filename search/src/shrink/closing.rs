//! Closes what shrinking has left open in a text. `[a` has two faults where its test is about one, and `[a]` has that one.

use super::Judge;
use crate::program::{Argument, Program};
use throwline_core::Result;
use throwline_core::literal::Literal;

pub fn close_texts(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    let mut open_texts = Vec::new();
    for (step, position, literal) in program.literals() {
        if let Literal::Text(text) = literal {
            open_texts.extend(closed(text).map(|text| (step, position, Literal::Text(text.into()))));
        }
    }
    for (step, position, text) in open_texts {
        if let Some(won) = judge.still_wins_whole(program.with(step, position, Argument::Literal(text)))? {
            program = won;
        }
    }
    Ok(program)
}

/// With the ends of its open quotes, brackets and XML elements. `None` if it has none, or is nothing but their beginnings.
fn closed(text: &str) -> Option<String> {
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
