//! Finds the code in a whole chat message.

const THINKING: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];
const CODE_STARTS: [&str; 7] = ["@", "import ", "package ", "public ", "private ", "class ", "void "];

/// What may be code, in order: each fenced block that is not empty; without a fence, the message less its prose.
pub fn code_blocks(message: &str) -> Vec<&str> {
    let answer = without_reasoning(message);
    let (mut blocks, mut opened, mut in_text_block) = (Vec::new(), None, false);
    for (at, line) in lines(answer) {
        // Only at the start of a line, so backticks in a string end nothing.
        if line.trim_start().starts_with("```") && !in_text_block {
            match opened.take() {
                Some(start) => blocks.push(&answer[start..at]),
                None => opened = Some(at + line.len()),
            }
        } else if opened.is_some() {
            in_text_block ^= line.matches("\"\"\"").count() % 2 == 1;
        } else if line.trim_end().ends_with("```java") {
            opened = Some(at + line.len());
        }
    }
    blocks.extend(opened.map(|start| &answer[start..]));
    blocks.retain(|block| !block.trim().is_empty());
    if blocks.is_empty() { unfenced(answer).into_iter().collect() } else { blocks }
}

/// Some servers leave out the opening tag. Without the closing one, the answer never came.
fn without_reasoning(message: &str) -> &str {
    THINKING.into_iter().fold(message, |message, (opening, closing)| {
        let is_opened = message.trim_start().starts_with(opening);
        let is_tag = |at: &usize| is_opened || message[..*at].ends_with('\n');
        match message.match_indices(closing).map(|(at, _)| at).find(is_tag) {
            Some(at) => &message[at + closing.len()..],
            None if is_opened => "",
            None => message,
        }
    })
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
}

fn unfenced(answer: &str) -> Option<&str> {
    let ends_like_code = |line: &str| line.trim_end().ends_with([';', '{', '}']);
    let starts_like_code = |line: &str| CODE_STARTS.iter().any(|start| line.trim_start().starts_with(start));
    let (start, _) = lines(answer).find(|(_, line)| ends_like_code(line) || starts_like_code(line))?;
    let (at, last) = lines(answer).filter(|(_, line)| ends_like_code(line)).last()?;
    answer.get(start..at + last.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_found_among_prose_reasoning_and_fences() {
        for (message, expected) in [
            ("Sure:\n```java\na();\n```\nand\n```\n```\n```xml\n<b/>\n```", &["a();\n", "<b/>\n"][..]),
            ("<think>\n```java\nwrong();\n```</think>Here: ```java\nright();\n```", &["right();\n"]),
            ("Hmm.\n```\nwrong();\n```\n</think>\nright();", &["right();"]),
            ("<think>\n```java\nwrong();\n```", &[]),
            (
                "```java\nf(\"```</think>\");\nf(\"\"\"\n```\n\"\"\");\n```",
                &["f(\"```</think>\");\nf(\"\"\"\n```\n\"\"\");\n"],
            ),
            ("Try this.\r\n@Test\r\nvoid a() {\r\n}\r\nIt throws.", &["@Test\r\nvoid a() {\r\n}\r\n"]),
            ("```java\ncut(", &["cut("]),
            ("```java\n```\nI cannot.", &[]),
        ] {
            assert_eq!(code_blocks(message), expected, "{message}");
        }
    }

    #[test]
    fn any_message_gives_only_parts_of_itself() {
        let pieces = ["```", "```java", "\n", "<think>", "</think>", "\"\"\"", "é", "a;", "@", " "];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let message: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(code_blocks(&message).iter().all(|block| !block.trim().is_empty() && message.contains(block)));
        }
    }
}
