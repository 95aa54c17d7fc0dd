//! The rows below a header, one by one or in batches.

use std::io;

use bp_runtime::Values;

use super::bad_data;
use super::cells::CellFormat;
use super::frame::FrameRows;
use crate::base::diagnostic::Diagnostic;
use crate::base::sheet::{Dialect, Kind, Row, Sheet};

/// Rows that go from thread to thread together.
#[derive(Default)]
pub(crate) struct RowBatch {
    /// The first `len` are its rows; the others keep their buffers for the next time.
    buffers: Vec<Row>,
    pub len: usize,
    /// Why the data ended early, after these rows.
    pub broken: Option<Diagnostic>,
}

impl RowBatch {
    pub fn rows(&self) -> &[Row] {
        &self.buffers[..self.len]
    }
}

pub(super) enum RowStream<'a> {
    Sheet(Sheet<'a>),
    Memory { header: Row, rows: Box<dyn Iterator<Item = Row> + Send + 'a> },
    Frame(FrameRows<'a>),
}

/// Reads the rows of some data, without its blank space.
pub(crate) struct RowReader<'a> {
    /// What messages call the data. It is safe to print.
    pub name: String,
    pub format: CellFormat,
    stream: RowStream<'a>,
    is_live: bool,
    /// Empty lines at the end of a file are not data. So they are only counted until a filled row
    /// comes, which is then `held` back while they are handed out.
    blank_lines: u64,
    held: Option<Row>,
    ended: bool,
}

impl<'a> RowReader<'a> {
    pub(super) fn new(
        name: String,
        stream: io::Result<RowStream<'a>>,
        missing: Vec<String>,
        is_live: bool,
    ) -> Result<Self, Diagnostic> {
        let stream = stream.map_err(|cause| unreadable(&name, &cause))?;
        let format = match &stream {
            RowStream::Sheet(sheet) => CellFormat::new(sheet.dialect(), missing, sheet.is_netica()),
            RowStream::Memory { .. } | RowStream::Frame(_) => {
                CellFormat::new(Dialect::Comma, missing, false)
            }
        };
        Ok(Self { name, format, stream, is_live, blank_lines: 0, held: None, ended: false })
    }

    pub fn header(&self) -> &Row {
        match &self.stream {
            RowStream::Sheet(sheet) => sheet.header(),
            RowStream::Memory { header, .. } | RowStream::Frame(FrameRows { header, .. }) => header,
        }
    }

    /// A frame has no blank space: each of its rows is meant.
    pub fn is_frame(&self) -> bool {
        matches!(self.stream, RowStream::Frame(_))
    }

    /// A note, if the header could as well be the first row of a file that has none.
    pub fn doubt_about_header(&self) -> Option<String> {
        let header = self.header();
        let numbers: Vec<u64> =
            header.cells().map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
        (header.line() > 0 && !numbers.is_sorted()).then(|| self.taken_for_header())
    }

    /// Like [`doubt_about_header`](Self::doubt_about_header), where no known name vouches for it.
    pub fn doubt_about_unknown_header(&self) -> Option<String> {
        let header = self.header();
        let is_value = |cell: &str| {
            cell.parse().is_ok_and(f64::is_finite) || Values::Bool.index_of(cell).is_some()
        };
        // Over one column, a title has the shape of a header.
        let is_doubtful =
            header.line() > 1 || header.cells().len() == 1 || header.cells().any(is_value);
        let is_in_a_file = header.line() > 0 && matches!(self.stream, RowStream::Sheet(_));
        (is_doubtful && is_in_a_file && !self.format.is_netica).then(|| self.taken_for_header())
    }

    fn taken_for_header(&self) -> String {
        format!(
            "line {} of `{}` is taken for the header; if it holds values, name the columns with `--header`",
            self.header().line(),
            self.name
        )
    }

    /// Puts up to `most` rows in `batch`, and returns whether it has rows or an error. Once it has a row, it
    /// does not wait for live data.
    pub fn fill(
        &mut self,
        batch: &mut RowBatch,
        most: usize,
        mut is_data: impl FnMut(Kind) -> bool,
    ) -> bool {
        batch.buffers.resize_with(most, Row::default);
        batch.len = 0;
        while batch.len < most && !self.ended {
            let may_wait = batch.len == 0 || !self.is_live;
            match self.next(&mut batch.buffers[batch.len], may_wait, &mut is_data) {
                Ok(NextRow::Found) => batch.len += 1,
                Ok(NextRow::NotYet) => break,
                Ok(NextRow::End) => self.ended = true,
                Err(error) => (self.ended, batch.broken) = (true, Some(error)),
            }
        }
        batch.len > 0 || batch.broken.is_some()
    }

    /// Reads the next row whose kind `is_data`, and returns whether there was one.
    pub fn read(
        &mut self,
        row: &mut Row,
        is_data: impl FnMut(Kind) -> bool,
    ) -> Result<bool, Diagnostic> {
        Ok(matches!(self.next(row, true, is_data)?, NextRow::Found))
    }

    fn next(
        &mut self,
        row: &mut Row,
        may_wait: bool,
        mut is_data: impl FnMut(Kind) -> bool,
    ) -> Result<NextRow, Diagnostic> {
        while self.held.is_none() {
            if !may_wait
                && !matches!(&self.stream, RowStream::Sheet(sheet) if sheet.has_row_at_hand())
            {
                return Ok(NextRow::NotYet);
            }
            if !self.stream.read(row).map_err(|cause| unreadable(&self.name, &cause))? {
                return Ok(NextRow::End);
            }
            match row.kind() {
                kind if !is_data(kind) => {}
                Kind::EmptyLine => self.blank_lines += 1,
                _ if self.blank_lines == 0 => return Ok(NextRow::Found),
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
        Ok(NextRow::Found)
    }
}

enum NextRow {
    Found,
    /// Live data has no whole row at hand.
    NotYet,
    End,
}

impl RowStream<'_> {
    #[inline]
    fn read(&mut self, row: &mut Row) -> io::Result<bool> {
        match self {
            Self::Sheet(sheet) => sheet.read(row),
            Self::Frame(rows) => rows.read(row),
            Self::Memory { header, rows } => {
                let Some(next) = rows.next() else { return Ok(false) };
                *row = next;
                row.fit(header.cells().len());
                Ok(true)
            }
        }
    }
}

fn unreadable(name: &str, cause: &io::Error) -> Diagnostic {
    bad_data(format!("cannot read `{name}`: {cause}"))
}
