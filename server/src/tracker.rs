//! Progress that a client can follow and a server can interrupt.

use crate::log;
use serde::{Deserialize, Serialize};
use serde_json::json;
use throwline_core::Result;
use throwline_core::progress::{Progress, Unit};
use tokio::sync::watch;
use utoipa::ToSchema;

/// Later ones are only logged.
const MAX_NOTES: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// For a person to read.
    pub stage: String,
    pub done: u64,
    /// Null while it is unknown.
    pub total: Option<u64>,
}

#[derive(Default)]
pub struct WorkStatus {
    pub step: Step,
    pub notes: Vec<String>,
}

pub struct ProgressTracker<'a> {
    /// Says in the log whose work it is.
    pub work: &'a str,
    pub work_status: watch::Sender<WorkStatus>,
    pub checkpoint: &'a (dyn Fn() -> Result<()> + Sync),
}

impl<'a> ProgressTracker<'a> {
    /// For work that nobody follows or interrupts.
    pub fn logging(work: &'a str) -> Self {
        Self { work, work_status: watch::Sender::default(), checkpoint: &|| Ok(()) }
    }
}

impl Progress for ProgressTracker<'_> {
    fn start(&self, stage: &str, total: Option<u64>, _unit: Unit) {
        log::event("stage", json!({"work": self.work, "stage": stage}));
        self.work_status.send_modify(|work_status| work_status.step = Step { stage: stage.to_owned(), done: 0, total });
    }

    fn advance(&self, amount: u64) {
        self.work_status.send_modify(|work_status| work_status.step.done += amount);
    }

    fn finish(&self) {}

    fn note(&self, message: &str) {
        log::event("note", json!({"work": self.work, "message": message}));
        self.work_status
            .send_modify(|WorkStatus { notes, .. }| notes.extend((notes.len() < MAX_NOTES).then(|| message.into())));
    }

    fn checkpoint(&self) -> Result<()> {
        (self.checkpoint)()
    }
}
