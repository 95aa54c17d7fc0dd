//! The numbers of a frame of results.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::failure::Failure;

/// It lies column by column, so that no library has to copy it.
pub struct Grid<'a> {
    numbers: &'a mut [f64],
    rows: usize,
    width: usize,
    /// The row and the column that [`push`](Self::push) fills next.
    next: (usize, usize),
}

/// Makes an array for `rows` of this `width`, and has `fill` write all of it without the interpreter's lock.
pub fn filled<T: Send>(
    rows: usize,
    width: usize,
    fill: impl FnOnce(&mut Grid<'_>) -> Result<T, Failure> + Send,
) -> Result<(Py<PyArray1<f64>>, T), Failure> {
    Python::attach(|py| {
        // numpy asks for large pages, and raises `MemoryError` where Rust would abort.
        let array = py.import("numpy")?.call_method1("empty", (rows.saturating_mul(width),))?;
        let array = array.cast_into::<PyArray1<f64>>().map_err(PyErr::from)?;
        let mut writer = array.readwrite();
        let numbers = writer.as_slice_mut().map_err(PyErr::from)?;
        let result = py.detach(|| fill(&mut Grid { numbers, rows, width, next: (0, 0) }))?;
        Ok((array.unbind(), result))
    })
}

impl Grid<'_> {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Fills the cells row by row.
    #[inline]
    pub fn push(&mut self, number: f64) {
        let (row, column) = self.next;
        self.numbers[column * self.rows + row] = number;
        self.next = if column + 1 == self.width { (row + 1, 0) } else { (row, column + 1) };
    }

    /// Whether every cell has been pushed.
    pub fn is_full(&self) -> bool {
        self.next == (self.rows, 0)
    }

    pub fn columns(&mut self) -> Vec<&mut [f64]> {
        self.numbers.chunks_mut(self.rows.max(1)).collect()
    }
}
