//! Weights in tiles of 16 rows, at 8 or 4 bits.
//!
//! As in GGUF's Q8_0, each block of 32 numbers has one scale. Unlike it, 8-bit scales also bound the
//! Euclidean norm of each half of a block, so that by Cauchy-Schwarz the dot product of two halves
//! fits in 16 bits. The AVX2 kernel therefore adds in 16 bits and widens once per block instead of once
//! per multiplication, which halves its work for about half a bit of precision.
//!
//! One block of each row of a tile is stored as 8 steps of 16 rows of 4 bytes, then 16 f16 scales.
//! At 4 bits the last four steps are the high nibbles of the first four, and 16 f16 offsets follow.

use crate::inputs::{larger_norm, round_to_byte};
use half::f16;
use rayon::prelude::*;

/// Numbers that share a scale.
pub const BLOCK: usize = 32;
/// Rows of a weight matrix that are stored interleaved.
pub const TILE_ROWS: usize = 16;
pub(crate) const STEP_BYTES: usize = 4 * TILE_ROWS;

/// 8-bit weights are stored plus this, because x86's multiply instructions want one unsigned operand.
pub(crate) const WEIGHT_OFFSET: i32 = 128;
/// Rounding adds at most 2 to the norm of 16 numbers, and 190 × 172 < 2^15.
const WEIGHT_NORM: f32 = 187.9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bits {
    Eight,
    Four,
}

impl Bits {
    /// For kernels that take the choice as a constant.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub(crate) const fn of(is_nibbles: bool) -> Self {
        if is_nibbles { Self::Four } else { Self::Eight }
    }

    pub(crate) const fn scales_at(self) -> usize {
        match self {
            Self::Eight => 8 * STEP_BYTES,
            Self::Four => 4 * STEP_BYTES,
        }
    }

    pub(crate) const fn offsets_at(self) -> usize {
        self.scales_at() + 2 * TILE_ROWS
    }

    pub(crate) const fn block_bytes(self) -> usize {
        match self {
            Self::Eight => self.offsets_at(),
            Self::Four => self.offsets_at() + 2 * TILE_ROWS,
        }
    }

    pub fn matrix_bytes(self, rows: usize, columns: usize) -> usize {
        rows.div_ceil(TILE_ROWS) * (columns / BLOCK) * self.block_bytes()
    }

    /// A weight is its level times its scale, plus its offset.
    pub(crate) fn level(self, block: &[u8], row: usize, index: usize) -> i32 {
        match self {
            Self::Eight => i32::from(block[weight_at(row, index)]) - WEIGHT_OFFSET,
            Self::Four => i32::from(block[weight_at(row, index % 16)] >> (index / 16 * 4) & 15),
        }
    }

    pub(crate) fn scale_and_offset(self, block: &[u8], row: usize) -> (f32, f32) {
        let number = |at: usize| f16::from_le_bytes([block[at + 2 * row], block[at + 2 * row + 1]]).to_f32();
        (number(self.scales_at()), if self == Self::Four { number(self.offsets_at()) } else { 0.0 })
    }
}

fn weight_at(row: usize, index: usize) -> usize {
    index / 4 * STEP_BYTES + row * 4 + index % 4
}

/// A matrix as one of the two encoders wrote it.
#[derive(Clone, Copy)]
pub struct Tiles<'a> {
    pub bytes: &'a [u8],
    pub bits: Bits,
    pub rows: usize,
    pub columns: usize,
}

impl<'a> Tiles<'a> {
    pub(crate) fn tile(self, index: usize) -> &'a [u8] {
        let size = self.bits.matrix_bytes(TILE_ROWS, self.columns);
        &self.bytes[index * size..][..size]
    }

    /// One row, as an embedding look-up needs it.
    pub fn row(self, row: usize) -> impl Iterator<Item = f32> {
        self.tile(row / TILE_ROWS).chunks(self.bits.block_bytes()).flat_map(move |block| {
            let (scale, offset) = self.bits.scale_and_offset(block, row % TILE_ROWS);
            (0..BLOCK).map(move |index| self.bits.level(block, row % TILE_ROWS, index) as f32 * scale + offset)
        })
    }
}

/// 32 weights that are already in 4 bits: each is its level, from 0 to 15, times `scale`, plus `offset`.
#[derive(Debug, Clone, Copy)]
pub struct NibbleBlock {
    pub levels: [u8; BLOCK],
    pub scale: f32,
    pub offset: f32,
}

/// Quantises rows of `columns` weights to 8 bits.
pub fn encode_tiles(weights: &[f32], columns: usize) -> Vec<u8> {
    encode(Bits::Eight, weights.as_chunks().0, columns, encode_block)
}

/// Rearranges rows of `columns` weights, keeping their levels.
pub fn encode_nibble_tiles(blocks: &[NibbleBlock], columns: usize) -> Vec<u8> {
    encode(Bits::Four, blocks, columns, |block, row, stored| {
        for index in 0..BLOCK / 2 {
            stored[weight_at(row, index)] = block.levels[index] | block.levels[index + BLOCK / 2] << 4;
        }
        for (at, number) in [(Bits::Four.scales_at(), block.scale), (Bits::Four.offsets_at(), block.offset)] {
            stored[at + 2 * row..][..2].copy_from_slice(&f16::from_f32(number).to_le_bytes());
        }
    })
}

/// Rows that the last tile lacks get the scale zero.
fn encode<B: Sync>(bits: Bits, blocks: &[B], columns: usize, store: impl Fn(&B, usize, &mut [u8]) + Sync) -> Vec<u8> {
    let per_row = columns / BLOCK;
    let mut bytes = vec![0; bits.matrix_bytes(blocks.len() / per_row, columns)];
    let tiles = bytes.par_chunks_mut(bits.matrix_bytes(TILE_ROWS, columns));
    tiles.zip(blocks.par_chunks(TILE_ROWS * per_row)).for_each(|(tile, rows)| {
        for (row, blocks) in rows.chunks(per_row).enumerate() {
            for (block, stored) in blocks.iter().zip(tile.chunks_mut(bits.block_bytes())) {
                store(block, row, stored);
            }
        }
    });
    bytes
}

fn encode_block(block: &[f32; BLOCK], row: usize, stored: &mut [u8]) {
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
    stored[Bits::Eight.scales_at() + 2 * row..][..2].copy_from_slice(&scale.to_le_bytes());
}
