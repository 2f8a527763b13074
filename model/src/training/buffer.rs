//! Matrices in main memory that is used again, because fresh pages cost a fault each.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use throwline_kernels::View;

/// Spare memory, by the width of the matrix that had it.
#[derive(Default, Clone)]
pub struct Pool(Arc<Mutex<HashMap<usize, Vec<Vec<f32>>>>>);

impl Pool {
    fn spare(&self) -> MutexGuard<'_, HashMap<usize, Vec<Vec<f32>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its numbers are left over from an earlier use.
    pub fn take(&self, rows: usize, width: usize) -> Buffer {
        let spare = self.spare().get_mut(&width).and_then(Vec::pop).filter(|memory| memory.len() >= rows * width);
        let memory = spare.unwrap_or_else(|| vec![0.0; rows.next_multiple_of(64) * width]);
        Buffer { memory, rows, width, home: Some(self.clone()) }
    }

    pub fn clear(&self) {
        self.spare().clear();
    }
}

pub struct Buffer {
    memory: Vec<f32>,
    pub rows: usize,
    pub width: usize,
    home: Option<Pool>,
}

impl Buffer {
    /// Outside any pool.
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        Self { rows: values.len() / width, width, memory: values, home: None }
    }

    pub fn view(&self) -> View<'_> {
        View::new(self, self.width)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.memory[..self.rows * self.width]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.memory[..self.rows * self.width]
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(pool) = &self.home {
            pool.spare().entry(self.width).or_default().push(std::mem::take(&mut self.memory));
        }
    }
}
