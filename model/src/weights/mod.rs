//! From a model's files to matrices in memory.

mod checkpoint;
mod matrix;
mod nibbles;
mod quantised;
mod seeded;

pub use checkpoint::{Checkpoint, Stored, damaged};
pub use matrix::Matrix;
#[cfg(test)]
pub use seeded::noise;

use crate::backend::Backend;
use crate::config::{Config, TensorSpec};
use crate::failed;
use crate::ops::TiledMatrix;
use crate::source::{Adapter, ModelSource};
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QMatMul};
use candle_core::{DType, Device, Tensor};
use quantised::{Encoding, FORMAT_VERSION, bits_of};
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_kernels::BLOCK;

const QUANTISED_FILE: &str = "weights.bin";

#[derive(Default)]
pub struct Weights {
    matrices: HashMap<String, Matrix>,
    vectors: HashMap<String, Tensor>,
    /// By the name of the module that each pair adds to.
    adapters: HashMap<String, [Matrix; 2]>,
}

impl Weights {
    /// Downloads and quantises the model unless the cache has it, then reads it into memory.
    pub fn load(source: &ModelSource, backend: &Backend, progress: &dyn Progress) -> Result<Self> {
        Self::load_through(source, backend, progress, |encoding, write| {
            let name = format!("model-{}-v{FORMAT_VERSION}-{}", encoding.name(), source.fingerprint()?);
            // Downloading under the cache's lock makes a second run wait instead of downloading too.
            cache::folder(&name, write)
        })
    }

    /// As [`Self::load`], but with `scratch` in place of the user's cache.
    #[cfg(test)]
    pub fn convert(source: &ModelSource, backend: &Backend, scratch: &Path) -> Result<Self> {
        let progress = &throwline_core::progress::Silent;
        Self::load_through(source, backend, progress, |_, write| write(scratch).map(|()| scratch.to_owned()))
    }

    fn load_through(
        source: &ModelSource,
        backend: &Backend,
        progress: &dyn Progress,
        cached: impl FnOnce(Encoding, &dyn Fn(&Path) -> Result<()>) -> Result<std::path::PathBuf>,
    ) -> Result<Self> {
        let (config, gguf) = (source.config(), source.gguf_checkpoint());
        let checkpoint = match Encoding::needed(backend, gguf) {
            None => source.checkpoint(progress)?,
            Some(encoding) => {
                let write = |folder: &Path| {
                    encoding.write(config, &source.checkpoint(progress)?, &folder.join(QUANTISED_FILE), progress)
                };
                encoding.index(config, gguf, &cached(encoding, &write)?.join(QUANTISED_FILE))?
            }
        };
        let mut weights = Self::read(config, &checkpoint, backend, progress)?;
        source.adapter().map_or(Ok(()), |adapter| weights.adapt(adapter, backend)).map_err(failed)?;
        Ok(weights)
    }

    fn read(config: &Config, checkpoint: &Checkpoint, backend: &Backend, progress: &dyn Progress) -> Result<Self> {
        let specs = config.tensors();
        progress.start("Loading the model", Some(specs.len() as u64), Unit::Items);
        let (mut weights, mut tiles) = (Self::default(), None);
        for spec in specs {
            let stored = checkpoint.get(&spec)?;
            let (rows, columns) = (stored.rows(), stored.columns());
            let matrix = match backend {
                _ if spec.dims.len() == 1 => {
                    let vector = Tensor::new(stored.read_floats(0..1)?, backend.device());
                    weights
                        .vectors
                        .insert(spec.name, vector.and_then(|v| v.to_dtype(backend.dtype())).map_err(failed)?);
                    progress.advance(1);
                    continue;
                }
                Backend::Kernels(isa) => {
                    let memory = match &tiles {
                        Some(memory) => Arc::clone(memory),
                        None => Arc::clone(tiles.insert(read_whole(&stored.file)?)),
                    };
                    let (offset, bits) = (stored.offset as usize, bits_of(stored.dtype));
                    Ok(Matrix::Tiled(TiledMatrix { memory, offset, bits, rows, columns, isa: *isa }))
                }
                Backend::Quantised(device) => {
                    qtensor_from_ggml(stored.dtype, &stored.read(0..rows)?, spec.dims, device)
                        .and_then(QMatMul::from_qtensor)
                        .map(Matrix::Candle)
                }
                Backend::Dense(..) => Matrix::dense(&unquantised(stored)?, backend),
            };
            weights.matrices.insert(spec.name, matrix.map_err(failed)?);
            progress.advance(1);
        }
        progress.finish();
        Ok(weights)
    }

    /// The pairs stay apart from the base: merged into quantised weights, most of them would be rounded away.
    fn adapt(&mut self, adapter: &Adapter, backend: &Backend) -> candle_core::Result<()> {
        for (module, [down, up]) in adapter.pairs() {
            let padding = down.dim(0)?.next_multiple_of(BLOCK) - down.dim(0)?;
            let (down, up) = (down.pad_with_zeros(0, 0, padding)?, up.pad_with_zeros(1, 0, padding)?);
            let pair = [Matrix::from_floats(&down, backend)?, Matrix::from_floats(&up, backend)?];
            self.adapters.insert(module.clone(), pair);
        }
        Ok(())
    }

    pub fn matrix(&self, name: &str) -> candle_core::Result<Matrix> {
        self.matrices.get(name).cloned().ok_or_else(|| candle_core::Error::msg(format!("no matrix {name}")))
    }

    pub fn vector(&self, name: &str) -> candle_core::Result<Tensor> {
        self.vectors.get(name).cloned().ok_or_else(|| candle_core::Error::msg(format!("no vector {name}")))
    }

    pub fn adapter(&self, module: &str) -> Option<[Matrix; 2]> {
        self.adapters.get(module).cloned()
    }
}

/// What [`Weights::load`] would hold in memory.
pub fn weight_bytes(config: &Config, gguf: Option<&Checkpoint>, backend: &Backend) -> f64 {
    let per_weight = |spec: &TensorSpec| {
        let stored = gguf.and_then(|file| file.0.get(&spec.name)).map(|stored| stored.dtype);
        match (Encoding::needed(backend, gguf), backend, stored) {
            (Some(encoding), ..) => encoding.bytes_per_weight(stored),
            (None, Backend::Quantised(_), Some(dtype)) if dtype.block_size() > 1 => {
                dtype.type_size() as f64 / dtype.block_size() as f64
            }
            _ => backend.dtype().size_in_bytes() as f64,
        }
    };
    config.tensors().iter().map(|spec| spec.dims.iter().map(|&n| n as f64).product::<f64>() * per_weight(spec)).sum()
}

fn read_whole(path: &Path) -> Result<Arc<memmap2::Mmap>> {
    let read = || matrix::read_into_memory(File::open(path)?, path.metadata()?.len() as usize);
    read().map(Arc::new).map_err(|cause| Error::io("load", path, &cause))
}

fn unquantised(stored: &Stored) -> Result<Tensor> {
    let (all, dims) = (0..stored.rows(), stored.dims.as_slice());
    match stored.dtype {
        GgmlDType::F16 => Tensor::from_raw_buffer(&stored.read(all)?, DType::F16, dims, &Device::Cpu),
        GgmlDType::BF16 => Tensor::from_raw_buffer(&stored.read(all)?, DType::BF16, dims, &Device::Cpu),
        _ => Tensor::from_vec(stored.read_floats(all)?, dims, &Device::Cpu),
    }
    .map_err(failed)
}
