//! Keeps rows for further passes, in bounded memory.
//!
//! A record is an episode, or a row by itself. Equal records that come close together are kept
//! once with the sum of their weights, so a small model's passes cost little however long its data is.

mod unfinished;

use std::collections::BTreeMap;
use std::io::{self, BufReader, BufWriter, Read, SeekFrom, Write};

use self::unfinished::UnfinishedEpisodes;
use super::refusal;
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{self, TemporaryFile};
use crate::base::limits::EPISODE_ROWS;
use crate::model::{Count, Var};

/// About how many bytes of records wait in memory for equal records to be merged with.
const GATHERED: usize = 4 << 20;
/// About how many bytes a map takes for each entry.
const OVERHEAD: usize = 100;

/// Where a row is: its file, by the order in which they were read, and its line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowOrigin {
    pub file: usize,
    pub line: u64,
}

pub(super) struct SpooledRows<'a> {
    pub rows: &'a [Vec<Option<usize>>],
    pub weight: f64,
    /// Where its first row is.
    pub origin: RowOrigin,
}

pub(super) enum SpoolError {
    Scratch(io::Error),
    LongEpisode(RowOrigin),
    MixedWeights(RowOrigin),
    /// This row of the record, from 0, has the probability zero.
    Impossible(RowOrigin, usize),
    /// The caller has asked for the work to stop.
    Stopped(Diagnostic),
}

pub(super) struct Spool {
    file: Box<dyn TemporaryFile>,
    written: u64,
    gathered: BTreeMap<Box<[u8]>, (Count, RowOrigin)>,
    gathered_bytes: usize,
    /// Room for the cells of one row.
    cells: Vec<u8>,
    unfinished: UnfinishedEpisodes,
    /// For each variable, whether some row gives it and whether some row does not.
    pub given: Vec<[bool; 2]>,
}

impl Spool {
    pub fn new(variables: usize) -> Self {
        Self {
            file: disk::temporary_file(),
            written: 0,
            gathered: BTreeMap::new(),
            gathered_bytes: 0,
            cells: Vec::new(),
            unfinished: UnfinishedEpisodes::new(),
            given: vec![[false; 2]; variables],
        }
    }

    /// Adds a row, to the `episode` of the current file with that number or as a record by itself.
    pub fn push(
        &mut self,
        row: &[Option<usize>],
        weight: Count,
        origin: RowOrigin,
        episode: Option<usize>,
    ) -> Result<(), SpoolError> {
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        for (value, given) in row.iter().zip(&mut self.given) {
            given[usize::from(value.is_none())] = true;
            // Seven bits a byte, low ones first; the top bit says that more follow.
            let mut rest = value.map_or(0, |index| index + 1);
            while rest >= 0x80 {
                cells.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            cells.push(rest as u8);
        }
        match episode {
            Some(number) => self.unfinished.push(number, &cells, weight, origin)?,
            None => self.gather(&cells, weight, origin)?,
        }
        self.cells = cells;
        Ok(())
    }

    /// Makes a record of each episode of the file that has been read.
    pub fn end_episodes(&mut self) -> Result<(), SpoolError> {
        let episodes = std::mem::replace(&mut self.unfinished, UnfinishedEpisodes::new());
        Ok(episodes.finish(|episode, cells| self.gather(cells, episode.weight, episode.origin))?)
    }

    /// Writes out all that waits, and returns whether there is any record.
    pub fn finish(&mut self) -> Result<bool, SpoolError> {
        self.flush()?;
        Ok(self.written > 0)
    }

    /// The variables that every row gives, and those that only some do.
    pub fn coverage(&self) -> [Vec<Var>; 2] {
        let having = |pattern| {
            (0..self.given.len()).filter(|&var| self.given[var] == pattern).map(Var::new).collect()
        };
        [having([true, false]), having([true, true])]
    }

    /// Whether no row gives `var`.
    pub fn hides(&self, var: Var) -> bool {
        !self.given[var.index()][0]
    }

    /// Visits each record of a spool that is finished.
    pub fn each(
        &mut self,
        mut visit: impl FnMut(SpooledRows<'_>) -> Result<(), SpoolError>,
    ) -> Result<(), SpoolError> {
        self.file.seek(SeekFrom::Start(0))?;
        let mut input = BufReader::new(&mut self.file);
        let width = self.given.len();
        let mut cells = Vec::new();
        let mut rows = Vec::new();
        for _ in 0..self.written {
            let mut fields = [[0; 8]; 4];
            input.read_exact(fields.as_flattened_mut())?;
            let [length, weight, file, line] = fields.map(u64::from_le_bytes);
            cells.resize(length as usize, 0);
            input.read_exact(&mut cells)?;
            let mut values = cells.split_inclusive(|byte| *byte < 0x80).map(|bytes| {
                let number =
                    bytes.iter().rfold(0, |high, byte| high << 7 | usize::from(byte & 0x7f));
                number.checked_sub(1)
            });
            let count = cells.iter().filter(|byte| **byte < 0x80).count() / width;
            rows.resize_with(count.max(rows.len()), Vec::new);
            for row in &mut rows[..count] {
                row.clear();
                row.extend(values.by_ref().take(width));
            }
            let origin = RowOrigin { file: file as usize, line };
            visit(SpooledRows { rows: &rows[..count], weight: f64::from_bits(weight), origin })?;
        }
        Ok(())
    }

    fn gather(&mut self, cells: &[u8], weight: Count, origin: RowOrigin) -> io::Result<()> {
        match self.gathered.get_mut(cells) {
            Some((total, _)) => *total += weight,
            None if weight == Count::ZERO => {}
            None => {
                self.gathered.insert(cells.into(), (weight, origin));
                self.gathered_bytes += cells.len() + OVERHEAD;
            }
        }
        if self.gathered_bytes > GATHERED { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut output = BufWriter::new(&mut self.file);
        for (cells, (weight, origin)) in std::mem::take(&mut self.gathered) {
            let fields =
                [cells.len() as u64, weight.to_f64().to_bits(), origin.file as u64, origin.line];
            output.write_all(fields.map(u64::to_le_bytes).as_flattened())?;
            output.write_all(&cells)?;
            self.written += 1;
        }
        self.gathered_bytes = 0;
        output.flush()
    }
}

impl From<io::Error> for SpoolError {
    fn from(cause: io::Error) -> Self {
        Self::Scratch(cause)
    }
}

impl SpoolError {
    pub fn diagnostic(self, files: &[String]) -> Diagnostic {
        const IMPOSSIBLE: &str =
            "correct the data, or change the form that gives it the probability 0";
        let at = |origin: RowOrigin| origin.describe(0, files);
        let (message, help) = match self {
            Self::Stopped(error) => return error,
            Self::Scratch(cause) => (
                format!("cannot keep the incomplete rows in a temporary file: {cause}"),
                "set `TMPDIR` to a folder with more room",
            ),
            Self::LongEpisode(origin) => (
                format!("the episode from {} has more than {EPISODE_ROWS} rows", at(origin)),
                "cut the rows into episodes with `--episode COLUMN`",
            ),
            Self::MixedWeights(origin) => (
                format!("{} has another weight than the start of its episode", at(origin)),
                "with `--filter` a weight is that of a whole episode; repeat it in each row",
            ),
            Self::Impossible(origin, step) => {
                (format!("the model rules out {}", origin.describe(step, files)), IMPOSSIBLE)
            }
        };
        refusal(message, help)
    }
}

impl RowOrigin {
    /// Names the row that is `step` rows into the record that starts here.
    pub fn describe(self, step: usize, files: &[String]) -> String {
        let start = format!("line {} of `{}`", self.line, files[self.file]);
        if step == 0 { start } else { format!("row {} of the episode from {start}", step + 1) }
    }
}
