//! Changes to files, for `git apply` or for an editor.

use similar::{Algorithm, ChangeTag, DiffTag, capture_diff_slices, group_diff_ops};
use throwline_core::report::LineChange;

const CONTEXT_LINES: usize = 3;

pub fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

pub fn line_changes(before: &str, after: &str) -> Vec<LineChange> {
    let [old, new] = [before, after].map(throwline_core::text::lines);
    let changes = capture_diff_slices(Algorithm::Patience, &old, &new).into_iter().map(|change| change.as_tag_tuple());
    (changes.filter(|(tag, ..)| *tag != DiffTag::Equal))
        .map(|(_, old, lines)| LineChange { line: old.start + 1, removed: old.len(), text: new[lines].concat() })
        .collect()
}

/// Every byte is kept, whatever the encoding. `before` is `None` for a new file.
pub fn diff(path: &str, before: Option<&[u8]>, after: &[u8]) -> Vec<u8> {
    let (old_name, new_name) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
    let origin =
        if before.is_some() { format!("--- {old_name}") } else { "new file mode 100644\n--- /dev/null".to_owned() };
    let mut patch = format!("diff --git {old_name} {new_name}\n{origin}\n+++ {new_name}\n").into_bytes();
    let (old, new) = (lines(before.unwrap_or_default()), lines(after));
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES) {
        patch.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            patch.extend(change.value());
            if !patch.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// As git writes a name with unusual characters.
fn quoted(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'"' && byte != b'\\';
    if name.bytes().all(is_plain) {
        return name.to_owned();
    }
    let escaped = name
        .bytes()
        .map(|byte| if is_plain(byte) || byte == b' ' { char::from(byte).into() } else { format!("\\{byte:03o}") });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_changes_turn_any_text_into_any_other() {
        let (mut random, pieces) = (fastrand::Rng::with_seed(3), ["a\n", "é\r\n", "\n", "}", "\r", "b\n"]);
        for _ in 0..2000 {
            let [before, after] =
                [(); 2].map(|()| (0..random.usize(..12)).map(|_| pieces[random.usize(..6)]).collect::<String>());
            let (mut lines, changes) = (throwline_core::text::lines(&before), line_changes(&before, &after));
            for LineChange { line, removed, text } in changes.iter().rev() {
                lines.splice(line - 1..line - 1 + removed, [text.as_str()]);
            }
            assert_eq!(lines.concat(), after, "{before:?}");
        }
    }

    #[test]
    fn git_turns_any_file_into_any_other() {
        let dir = tempfile::tempdir().unwrap();
        let mut random = fastrand::Rng::with_seed(9);
        let pieces: [&[u8]; 8] = [b"a\n", b"b\r\n", b"\n", b"}", b"caf\xe9\n", b"\r", b"--- x\n", b"\\ y\n"];
        let (mut patch, mut expected) = (Vec::new(), Vec::new());
        for number in 0..200 {
            let name = format!("{}{number}.java", ["A", "a b", "é\"#"][number % 3]);
            let [before, after] = [(); 2].map(|()| {
                (0..random.usize(1..30)).flat_map(|_| pieces[random.usize(..8)]).copied().collect::<Vec<u8>>()
            });
            let before = Some(before).filter(|before| number % 5 > 0 && *before != after);
            if let Some(bytes) = &before {
                std::fs::write(dir.path().join(&name), bytes).unwrap();
            }
            patch.extend(diff(&name, before.as_deref(), &after));
            expected.push((name, after));
        }
        std::fs::write(dir.path().join("patch"), patch).unwrap();

        let git = std::process::Command::new("git").args(["apply", "patch"]).current_dir(dir.path()).output().unwrap();

        assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
        for (name, after) in expected {
            assert_eq!(std::fs::read(dir.path().join(&name)).unwrap(), after, "{name}");
        }
    }
}
