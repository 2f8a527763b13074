//! Texts that a pattern of `DateTimeFormatter` or `SimpleDateFormat` takes.

/// Noon on the first of January 2000 in that pattern, and its date and its time apart, since code may join two arguments.
/// Empty if the pattern has a letter whose text depends on the locale or the zone.
pub fn in_pattern(pattern: &str) -> Vec<String> {
    let letters: Vec<char> = pattern.chars().collect();
    let (mut text, mut is_quoted) = (String::new(), false);
    for run in letters.chunk_by(|first, second| first == second) {
        let digits = match (run[0], run.len()) {
            ('\'', _) => {
                is_quoted = !is_quoted;
                continue;
            }
            (letter, _) if is_quoted || !letter.is_ascii_alphabetic() => run.iter().collect(),
            ('u' | 'y', 2) | ('m' | 's', _) => "00".to_owned(),
            ('u' | 'y', _) => "2000".to_owned(),
            ('M' | 'd', 1) => "1".to_owned(),
            ('M' | 'd', 2) => "01".to_owned(),
            ('H' | 'h', _) => "12".to_owned(),
            ('S', count) => "0".repeat(count),
            _ => return Vec::new(),
        };
        text += &digits;
    }
    let mut texts = vec![text.clone()];
    if let Some((date, time)) = text.split_once([' ', 'T']) {
        texts.extend([date.to_owned(), time.to_owned()]);
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_its_text_and_the_two_halves() {
        assert_eq!(in_pattern("dd.MM.yy"), ["01.01.00"]);
        assert_eq!(in_pattern("yyyy-MM-dd'T'HH:mm:ss"), ["2000-01-01T12:00:00", "2000-01-01", "12:00:00"]);
        assert!(in_pattern("EEE, d MMM yyyy").is_empty());
    }
}
