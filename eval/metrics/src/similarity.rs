//! The four metrics of one pair of methods.

use crate::code_bleu::code_bleu;
use crate::ngrams::{bleu, words};
use rapidfuzz::distance::indel;
use serde::{Deserialize, Serialize};
use throwline_core::Result;

/// Each score is in `0..=1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Similarity {
    pub exact_match: f64,
    pub bleu: f64,
    pub code_bleu: f64,
    pub edit_similarity: f64,
}

/// Scores `candidate` against the developer's `reference`. Neither need be valid Java. Fails only past a limit.
pub fn similarity(reference: &str, candidate: &str) -> Result<Similarity> {
    // First, because it checks the limits.
    let code_bleu = code_bleu(reference, candidate)?.score();
    let (reference, candidate) = (words(reference), words(candidate));
    Ok(Similarity {
        exact_match: f64::from(reference == candidate),
        bleu: bleu(&reference, &candidate),
        code_bleu,
        edit_similarity: edit_similarity(&reference.join(" "), &candidate.join(" ")),
    })
}

/// fuzzywuzzy's `ratio`: a substitution costs two edits, and the result is a whole percentage.
fn edit_similarity(reference: &str, candidate: &str) -> f64 {
    if reference.is_empty() || candidate.is_empty() {
        return 0.0;
    }
    (100.0 * indel::normalized_similarity(reference.chars(), candidate.chars())).round_ties_even() / 100.0
}
