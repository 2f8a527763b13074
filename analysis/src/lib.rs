//! Traces, guards, existing tests and syntax-aware edits. Internal to throwline: no stable API.

pub mod syntax;
