//! A weight matrix in the form that its backend multiplies.

use crate::backend::Backend;
use crate::ops::TiledMatrix;
use candle_core::quantized::QMatMul;
use candle_core::{Device, Module, Result, Tensor};
use memmap2::{Mmap, MmapMut};
use std::io::{self, Read};
use std::sync::Arc;
use throwline_kernels::{Bits, Isa, encode_tiles};

#[derive(Clone)]
pub enum Matrix {
    Tiled(TiledMatrix),
    Candle(QMatMul),
}

impl Matrix {
    /// From floats, quantised only for our kernels.
    pub fn from_floats(weights: &Tensor, backend: &Backend) -> Result<Self> {
        let (rows, columns) = weights.dims2()?;
        match backend {
            Backend::Kernels(isa) => {
                Self::from_tiles(&encode_tiles(&weights.flatten_all()?.to_vec1()?, columns), rows, columns, *isa)
            }
            _ => Self::dense(weights, backend),
        }
    }

    pub fn from_tiles(bytes: &[u8], rows: usize, columns: usize, isa: Isa) -> Result<Self> {
        let memory = Arc::new(read_into_memory(bytes, bytes.len())?);
        Ok(Self::Tiled(TiledMatrix { memory, offset: 0, bits: Bits::Eight, rows, columns, isa }))
    }

    pub fn dense(weights: &Tensor, backend: &Backend) -> Result<Self> {
        // Converted first, because an older GPU cannot read bf16.
        Ok(Self::Candle(QMatMul::Tensor(weights.to_dtype(backend.dtype())?.to_device(backend.device())?)))
    }

    /// `x` times this matrix's transpose.
    pub fn multiply(&self, x: &Tensor) -> Result<Tensor> {
        match self {
            Self::Tiled(matrix) => x.apply_op1_no_bwd(matrix),
            Self::Candle(matrix) => matrix.forward(x),
        }
    }

    pub fn rows(&self, rows: &[u32]) -> Result<Tensor> {
        match self {
            Self::Tiled(matrix) => {
                let values = rows.iter().flat_map(|&row| matrix.tiles().row(row as usize)).collect();
                Tensor::from_vec(values, (rows.len(), matrix.columns), &Device::Cpu)
            }
            Self::Candle(matrix) => matrix.embedding(&Tensor::new(rows, &Device::Cpu)?),
        }
    }
}

/// A copy rather than a mapping of a file, because only a copy gets huge pages, and each
/// generated token reads all of it.
pub fn read_into_memory(mut source: impl Read, length: usize) -> io::Result<Mmap> {
    let mut memory = MmapMut::map_anon(length)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    source.read_exact(&mut memory)?;
    memory.make_read_only()
}
