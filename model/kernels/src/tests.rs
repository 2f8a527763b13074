//! Every version that this CPU can run, against floats and against the plain version.

use crate::*;
use half::f16;

fn noise(seed: u64, count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32() + random.f32() + random.f32() - 1.5).collect()
}

fn nibbles(seed: u64, count: usize) -> (Vec<NibbleBlock>, Vec<f32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let blocks: Vec<_> = (0..count / BLOCK)
        .map(|_| NibbleBlock {
            levels: std::array::from_fn(|_| random.u8(..16)),
            scale: f32::from(random.i8(..)) / 256.0,
            offset: f32::from(random.i8(..)) / 64.0,
        })
        .collect();
    let weights = blocks.iter().flat_map(|b| b.levels.map(|level| f32::from(level) * b.scale + b.offset)).collect();
    (blocks, weights)
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    let error: f32 = actual.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    let relative = (error / expected.iter().map(|b| b * b).sum::<f32>()).sqrt();
    assert!(relative <= tolerance, "the relative error is {relative}");
}

/// Also in every smaller batch, where each row must keep its bits.
fn check_product(bits: Bits, bytes: &[u8], weights: &[f32], inputs: &[f32], columns: usize) {
    let tiles = Tiles { bytes, bits, rows: weights.len() / columns, columns };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum();
    let exact: Vec<f32> = inputs.chunks(columns).flat_map(|x| weights.chunks(columns).map(|w| dot(x, w))).collect();
    let plain = tiles.multiply(Isa::PORTABLE, inputs);
    assert_close(&plain, &exact, 0.015);
    for isa in Isa::available() {
        let whole = tiles.multiply(isa, inputs);
        assert_close(&whole, &plain, 1e-6);
        for rows in 1..=8 {
            let last = tiles.multiply(isa, &inputs[inputs.len() - rows * columns..]);
            assert_eq!(last, whole[whole.len() - last.len()..], "{} rows on {}", rows, isa.name());
        }
    }
}

#[test]
fn eight_bit_products_match() {
    let weights = noise(1, 19 * 96);
    check_product(Bits::Eight, &encode_tiles(&weights, 96), &weights, &noise(2, 11 * 96), 96);
}

#[test]
fn four_bit_products_match() {
    let (blocks, weights) = nibbles(1, 19 * 96);
    check_product(Bits::Four, &encode_nibble_tiles(&blocks, 96), &weights, &noise(2, 11 * 96), 96);
}

#[test]
fn sums_do_not_overflow_when_inputs_are_parallel_to_weights() {
    let mut rows = noise(3, 16 * BLOCK);
    for filled in 0..=BLOCK {
        for sign in [1.0, -1.0] {
            rows.extend((0..BLOCK).map(|index| if index < filled { sign } else { 0.0 }));
        }
    }
    check_product(Bits::Eight, &encode_tiles(&rows, BLOCK), &rows, &rows, BLOCK);
    let highest = NibbleBlock { levels: [15; BLOCK], scale: 1.0, offset: 0.0 };
    check_product(Bits::Four, &encode_nibble_tiles(&[highest], BLOCK), &[15.0; BLOCK], &rows, BLOCK);
}

#[test]
fn rows_decode_to_their_weights() {
    let row = |bits, bytes: &[u8]| Tiles { bytes, bits, rows: 20, columns: 64 }.row(18).collect::<Vec<_>>();
    let weights = noise(6, 20 * 64);
    assert_close(&row(Bits::Eight, &encode_tiles(&weights, 64)), &weights[18 * 64..][..64], 0.01);
    let (blocks, weights) = nibbles(6, 20 * 64);
    assert_eq!(row(Bits::Four, &encode_nibble_tiles(&blocks, 64)), weights[18 * 64..][..64]);
}

#[test]
fn accumulation_matches() {
    let table: Vec<f16> = noise(1, 37 * STRIP).into_iter().map(f16::from_f32).collect();
    let data = noise(2, GROUP * 40);
    for rows in 1..=GROUP {
        let sums = |isa: Isa| {
            let mut sums = noise(3, GROUP * 20);
            isa.accumulate(Strided { data: &data, stride: 40, rows, width: 37 }, &table, &mut sums, 20);
            sums
        };
        for isa in Isa::available() {
            assert_close(&sums(isa), &sums(Isa::PORTABLE), 1e-6);
        }
    }
}
