//! Compares with what NLTK, codebleu, fuzzywuzzy, statsmodels and SciPy computed, which `reference/make.py` records.

use serde::Deserialize;
use std::collections::BTreeMap;
use throwline_metrics::{Estimate, code_bleu, difference, mean, share, similarity};

type Scores = BTreeMap<String, Option<f64>>;

#[derive(Deserialize)]
struct Pair {
    name: String,
    first: String,
    second: String,
    /// With `first` as the reference.
    forward: Scores,
    backward: Scores,
}

#[derive(Deserialize)]
struct Share {
    hits: usize,
    estimate: Estimate,
}

#[derive(Deserialize)]
struct Sample {
    pairs: Vec<(f64, f64)>,
    mean: Estimate,
    difference: Estimate,
}

fn rows<Row: for<'a> Deserialize<'a>>(json: &str) -> Vec<Row> {
    let rows: Vec<Row> = serde_json::from_str(json).unwrap();
    assert!(!rows.is_empty());
    rows
}

fn disagreements(name: &str, reference: &str, candidate: &str, expected: &Scores) -> Vec<String> {
    let (whole, parts) = (similarity(reference, candidate).unwrap(), code_bleu(reference, candidate).unwrap());
    let scores = [
        ("exact_match", Some(whole.exact_match)),
        ("bleu", Some(whole.bleu)),
        ("edit_similarity", Some(whole.edit_similarity)),
        ("code_bleu", Some(whole.code_bleu)),
        ("ngram", Some(parts.ngram)),
        ("weighted_ngram", Some(parts.weighted_ngram)),
        ("syntax", Some(parts.syntax)),
        ("data_flow", parts.data_flow),
    ];
    let agree = |ours: Option<f64>, theirs| ours.zip(theirs).map_or(ours == theirs, |(a, b)| (a - b).abs() < 1e-9);
    let wrong = scores.into_iter().filter(|(metric, score)| !agree(*score, expected[*metric]));
    wrong.map(|(metric, score)| format!("{name}: {metric} is {score:?}, not {:?}", expected[metric])).collect()
}

fn assert_close(ours: Option<Estimate>, theirs: Estimate, tolerance: f64) {
    let ours = ours.unwrap();
    let same_value = ours.count == theirs.count && (ours.value - theirs.value).abs() < 1e-12;
    let same_bounds = (ours.low - theirs.low).abs() < tolerance && (ours.high - theirs.high).abs() < tolerance;
    assert!(same_value && same_bounds, "{ours:?} is not {theirs:?}");
}

#[test]
fn every_score_agrees_with_its_library() {
    let mut wrong = Vec::new();
    for Pair { name, first, second, forward, backward } in rows(include_str!("reference/pairs.json")) {
        wrong.extend(disagreements(&name, &first, &second, &forward));
        wrong.extend(disagreements(&format!("{name}, backward"), &second, &first, &backward));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn shares_agree_with_statsmodels() {
    for Share { hits, estimate } in rows(include_str!("reference/shares.json")) {
        let outcomes: Vec<bool> = (0..estimate.count).map(|index| index < hits).collect();
        assert_close(share(&outcomes), estimate, 1e-12);
    }
}

#[test]
fn bootstraps_agree_with_scipy() {
    // The random draws differ. This is about three standard errors of a bound; a 90% interval is off by 8%.
    let tolerance = |estimate: Estimate| 0.025 * (estimate.high - estimate.low);
    for sample in rows::<Sample>(include_str!("reference/samples.json")) {
        let firsts: Vec<f64> = sample.pairs.iter().map(|pair| pair.0).collect();
        assert_close(mean(&firsts), sample.mean, tolerance(sample.mean));
        assert_close(difference(&sample.pairs), sample.difference, tolerance(sample.difference));
    }
}
