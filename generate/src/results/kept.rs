//! A throw's result in the form in which it can be taken up again.

use serde::{Deserialize, Serialize};
use throwline_core::index::ThrowId;
use throwline_core::report::Entry;
use throwline_verify::ConfirmedDraft;

/// When a test was found. Tests join a file in this order, and then in that of their throws, however the work was
/// divided.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    /// Which run of a generator it was, from 0.
    pub stage: usize,
    /// The number of the throw's group in its module.
    pub group: usize,
    /// Which of the throw's winners it was, from 0.
    pub rank: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeptTest {
    pub position: Position,
    pub test: ConfirmedDraft,
}

/// How far a stage has got with a throw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tried {
    UpToRank(usize),
    Finished,
}

/// Where one throw stands after a step, as the journal has it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTarget {
    pub id: ThrowId,
    pub tried: Tried,
    pub entry: Entry,
    pub near_miss: Option<String>,
    pub kept: Option<KeptTest>,
}

impl KeptTest {
    pub fn target(&self) -> ThrowId {
        self.test.target()
    }
}
