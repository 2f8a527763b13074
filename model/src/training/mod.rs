//! The loss of an example and its gradient for a LoRA adapter. The optimiser is the `finetune` crate's.

mod arithmetic;
mod buffer;
mod export;
mod footprint;
mod layer;
mod lora;
mod merge;
mod network;
mod on_candle;
mod on_kernels;

pub use export::Trained;
pub use lora::Lora;

use crate::backend::Backend;
use crate::weights::Stored;
use crate::{Hardware, ModelSource, Precision, failed, memory};
use arithmetic::Tables;
use candle_core::{DType, Device};
use footprint::Footprint;
use lora::Module;
use network::{Network, Trainable};
use on_candle::OnCandle;
use on_kernels::OnKernels;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

/// A prompt and its answer. Only the answer counts in the loss.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Example {
    pub tokens: Vec<u32>,
    pub answer_start: usize,
}

impl Example {
    pub fn answer(&self) -> &[u32] {
        &self.tokens[self.answer_start..]
    }
}

#[derive(Clone, Copy)]
pub struct Lesson<'a> {
    pub example: &'a Example,
    /// Of each of the answer's tokens in the gradient.
    pub weight: f32,
    pub dropout_seed: u64,
}

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub lora: Lora,
    /// The tokens of the longest example.
    pub longest: usize,
    /// What an example may keep for its backward pass. Layers beyond that are computed twice, with the same result.
    pub activation_bytes: Option<u64>,
    /// All cores, if `None`.
    pub threads: Option<usize>,
}

/// Which code trains, and in which numbers. An adapter's weights and gradients are summed in f32 in all.
#[derive(Debug, Clone)]
pub enum Numbers {
    /// On our kernels, with the frozen products in 8 bits.
    Q8,
    F32,
    Candle(Device, DType),
}

impl Numbers {
    pub fn choose(hardware: Hardware) -> Result<Self> {
        match (hardware.backends(&[])?.swap_remove(0), hardware.precision) {
            (Backend::Kernels(_), _) | (Backend::Quantised(Device::Cpu), Precision::Q8) => Ok(Self::Q8),
            (Backend::Quantised(Device::Cpu) | Backend::Dense(Device::Cpu, DType::F32), _) => Ok(Self::F32),
            (Backend::Dense(device, dtype @ (DType::BF16 | DType::F32)), _) => Ok(Self::Candle(device, dtype)),
            // Gradients would vanish in f16.
            (Backend::Dense(device, _), Precision::Auto) => Ok(Self::Candle(device, DType::F32)),
            _ => Err(Error::Input(
                "training takes --precision q8 or f32 on the CPU, and bf16 or f32 on a GPU; choose one of those".into(),
            )),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Q8 => "in q8 on the CPU".into(),
            Self::F32 => "in f32 on the CPU".into(),
            Self::Candle(device, dtype) => Backend::Dense(device.clone(), *dtype).describe(),
        }
    }
}

/// A model that is loaded for training.
pub struct Learner {
    network: Box<dyn Trainable>,
    /// As the file has it, since an example needs only a few rows.
    embedding: (Stored, Vec<u8>),
    footprint: Footprint,
    longest: usize,
    threads: rayon::ThreadPool,
}

impl Learner {
    /// Refuses a run that would not fit in memory. Downloads nothing.
    pub fn check_fit(source: &ModelSource, numbers: &Numbers, setup: &Setup) -> Result<()> {
        Self::plan(source, numbers, setup).map(drop)
    }

    fn plan(source: &ModelSource, numbers: &Numbers, setup: &Setup) -> Result<Footprint> {
        let free = memory::available(if let Numbers::Candle(device, _) = numbers { device } else { &Device::Cpu });
        Footprint::plan(&source.name(), source.config(), numbers, setup, free)
    }

    /// With an adapter that changes nothing.
    pub fn load(source: &ModelSource, numbers: &Numbers, setup: &Setup, progress: &dyn Progress) -> Result<Self> {
        let (config, lora) = (source.config(), setup.lora);
        let footprint = Self::plan(source, numbers, setup)?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(setup.threads.unwrap_or(0)).build();
        let threads =
            threads.map_err(|cause| Error::Environment(format!("cannot start a thread: {cause}; lower --jobs")))?;

        let checkpoint = source.checkpoint(progress)?;
        let (modules, positions) = (Module::all_of(config), Vec::from_iter(0..setup.longest));
        let tables = Tables {
            rotations: [f64::cos, f64::sin].map(|wave| config.rotations(&positions, wave)),
            masks: lora.masks(setup.longest * modules.iter().map(|module| module.inputs).max().unwrap_or(0)),
        };
        let network = threads.install(|| -> Result<Box<dyn Trainable>> {
            if let Numbers::Candle(device, dtype) = numbers {
                let math = OnCandle::new(config, device.clone(), *dtype, tables).map_err(failed)?;
                return Ok(Box::new(Network::load(math, config, &checkpoint, lora, progress)?));
            }
            let math = OnKernels::new(config, matches!(numbers, Numbers::Q8), tables);
            Ok(Box::new(Network::load(math, config, &checkpoint, lora, progress)?))
        })?;
        let embedding = checkpoint.get(&config.tensors()[0])?.clone();
        let bytes = embedding.read(0..embedding.rows())?;
        let mut learner = Self { network, embedding: (embedding, bytes), footprint, longest: setup.longest, threads };
        learner.set_adapter(&vec![0.0; lora.count(&modules)])?;
        Ok(learner)
    }

    /// The weights that an adapter for `source` starts from.
    pub fn initial_weights(source: &ModelSource, lora: Lora, seed: u64) -> Vec<f32> {
        lora.initial_weights(&Module::all_of(source.config()), seed)
    }

    /// `weights` must be as many as [`Self::initial_weights`] gives.
    pub fn set_adapter(&mut self, weights: &[f32]) -> Result<()> {
        self.network.set_adapter(weights).map_err(failed)
    }

    /// Summed over the answer's tokens, without dropout.
    pub fn loss(&mut self, example: &Example) -> Result<f64> {
        let (embedded, network) = (self.embed(example)?, &mut self.network);
        self.threads.install(move || network.loss(example, &embedded)).map_err(failed)
    }

    /// Adds to the gradients, and gives the loss summed over the answer's tokens.
    pub fn learn(&mut self, lesson: Lesson) -> Result<f64> {
        let (embedded, recomputed) = (self.embed(lesson.example)?, self.recomputed_layers(lesson.example.tokens.len()));
        let network = &mut self.network;
        self.threads.install(|| network.learn(lesson, &embedded, recomputed)).map_err(failed)
    }

    /// Their sum since this was last called, in the order of the weights.
    pub fn take_gradients(&mut self) -> Result<Vec<f32>> {
        self.network.take_gradients().map_err(failed)
    }

    /// How many layers are computed twice for an example of so many tokens.
    pub fn recomputed_layers(&self, tokens: usize) -> usize {
        self.footprint.recomputed_layers(tokens)
    }

    /// All tokens but the last, which is only a target.
    fn embed(&self, Example { tokens, answer_start }: &Example) -> Result<Vec<f32>> {
        let (stored, bytes) = &self.embedding;
        let is_known = |token: &u32| (*token as usize) < stored.rows();
        if !(1..tokens.len()).contains(answer_start) || tokens.len() > self.longest || !tokens.iter().all(is_known) {
            return Err(Error::Input(format!(
                "an example needs a prompt and an answer, of at most {} known tokens",
                self.longest
            )));
        }
        let size = bytes.len() / stored.rows();
        let rows: Vec<&[u8]> =
            tokens[..tokens.len() - 1].iter().map(|&token| &bytes[token as usize * size..][..size]).collect();
        stored.decode(rows.concat())
    }
}
