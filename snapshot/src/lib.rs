//! API interaction snapshots, after Gilesi: what crosses between a client and a library while the client's tests run,
//! and how that differs between two versions of the library.
//!
//! `recorder` runs the tests and any `edge_cases`, and `log` reads what the tests left, less its `secrets`.
//! `masking` joins runs into one
//! snapshot, which `file` stores. `compare` pairs the interactions of two with `align`, asks `mismatch` about their
//! values, and `report` groups what differs.
//!
//! Internal to throwline: no stable API.

mod accepted;
mod align;
mod commands;
mod compare;
mod edge_cases;
mod file;
mod library;
mod log;
mod masking;
mod mismatch;
mod model;
mod pattern;
mod recorder;
mod report;
mod secrets;
#[cfg(test)]
mod tests;
mod text;
mod value;

pub use accepted::{Acceptance, accept};
pub use commands::{Job, Recorded, diff_files};
pub use library::Library;
pub use report::{Change, Kind, Occurrence, Report};
