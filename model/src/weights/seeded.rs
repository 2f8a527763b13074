//! Random weights of any shape, to measure and check a device without a download.

use super::{Matrix, Weights};
use crate::backend::Backend;
use crate::config::{Config, TensorSpec};
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{Device, Result, Tensor};
use std::collections::BTreeMap;
use throwline_kernels::encode_tiles;

/// Bell-shaped, with a standard deviation of a half.
pub fn noise(seed: u64, count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32() + random.f32() + random.f32() - 1.5).collect()
}

impl Weights {
    /// Every layer has the same numbers, which saves making them, but in memory of its own.
    pub fn seeded(config: &Config, backend: &Backend) -> Result<Self> {
        let mut alike: BTreeMap<String, Vec<TensorSpec>> = BTreeMap::new();
        for spec in config.tensors() {
            alike.entry(spec.name.replace(|letter: char| letter.is_ascii_digit(), "")).or_default().push(spec);
        }
        let mut weights = Self::default();
        for (seed, specs) in (0..).zip(alike.into_values()) {
            let TensorSpec { name, dims } = &specs[0];
            let numbers = Tensor::from_vec(noise(seed, dims.iter().product()), dims.as_slice(), &Device::Cpu)?;
            let &[_, columns] = dims.as_slice() else {
                let vector = numbers.affine(0.2, 1.0)?.to_dtype(backend.dtype())?.to_device(backend.device())?;
                weights.vectors.extend(specs.into_iter().map(|spec| (spec.name, vector.clone())));
                continue;
            };
            // A real model's logits leave the sampler few tokens to weigh, and so do these.
            let gain = if name.starts_with("lm_head") { 10.0 } else { 1.0 };
            let copy = copier(numbers.affine(gain / (columns as f64).sqrt(), 0.0)?, backend)?;
            for spec in specs {
                weights.matrices.insert(spec.name, copy()?);
            }
        }
        Ok(weights)
    }
}

fn copier(numbers: Tensor, backend: &Backend) -> Result<Box<dyn Fn() -> Result<Matrix> + '_>> {
    let (rows, columns) = numbers.dims2()?;
    Ok(match backend {
        Backend::Kernels(isa) => {
            let bytes = encode_tiles(&numbers.flatten_all()?.to_vec1()?, columns);
            Box::new(move || Matrix::from_tiles(&bytes, rows, columns, *isa))
        }
        Backend::Quantised(device) => {
            let bytes = QTensor::quantize(&numbers, GgmlDType::Q8_0)?.data()?.into_owned();
            Box::new(move || {
                let tensor = qtensor_from_ggml(GgmlDType::Q8_0, &bytes, vec![rows, columns], device)?;
                QMatMul::from_qtensor(tensor).map(Matrix::Candle)
            })
        }
        Backend::Dense(_, dtype) => {
            let numbers = numbers.to_dtype(*dtype)?;
            Box::new(move || Matrix::dense(&numbers.copy()?, backend))
        }
    })
}
