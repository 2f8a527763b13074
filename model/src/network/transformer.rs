//! The forward pass of Llama and Qwen2.

use super::layer::Layer;
use super::{Attention, Rows};
use crate::backend::Backend;
use crate::config::Config;
use crate::weights::{Matrix, Weights};
use candle_core::{DType, Result, Tensor};
use candle_nn::ops::rms_norm;
use candle_nn::rotary_emb::rope_thd;

/// A cache, with the rows of a pass that are its own.
pub(super) type Part<'a> = (&'a mut dyn Attention, Rows<'a>);

pub(super) struct Transformer {
    pub config: Config,
    pub backend: Backend,
    embedding: Matrix,
    layers: Vec<Layer>,
    final_norm: Tensor,
    output: Matrix,
}

impl Transformer {
    pub fn new(config: &Config, weights: &Weights, backend: Backend) -> Result<Self> {
        let embedding = weights.matrix("model.embed_tokens.weight")?;
        Ok(Self {
            layers: (0..config.layers).map(|index| Layer::new(weights, index)).collect::<Result<_>>()?,
            final_norm: weights.vector("model.norm.weight")?,
            output: if config.tied_output { embedding.clone() } else { weights.matrix("lm_head.weight")? },
            embedding,
            backend,
            config: config.clone(),
        })
    }

    /// The logits of the last `wanted` rows.
    pub fn forward(&self, tokens: &[u32], positions: &[usize], parts: &mut [Part], wanted: usize) -> Result<Vec<f32>> {
        for (attention, rows) in parts.iter_mut() {
            attention.begin(*rows)?;
        }
        let (backend, epsilon, head_size) = (&self.backend, self.config.norm_epsilon, self.config.head_size);
        let (cos, sin) = (self.rotations(positions, f64::cos)?, self.rotations(positions, f64::sin)?);
        let rotate =
            |x: Tensor| rope_thd(&x.reshape((1, tokens.len(), (), head_size))?, &cos, &sin)?.reshape(x.shape());
        let mut x = self.embedding.rows(tokens)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let normed = rms_norm(&x, &layer.attention_norm, epsilon)?;
            let queries = rotate(layer.query.apply(backend, &normed)?)?;
            let keys = rotate(layer.key.apply(backend, &normed)?)?;
            let mut attended = attend(parts, index, [&queries, &keys, &layer.value.apply(backend, &normed)?])?;
            // Once the last layer has cached them, the other rows have no further effect.
            if index + 1 == self.layers.len() && wanted < tokens.len() {
                if wanted == 0 {
                    return Ok(Vec::new());
                }
                x = x.narrow(0, tokens.len() - wanted, wanted)?.force_contiguous()?;
                attended = attended.narrow(0, tokens.len() - wanted, wanted)?.force_contiguous()?;
            }
            x = backend.add(&x, &layer.output.apply(backend, &attended)?)?;
            let normed = rms_norm(&x, &layer.mlp_norm, epsilon)?;
            let activated = backend.swiglu(&layer.gate.apply(backend, &normed)?, &layer.up.apply(backend, &normed)?)?;
            x = backend.add(&x, &layer.down.apply(backend, &activated)?)?;
        }
        let logits = self.output.multiply(&rms_norm(&x, &self.final_norm, epsilon)?)?;
        logits.to_dtype(DType::F32)?.flatten_all()?.to_vec1()
    }

    fn rotations(&self, positions: &[usize], wave: fn(f64) -> f64) -> Result<Tensor> {
        let shape = (positions.len(), self.config.rope_frequencies.len());
        Tensor::from_vec(self.config.rotations(positions, wave), shape, self.backend.device())?
            .to_dtype(self.backend.dtype())
    }
}

/// Each part attends to its own cache. All tensors are `[rows, heads × head size]`.
fn attend(parts: &mut [Part], layer: usize, inputs: [&Tensor; 3]) -> Result<Tensor> {
    let (mut attended, mut first) = (Vec::new(), 0);
    for (attention, rows) in parts {
        let [queries, keys, values] = inputs.map(|all| all.narrow(0, first, rows.count()));
        attended.push(attention.attend(layer, *rows, &queries?, &keys?, &values?)?);
        first += rows.count();
    }
    Tensor::cat(&attended, 0)
}
