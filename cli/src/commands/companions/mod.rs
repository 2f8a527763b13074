//! The commands of the companion tools.

pub mod astgen;
pub mod inline;
pub mod snapshot;
mod snapshot_sarif;
