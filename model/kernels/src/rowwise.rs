//! What training does to each row of a matrix, forward and backward. Outputs come first.

use crate::elementwise::{dot, exp, reduce, swiglu};
use crate::isa::Isa;
use rayon::prelude::*;

/// The kernels for rows of `width` numbers.
#[derive(Clone, Copy)]
pub struct Rowwise {
    pub isa: Isa,
    pub width: usize,
}

impl Rowwise {
    /// Gives `work` each row of `output` with the offset of its first number.
    #[inline(always)]
    fn each(self, output: &mut [f32], work: impl Fn(usize, &mut [f32]) + Sync) {
        const LEAST_PER_TASK: usize = 16 * 1024;
        let rows = output.par_chunks_mut(self.width).enumerate().with_min_len(LEAST_PER_TASK.div_ceil(self.width));
        rows.for_each(|(row, output)| {
            self.isa.vectorised(
                #[inline(always)]
                || work(row * self.width, output),
            )
        });
    }

    /// `terms` may be just one row.
    pub fn add(self, sums: &mut [f32], terms: &[f32]) {
        self.each(
            sums,
            #[inline(always)]
            |at, sums| {
                for (sum, term) in sums.iter_mut().zip(&terms[at % terms.len()..]) {
                    *sum += term;
                }
            },
        );
    }

    /// `x` times a mask of zeros and ones.
    pub fn mask(self, output: &mut [f32], x: &[f32], mask: &[u8]) {
        self.each(
            output,
            #[inline(always)]
            |at, output| {
                for ((output, x), kept) in output.iter_mut().zip(&x[at..]).zip(&mask[at..]) {
                    *output = x * f32::from(*kept);
                }
            },
        );
    }

    pub fn add_masked(self, sums: &mut [f32], x: &[f32], mask: &[u8]) {
        self.each(
            sums,
            #[inline(always)]
            |at, sums| {
                for ((sum, x), kept) in sums.iter_mut().zip(&x[at..]).zip(&mask[at..]) {
                    *sum += x * f32::from(*kept);
                }
            },
        );
    }

    pub fn rms_norm(self, output: &mut [f32], x: &[f32], gains: &[f32], epsilon: f32) {
        self.each(
            output,
            #[inline(always)]
            |at, output| {
                let x = &x[at..][..self.width];
                let inverse = inverse_rms(x, epsilon);
                for ((output, x), gain) in output.iter_mut().zip(x).zip(gains) {
                    *output = x * inverse * gain;
                }
            },
        );
    }

    /// Turns the gradient of the norm's output into that of `x`.
    pub fn rms_norm_backward(self, gradient: &mut [f32], x: &[f32], gains: &[f32], epsilon: f32) {
        self.each(
            gradient,
            #[inline(always)]
            |at, gradient| {
                let x = &x[at..][..self.width];
                let inverse = inverse_rms(x, epsilon);
                for (slope, gain) in gradient.iter_mut().zip(gains) {
                    *slope *= gain * inverse;
                }
                let along_x = dot(gradient, x) * inverse * inverse / self.width as f32;
                for (slope, x) in gradient.iter_mut().zip(x) {
                    *slope -= x * along_x;
                }
            },
        );
    }

    /// RoPE, or with a `sign` of -1 its inverse. The tables have half a head's size for each position.
    pub fn rotate(self, x: &mut [f32], [cos, sin]: [&[f32]; 2], head_size: usize, sign: f32) {
        self.each(
            x,
            #[inline(always)]
            |at, x| {
                let angles = at / self.width * head_size / 2;
                for head in x.chunks_exact_mut(head_size) {
                    let (low, high) = head.split_at_mut(head_size / 2);
                    for (((low, high), cos), sin) in low.iter_mut().zip(high).zip(&cos[angles..]).zip(&sin[angles..]) {
                        (*low, *high) = (*low * cos - *high * sin * sign, *high * cos + *low * sin * sign);
                    }
                }
            },
        );
    }

    pub fn swiglu(self, output: &mut [f32], gate: &[f32], up: &[f32]) {
        self.each(
            output,
            #[inline(always)]
            |at, output| {
                for ((output, gate), up) in output.iter_mut().zip(&gate[at..]).zip(&up[at..]) {
                    *output = swiglu(*gate, *up);
                }
            },
        );
    }

    /// Turns the gradient of SwiGLU's output into that of `gate`. That of `up` is `swiglu(gate, gradient)`.
    pub fn swiglu_backward(self, gradient: &mut [f32], gate: &[f32], up: &[f32]) {
        self.each(
            gradient,
            #[inline(always)]
            |at, gradient| {
                for ((slope, gate), up) in gradient.iter_mut().zip(&gate[at..]).zip(&up[at..]) {
                    let sigmoid = 1.0 / (1.0 + exp(-gate));
                    *slope *= up * sigmoid * (1.0 + gate * (1.0 - sigmoid));
                }
            },
        );
    }

    /// The summed loss of `targets`. Replaces `logits` with the gradient of `weight` times that sum.
    pub fn cross_entropy(self, logits: &mut [f32], targets: &[u32], weight: f32) -> f64 {
        let row_loss = |(logits, &target): (&mut [f32], &u32)| {
            let mut loss = 0.0;
            self.isa.vectorised(
                #[inline(always)]
                || {
                    let largest = reduce(logits, f32::NEG_INFINITY, |a, b| if a > b { a } else { b });
                    let shortfall = largest - logits[target as usize];
                    for logit in logits.iter_mut() {
                        *logit = exp(*logit - largest);
                    }
                    let total = reduce(logits, 0.0, |a, b| a + b);
                    let scale = weight / total;
                    for odds in logits.iter_mut() {
                        *odds *= scale;
                    }
                    logits[target as usize] -= weight;
                    loss = f64::from(shortfall + total.ln());
                },
            );
            loss
        };
        // Summed in order, so that the number of cores cannot change it.
        logits.par_chunks_mut(self.width).zip(targets).map(row_loss).collect::<Vec<f64>>().iter().sum()
    }
}

#[inline(always)]
fn inverse_rms(x: &[f32], epsilon: f32) -> f32 {
    (dot(x, x) / x.len() as f32 + epsilon).sqrt().recip()
}
