//! Text by lines.

/// The lines as Java and editors count them, each with its end, which is `\n`, `\r\n` or `\r`.
pub fn lines(text: &str) -> Vec<&str> {
    let is_end = |(at, end): &(usize, &str)| *end == "\n" || !text[at + 1..].starts_with('\n');
    let (mut lines, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['\n', '\r']).filter(is_end) {
        lines.push(&text[std::mem::replace(&mut start, at + 1)..=at]);
    }
    lines.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    lines
}

/// For quoting in a message, however long `text` is.
pub fn one_line(text: &str) -> String {
    const MAX_CHARS: usize = 300;
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_CHARS).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_end_counts_once() {
        assert_eq!(super::lines("a\r\né\r\rb\nc"), ["a\r\n", "é\r", "\r", "b\n", "c"]);
    }
}
