//! CPU kernels for what candle's are too slow at: quantised matrix products over a few rows,
//! attention over an f16 cache, and exponentials.
//!
//! Every kernel gives a row the same bits whichever rows share its batch. That is why reusing a
//! prompt's prefix, or decoding samples together, cannot change a reply.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod elementwise;
mod portable;
mod tiles;

pub use elementwise::{Pairwise, softmax, swiglu};
pub use tiles::{BLOCK, TILE_ROWS, TiledMatrix, encode_tiles, tiled_bytes};

use candle_core::{CpuStorage, Layout};
use half::f16;

/// The most rows of activations that one call of an inner kernel takes.
pub const GROUP: usize = 4;
/// The width of the tables that [`Isa::accumulate`] reads.
pub const STRIP: usize = 16;

/// The instruction set that the kernels use. Only [`Isa::best`] turns vectors on, so holding a
/// value is proof that the CPU can run it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Isa {
    avx2: bool,
}

/// Rows of `width` numbers that start every `stride` elements of `data`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub data: &'a [f32],
    pub stride: usize,
    pub rows: usize,
    pub width: usize,
}

impl Isa {
    pub const PORTABLE: Self = Self { avx2: false };

    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c") {
            return Self { avx2: true };
        }
        Self::PORTABLE
    }

    pub fn has_vectors(self) -> bool {
        self.avx2
    }

    /// Adds `factors` × `table` to `sums`, whose rows start every `sums_stride` elements.
    /// `table` has a row of [`STRIP`] numbers for each column of `factors`.
    pub fn accumulate(self, factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
        assert!((1..=GROUP).contains(&factors.rows));
        assert!(factors.data.len() >= (factors.rows - 1) * factors.stride + factors.width);
        assert!(table.len() >= factors.width * STRIP);
        assert!(sums.len() >= (factors.rows - 1) * sums_stride + STRIP);
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the CPU has the instructions, and the bounds were checked above.
            return unsafe { avx2::accumulate(factors, table, sums, sums_stride) };
        }
        portable::accumulate(factors, table, sums, sums_stride)
    }

    /// Runs `work`, letting the compiler vectorise what it inlines.
    #[inline(always)]
    fn vectorised(self, work: impl FnOnce()) {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the CPU has the instructions.
            return unsafe { avx2::run(work) };
        }
        work()
    }
}

fn contiguous<'a>(storage: &'a CpuStorage, layout: &Layout) -> candle_core::Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => candle_core::bail!("the kernels need contiguous tensors, not {layout:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn vector_and_portable_accumulation_agree() {
        let table: Vec<f16> = noise(1, 37 * STRIP).into_iter().map(f16::from_f32).collect();
        let data = noise(2, GROUP * 40);
        for rows in 1..=GROUP {
            let [best, portable] = [Isa::best(), Isa::PORTABLE].map(|isa| {
                let mut sums = noise(3, GROUP * 20);
                isa.accumulate(Strided { data: &data, stride: 40, rows, width: 37 }, &table, &mut sums, 20);
                sums
            });
            assert_close(&best, &portable, 1e-6);
        }
    }
}
