//! From a model's files to matrices in memory.

mod checkpoint;
mod quantised;

pub use checkpoint::{Checkpoint, Stored, damaged};

use crate::config::Config;
use crate::failed;
use crate::kernels::TiledMatrix;
use crate::network::Backend;
use crate::source::ModelSource;
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QMatMul};
use candle_core::{Device, Module, Tensor};
use memmap2::{Mmap, MmapMut};
use quantised::{Encoding, FORMAT_VERSION};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;

const QUANTISED_FILE: &str = "weights.bin";

#[derive(Clone)]
pub enum Matrix {
    Tiled(TiledMatrix),
    Candle(QMatMul),
}

impl Matrix {
    /// `x` times this matrix's transpose.
    pub fn multiply(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Tiled(matrix) => x.apply_op1_no_bwd(matrix),
            Self::Candle(matrix) => matrix.forward(x),
        }
    }

    pub fn rows(&self, rows: &[u32]) -> candle_core::Result<Tensor> {
        match self {
            Self::Tiled(matrix) => {
                let values = rows.iter().flat_map(|&row| matrix.row(row as usize)).collect();
                Tensor::from_vec(values, (rows.len(), matrix.columns), &Device::Cpu)
            }
            Self::Candle(matrix) => matrix.embedding(&Tensor::new(rows, &Device::Cpu)?),
        }
    }
}

#[derive(Default)]
pub struct Weights {
    matrices: HashMap<String, Matrix>,
    vectors: HashMap<String, Tensor>,
}

impl Weights {
    /// Downloads and quantises the model unless the cache has it, then reads it into memory.
    pub fn load(source: &ModelSource, backend: &Backend, progress: &dyn Progress) -> Result<Self> {
        let (config, encoding) = (source.config(), encoding_for(backend));
        if let Some(checkpoint) = source.gguf_checkpoint().filter(|file| runs_as_it_is(file, encoding)) {
            return Self::read(config, checkpoint, backend.device(), None, progress);
        }
        let name = format!("model-{}-v{FORMAT_VERSION}-{}", encoding.name(), source.fingerprint()?);
        // Downloading under the cache's lock makes a second run wait instead of downloading too.
        let folder = cache::folder(&name, |staging| {
            encoding.write(config, &source.checkpoint(progress)?, &staging.join(QUANTISED_FILE), progress)
        })?;
        Self::read_quantised(config, &folder.join(QUANTISED_FILE), backend, progress)
    }

    /// As [`Self::load`], but always converts, into `scratch` instead of the user's cache.
    #[cfg(test)]
    pub fn convert(source: &ModelSource, backend: &Backend, scratch: &Path) -> Result<Self> {
        let (path, progress) = (scratch.join(QUANTISED_FILE), &throwline_core::progress::Silent);
        encoding_for(backend).write(source.config(), &source.checkpoint(progress)?, &path, progress)?;
        Self::read_quantised(source.config(), &path, backend, progress)
    }

    fn read_quantised(config: &Config, path: &Path, backend: &Backend, progress: &dyn Progress) -> Result<Self> {
        let checkpoint = encoding_for(backend).index(config, path)?;
        let &Backend::Kernels(isa) = backend else {
            return Self::read(config, &checkpoint, backend.device(), None, progress);
        };
        progress.start("Reading the weights", None, Unit::Items);
        let memory = Arc::new(read_into_memory(path).map_err(|cause| Error::io("load", path, &cause))?);
        let tiled = |stored: &Stored| {
            let (rows, columns) = (stored.rows(), stored.columns());
            TiledMatrix { memory: Arc::clone(&memory), offset: stored.offset as usize, rows, columns, isa }
        };
        Self::read(config, &checkpoint, &Device::Cpu, Some(&tiled), progress)
    }

    fn read(
        config: &Config,
        checkpoint: &Checkpoint,
        device: &Device,
        tiled: Option<&dyn Fn(&Stored) -> TiledMatrix>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let specs = config.tensors();
        progress.start("Loading the model", Some(specs.len() as u64), Unit::Items);
        let mut weights = Self::default();
        for spec in specs {
            let stored = checkpoint.get(&spec)?;
            if spec.dims.len() == 1 {
                weights.vectors.insert(spec.name, Tensor::new(stored.read_floats(0..1)?, device).map_err(failed)?);
            } else if let Some(tiled) = tiled {
                weights.matrices.insert(spec.name, Matrix::Tiled(tiled(stored)));
            } else {
                let tensor = qtensor_from_ggml(stored.dtype, &stored.read(0..stored.rows())?, spec.dims, device);
                let matrix = tensor.and_then(QMatMul::from_qtensor).map_err(failed)?;
                weights.matrices.insert(spec.name, Matrix::Candle(matrix));
            }
            progress.advance(1);
        }
        progress.finish();
        Ok(weights)
    }

    pub fn matrix(&self, name: &str) -> candle_core::Result<Matrix> {
        self.matrices.get(name).cloned().ok_or_else(|| candle_core::Error::msg(format!("no matrix {name}")))
    }

    pub fn vector(&self, name: &str) -> candle_core::Result<Tensor> {
        self.vectors.get(name).cloned().ok_or_else(|| candle_core::Error::msg(format!("no vector {name}")))
    }
}

fn encoding_for(backend: &Backend) -> Encoding {
    match backend {
        Backend::Kernels(_) => Encoding::Tiles,
        Backend::Candle(_) => Encoding::Q8,
    }
}

/// Whoever chose fewer than 8 bits wants the memory that they save, so such a file is not widened.
fn runs_as_it_is(checkpoint: &Checkpoint, encoding: Encoding) -> bool {
    checkpoint.0.values().any(|stored| match stored.dtype {
        GgmlDType::F32 | GgmlDType::F16 | GgmlDType::BF16 => false,
        GgmlDType::Q8_0 => encoding == Encoding::Q8,
        _ => true,
    })
}

/// A copy rather than a mapping of the file, because only a copy gets huge pages, and each
/// generated token reads all of it.
fn read_into_memory(path: &Path) -> io::Result<Mmap> {
    let mut file = File::open(path)?;
    let mut memory = MmapMut::map_anon(file.metadata()?.len() as usize)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    file.read_exact(&mut memory)?;
    memory.make_read_only()
}
