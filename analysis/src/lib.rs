//! Traces, guards, existing tests and syntax-aware edits. Internal to throwline: no stable API.

pub mod declared_inputs;
pub mod defensive;
pub mod destination;
pub mod enclosing;
pub mod guard;
pub mod preconditions;
pub mod stacks;
pub mod steps;
pub mod style;
pub mod suite;
pub mod syntax;
mod test_home;
pub mod traces;
pub mod words;
