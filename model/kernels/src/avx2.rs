//! The kernels of `portable` for CPUs with AVX2, FMA and F16C.

use crate::inputs::{INPUT_NORM, INPUT_PAIR, InputBlock};
use crate::isa::{GROUP, Pass, STRIP, Strided, Sums};
use crate::tiles::{BLOCK, Bits, STEP_BYTES, TILE_ROWS};
use half::f16;
use std::arch::asm;
use std::arch::x86_64::*;

const CACHE_LINE: usize = 64;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c")
}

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

        let sums = _mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes);
        let sums = _mm_add_epi16(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
        let sums = _mm_add_epi16(sums, _mm_shuffle_epi32::<0b01_00_11_10>(sums));
        let sums = _mm_cvtsi128_si32(_mm_add_epi16(sums, _mm_shuffle_epi32::<0b10_11_00_01>(sums)));
        block.set_sums([i32::from(sums as i16), sums >> 16]);
    }
}

/// Fetches a pass's share of the next tile while it works, so that reading memory and multiplying overlap.
pub struct Lookahead {
    next: *const u8,
    lines_per_block: usize,
}

impl Lookahead {
    #[inline(always)]
    pub fn new(bits: Bits, tile: &[u8], pass: Pass) -> Self {
        let lines = bits.block_bytes().div_ceil(pass.of * CACHE_LINE);
        let fetched = pass.number * (tile.len() / bits.block_bytes()) * lines * CACHE_LINE;
        // A single pass needs each byte once, so it looks only a little ahead and spares the cache.
        let distance = if pass.of == 1 { 64 * CACHE_LINE } else { tile.len() + fetched };
        Self {
            next: tile.as_ptr().wrapping_add(distance),
            lines_per_block: if fetched < tile.len() { lines } else { 0 },
        }
    }

    #[target_feature(enable = "sse")]
    #[inline]
    pub fn fetch(&mut self) {
        for _ in 0..self.lines_per_block {
            _mm_prefetch::<_MM_HINT_T1>(self.next.cast());
            self.next = self.next.wrapping_add(CACHE_LINE);
        }
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn multiply_tile(bits: Bits, tile: &[u8], rows: &[InputBlock], pass: Pass, sums: &mut Sums) {
    let ahead = Lookahead::new(bits, tile, pass);
    macro_rules! for_rows {
        ($($count:literal)*) => {
            match (rows.len() * bits.block_bytes() / tile.len(), bits) {
                $(
                    ($count, Bits::Eight) => multiply_rows::<$count, false>(tile, rows, ahead, sums),
                    ($count, Bits::Four) => multiply_rows::<$count, true>(tile, rows, ahead, sums),
                )*
                _ => unreachable!("a pass has 1 to 4 rows"),
            }
        };
    }
    for_rows!(1 2 3 4)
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
fn multiply_rows<const ROWS: usize, const NIBBLES: bool>(
    tile: &[u8],
    rows: &[InputBlock],
    mut ahead: Lookahead,
    sums: &mut Sums,
) {
    let bits = Bits::of(NIBBLES);
    let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
    for (weights, inputs) in tile.chunks_exact(bits.block_bytes()).zip(rows.as_chunks::<ROWS>().0) {
        ahead.fetch();
        // SAFETY: all offsets are constants within one block of weights or of inputs.
        unsafe {
            let mut dots = [[_mm256_setzero_si256(); 2]; ROWS];
            if !NIBBLES {
                for (dots, input) in dots.iter_mut().zip(inputs) {
                    *dots = [_mm256_set1_epi32(input.half_starts.as_ptr().cast::<i32>().read_unaligned()); 2];
                }
            }
            // Spelled out, because the compiler does not unroll a loop of this size.
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    let levels = |side: usize| if NIBBLES {
                        let both = _mm256_loadu_si256(weights.as_ptr().add($step % 4 * STEP_BYTES + side).cast());
                        _mm256_and_si256(_mm256_srli_epi16::<{ $step / 4 * 4 }>(both), _mm256_set1_epi8(15))
                    } else {
                        _mm256_loadu_si256(weights.as_ptr().add($step * STEP_BYTES + side).cast())
                    };
                    let (left, right) = (levels(0), levels(STEP_BYTES / 2));
                    for (dots, input) in dots.iter_mut().zip(inputs) {
                        let four = _mm256_set1_epi32(input.four($step));
                        *dots = [add_products(dots[0], left, four), add_products(dots[1], right, four)];
                    }
                )*};
            }
            steps!(0 4 1 5 2 6 3 7);
            let floats = |at: usize| _mm256_cvtph_ps(_mm_loadu_si128(weights.as_ptr().add(at).cast()));
            let scales = [floats(bits.scales_at()), floats(bits.scales_at() + 16)];
            for ((totals, dots), input) in totals.iter_mut().zip(dots).zip(inputs) {
                for side in 0..2 {
                    let dot = _mm256_cvtepi32_ps(_mm256_madd_epi16(dots[side], _mm256_set1_epi16(1)));
                    let scale = _mm256_mul_ps(scales[side], _mm256_set1_ps(input.scale));
                    // Volatile keeps the totals in memory and the registers for the dot products.
                    let stored = &raw mut totals[side];
                    let mut total = _mm256_fmadd_ps(dot, scale, stored.read_volatile());
                    if NIBBLES {
                        total =
                            _mm256_fmadd_ps(floats(bits.offsets_at() + 16 * side), _mm256_set1_ps(input.sum), total);
                    }
                    stored.write_volatile(total);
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
