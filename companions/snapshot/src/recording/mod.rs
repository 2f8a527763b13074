//! Runs the tests and any edge cases, reads what they left without its secrets, and joins runs into one snapshot.

pub(crate) mod edge_cases;
pub(crate) mod log;
pub(crate) mod masking;
pub(crate) mod recorder;
pub(crate) mod secrets;
