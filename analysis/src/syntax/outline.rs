//! What is asked of a main source without javac: whether it is within the limits, and its comments.

use super::editing::layout::with_line_feeds;
use super::tree::{self, Node};
use throwline_core::Result;

/// javac's time grows steeply with the depth of nested calls and lambdas.
const MAX_OPEN_BRACKETS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    /// Without its delimiters, on one line.
    pub text: String,
    pub last_line: u32,
    /// No code comes before it on its line.
    pub stands_alone: bool,
}

fn depth<'a>(tokens: impl Iterator<Item = &'a [u8]>) -> usize {
    let depths = tokens.scan(0_usize, |depth, token| {
        match token {
            b"(" | b"[" | b"{" => *depth += 1,
            b")" | b"]" | b"}" => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Refuses a source that is too large or too deeply nested, and names the limit.
pub fn check_limits(source: &[u8]) -> Result<()> {
    tree::check_size(source.len())?;
    // Only a parser tells the brackets of code from those of texts, and few files need one.
    if depth(source.chunks(1)) <= MAX_OPEN_BRACKETS {
        return Ok(());
    }
    let text = String::from_utf8_lossy(source);
    let tree = tree::parse(&text)?;
    if depth(Node::root(&tree, &text).descendants().map(|node| node.kind().as_bytes())) > MAX_OPEN_BRACKETS {
        return Err(tree::refused(&format!("has brackets nested more than {MAX_OPEN_BRACKETS} deep")));
    }
    Ok(())
}

/// None if the text cannot be parsed.
pub fn comments(text: &str) -> Vec<Comment> {
    let text = with_line_feeds(text);
    let Ok(tree) = tree::parse(&text) else { return Vec::new() };
    let read = |node: Node| {
        let inner = node.text().trim_start_matches(['/', '*']);
        let inner = if node.text().starts_with("//") { inner } else { inner.trim_end_matches("*/") };
        Comment {
            text: inner.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" "),
            last_line: node.line() + node.text().trim_end().matches('\n').count() as u32,
            stands_alone: text[..node.range().start].rsplit('\n').next().is_some_and(|before| before.trim().is_empty()),
        }
    };
    Node::root(&tree, &text).descendants().filter(|node| node.is_comment()).map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_brackets_of_code_count() {
        let field = |value: String| check_limits(format!("class A {{ Object o = {value}; }}").as_bytes());
        let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
        assert!(field(nested(199)).is_ok() && field(format!("\"{}\"", nested(900))).is_ok());
        assert!(field(nested(200)).unwrap_err().to_string().contains("more than 200 deep"));
        assert!(field(" ".repeat(8 << 20)).unwrap_err().to_string().contains("8 MiB"));
    }

    #[test]
    fn a_string_is_no_comment() {
        let found = comments("class A {\r\n  String s = \"// no\"; // yes\r\n  /* two\r\n   * lines */\r\n}");
        let found: Vec<_> = found.iter().map(|one| (one.text.as_str(), one.last_line, one.stands_alone)).collect();
        assert_eq!(found, [("yes", 2, false), ("two lines", 4, true)]);
    }
}
