//! The file of quantised weights in throwline's cache.
//!
//! It has no header: the tensors of `Config::tensors` follow each other, vectors as f32.

use super::checkpoint::{Checkpoint, Stored, damaged};
use super::nibbles;
use crate::backend::Backend;
use crate::config::{Config, TensorSpec};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_kernels::{BLOCK, Bits, TILE_ROWS, encode_nibble_tiles, encode_tiles};

/// Raise this whenever the bytes of the file change.
pub const FORMAT_VERSION: u32 = 1;

/// How matrices are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// For our kernels: in 4 bits what GGUF has in 4, and the rest in 8.
    Tiles,
    /// For candle's.
    Q8,
}

/// The tiles that a matrix stored as `dtype` becomes.
pub fn bits_of(dtype: GgmlDType) -> Bits {
    if nibbles::has_nibbles(dtype) { Bits::Four } else { Bits::Eight }
}

impl Encoding {
    /// `None` if `backend` takes the weights as they are.
    pub fn needed(backend: &Backend, gguf: Option<&Checkpoint>) -> Option<Self> {
        let is_quantised = gguf.is_some_and(|file| file.0.values().any(|stored| stored.dtype.block_size() > 1));
        match backend {
            Backend::Kernels(_) => Some(Self::Tiles),
            Backend::Quantised(_) if !is_quantised => Some(Self::Q8),
            Backend::Quantised(_) | Backend::Dense(..) => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tiles => "tiles",
            Self::Q8 => "q8",
        }
    }

    pub fn bytes_per_weight(self, original: Option<GgmlDType>) -> f64 {
        let tile = TensorSpec { name: String::new(), dims: vec![TILE_ROWS, BLOCK] };
        self.bytes(&tile, original.map_or(Bits::Eight, bits_of)) as f64 / (TILE_ROWS * BLOCK) as f64
    }

    fn bytes(self, spec: &TensorSpec, bits: Bits) -> usize {
        match (self, spec.dims.as_slice()) {
            (Self::Tiles, &[rows, columns]) => bits.matrix_bytes(rows, columns),
            (Self::Q8, &[rows, columns]) => rows * columns / BLOCK * GgmlDType::Q8_0.type_size(),
            (_, dims) => dims.iter().product::<usize>() * size_of::<f32>(),
        }
    }

    fn encode(self, stored: &Stored, rows: Range<usize>) -> Result<Vec<u8>> {
        let weights = stored.read_floats(rows.clone())?;
        if !weights.iter().fold(true, |finite, weight| finite & weight.is_finite()) {
            return Err(damaged(&stored.file, "a weight is infinite or not a number"));
        }
        match self {
            _ if stored.dims.len() == 1 => Ok(weights.into_iter().flat_map(f32::to_le_bytes).collect()),
            Self::Tiles if bits_of(stored.dtype) == Bits::Four => {
                let blocks = nibbles::unpack(stored.dtype, &stored.read(rows)?).unwrap_or_default();
                Ok(encode_nibble_tiles(&blocks, stored.columns()))
            }
            Self::Tiles => Ok(encode_tiles(&weights, stored.columns())),
            Self::Q8 => Tensor::new(weights, &Device::Cpu)
                .and_then(|weights| Ok(QTensor::quantize(&weights, GgmlDType::Q8_0)?.data()?.into_owned()))
                .map_err(crate::failed),
        }
    }

    /// Quantises `checkpoint` into `path`, holding only a few bands of rows at a time.
    pub fn write(self, config: &Config, checkpoint: &Checkpoint, path: &Path, progress: &dyn Progress) -> Result<()> {
        const BANDS_AT_ONCE: usize = 8;
        let specs = config.tensors();
        let tensors: Vec<&Stored> = specs.iter().map(|spec| checkpoint.get(spec)).collect::<Result<_>>()?;
        let unwritable = |cause| {
            let failure = Error::io("write", path, &cause);
            Error::Environment(format!("{failure}; free some space, or set THROWLINE_CACHE to another folder"))
        };
        let mut file = File::create(path).map_err(unwritable)?;
        let total =
            specs.iter().zip(&tensors).map(|(spec, stored)| self.bytes(spec, bits_of(stored.dtype)) as u64).sum();
        progress.start("Quantising the model", Some(total), Unit::Bytes);
        // A band holds whole heads and whole tiles.
        let band = config.head_size.next_multiple_of(TILE_ROWS);
        for stored in tensors {
            let starts: Vec<usize> = (0..stored.rows()).step_by(band).collect();
            for starts in starts.chunks(BANDS_AT_ONCE) {
                let encode = |&start: &usize| self.encode(stored, start..stored.rows().min(start + band));
                for bytes in starts.par_iter().map(encode).collect::<Result<Vec<_>>>()? {
                    file.write_all(&bytes).map_err(unwritable)?;
                    progress.advance(bytes.len() as u64);
                }
            }
        }
        progress.finish();
        file.sync_all().map_err(unwritable)
    }

    /// Where each tensor lies in `path`. Tiles are listed as Q8_0 or Q4_0 but cannot be decoded as such.
    pub fn index(self, config: &Config, gguf: Option<&Checkpoint>, path: &Path) -> Result<Checkpoint> {
        let mut checkpoint = Checkpoint::default();
        let mut offset = 0;
        for spec in config.tensors() {
            let dtype = match gguf.and_then(|file| file.0.get(&spec.name)).map(|stored| bits_of(stored.dtype)) {
                _ if spec.dims.len() == 1 => GgmlDType::F32,
                Some(Bits::Four) => GgmlDType::Q4_0,
                _ => GgmlDType::Q8_0,
            };
            let bytes = self.bytes(&spec, bits_of(dtype)) as u64;
            let stored = Stored { file: path.to_owned(), offset, dtype, dims: spec.dims, interleaved_heads: None };
            checkpoint.0.insert(spec.name, stored);
            offset += bytes;
        }
        if path.metadata().is_ok_and(|file| file.len() == offset) {
            return Ok(checkpoint);
        }
        Err(Error::Environment(format!(
            "the cached model is damaged; delete the folder {} and run again",
            path.parent().unwrap_or(path).display()
        )))
    }
}
