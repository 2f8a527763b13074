//! Training's arithmetic on candle's operations, for any device. Norms, softmax and sums are in f32.

use super::arithmetic::{Arithmetic, Direction, Factor, Factors, Tables};
use crate::config::Config;
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::{log_softmax, rms_norm, sigmoid, softmax_last_dim};
use candle_nn::rotary_emb::rope_thd;
use std::ops::Range;

/// Attention's scores exist for only so many tokens at a time.
const QUERIES_AT_ONCE: usize = 512;

pub struct OnCandle {
    device: Device,
    dtype: DType,
    head_size: usize,
    sharing: usize,
    epsilon: f32,
    rotations: [Tensor; 2],
    masks: Tensor,
}

impl OnCandle {
    pub fn new(config: &Config, device: Device, dtype: DType, tables: Tables) -> Result<Self> {
        let [cos, sin] = tables
            .rotations
            .map(|table| Tensor::new(table, &device)?.reshape(((), config.head_size / 2))?.to_dtype(dtype));
        Ok(Self {
            head_size: config.head_size,
            sharing: config.heads / config.kv_heads,
            epsilon: config.norm_epsilon,
            rotations: [cos?, sin?],
            masks: Tensor::new(tables.masks, &device)?,
            device,
            dtype,
        })
    }

    /// Queries, keys and values as `[heads, tokens, head size]`, with each key head once for each of its readers.
    fn by_head(&self, [queries, keys, values]: &[Tensor; 3]) -> Result<[Tensor; 3]> {
        Ok([
            self.split_heads(queries, 1)?,
            self.split_heads(keys, self.sharing)?,
            self.split_heads(values, self.sharing)?,
        ])
    }

    fn split_heads(&self, x: &Tensor, copies: usize) -> Result<Tensor> {
        let (tokens, width) = x.dims2()?;
        let heads = x.reshape((tokens, (), self.head_size))?.transpose(0, 1)?.unsqueeze(1)?;
        let copied = heads.broadcast_as((width / self.head_size, copies, tokens, self.head_size))?;
        copied.contiguous()?.reshape(((), tokens, self.head_size))
    }

    /// The inverse of [`Self::split_heads`] for a gradient: the copies are summed.
    fn join_heads(&self, heads: &Tensor, copies: usize) -> Result<Tensor> {
        let tokens = heads.dim(1)?;
        let summed = heads.reshape(((), copies, tokens, self.head_size))?.sum(1)?;
        summed.transpose(0, 1)?.reshape((tokens, ()))?.to_dtype(self.dtype)
    }

    /// How much each of `queries`, which belong to the last tokens of `keys`, attends to each key.
    fn weights(&self, queries: &Tensor, keys: &Tensor) -> Result<Tensor> {
        let (count, seen) = (queries.dim(1)? as u32, keys.dim(1)? as u32);
        let scores = (wide(&queries.matmul(&keys.t()?)?)? * self.scale())?;
        let own = Tensor::arange(seen - count, seen, &self.device)?.unsqueeze(1)?;
        let is_future = Tensor::arange(0, seen, &self.device)?.unsqueeze(0)?.broadcast_gt(&own)?;
        softmax_last_dim(&scores.broadcast_add(&(wide(&is_future)? * f64::from(f32::MIN))?)?)
    }

    fn scale(&self) -> f64 {
        (self.head_size as f64).sqrt().recip()
    }
}

fn wide(x: &Tensor) -> Result<Tensor> {
    x.to_dtype(DType::F32)
}

fn tokens_of(heads: &Tensor, tokens: Range<usize>) -> Result<Tensor> {
    heads.narrow(1, tokens.start, tokens.len())?.contiguous()
}

fn blocks(tokens: usize) -> impl Iterator<Item = Range<usize>> {
    (0..tokens).step_by(QUERIES_AT_ONCE).map(move |first| first..tokens.min(first + QUERIES_AT_ONCE))
}

fn multiply(factors: Factors<Tensor>) -> Result<Tensor> {
    let [left, right] = factors.map(|factor| match factor {
        Factor::Plain(matrix) => Ok(matrix.clone()),
        Factor::Transposed(matrix) => matrix.t(),
    });
    left?.matmul(&right?)
}

impl Arithmetic for OnCandle {
    type Matrix = Tensor;
    type Frozen = Tensor;

    fn matrix(&self, values: &[f32], width: usize) -> Result<Tensor> {
        Tensor::from_slice(values, (values.len() / width, width), &self.device)?.to_dtype(self.dtype)
    }

    fn zeros(&self, rows: usize, width: usize) -> Result<Tensor> {
        Tensor::zeros((rows, width), DType::F32, &self.device)
    }

    fn values(&self, matrix: &Tensor) -> Result<Vec<f32>> {
        wide(matrix)?.flatten_all()?.to_vec1()
    }

    fn freeze(&self, values: Vec<f32>, width: usize) -> Result<Tensor> {
        self.matrix(&values, width)
    }

    fn rows(&self, x: &Tensor, rows: Range<usize>) -> Result<Tensor> {
        x.narrow(0, rows.start, rows.len())?.force_contiguous()
    }

    fn stack(&self, parts: &[Tensor]) -> Result<Tensor> {
        Tensor::cat(&parts.iter().map(|part| part.to_dtype(self.dtype)).collect::<Result<Vec<_>>>()?, 0)
    }

    fn add(&self, sum: &mut Tensor, term: &Tensor) -> Result<()> {
        *sum = sum.broadcast_add(&term.to_dtype(sum.dtype())?)?;
        Ok(())
    }

    fn mask(&self, x: &Tensor, window: usize) -> Result<Tensor> {
        x * self.masks.narrow(0, window, x.elem_count())?.to_dtype(self.dtype)?.reshape(x.shape())?
    }

    fn project(&self, x: &Tensor, weights: &Tensor, direction: Direction) -> Result<Tensor> {
        if direction == Direction::Forward { x.matmul(&weights.t()?) } else { x.matmul(weights) }
    }

    fn product(&self, factors: Factors<Tensor>, scale: f32) -> Result<Tensor> {
        multiply(factors)? * f64::from(scale)
    }

    fn add_product(&self, sum: &mut Tensor, factors: Factors<Tensor>) -> Result<()> {
        self.add(sum, &multiply(factors)?)
    }

    fn norm(&self, x: &Tensor, gains: &Tensor) -> Result<Tensor> {
        rms_norm(x, &gains.flatten_all()?, self.epsilon)
    }

    fn norm_backward(&self, x: &Tensor, gains: &Tensor, gradient: Tensor) -> Result<Tensor> {
        let x = wide(x)?;
        let inverse = (x.sqr()?.mean_keepdim(1)? + f64::from(self.epsilon))?.sqrt()?.recip()?;
        let scaled = wide(&gradient)?.broadcast_mul(&wide(gains)?)?.broadcast_mul(&inverse)?;
        let along_x = ((&scaled * &x)?.mean_keepdim(1)? * inverse.sqr()?)?;
        (scaled - x.broadcast_mul(&along_x)?)?.to_dtype(self.dtype)
    }

    fn rotate(&self, x: Tensor, direction: Direction) -> Result<Tensor> {
        let tokens = x.dim(0)?;
        let [cos, sin] = self.rotations.each_ref().map(|table| table.narrow(0, 0, tokens));
        let sin = if direction == Direction::Forward { sin? } else { sin?.neg()? };
        rope_thd(&x.reshape((1, tokens, (), self.head_size))?, &cos?, &sin)?.reshape(x.shape())
    }

    fn attend(&self, inputs: &[Tensor; 3]) -> Result<Tensor> {
        let [queries, keys, values] = self.by_head(inputs)?;
        let attend = |rows: Range<usize>| {
            let weights = self.weights(&tokens_of(&queries, rows.clone())?, &tokens_of(&keys, 0..rows.end)?)?;
            weights.to_dtype(self.dtype)?.matmul(&tokens_of(&values, 0..rows.end)?)
        };
        self.join_heads(&Tensor::cat(&blocks(queries.dim(1)?).map(attend).collect::<Result<Vec<_>>>()?, 1)?, 1)
    }

    fn attend_backward(&self, inputs: &[Tensor; 3], gradient: &Tensor) -> Result<[Tensor; 3]> {
        let ([queries, keys, values], gradient) = (self.by_head(inputs)?, self.split_heads(gradient, 1)?);
        let tokens = queries.dim(1)?;
        let mut of_keys = Tensor::zeros(keys.shape(), DType::F32, &self.device)?;
        let (mut of_values, mut of_queries) = (of_keys.clone(), Vec::new());
        for rows in blocks(tokens) {
            let (queries, gradient) = (tokens_of(&queries, rows.clone())?, tokens_of(&gradient, rows.clone())?);
            let (keys, values) = (tokens_of(&keys, 0..rows.end)?, tokens_of(&values, 0..rows.end)?);
            let (weights, of_weights) = (self.weights(&queries, &keys)?, wide(&gradient.matmul(&values.t()?)?)?);
            let centred = of_weights.broadcast_sub(&(&of_weights * &weights)?.sum_keepdim(2)?)?;
            let of_scores = ((centred * &weights)? * self.scale())?.to_dtype(self.dtype)?;
            let padded = |seen: Tensor| wide(&seen)?.pad_with_zeros(1, 0, tokens - rows.end);
            of_queries.push(of_scores.matmul(&keys)?);
            of_keys = (of_keys + padded(of_scores.t()?.matmul(&queries)?)?)?;
            of_values = (of_values + padded(weights.to_dtype(self.dtype)?.t()?.matmul(&gradient)?)?)?;
        }
        let of_queries = self.join_heads(&Tensor::cat(&of_queries, 1)?, 1)?;
        Ok([of_queries, self.join_heads(&of_keys, self.sharing)?, self.join_heads(&of_values, self.sharing)?])
    }

    fn swiglu(&self, [gate, up]: &[Tensor; 2]) -> Result<Tensor> {
        gate.silu()? * up
    }

    fn swiglu_backward(&self, [gate, up]: &[Tensor; 2], gradient: Tensor) -> Result<[Tensor; 2]> {
        let wide_gate = wide(gate)?;
        let open = sigmoid(&wide_gate)?;
        let slope = (((wide_gate * (1.0 - &open)?)? + 1.0)? * open)?.to_dtype(self.dtype)?;
        Ok([((&gradient * up)? * slope)?, (gate.silu()? * gradient)?])
    }

    fn cross_entropy(&self, logits: Tensor, targets: &[u32], weight: f32) -> Result<(f64, Tensor)> {
        let (logs, targets) = (log_softmax(&wide(&logits)?, 1)?, Tensor::new(targets, &self.device)?.unsqueeze(1)?);
        let loss = -logs.gather(&targets, 1)?.sum_all()?.to_scalar::<f32>()?;
        let is_target = Tensor::arange(0, logits.dim(1)? as u32, &self.device)?.unsqueeze(0)?.broadcast_eq(&targets)?;
        Ok((loss.into(), ((logs.exp()? - wide(&is_target)?)? * f64::from(weight))?.to_dtype(self.dtype)?))
    }
}
