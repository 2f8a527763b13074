//! Which parts of an environment variable count as secrets.

use super::forms::{self, is_secret_name, looks_random};
use std::path::Path;

/// The last word of a variable's name that says it holds a credential.
const SECRET_ENDINGS: [&str; 11] = ["AUTH", "COOKIE", "DSN", "KEY", "PASS", "PAT", "PIN", "PW", "PWD", "SALT", "TOKEN"];

/// Unless the name says otherwise, these describe the machine, the terminal or the commit that is built.
const ORDINARY_NAMES: [&str; 17] = [
    "_",
    "COLORTERM",
    "EDITOR",
    "HOME",
    "HOSTNAME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "LS_COLORS",
    "OS",
    "PAGER",
    "PATHEXT",
    "SHELL",
    "TERM",
    "TZ",
    "USER",
    "USERNAME",
];
const ORDINARY_BEGINNINGS: [&str; 6] = ["BASH_FUNC_", "CARGO_PKG_", "LC_", "PROCESSOR_", "TERM_", "XDG_"];
const ORDINARY_ENDINGS: [&str; 8] = ["BRANCH", "COMMIT", "PATH", "REF", "REVISION", "SHA", "TOOLCHAIN", "VERSION"];

const SWITCHES: [&str; 9] = ["true", "false", "none", "null", "auto", "default", "enabled", "disabled", "required"];

/// A shorter text is in many values by chance.
pub(super) const SHORTEST_CREDENTIAL: usize = 4;
const SHORTEST_WORD: usize = 6;
const SHORTEST_NUMBER: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Its name or its place says that it is a credential.
    Credential,
    /// It looks random, so it may be one under any name.
    Random,
    /// Several words, such as a URL. It counts only as a whole.
    Phrase,
    /// One word or number. Our own messages may have it too, so it counts only in recorded values.
    Word,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Secret {
    pub text: String,
    pub kind: Kind,
}

pub(super) fn secrets_in(name: &str, value: &str) -> Vec<Secret> {
    let (name, value) = (name.to_ascii_uppercase(), value.trim());
    let last_word = name.rsplit(['_', '.', '-']).next().unwrap_or_default();
    let is_credential = is_secret_name(&name) || SECRET_ENDINGS.contains(&last_word);
    let is_ordinary = ORDINARY_NAMES.contains(&name.as_str())
        || ORDINARY_BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || ORDINARY_ENDINGS.contains(&last_word);
    if (is_ordinary && !is_credential) || SWITCHES.contains(&value.to_ascii_lowercase().as_str()) || is_path(value) {
        return Vec::new();
    }

    let mut secrets = Vec::new();
    let mut add = |text: &str, kind: Option<Kind>| secrets.extend(kind.map(|kind| Secret { text: text.into(), kind }));
    if is_credential && !value.contains("://") {
        add(value, credential_kind(value));
    } else if !value.starts_with('-') {
        // Options such as those of MAVEN_OPTS are not secret as a whole, and error messages need to name them.
        add(value, ordinary_kind(value));
    }
    for (place, _) in forms::find(value) {
        let credential = &value[place];
        add(credential, credential_kind(credential));
        let decoded = percent_encoding::percent_decode_str(credential).decode_utf8_lossy();
        add(&decoded, credential_kind(&decoded));
    }
    for word in value.split(|c: char| c.is_whitespace() || "=,;&?\"'{}[]".contains(c)) {
        if !word.starts_with('-') && !is_path(word) {
            for piece in word.split([':', '/', '@', '.']).filter(|piece| looks_random(piece)) {
                add(piece, Some(Kind::Random));
            }
        }
    }
    secrets
}

fn credential_kind(value: &str) -> Option<Kind> {
    match value.len() {
        ..SHORTEST_CREDENTIAL => None,
        // A PIN, which may as well be a line number in a message.
        ..SHORTEST_WORD if is_number(value) => Some(Kind::Word),
        _ => Some(Kind::Credential),
    }
}

fn ordinary_kind(value: &str) -> Option<Kind> {
    if is_number(value) {
        if value.len() >= SHORTEST_NUMBER { Some(Kind::Word) } else { None }
    } else if value.len() < SHORTEST_WORD {
        None
    } else if looks_random(value) && !value.contains([' ', ':']) {
        Some(Kind::Random)
    } else if value.len() < SHORTEST_NUMBER || is_one_word(value) {
        Some(Kind::Word)
    } else {
        Some(Kind::Phrase)
    }
}

fn is_one_word(value: &str) -> bool {
    value.chars().skip(1).all(char::is_lowercase) || value.chars().all(char::is_uppercase)
}

/// A version or an IP address too.
fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

/// A key in Base64 may begin with a slash, so the file, or a folder above it, has to exist.
fn is_path(value: &str) -> bool {
    let Some(first) = std::env::split_paths(value).next() else { return false };
    if first.is_absolute() && first.parent().is_some() {
        first.ancestors().any(|place| place.parent().is_some() && place.exists())
    } else {
        Path::new(value).exists()
    }
}
