//! BLEU, and the two n-gram parts of CodeBLEU. The three differ in smoothing and in what they divide by.

use std::collections::HashMap;

const MAX_ORDER: usize = 4;
const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends final finally float for goto if implements import instanceof int interface long native new \
    package private protected public return short static strictfp super switch synchronized this throw throws \
    transient try void volatile while";
/// What a word counts for beside a keyword's 1.
const PLAIN_WEIGHT: f64 = 0.2;
/// What CodeBLEU counts for an order with no match (Chen and Cherry's method 1).
const NO_MATCH: f64 = 0.1;

/// Splits as Python's `str.split` does, which also takes four control characters for spaces.
pub fn words(text: &str) -> Vec<&str> {
    let is_space = |letter: char| letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter);
    text.split(is_space).filter(|word| !word.is_empty()).collect()
}

/// Sentence BLEU-4 with add-one smoothing above unigrams, and no order longer than the candidate.
pub fn bleu(reference: &[&str], candidate: &[&str]) -> f64 {
    let precisions = (1..=MAX_ORDER.min(candidate.len())).map(|order| {
        let Overlap { matched, total } = Overlap::of(candidate, reference, order, |_| 1.0);
        if order == 1 { matched / total } else { (matched + 1.0) / (total + 1.0) }
    });
    brevity_penalty(reference.len(), candidate.len()) * geometric_mean(precisions)
}

pub fn ngram_match(reference: &[&str], candidate: &[&str]) -> f64 {
    let precisions = (1..=MAX_ORDER).map(|order| Overlap::of(candidate, reference, order, |_| 1.0).smoothed(order));
    brevity_penalty(reference.len(), candidate.len()) * geometric_mean(precisions)
}

/// A recall, unlike the other two. Only unigrams are weighted.
pub fn weighted_ngram_match(reference: &[&str], candidate: &[&str]) -> f64 {
    // CodeXGLUE takes the length of the pair (words, weights) for the reference's, and published scores include that.
    const REFERENCE_LENGTH: usize = 2;
    let keywords = words(KEYWORDS);
    let weight = |ngram: &[&str]| if matches!(ngram, [word] if !keywords.contains(word)) { PLAIN_WEIGHT } else { 1.0 };
    let recalls = (1..=MAX_ORDER).map(|order| Overlap::of(reference, candidate, order, weight).smoothed(order));
    brevity_penalty(REFERENCE_LENGTH, candidate.len()) * geometric_mean(recalls)
}

struct Overlap {
    matched: f64,
    /// At least 1.
    total: f64,
}

impl Overlap {
    /// How much of `sought` is in `within`, where each n-gram can be matched once.
    fn of(sought: &[&str], within: &[&str], order: usize, weight: impl Fn(&[&str]) -> f64) -> Self {
        let mut unmatched = HashMap::<&[&str], usize>::new();
        for ngram in within.windows(order) {
            *unmatched.entry(ngram).or_default() += 1;
        }
        let (mut matched, mut total) = (0.0, 0.0);
        for ngram in sought.windows(order) {
            total += weight(ngram);
            if let Some(left @ 1..) = unmatched.get_mut(ngram) {
                *left -= 1;
                matched += weight(ngram);
            }
        }
        Self { matched, total: f64::max(total, 1.0) }
    }

    /// Unigrams are never smoothed, so texts with no word in common score 0.
    fn smoothed(&self, order: usize) -> f64 {
        if self.matched == 0.0 && order > 1 { NO_MATCH / self.total } else { self.matched / self.total }
    }
}

fn brevity_penalty(reference_length: usize, candidate_length: usize) -> f64 {
    if candidate_length == 0 { 0.0 } else { (1.0 - reference_length as f64 / candidate_length as f64).exp().min(1.0) }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let (product, count) = ratios.fold((1.0, 0), |(product, count), ratio| (product * ratio, count + 1));
    if count == 0 { 0.0 } else { f64::powf(product, 1.0 / f64::from(count)) }
}
