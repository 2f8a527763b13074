//! Products of f32 matrices, on the `gemm` crate.

use rayon::prelude::*;
use std::ops::Range;

/// Columns or rows of one task. It is fixed, so that the number of cores cannot change a result.
const BAND: usize = 96;

/// A matrix within a slice.
#[derive(Clone, Copy)]
pub struct View<'a> {
    data: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> View<'a> {
    /// `data` as rows of `columns` numbers.
    pub fn new(data: &'a [f32], columns: usize) -> Self {
        Self { data, rows: data.len() / columns, columns, row_stride: columns, column_stride: 1 }
    }

    pub fn shape(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    pub fn transposed(self) -> Self {
        let Self { data, rows, columns, row_stride, column_stride } = self;
        Self { data, rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride }
    }

    pub fn rows(self, rows: Range<usize>) -> Self {
        assert!(rows.start < rows.end && rows.end <= self.rows);
        Self { data: &self.data[rows.start * self.row_stride..], rows: rows.len(), ..self }
    }

    pub fn columns(self, columns: Range<usize>) -> Self {
        self.transposed().rows(columns).transposed()
    }

    /// A copy, row after row.
    pub fn to_vec(self) -> Vec<f32> {
        const AT_ONCE: usize = 16;
        let mut copy = vec![0.0; self.rows * self.columns];
        copy.par_chunks_mut(AT_ONCE * self.columns).enumerate().for_each(|(band, copy)| {
            let rows = copy.len() / self.columns;
            for column in 0..self.columns {
                let source = &self.data[band * AT_ONCE * self.row_stride + column * self.column_stride..];
                for row in 0..rows {
                    copy[row * self.columns + column] = source[row * self.row_stride];
                }
            }
        });
        copy
    }
}

/// What a product does with the numbers that are in its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Replace,
    Add,
}

/// `scale` × `left` × `right`.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub left: View<'a>,
    pub right: View<'a>,
    pub scale: f32,
}

/// The product's buffer, of which each task writes its own part.
struct SharedOutput(*mut f32);

// SAFETY: tasks write disjoint elements, and nothing reads until all have ended.
unsafe impl Sync for SharedOutput {}

impl SharedOutput {
    fn at(&self, offset: usize) -> *mut f32 {
        self.0.wrapping_add(offset)
    }
}

impl Product<'_> {
    /// Fills all of `output`, on all cores.
    pub fn store(self, store: Store, output: &mut [f32]) {
        let (rows, columns) = (self.left.rows, self.right.columns);
        assert_eq!(output.len(), rows * columns);
        let band = |index: usize, of: usize| index * BAND..of.min((index + 1) * BAND);
        if columns < 2 * BAND {
            return output.par_chunks_mut(BAND * columns).enumerate().for_each(|(index, output)| {
                Self { left: self.left.rows(band(index, rows)), ..self }.store_serially(store, output, columns);
            });
        }
        let output = SharedOutput(output.as_mut_ptr());
        (0..columns.div_ceil(BAND)).into_par_iter().for_each(|index| {
            let part = Self { right: self.right.columns(band(index, columns)), ..self };
            // SAFETY: these columns of the output are this task's alone.
            unsafe { part.write(store, output.at(index * BAND), columns) }
        });
    }

    /// On this thread, into rows that start every `stride` elements of `output`.
    pub(crate) fn store_serially(self, store: Store, output: &mut [f32], stride: usize) {
        assert!(stride >= self.right.columns && output.len() >= (self.left.rows - 1) * stride + self.right.columns);
        // SAFETY: the bounds were checked above.
        unsafe { self.write(store, output.as_mut_ptr(), stride) }
    }

    /// # Safety
    /// The product's rows, `stride` elements apart from `output` on, must be the caller's to write.
    unsafe fn write(self, store: Store, output: *mut f32, stride: usize) {
        /// A transposed factor is read across its rows, of which only a few stay in the cache.
        const TRANSPOSED_DEPTH: usize = 64;
        let depth = self.left.columns;
        assert_eq!(depth, self.right.rows);
        let at_once = if self.left.column_stride == 1 { depth } else { TRANSPOSED_DEPTH };
        for first in (0..depth).step_by(at_once) {
            let part = first..depth.min(first + at_once);
            let (left, right) = (self.left.columns(part.clone()), self.right.rows(part));
            // SAFETY: a view's elements lie in its slice.
            unsafe {
                gemm::gemm(
                    left.rows,
                    right.columns,
                    left.columns,
                    output,
                    1,
                    stride as isize,
                    store == Store::Add || first > 0,
                    left.data.as_ptr(),
                    left.column_stride as isize,
                    left.row_stride as isize,
                    right.data.as_ptr(),
                    right.column_stride as isize,
                    right.row_stride as isize,
                    1.0,
                    self.scale,
                    false,
                    false,
                    false,
                    gemm::Parallelism::None,
                );
            }
        }
    }
}
