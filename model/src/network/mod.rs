//! The forward pass of Llama and Qwen2.

mod layer;
mod paged_attention;
mod tensor_attention;

use crate::backend::Backend;
use crate::config::Config;
use crate::weights::{Matrix, Weights};
use candle_core::{DType, Result, Tensor};
use candle_nn::ops::rms_norm;
use candle_nn::rotary_emb::rope_thd;
use layer::Layer;
use paged_attention::PagedAttention;
use tensor_attention::TensorAttention;

/// What the rows of a forward pass are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rows<'a> {
    /// So many more tokens of the prompt.
    Prompt(usize),
    /// So many more tokens of each reply, one reply after another.
    Replies(&'a [usize]),
}

impl Rows<'_> {
    fn count(self) -> usize {
        match self {
            Self::Prompt(count) => count,
            Self::Replies(counts) => counts.iter().sum(),
        }
    }
}

/// A reply that goes on from the first `length` tokens of the reply at `parent`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fork {
    pub parent: usize,
    pub length: usize,
}

/// Attention with its cache: the keys and values of one prompt, and of the replies that share it.
trait Attention: Send {
    /// Forgets the prompt after its first `kept` tokens, and leaves one empty reply.
    fn rewind(&mut self, kept: usize);
    /// Replaces the replies with `forks` of them.
    fn regroup(&mut self, forks: &[Fork]) -> Result<()>;
    /// Makes room for a pass.
    fn begin(&mut self, rows: Rows) -> Result<()>;
    /// Caches the keys and values and attends. All tensors are `[rows, heads × head size]`.
    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor>;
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
    /// The tokens whose keys and values every layer has cached.
    prompt: Vec<u32>,
    reply_lengths: Vec<usize>,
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
                _ => Box::new(TensorAttention::new(config, &backend)?),
            },
            embedding,
            backend,
            config: config.clone(),
            prompt: Vec::new(),
            reply_lengths: Vec::new(),
        })
    }

    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    pub fn forget_prompt(&mut self) {
        self.prompt.clear();
    }

    /// How many of `tokens` need not be read, because the last prompt began with them.
    pub fn known_prefix(&self, tokens: &[u32]) -> usize {
        let shared = self.prompt.iter().zip(tokens).take_while(|(old, new)| old == new).count();
        // candle's results depend on the size of a batch, so with its kernels only whole chunks
        // come out as a fresh read would give them.
        let step = if matches!(self.backend, Backend::Kernels(_)) { 1 } else { self.backend.prompt_chunk() };
        // The last token is always read, because its logits are not kept.
        shared.min(tokens.len().saturating_sub(1)) / step * step
    }

    /// Reads `tokens` and gives the next token's logits. There is then one reply, which is empty.
    pub fn read_prompt(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let kept = self.known_prefix(tokens);
        self.prompt.truncate(kept);
        self.reply_lengths = vec![0];
        self.attention.rewind(kept);
        on_all_cores(|| {
            let mut logits = Vec::new();
            for chunk in tokens[kept..].chunks(self.backend.prompt_chunk()) {
                let positions: Vec<usize> = (self.prompt.len()..).take(chunk.len()).collect();
                let wanted = usize::from(self.prompt.len() + chunk.len() == tokens.len());
                logits = self.forward(chunk, &positions, Rows::Prompt(chunk.len()), wanted)?;
                self.prompt.extend(chunk);
            }
            Ok(logits)
        })
    }

    /// Makes each fork a reply and adds its tokens. Gives the logits after every token, row after row.
    pub fn extend(&mut self, replies: &[(Fork, Vec<u32>)]) -> Result<Vec<f32>> {
        let forks: Vec<Fork> = replies.iter().map(|(fork, _)| *fork).collect();
        if !forks.iter().all(|fork| self.reply_lengths.get(fork.parent).is_some_and(|&had| fork.length <= had)) {
            candle_core::bail!("{forks:?} do not start within replies of {:?} tokens", self.reply_lengths);
        }
        self.attention.regroup(&forks)?;
        let counts: Vec<usize> = replies.iter().map(|(_, tokens)| tokens.len()).collect();
        let tokens: Vec<u32> = replies.iter().flat_map(|(_, tokens)| tokens).copied().collect();
        let spans = forks.iter().zip(&counts).map(|(fork, count)| fork.length..fork.length + count);
        let positions: Vec<usize> = spans.clone().flatten().map(|at| self.prompt.len() + at).collect();
        self.reply_lengths = spans.map(|span| span.end).collect();
        on_all_cores(|| self.forward(&tokens, &positions, Rows::Replies(&counts), tokens.len()))
    }

    /// The logits of the last `wanted` rows.
    fn forward(&mut self, tokens: &[u32], positions: &[usize], rows: Rows, wanted: usize) -> Result<Vec<f32>> {
        self.attention.begin(rows)?;
        let (backend, epsilon, head_size) = (&self.backend, self.config.norm_epsilon, self.config.head_size);
        let (cos, sin) = (self.rotations(positions, f64::cos)?, self.rotations(positions, f64::sin)?);
        let rotate =
            |x: Tensor| rope_thd(&x.reshape((1, tokens.len(), (), head_size))?, &cos, &sin)?.reshape(x.shape());
        let mut x = self.embedding.rows(tokens)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let normed = rms_norm(&x, &layer.attention_norm, epsilon)?;
            let queries = rotate(layer.query.apply(backend, &normed)?)?;
            let keys = rotate(layer.key.apply(backend, &normed)?)?;
            let mut attended =
                self.attention.attend(index, rows, &queries, &keys, &layer.value.apply(backend, &normed)?)?;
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
        let frequencies = &self.config.rope_frequencies;
        let angles = positions.iter().flat_map(|&at| frequencies.iter().map(move |frequency| at as f64 * frequency));
        let values: Vec<f32> = angles.map(|angle| wave(angle) as f32).collect();
        Tensor::from_vec(values, (positions.len(), frequencies.len()), self.backend.device())?
            .to_dtype(self.backend.dtype())
    }
}

/// Runs `work` on a thread of rayon's pool. From outside it, each of a pass's hundreds of parallel
/// loops would put the caller to sleep and wake it again.
fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

#[cfg(test)]
mod tests;
