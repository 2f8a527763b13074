//! The file of quantised weights in throwline's cache.
//!
//! It has no header: the tensors of `Config::tensors` follow each other, vectors as f32.

use super::checkpoint::{Checkpoint, Stored, damaged};
use crate::config::{Config, TensorSpec};
use crate::kernels::{BLOCK, TILE_ROWS, encode_tiles, tiled_bytes};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};

/// Raise this whenever the bytes of the file change.
pub const FORMAT_VERSION: u32 = 1;

/// How matrices are stored. Both take 8.5 bits a weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// For our kernels.
    Tiles,
    /// For candle's.
    Q8,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tiles => "tiles",
            Self::Q8 => "q8",
        }
    }

    fn bytes(self, spec: &TensorSpec) -> usize {
        match (self, spec.dims.as_slice()) {
            (Self::Tiles, &[rows, columns]) => tiled_bytes(rows, columns),
            (Self::Q8, &[rows, columns]) => rows * columns / BLOCK * GgmlDType::Q8_0.type_size(),
            (_, dims) => dims.iter().product::<usize>() * size_of::<f32>(),
        }
    }

    fn encode(self, weights: Vec<f32>, stored: &Stored) -> Result<Vec<u8>> {
        if !weights.iter().fold(true, |finite, weight| finite & weight.is_finite()) {
            return Err(damaged(&stored.file, "a weight is infinite or not a number"));
        }
        match self {
            _ if stored.dims.len() == 1 => Ok(weights.into_iter().flat_map(f32::to_le_bytes).collect()),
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
        let total = specs.iter().map(|spec| self.bytes(spec) as u64).sum();
        progress.start("Quantising the model", Some(total), Unit::Bytes);
        // A band holds whole heads and whole tiles.
        let band = config.head_size.next_multiple_of(TILE_ROWS);
        for stored in tensors {
            let starts: Vec<usize> = (0..stored.rows()).step_by(band).collect();
            for starts in starts.chunks(BANDS_AT_ONCE) {
                let encode =
                    |&start: &usize| self.encode(stored.read_floats(start..stored.rows().min(start + band))?, stored);
                for bytes in starts.par_iter().map(encode).collect::<Result<Vec<_>>>()? {
                    file.write_all(&bytes).map_err(unwritable)?;
                    progress.advance(bytes.len() as u64);
                }
            }
        }
        progress.finish();
        file.sync_all().map_err(unwritable)
    }

    /// Where each tensor lies in `path`. Tiled matrices are listed as Q8_0 but cannot be decoded as such.
    pub fn index(self, config: &Config, path: &Path) -> Result<Checkpoint> {
        let mut checkpoint = Checkpoint::default();
        let mut offset = 0;
        for spec in config.tensors() {
            let dtype = if spec.dims.len() == 1 { GgmlDType::F32 } else { GgmlDType::Q8_0 };
            let bytes = self.bytes(&spec) as u64;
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
