//! Attention in candle's own operations, for GPUs and for CPUs that our kernels do not cover.

use super::{Attention, Rows};
use crate::config::Config;
use candle_core::{D, Result, Tensor};
use candle_nn::ops::softmax_last_dim;

/// Keys and values, with tokens on the last axis but one.
type Cached = Option<(Tensor, Tensor)>;

pub struct TensorAttention {
    kv_heads: usize,
    head_size: usize,
    /// Query heads per key head.
    sharing: usize,
    /// For each layer, `[key head, token, dimension]`.
    prompt: Vec<Cached>,
    /// For each layer, `[key head, reply, token, dimension]`.
    replies: Vec<Cached>,
}

impl TensorAttention {
    pub fn new(config: &Config) -> Self {
        Self {
            kv_heads: config.kv_heads,
            head_size: config.head_size,
            sharing: config.heads / config.kv_heads,
            prompt: vec![None; config.layers],
            replies: vec![None; config.layers],
        }
    }
}

fn append(cached: &mut Cached, keys: Tensor, values: Tensor) -> Result<(Tensor, Tensor)> {
    let join = |old: &Tensor, new: &Tensor| Tensor::cat(&[old, new], D::Minus2)?.contiguous();
    let grown = match cached {
        Some((old_keys, old_values)) => (join(old_keys, &keys)?, join(old_values, &values)?),
        None => (keys, values),
    };
    Ok(cached.insert(grown).clone())
}

fn edit(layers: &mut [Cached], change: impl Fn(&Tensor) -> Result<Tensor>) -> Result<()> {
    for (keys, values) in layers.iter_mut().flatten() {
        (*keys, *values) = (change(keys)?, change(values)?);
    }
    Ok(())
}

impl Attention for TensorAttention {
    fn rewind(&mut self, kept: usize) -> Result<()> {
        self.replies.fill(None);
        if kept == 0 {
            self.prompt.fill(None);
        }
        edit(&mut self.prompt, |cached| cached.narrow(1, 0, kept)?.contiguous())
    }

    fn keep_replies(&mut self, kept: &[usize]) -> Result<()> {
        let rows: Vec<u32> = kept.iter().map(|&row| row as u32).collect();
        edit(&mut self.replies, |cached| cached.index_select(&Tensor::new(rows.as_slice(), cached.device())?, 1))
    }

    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let Self { kv_heads, head_size, sharing, .. } = *self;
        let (count, width) = queries.dims2()?;
        let by_head = |x: &Tensor| x.reshape((count, kv_heads, ()))?.transpose(0, 1)?.force_contiguous();
        // All queries of a key head form one matrix, so the prompt's keys are never repeated.
        let merged = |x: &Tensor| x.reshape((kv_heads, count * sharing, ()));
        let split = |x: &Tensor| x.reshape((kv_heads, count, sharing, ()));
        let queries = merged(&(by_head(queries)? / (head_size as f64).sqrt())?)?;
        let (keys, values) = (by_head(keys)?, by_head(values)?);

        let mixed = match (rows, &self.prompt[layer]) {
            (Rows::Replies, Some((prompt_keys, prompt_values))) => {
                let (keys, values) = append(&mut self.replies[layer], keys.unsqueeze(2)?, values.unsqueeze(2)?)?;
                let (shared, own) = (prompt_keys.dim(1)?, keys.dim(2)?);
                let scores = [queries.matmul(&prompt_keys.t()?)?, merged(&split(&queries)?.matmul(&keys.t()?)?)?];
                let weights = softmax_last_dim(&Tensor::cat(&scores, 2)?.contiguous()?)?;
                let from_prompt = weights.narrow(2, 0, shared)?.contiguous()?.matmul(prompt_values)?;
                let from_reply = split(&weights.narrow(2, shared, own)?.contiguous()?)?.matmul(&values)?;
                (from_prompt + merged(&from_reply)?)?
            }
            (Rows::Replies, None) => candle_core::bail!("a reply needs a prompt"),
            (Rows::Prompt, _) => {
                let (keys, values) = append(&mut self.prompt[layer], keys, values)?;
                let length = keys.dim(1)?;
                let mask: Vec<f32> = (length - count..length)
                    .flat_map(|at| (0..length).map(move |seen| if seen > at { f32::NEG_INFINITY } else { 0.0 }))
                    .collect();
                let mask = Tensor::from_vec(mask, (count, 1, length), queries.device())?;
                let scores = split(&queries.matmul(&keys.t()?)?)?.broadcast_add(&mask)?;
                merged(&softmax_last_dim(&scores)?)?.matmul(&values)?
            }
        };
        mixed.reshape((kv_heads, count, ()))?.transpose(0, 1)?.reshape((count, width))
    }
}
