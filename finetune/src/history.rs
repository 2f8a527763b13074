//! What a run has measured so far.

use serde::{Deserialize, Serialize};

/// Losses are per answer token, and in f32 because those come back from JSON with the same bits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct History {
    pub steps: Vec<Step>,
    /// That of step 0 is the base model's.
    pub validations: Vec<Validation>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Step {
    pub loss: f32,
    pub learning_rate: f32,
    /// Before clipping.
    pub gradient_norm: f32,
    pub tokens: usize,
    pub seconds: f32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Validation {
    pub step: usize,
    pub loss: f32,
}

impl History {
    pub fn base(&self) -> Option<Validation> {
        self.validations.first().copied()
    }

    /// Of the trained adapters, the first with the lowest loss.
    pub fn best(&self) -> Option<Validation> {
        self.validations.iter().skip(1).min_by(|a, b| a.loss.total_cmp(&b.loss)).copied()
    }

    /// The tokens of all steps, and the seconds that they took.
    pub fn work(&self) -> (usize, f64) {
        self.steps
            .iter()
            .fold((0, 0.0), |(tokens, seconds), step| (tokens + step.tokens, seconds + f64::from(step.seconds)))
    }
}
