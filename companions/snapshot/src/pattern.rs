//! Text in which one stretch may vary.

use throwline_host::secrets::MASK;

/// It stands for any text, as the mask of a secret does.
pub const WILDCARD: &str = "${varies}";

/// What comes before and after the stretch that varies; the whole text twice if none does.
fn ends(text: &str) -> (&str, &str) {
    let (mut start, mut end) = (text, text);
    for mark in [WILDCARD, MASK] {
        start = start.split_once(mark).map_or(start, |(before, _)| before);
        end = end.rsplit_once(mark).map_or(end, |(_, after)| after);
    }
    (start, end)
}

pub fn varies(text: &str) -> bool {
    text.contains(WILDCARD) || text.contains(MASK)
}

pub fn matches(a: &str, b: &str) -> bool {
    let ((a_start, a_end), (b_start, b_end)) = (ends(a), ends(b));
    let (a_varies, b_varies) = (a_start.len() < a.len(), b_start.len() < b.len());
    a == b
        || (((a_varies && b_start.starts_with(a_start)) || (b_varies && a_start.starts_with(b_start)))
            && ((a_varies && b_end.ends_with(a_end)) || (b_varies && a_end.ends_with(b_end))))
}

/// A text that matches both, and whatever either matches.
pub fn covering(a: &str, b: &str) -> String {
    if a == b {
        return a.to_owned();
    }
    let ((a_start, a_end), (b_start, b_end)) = (ends(a), ends(b));
    let start = stable_bytes(a_start.chars(), b_start.chars());
    let room = a.len().min(b.len()) - start;
    let within_room = |end: &'_ str| end.ceil_char_boundary(end.len().saturating_sub(room));
    let end = stable_bytes(a_end[within_room(a_end)..].chars().rev(), b_end.chars().rev());
    format!("{}{WILDCARD}{}", &a[..start], &a[a.len() - end..])
}

/// The length of what both begin with, less the word in which they part and the numbers next to it: two runs a second
/// apart agree on the hour, and two random names may agree on a letter.
fn stable_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let common: String = a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
    let is_in_word = |c: char| c.is_alphanumeric() || ":.-+_".contains(c);
    let mut stable = common.trim_end_matches(is_in_word);
    loop {
        let words = stable.trim_end_matches([' ', '/', ',']);
        let fewer = words.trim_end_matches(is_in_word);
        if !words[fewer.len()..].contains(|c: char| c.is_ascii_digit()) {
            return stable.len();
        }
        stable = fewer;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_masked_whole_and_the_words_around_it_stay() {
        let pattern = covering("sent at 1/2/2031 12:00:01 by Ann", "sent at 1/2/2031 12:00:03 by Ann");
        assert_eq!(pattern, "sent at ${varies} by Ann");
        assert!(matches(&pattern, "sent at 3/2/2031 13:10:00 by Ann"));
        assert!(!matches(&pattern, "sent at 1/2/2031 12:00:01 by Bob") && !matches("sent", &pattern));
    }

    #[test]
    fn a_pattern_matches_every_text_that_it_was_made_from() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["a", "b", " ", "1", "\u{e9}", "\u{4e16}", "(", "/", "$", "}"];
        for _ in 0..3000 {
            let mut text = || (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let texts = [text(), text(), text()];
            let pattern = covering(&covering(&texts[0], &texts[1]), &texts[2]);
            assert!(texts.iter().all(|text| matches(&pattern, text) && matches(text, &pattern)), "{texts:?} {pattern}");
        }
    }
}
