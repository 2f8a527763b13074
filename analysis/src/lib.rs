//! Traces, guards, existing tests and syntax-aware edits. Internal to throwline: no stable API.

pub mod guard;
pub mod syntax;
pub mod destination;
pub mod stacks;
pub mod steps;
pub mod suite;
pub mod traces;
