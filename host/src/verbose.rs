//! The log of `--verbose`: what throwline ran, and how long each stage took.

use crate::secrets::redact;
use std::sync::OnceLock;

static WRITER: OnceLock<fn(&str)> = OnceLock::new();

/// From now on each line goes to `writer`.
pub fn enable(writer: fn(&str)) {
    let _ = WRITER.set(writer);
}

/// `line` is only called if the log is on.
pub fn log(line: impl FnOnce() -> String) {
    if let Some(writer) = WRITER.get() {
        writer(&redact(&line()));
    }
}
