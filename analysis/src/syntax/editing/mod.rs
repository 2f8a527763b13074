//! Adding to a Java file in its own layout. An edit only inserts, so every existing byte is kept.

pub mod import_order;
pub mod layout;
mod test_file;

pub use test_file::{Edited, Placement};
