//! Words for a text that fails a regular expression.

/// The usual rules for a password, each by the class of characters that it looks for.
const CLASSES: [(&str, &str); 5] = [
    ("[0-9]", "Digit"),
    ("\\d", "Digit"),
    ("[A-Z]", "UppercaseLetter"),
    ("[a-z]", "LowercaseLetter"),
    ("[a-zA-Z]", "Letter"),
];

/// What follows the text's noun. `pattern` is `None` where it is no constant.
pub fn mismatch(pattern: Option<&str>) -> String {
    let sought = pattern.and_then(|pattern| pattern.strip_prefix(".*")?.strip_suffix(".*")).unwrap_or_default();
    let is_of_signs = sought.starts_with('[') && sought.contains(['!', '@', '#']) && !sought.starts_with("[^");
    match CLASSES.iter().find(|(class, _)| *class == sought) {
        Some((_, noun)) => format!("HasNo{noun}"),
        None if is_of_signs => "HasNoSpecialCharacter".to_owned(),
        None => "HasInvalidFormat".to_owned(),
    }
}
