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
pub struct Standing {
    pub step: Step,
    pub notes: Vec<String>,
}

pub struct Tracker<'a> {
    /// Says in the log whose work it is.
    pub work: &'a str,
    pub standing: watch::Sender<Standing>,
    pub checkpoint: &'a (dyn Fn() -> Result<()> + Sync),
}

impl<'a> Tracker<'a> {
    /// For work that nobody follows or interrupts.
    pub fn logging(work: &'a str) -> Self {
        Self { work, standing: watch::Sender::default(), checkpoint: &|| Ok(()) }
    }
}

impl Progress for Tracker<'_> {
    fn start(&self, stage: &str, total: Option<u64>, _unit: Unit) {
        log::event("stage", json!({"work": self.work, "stage": stage}));
        self.standing.send_modify(|standing| standing.step = Step { stage: stage.to_owned(), done: 0, total });
    }

    fn advance(&self, amount: u64) {
        self.standing.send_modify(|standing| standing.step.done += amount);
    }

    fn finish(&self) {}

    fn note(&self, message: &str) {
        log::event("note", json!({"work": self.work, "message": message}));
        self.standing
            .send_modify(|Standing { notes, .. }| notes.extend((notes.len() < MAX_NOTES).then(|| message.into())));
    }

    fn checkpoint(&self) -> Result<()> {
        (self.checkpoint)()
    }
}
