//! The operating system as throwline uses it: child processes and their sandbox, the user's cache
//! folder, fingerprints of files and atomic writes.
//!
//! Internal to throwline: no stable API.

pub mod cache;
pub mod content;
pub mod files;
pub mod process;
pub mod sandbox;
pub mod watchdog;
