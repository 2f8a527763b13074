//! Training's arithmetic on our CPU kernels.

use super::arithmetic::{Arithmetic, Direction, Factor, Factors, Tables};
use super::buffer::{Buffer, Pool};
use crate::config::Config;
use candle_core::Result;
use rayon::prelude::*;
use std::ops::Range;
use throwline_kernels::{BLOCK, Bits, CausalAttention, Isa, Product, Rowwise, Store, Tiles, View, encode_tiles};

pub struct OnKernels {
    isa: Isa,
    is_quantised: bool,
    head_size: usize,
    epsilon: f32,
    tables: Tables,
    pool: Pool,
}

pub enum Frozen {
    Floats(Buffer),
    /// A block shares its scale along a row, so each direction has its own copy.
    Tiled {
        forward: Tiled,
        backward: Tiled,
    },
}

/// A matrix in 8 bits, its rows padded to whole blocks.
pub struct Tiled {
    bytes: Vec<u8>,
    rows: usize,
    columns: usize,
}

impl Tiled {
    fn new(values: &[f32], width: usize) -> Self {
        let columns = width.next_multiple_of(BLOCK);
        Self {
            bytes: with_whole_blocks(values, width, |rows| encode_tiles(rows, columns)),
            rows: values.len() / width,
            columns,
        }
    }

    fn multiply(&self, isa: Isa, x: &Buffer, output: &mut [f32]) {
        /// So many rows stay in the cache while the weights pass by.
        const ROWS_AT_ONCE: usize = 64;
        let tiles = Tiles { bytes: &self.bytes, bits: Bits::Eight, rows: self.rows, columns: self.columns };
        let bands = output.par_chunks_mut(ROWS_AT_ONCE * self.rows).zip(x.par_chunks(ROWS_AT_ONCE * x.width));
        bands.for_each(|(output, rows)| {
            output.copy_from_slice(&with_whole_blocks(rows, x.width, |rows| tiles.multiply(isa, rows)));
        });
    }
}

/// Only a vocabulary's size can leave a block unfilled.
fn with_whole_blocks<T>(values: &[f32], width: usize, work: impl FnOnce(&[f32]) -> T) -> T {
    if width.is_multiple_of(BLOCK) {
        return work(values);
    }
    let padding = &[0.0; BLOCK][width % BLOCK..];
    work(&values.chunks(width).flat_map(|row| [row, padding]).collect::<Vec<_>>().concat())
}

impl OnKernels {
    pub fn new(config: &Config, is_quantised: bool, tables: Tables) -> Self {
        let (head_size, epsilon) = (config.head_size, config.norm_epsilon);
        Self { isa: Isa::best(), is_quantised, head_size, epsilon, tables, pool: Pool::default() }
    }

    fn filled(&self, rows: usize, width: usize, fill: impl FnOnce(&mut [f32])) -> Result<Buffer> {
        let mut output = self.pool.take(rows, width);
        fill(&mut output);
        Ok(output)
    }

    fn rowwise(&self, x: &Buffer) -> Rowwise {
        Rowwise { isa: self.isa, width: x.width }
    }

    fn attention<'a>(&self, inputs: &'a [Buffer; 3]) -> CausalAttention<'a> {
        let [queries, keys, values] = inputs.each_ref().map(Buffer::view);
        CausalAttention { isa: self.isa, head_size: self.head_size, queries, keys, values }
    }
}

fn product_of(factors: Factors<'_, Buffer>, scale: f32) -> Product<'_> {
    let [left, right] = factors.map(|factor| match factor {
        Factor::Plain(matrix) => matrix.view(),
        Factor::Transposed(matrix) => matrix.view().transposed(),
    });
    Product { left, right, scale }
}

impl Arithmetic for OnKernels {
    type Matrix = Buffer;
    type Frozen = Frozen;

    fn matrix(&self, values: &[f32], width: usize) -> Result<Buffer> {
        Ok(Buffer::new(values.to_vec(), width))
    }

    fn zeros(&self, rows: usize, width: usize) -> Result<Buffer> {
        Ok(Buffer::new(vec![0.0; rows * width], width))
    }

    fn values(&self, matrix: &Buffer) -> Result<Vec<f32>> {
        Ok(matrix.to_vec())
    }

    fn freeze(&self, values: Vec<f32>, width: usize) -> Result<Frozen> {
        if !self.is_quantised {
            return Ok(Frozen::Floats(Buffer::new(values, width)));
        }
        let backward = Tiled::new(&View::new(&values, width).transposed().to_vec(), values.len() / width);
        Ok(Frozen::Tiled { forward: Tiled::new(&values, width), backward })
    }

    fn release(&self) {
        self.pool.clear();
    }

    fn rows(&self, x: &Buffer, rows: Range<usize>) -> Result<Buffer> {
        self.matrix(&x[rows.start * x.width..rows.end * x.width], x.width)
    }

    fn stack(&self, parts: &[Buffer]) -> Result<Buffer> {
        Ok(Buffer::new(parts.iter().map(|part| &**part).collect::<Vec<_>>().concat(), parts[0].width))
    }

    fn add(&self, sum: &mut Buffer, term: &Buffer) -> Result<()> {
        self.rowwise(term).add(sum, term);
        Ok(())
    }

    fn mask(&self, x: &Buffer, window: usize) -> Result<Buffer> {
        let mask = &self.tables.masks[window..][..x.len()];
        self.filled(x.rows, x.width, |output| self.rowwise(x).mask(output, x, mask))
    }

    fn add_masked(&self, sum: &mut Buffer, term: &Buffer, window: usize) -> Result<()> {
        self.rowwise(term).add_masked(sum, term, &self.tables.masks[window..][..term.len()]);
        Ok(())
    }

    fn project(&self, x: &Buffer, weights: &Frozen, direction: Direction) -> Result<Buffer> {
        match (weights, direction) {
            (Frozen::Floats(weights), Direction::Forward) => {
                self.product([Factor::Plain(x), Factor::Transposed(weights)], 1.0)
            }
            (Frozen::Floats(weights), Direction::Backward) => self.product([x, weights].map(Factor::Plain), 1.0),
            (Frozen::Tiled { forward: tiled, .. }, Direction::Forward)
            | (Frozen::Tiled { backward: tiled, .. }, Direction::Backward) => {
                self.filled(x.rows, tiled.rows, |output| tiled.multiply(self.isa, x, output))
            }
        }
    }

    fn product(&self, factors: Factors<Buffer>, scale: f32) -> Result<Buffer> {
        let product = product_of(factors, scale);
        self.filled(product.left.shape().0, product.right.shape().1, |output| product.store(Store::Replace, output))
    }

    fn add_product(&self, sum: &mut Buffer, factors: Factors<Buffer>) -> Result<()> {
        product_of(factors, 1.0).store(Store::Add, sum);
        Ok(())
    }

    fn norm(&self, x: &Buffer, gains: &Buffer) -> Result<Buffer> {
        self.filled(x.rows, x.width, |output| self.rowwise(x).rms_norm(output, x, gains, self.epsilon))
    }

    fn norm_backward(&self, x: &Buffer, gains: &Buffer, mut gradient: Buffer) -> Result<Buffer> {
        self.rowwise(x).rms_norm_backward(&mut gradient, x, gains, self.epsilon);
        Ok(gradient)
    }

    fn rotate(&self, mut x: Buffer, direction: Direction) -> Result<Buffer> {
        let sign = if direction == Direction::Forward { 1.0 } else { -1.0 };
        self.rowwise(&x).rotate(&mut x, self.tables.rotations.each_ref().map(Vec::as_slice), self.head_size, sign);
        Ok(x)
    }

    fn attend(&self, inputs: &[Buffer; 3]) -> Result<Buffer> {
        self.filled(inputs[0].rows, inputs[0].width, |output| self.attention(inputs).forward(output))
    }

    fn attend_backward(&self, inputs: &[Buffer; 3], gradient: &Buffer) -> Result<[Buffer; 3]> {
        let mut outputs = inputs.each_ref().map(|input| self.pool.take(input.rows, input.width));
        self.attention(inputs).backward(gradient.view(), outputs.each_mut().map(|output| &mut **output));
        Ok(outputs)
    }

    fn swiglu(&self, [gate, up]: &[Buffer; 2]) -> Result<Buffer> {
        self.filled(gate.rows, gate.width, |output| self.rowwise(gate).swiglu(output, gate, up))
    }

    fn swiglu_backward(&self, [gate, up]: &[Buffer; 2], mut gradient: Buffer) -> Result<[Buffer; 2]> {
        let of_up = self.filled(up.rows, up.width, |output| self.rowwise(up).swiglu(output, gate, &gradient))?;
        self.rowwise(gate).swiglu_backward(&mut gradient, gate, up);
        Ok([gradient, of_up])
    }

    fn cross_entropy(&self, mut logits: Buffer, targets: &[u32], weight: f32) -> Result<(f64, Buffer)> {
        Ok((self.rowwise(&logits).cross_entropy(&mut logits, targets, weight), logits))
    }
}
