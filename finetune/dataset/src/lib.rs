//! Training examples as JSON Lines: their layout, and reading, writing and splitting them.
//!
//! Internal to throwline: no stable API.

mod file;
mod licence;
mod published;
mod row;
mod split;

pub use file::{read, write};
pub use licence::licence_in;
pub use row::{Origin, Row, SCHEMA, Split};
pub use split::{assign_splits, partition, remove_duplicates};
