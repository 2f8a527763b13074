//! Picks each kernel's version for the CPU, at run time.

use crate::inputs::InputBlock;
#[cfg(target_arch = "aarch64")]
use crate::neon;
use crate::portable;
use crate::tiles::{Bits, TILE_ROWS};
#[cfg(target_arch = "x86_64")]
use crate::{avx2, avx512};
use half::f16;

/// The most rows of factors that [`Isa::accumulate`] takes.
pub const GROUP: usize = 4;
/// The width of the tables that [`Isa::accumulate`] reads.
pub const STRIP: usize = 16;

/// The products of a tile with each row of a group.
pub(crate) type Sums = [[f32; TILE_ROWS]; 8];

/// The instruction set that the kernels use. Holding a value is proof that the CPU can run it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

/// Rows of `width` numbers that start every `stride` elements of `data`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub data: &'a [f32],
    pub stride: usize,
    pub rows: usize,
    pub width: usize,
}

/// One of several passes over a tile, each with another group of rows.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Pass {
    pub number: usize,
    pub of: usize,
}

impl Isa {
    pub const PORTABLE: Self = Self(Level::Portable);

    /// All that this CPU can run, the fastest last.
    pub fn available() -> Vec<Self> {
        let levels = [
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, avx2::is_supported()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, avx2::is_supported() && avx512::is_supported()),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, neon::is_supported()),
        ];
        levels
            .into_iter()
            .filter_map(|(level, is_supported)| if is_supported { Some(Self(level)) } else { None })
            .collect()
    }

    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "plain",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "AVX-512 VNNI",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "NEON",
        }
    }

    /// How many rows of activations one pass over a tile multiplies.
    pub fn rows_per_pass(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => 8,
            _ => 4,
        }
    }

    /// Adds `factors` × `table` to `sums`, whose rows start every `sums_stride` elements.
    /// `table` has a row of [`STRIP`] numbers for each column of `factors`.
    pub fn accumulate(self, factors: Strided, table: &[f16], sums: &mut [f32], sums_stride: usize) {
        assert!((1..=GROUP).contains(&factors.rows));
        assert!(factors.data.len() >= (factors.rows - 1) * factors.stride + factors.width);
        assert!(table.len() >= factors.width * STRIP);
        assert!(sums.len() >= (factors.rows - 1) * sums_stride + STRIP);
        // SAFETY: the CPU has the instructions, and the bounds were checked above.
        match self.0 {
            Level::Portable => portable::accumulate(factors, table, sums, sums_stride),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::accumulate(factors, table, sums, sums_stride) },
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::accumulate(factors, table, sums, sums_stride) },
        }
    }

    pub(crate) fn quantise<'a>(self, row: &[f32], blocks: impl Iterator<Item = &'a mut InputBlock>) {
        match self.0 {
            // SAFETY: the CPU has the instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::quantise(row, blocks) },
            _ => portable::quantise(row, blocks),
        }
    }

    /// The products of a tile with up to [`Self::rows_per_pass`] rows, whose blocks alternate.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(crate) fn multiply_tile(self, bits: Bits, tile: &[u8], rows: &[InputBlock], pass: Pass, sums: &mut Sums) {
        // SAFETY: the CPU has the instructions.
        match self.0 {
            Level::Portable => portable::multiply_tile(bits, tile, rows, sums),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::multiply_tile(bits, tile, rows, pass, sums) },
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::multiply_tile(bits, tile, rows, pass, sums) },
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::multiply_tile(bits, tile, rows, sums) },
        }
    }

    /// Runs `work`, letting the compiler vectorise what it inlines.
    #[inline(always)]
    pub(crate) fn vectorised(self, work: impl FnOnce()) {
        match self.0 {
            // SAFETY: the CPU has the instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::run(work) },
            _ => work(),
        }
    }
}
