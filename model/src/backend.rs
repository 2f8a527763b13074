//! Which code does a model's arithmetic, and in which numbers.

use crate::DeviceChoice;
use crate::ops::Pairwise;
use candle_core::quantized::GgmlDType;
use candle_core::{DType, Device, Tensor};
use throwline_core::{Error, Result};
use throwline_kernels::{Isa, swiglu};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    /// 16 bits on a GPU that has the memory, unless the file is quantised; else [`Self::Q8`].
    #[default]
    Auto,
    /// 8 bits, or fewer if a GGUF file has fewer.
    Q8,
    F16,
    Bf16,
    F32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Hardware {
    pub device: DeviceChoice,
    pub precision: Precision,
}

#[derive(Debug, Clone)]
pub enum Backend {
    /// Our tiles, on the CPU.
    Kernels(Isa),
    /// GGUF's formats, on candle's kernels.
    Quantised(Device),
    Dense(Device, DType),
}

impl Hardware {
    /// The backends that would do for weights stored as `stored`, the one that needs least memory last.
    pub(crate) fn backends(self, stored: &[GgmlDType]) -> Result<Vec<Backend>> {
        let (device, isa) = (self.device.open()?, Isa::best());
        let is_quantised = stored.iter().any(|dtype| dtype.block_size() > 1);
        // Tiles would more than double what these take.
        let is_tiny = stored.iter().any(|dtype| matches!(dtype, GgmlDType::Q2K | GgmlDType::Q3K));
        let quantised = match &device {
            Device::Cpu if isa != Isa::PORTABLE && !is_tiny => Backend::Kernels(isa),
            device => Backend::Quantised(device.clone()),
        };
        Ok(match self.precision {
            Precision::Auto if !device.is_cpu() && !is_quantised => {
                let dtype = if has_bf16(&device) { DType::BF16 } else { DType::F16 };
                vec![Backend::Dense(device, dtype), quantised]
            }
            Precision::Auto | Precision::Q8 => vec![quantised],
            Precision::F16 => vec![Backend::Dense(device, DType::F16)],
            Precision::Bf16 if has_bf16(&device) => vec![Backend::Dense(device, DType::BF16)],
            Precision::Bf16 => {
                return Err(Error::Input("this device cannot compute in bf16; choose another --precision".into()));
            }
            Precision::F32 => vec![Backend::Dense(device, DType::F32)],
        })
    }
}

/// By trial, because candle claims it for every GPU but builds its kernels only for newer ones.
fn has_bf16(device: &Device) -> bool {
    let trial = || Tensor::ones((2, 2), DType::F32, device)?.to_dtype(DType::BF16)?.silu();
    device.supports_bf16() && trial().and_then(|x| x.matmul(&x)).is_ok()
}

impl Backend {
    pub fn device(&self) -> &Device {
        match self {
            Self::Kernels(_) => &Device::Cpu,
            Self::Quantised(device) | Self::Dense(device, _) => device,
        }
    }

    /// That of the activations.
    pub fn dtype(&self) -> DType {
        match self {
            Self::Kernels(_) | Self::Quantised(_) => DType::F32,
            Self::Dense(_, dtype) => *dtype,
        }
    }

    pub fn describe(&self) -> String {
        let device = match self.device() {
            Device::Cpu => "the CPU",
            Device::Cuda(_) => "CUDA",
            Device::Metal(_) => "Metal",
        };
        match self {
            Self::Kernels(isa) => format!("quantised on {device} with {}", isa.name()),
            Self::Quantised(_) => format!("quantised on {device}"),
            Self::Dense(_, dtype) => format!("in {} on {device}", dtype.as_str()),
        }
    }

    /// About how many rows a forward pass takes in the time that it needs to read the weights.
    pub fn cheap_rows(&self) -> usize {
        match self {
            Self::Kernels(isa) => 2 * isa.rows_per_pass(),
            _ if self.device().is_cpu() => 4,
            _ => 64,
        }
    }

    /// Prompt tokens per forward pass: enough to hide reading the weights, few enough to stay in cache.
    pub fn prompt_chunk(&self) -> usize {
        if self.device().is_cpu() { 64 } else { 256 }
    }

    pub fn add(&self, x: &Tensor, y: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Kernels(isa) => x.apply_op2_no_bwd(y, &Pairwise(*isa, |x, y| x + y)),
            _ => x.broadcast_add(y),
        }
    }

    pub fn swiglu(&self, gate: &Tensor, up: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Kernels(isa) => gate.apply_op2_no_bwd(up, &Pairwise(*isa, swiglu)),
            _ => gate.silu()? * up,
        }
    }
}
