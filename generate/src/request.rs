//! What a caller asks of the pipeline.

use crate::delivery::DeliveryOptions;
use crate::options::GenerateOptions;
use crate::targets::TestConstraints;
use std::time::Instant;
use throwline_workspace::Selection;

/// How far a run goes.
#[derive(Debug, Clone, Default)]
pub enum Task {
    /// Only the report is wanted, so it may come from the cache.
    #[default]
    Scan,
    /// The caller goes on to work with the measured modules.
    Measure,
    /// Each entry gains its trace, relevant tests and first prompt.
    Explain,
    /// The tests are confirmed, and go neither through the project's gates nor anywhere else.
    Generate,
    GenerateAndDeliver(DeliveryOptions),
}

#[derive(Debug, Clone)]
pub struct Request {
    pub task: Task,
    pub selection: Selection,
    pub constraints: TestConstraints,
    pub options: GenerateOptions,
    /// With one, the likeliest throws go first, and no work begins after it.
    pub deadline: Option<Instant>,
    /// If the generators are cancelled, the run ends with the tests that it has, rather than with an error.
    pub keeps_cancelled_work: bool,
}

impl Request {
    pub fn new(task: Task, selection: Selection, options: GenerateOptions) -> Self {
        Self {
            task,
            selection,
            constraints: TestConstraints::default(),
            options,
            deadline: None,
            keeps_cancelled_work: false,
        }
    }

    pub(crate) fn generates(&self) -> bool {
        matches!(self.task, Task::Generate | Task::GenerateAndDeliver(_))
    }
}
