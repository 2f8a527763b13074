//! The `solver` and `mutate` generators. Both write programs, which a JVM runs by reflection without
//! a compiler; only the winners become Java. Without a deadline every budget is a count, so a seed
//! decides the result.
//!
//! Internal to throwline: no stable API.

mod archive;
mod builder;
mod catalog;
mod goal;
mod lab;
mod mutate;
mod pool;
mod program;
mod render;
mod search;
mod seeds;
mod shrink;
mod solver;
mod stubs;
mod values;
mod writers;

pub use catalog::{Scope, Sources};
pub use goal::Aim;

pub use render::{Dialect, Sketch, Typing};
pub use search::{Demands, FINDINGS_PER_THROW, Finding, Materials, Search};
pub use stubs::STUB_MESSAGE;
