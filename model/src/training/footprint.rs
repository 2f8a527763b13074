//! How much memory training takes, and so how many layers must be computed twice.

use super::layer::PROJECTIONS;
use super::lora::Module;
use super::network::LOGIT_ROWS;
use super::{Numbers, Setup};
use crate::config::Config;
use throwline_core::{Error, Result};

/// Unless the user allows more, because main memory is shared with everything else.
const CPU_BUDGET: f64 = 4e9;

/// In bytes, as floats because a configuration's sizes can overflow an integer.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    layers: usize,
    /// What a layer keeps of each token: its input always, and its tape unless it is recomputed.
    input: f64,
    tape: f64,
    budget: f64,
}

impl Footprint {
    /// Refuses a run that would not fit in `free` bytes even if every layer were recomputed.
    pub fn plan(name: &str, config: &Config, numbers: &Numbers, setup: &Setup, free: Option<u64>) -> Result<Self> {
        // On the CPU: the weights twice, their gradients twice, two moments, the best weights, and a checkpoint.
        let (per_weight, number, adapter_copies, most) = match numbers {
            Numbers::Q8 => (2.0 * 34.0 / 32.0, 4.0, 11.0, CPU_BUDGET),
            Numbers::F32 => (4.0, 4.0, 11.0, CPU_BUDGET),
            Numbers::Candle(_, dtype) => {
                (dtype.size_in_bytes() as f64, dtype.size_in_bytes() as f64, 2.0, f64::INFINITY)
            }
        };
        let [hidden, vocabulary, tokens] = [config.hidden, config.vocabulary, setup.longest].map(|size| size as f64);
        let modules = Module::all_of(config);
        let projections: f64 = modules.iter().map(|module| module.inputs as f64 * module.outputs as f64).sum();
        let weights = (projections + 2.0 * vocabulary * hidden) * per_weight
            + 4.0 * adapter_copies * setup.lora.count(&modules) as f64;
        let attention = 2 * (config.heads + config.kv_heads) * config.head_size;
        let tape =
            number * (attention + config.hidden + 2 * config.intermediate + PROJECTIONS.len() * setup.lora.rank) as f64;
        let input = number * hidden;
        // A backward pass holds about three tapes' worth of its own.
        let least = tokens * (config.layers as f64 * input + 4.0 * tape) + 8.0 * LOGIT_ROWS as f64 * vocabulary;

        let spare = free.map_or(f64::INFINITY, |free| free as f64) - weights - least;
        if spare < 0.0 {
            let [total, weights, least, free] =
                [weights + least, weights, least, weights + least + spare].map(|b| b / 1e9);
            return Err(Error::Environment(format!(
                "training {name} does not fit in memory: {}, it needs {total:.1} GB ({weights:.1} for weights and \
                 {least:.1} for an example of {tokens} tokens), and {free:.1} GB are free; \
                 choose a smaller --model, --rank or --max-tokens",
                numbers.describe()
            )));
        }
        let budget = setup.activation_bytes.map_or((spare / 2.0).min(most), |bytes| bytes as f64);
        Ok(Self { layers: config.layers, input, tape, budget })
    }

    pub fn recomputed_layers(self, tokens: usize) -> usize {
        let per_token = self.budget / tokens as f64 - self.layers as f64 * self.input;
        self.layers.saturating_sub((per_token / self.tape) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::code_llama_7b;
    use crate::training::Lora;
    use candle_core::{DType, Device};

    #[test]
    fn only_long_examples_are_recomputed_and_a_refusal_has_the_numbers() {
        let lora = Lora { rank: 32, alpha: 16.0, dropout: 0.05 };
        let setup = Setup { lora, longest: 4096, activation_bytes: None, threads: None };
        let (config, numbers) = (code_llama_7b(32).unwrap(), Numbers::Candle(Device::Cpu, DType::BF16));
        let plan = |gigabytes: u64| Footprint::plan("7B", &config, &numbers, &setup, Some(gigabytes * 1_000_000_000));
        assert_eq!([512, 4096].map(|tokens| plan(24).unwrap().recomputed_layers(tokens)), [0, 25]);
        assert_eq!(plan(80).unwrap().recomputed_layers(4096), 0);
        let refusal = plan(16).unwrap_err().to_string();
        assert!(
            refusal.contains("16.6 GB (14.1 for weights and 2.5 for an example of 4096 tokens), and 16.0"),
            "{refusal}"
        );
    }
}
