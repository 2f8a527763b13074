//! The shape of an adapter in training. Its weights are one list: each module's A, then its B.

use super::layer::PROJECTIONS;
use crate::config::Config;
use fastrand::Rng;

/// How many different dropout masks there are.
const MASK_WINDOWS: u32 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lora {
    pub rank: usize,
    pub alpha: f32,
    pub dropout: f32,
}

/// A linear module that gets an adapter.
pub struct Module {
    pub name: String,
    pub outputs: usize,
    pub inputs: usize,
}

impl Module {
    /// Layer after layer, each in the order of [`PROJECTIONS`].
    pub fn all_of(config: &Config) -> Vec<Self> {
        let module = |spec: crate::config::TensorSpec| {
            let name = spec.name.strip_suffix(".weight").filter(|name| name.ends_with("_proj"))?;
            Some(Self { name: name.to_owned(), outputs: spec.dims[0], inputs: spec.dims[1] })
        };
        config.tensors().into_iter().filter_map(module).collect()
    }
}

impl Lora {
    pub(super) fn scale(self) -> f32 {
        self.alpha / self.rank as f32
    }

    pub(super) fn count(self, modules: &[Module]) -> usize {
        modules.iter().map(|module| self.rank * (module.inputs + module.outputs)).sum()
    }

    pub(super) fn pairs<'a>(
        self,
        modules: &'a [Module],
        mut weights: &'a [f32],
    ) -> impl Iterator<Item = (&'a Module, [&'a [f32]; 2])> {
        modules.iter().map(move |module| {
            let (a, rest) = weights.split_at(self.rank * module.inputs);
            let (b, rest) = rest.split_at(module.outputs * self.rank);
            weights = rest;
            (module, [a, b])
        })
    }

    /// As `peft` begins: A is uniform within 1/√inputs, and B is zero.
    pub(super) fn initial_weights(self, modules: &[Module], seed: u64) -> Vec<f32> {
        let (mut random, mut weights) = (Rng::with_seed(seed), Vec::with_capacity(self.count(modules)));
        for module in modules {
            let bound = (module.inputs as f32).sqrt().recip();
            weights.extend((0..self.rank * module.inputs).map(|_| (2.0 * random.f32() - 1.0) * bound));
            weights.resize(weights.len() + module.outputs * self.rank, 0.0);
        }
        weights
    }

    /// Zeros and ones, enough for a mask of `largest` numbers in any window.
    pub(super) fn masks(self, largest: usize) -> Vec<u8> {
        let (mut random, count) =
            (Rng::with_seed(0), if self.dropout > 0.0 { MASK_WINDOWS as usize + largest } else { 1 });
        (0..count).map(|_| u8::from(random.f32() >= self.dropout)).collect()
    }

    /// Where the masks of a layer's projections begin.
    pub(super) fn mask_windows(self, seed: u64, layer: usize) -> Option<[usize; PROJECTIONS.len()]> {
        let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ layer as u64).fork();
        if self.dropout > 0.0 { Some(PROJECTIONS.map(|_| random.u32(..MASK_WINDOWS) as usize)) } else { None }
    }
}
