//! Attention on the CPU kernels, over f16 keys and values.

use super::{Attention, Fork, Rows};
use crate::config::Config;
use candle_core::{Device, Result, Tensor};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use throwline_kernels::{GROUP, Isa, STRIP, Strided, softmax};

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

    fn copy_start(&self, length: usize, head_size: usize, spare: &mut Vec<Page>) -> Self {
        let mut copy = Self::default();
        copy.reserve(length, head_size, spare);
        for (copy, page) in copy.pages.iter_mut().zip(&self.pages) {
            copy.copy_from_slice(page);
        }
        Self { length, ..copy }
    }

    fn push(&mut self, key: &[f16], value: &[f16]) {
        let token = self.length % PAGE_TOKENS;
        let (keys, values) = self.pages[self.length / PAGE_TOKENS].split_at_mut(PAGE_TOKENS * key.len());
        let column = keys[token / STRIP * STRIP * key.len() + token % STRIP..].iter_mut().step_by(STRIP);
        for (slot, number) in column.zip(key) {
            *slot = *number;
        }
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

/// What one query sees: so many tokens of the prompt, then perhaps so many of a reply.
type View<'a> = (usize, Option<(&'a Track, usize)>);

impl Head {
    /// Attends for up to [`GROUP`] queries, which read the prompt's keys and values together.
    fn attend(&self, isa: Isa, queries: &[f32], views: &[View], output: &mut [f32]) {
        let (rows, head_size) = (views.len(), queries.len() / views.len());
        let shared = views[rows - 1].0;
        let stride = shared + views.iter().filter_map(|view| view.1).map(|(_, own)| own).max().unwrap_or(0) + STRIP;
        let mut scores = vec![0.0; rows * stride];
        let queries = Strided { data: queries, stride: head_size, rows, width: head_size };
        self.prompt.score(isa, queries, shared, &mut scores, stride);
        for (row, (scores, &(mut seen, reply))) in scores.chunks_mut(stride).zip(views).enumerate() {
            scores[seen..].fill(0.0);
            if let Some((reply, own)) = reply {
                let query = Strided { data: &queries.data[row * head_size..], rows: 1, ..queries };
                reply.score(isa, query, own, &mut scores[seen..], 0);
                seen += own;
            }
            softmax(isa, &mut scores[..seen]);
        }
        self.prompt.mix(isa, Strided { data: &scores, stride, rows, width: shared }, output);
        for ((scores, output), (_, reply)) in scores.chunks(stride).zip(output.chunks_mut(head_size)).zip(views) {
            if let Some((reply, own)) = *reply {
                reply.mix(isa, Strided { data: &scores[shared..], stride, rows: 1, width: own }, output);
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
    fn rewind(&mut self, kept: usize) {
        for head in self.layers.iter_mut().flatten() {
            head.prompt.truncate(kept, &mut self.spare);
            self.spare.extend(head.replies.drain(..).flat_map(|reply| reply.pages));
            head.replies.push(Track::default());
        }
    }

    fn regroup(&mut self, forks: &[Fork]) -> Result<()> {
        let is_last_child = |at: usize| forks[at + 1..].iter().all(|later| later.parent != forks[at].parent);
        let takes_over: Vec<bool> = (0..forks.len()).map(is_last_child).collect();
        for head in self.layers.iter_mut().flatten() {
            let mut old = std::mem::take(&mut head.replies);
            for (&Fork { parent, length }, &takes_over) in forks.iter().zip(&takes_over) {
                let mut reply = match takes_over {
                    true => std::mem::take(&mut old[parent]),
                    false => old[parent].copy_start(length, self.head_size, &mut self.spare),
                };
                reply.truncate(length, &mut self.spare);
                head.replies.push(reply);
            }
            self.spare.extend(old.into_iter().flat_map(|reply| reply.pages));
        }
        Ok(())
    }

    fn begin(&mut self, rows: Rows) -> Result<()> {
        for head in self.layers.iter_mut().flatten() {
            match rows {
                Rows::Prompt(count) => head.prompt.reserve(count, self.head_size, &mut self.spare),
                Rows::Replies(counts) => {
                    for (reply, &count) in head.replies.iter_mut().zip(counts) {
                        reply.reserve(count, self.head_size, &mut self.spare);
                    }
                }
            }
        }
        Ok(())
    }

    fn attend(&mut self, layer: usize, rows: Rows, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let Self { isa, head_size, sharing, .. } = *self;
        let (count, width) = queries.dims2()?;
        let heads = &mut self.layers[layer];
        let owners: Vec<Option<usize>> = match rows {
            Rows::Prompt(count) => vec![None; count],
            Rows::Replies(counts) => (0..).zip(counts).flat_map(|(reply, &count)| vec![Some(reply); count]).collect(),
        };
        let (queries, keys, values) = (queries.flatten_all()?.to_vec1::<f32>()?, halves(keys)?, halves(values)?);
        let (key_width, span, scale) = (width / sharing, sharing * head_size, (head_size as f32).sqrt().recip());

        let mut by_head = vec![0.0; count * width];
        heads.par_iter_mut().zip(by_head.par_chunks_mut(count * span)).enumerate().for_each(
            |(index, (head, output))| {
                let mut lengths = Vec::with_capacity(count);
                for (row, owner) in owners.iter().enumerate() {
                    let at = row * key_width + index * head_size;
                    let track = owner.map_or(&mut head.prompt, |reply| &mut head.replies[reply]);
                    track.push(&keys[at..][..head_size], &values[at..][..head_size]);
                    lengths.push(track.length);
                }
                let view = |row: usize| match owners[row] {
                    None => (lengths[row], None),
                    Some(reply) => (head.prompt.length, Some((&head.replies[reply], lengths[row]))),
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
