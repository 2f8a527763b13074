//! The `solver` and `mutate` generators. Both write programs, which a JVM runs by reflection without
//! a compiler; only the winners become Java. Without a deadline every budget is a count, so a seed
//! decides the result.
//!
//! Internal to throwline: no stable API.

mod archive;
mod builder;
mod catalog;
mod executor;
mod goal;
mod mocks;
mod mutate;
mod pool;
mod program;
mod render;
mod samples;
mod search;
mod seeds;
mod shrink;
mod side_classes;
mod solver;
mod start;
mod state;
mod stubs;
mod types;
mod values;
mod win;

pub use catalog::{DataFile, Scope, Sources};
pub use executor::Executor;
pub use goal::SearchTarget;
pub use render::{Dialect, FieldStyle, NewFields, Typing};
pub use search::{FINDINGS_PER_THROW, Finding, Search, SearchInputs, WinnerConstraints};
pub use start::{SearchSetup, start, working_folder};
