//! The kernels in plain Rust. They define the arithmetic that the vector versions must match.

use super::tiles::{
    BLOCK, INPUT_NORM, INPUT_PAIR, InputBlock, TILE_BLOCK_BYTES, TILE_ROWS, WEIGHT_OFFSET, half_of, larger_norm,
    round_to_byte, scale_of, weight_at,
};
use super::{GROUP, STRIP, Strided};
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
        *block = InputBlock { values, starts: sums.map(|sum| (-WEIGHT_OFFSET * sum) as i16), scale };
    }
}

pub fn multiply_tile(tile: &[u8], rows: &[InputBlock]) -> [[f32; TILE_ROWS]; GROUP] {
    let mut sums = [[0.0; TILE_ROWS]; GROUP];
    let tile = tile.chunks(TILE_BLOCK_BYTES);
    for (inputs, weights) in rows.chunks(rows.len() / tile.len()).zip(tile) {
        for (input, sums) in inputs.iter().zip(&mut sums) {
            for (row, sum) in sums.iter_mut().enumerate() {
                let weight = |index| i32::from(weights[weight_at(row, index)]) - WEIGHT_OFFSET;
                let dot: i32 = (0..BLOCK).map(|index| weight(index) * i32::from(input.values[index])).sum();
                *sum += dot as f32 * (scale_of(weights, row) * input.scale);
            }
        }
    }
    sums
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
