//! How alike two Java methods are, by exLong's variants of four metrics, and confidence intervals for such scores.
//!
//! Internal to throwline: no stable API.

mod code_bleu;
mod estimate;
mod limits;
mod ngrams;
mod similarity;

pub use code_bleu::{CodeBleu, code_bleu};
pub use estimate::{Estimate, difference, mean, share};
pub use limits::{MAX_BYTES, MAX_NESTING};
pub use similarity::{Similarity, similarity};
