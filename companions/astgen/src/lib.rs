//! Bounded-exhaustive generation of Java programs, after ASTGen, and the tests that they make possible.
//!
//! [`space`] has the combinators, [`tree`] applies them to Java, and [`generators`] uses both. `supply` keeps the programs
//! that compile. `campaign` hands them to the engines, asks the `oracles`, and has `shrink` reduce what fails.
//! `self_check` compares throwline's guards with the programs' runs.
//!
//! Internal to throwline: no stable API.

mod campaign;
mod engine;
mod export;
pub mod generators;
mod lab;
mod oracles;
mod program;
mod refactoring;
mod self_check;
mod shrink;
pub mod space;
mod supply;
#[cfg(test)]
mod tests;
mod text;
pub mod tree;

pub use campaign::{Applied, Campaign, Findings, apply};
pub use engine::EngineName;
pub use export::{Exported, export};
pub use generators::Listing;
pub use refactoring::{Kind, Refactoring};
pub use self_check::{SelfCheck, check_analysis};
pub use supply::Selection;
