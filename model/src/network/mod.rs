//! A transformer with its cache of keys and values.

mod layer;
mod paged_attention;
mod tensor_attention;
mod transformer;

use crate::backend::Backend;
use crate::config::Config;
use crate::weights::Weights;
use candle_core::{Result, Tensor};
use paged_attention::PagedAttention;
use std::sync::Arc;
use tensor_attention::TensorAttention;
use transformer::{Part, Transformer};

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

/// Forks, each with the tokens that it gains.
pub type Growth = [(Fork, Vec<u32>)];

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
    transformer: Arc<Transformer>,
    attention: Box<dyn Attention>,
    /// The tokens whose keys and values every layer has cached.
    prompt: Vec<u32>,
    reply_lengths: Vec<usize>,
}

impl Network {
    pub fn new(config: &Config, weights: &Weights, backend: Backend) -> Result<Self> {
        Self::around(Transformer::new(config, weights, backend)?.into())
    }

    /// The same weights with an empty cache.
    pub fn twin(&self) -> Result<Self> {
        Self::around(Arc::clone(&self.transformer))
    }

    fn around(transformer: Arc<Transformer>) -> Result<Self> {
        let Transformer { config, backend, .. } = &*transformer;
        let attention: Box<dyn Attention> = match backend {
            Backend::Kernels(isa) => Box::new(PagedAttention::new(config, *isa)),
            _ => Box::new(TensorAttention::new(config, backend)?),
        };
        Ok(Self { transformer, attention, prompt: Vec::new(), reply_lengths: Vec::new() })
    }

    pub fn backend(&self) -> &Backend {
        &self.transformer.backend
    }

    pub fn forget_prompt(&mut self) {
        self.prompt.clear();
    }

    /// How many of `tokens` need not be read, because the last prompt began with them.
    pub fn known_prefix(&self, tokens: &[u32]) -> usize {
        let shared = self.prompt.iter().zip(tokens).take_while(|(old, new)| old == new).count();
        // candle's results depend on the size of a batch, so with its kernels only whole chunks
        // come out as a fresh read would give them.
        let step = if matches!(self.backend(), Backend::Kernels(_)) { 1 } else { self.backend().prompt_chunk() };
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
            for chunk in tokens[kept..].chunks(self.backend().prompt_chunk()) {
                let positions: Vec<usize> = (self.prompt.len()..).take(chunk.len()).collect();
                let wanted = usize::from(self.prompt.len() + chunk.len() == tokens.len());
                let part: Part = (self.attention.as_mut(), Rows::Prompt(chunk.len()));
                logits = self.transformer.forward(chunk, &positions, &mut [part], wanted)?;
                self.prompt.extend(chunk);
            }
            Ok(logits)
        })
    }

    /// Makes each fork a reply and adds its tokens. Gives the logits after every token, row after row.
    pub fn extend(&mut self, replies: &Growth) -> Result<Vec<f32>> {
        Self::extend_all(vec![(self, replies)])
    }

    /// [`Self::extend`] for several twins, in one pass over their weights.
    pub fn extend_all(mut twins: Vec<(&mut Self, &Growth)>) -> Result<Vec<f32>> {
        let Some(transformer) = twins.first().map(|(first, _)| Arc::clone(&first.transformer)) else {
            return Ok(Vec::new());
        };
        let (mut tokens, mut positions, mut counts) = (Vec::new(), Vec::new(), Vec::<Vec<usize>>::new());
        for (network, replies) in &mut twins {
            positions.extend(network.regroup(replies)?);
            tokens.extend(replies.iter().flat_map(|(_, tokens)| tokens));
            counts.push(replies.iter().map(|(_, tokens)| tokens.len()).collect());
        }
        let mut parts: Vec<Part> = Vec::new();
        for ((network, _), counts) in twins.into_iter().zip(&counts) {
            parts.push((network.attention.as_mut(), Rows::Replies(counts)));
        }
        on_all_cores(|| transformer.forward(&tokens, &positions, &mut parts, tokens.len()))
    }

    /// Gives the position of each new token.
    fn regroup(&mut self, replies: &Growth) -> Result<Vec<usize>> {
        let forks: Vec<Fork> = replies.iter().map(|(fork, _)| *fork).collect();
        if !forks.iter().all(|fork| self.reply_lengths.get(fork.parent).is_some_and(|&had| fork.length <= had)) {
            candle_core::bail!("{forks:?} do not start within replies of {:?} tokens", self.reply_lengths);
        }
        self.attention.regroup(&forks)?;
        let spans = replies.iter().map(|(fork, tokens)| fork.length..fork.length + tokens.len());
        self.reply_lengths = spans.clone().map(|span| span.end).collect();
        Ok(spans.flatten().map(|at| self.prompt.len() + at).collect())
    }
}

/// Runs `work` on a thread of rayon's pool. From outside it, each of a pass's hundreds of parallel
/// loops would put the caller to sleep and wake it again.
fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

#[cfg(test)]
mod tests;
