//! The operating system as throwline uses it: child processes and their sandbox, the user's cache
//! folder, fingerprints of files, atomic writes, disposable copies, git, threads, and the filter that
//! keeps the environment's secrets out.
//!
//! Internal to throwline: no stable API.

pub mod cache;
pub mod changes;
pub mod content;
pub mod environment;
pub mod files;
pub mod git;
pub mod parallel;
pub mod patch;
pub mod process;
pub mod sandbox;
pub mod secrets;
pub mod verbose;
pub mod watchdog;
pub mod working_copy;
