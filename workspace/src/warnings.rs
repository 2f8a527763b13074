//! What a run has to tell the user besides its results.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Warnings {
    pub messages: Vec<String>,
    /// Something was left out, so the totals may be too low.
    pub partial: bool,
}

impl Warnings {
    pub fn add(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub fn add_gap(&mut self, message: String) {
        self.partial = true;
        self.add(message);
    }

    pub fn add_all(&mut self, others: Warnings) {
        self.partial |= others.partial;
        for message in others.messages {
            self.add(message);
        }
    }
}
