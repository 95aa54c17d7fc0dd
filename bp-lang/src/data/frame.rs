//! Rows that another library keeps in columns.

use std::io;

use crate::base::sheet::Row;

/// A data frame, as a cursor over its rows.
pub trait Frame: Send {
    /// The names of its columns.
    fn names(&self) -> Vec<String>;

    /// Moves to the next row, and returns whether there is one.
    fn advance(&mut self) -> io::Result<bool>;

    /// The text of the current row's cell in `column`, which is empty if its value is missing.
    fn cell(&mut self, column: usize) -> &str;
}

/// Reads a frame. A row's line is its position from 0, by which the frame's owner knows it.
pub(super) struct FrameRows<'a> {
    pub header: Row,
    frame: Box<dyn Frame + 'a>,
    position: u64,
}

impl<'a> FrameRows<'a> {
    pub fn new(frame: Box<dyn Frame + 'a>) -> Self {
        Self { header: Row::of_cells(0, frame.names()), frame, position: 0 }
    }

    pub fn read(&mut self, row: &mut Row) -> io::Result<bool> {
        if !self.frame.advance()? {
            return Ok(false);
        }
        row.begin_cells(self.position);
        (0..self.header.cells().len()).for_each(|column| row.add_cell(self.frame.cell(column)));
        self.position += 1;
        Ok(true)
    }
}
