//! The kernels of `portable` for ARM CPUs with the dot product instructions.

use crate::inputs::InputBlock;
use crate::isa::{GROUP, STRIP, Strided, Sums};
use crate::tiles::{Bits, STEP_BYTES, WEIGHT_OFFSET};
use half::f16;
use std::arch::aarch64::*;
use std::arch::asm;

pub fn is_supported() -> bool {
    std::arch::is_aarch64_feature_detected!("dotprod")
}

/// `sums` plus the products of `weights` and `inputs`, added in fours. Its intrinsic is not stable.
#[target_feature(enable = "dotprod")]
#[inline]
fn add_products(mut sums: int32x4_t, weights: uint8x16_t, inputs: int32x4_t) -> int32x4_t {
    // SAFETY: it touches only the registers that it declares.
    unsafe {
        asm!(
            "sdot {sums:v}.4s, {weights:v}.16b, {inputs:v}.16b",
            sums = inout(vreg) sums,
            weights = in(vreg) weights,
            inputs = in(vreg) inputs,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

/// # Safety
/// `halves` must point to four f16 numbers.
#[inline(always)]
unsafe fn widen(halves: *const u8) -> float32x4_t {
    let floats;
    unsafe {
        asm!(
            "fcvtl {floats:v}.4s, {halves:v}.4h",
            floats = lateout(vreg) floats,
            halves = in(vreg) vld1_u8(halves),
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    floats
}

#[target_feature(enable = "dotprod")]
pub fn multiply_tile(bits: Bits, tile: &[u8], rows: &[InputBlock], sums: &mut Sums) {
    macro_rules! for_rows {
        ($($count:literal)*) => {
            match (rows.len() * bits.block_bytes() / tile.len(), bits) {
                $(
                    ($count, Bits::Eight) => multiply_rows::<$count, false>(tile, rows, sums),
                    ($count, Bits::Four) => multiply_rows::<$count, true>(tile, rows, sums),
                )*
                _ => unreachable!("a pass has 1 to 4 rows"),
            }
        };
    }
    for_rows!(1 2 3 4)
}

#[target_feature(enable = "dotprod")]
#[inline(never)]
fn multiply_rows<const ROWS: usize, const NIBBLES: bool>(tile: &[u8], rows: &[InputBlock], sums: &mut Sums) {
    let bits = Bits::of(NIBBLES);
    sums[..ROWS].fill(Default::default());
    for (weights, inputs) in tile.chunks_exact(bits.block_bytes()).zip(rows.as_chunks::<ROWS>().0) {
        // SAFETY: all offsets are constants within one block of weights or one row of sums.
        unsafe {
            let mut dots = [[vdupq_n_s32(0); 4]; ROWS];
            // Spelled out, because the compiler does not unroll a loop of this size.
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    let at = if NIBBLES { $step % 4 } else { $step } * STEP_BYTES;
                    let levels = [0, 16, 32, 48].map(|quarter| {
                        let bytes = vld1q_u8(weights.as_ptr().add(at + quarter));
                        match (NIBBLES, $step) {
                            // Both operands are signed here, and this takes the offset off.
                            (false, _) => veorq_u8(bytes, vdupq_n_u8(WEIGHT_OFFSET as u8)),
                            (true, ..4) => vandq_u8(bytes, vdupq_n_u8(15)),
                            (true, _) => vshrq_n_u8::<4>(bytes),
                        }
                    });
                    for (dots, input) in dots.iter_mut().zip(inputs) {
                        let four = vdupq_n_s32(input.four($step));
                        for (dot, levels) in dots.iter_mut().zip(levels) {
                            *dot = add_products(*dot, levels, four);
                        }
                    }
                )*};
            }
            steps!(0 1 2 3 4 5 6 7);
            for quarter in 0..4 {
                let floats = |at: usize| widen(weights.as_ptr().add(at + 8 * quarter));
                let scales = floats(bits.scales_at());
                for ((sums, dots), input) in sums.iter_mut().zip(&dots).zip(inputs) {
                    let at = sums.as_mut_ptr().add(4 * quarter);
                    let mut total =
                        vfmaq_f32(vld1q_f32(at), vcvtq_f32_s32(dots[quarter]), vmulq_n_f32(scales, input.scale));
                    if NIBBLES {
                        total = vfmaq_n_f32(total, floats(bits.offsets_at()), input.sum);
                    }
                    vst1q_f32(at, total);
                }
            }
        }
    }
}

/// # Safety
/// The slices must be as long as `Isa::accumulate` checks.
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

unsafe fn accumulate_rows<const ROWS: usize>(factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
    const QUARTERS: [usize; 4] = [0, 4, 8, 12];
    unsafe {
        let mut totals: [_; ROWS] =
            std::array::from_fn(|row| QUARTERS.map(|at| vld1q_f32(sums.as_ptr().add(row * sums_stride + at))));
        for column in 0..factors.width {
            let entries = QUARTERS.map(|at| widen(table.as_ptr().add(column * STRIP + at).cast()));
            for (row, totals) in totals.iter_mut().enumerate() {
                let factor = *factors.data.get_unchecked(row * factors.stride + column);
                for (total, entries) in totals.iter_mut().zip(entries) {
                    *total = vfmaq_n_f32(*total, entries, factor);
                }
            }
        }
        for (row, totals) in totals.into_iter().enumerate() {
            for (at, total) in QUARTERS.into_iter().zip(totals) {
                vst1q_f32(sums.as_mut_ptr().add(row * sums_stride + at), total);
            }
        }
    }
}
