//! The words that all of throwline shares, as types. No I/O happens here.
//!
//! Internal to throwline: no stable API.

pub mod baseline;
pub mod completer;
pub mod error;
pub mod guard;
pub mod index;
pub mod progress;
pub mod trace;

pub use error::{Error, Result};
