//! Everything that knows Maven.

mod fetch;
mod launch;
mod log;

pub use fetch::fetch_artifacts;
