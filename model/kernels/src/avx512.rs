//! The matrix product for CPUs with AVX-512 VNNI. A step of a tile is one vector.

use crate::avx2::Lookahead;
use crate::inputs::InputBlock;
use crate::isa::{Pass, Sums};
use crate::tiles::{Bits, STEP_BYTES};
use std::arch::x86_64::*;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")
}

#[target_feature(enable = "avx512f,avx512vnni")]
pub fn multiply_tile(bits: Bits, tile: &[u8], rows: &[InputBlock], pass: Pass, sums: &mut Sums) {
    let ahead = Lookahead::new(bits, tile, pass);
    macro_rules! for_rows {
        ($($count:literal)*) => {
            match (rows.len() * bits.block_bytes() / tile.len(), bits) {
                $(
                    ($count, Bits::Eight) => multiply_rows::<$count, false>(tile, rows, ahead, sums),
                    ($count, Bits::Four) => multiply_rows::<$count, true>(tile, rows, ahead, sums),
                )*
                _ => unreachable!("a pass has 1 to 8 rows"),
            }
        };
    }
    for_rows!(1 2 3 4 5 6 7 8)
}

#[target_feature(enable = "avx512f,avx512vnni")]
#[inline(never)]
fn multiply_rows<const ROWS: usize, const NIBBLES: bool>(
    tile: &[u8],
    rows: &[InputBlock],
    mut ahead: Lookahead,
    sums: &mut Sums,
) {
    let bits = Bits::of(NIBBLES);
    let mut totals = [_mm512_setzero_ps(); ROWS];
    for (weights, inputs) in tile.chunks_exact(bits.block_bytes()).zip(rows.as_chunks::<ROWS>().0) {
        ahead.fetch();
        // SAFETY: all offsets are constants within one block of weights.
        unsafe {
            let mut dots = [_mm512_setzero_si512(); ROWS];
            if !NIBBLES {
                for (dot, input) in dots.iter_mut().zip(inputs) {
                    *dot = _mm512_set1_epi32(input.start);
                }
            }
            // Spelled out, because the compiler does not unroll a loop of this size.
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    let levels = if NIBBLES {
                        let both = _mm512_loadu_si512(weights.as_ptr().add($step % 4 * STEP_BYTES).cast());
                        _mm512_and_si512(_mm512_srli_epi32::<{ $step / 4 * 4 }>(both), _mm512_set1_epi8(15))
                    } else {
                        _mm512_loadu_si512(weights.as_ptr().add($step * STEP_BYTES).cast())
                    };
                    for (dot, input) in dots.iter_mut().zip(inputs) {
                        *dot = _mm512_dpbusd_epi32(*dot, levels, _mm512_set1_epi32(input.four($step)));
                    }
                )*};
            }
            steps!(0 1 2 3 4 5 6 7);
            let floats = |at: usize| _mm512_cvtph_ps(_mm256_loadu_si256(weights.as_ptr().add(at).cast()));
            let scales = floats(bits.scales_at());
            for ((total, dot), input) in totals.iter_mut().zip(dots).zip(inputs) {
                let scale = _mm512_mul_ps(scales, _mm512_set1_ps(input.scale));
                *total = _mm512_fmadd_ps(_mm512_cvtepi32_ps(dot), scale, *total);
                if NIBBLES {
                    *total = _mm512_fmadd_ps(floats(bits.offsets_at()), _mm512_set1_ps(input.sum), *total);
                }
            }
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        // SAFETY: a row of sums is one vector long.
        unsafe { _mm512_storeu_ps(sums.as_mut_ptr(), total) };
    }
}
