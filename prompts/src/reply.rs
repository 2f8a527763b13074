//! Finds the end of the statements that a model writes after a test's opening.

/// A small model that has lost its way repeats itself until its tokens run out.
const MAX_REPEATS: usize = 3;

/// The statements of a reply: up to the brace that closes the block it was begun in, or a closing fence.
pub fn body(reply: &str) -> &str {
    &reply[..end(reply, false).unwrap_or(reply.len())]
}

/// The expression that a reply begins with, once its statement has ended.
pub fn value(reply: &str) -> Option<&str> {
    end(reply, true).map(|end| &reply[..end])
}

/// Whether more tokens could add nothing to [`body`] that is worth waiting for.
pub fn is_complete(reply: &str) -> bool {
    end(reply, false).is_some() || is_looping(reply)
}

fn is_looping(reply: &str) -> bool {
    // Digits aside, so that counting up is a repeat too.
    let shape = |line: &str| line.trim().replace(|c: char| c.is_ascii_digit(), "");
    let Some(last) = reply.strip_suffix('\n').and_then(|whole| whole.lines().next_back()).map(shape) else {
        return false;
    };
    last.len() > 2 && reply.lines().filter(|line| shape(line) == last).count() > MAX_REPEATS
}

fn end(reply: &str, at_semicolon: bool) -> Option<usize> {
    let bytes = reply.as_bytes();
    let mut depth = 0_usize;
    let mut at = 0;
    while at < bytes.len() {
        at = match &bytes[at..] {
            [b'`', b'`', b'`', ..] => return Some(at),
            [b';', ..] if depth == 0 && at_semicolon => return Some(at),
            [b'}', ..] if depth == 0 => return Some(at),
            [b'"', b'"', b'"', ..] => past_literal(bytes, at + 3, b"\"\"\"")?,
            [quote @ (b'"' | b'\''), ..] => past_literal(bytes, at + 1, &[*quote])?,
            [b'/', b'/', ..] => at + reply[at..].find('\n')?,
            [b'/', b'*', ..] => at + 4 + reply[at + 2..].find("*/")?,
            [other, ..] => {
                depth = depth + usize::from(*other == b'{') - usize::from(*other == b'}');
                at + 1
            }
            [] => return None,
        };
    }
    None
}

/// The position after the literal's closing quote. Only a text block outlasts its line.
fn past_literal(bytes: &[u8], mut at: usize, closing: &[u8]) -> Option<usize> {
    loop {
        match bytes.get(at..)? {
            [] => return None,
            rest if rest.starts_with(closing) => return Some(at + closing.len()),
            [b'\n', ..] if closing.len() == 1 => return Some(at),
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_body_ends_at_the_brace_that_it_did_not_open() {
        assert_eq!(body("use(new int[] {1});\n    });\n}\n```\nThis test"), "use(new int[] {1});\n    ");
        assert_eq!(body("use();\n```\nprose"), "use();\n");
    }

    #[test]
    fn braces_and_backticks_in_literals_and_comments_end_nothing() {
        for code in
            ["f(\"}```\\\"}\");", "f('}', '\\'');", "// it's }\nf();", "/* } */ f();", "f(\"\"\"\n\"}\n\"\"\");"]
        {
            assert!(!is_complete(code), "{code}");
            assert_eq!(body(&format!("{code}}} rest")), code);
        }
    }

    #[test]
    fn a_value_ends_with_its_statement() {
        assert_eq!(value(" f(\";\", () -> { g(); }); h();"), Some(" f(\";\", () -> { g(); })"));
        assert_eq!(value(" builder()\n  .add(1)"), None);
    }

    #[test]
    fn a_reply_that_repeats_itself_is_cut_short() {
        let lines = |count: usize| (0..count).map(|n| format!("list.add({n});\n")).collect::<String>();
        assert!(!is_complete(&lines(3)));
        assert!(is_complete(&lines(4)));
    }

    #[test]
    fn more_text_never_moves_an_end_that_was_found() {
        let pieces = ["{", "}", "\"", "'", "\\", "\n", "/", "*", "`", "é", "x"];
        let mut random = fastrand::Rng::with_seed(11);
        let mut text = |length: usize| (0..length).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let mut ended = 0;
        for _ in 0..5000 {
            let (start, more) = (text(12), text(6));
            if end(&start, false).is_some() {
                ended += 1;
                assert_eq!(body(&format!("{start}{more}")), body(&start), "{start:?} + {more:?}");
            }
        }
        assert!(ended > 500, "only {ended} replies ended");
    }
}
