//! Pairs the interactions of two snapshots, and says in what their values differ.

pub(crate) mod align;
pub(crate) mod compare;
pub(crate) mod mismatch;
