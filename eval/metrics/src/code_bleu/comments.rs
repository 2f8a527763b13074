//! Takes the comments out of a line of Java, which may be broken.

/// Each comment becomes a space. A quote or `/*` that is never closed is plain text.
pub fn without_comments(line: &str) -> String {
    let mut kept = String::with_capacity(line.len());
    // What found no end once will find none later. Remembering that keeps the scan linear.
    let mut never_closed = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let opener = ["//", "/*", "\"", "'"].into_iter().find(|opener| rest.starts_with(opener));
        let opener = opener.filter(|opener| !never_closed.contains(opener));
        let length = opener.and_then(|opener| match opener {
            "//" => Some(rest.len()),
            "/*" => rest[2..].find("*/").map(|inside| inside + 4),
            _ => literal_length(rest.as_bytes()),
        });
        if length.is_none() {
            never_closed.extend(opener);
        }
        let (piece, after) = rest.split_at(length.unwrap_or(first.len_utf8()));
        kept.push_str(if first == '/' && length.is_some() { " " } else { piece });
        rest = after;
    }
    kept
}

/// The length of the quoted literal that `text` starts with.
fn literal_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}
