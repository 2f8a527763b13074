//! CodeBLEU (Ren and others, 2020) of one pair, as exLong calls CodeXGLUE's implementation.

mod comments;
mod data_flow;
mod parser;
mod syntax;
mod tokens;

use crate::limits::check_size;
use crate::ngrams::{ngram_match, weighted_ngram_match, words};
use data_flow::data_flow_match;
use syntax::{Parsed, syntax_match};
use throwline_core::Result;

/// The parts of CodeBLEU, each in `0..=1`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CodeBleu {
    pub ngram: f64,
    pub weighted_ngram: f64,
    pub syntax: f64,
    /// `None` if the reference has no data flow to match.
    pub data_flow: Option<f64>,
}

impl CodeBleu {
    /// The mean of the parts that exist.
    pub fn score(&self) -> f64 {
        let sum = self.ngram + self.weighted_ngram + self.syntax;
        self.data_flow.map_or(sum / 3.0, |data_flow| (sum + data_flow) / 4.0)
    }
}

/// All zero if either text is blank. Fails only past a limit.
pub fn code_bleu(reference: &str, candidate: &str) -> Result<CodeBleu> {
    check_size(reference)?;
    check_size(candidate)?;
    let (reference, candidate) = (words(reference), words(candidate));
    if reference.is_empty() || candidate.is_empty() {
        return Ok(CodeBleu::default());
    }
    let (parsed_reference, parsed_candidate) = (Parsed::new(&reference)?, Parsed::new(&candidate)?);
    Ok(CodeBleu {
        ngram: ngram_match(&reference, &candidate),
        weighted_ngram: weighted_ngram_match(&reference, &candidate),
        syntax: syntax_match(&parsed_reference, &parsed_candidate)?,
        data_flow: data_flow_match(&parsed_reference, &parsed_candidate)?,
    })
}
