//! A frozen network with adapters: from an example to its loss and gradients.

use super::arithmetic::{Arithmetic, Direction};
use super::layer::{Layer, Linear, PROJECTIONS, Pair, Pass};
use super::lora::{Lora, Module};
use super::{Example, Lesson};
use crate::config::Config;
use crate::failed;
use crate::weights::{Checkpoint, Stored, damaged};
use candle_core::Result;
use std::collections::HashMap;
use throwline_core::progress::{Progress, Unit};

/// Logits exist for only so many tokens at a time.
pub const LOGIT_ROWS: usize = 128;

/// [`Network`], whatever its arithmetic.
pub trait Trainable: Send {
    fn set_adapter(&mut self, weights: &[f32]) -> Result<()>;
    fn loss(&self, example: &Example, embedded: &[f32]) -> Result<f64>;
    /// The first `recomputed` layers keep only their input, and run again on the way back.
    fn learn(&mut self, lesson: Lesson, embedded: &[f32], recomputed: usize) -> Result<f64>;
    fn take_gradients(&mut self) -> Result<Vec<f32>>;
}

pub struct Network<A: Arithmetic> {
    math: A,
    lora: Lora,
    modules: Vec<Module>,
    hidden: usize,
    layers: Vec<Layer<A>>,
    final_norm: A::Matrix,
    output: A::Frozen,
    /// These two have a pair for each of `modules`.
    adapters: Vec<Pair<A>>,
    gradients: Vec<Pair<A>>,
}

impl<A: Arithmetic> Network<A> {
    pub fn load(
        math: A,
        config: &Config,
        checkpoint: &Checkpoint,
        lora: Lora,
        progress: &dyn Progress,
    ) -> throwline_core::Result<Self> {
        let specs = config.tensors();
        let stored = specs.iter().map(|spec| Ok((spec.name.as_str(), checkpoint.get(spec)?)));
        let stored: HashMap<&str, &Stored> = stored.collect::<throwline_core::Result<_>>()?;
        let read = |name: &str| {
            let values = stored[name].read_floats(0..stored[name].rows())?;
            match values.iter().fold(true, |finite, weight| finite & weight.is_finite()) {
                true => Ok((values, stored[name].columns())),
                false => Err(damaged(&stored[name].file, "a weight is infinite or not a number")),
            }
        };
        let vector = |name: &str| read(name).and_then(|(values, width)| math.matrix(&values, width).map_err(failed));
        let frozen = |name: &str| read(name).and_then(|(values, width)| math.freeze(values, width).map_err(failed));
        let linear = |module: &Module| {
            let bias = Some(format!("{}.bias", module.name)).filter(|name| stored.contains_key(name.as_str()));
            Ok(Linear {
                weights: frozen(&format!("{}.weight", module.name))?,
                bias: bias.map(|name| vector(&name)).transpose()?,
            })
        };

        progress.start("Loading the model", Some(config.layers as u64), Unit::Items);
        let (modules, mut layers) = (Module::all_of(config), Vec::new());
        for (index, modules) in modules.chunks(PROJECTIONS.len()).enumerate() {
            layers.push(Layer {
                attention_norm: vector(&format!("model.layers.{index}.input_layernorm.weight"))?,
                mlp_norm: vector(&format!("model.layers.{index}.post_attention_layernorm.weight"))?,
                linears: modules.iter().map(linear).collect::<throwline_core::Result<_>>()?,
            });
            progress.advance(1);
        }
        let output = frozen(if config.tied_output { "model.embed_tokens.weight" } else { "lm_head.weight" })?;
        let (final_norm, hidden) = (vector("model.norm.weight")?, config.hidden);
        progress.finish();
        let gradients = zeros(&math, &modules, lora).map_err(failed)?;
        Ok(Self { math, lora, modules, hidden, layers, final_norm, output, adapters: Vec::new(), gradients })
    }

    fn pass(&self, index: usize, dropout_seed: Option<u64>) -> Pass<'_, A> {
        let windows = dropout_seed.and_then(|seed| self.lora.mask_windows(seed, index));
        Pass {
            math: &self.math,
            layer: &self.layers[index],
            adapters: &self.adapters[index * PROJECTIONS.len()..],
            scale: self.lora.scale() / if windows.is_some() { 1.0 - self.lora.dropout } else { 1.0 },
            windows,
        }
    }

    /// The answer's summed loss. With a `weight`, also the gradient of `last` for that multiple of it.
    fn score(&self, example: &Example, last: &A::Matrix, weight: Option<f32>) -> Result<(f64, Option<A::Matrix>)> {
        let (math, mut loss, mut first) = (&self.math, 0.0, example.answer_start - 1);
        let mut gradients = if first > 0 { vec![math.zeros(first, self.hidden)?] } else { Vec::new() };
        for targets in example.answer().chunks(LOGIT_ROWS) {
            let x = math.rows(last, first..first + targets.len())?;
            // Rounding to 8 bits would hide that the activations have overflowed.
            if !math.values(&x)?.iter().map(|value| value * value).sum::<f32>().is_finite() {
                return Ok((f64::NAN, None));
            }
            let logits = math.project(&math.norm(&x, &self.final_norm)?, &self.output, Direction::Forward)?;
            let (part, of_logits) = math.cross_entropy(logits, targets, weight.unwrap_or(1.0))?;
            (loss, first) = (loss + part, first + targets.len());
            if weight.is_some() {
                let of_normed = math.project(&of_logits, &self.output, Direction::Backward)?;
                gradients.push(math.norm_backward(&x, &self.final_norm, of_normed)?);
            }
        }
        Ok((loss, weight.map(|_| math.stack(&gradients)).transpose()?))
    }
}

fn zeros<A: Arithmetic>(math: &A, modules: &[Module], lora: Lora) -> Result<Vec<Pair<A>>> {
    let pair = |module: &Module| Ok([math.zeros(lora.rank, module.inputs)?, math.zeros(module.outputs, lora.rank)?]);
    modules.iter().map(pair).collect()
}

impl<A: Arithmetic> Trainable for Network<A> {
    fn set_adapter(&mut self, weights: &[f32]) -> Result<()> {
        self.adapters.clear();
        for (module, [a, b]) in self.lora.pairs(&self.modules, weights) {
            self.adapters.push([self.math.matrix(a, module.inputs)?, self.math.matrix(b, self.lora.rank)?]);
        }
        Ok(())
    }

    fn loss(&self, example: &Example, embedded: &[f32]) -> Result<f64> {
        let mut x = self.math.matrix(embedded, self.hidden)?;
        for index in 0..self.layers.len() {
            x = self.pass(index, None).forward(&x)?.0;
        }
        Ok(self.score(example, &x, None)?.0)
    }

    fn learn(&mut self, lesson: Lesson, embedded: &[f32], recomputed: usize) -> Result<f64> {
        // Spare memory has the shapes of a pass that keeps everything, and would come on top of this one's.
        let release = |math: &A| {
            if recomputed > 0 {
                math.release();
            }
        };
        release(&self.math);
        let mut sums = std::mem::take(&mut self.gradients);
        let (mut x, mut kept) = (self.math.matrix(embedded, self.hidden)?, Vec::new());
        for index in 0..self.layers.len() {
            let (output, tape) = self.pass(index, Some(lesson.dropout_seed)).forward(&x)?;
            kept.push((std::mem::replace(&mut x, output), if index >= recomputed { Some(tape) } else { None }));
        }
        let (loss, mut gradient) = self.score(lesson.example, &x, Some(lesson.weight))?;
        while let (Some((input, tape)), Some(of_output)) = (kept.pop(), gradient.take()) {
            let pass = self.pass(kept.len(), Some(lesson.dropout_seed));
            let tape = tape.map_or_else(|| pass.forward(&input).map(|(_, tape)| tape), Ok)?;
            gradient = Some(pass.backward(&input, &tape, &of_output, &mut sums[kept.len() * PROJECTIONS.len()..])?);
        }
        self.gradients = sums;
        release(&self.math);
        Ok(loss)
    }

    fn take_gradients(&mut self) -> Result<Vec<f32>> {
        let mut all = Vec::with_capacity(self.lora.count(&self.modules));
        for gradient in std::mem::take(&mut self.gradients).into_iter().flatten() {
            all.extend(self.math.values(&gradient)?);
        }
        self.gradients = zeros(&self.math, &self.modules, self.lora)?;
        Ok(all)
    }
}
