//! Softmax and SwiGLU, on an exponential that the compiler can vectorise.

use super::Isa;
use candle_core::{CpuStorage, CustomOp2, Layout, Shape, bail};
use rayon::prelude::*;

/// Within a few units in the last place. Arguments are clamped so that no product that follows is
/// subnormal, which would be slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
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
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (whole, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for chunk in whole {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, *value);
        }
    }
    lanes.iter().chain(rest).fold(start, |total, value| combine(total, *value))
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

/// `silu(gate) * up` as a candle op.
pub struct Swiglu(pub Isa);

impl CustomOp2 for Swiglu {
    fn name(&self) -> &'static str {
        "swiglu"
    }

    fn cpu_fwd(
        &self,
        gate: &CpuStorage,
        gate_layout: &Layout,
        up: &CpuStorage,
        up_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        const TASK: usize = 32 * 1024;
        let Some((start, end)) = gate_layout.contiguous_offsets().filter(|_| gate_layout == up_layout) else {
            bail!("{} needs two contiguous tensors with one layout", self.name())
        };
        let (gate, up) = (&gate.as_slice::<f32>()?[start..end], &up.as_slice::<f32>()?[start..end]);
        let mut output = vec![0.0; gate.len()];
        (output.par_chunks_mut(TASK), gate.par_chunks(TASK), up.par_chunks(TASK)).into_par_iter().for_each(
            |(output, gate, up)| {
                self.0.vectorised(
                    #[inline(always)]
                    || {
                        for ((output, gate), up) in output.iter_mut().zip(gate).zip(up) {
                            *output = gate / (1.0 + exp(-gate)) * up;
                        }
                    },
                )
            },
        );
        Ok((CpuStorage::F32(output), gate_layout.shape().clone()))
    }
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
