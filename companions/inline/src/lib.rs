//! Inline tests, after ExLi: extracted from the runs of a project's tests, run against their statements, and stripped.
//!
//! Internal to throwline: no stable API.

mod copies;
mod extract;
mod java_value;
mod junit;
mod jvm;
mod library;
mod run;
mod run_report;
mod sources;
mod stored;
mod strip;
mod syntax;

pub use extract::{ExtractOptions, Extraction, extract};
pub use run::run;
pub use run_report::RunReport;
pub use strip::{Stripped, strip};
