//! What a finished run reports. Its JSON is a contract: add to it, never change it.

use crate::pace::rough_time;
use serde::Serialize;
use std::fmt;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub schema: u32,
    pub model: String,
    pub adapter: String,
    pub merged: Option<String>,
    pub parameters: usize,
    pub train_examples: usize,
    pub valid_examples: usize,
    /// The lines of the rows that were left out.
    pub too_long: Vec<usize>,
    pub steps: usize,
    /// The steps that were already done when this process began.
    pub resumed_from: usize,
    /// The step after which the saved adapter was taken.
    pub adapter_step: usize,
    pub base_validation_loss: Option<f32>,
    pub validation_loss: Option<f32>,
    /// These three are of the training steps alone, without loading, validation and checkpoints.
    pub tokens: usize,
    pub seconds: f64,
    pub tokens_per_second: f64,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { model, adapter, steps, adapter_step, train_examples, tokens_per_second, .. } = self;
        let time = rough_time(self.seconds);
        writeln!(
            f,
            "Trained {model} for {steps} step(s) on {train_examples} example(s): {time} at {tokens_per_second:.0} tokens/s."
        )?;
        match self.base_validation_loss.zip(self.validation_loss) {
            Some((base, best)) => {
                let verdict = if best < base { "" } else { " Training did not help." };
                writeln!(
                    f,
                    "Validation loss: {base:.4} at first, {best:.4} after step {adapter_step}, whose adapter is kept.{verdict}"
                )?;
            }
            None => writeln!(f, "No row was there to validate on, so the last adapter is kept.")?,
        }
        match &self.merged {
            Some(merged) => writeln!(f, "Use it with --adapter {adapter}, or with --model {merged}"),
            None => writeln!(f, "Use it with --adapter {adapter}"),
        }
    }
}
