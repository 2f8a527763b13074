//! Checks a device's arithmetic and measures its speed, with seeded weights and no download.

use crate::backend::{Backend, Hardware};
use crate::config::Config;
use crate::failed;
use crate::local::{Decoder, Order, Work};
use crate::memory::{self, Need};
use crate::network::{Fork, Network};
use crate::text::Vocabulary;
use crate::weights::Weights;
use candle_core::{DType, Device};
use serde::Serialize;
use serde_json::json;
use std::sync::atomic::AtomicBool;
use throwline_core::completer::Sampling;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};

/// The workload, which `scripts/transformers_speed.py` repeats: the throws of one class.
const THROWS: u64 = 3;
const SHARED_TOKENS: usize = 256;
const OWN_TOKENS: usize = 512;
const SAMPLES: usize = 8;
const REPLY_TOKENS: usize = 48;

/// Rounding costs a few hundredths at most. A wrong mask or position costs several tenths.
const MAX_ERROR: f32 = 0.08;

#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    pub schema: u32,
    pub backend: String,
    /// The norm of the difference from the CPU's f32 logits, over the norm of those.
    pub logit_error: f32,
    pub layers: usize,
    /// Tokens per second.
    pub reading: f64,
    pub writing_one: f64,
    pub writing_batch: f64,
    pub samples: usize,
    pub workload_seconds: f64,
    pub planned_bytes: u64,
    /// `None` where the system does not tell.
    pub used_bytes: Option<u64>,
}

impl std::fmt::Display for Measured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { backend, logit_error, layers, reading, writing_one, writing_batch, samples, .. } = self;
        let gigabytes = |bytes: u64| format!("{:.1} GB", bytes as f64 / 1e9);
        writeln!(f, "Code Llama 7B's shape with {layers} layer(s), {backend}")?;
        writeln!(f, "logits    {logit_error:.4} from the CPU's f32 on a small model; at most {MAX_ERROR} passes")?;
        writeln!(f, "reading   {reading:.1} tokens/s")?;
        writeln!(f, "writing   {writing_one:.1} tokens/s for 1 sample, {writing_batch:.1} for {samples}")?;
        writeln!(f, "workload  {:.2} s", self.workload_seconds)?;
        let used = self.used_bytes.map(|used| format!("{} used, ", gigabytes(used))).unwrap_or_default();
        writeln!(f, "memory    {used}{} planned", gigabytes(self.planned_bytes))
    }
}

fn llama(vocabulary: usize, hidden: usize, intermediate: usize, layers: usize, heads: [usize; 2]) -> Result<Config> {
    let json = json!({
        "model_type": "llama", "vocab_size": vocabulary, "hidden_size": hidden, "intermediate_size": intermediate,
        "num_hidden_layers": layers, "num_attention_heads": heads[0], "num_key_value_heads": heads[1],
        "max_position_embeddings": 16384, "rms_norm_eps": 1e-5, "rope_theta": 1e6,
    });
    Config::from_json(&json).map_err(Error::Input)
}

pub(crate) fn code_llama_7b(layers: usize) -> Result<Config> {
    llama(32016, 4096, 11008, layers, [32, 32])
}

/// Measures a model of Code Llama 7B's shape that has `layers` layers, once a small one has agreed with the CPU.
pub fn run(hardware: Hardware, layers: usize, progress: &dyn Progress) -> Result<Measured> {
    let config = code_llama_7b(layers)?;
    let backends = hardware.backends(&[])?;
    let backend = memory::first_fitting("of Code Llama 7B's shape", &config, None, backends, memory::available)?;
    progress.start("Checking the logits", None, Unit::Items);
    let logit_error = logit_error(&backend)?;
    if !(0.0..=MAX_ERROR).contains(&logit_error) {
        return Err(Error::Environment(format!(
            "a model's logits {} differ from the CPU's by {logit_error:.3}, and rounding explains at most {MAX_ERROR}; \
             please report this, and use another --device or --precision",
            backend.describe()
        )));
    }

    progress.start("Making the weights", None, Unit::Items);
    let free_before = memory::available(backend.device());
    let (mut decoder, vocabulary) = (Decoder::new(seeded(&config, &backend)?), Vocabulary::of_size(config.vocabulary));
    let mut ask = |prompt: &[u32], samples: usize, max_new_tokens: usize| {
        let sampling = Sampling { samples, seed: 0, temperature: 0.8, top_p: 0.95, max_new_tokens };
        let is_cancelled = &AtomicBool::new(false);
        let order = Order { prompt, owed: &[], sampling, is_complete: &|_| false, is_cancelled };
        decoder.run(order, &vocabulary, &|_, _| {}).map(|()| std::mem::take(&mut decoder.work))
    };
    // The first passes load a GPU's kernels.
    ask(&tokens(0, 16, &config), SAMPLES, 3)?;
    progress.start("Measuring", Some(THROWS), Unit::Items);
    let prompt = |throw: u64| [tokens(1, SHARED_TOKENS, &config), tokens(2 + throw, OWN_TOKENS, &config)].concat();
    let throws = (0..THROWS).map(|throw| ask(&prompt(throw), SAMPLES, REPLY_TOKENS).inspect(|_| progress.advance(1)));
    let throws: Vec<Work> = throws.collect::<Result<_>>()?;
    let alone = ask(&prompt(THROWS - 1), 1, REPLY_TOKENS)?;
    progress.finish();

    let total = |part: fn(&Work) -> f64| throws.iter().map(part).sum::<f64>();
    let (reading, writing) = (total(|work| work.reading.as_secs_f64()), total(|work| work.writing.as_secs_f64()));
    Ok(Measured {
        schema: 1,
        backend: backend.describe(),
        logit_error,
        layers,
        reading: total(|work| work.tokens_read as f64) / reading,
        writing_one: alone.tokens_written as f64 / alone.writing.as_secs_f64(),
        writing_batch: total(|work| work.tokens_written as f64) / writing,
        samples: SAMPLES,
        workload_seconds: reading + writing,
        planned_bytes: Need::of(&config, None, &backend).total() as u64,
        used_bytes: match backend.device() {
            Device::Cpu => memory::resident(),
            Device::Cuda(_) => free_before.zip(memory::available(backend.device())).map(|(a, b)| a.saturating_sub(b)),
            Device::Metal(_) => None,
        },
    })
}

fn seeded(config: &Config, backend: &Backend) -> Result<Network> {
    Weights::seeded(config, backend).and_then(|weights| Network::new(config, &weights, backend.clone())).map_err(failed)
}

fn tokens(seed: u64, count: usize, config: &Config) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.u32(..config.vocabulary as u32)).collect()
}

/// The worst of a short prompt, a long one, one with a cached prefix, and replies that fork and go back.
fn logit_error(backend: &Backend) -> Result<f32> {
    let config = llama(512, 256, 512, 2, [4, 2])?;
    let logits = |backend: &Backend| -> Result<Vec<Vec<f32>>> {
        let (mut network, tokens) = (seeded(&config, backend)?, |seed, count| tokens(seed, count, &config));
        let reply = |parent, length, count| (Fork { parent, length }, tokens((parent + count) as u64, count));
        let passes = [
            network.read_prompt(&tokens(0, 5)),
            network.extend(&[reply(0, 0, 3), reply(0, 0, 1)]),
            network.extend(&[reply(1, 1, 2), reply(0, 1, 9), reply(0, 3, 1)]),
            network.read_prompt(&tokens(1, 600)),
            network.read_prompt(&[tokens(1, 300), tokens(2, 7)].concat()),
            network.extend(&[reply(0, 0, 1)]),
        ];
        passes.into_iter().collect::<candle_core::Result<_>>().map_err(failed)
    };
    let (actual, expected) = (logits(backend)?, logits(&Backend::Dense(Device::Cpu, DType::F32))?);
    let errors = actual.iter().zip(&expected).map(|(actual, expected)| relative_error(actual, expected));
    Ok(errors.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f32::NAN))
}

pub(crate) fn relative_error(actual: &[f32], expected: &[f32]) -> f32 {
    let error: f32 = actual.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    (error / expected.iter().map(|b| b * b).sum::<f32>()).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cpu_backend_passes_the_check() {
        for backend in crate::testing::backends() {
            let error = logit_error(&backend).unwrap();
            assert!(error < MAX_ERROR / 2.0, "{}: {error}", backend.describe());
        }
    }
}
