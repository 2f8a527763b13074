//! Breaks lines of Java that are too long: before each call of a chain, else after a comma.

pub const CONTINUATION: &str = "        ";

pub fn wrapped(code: &str, width: usize) -> String {
    // White space in a text block is part of its value.
    if code.contains("\"\"\"\n") {
        return code.to_owned();
    }
    code.lines().map(|line| wrapped_line(line, width)).collect::<Vec<_>>().join("\n")
}

/// A split text is drafted with `+` at the start of each later line. With `is_trailing`, that moves to the end of the line before.
pub fn with_plus_placed(code: &str, is_trailing: bool) -> String {
    let mut lines: Vec<String> = code.split('\n').map(str::to_owned).collect();
    for at in 1..lines.len() {
        if is_trailing && lines[at - 1].ends_with('"') && lines[at].trim_start().starts_with("+ \"") {
            lines[at - 1].push_str(" +");
            lines[at] = lines[at].replacen("+ ", "", 1);
        }
    }
    lines.join("\n")
}

fn wrapped_line(line: &str, width: usize) -> String {
    if line.len() <= width {
        return line.to_owned();
    }
    let margin = &line[..line.len() - line.trim_start().len()];
    let continued = format!("\n{margin}{}", if margin.len() >= CONTINUATION.len() { "    " } else { CONTINUATION });
    let breaks = breaks(line);
    let links: Vec<usize> =
        breaks.iter().filter(|(at, depth)| *depth == 0 && line[*at..].starts_with('.')).map(|(at, _)| *at).collect();
    let mut cuts = vec![0];
    if links.is_empty() {
        let mut room = width;
        while line.len() - cuts[cuts.len() - 1] > room {
            let start = cuts[cuts.len() - 1];
            let fitting = breaks.iter().filter(|(at, _)| *at > start && *at - start <= room);
            let Some((at, _)) = fitting.min_by_key(|(at, depth)| (*depth, std::cmp::Reverse(*at))) else { break };
            cuts.push(*at);
            room = width.saturating_sub(continued.len());
        }
    }
    cuts.extend(links.into_iter().chain([line.len()]));
    let pieces =
        cuts.windows(2).map(|cut| if cut[0] == 0 { &line[..cut[1]] } else { line[cut[0]..cut[1]].trim_start() });
    pieces.collect::<Vec<_>>().join(&continued)
}

/// The offsets at which a line may break, each with the number of brackets around it.
fn breaks(line: &str) -> Vec<(usize, usize)> {
    let (mut found, mut depth, mut quote, mut previous) = (Vec::new(), 0_usize, None, ' ');
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (Some(_), _) if previous == '\\' => {
                previous = ' ';
                continue;
            }
            (Some(open), _) => quote = if c != open { Some(open) } else { None },
            (None, '"' | '\'') => quote = Some(c),
            (None, '/') if previous == '/' => break,
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth = depth.saturating_sub(1),
            (None, '.') if previous == ')' => found.push((at, depth)),
            (None, ' ') if previous == ',' => found.push((at, depth)),
            _ => {}
        }
        previous = c;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_break_at_each_call_and_arguments_at_the_outermost_comma() {
        assert_eq!(
            wrapped("assertThat(e).message().is(\"a).b\");", 20),
            "assertThat(e)\n        .message()\n        .is(\"a).b\");"
        );
        assert_eq!(wrapped("call(first, inner(1, 2), \"x, y\");", 28), "call(first, inner(1, 2),\n        \"x, y\");");
    }

    #[test]
    fn only_white_space_outside_literals_ever_changes() {
        let pieces = ["f(", ")", ".g()", ", ", "\"a, \\\").b\\\\\"", "','", "'\"'", "x", "\u{e9}"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let line: String = (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let result = wrapped(&line, random.usize(..30));
            assert_eq!(result.split_whitespace().collect::<String>(), line.split_whitespace().collect::<String>());
            assert_eq!(result.matches(pieces[4]).count(), line.matches(pieces[4]).count(), "{line}");
        }
    }

    #[test]
    fn a_plus_ends_its_line_only_where_the_suite_has_it_so() {
        let code = "f(\"a + \"\n    + \"b\"\n    + \"c\");";
        assert_eq!(super::with_plus_placed(code, true), "f(\"a + \" +\n    \"b\" +\n    \"c\");");
        assert_eq!(super::with_plus_placed(code, false), code);
    }
}
