//! The rows below a header, one by one or in batches.

use std::io;

use bp_lang::sheet::{Kind, Row, Sheet};

/// Rows that go from thread to thread together.
#[derive(Default)]
pub struct SomeRows {
    /// The first `len` are its rows; the others keep their buffers.
    buffers: Vec<Row>,
    pub len: usize,
    /// Why the file ended early, after these rows.
    pub broken: Option<io::Error>,
}

impl SomeRows {
    pub fn rows(&self) -> &[Row] {
        &self.buffers[..self.len]
    }
}

/// The rows of a sheet, without its blank space.
pub struct Rows {
    sheet: Sheet<'static>,
    /// Empty lines are missing values only if a row follows, so they wait before the `held` row.
    blank_lines: u64,
    held: Option<Row>,
    ended: bool,
}

impl Rows {
    pub fn new(sheet: Sheet<'static>) -> Self {
        Self { sheet, blank_lines: 0, held: None, ended: false }
    }

    /// Puts up to `most` rows in `batch`, and returns whether it has anything to tell.
    pub fn fill(
        &mut self,
        batch: &mut SomeRows,
        most: usize,
        counts: impl Fn(Kind) -> bool,
    ) -> bool {
        batch.buffers.resize_with(most, Row::default);
        batch.len = 0;
        while batch.len < most && !self.ended {
            match self.read(&mut batch.buffers[batch.len], &counts) {
                Ok(true) => batch.len += 1,
                Ok(false) => self.ended = true,
                Err(cause) => (self.ended, batch.broken) = (true, Some(cause)),
            }
        }
        batch.len > 0 || batch.broken.is_some()
    }

    /// Reads the next row whose kind `counts`, and returns whether there was one.
    pub fn read(&mut self, row: &mut Row, counts: impl Fn(Kind) -> bool) -> io::Result<bool> {
        while self.held.is_none() {
            if !self.sheet.read(row)? {
                return Ok(false);
            }
            match row.kind() {
                kind if !counts(kind) => {}
                Kind::EmptyLine => self.blank_lines += 1,
                _ if self.blank_lines == 0 => return Ok(true),
                _ => self.held = Some(row.clone()),
            }
        }
        *row = match self.held.take_if(|_| self.blank_lines == 0) {
            Some(held) => held,
            None => {
                self.blank_lines -= 1;
                Row::empty(self.held.as_ref().map_or(0, Row::line) - self.blank_lines - 1)
            }
        };
        Ok(true)
    }
}
