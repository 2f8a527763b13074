//! What a credential looks like, wherever it came from.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A plain `token` or `key` is missing on purpose: parsers and maps are full of them.
const SECRET_NAME: &str = r"pass(?:word|wd|phrase)|secret|credential|(?:api|private|access|signing)[_.-]?key|(?:access|auth|api|bearer|refresh|session)[_.-]?token|authorization";

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(?i-u){SECRET_NAME}")).expect("a valid regex"));

/// The named group of each is the secret, and its name says which `Form` that is.
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?<issued1>-----BEGIN [A-Z ]*PRIVATE KEY(?:[0-9A-Za-z+/=\\: \t\r\n,-]*?-----END [A-Z ]*-----|[0-9A-Za-z+/=\\\r\n-]*))",
        r"(?<issued2>(?:AKIA|ASIA)[0-9A-Z]{16}(?-u:\b)|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[0-9A-Za-z_-]{20,})",
        r"(?-u:\b)(?<prefixed>(?:[sr]k[-_]|AIza|hf_|npm_)[0-9A-Za-z_-]{20,})",
        r"(?<jwt>eyJ[0-9A-Za-z_-]{8,}\.eyJ[0-9A-Za-z_.-]*)",
        r#"://[^/ \t\r\n:@"]*:(?<url>[^/ \t\r\n@"]+)@"#,
        r"(?:Bearer|Basic) (?<header>[0-9A-Za-z._~+/-]{12,}=*)",
        &format!(
            r#"(?i-u:{SECRET_NAME})[A-Za-z_]*(?:=|: |\\?["']? ?[:=] ?\\?["'])(?:Bearer |Basic )?(?<setting>[^ \t\r\n"'\\&<;,()]{{3,}})"#
        ),
    ];
    Regex::new(&forms.join("|")).expect("a valid regex")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A private key, or a token of a well-known service. Secret scanners refuse a commit that has one.
    Issued,
    /// A random-looking text where a credential belongs, as in a URL or after `password=`. Test data may look so too.
    Likely,
    /// Any other text in such a place. In code or prose it is mostly a word or a variable.
    Possible,
}

/// Whether a Java variable, a field or a setting of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    NAME.is_match(name)
}

pub(super) fn find(text: &str) -> Vec<(Range<usize>, Form)> {
    let mut found = Vec::new();
    // Far quicker than asking for groups, and a snapshot has millions of texts.
    if !FORMS.is_match(text) {
        return found;
    }
    for groups in FORMS.captures_iter(text) {
        for name in FORMS.capture_names().flatten() {
            // A placeholder, our own mask included, is no secret.
            let Some(secret) = groups.name(name).filter(|secret| !secret.as_str().starts_with("${")) else { continue };
            let form = match (name, looks_random(secret.as_str())) {
                ("issued1" | "issued2", _) | ("prefixed", true) => Form::Issued,
                ("jwt", _) | (_, true) => Form::Likely,
                ("prefixed" | "header", false) => continue,
                (_, false) => Form::Possible,
            };
            found.push((secret.range(), form));
        }
    }
    found
}

/// It is no word or name: it has both letters and digits, or changes case far more often than a camel-case name.
pub(super) fn looks_random(text: &str) -> bool {
    let bytes = text.as_bytes();
    let has_both = bytes.iter().any(u8::is_ascii_digit) && bytes.iter().any(u8::is_ascii_alphabetic);
    let humps = bytes.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    bytes.len() >= 8 && (has_both || (humps >= 3 && humps * 5 >= bytes.len()))
}
