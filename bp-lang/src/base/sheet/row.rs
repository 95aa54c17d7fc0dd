//! One row of a sheet, in buffers that serve row after row.

use std::fmt;
use std::ops::Range;

use crate::base::limits;

/// A row. Its cells are unquoted and trimmed.
#[derive(Clone, Debug, Default)]
pub struct Row {
    text: String,
    cells: Vec<CellBytes>,
    /// For each cell that was between quotes: where it starts in the file, and its untrimmed text.
    quoted: Vec<(u32, Range<u32>)>,
    /// Its first byte in the file.
    start: usize,
    line: u64,
    kind: Kind,
}

#[derive(Clone, Debug, Default)]
struct CellBytes {
    in_text: Range<u32>,
    /// From the start of the row.
    in_file: Range<u32>,
}

/// A short text as one number, which is looked up without comparing bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed(u128);

impl Packed {
    /// The last byte holds the length.
    const BYTES: usize = size_of::<u128>();

    /// `text`, if it is short enough.
    pub fn of(text: &str) -> Option<Self> {
        let mut bytes = [0; Self::BYTES];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Self::of_first(bytes, text.len())
    }

    #[inline]
    fn of_first(bytes: [u8; Self::BYTES], len: usize) -> Option<Self> {
        (len < Self::BYTES).then(|| {
            Self(u128::from_le_bytes(bytes) & !(u128::MAX << (8 * len)) | (len as u128) << 120)
        })
    }
}

/// A row is far shorter than 4 GiB, so its positions fit in 32 bits.
fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

#[inline]
fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// What a row holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// At least one cell is not empty.
    Filled,
    /// Nothing but spaces. In a file of one column this may be a missing value.
    #[default]
    EmptyLine,
    /// Only separators or `""`: a row with every value missing, or a spreadsheet's blank row.
    EmptyCells,
    /// Its cells are not to be trusted. The rows after it are unharmed.
    Bad(Fault),
}

/// Why a row is bad. It displays as what follows "line 3".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// It has another number of cells than the header.
    Width {
        /// The cells of the row.
        found: usize,
        /// The columns of the header.
        expected: usize,
    },
    /// A quoted cell does not end with its closing quote.
    Quote,
    /// It is neither in UTF-8 nor plainly in Windows-1252.
    Encoding,
    /// It is longer than a row may be.
    TooLong,
    /// It has one cell more than the header, which may be a row name before the others.
    RowNames,
}

impl Row {
    /// An empty line.
    pub(crate) fn empty(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// A row that comes from no file.
    pub(crate) fn of_cells(line: u64, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut row = Self::default();
        row.begin_cells(line);
        cells.into_iter().for_each(|cell| row.add_cell(cell.as_ref()));
        row
    }

    /// Empties it for cells that come from no file.
    pub(crate) fn begin_cells(&mut self, line: u64) {
        self.restart(0, line);
        self.kind = Kind::EmptyCells;
    }

    pub(crate) fn add_cell(&mut self, cell: &str) {
        if self.text.len() + cell.len() > limits::ROW_BYTES {
            self.spoil(Fault::TooLong);
        }
        if !matches!(self.kind, Kind::Bad(_)) {
            // No file gives the cells their places, so their numbers stand in for those.
            let number = self.cells.len();
            self.push(cell, number..number + 1, !cell.is_empty());
        }
    }

    /// The line of the file on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether it is filled, blank or bad.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The cell in `column`, which is empty if the row has none there.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.text[widen(&cell.in_text)])
    }

    /// The cell in `column` as one number, if it is short and can be read in one load.
    #[inline]
    pub(crate) fn packed(&self, column: usize) -> Option<Packed> {
        let cell = widen(&self.cells.get(column)?.in_text);
        Packed::of_first(*self.text.as_bytes().get(cell.start..)?.first_chunk()?, cell.len())
    }

    /// The cell in `column` with the spaces around it, if it was between quotes.
    pub(crate) fn quoted_text(&self, column: usize) -> Option<&str> {
        let start = self.cells.get(column)?.in_file.start;
        let found = self.quoted.binary_search_by_key(&start, |quoted| quoted.0).ok()?;
        Some(&self.text[widen(&self.quoted[found].1)])
    }

    pub(super) fn is_quoted(&self, column: usize) -> bool {
        self.quoted_text(column).is_some()
    }

    /// Each cell.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cells.iter().map(|cell| &self.text[widen(&cell.in_text)])
    }

    /// The bytes of the file that each cell takes, with its quotes.
    pub(super) fn spans_in_file(&self) -> impl Iterator<Item = Range<usize>> {
        self.cells
            .iter()
            .map(|cell| widen(&cell.in_file))
            .map(|it| self.start + it.start..self.start + it.end)
    }

    pub(super) fn restart(&mut self, start: usize, line: u64) {
        self.text.clear();
        self.cells.clear();
        self.quoted.clear();
        (self.start, self.line, self.kind) = (start, line, Kind::EmptyLine);
    }

    /// `in_file` counts from the start of the row.
    pub(super) fn push(&mut self, untrimmed: &str, in_file: Range<usize>, is_quoted: bool) {
        let whole = self.text.len()..self.text.len() + untrimmed.len();
        let start = whole.end - untrimmed.trim_start().len();
        let text = untrimmed.trim();
        self.text.push_str(untrimmed);
        if is_quoted {
            self.quoted.push((in_file.start as u32, narrow(whole)));
        }
        self.kind = match self.kind {
            Kind::Filled | Kind::Bad(_) => self.kind,
            _ if !text.is_empty() => Kind::Filled,
            Kind::EmptyLine if self.cells.is_empty() && in_file.is_empty() => Kind::EmptyLine,
            Kind::EmptyLine | Kind::EmptyCells => Kind::EmptyCells,
        };
        self.cells.push(CellBytes {
            in_text: narrow(start..start + text.len()),
            in_file: narrow(in_file),
        });
    }

    /// Takes a `line` that is not blank, and is cut at `ends`.
    pub(super) fn fill(&mut self, line: &str, ends: &[usize]) {
        self.text.push_str(line);
        // The padding lets the last cells be packed with one load too.
        self.text.push_str("                ");
        let mut next = 0;
        self.cells.extend(ends.iter().map(|&end| {
            let start = std::mem::replace(&mut next, end + 1);
            CellBytes { in_text: narrow(start..end), in_file: narrow(start..end) }
        }));
        self.kind = Kind::Filled;
    }

    pub(super) fn spoil(&mut self, fault: Fault) {
        self.kind = Kind::Bad(fault);
    }

    pub(super) fn drop_first_cell(&mut self) {
        self.cells.remove(0);
    }

    /// Drops trailing empty cells, but keeps the first `kept` cells.
    pub(super) fn drop_empty_cells_after(&mut self, kept: usize) {
        while self.cells.len() > kept && self.cells.pop_if(|cell| cell.in_text.is_empty()).is_some()
        {
        }
    }

    /// Makes the row `width` cells wide, or bad.
    pub(crate) fn fit(&mut self, width: usize) {
        self.drop_empty_cells_after(width);
        match self.kind {
            Kind::EmptyLine | Kind::EmptyCells => self.cells.resize(width, CellBytes::default()),
            Kind::Filled if self.cells.len() != width => {
                self.spoil(Fault::Width { found: self.cells.len(), expected: width });
            }
            Kind::Filled | Kind::Bad(_) => {}
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Width { found: 1, expected } => {
                write!(f, "has 1 cell, but the header has {expected}")
            }
            Self::Width { found, expected } if *found == expected + 1 => write!(
                f,
                "has {found} cells, but the header has {expected}; if the first is a row name, give its column a heading"
            ),
            Self::Width { found, expected } => {
                write!(f, "has {found} cells, but the header has {expected}")
            }
            Self::RowNames => f.write_str(
                "has one cell more than the header; if the first cells are row names, as R writes them, \
                 give that column a heading or save with `row.names = FALSE`; otherwise remove the last cell",
            ),
            Self::Quote => f.write_str("has a quote that is not closed at the end of its cell"),
            Self::Encoding => f.write_str("is not in UTF-8; save the file as \"CSV UTF-8\""),
            Self::TooLong => write!(f, "is longer than {} MiB", limits::ROW_BYTES >> 20),
        }
    }
}
