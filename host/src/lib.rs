//! The operating system as throwline uses it: child processes and their sandbox, the user's cache
//! folder, fingerprints of files, atomic writes, and the filter that keeps the environment's secrets out.
//!
//! Internal to throwline: no stable API.

pub mod cache;
pub mod content;
pub mod files;
pub mod process;
pub mod sandbox;
pub mod secrets;
pub mod watchdog;
