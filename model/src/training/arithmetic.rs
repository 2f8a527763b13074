//! The operations that the passes of training are made of, each with its gradient.
//!
//! The gradients are written out. candle's own would also compute those of the frozen weights, and
//! silently cuts them at its fused RMSNorm, RoPE and softmax.

use candle_core::Result;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A matrix as it enters a product.
pub enum Factor<'a, M> {
    Plain(&'a M),
    Transposed(&'a M),
}

pub type Factors<'a, M> = [Factor<'a, M>; 2];

/// What an arithmetic prepares once, for examples up to some length.
pub struct Tables {
    /// RoPE's cosines and sines, with half a head's size for each position.
    pub rotations: [Vec<f32>; 2],
    /// Random zeros and ones. A dropout mask is a window of them, so it need not be stored.
    pub masks: Vec<u8>,
}

/// Activations have a row for each token.
pub trait Arithmetic: Send + Sync + 'static {
    type Matrix: Send + Sync;
    /// A weight matrix that needs no gradient of its own.
    type Frozen: Send + Sync;

    fn matrix(&self, values: &[f32], width: usize) -> Result<Self::Matrix>;
    /// In f32 whatever the precision, to sum gradients in.
    fn zeros(&self, rows: usize, width: usize) -> Result<Self::Matrix>;
    fn values(&self, matrix: &Self::Matrix) -> Result<Vec<f32>>;
    fn freeze(&self, values: Vec<f32>, width: usize) -> Result<Self::Frozen>;
    /// Gives back the memory that is kept for reuse.
    fn release(&self) {}

    fn rows(&self, x: &Self::Matrix, rows: Range<usize>) -> Result<Self::Matrix>;
    fn stack(&self, parts: &[Self::Matrix]) -> Result<Self::Matrix>;
    /// `term` may be just one row.
    fn add(&self, sum: &mut Self::Matrix, term: &Self::Matrix) -> Result<()>;
    /// `x` times the window of [`Tables::masks`] that begins at `window`.
    fn mask(&self, x: &Self::Matrix, window: usize) -> Result<Self::Matrix>;
    fn add_masked(&self, sum: &mut Self::Matrix, term: &Self::Matrix, window: usize) -> Result<()> {
        self.add(sum, &self.mask(term, window)?)
    }

    /// Forward `x` times the transpose of `weights`, and backward `x` times `weights`.
    fn project(&self, x: &Self::Matrix, weights: &Self::Frozen, direction: Direction) -> Result<Self::Matrix>;
    fn product(&self, factors: Factors<Self::Matrix>, scale: f32) -> Result<Self::Matrix>;
    fn add_product(&self, sum: &mut Self::Matrix, factors: Factors<Self::Matrix>) -> Result<()>;

    fn norm(&self, x: &Self::Matrix, gains: &Self::Matrix) -> Result<Self::Matrix>;
    fn norm_backward(&self, x: &Self::Matrix, gains: &Self::Matrix, gradient: Self::Matrix) -> Result<Self::Matrix>;
    fn rotate(&self, x: Self::Matrix, direction: Direction) -> Result<Self::Matrix>;
    /// From queries, keys and values.
    fn attend(&self, inputs: &[Self::Matrix; 3]) -> Result<Self::Matrix>;
    fn attend_backward(&self, inputs: &[Self::Matrix; 3], gradient: &Self::Matrix) -> Result<[Self::Matrix; 3]>;
    /// From gate and up.
    fn swiglu(&self, inputs: &[Self::Matrix; 2]) -> Result<Self::Matrix>;
    fn swiglu_backward(&self, inputs: &[Self::Matrix; 2], gradient: Self::Matrix) -> Result<[Self::Matrix; 2]>;
    /// The summed loss of `targets`, and the gradient of `weight` times that sum.
    fn cross_entropy(&self, logits: Self::Matrix, targets: &[u32], weight: f32) -> Result<(f64, Self::Matrix)>;
}
