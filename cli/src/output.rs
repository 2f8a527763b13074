//! Results on stdout, and warnings and errors on stderr.

use crate::flags::Format;
use crate::render;
use std::io::Write;
use throwline_core::{Error, Result};

pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", render::printable(message));
}

/// For a command that can only succeed by now.
pub fn print_as(format: Format, outcome: &(impl serde::Serialize + std::fmt::Display)) -> Result<u8> {
    let text = if format == Format::Json { render::json(outcome)? } else { render::printable(&outcome.to_string()) };
    print(text.as_bytes()).map(|()| 0)
}

pub fn print(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().write_all(bytes) {
        // A reader that has seen enough, such as `head`, is no failure.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Environment(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn warn_all(warnings: &[String]) {
    for warning in warnings {
        tell("warning", warning);
    }
}
