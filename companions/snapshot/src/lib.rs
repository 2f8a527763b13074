//! API interaction snapshots, after Gilesi: what crosses between a client and a library while the client's tests run,
//! and how that differs between two versions of the library.
//!
//! `recording` makes a snapshot, which `file` stores. `comparing` finds the differences of two, and `report` groups them.
//!
//! Internal to throwline: no stable API.

mod accepted;
mod commands;
mod comparing;
mod file;
mod jvm;
mod library;
mod model;
mod pattern;
mod recording;
mod report;
#[cfg(test)]
mod tests;
mod text;
mod value;

pub use accepted::{Acceptance, accept};
pub use commands::{Job, Recorded, diff_files};
pub use library::Library;
pub use report::{Change, Kind, Occurrence, Report};
