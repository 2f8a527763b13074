//! The product of activations and tiled weights, on all cores.

use crate::inputs::InputBlock;
use crate::isa::{Isa, Pass, Sums};
use crate::tiles::{BLOCK, TILE_ROWS, Tiles};
use rayon::prelude::*;

/// The product's buffer, of which each task writes its own columns.
struct SharedOutput(*mut f32);

// SAFETY: tasks write disjoint elements, and nothing reads until all have ended.
unsafe impl Sync for SharedOutput {}

impl SharedOutput {
    /// # Safety
    /// The range must lie in the buffer, and no other task may touch it.
    unsafe fn write(&self, at: usize, values: &[f32]) {
        unsafe { self.0.add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) }
    }
}

impl Tiles<'_> {
    /// Rows of `inputs` times this matrix's transpose.
    pub fn multiply(self, isa: Isa, inputs: &[f32]) -> Vec<f32> {
        assert!(self.columns.is_multiple_of(BLOCK) && inputs.len().is_multiple_of(self.columns));
        let (blocks, group_rows) = (self.columns / BLOCK, isa.rows_per_pass());
        let mut quantised = vec![InputBlock::default(); inputs.len() / BLOCK];
        let groups = quantised.par_chunks_mut(group_rows * blocks).zip(inputs.par_chunks(group_rows * self.columns));
        groups.with_min_len(2).for_each(|(group, rows)| {
            let rows = rows.chunks(self.columns);
            let count = rows.len();
            for (index, row) in rows.enumerate() {
                isa.quantise(row, group[index..].iter_mut().step_by(count));
            }
        });

        let mut product = vec![0.0; inputs.len() / self.columns * self.rows];
        let output = SharedOutput(product.as_mut_ptr());
        let passes = quantised.len().div_ceil(group_rows * blocks);
        // Short runs let a thread that is ahead take over from one that the system has paused.
        (0..self.rows.div_ceil(TILE_ROWS)).into_par_iter().with_max_len(16).for_each(|index| {
            let first = index * TILE_ROWS;
            let width = TILE_ROWS.min(self.rows - first);
            let mut sums = Sums::default();
            for (number, group) in quantised.chunks(group_rows * blocks).enumerate() {
                isa.multiply_tile(self.bits, self.tile(index), group, Pass { number, of: passes }, &mut sums);
                for (row, sums) in sums[..group.len() / blocks].iter().enumerate() {
                    // SAFETY: these columns are this tile's alone, and the row is one of the inputs'.
                    unsafe { output.write((number * group_rows + row) * self.rows + first, &sums[..width]) };
                }
            }
        });
        product
    }
}
