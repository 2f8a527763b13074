//! Activations in 8 bits.

use crate::tiles::BLOCK;

/// See `tiles` for why a block's norm is bounded.
pub const INPUT_NORM: f32 = 169.9;
/// AVX2's multiply instruction saturates on a pair of products. Rounding adds at most 1 to the
/// magnitudes of a pair of inputs, and 255 × 128 < 2^15.
pub const INPUT_PAIR: f32 = 127.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct InputBlock {
    pub values: [i8; BLOCK],
    /// What each half's 16-bit sum starts from, to cancel the offset of 8-bit weights modulo 2^16.
    pub half_starts: [i16; 2],
    /// The same for a 32-bit sum of the whole block.
    pub start: i32,
    pub scale: f32,
    /// The sum of `values`, scaled.
    pub sum: f32,
}

impl InputBlock {
    /// Sets what follows from the sums of the two halves of `values`.
    #[inline(always)]
    pub fn set_sums(&mut self, halves: [i32; 2]) {
        let cancelling = |sum: i32| -crate::tiles::WEIGHT_OFFSET * sum;
        self.half_starts = halves.map(|sum| cancelling(sum) as i16);
        self.start = cancelling(halves[0] + halves[1]);
        self.sum = (halves[0] + halves[1]) as f32 * self.scale;
    }

    /// The four values of a step, as a vector's lane.
    #[inline(always)]
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub fn four(&self, step: usize) -> i32 {
        i32::from_le_bytes(self.values.as_chunks::<4>().0[step].map(i8::cast_unsigned))
    }
}

/// The half of a block that its element `index` belongs to: neighbouring pairs alternate.
pub fn half_of(index: usize) -> usize {
    index / 2 % 2
}

/// The larger Euclidean norm of a block's two halves.
#[inline(always)]
pub fn larger_norm(block: &[f32; BLOCK]) -> f32 {
    let s: [f32; 8] = std::array::from_fn(|lane| {
        let square = |part: usize| block[part * 8 + lane] * block[part * 8 + lane];
        (square(0) + square(1)) + (square(2) + square(3))
    });
    ((s[0] + s[1]) + (s[4] + s[5])).max((s[2] + s[3]) + (s[6] + s[7])).sqrt()
}

/// Rounds to the nearest integer in a way that vectorises: adding 1.5 × 2^23 leaves it in the low bits.
#[inline(always)]
pub fn round_to_byte(value: f32) -> i8 {
    (value + 12_582_912.0).to_bits() as i8
}
