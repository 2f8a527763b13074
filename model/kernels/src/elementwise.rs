//! Softmax, SwiGLU and sums, with an exponential that the compiler can vectorise.

use crate::Isa;
use rayon::prelude::*;

/// Within a few units in the last place. Arguments are clamped so that no product that follows is
/// subnormal, which would be slow.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let x = x.clamp(-50.0, 50.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let twos = shifted - ROUNDER;
    let r = x - twos * LN_2_HIGH - twos * LN_2_LOW;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// Folds in eight lanes, because a single chain of float operations does not vectorise.
#[inline(always)]
pub(crate) fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (whole, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for chunk in whole {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, *value);
        }
    }
    lanes.iter().chain(rest).fold(start, |total, value| combine(total, *value))
}

/// In lanes, as [`reduce`] is.
#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        for ((lane, left), right) in lanes.iter_mut().zip(left).zip(right) {
            *lane += left * right;
        }
    }
    lanes.iter().sum::<f32>() + left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum::<f32>()
}

pub fn softmax(isa: Isa, scores: &mut [f32]) {
    isa.vectorised(
        #[inline(always)]
        || {
            let largest = reduce(scores, f32::NEG_INFINITY, |a, b| if a > b { a } else { b });
            for score in scores.iter_mut() {
                *score = exp(*score - largest);
            }
            let inverse = reduce(scores, 0.0, |a, b| a + b).recip();
            for score in scores.iter_mut() {
                *score *= inverse;
            }
        },
    );
}

#[inline(always)]
pub fn swiglu(gate: f32, up: f32) -> f32 {
    gate / (1.0 + exp(-gate)) * up
}

/// Combines each row of `left` with that of `right`, which may have just one.
pub fn combine_rows(
    isa: Isa,
    left: &[f32],
    right: &[f32],
    width: usize,
    combine: impl Fn(f32, f32) -> f32 + Sync,
) -> Vec<f32> {
    const LEAST_PER_TASK: usize = 16 * 1024;
    let mut output = vec![0.0; left.len()];
    let rows = output.par_chunks_mut(width).enumerate().with_min_len(LEAST_PER_TASK.div_ceil(width));
    rows.for_each(|(row, output)| {
        let (left, right) = (&left[row * width..], &right[row * width % right.len()..]);
        isa.vectorised(
            #[inline(always)]
            || {
                for ((output, left), right) in output.iter_mut().zip(left).zip(right) {
                    *output = combine(*left, *right);
                }
            },
        )
    });
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_one() {
        for x in (-5000..=5000).map(|hundredths| hundredths as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-6, "{x}");
        }
    }

    #[test]
    fn softmax_survives_large_scores() {
        let mut scores = [-1e4; 11];
        (scores[2], scores[10]) = (1e4, 1e4);
        softmax(Isa::best(), &mut scores);
        assert_eq!((scores[2], scores[10]), (0.5, 0.5));
        assert!(scores[0] < 1e-20);
    }
}
