//! The report in each of its formats.

mod html;
pub mod sarif;
mod text;

pub use html::Sources;
pub use text::{Layout, printable};

use crate::flags::Format;
use throwline_core::report::{Report, Status};
use throwline_core::{Error, Result};
use throwline_host::secrets::{contains_secret, redact_json};

pub fn rendered(report: &Report, format: Format, layout: Layout, sources: &Sources) -> Result<String> {
    match format {
        Format::Text => Ok(text::text(report, layout, sources.root.join(text::ATTEMPT_LOG).is_file())),
        Format::Json => json(report),
        Format::Sarif => json(&sarif::log(report, &throwline_host::git::RepositoryPaths::of(&sources.root))),
        Format::Html => html::page(report, sources),
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let failed = |cause: serde_json::Error| Error::Environment(cause.to_string());
    let text = serde_json::to_string_pretty(value).map_err(failed)?;
    // A tree of values loses the order of the keys, so it is made only when there is something to redact.
    if !contains_secret(&text) {
        return Ok(text + "\n");
    }
    let mut tree = serde_json::to_value(value).map_err(failed)?;
    redact_json(&mut tree);
    Ok(format!("{tree:#}\n"))
}

fn status_word(status: Status) -> &'static str {
    match status {
        Status::Covered => "covered",
        Status::Uncovered => "uncovered",
        Status::Generated => "generated",
        Status::Unreachable => "unreachable",
        Status::Missed => "missed",
        Status::Ignored => "ignored",
        Status::Unmeasured => "unmeasured",
    }
}
