//! What is too large to score. No limit reads a clock, so a refusal is the same on every machine.

use throwline_core::{Error, Result};

/// The longest text that is scored.
pub const MAX_BYTES: usize = 64 << 10;
/// The deepest syntax tree that is scored. Each operand of `a + b + ...` is one level.
pub const MAX_NESTING: usize = 500;
const MAX_STEPS: usize = 2_000_000;

pub fn refused(why: &str) -> Error {
    Error::Input(format!("cannot score a method that {why}; shorten or simplify it"))
}

pub fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_BYTES { Err(refused(&format!("is larger than {} KiB", MAX_BYTES >> 10))) } else { Ok(()) }
}

/// Bounds the work that outgrows the text: each nested loop doubles the data-flow walk, for one.
#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > MAX_STEPS { Err(refused(&format!("takes over {MAX_STEPS} steps to analyse"))) } else { Ok(()) }
    }
}
