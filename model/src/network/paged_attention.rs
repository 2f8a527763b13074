//! Attention on the CPU kernels, over f16 keys and values.

use super::{Attention, Rows};
use crate::config::Config;
use crate::kernels::{GROUP, Isa, STRIP, Strided, softmax};
use candle_core::{Device, Result, Tensor};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

const PAGE_TOKENS: usize = 64;

/// Keys, then values, of one head for [`PAGE_TOKENS`] tokens, each as the tables that the kernel
/// reads: keys as `[token strip][dimension][token]`, values as `[dimension strip][token][dimension]`.
type Page = Box<[f16]>;

/// One head's keys and values for a run of tokens.
#[derive(Default)]
struct Track {
    pages: Vec<Page>,
    length: usize,
}

impl Track {
    fn truncate(&mut self, length: usize, spare: &mut Vec<Page>) {
        self.length = self.length.min(length);
        spare.extend(self.pages.drain(self.length.div_ceil(PAGE_TOKENS)..));
    }

    fn reserve(&mut self, tokens: usize, head_size: usize, spare: &mut Vec<Page>) {
        while self.pages.len() * PAGE_TOKENS < self.length + tokens {
            self.pages.push(spare.pop().unwrap_or_else(|| vec![f16::ZERO; 2 * PAGE_TOKENS * head_size].into()));
        }
    }

    fn push(&mut self, key: &[f16], value: &[f16]) {
        let token = self.length % PAGE_TOKENS;
        let (keys, values) = self.pages[self.length / PAGE_TOKENS].split_at_mut(PAGE_TOKENS * key.len());
        let column = keys[token / STRIP * STRIP * key.len() + token % STRIP..].iter_mut().step_by(STRIP);
        column.zip(key).for_each(|(slot, number)| *slot = *number);
        for (table, strip) in values.chunks_mut(PAGE_TOKENS * STRIP).zip(value.chunks(STRIP)) {
            table[token * STRIP..][..STRIP].copy_from_slice(strip);
        }
        self.length += 1;
    }

    /// Adds each query's products with the first `tokens` keys, rounded up to a strip, to its row of `scores`.
    fn score(&self, isa: Isa, queries: Strided, tokens: usize, scores: &mut [f32], stride: usize) {
        for first in (0..tokens).step_by(STRIP) {
            let table = &self.pages[first / PAGE_TOKENS][first % PAGE_TOKENS * queries.width..];
            isa.accumulate(queries, table, &mut scores[first..], stride);
        }
    }

    /// Adds the values, weighted by each row of `weights`, to that row of `output`.
    fn mix(&self, isa: Isa, weights: Strided, output: &mut [f32]) {
        let head_size = output.len() / weights.rows;
        for (page, first) in self.pages.iter().zip((0..weights.width).step_by(PAGE_TOKENS)) {
            let part =
                Strided { data: &weights.data[first..], width: PAGE_TOKENS.min(weights.width - first), ..weights };
            for (strip, table) in page[PAGE_TOKENS * head_size..].chunks(PAGE_TOKENS * STRIP).enumerate() {
                isa.accumulate(part, table, &mut output[strip * STRIP..], head_size);
            }
        }
    }
}

#[derive(Default)]
struct Head {
    prompt: Track,
    replies: Vec<Track>,
}

/// What one query sees: the start of the prompt, then perhaps a reply.
type View<'a> = (usize, Option<&'a Track>);

impl Head {
    /// Attends for up to [`GROUP`] queries, which read the prompt's keys and values together.
    fn attend(&self, isa: Isa, queries: &[f32], views: &[View], output: &mut [f32]) {
        let (rows, head_size) = (views.len(), queries.len() / views.len());
        let (shared, last_reply) = views[rows - 1];
        let stride = shared + last_reply.map_or(0, |reply| reply.length) + STRIP;
        let mut scores = vec![0.0; rows * stride];
        let queries = Strided { data: queries, stride: head_size, rows, width: head_size };
        self.prompt.score(isa, queries, shared, &mut scores, stride);
        for (row, (scores, &(mut seen, reply))) in scores.chunks_mut(stride).zip(views).enumerate() {
            scores[seen..].fill(0.0);
            if let Some(reply) = reply {
                let query = Strided { data: &queries.data[row * head_size..], rows: 1, ..queries };
                reply.score(isa, query, reply.length, &mut scores[seen..], 0);
                seen += reply.length;
            }
            softmax(isa, &mut scores[..seen]);
        }
        self.prompt.mix(isa, Strided { data: &scores, stride, rows, width: shared }, output);
        for ((scores, output), (_, reply)) in scores.chunks(stride).zip(output.chunks_mut(head_size)).zip(views) {
            if let Some(reply) = reply {
                reply.mix(isa, Strided { data: &scores[shared..], stride, rows: 1, width: reply.length }, output);
            }
        }
    }
}

pub struct PagedAttention {
    isa: Isa,
    head_size: usize,
    /// Query heads per key head.
    sharing: usize,
    layers: Vec<Vec<Head>>,
    /// Pages are recycled, so the cache never holds more than its largest call needed.
    spare: Vec<Page>,
}

impl PagedAttention {
    pub fn new(config: &Config, isa: Isa) -> Self {
        let layers = (0..config.layers).map(|_| (0..config.kv_heads).map(|_| Head::default()).collect()).collect();
        Self { isa, head_size: config.head_size, sharing: config.heads / config.kv_heads, layers, spare: Vec::new() }
    }
}

impl Attention for PagedAttention {
    fn rewind(&mut self, kept: usize) -> Result<()> {
        for head in self.layers.iter_mut().flatten() {
            head.prompt.truncate(kept, &mut self.spare);
        }
        self.keep_replies(&[])
    }

    fn keep_replies(&mut self, kept: &[usize]) -> Result<()> {
        for head in self.layers.iter_mut().flatten() {
            for (row, reply) in std::mem::take(&mut head.replies).into_iter().enumerate() {
                if kept.contains(&row) { head.replies.push(reply) } else { self.spare.extend(reply.pages) }
            }
        }
        Ok(())
    }

    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let Self { isa, head_size, sharing, .. } = *self;
        let (count, width) = queries.dims2()?;
        let heads = &mut self.layers[layer];
        for head in heads.iter_mut() {
            match rows {
                Rows::Prompt => head.prompt.reserve(count, head_size, &mut self.spare),
                Rows::Replies => {
                    head.replies.resize_with(count, Track::default);
                    head.replies.iter_mut().for_each(|reply| reply.reserve(1, head_size, &mut self.spare));
                }
            }
        }
        let (queries, keys, values) = (queries.flatten_all()?.to_vec1::<f32>()?, halves(keys)?, halves(values)?);
        let (key_width, span, scale) = (width / sharing, sharing * head_size, (head_size as f32).sqrt().recip());

        let mut by_head = vec![0.0; count * width];
        heads.par_iter_mut().zip(by_head.par_chunks_mut(count * span)).enumerate().for_each(
            |(index, (head, output))| {
                let earlier = head.prompt.length;
                for row in 0..count {
                    let at = row * key_width + index * head_size;
                    let track = if rows == Rows::Prompt { &mut head.prompt } else { &mut head.replies[row] };
                    track.push(&keys[at..][..head_size], &values[at..][..head_size]);
                }
                let view = |row: usize| match rows {
                    Rows::Prompt => (earlier + row + 1, None),
                    Rows::Replies => (earlier, Some(&head.replies[row])),
                };
                let views: Vec<View> = (0..count * sharing).map(|query| view(query / sharing)).collect();
                let mut scaled = Vec::with_capacity(count * span);
                for row in queries.chunks(width) {
                    scaled.extend(row[index * span..][..span].iter().map(|number| number * scale));
                }
                (
                    scaled.par_chunks(GROUP * head_size),
                    views.par_chunks(GROUP),
                    output.par_chunks_mut(GROUP * head_size),
                )
                    .into_par_iter()
                    .for_each(|(queries, views, output)| head.attend(isa, queries, views, output));
            },
        );
        Tensor::from_vec(by_head, (heads.len(), count, span), &Device::Cpu)?.transpose(0, 1)?.reshape((count, width))
    }
}

fn halves(tensor: &Tensor) -> Result<Vec<f16>> {
    let floats = tensor.flatten_all()?.to_vec1::<f32>()?;
    let mut halves = vec![f16::ZERO; floats.len()];
    halves.convert_from_f32_slice(&floats);
    Ok(halves)
}
