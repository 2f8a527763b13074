//! 8-bit weights in tiles, and their product with activations.
//!
//! As in GGUF's Q8_0, each block of 32 numbers has one scale. Unlike it, the scales also bound the
//! Euclidean norm of each half of a block, so that by Cauchy-Schwarz the dot product of two halves
//! fits in 16 bits. The kernel therefore adds in 16 bits and widens once per block instead of once
//! per multiplication, which halves its work for about half a bit of precision.

use super::{GROUP, Isa, contiguous, portable};
use candle_core::{CpuStorage, CustomOp1, Layout, Shape, bail};
use half::f16;
use memmap2::Mmap;
use rayon::prelude::*;
use std::sync::Arc;

/// Numbers that share a scale.
pub const BLOCK: usize = 32;
/// Rows of a weight matrix that are stored interleaved.
pub const TILE_ROWS: usize = 16;
/// One block of each row of a tile: 8 steps of 16 rows of 4 bytes, then 16 f16 scales.
pub(super) const TILE_BLOCK_BYTES: usize = SCALES_AT + 2 * TILE_ROWS;
pub(super) const SCALES_AT: usize = BLOCK * TILE_ROWS;

/// Weights are stored plus this, because the multiply instruction wants one unsigned operand.
pub(super) const WEIGHT_OFFSET: i32 = 128;
/// Rounding adds at most 2 to the norm of 16 numbers, and 190 × 172 < 2^15.
const WEIGHT_NORM: f32 = 187.9;
pub(super) const INPUT_NORM: f32 = 169.9;
/// The multiply instruction saturates on a pair of products. Rounding adds at most 1 to the
/// magnitudes of a pair of inputs, and 255 × 128 < 2^15.
pub(super) const INPUT_PAIR: f32 = 127.0;

/// A block of quantised activations.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub(super) struct InputBlock {
    pub values: [i8; BLOCK],
    /// What each half's sum starts from, to cancel [`WEIGHT_OFFSET`] modulo 2^16.
    pub starts: [i16; 2],
    pub scale: f32,
}

/// The half of a block that its element `index` belongs to: neighbouring pairs alternate.
pub(super) fn half_of(index: usize) -> usize {
    index / 2 % 2
}

/// The larger Euclidean norm of a block's two halves.
#[inline(always)]
pub(super) fn larger_norm(block: &[f32; BLOCK]) -> f32 {
    let s: [f32; 8] = std::array::from_fn(|lane| {
        let square = |part: usize| block[part * 8 + lane] * block[part * 8 + lane];
        (square(0) + square(1)) + (square(2) + square(3))
    });
    ((s[0] + s[1]) + (s[4] + s[5])).max((s[2] + s[3]) + (s[6] + s[7])).sqrt()
}

/// Rounds to the nearest integer in a way that vectorises: adding 1.5 × 2^23 leaves it in the low bits.
#[inline(always)]
pub(super) fn round_to_byte(value: f32) -> i8 {
    (value + 12_582_912.0).to_bits() as i8
}

/// Where element `index` of row `row` lies in a tile's block.
pub(super) fn weight_at(row: usize, index: usize) -> usize {
    (index / 4 * TILE_ROWS + row) * 4 + index % 4
}

pub(super) fn scale_of(tile_block: &[u8], row: usize) -> f32 {
    f16::from_le_bytes([tile_block[SCALES_AT + 2 * row], tile_block[SCALES_AT + 2 * row + 1]]).to_f32()
}

pub fn tiled_bytes(rows: usize, columns: usize) -> usize {
    rows.div_ceil(TILE_ROWS) * (columns / BLOCK) * TILE_BLOCK_BYTES
}

/// Quantises rows of `columns` weights. Rows that the last tile lacks get the scale zero.
pub fn encode_tiles(weights: &[f32], columns: usize) -> Vec<u8> {
    let mut bytes = vec![0; tiled_bytes(weights.len() / columns, columns)];
    let tiles = bytes.par_chunks_mut(tiled_bytes(TILE_ROWS, columns));
    tiles.zip(weights.par_chunks(TILE_ROWS * columns)).for_each(|(tile, rows)| {
        for (row, weights) in rows.chunks(columns).enumerate() {
            for (block, stored) in weights.as_chunks().0.iter().zip(tile.as_chunks_mut().0) {
                encode_block(block, row, stored);
            }
        }
    });
    bytes
}

fn encode_block(block: &[f32; BLOCK], row: usize, stored: &mut [u8; TILE_BLOCK_BYTES]) {
    let largest = f32::from_bits(block.iter().fold(0, |largest, weight| weight.abs().to_bits().max(largest)));
    let needed = (largest / 127.0).max(larger_norm(block) / WEIGHT_NORM);
    let mut scale = f16::from_f32(needed);
    if scale.to_f32() < needed {
        scale = f16::from_bits(scale.to_bits() + 1);
    }
    let inverse = if needed > 0.0 { 1.0 / scale.to_f32() } else { 0.0 };
    let bytes = block.map(|weight| (i32::from(round_to_byte(weight * inverse)) + WEIGHT_OFFSET) as u8);
    for (step, four) in bytes.chunks_exact(4).enumerate() {
        stored[weight_at(row, step * 4)..][..4].copy_from_slice(four);
    }
    stored[SCALES_AT + 2 * row..][..2].copy_from_slice(&scale.to_le_bytes());
}

/// A weight matrix inside a model's memory. As a candle op it maps `x` to `x` × its transpose.
#[derive(Clone)]
pub struct TiledMatrix {
    pub memory: Arc<Mmap>,
    pub offset: usize,
    pub rows: usize,
    pub columns: usize,
    pub isa: Isa,
}

/// The product's buffer, of which each task writes its own columns.
struct SharedOutput(*mut f32);

// SAFETY: tasks write disjoint elements, and nothing reads until all have ended.
unsafe impl Sync for SharedOutput {}

impl SharedOutput {
    /// # Safety
    /// The range must lie in the buffer, and no other task may touch it.
    unsafe fn write(&self, at: usize, values: &[f32]) {
        unsafe { self.0.add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) }
    }
}

impl TiledMatrix {
    fn tile(&self, index: usize) -> &[u8] {
        let size = tiled_bytes(TILE_ROWS, self.columns);
        &self.memory[self.offset + index * size..][..size]
    }

    /// One row, as an embedding look-up needs it.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        self.tile(row / TILE_ROWS).chunks(TILE_BLOCK_BYTES).flat_map(move |block| {
            let scale = scale_of(block, row % TILE_ROWS);
            (0..BLOCK).map(move |at| (i32::from(block[weight_at(row % TILE_ROWS, at)]) - WEIGHT_OFFSET) as f32 * scale)
        })
    }

    fn multiply(&self, inputs: &[f32]) -> Vec<f32> {
        let blocks = self.columns / BLOCK;
        let mut quantised = vec![InputBlock::default(); inputs.len() / BLOCK];
        let groups = quantised.par_chunks_mut(GROUP * blocks).zip(inputs.par_chunks(GROUP * self.columns));
        groups.with_min_len(2).for_each(|(group, rows)| {
            let rows = rows.chunks(self.columns);
            let count = rows.len();
            for (index, row) in rows.enumerate() {
                self.isa.quantise(row, group[index..].iter_mut().step_by(count));
            }
        });

        let mut product = vec![0.0; inputs.len() / self.columns * self.rows];
        let output = SharedOutput(product.as_mut_ptr());
        let passes = quantised.len().div_ceil(GROUP * blocks);
        // Short runs let a thread that is ahead take over from one that the system has paused.
        (0..self.rows.div_ceil(TILE_ROWS)).into_par_iter().with_max_len(16).for_each(|index| {
            let first = index * TILE_ROWS;
            let width = TILE_ROWS.min(self.rows - first);
            for (pass, group) in quantised.chunks(GROUP * blocks).enumerate() {
                let sums = self.isa.multiply_tile(self.tile(index), group, pass, passes);
                for (row, sums) in sums[..group.len() / blocks].iter().enumerate() {
                    // SAFETY: these columns are this tile's alone, and the row is one of the inputs'.
                    unsafe { output.write((pass * GROUP + row) * self.rows + first, &sums[..width]) };
                }
            }
        });
        product
    }
}

impl CustomOp1 for TiledMatrix {
    fn name(&self) -> &'static str {
        "tiled-matmul"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> candle_core::Result<(CpuStorage, Shape)> {
        let (rows, columns) = layout.shape().dims2()?;
        if columns != self.columns {
            bail!("{} needs rows of {}, not {columns}", self.name(), self.columns);
        }
        let product = self.multiply(contiguous(storage, layout)?);
        Ok((CpuStorage::F32(product), (rows, self.rows).into()))
    }
}

impl Isa {
    fn quantise<'a>(self, row: &[f32], blocks: impl Iterator<Item = &'a mut InputBlock>) {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the CPU has the instructions.
            return unsafe { super::avx2::quantise(row, blocks) };
        }
        portable::quantise(row, blocks)
    }

    /// The products of a tile with up to [`GROUP`] rows whose blocks alternate, in pass `pass` of
    /// `passes` over it.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn multiply_tile(self, tile: &[u8], rows: &[InputBlock], pass: usize, passes: usize) -> [[f32; TILE_ROWS]; GROUP] {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the CPU has the instructions.
            return unsafe { super::avx2::multiply_tile(tile, rows, pass, passes) };
        }
        portable::multiply_tile(tile, rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    fn matrix(weights: &[f32], columns: usize, isa: Isa) -> TiledMatrix {
        let bytes = encode_tiles(weights, columns);
        let mut memory = memmap2::MmapMut::map_anon(bytes.len()).unwrap();
        memory.copy_from_slice(&bytes);
        let memory = Arc::new(memory.make_read_only().unwrap());
        TiledMatrix { memory, offset: 0, rows: weights.len() / columns, columns, isa }
    }

    fn check_product(weights: &[f32], inputs: &[f32], columns: usize) {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum();
        let exact: Vec<f32> = inputs.chunks(columns).flat_map(|x| weights.chunks(columns).map(|w| dot(x, w))).collect();
        let best = matrix(weights, columns, Isa::best()).multiply(inputs);
        assert_close(&best, &exact, 0.015);
        assert_close(&best, &matrix(weights, columns, Isa::PORTABLE).multiply(inputs), 1e-6);
    }

    #[test]
    fn products_match_floats_and_the_portable_kernel() {
        for rows in 1..=9 {
            check_product(&noise(1, 37 * 96), &noise(2, rows * 96), 96);
        }
    }

    #[test]
    fn sums_do_not_overflow_when_inputs_are_parallel_to_weights() {
        let mut rows = noise(3, 16 * BLOCK);
        for filled in 0..=BLOCK {
            for sign in [1.0, -1.0] {
                rows.extend((0..BLOCK).map(|index| if index < filled { sign } else { 0.0 }));
            }
        }
        check_product(&rows, &rows, BLOCK);
    }

    #[test]
    fn a_row_has_the_same_bits_in_any_batch() {
        let (weights, inputs) = (matrix(&noise(4, 32 * 64), 64, Isa::best()), noise(5, 7 * 64));
        let alone: Vec<f32> = inputs.chunks(64).flat_map(|row| weights.multiply(row)).collect();
        assert_eq!(weights.multiply(&inputs), alone);
    }

    #[test]
    fn rows_decode_to_their_weights() {
        let weights = noise(6, 20 * 64);
        assert_close(&matrix(&weights, 64, Isa::best()).row(18).collect::<Vec<_>>(), &weights[18 * 64..][..64], 0.01);
    }
}
