//! Our CPU kernels as candle operations.

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Layout, Result, Shape, bail};
use memmap2::Mmap;
use std::sync::Arc;
use throwline_kernels::{Bits, Isa, Tiles, combine_rows};

/// A weight matrix inside a model's memory. As an operation it maps `x` to `x` × its transpose.
#[derive(Clone)]
pub struct TiledMatrix {
    pub memory: Arc<Mmap>,
    pub offset: usize,
    pub bits: Bits,
    pub rows: usize,
    pub columns: usize,
    pub isa: Isa,
}

impl TiledMatrix {
    pub fn tiles(&self) -> Tiles<'_> {
        Tiles { bytes: &self.memory[self.offset..], bits: self.bits, rows: self.rows, columns: self.columns }
    }
}

impl CustomOp1 for TiledMatrix {
    fn name(&self) -> &'static str {
        "tiled-matmul"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (rows, columns) = layout.shape().dims2()?;
        if columns != self.columns {
            bail!("{} needs rows of {}, not {columns}", self.name(), self.columns);
        }
        let product = self.tiles().multiply(self.isa, contiguous(storage, layout)?);
        Ok((CpuStorage::F32(product), (rows, self.rows).into()))
    }
}

/// Combines each row of its first tensor with the second's, which may have just one.
///
/// candle's own arithmetic spins at a barrier for every core, which stalls while JVMs use them too.
pub struct Pairwise<F>(pub Isa, pub F);

impl<F: Fn(f32, f32) -> f32 + Sync> CustomOp2 for Pairwise<F> {
    fn name(&self) -> &'static str {
        "pairwise"
    }

    fn cpu_fwd(
        &self,
        left: &CpuStorage,
        left_layout: &Layout,
        right: &CpuStorage,
        right_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (rows, width) = left_layout.shape().dims2()?;
        let (left, right) = (contiguous(left, left_layout)?, contiguous(right, right_layout)?);
        if ![width, rows * width].contains(&right.len()) {
            bail!("cannot combine {left_layout:?} with {right_layout:?}");
        }
        Ok((CpuStorage::F32(combine_rows(self.0, left, right, width, &self.1)), left_layout.shape().clone()))
    }
}

fn contiguous<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("the kernels need contiguous tensors, not {layout:?}"),
    }
}
