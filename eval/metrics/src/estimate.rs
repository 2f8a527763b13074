//! Shares and means with their 95% confidence intervals.

use serde::{Deserialize, Serialize};

/// The probability outside the interval on each side.
const TAIL: f64 = 0.025;
/// The standard normal quantile at `1 - TAIL`.
const Z: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 10_000;
/// Fixed, so that the same scores always give the same interval.
const SEED: u64 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// How many observations it rests on.
    pub count: usize,
}

/// The share of `true`, with Wilson's score interval.
pub fn share(outcomes: &[bool]) -> Option<Estimate> {
    let (count, hits) = (outcomes.len(), outcomes.iter().filter(|hit| **hit).count());
    // One bound is exactly 0 or 1 when all outcomes agree, which the formula would miss by a rounding error.
    let lower_bound = |hits: usize| {
        let (hits, count) = (hits as f64, count as f64);
        let spread = Z * (hits * (count - hits) / count + Z * Z / 4.0).sqrt();
        if hits == 0.0 { 0.0 } else { (hits + Z * Z / 2.0 - spread) / (count + Z * Z) }
    };
    if count > 0 {
        Some(Estimate {
            value: hits as f64 / count as f64,
            low: lower_bound(hits),
            high: 1.0 - lower_bound(count - hits),
            count,
        })
    } else {
        None
    }
}

/// The mean, with a percentile bootstrap interval. The order of the values does not matter.
pub fn mean(values: &[f64]) -> Option<Estimate> {
    let count = values.len();
    if count == 0 {
        return None;
    }
    let values = sorted(values.to_vec());
    let mut random = fastrand::Rng::with_seed(SEED);
    let resampled_mean = |_| (0..count).map(|_| values[random.usize(..count)]).sum::<f64>() / count as f64;
    let means = sorted((0..RESAMPLES).map(resampled_mean).collect());
    let value = values.iter().sum::<f64>() / count as f64;
    Some(Estimate { value, low: quantile(&means, TAIL), high: quantile(&means, 1.0 - TAIL), count })
}

/// The mean of second minus first. Pairs are resampled whole, so what both scores share cancels out.
pub fn difference(pairs: &[(f64, f64)]) -> Option<Estimate> {
    mean(&pairs.iter().map(|(first, second)| second - first).collect::<Vec<_>>())
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates between the two nearest ranks.
fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let rank = probability * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}
