//! The words that all of throwline shares, as types. No I/O happens here.
//!
//! Internal to throwline: no stable API.

pub mod baseline;
pub mod body;
pub mod completer;
pub mod error;
pub mod guard;
pub mod index;
pub mod java;
pub mod literal;
pub mod progress;
pub mod report;
pub mod term;
pub mod text;
pub mod trace;
pub mod verdict;

pub use error::{Error, Result};
