//! Attention in candle's own operations, for GPUs and for CPUs that our kernels do not cover.
//!
//! Each layer keeps all keys and values in one tensor: the prompt's, then those of the replies in
//! the order that they came. A mask shows each query its own, so replies fork without a copy and a
//! whole batch takes two matrix products.

use super::{Attention, Fork, Rows};
use crate::backend::Backend;
use crate::config::Config;
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use std::collections::BTreeSet;

/// The cache grows by this many tokens at a time.
const GROWTH: usize = 512;
/// Slots that no reply uses any more are tolerated up to this number.
const MAX_DEAD_SLOTS: usize = 256;

pub struct TensorAttention {
    device: Device,
    dtype: DType,
    kv_heads: usize,
    head_size: usize,
    /// Query heads per key head.
    sharing: usize,
    /// Keys and values, each `[key head, slot, dimension]`.
    layers: Vec<[Tensor; 2]>,
    capacity: usize,
    prompt: usize,
    /// The slots taken, those of the current pass included.
    used: usize,
    /// The slot of each token of each reply.
    replies: Vec<Vec<u32>>,
    /// The current pass's, `[row, 1, slot]`.
    mask: Tensor,
}

impl TensorAttention {
    pub fn new(config: &Config, backend: &Backend) -> Result<Self> {
        let (device, dtype) = (backend.device().clone(), backend.dtype());
        let empty = || Tensor::zeros((config.kv_heads, GROWTH, config.head_size), dtype, &device);
        Ok(Self {
            layers: (0..config.layers).map(|_| Ok([empty()?, empty()?])).collect::<Result<_>>()?,
            mask: Tensor::zeros(1, dtype, &device)?,
            device,
            dtype,
            kv_heads: config.kv_heads,
            head_size: config.head_size,
            sharing: config.heads / config.kv_heads,
            capacity: GROWTH,
            prompt: 0,
            used: 0,
            replies: Vec::new(),
        })
    }

    fn grow_to(&mut self, slots: usize) -> Result<()> {
        let capacity = slots.next_multiple_of(GROWTH).max(self.capacity);
        for cached in self.layers.iter_mut().flatten().filter(|cached| cached.dims()[1] < capacity) {
            let larger = Tensor::zeros((self.kv_heads, capacity, self.head_size), self.dtype, &self.device)?;
            larger.slice_set(cached, 1, 0)?;
            *cached = larger;
        }
        self.capacity = capacity;
        Ok(())
    }

    fn drop_dead_slots(&mut self) -> Result<()> {
        let live: Vec<u32> = self.replies.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
        if self.used - self.prompt - live.len() <= MAX_DEAD_SLOTS {
            return Ok(());
        }
        if !live.is_empty() {
            let slots = Tensor::new(live.as_slice(), &self.device)?;
            for cached in self.layers.iter().flatten() {
                cached.slice_set(&cached.index_select(&slots, 1)?, 1, self.prompt)?;
            }
        }
        for slot in self.replies.iter_mut().flatten() {
            *slot = (self.prompt + live.partition_point(|earlier| earlier < slot)) as u32;
        }
        self.used = self.prompt + live.len();
        Ok(())
    }

    /// candle's fused kernel, if it has one for this pass. `queries` is `[row, head, dimension]`.
    fn fused(&self, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Option<Tensor>> {
        let (count, heads, _) = queries.dims3()?;
        let scale = (self.head_size as f32).sqrt().recip();
        if !matches!(rows, Rows::Prompt(2..)) || ![64, 128].contains(&self.head_size) {
            return Ok(None);
        }
        #[cfg(feature = "flash-attn")]
        if self.device.is_cuda() && self.dtype != DType::F32 {
            let by_slot = |cached: &Tensor| cached.transpose(0, 1)?.unsqueeze(0);
            let (queries, keys, values) = (queries.unsqueeze(0)?, by_slot(keys)?, by_slot(values)?);
            return candle_flash_attn::flash_attn(&queries, &keys, &values, scale, true).map(Some);
        }
        if !self.device.is_metal() || self.dtype == DType::F32 {
            return Ok(None);
        }
        let batched = |x: &Tensor| x.contiguous()?.unsqueeze(0);
        let mask = self.mask.reshape((1, 1, count, self.used))?.broadcast_as((1, heads, count, self.used))?;
        let (queries, keys, values) = (batched(&queries.transpose(0, 1)?)?, batched(keys)?, batched(values)?);
        candle_nn::ops::sdpa(&queries, &keys, &values, Some(&mask), false, scale, 1.0)?.transpose(1, 2).map(Some)
    }
}

impl Attention for TensorAttention {
    fn rewind(&mut self, kept: usize) {
        (self.prompt, self.used, self.replies) = (kept, kept, vec![Vec::new()]);
    }

    fn regroup(&mut self, forks: &[Fork]) -> Result<()> {
        self.replies = forks.iter().map(|fork| self.replies[fork.parent][..fork.length].to_vec()).collect();
        self.drop_dead_slots()
    }

    fn begin(&mut self, rows: Rows) -> Result<()> {
        let (first, count) = (self.used, rows.count());
        self.grow_to(first + count)?;
        self.used += count;
        let mut mask = vec![f32::NEG_INFINITY; count * self.used];
        let mut views = mask.chunks_mut(self.used).zip(first..);
        match rows {
            Rows::Prompt(_) => {
                for (view, slot) in views {
                    view[..=slot].fill(0.0);
                }
                self.prompt = self.used;
            }
            Rows::Replies(counts) => {
                for (reply, &count) in self.replies.iter_mut().zip(counts) {
                    for (view, slot) in views.by_ref().take(count) {
                        reply.push(slot as u32);
                        view[..self.prompt].fill(0.0);
                        for &own in reply.iter() {
                            view[own as usize] = 0.0;
                        }
                    }
                }
            }
        }
        self.mask = Tensor::from_vec(mask, (count, 1, self.used), &self.device)?.to_dtype(self.dtype)?;
        Ok(())
    }

    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let Self { kv_heads, head_size, sharing, used, .. } = *self;
        let (count, width) = queries.dims2()?;
        let by_head = |x: &Tensor| x.reshape((count, kv_heads, ()))?.transpose(0, 1)?.contiguous();
        let extended = |cached: &Tensor, new: &Tensor| {
            cached.slice_set(&by_head(new)?, 1, used - count)?;
            cached.narrow(1, 0, used)
        };
        let (keys, values) = (extended(&self.layers[layer][0], keys)?, extended(&self.layers[layer][1], values)?);
        if let Some(mixed) = self.fused(rows, &queries.reshape((count, (), head_size))?, &keys, &values)? {
            return mixed.reshape((count, width));
        }
        // All queries of a key head form one matrix, so its keys are read once.
        let merged = |x: &Tensor| x.reshape((kv_heads, count * sharing, ()));
        let scores = merged(&(by_head(queries)? / (head_size as f64).sqrt())?)?.matmul(&keys.t()?)?;
        let scores = scores.reshape((kv_heads, count, sharing, used))?.broadcast_add(&self.mask)?;
        let mixed = merged(&softmax_last_dim(&scores)?)?.matmul(&values)?;
        mixed.reshape((kv_heads, count, ()))?.transpose(0, 1)?.reshape((count, width))
    }
}
