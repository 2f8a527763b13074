//! Whether a model fits, known before a weight is downloaded.

use crate::backend::Backend;
use crate::config::Config;
use crate::weights::{Checkpoint, weight_bytes};
use candle_core::Device;
use sysinfo::{ProcessesToUpdate, System};
use throwline_core::{Error, Result};

/// A prompt and a batch of replies, with the default options.
const CACHED_TOKENS: f64 = 2304.0;

/// In bytes, as floats because a configuration's sizes can overflow an integer.
#[derive(Debug, Clone, Copy)]
pub struct Need {
    pub weights: f64,
    pub cache: f64,
}

impl Need {
    pub fn of(config: &Config, gguf: Option<&Checkpoint>, backend: &Backend) -> Self {
        let number = if matches!(backend, Backend::Kernels(_)) { 2 } else { backend.dtype().size_in_bytes() };
        let per_token = (2 * config.layers * config.kv_heads * config.head_size * number) as f64;
        Self { weights: weight_bytes(config, gguf, backend), cache: per_token * CACHED_TOKENS }
    }

    pub fn total(self) -> f64 {
        self.weights + self.cache
    }
}

/// The first of `backends` with which the model called `name` fits.
pub fn first_fitting(
    name: &str,
    config: &Config,
    gguf: Option<&Checkpoint>,
    backends: Vec<Backend>,
    available: impl Fn(&Device) -> Option<u64>,
) -> Result<Backend> {
    let mut shortfall = String::new();
    for backend in backends {
        let need = Need::of(config, gguf, &backend);
        let Some(free) = available(backend.device()).filter(|free| need.total() > *free as f64) else {
            return Ok(backend);
        };
        let [total, weights, cache, free] = [need.total(), need.weights, need.cache, free as f64].map(|b| b / 1e9);
        shortfall = format!(
            "{}, it needs {total:.1} GB ({weights:.1} for weights and {cache:.1} for its cache), and {free:.1} GB are free",
            backend.describe()
        );
    }
    Err(Error::Environment(format!(
        "the model {name} does not fit in memory: {shortfall}; \
         give --model a smaller model, a GGUF file with fewer bits, or a server's URL"
    )))
}

/// The bytes that a model could take on `device`, if the system tells.
pub fn available(device: &Device) -> Option<u64> {
    #[cfg(feature = "cuda")]
    if let Device::Cuda(gpu) = device {
        return gpu.cuda_stream().context().mem_get_info().ok().map(|(free, _)| free as u64);
    }
    let mut system = System::new();
    system.refresh_memory();
    // Other systems compress or page out what is idle, so what they call available says little.
    let free = if cfg!(target_os = "linux") { system.available_memory() } else { system.total_memory() };
    let in_container = system.cgroup_limits().map_or(free, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(free.min(in_container)).filter(|free| *free > 0 && !device.is_cuda())
}

/// The bytes that this process holds in main memory.
pub fn resident() -> Option<u64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    system.process(own).map(sysinfo::Process::memory)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::code_llama_7b;
    use candle_core::DType;

    #[test]
    fn the_first_backend_that_fits_is_taken_and_a_refusal_has_the_numbers() {
        let choose = |gigabytes: u64| {
            let backends = vec![Backend::Dense(Device::Cpu, DType::F16), Backend::Quantised(Device::Cpu)];
            first_fitting("7B", &code_llama_7b(32).unwrap(), None, backends, |_| Some(gigabytes * 1_000_000_000))
        };
        assert!(matches!(choose(16), Ok(Backend::Dense(..))));
        assert!(matches!(choose(12), Ok(Backend::Quantised(_))));
        let refusal = choose(8).unwrap_err().to_string();
        assert!(refusal.contains("9.6 GB (7.2 for weights and 2.4 for its cache), and 8.0 GB are free"), "{refusal}");
    }
}
