//! How long-running work tells a front end where it stands.

use std::time::Instant;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Items,
}

/// One stage runs at a time; starting a stage ends the one before.
pub trait Progress: Sync {
    /// `total` is `None` while the amount of work is unknown.
    fn start(&self, stage: &str, total: Option<u64>, unit: Unit);
    fn advance(&self, amount: u64);
    fn finish(&self);
    /// A line for the user that outlives the stage.
    fn note(&self, message: &str);
    /// Called between pieces of work, with no lock held. It may wait for more urgent work, and fails to cancel.
    fn checkpoint(&self) -> crate::Result<()> {
        Ok(())
    }
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {
    fn start(&self, _stage: &str, _total: Option<u64>, _unit: Unit) {}
    fn advance(&self, _amount: u64) {}
    fn finish(&self) {}
    fn note(&self, _message: &str) {}
}

/// Whether a budget has run out.
pub fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
