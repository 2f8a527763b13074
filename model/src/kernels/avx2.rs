//! The kernels of `portable` for CPUs with AVX2, FMA and F16C.

use super::tiles::{BLOCK, INPUT_NORM, INPUT_PAIR, InputBlock, SCALES_AT, TILE_BLOCK_BYTES, TILE_ROWS, WEIGHT_OFFSET};
use super::{GROUP, STRIP, Strided};
use half::f16;
use std::arch::asm;
use std::arch::x86_64::*;

const CACHE_LINE: usize = 64;

#[target_feature(enable = "avx2,fma,f16c")]
pub fn run(work: impl FnOnce()) {
    work()
}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn quantise<'a>(row: &[f32], blocks: impl Iterator<Item = &'a mut InputBlock>) {
    let swap_neighbours = |v| _mm256_permute_ps::<0b10_11_00_01>(v);
    let swap_pairs = |v| _mm256_permute_ps::<0b01_00_11_10>(v);
    let swap_lanes = |v| _mm256_permute2f128_ps::<1>(v, v);
    let square = |v| _mm256_mul_ps(v, v);
    let pair_sum = |v| {
        let magnitude = _mm256_andnot_ps(_mm256_set1_ps(-0.0), v);
        _mm256_add_ps(magnitude, swap_neighbours(magnitude))
    };
    for (inputs, block) in row.as_chunks::<BLOCK>().0.iter().zip(blocks) {
        // SAFETY: a block is four vectors long.
        let part = |index: usize| unsafe { _mm256_loadu_ps(inputs.as_ptr().add(8 * index)) };
        let (a, b, c, d) = (part(0), part(1), part(2), part(3));

        let pair = _mm256_max_ps(_mm256_max_ps(pair_sum(a), pair_sum(b)), _mm256_max_ps(pair_sum(c), pair_sum(d)));
        let pair = _mm256_max_ps(pair, swap_lanes(pair));
        let squares = _mm256_add_ps(_mm256_add_ps(square(a), square(b)), _mm256_add_ps(square(c), square(d)));
        let squares = _mm256_add_ps(squares, swap_neighbours(squares));
        let norm = _mm256_sqrt_ps(_mm256_add_ps(squares, swap_lanes(squares)));
        let scales = _mm256_max_ps(
            _mm256_mul_ps(pair, _mm256_set1_ps(INPUT_PAIR.recip())),
            _mm256_mul_ps(norm, _mm256_set1_ps(INPUT_NORM.recip())),
        );
        block.scale = _mm256_cvtss_f32(_mm256_max_ps(scales, swap_pairs(scales))).max(f32::MIN_POSITIVE);

        let inverse = _mm256_set1_ps(block.scale.recip());
        let round = |v| _mm256_cvtps_epi32(_mm256_mul_ps(v, inverse));
        let bytes = _mm256_packs_epi16(_mm256_packs_epi32(round(a), round(b)), _mm256_packs_epi32(round(c), round(d)));
        let bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        // SAFETY: `values` is one vector long.
        unsafe { _mm256_storeu_si256(block.values.as_mut_ptr().cast(), bytes) };

        let offsets = _mm256_maddubs_epi16(_mm256_set1_epi8(WEIGHT_OFFSET as i8), bytes);
        let offsets = _mm_add_epi16(_mm256_castsi256_si128(offsets), _mm256_extracti128_si256::<1>(offsets));
        let offsets = _mm_add_epi16(offsets, _mm_shuffle_epi32::<0b01_00_11_10>(offsets));
        let offsets = _mm_cvtsi128_si32(_mm_add_epi16(offsets, _mm_shuffle_epi32::<0b10_11_00_01>(offsets)));
        block.starts = [(offsets as i16).wrapping_neg(), ((offsets >> 16) as i16).wrapping_neg()];
    }
}

/// While it works, it fetches its share of the next tile, so that reading memory and multiplying overlap.
#[target_feature(enable = "avx2,fma,f16c")]
pub fn multiply_tile(tile: &[u8], rows: &[InputBlock], pass: usize, passes: usize) -> [[f32; TILE_ROWS]; GROUP] {
    let blocks = tile.len() / TILE_BLOCK_BYTES;
    let lines = TILE_BLOCK_BYTES.div_ceil(passes * CACHE_LINE);
    let fetched = pass * blocks * lines * CACHE_LINE;
    // A single pass needs each byte once, so it looks only a little ahead and spares the cache.
    let distance = if passes == 1 { 64 * CACHE_LINE } else { tile.len() + fetched };
    let ahead = tile.as_ptr().wrapping_add(distance);
    let lines = if fetched < tile.len() { lines } else { 0 };
    let mut sums = [[0.0; TILE_ROWS]; GROUP];
    match rows.len() / blocks {
        1 => multiply_rows::<1>(tile, rows, ahead, lines, &mut sums),
        2 => multiply_rows::<2>(tile, rows, ahead, lines, &mut sums),
        3 => multiply_rows::<3>(tile, rows, ahead, lines, &mut sums),
        _ => multiply_rows::<GROUP>(tile, rows, ahead, lines, &mut sums),
    }
    sums
}

/// `sum` plus the products of `weights` and `inputs`, added in pairs.
///
/// In assembly because the compiler otherwise reorders a block's additions and runs out of registers.
#[target_feature(enable = "avx2,fma,f16c")]
#[inline]
fn add_products(mut sum: __m256i, weights: __m256i, inputs: __m256i) -> __m256i {
    // SAFETY: it touches only the registers that it declares.
    unsafe {
        asm!(
            "vpmaddubsw {products}, {weights}, {inputs}",
            "vpaddw {sum}, {sum}, {products}",
            sum = inout(ymm_reg) sum,
            weights = in(ymm_reg) weights,
            inputs = in(ymm_reg) inputs,
            products = out(ymm_reg) _,
            options(nomem, nostack, preserves_flags),
        );
    }
    sum
}

#[target_feature(enable = "avx2,fma,f16c")]
#[inline(never)]
fn multiply_rows<const ROWS: usize>(
    tile: &[u8],
    rows: &[InputBlock],
    mut ahead: *const u8,
    lines: usize,
    sums: &mut [[f32; TILE_ROWS]; GROUP],
) {
    let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
    for (weights, inputs) in tile.as_chunks::<TILE_BLOCK_BYTES>().0.iter().zip(rows.as_chunks::<ROWS>().0) {
        for _ in 0..lines {
            _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
            ahead = ahead.wrapping_add(CACHE_LINE);
        }
        // SAFETY: all offsets are constants within one block of weights or of inputs.
        unsafe {
            let mut dots = [[_mm256_setzero_si256(); 2]; ROWS];
            for (dots, input) in dots.iter_mut().zip(inputs) {
                *dots = [_mm256_set1_epi32(input.starts.as_ptr().cast::<i32>().read_unaligned()); 2];
            }
            // Spelled out, because the compiler does not unroll a loop of this size.
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    let left = _mm256_loadu_si256(weights.as_ptr().add($step * 64).cast());
                    let right = _mm256_loadu_si256(weights.as_ptr().add($step * 64 + 32).cast());
                    for (dots, input) in dots.iter_mut().zip(inputs) {
                        let four = _mm256_set1_epi32(input.values.as_ptr().cast::<i32>().add($step).read_unaligned());
                        *dots = [add_products(dots[0], left, four), add_products(dots[1], right, four)];
                    }
                )*};
            }
            steps!(0 1 2 3 4 5 6 7);
            let scales =
                [0, 16].map(|at| _mm256_cvtph_ps(_mm_loadu_si128(weights.as_ptr().add(SCALES_AT + at).cast())));
            for ((totals, dots), input) in totals.iter_mut().zip(dots).zip(inputs) {
                for side in 0..2 {
                    let dot = _mm256_cvtepi32_ps(_mm256_madd_epi16(dots[side], _mm256_set1_epi16(1)));
                    let scale = _mm256_mul_ps(scales[side], _mm256_set1_ps(input.scale));
                    // Volatile keeps the totals in memory and the registers for the dot products.
                    let total = &raw mut totals[side];
                    total.write_volatile(_mm256_fmadd_ps(dot, scale, total.read_volatile()));
                }
            }
        }
    }
    for (sums, totals) in sums.iter_mut().zip(totals) {
        // SAFETY: both are 16 floats.
        *sums = unsafe { std::mem::transmute::<[__m256; 2], [f32; TILE_ROWS]>(totals) };
    }
}

/// # Safety
/// The slices must be as long as `Isa::accumulate` checks.
#[target_feature(enable = "avx2,fma,f16c")]
pub unsafe fn accumulate(factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
    unsafe {
        match factors.rows {
            1 => accumulate_rows::<1>(factors, table, sums, sums_stride),
            2 => accumulate_rows::<2>(factors, table, sums, sums_stride),
            3 => accumulate_rows::<3>(factors, table, sums, sums_stride),
            _ => accumulate_rows::<GROUP>(factors, table, sums, sums_stride),
        }
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
unsafe fn accumulate_rows<const ROWS: usize>(factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
    unsafe {
        let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
        for (row, totals) in totals.iter_mut().enumerate() {
            let sums = sums.as_ptr().add(row * sums_stride);
            *totals = [_mm256_loadu_ps(sums), _mm256_loadu_ps(sums.add(8))];
        }
        for column in 0..factors.width {
            let entries = table.as_ptr().add(column * STRIP);
            let left = _mm256_cvtph_ps(_mm_loadu_si128(entries.cast()));
            let right = _mm256_cvtph_ps(_mm_loadu_si128(entries.add(8).cast()));
            for (row, totals) in totals.iter_mut().enumerate() {
                let factor = _mm256_set1_ps(*factors.data.get_unchecked(row * factors.stride + column));
                *totals = [_mm256_fmadd_ps(factor, left, totals[0]), _mm256_fmadd_ps(factor, right, totals[1])];
            }
        }
        for (row, totals) in totals.iter().enumerate() {
            let sums = sums.as_mut_ptr().add(row * sums_stride);
            _mm256_storeu_ps(sums, totals[0]);
            _mm256_storeu_ps(sums.add(8), totals[1]);
        }
    }
}
