//! What the source of a throw spells out: the texts in it, and how it differs from the throws beside it.

use crate::words::{is_among, words_of};
use throwline_core::index::{Index, ThrowId};

/// A message is most often logged before it is thrown. One that is made further up may be that of another branch.
const MAX_LINES_TO_MESSAGE: usize = 8;

/// Stands for a value in a message.
pub const HOLE: &str = "%";

/// The source of a target, from its keyword or its call onwards.
#[derive(Debug, Clone, Default)]
pub struct ThrowStatement(String);

impl ThrowStatement {
    pub fn of(index: &Index, id: ThrowId) -> Self {
        let throw = index.throw(id);
        let method = index.method(throw.method);
        let Some(above) = throw.line.checked_sub(method.start_line) else { return Self::default() };
        let count = (throw.end_line - throw.line) as usize + 1;
        let lines: String = method.source.lines().skip(above as usize).take(count).collect();
        let rest = lines.split_once(throw.callee().unwrap_or("throw")).map_or("", |(_, rest)| rest);
        let earlier: Vec<&str> = method.source.lines().take(above as usize).collect();
        let rest = with_message_variable(rest, &earlier);
        // With these gone, every quote begins or ends a literal.
        Self(rest.replace("\\\\", "").replace("\\\"", "").replace("'\"'", ""))
    }

    /// The other throws of the same exception in the same file. A test of this one could pass on any of them.
    pub fn siblings_of(index: &Index, id: ThrowId) -> Vec<Self> {
        let own = index.throw(id);
        let mut siblings = Vec::new();
        for other_id in index.throw_ids() {
            let other = index.throw(other_id);
            if other_id != id
                && other.exception == own.exception
                && index.owner(other.method).file == index.owner(own.method).file
            {
                siblings.push(Self::of(index, other_id));
            }
        }
        siblings
    }

    /// Whether the two are written the same, so that no assertion on what they throw can tell them apart.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.0.split_whitespace().eq(other.0.split_whitespace())
    }

    pub fn contains(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    /// Whether a constant or a number is written here as a whole word.
    pub fn mentions(&self, word: &str) -> bool {
        crate::words::mentions(&self.0, word)
    }

    /// The stretches of its literals that get into a message unchanged: those between placeholders and escapes.
    pub fn fixed_texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        for literal in self.0.split('"').skip(1).step_by(2) {
            for (at, piece) in literal.split(['%', '{', '\\']).enumerate() {
                let text = if at == 0 { piece } else { piece.split_once(' ').map_or("", |(_, rest)| rest) };
                if text.contains(char::is_alphabetic) {
                    texts.push(text.trim());
                }
            }
        }
        texts
    }

    /// The argument that is the message, with a hole for each value in it. Keys and labels may stand beside it, so it
    /// is the first that reads as a sentence, or else the first with a literal.
    pub fn message(&self) -> Option<String> {
        let arguments = self.arguments_with_text();
        let is_sentence =
            |text: &&String| text.split_whitespace().skip(1).any(|word| word.starts_with(char::is_lowercase));
        let message = arguments.iter().find(is_sentence).or(arguments.first())?;
        // A parser's `throw expected("digit")` has the first word of its message in the helper's name.
        let opening = if self.0.trim_start().starts_with("expected(") { "Expected " } else { "" };
        // What follows a line break is advice, and not the news.
        message.split("\\n").next().map(|news| format!("{opening}{news}"))
    }

    fn arguments_with_text(&self) -> Vec<String> {
        let mut arguments: Vec<String> = Vec::new();
        let mut is_new_argument = true;
        for (at, piece) in self.0.split('"').enumerate().skip(1) {
            let is_literal = at % 2 == 1;
            match arguments.last_mut() {
                Some(_) if !is_literal && piece.trim() == "+" => {}
                Some(argument) if !is_literal => {
                    argument.push_str(&format!(" {HOLE} "));
                    is_new_argument = ends_argument(piece);
                }
                Some(argument) if !is_new_argument => argument.push_str(piece),
                _ => {
                    arguments.push(piece.to_owned());
                    is_new_argument = false;
                }
            }
        }
        arguments
    }
}

/// `statement` with the value of a `String message = ...` in place of that variable, if one of the lines just above declares it.
fn with_message_variable(statement: &str, earlier: &[&str]) -> String {
    for at in (0..earlier.len()).rev().take(MAX_LINES_TO_MESSAGE) {
        let line = earlier[at].trim_start().trim_start_matches("final ");
        let declaration = line.strip_prefix("String ").or(line.strip_prefix("var "));
        let Some((name, start)) = declaration.and_then(|declaration| declaration.split_once('=')) else { continue };
        let (name, mut value) = (name.trim(), start.trim().to_owned());
        let mut later = earlier[at + 1..].iter();
        while !value.ends_with(';')
            && let Some(line) = later.next()
        {
            value.push_str(line.trim());
        }
        let is_changed = later.any(|line| [" =", " +="].iter().any(|sign| line.contains(&format!("{name}{sign}"))));
        let is_sentence = value.split('"').nth(1).is_some_and(|text| text.contains(' '));
        let is_message = words_of(name).last().is_some_and(|word| is_among("err error message msg reason text", word));
        if !is_message || !is_sentence || is_changed {
            continue;
        }
        for (before, after) in [("(", ")"), ("(", ","), (", ", ")"), (", ", ",")] {
            let argument = format!("{before}{name}{after}");
            if statement.contains(&argument) {
                return statement.replacen(&argument, &format!("{before}{}{after}", value.trim_end_matches(';')), 1);
            }
        }
    }
    statement.to_owned()
}

/// Whether the code after a literal has a comma, or goes on with another call, outside the brackets that it opens itself.
fn ends_argument(code: &str) -> bool {
    let mut depth = 0;
    for c in code.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth -= 1,
            ',' if depth <= 0 => return true,
            // The next link of a builder's chain.
            '.' if depth < 0 => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
impl From<&str> for ThrowStatement {
    fn from(source: &str) -> Self {
        Self(source.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_is_logged_first_is_read_from_its_variable() {
        let earlier = ["final String message = \"Pet \" + name", "    + \" is away\";", "log.warn(message);"];
        let read = |earlier: &[&str]| with_message_variable(" new Alert(message, cause);", earlier);
        assert_eq!(read(&earlier), r#" new Alert("Pet " + name+ " is away", cause);"#);
        assert_eq!(read(&[earlier[0], earlier[1], "message += reason;"]), " new Alert(message, cause);");
        assert_eq!(read(&["String message = describe(pet);"]), " new Alert(message, cause);");
    }

    #[test]
    fn the_message_is_one_argument_and_not_the_keys_beside_it() {
        let cases = [
            (r#"new Alert("A new pet has no tag", "pets", "tagged");"#, "A new pet has no tag %"),
            (r#"new Alert("Pet Passport", id, "Stamp is missing");"#, "Stamp is missing %"),
            (r#"new Alert("Pet " + name(a, b) + " is " + "away", "away");"#, "Pet % is away %"),
            (r#"new Alert(note().text("Pet is away").code("400").build());"#, "Pet is away %"),
            (r#" expected("digit");"#, "Expected digit %"),
            (r#"new Alert("tagged");"#, "tagged %"),
        ];
        for (source, expected) in cases {
            let message = ThrowStatement::from(source).message().unwrap();
            assert_eq!(message.split_whitespace().collect::<Vec<_>>().join(" "), expected);
        }
    }
}
