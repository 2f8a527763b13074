//! Causal attention over one whole sequence, and its gradient. Only a few rows of scores exist at a time.

use crate::dense::{Product, Store, View};
use crate::elementwise::{dot, softmax};
use crate::isa::Isa;
use rayon::prelude::*;
use std::ops::Range;

const QUERIES_AT_ONCE: usize = 48;

/// Each matrix has a row for each token, with its heads side by side.
pub struct CausalAttention<'a> {
    pub isa: Isa,
    pub head_size: usize,
    pub queries: View<'a>,
    pub keys: View<'a>,
    pub values: View<'a>,
}

impl CausalAttention<'_> {
    pub fn forward(&self, output: &mut [f32]) {
        let (tokens, width) = self.queries.shape();
        let keys_by_column = self.keys.transposed().to_vec();
        output.par_chunks_mut(QUERIES_AT_ONCE * width).enumerate().with_max_len(1).for_each(|(block, output)| {
            let rows = block * QUERIES_AT_ONCE..tokens.min((block + 1) * QUERIES_AT_ONCE);
            let mut weights = vec![0.0; rows.len() * rows.end];
            for head in 0..width / self.head_size {
                self.weigh(head, rows.clone(), View::new(&keys_by_column, tokens), &mut weights);
                let values = self.values.rows(0..rows.end).columns(self.shared_columns(head));
                let mixed = Product { left: View::new(&weights, rows.end), right: values, scale: 1.0 };
                mixed.store_serially(Store::Replace, &mut output[head * self.head_size..], width);
            }
        });
    }

    /// Writes the gradients of the queries, the keys and the values, given that of the output.
    pub fn backward(&self, gradient: View, outputs: [&mut [f32]; 3]) {
        let (tokens, width) = self.queries.shape();
        let by_column = [self.keys, self.values].map(|matrix| matrix.transposed().to_vec());
        let by_column = by_column.each_ref().map(|matrix| View::new(matrix, tokens));
        let heads = (0..width / self.head_size).into_par_iter().with_max_len(1);
        let heads: Vec<[Vec<f32>; 3]> = heads.map(|head| self.head_backward(head, gradient, by_column)).collect();
        for (which, output) in outputs.into_iter().enumerate() {
            let own_width = output.len() / tokens;
            output.par_chunks_mut(own_width).enumerate().with_min_len(64).for_each(|(token, row)| {
                row.fill(0.0);
                for (sums, sharers) in row.chunks_mut(self.head_size).zip(heads.chunks(width / own_width)) {
                    for head in sharers {
                        for (sum, x) in sums.iter_mut().zip(&head[which][token * self.head_size..]) {
                            *sum += x;
                        }
                    }
                }
            });
        }
    }

    fn head_backward(&self, head: usize, gradient: View, by_column: [View; 2]) -> [Vec<f32>; 3] {
        let (tokens, size, shared) = (self.queries.shape().0, self.head_size, self.shared_columns(head));
        let [mut of_queries, mut of_keys, mut of_values] = [(); 3].map(|()| vec![0.0; tokens * size]);
        let [mut weights, mut of_scores] = [(); 2].map(|()| vec![0.0; QUERIES_AT_ONCE * tokens]);
        for first in (0..tokens).step_by(QUERIES_AT_ONCE) {
            let (rows, seen) = (first..tokens.min(first + QUERIES_AT_ONCE), tokens.min(first + QUERIES_AT_ONCE));
            let (weights, of_scores) = (&mut weights[..rows.len() * seen], &mut of_scores[..rows.len() * seen]);
            let [queries, gradient] =
                [self.queries, gradient].map(|all| all.rows(rows.clone()).columns(self.own_columns(head)));
            self.weigh(head, rows, by_column[0], weights);
            let values = by_column[1].rows(shared.clone()).columns(0..seen);
            Product { left: gradient, right: values, scale: 1.0 }.store_serially(Store::Replace, of_scores, seen);
            for (of_scores, weights) in of_scores.chunks_mut(seen).zip(weights.chunks(seen)) {
                self.isa.vectorised(
                    #[inline(always)]
                    || {
                        let mean = dot(of_scores, weights);
                        for (score, weight) in of_scores.iter_mut().zip(weights) {
                            *score = weight * (*score - mean);
                        }
                    },
                );
            }
            let (weights, of_scores, scale) = (View::new(weights, seen), View::new(of_scores, seen), self.scale());
            let keys = self.keys.rows(0..seen).columns(shared.clone());
            for (left, right, scale, sums) in [
                (of_scores, keys, scale, &mut of_queries[first * size..]),
                (of_scores.transposed(), queries, scale, &mut of_keys[..]),
                (weights.transposed(), gradient, 1.0, &mut of_values[..]),
            ] {
                Product { left, right, scale }.store_serially(Store::Add, sums, size);
            }
        }
        [of_queries, of_keys, of_values]
    }

    /// How much each of `rows` attends to each token up to the last of them.
    fn weigh(&self, head: usize, rows: Range<usize>, keys_by_column: View, weights: &mut [f32]) {
        let left = self.queries.rows(rows.clone()).columns(self.own_columns(head));
        let right = keys_by_column.rows(self.shared_columns(head)).columns(0..rows.end);
        Product { left, right, scale: self.scale() }.store_serially(Store::Replace, weights, rows.end);
        for (weights, token) in weights.chunks_mut(rows.end).zip(rows) {
            let (seen, future) = weights.split_at_mut(token + 1);
            softmax(self.isa, seen);
            future.fill(0.0);
        }
    }

    fn own_columns(&self, head: usize) -> Range<usize> {
        head * self.head_size..(head + 1) * self.head_size
    }

    /// Those of the key and value head that `head` reads.
    fn shared_columns(&self, head: usize) -> Range<usize> {
        self.own_columns(head / (self.queries.shape().1 / self.keys.shape().1))
    }

    fn scale(&self) -> f32 {
        (self.head_size as f32).sqrt().recip()
    }
}
