//! The kernels in plain Rust. They define the arithmetic that the vector versions must match.

use crate::inputs::{INPUT_NORM, INPUT_PAIR, InputBlock, half_of, larger_norm, round_to_byte};
use crate::isa::{STRIP, Strided, Sums};
use crate::tiles::{BLOCK, Bits};
use half::f16;

pub fn quantise<'a>(row: &[f32], blocks: impl Iterator<Item = &'a mut InputBlock>) {
    for (inputs, block) in row.as_chunks::<BLOCK>().0.iter().zip(blocks) {
        let pair = inputs.chunks(2).map(|pair| pair[0].abs() + pair[1].abs()).fold(0.0, f32::max);
        let scale = (pair * INPUT_PAIR.recip()).max(larger_norm(inputs) * INPUT_NORM.recip()).max(f32::MIN_POSITIVE);
        let values = inputs.map(|input| round_to_byte(input * scale.recip()));
        let mut sums = [0; 2];
        for (index, value) in values.into_iter().enumerate() {
            sums[half_of(index)] += i32::from(value);
        }
        (block.values, block.scale) = (values, scale);
        block.set_sums(sums);
    }
}

pub fn multiply_tile(bits: Bits, tile: &[u8], rows: &[InputBlock], sums: &mut Sums) {
    *sums = Sums::default();
    let tile = tile.chunks(bits.block_bytes());
    for (inputs, weights) in rows.chunks(rows.len() / tile.len()).zip(tile) {
        for (input, sums) in inputs.iter().zip(sums.iter_mut()) {
            for (row, sum) in sums.iter_mut().enumerate() {
                let dot: i32 = (0..BLOCK).map(|at| bits.level(weights, row, at) * i32::from(input.values[at])).sum();
                let (scale, offset) = bits.scale_and_offset(weights, row);
                *sum += dot as f32 * (scale * input.scale) + offset * input.sum;
            }
        }
    }
}

pub fn accumulate(factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
    for row in 0..factors.rows {
        let sums = &mut sums[row * sums_stride..][..STRIP];
        for (factor, entries) in factors.data[row * factors.stride..][..factors.width].iter().zip(table.chunks(STRIP)) {
            for (sum, entry) in sums.iter_mut().zip(entries) {
                *sum += factor * entry.to_f32();
            }
        }
    }
}
