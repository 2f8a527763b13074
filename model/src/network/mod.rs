//! The forward pass of Llama and Qwen2.

mod paged_attention;
mod tensor_attention;

use crate::config::Config;
use crate::kernels::{Isa, Pairwise, swiglu};
use crate::weights::{Matrix, Weights};
use candle_core::{Device, Result, Tensor};
use candle_nn::ops::rms_norm;
use candle_nn::rotary_emb::rope_thd;
use paged_attention::PagedAttention;
use tensor_attention::TensorAttention;

/// Prompt tokens per forward pass: enough to hide reading the weights, few enough to stay in cache.
const PROMPT_CHUNK: usize = 64;

/// What the rows of a forward pass are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rows {
    /// The next tokens of the prompt.
    Prompt,
    /// The next token of each reply.
    Replies,
}

/// Attention with its cache: the keys and values of one prompt, and of the replies that share it.
trait Attention: Send {
    /// Forgets the replies, and the prompt after its first `kept` tokens.
    fn rewind(&mut self, kept: usize) -> Result<()>;
    /// Keeps only the replies at these ascending positions in the batch.
    fn keep_replies(&mut self, kept: &[usize]) -> Result<()>;
    /// Caches the keys and values and attends. All tensors are `[rows, heads × head size]`.
    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor>;
}

/// Which code does the arithmetic.
#[derive(Debug, Clone)]
pub enum Backend {
    Kernels(Isa),
    Candle(Device),
}

impl Backend {
    pub fn best_for(device: Device) -> Self {
        match Isa::best() {
            isa if isa.has_vectors() && device.is_cpu() => Self::Kernels(isa),
            _ => Self::Candle(device),
        }
    }

    pub fn device(&self) -> &Device {
        match self {
            Self::Kernels(_) => &Device::Cpu,
            Self::Candle(device) => device,
        }
    }

    fn add(&self, x: &Tensor, y: &Tensor) -> Result<Tensor> {
        match self {
            Self::Kernels(isa) => x.apply_op2_no_bwd(y, &Pairwise(*isa, |x, y| x + y)),
            Self::Candle(_) => x.broadcast_add(y),
        }
    }

    fn linear(&self, linear: &Linear, x: &Tensor) -> Result<Tensor> {
        let product = linear.weight.multiply(x)?;
        match &linear.bias {
            Some(bias) => self.add(&product, bias),
            None => Ok(product),
        }
    }

    fn swiglu(&self, gate: &Tensor, up: &Tensor) -> Result<Tensor> {
        match self {
            Self::Kernels(isa) => gate.apply_op2_no_bwd(up, &Pairwise(*isa, swiglu)),
            Self::Candle(_) => gate.silu()? * up,
        }
    }
}

struct Linear {
    weight: Matrix,
    bias: Option<Tensor>,
}

struct Layer {
    attention_norm: Tensor,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    mlp_norm: Tensor,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn new(weights: &Weights, index: usize) -> Result<Self> {
        let name = |part: &str, kind: &str| format!("model.layers.{index}.{part}.{kind}");
        let linear = |part: &str| -> Result<Linear> {
            Ok(Linear {
                weight: weights.matrix(&name(part, "weight"))?,
                bias: weights.vector(&name(part, "bias")).ok(),
            })
        };
        Ok(Self {
            attention_norm: weights.vector(&name("input_layernorm", "weight"))?,
            query: linear("self_attn.q_proj")?,
            key: linear("self_attn.k_proj")?,
            value: linear("self_attn.v_proj")?,
            output: linear("self_attn.o_proj")?,
            mlp_norm: weights.vector(&name("post_attention_layernorm", "weight"))?,
            gate: linear("mlp.gate_proj")?,
            up: linear("mlp.up_proj")?,
            down: linear("mlp.down_proj")?,
        })
    }
}

/// A network, and what it remembers of the last prompt.
pub struct Network {
    config: Config,
    backend: Backend,
    embedding: Matrix,
    layers: Vec<Layer>,
    final_norm: Tensor,
    output: Matrix,
    attention: Box<dyn Attention>,
    /// A prefix is reused in multiples of this many tokens. candle's results depend on the size of
    /// a batch, so with its kernels only whole chunks come out as a fresh read would give them.
    reuse_step: usize,
    /// The tokens whose keys and values every layer has cached.
    prompt: Vec<u32>,
    reply_length: usize,
}

impl Network {
    pub fn new(config: &Config, weights: &Weights, backend: Backend) -> Result<Self> {
        let embedding = weights.matrix("model.embed_tokens.weight")?;
        Ok(Self {
            layers: (0..config.layers).map(|index| Layer::new(weights, index)).collect::<Result<_>>()?,
            final_norm: weights.vector("model.norm.weight")?,
            output: if config.tied_output { embedding.clone() } else { weights.matrix("lm_head.weight")? },
            attention: match backend {
                Backend::Kernels(isa) => Box::new(PagedAttention::new(config, isa)),
                Backend::Candle(_) => Box::new(TensorAttention::new(config)),
            },
            reuse_step: if matches!(embedding, Matrix::Tiled(_)) { 1 } else { PROMPT_CHUNK },
            embedding,
            backend,
            config: config.clone(),
            prompt: Vec::new(),
            reply_length: 0,
        })
    }

    /// Reads `tokens`, less the prefix that the last prompt shares, and gives the next token's logits.
    pub fn read_prompt(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let shared = self.prompt.iter().zip(tokens).take_while(|(old, new)| old == new).count();
        // The last token is always read, because its logits are not kept.
        let kept = shared.min(tokens.len().saturating_sub(1)) / self.reuse_step * self.reuse_step;
        self.prompt.truncate(kept);
        self.reply_length = 0;
        self.attention.rewind(kept)?;
        on_all_cores(|| {
            let mut logits = Vec::new();
            for chunk in tokens[kept..].chunks(PROMPT_CHUNK) {
                let positions: Vec<usize> = (self.prompt.len()..).take(chunk.len()).collect();
                let wanted = usize::from(self.prompt.len() + chunk.len() == tokens.len());
                logits = self.forward(chunk, &positions, Rows::Prompt, wanted)?;
                self.prompt.extend(chunk);
            }
            Ok(logits)
        })
    }

    /// Adds one token to each reply and gives their logits, one row after another.
    /// The first call after a prompt starts as many replies as it has tokens.
    pub fn extend_replies(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let positions = vec![self.prompt.len() + self.reply_length; tokens.len()];
        self.reply_length += 1;
        on_all_cores(|| self.forward(tokens, &positions, Rows::Replies, tokens.len()))
    }

    /// Keeps only the replies at these ascending positions in the batch.
    pub fn keep_replies(&mut self, kept: &[usize]) -> Result<()> {
        self.attention.keep_replies(kept)
    }

    /// The logits of the last `wanted` rows.
    fn forward(&mut self, tokens: &[u32], positions: &[usize], rows: Rows, wanted: usize) -> Result<Vec<f32>> {
        let (backend, epsilon, head_size) = (&self.backend, self.config.norm_epsilon, self.config.head_size);
        let (cos, sin) = (self.rotations(positions, f64::cos)?, self.rotations(positions, f64::sin)?);
        let rotate =
            |x: Tensor| rope_thd(&x.reshape((1, tokens.len(), (), head_size))?, &cos, &sin)?.reshape(x.shape());
        let mut x = self.embedding.rows(tokens)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let normed = rms_norm(&x, &layer.attention_norm, epsilon)?;
            let queries = rotate(backend.linear(&layer.query, &normed)?)?;
            let keys = rotate(backend.linear(&layer.key, &normed)?)?;
            let mut attended =
                self.attention.attend(index, rows, &queries, &keys, &backend.linear(&layer.value, &normed)?)?;
            // Once the last layer has cached them, the other rows have no further effect.
            if index + 1 == self.layers.len() && wanted < tokens.len() {
                if wanted == 0 {
                    return Ok(Vec::new());
                }
                x = x.narrow(0, tokens.len() - wanted, wanted)?.force_contiguous()?;
                attended = attended.narrow(0, tokens.len() - wanted, wanted)?.force_contiguous()?;
            }
            x = backend.add(&x, &backend.linear(&layer.output, &attended)?)?;
            let normed = rms_norm(&x, &layer.mlp_norm, epsilon)?;
            let activated =
                backend.swiglu(&backend.linear(&layer.gate, &normed)?, &backend.linear(&layer.up, &normed)?)?;
            x = backend.add(&x, &backend.linear(&layer.down, &activated)?)?;
        }
        self.output.multiply(&rms_norm(&x, &self.final_norm, epsilon)?)?.flatten_all()?.to_vec1()
    }

    fn rotations(&self, positions: &[usize], wave: fn(f64) -> f64) -> Result<Tensor> {
        let frequencies = &self.config.rope_frequencies;
        let angles = positions.iter().flat_map(|&at| frequencies.iter().map(move |frequency| at as f64 * frequency));
        let values: Vec<f32> = angles.map(|angle| wave(angle) as f32).collect();
        Tensor::from_vec(values, (positions.len(), frequencies.len()), self.backend.device())
    }
}

/// Runs `work` on a thread of rayon's pool. From outside it, each of a pass's hundreds of parallel
/// loops would put the caller to sleep and wake it again.
fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

#[cfg(test)]
mod tests;
