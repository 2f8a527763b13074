//! Texts that match one of Java's regular expressions, as far as Rust's parser reads it. A run shows whether they do.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LENGTH: usize = 300;
/// A reader expects these before any other character.
const USUAL_CHARS: &str = "aA1 .-_@!";
const POSIX_CLASSES: [&str; 9] = ["Alnum", "Alpha", "ASCII", "Digit", "Lower", "Punct", "Space", "Upper", "XDigit"];

/// A short text, and one that takes the optional parts and the last alternatives.
pub fn matching(pattern: &str) -> Vec<String> {
    let mut pattern = pattern.to_owned();
    for name in POSIX_CLASSES {
        pattern = pattern.replace(&format!("\\p{{{name}}}"), &format!("[[:{}:]]", name.to_lowercase()));
    }
    let mut texts = Vec::new();
    for is_full in [false, true] {
        let mut text = String::new();
        // What a pattern looks ahead for, such as a digit in a password, is put in front of the rest.
        for part in without_lookarounds(&pattern) {
            let Ok(parsed) = regex_syntax::parse(&part) else { return Vec::new() };
            write_match(&parsed, is_full, &mut text);
        }
        if text.len() <= MAX_LENGTH && !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

/// What each `(?=...)` asks for, and then the pattern without any lookaround.
fn without_lookarounds(pattern: &str) -> Vec<String> {
    let (mut parts, mut rest) = (Vec::new(), pattern.to_owned());
    while let Some(start) = ["(?=", "(?!", "(?<=", "(?<!"].iter().find_map(|opening| rest.find(opening)) {
        let Some(length) = group_length(&rest[start..]) else { break };
        let group: String = rest.drain(start..start + length).collect();
        if let Some(wanted) = group.strip_prefix("(?=.*") {
            parts.push(format!("(?:{wanted}"));
        }
    }
    parts.push(rest);
    parts
}

/// In bytes, of the group that `text` starts with.
fn group_length(text: &str) -> Option<usize> {
    let (mut depth, mut is_escaped, mut is_in_class) = (0, false, false);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' | ']' => is_in_class = letter == '[',
            '(' if !is_in_class => depth += 1,
            ')' if !is_in_class && depth == 1 => return Some(at + 1),
            ')' if !is_in_class => depth -= 1,
            _ => {}
        }
    }
    None
}

fn write_match(pattern: &Hir, is_full: bool, text: &mut String) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |letter: &char| class.iter().any(|range| (range.start()..=range.end()).contains(letter));
            let letters = USUAL_CHARS.chars().chain('!'..='~').chain(class.iter().map(|range| range.start()));
            text.extend(letters.into_iter().find(has));
        }
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition.min.max(u32::from(is_full && repetition.max != Some(0))) {
                let before = text.len();
                write_match(&repetition.sub, is_full, text);
                if text.len() > MAX_LENGTH || text.len() == before {
                    break;
                }
            }
        }
        HirKind::Capture(group) => write_match(&group.sub, is_full, text),
        HirKind::Concat(parts) => {
            for part in parts {
                write_match(part, is_full, text);
            }
        }
        HirKind::Alternation(choices) => {
            write_match(&choices[if is_full { choices.len() - 1 } else { 0 }], is_full, text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_patterns_get_plain_matches() {
        assert_eq!(matching(r"[A-Z]{3}-\d{4}"), ["AAA-1111"]);
        assert_eq!(matching(r"^[a-z]+@[a-z]+\.[a-z]{2,}$"), ["a@a.aa"]);
        assert_eq!(matching(r"(GET|PUT) \p{Alpha}(/\w+)?"), ["GET a", "PUT a/a"]);
        assert_eq!(matching(r"^(?=.*[0-9])(?=.*[(A-Z])(?!.* ).{4,}$"), ["1Aaaaa"]);
    }

    #[test]
    fn any_pattern_is_answered_quickly_and_within_the_limit() {
        assert!(matching("((a{1000}){1000}){1000}").is_empty());
        let pieces = ["(", ")", "(?=.*", "(?!", "[", "]", "\\", "a", "\u{e9}", "{900}", "*", "|", "\\b", "."];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let pattern: String = (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(matching(&pattern).iter().all(|text| text.len() <= MAX_LENGTH), "{pattern}");
        }
    }
}
