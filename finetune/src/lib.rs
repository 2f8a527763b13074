//! LoRA training: from a data set to a PEFT folder. Internal to throwline: no stable API.
//!
//! `throwline_model::training` gives losses and gradients; this crate has the rest of a run.

mod checkpoint;
mod curves;
mod descent;
mod examples;
mod folder;
mod history;
mod pace;
mod recipe;
mod run;
mod summary;

pub use descent::{Descent, Measured};
pub use recipe::TrainingOptions;
pub use run::{Job, run};
pub use summary::Summary;
