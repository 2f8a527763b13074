//! The operating system as throwline uses it: child processes, the user's cache folder and
//! atomic writes.
//!
//! Internal to throwline: no stable API.

pub mod cache;
pub mod files;
pub mod process;
