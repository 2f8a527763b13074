//! The paper's metrics, for one problem.

use crate::problem::{Problem, Sample};
use serde::Serialize;
use std::collections::BTreeMap;
use throwline_metrics::{Similarity, similarity};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    ExactMatch,
    Bleu,
    CodeBleu,
    EditSimilarity,
    Compilable,
    MatchedException,
    Runnable,
    ThrowCov,
    ThrowCovPublic,
}

/// From 0 to 1. A problem lacks the metrics in whose denominator it does not count.
pub type Values = BTreeMap<Metric, f64>;

impl Metric {
    pub fn title(self) -> &'static str {
        match self {
            Self::ExactMatch => "xMatch",
            Self::Bleu => "BLEU",
            Self::CodeBleu => "CodeBLEU",
            Self::EditSimilarity => "Edit similarity",
            Self::Compilable => "Compilable",
            Self::MatchedException => "Matched-E",
            Self::Runnable => "Runnable",
            Self::ThrowCov => "ThrowCov",
            Self::ThrowCovPublic => "In public methods",
        }
    }

    /// Each problem has it or has not.
    pub fn is_share(self) -> bool {
        !matches!(self, Self::Bleu | Self::CodeBleu | Self::EditSimilarity)
    }
}

/// Of the first sample, and each metric's best of all. A problem without a sample has failed.
pub fn first_and_best(problem: &Problem, draws_samples: bool) -> [Values; 2] {
    if !draws_samples {
        let values: Values = coverage(problem, problem.covered_by.is_some()).collect();
        return [values.clone(), values];
    }
    let first = of_sample(problem, problem.samples.first().unwrap_or(&Sample::default()));
    let mut best = first.clone();
    for (metric, value) in problem.samples.iter().skip(1).flat_map(|sample| of_sample(problem, sample)) {
        best.entry(metric).and_modify(|known| *known = known.max(value)).or_insert(value);
    }
    [first, best]
}

fn coverage(problem: &Problem, is_covered: bool) -> impl Iterator<Item = (Metric, f64)> {
    let metrics =
        [Metric::ThrowCov].into_iter().chain(if problem.public { Some(Metric::ThrowCovPublic) } else { None });
    metrics.map(move |metric| (metric, f64::from(is_covered)))
}

fn of_sample(problem: &Problem, sample: &Sample) -> Values {
    let is_runnable = sample.compiled && sample.matched && sample.passed;
    let mut values =
        Values::from([(Metric::Compilable, sample.compiled.into()), (Metric::Runnable, is_runnable.into())]);
    if sample.compiled {
        values.insert(Metric::MatchedException, f64::from(sample.matched));
    }
    values.extend(coverage(problem, is_runnable && sample.covered));
    if let Some(reference) = &problem.reference {
        // A text past the metrics' limits is like no test.
        let Similarity { exact_match, bleu, code_bleu, edit_similarity } =
            similarity(reference, &sample.source).unwrap_or_default();
        values.extend([
            (Metric::ExactMatch, exact_match),
            (Metric::Bleu, bleu),
            (Metric::CodeBleu, code_bleu),
            (Metric::EditSimilarity, edit_similarity),
        ]);
    }
    values
}
