//! Where rows come from.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bp_runtime::compiler::{normalize, printable};

use super::frame::{Frame, FrameRows};
use super::header::names_in;
use super::rows::{RowReader, RowStream};
use crate::base::diagnostic::Diagnostic;
use crate::base::disk;
use crate::base::sheet::{HeaderHints, Row, Sheet};

/// Rows under a header, to learn from or to answer. Nothing is read until they are used, and then
/// they are streamed, so there may be more of them than memory holds.
pub struct Data<'a> {
    name: String,
    origin: Origin<'a>,
    missing: Vec<String>,
    header: Option<Vec<String>>,
    is_live: bool,
}

enum Origin<'a> {
    File(PathBuf),
    Reader(Box<dyn Read + Send + 'a>),
    Memory { header: Row, rows: Box<dyn Iterator<Item = Row> + Send + 'a> },
    Frame(Box<dyn Frame + 'a>),
}

impl<'a> Data<'a> {
    /// A CSV file, as any spreadsheet saves it, or gzipped.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self::new(&path.to_string_lossy(), Origin::File(path.to_owned()))
    }

    /// The contents of such a file. Messages call it `name`.
    pub fn csv(name: &str, contents: impl Read + Send + 'a) -> Self {
        Self::new(name, Origin::Reader(Box::new(contents)))
    }

    /// Rows that are already cut into cells. An empty cell is a missing value. Messages call them
    /// `name`, and count the header as line 1.
    pub fn rows<Cells>(
        name: &str,
        header: impl IntoIterator<Item: AsRef<str>>,
        rows: impl IntoIterator<Item = Cells, IntoIter: Send + 'a>,
    ) -> Self
    where
        Cells: IntoIterator<Item: AsRef<str>>,
    {
        let header = Row::of_cells(1, header);
        let rows = rows.into_iter().zip(2..).map(|(cells, line)| Row::of_cells(line, cells));
        Self::new(name, Origin::Memory { header, rows: Box::new(rows) })
    }

    /// The rows of a data frame. Messages call it `name`.
    #[doc(hidden)]
    pub fn frame(name: &str, frame: impl Frame + 'a) -> Self {
        Self::new(name, Origin::Frame(Box::new(frame)))
    }

    /// Takes cells that hold `text`, such as `NA`, as missing values too.
    #[must_use]
    pub fn missing(mut self, text: &str) -> Self {
        self.missing.push(text.trim().to_owned());
        self
    }

    /// Says that the CSV has no header, and that these are its columns.
    #[must_use]
    pub fn header(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.header = Some(names.into_iter().map(|name| name.as_ref().to_owned()).collect());
        self
    }

    /// Whether the rows arrive over time, as from a program on a pipe that waits for each answer. No
    /// case then waits for later ones to fill a batch.
    #[must_use]
    #[doc(hidden)]
    pub fn live(mut self, is_live: bool) -> Self {
        self.is_live = is_live;
        self
    }

    fn new(name: &str, origin: Origin<'a>) -> Self {
        let name = printable(name).into_owned();
        Self { name, origin, missing: Vec::new(), header: None, is_live: false }
    }

    /// Reads as far as the header, which is the row that has the most of `names`.
    pub(crate) fn open(
        self,
        names: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<RowReader<'a>, Diagnostic> {
        let spellings = |name: &str| {
            [
                normalize(name).into_owned(),
                printable(name).trim().to_owned(),
                name.trim().to_owned(),
            ]
        };
        let names: HashSet<String> =
            names.into_iter().flat_map(|name| spellings(name.as_ref())).collect();
        let is_name = |cell: &str| names_in(cell).any(|name| names.contains(&name));
        self.open_with(HeaderHints::new(&is_name))
    }

    /// Reads as far as the header, which is the first row that spans the columns below it.
    pub(crate) fn open_with_any_names(self) -> Result<RowReader<'a>, Diagnostic> {
        let is_name = |cell: &str| !cell.is_empty();
        self.open_with(HeaderHints { takes_any_name: true, ..HeaderHints::new(&is_name) })
    }

    fn open_with(self, hints: HeaderHints<'_>) -> Result<RowReader<'a>, Diagnostic> {
        let Self { name, origin, missing, header, is_live } = self;
        let is_netica = name.to_lowercase().trim_end_matches(".gz").ends_with(".cas");
        let hints = HeaderHints { given: header.as_deref(), is_live, is_netica, ..hints };
        let stream: io::Result<RowStream<'a>> = match origin {
            Origin::File(path) => disk::open(&path)
                .and_then(|file| Sheet::open_with(file, &hints))
                .map(RowStream::Sheet),
            Origin::Reader(input) => Sheet::open_with(input, &hints).map(RowStream::Sheet),
            Origin::Memory { header, rows } => Ok(RowStream::Memory { header, rows }),
            Origin::Frame(frame) => Ok(RowStream::Frame(FrameRows::new(frame))),
        };
        RowReader::new(name, stream, missing, is_live)
    }
}

impl fmt::Debug for Data<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Data({})", self.name)
    }
}
