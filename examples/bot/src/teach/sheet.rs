//! Reads named columns of a CSV file, also after a spreadsheet has saved it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use bp_runtime::Value;
use csv::{ReaderBuilder, StringRecord, Trim};
use encoding_rs::UTF_8;

use crate::senses::by_label;

/// A whole day of play takes 60 MB.
const MOST_BYTES: u64 = 256 << 20;
/// Title rows may stand above the header.
const HEADER_WITHIN: usize = 50;

pub struct Row<'a> {
    header: &'a StringRecord,
    cells: StringRecord,
    line: usize,
}

/// Blank rows and other columns are ignored.
pub fn read<T>(
    path: &Path,
    columns: &[&str],
    of_row: impl Fn(&Row) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it holds more than 256 MiB; split it");
    // A byte order mark overrides the encoding, and all that counts here is ASCII.
    let text = UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");

    let records = |delimiter| {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        builder.from_reader(text.as_bytes()).into_records()
    };
    let known = |row: &StringRecord| columns.iter().filter(|it| find(row, it).is_some()).count();
    let early = b",;\t|".iter().flat_map(|&delimiter| {
        let rows = records(delimiter).flatten().take(HEADER_WITHIN).enumerate();
        rows.map(move |(index, row)| (delimiter, index, row))
    });
    let best = early.min_by_key(|(_, _, row)| std::cmp::Reverse(known(row)));
    let (delimiter, above, header) = best.context("it is empty")?;
    for column in columns {
        let found = header.iter().filter(|name| name.eq_ignore_ascii_case(column)).count();
        ensure!(found < 2, "it has the column `{column}` twice");
        ensure!(
            found == 1,
            "it lacks the column `{column}`\nhelp: a recording of play has the header {}",
            columns.join(",")
        );
    }

    let width = columns.iter().filter_map(|it| find(&header, it)).max().unwrap_or(0) + 1;
    let mut rows = Vec::new();
    for cells in records(delimiter).skip(above + 1) {
        let cells = cells?;
        // A record's position is before the empty lines that precede it.
        let start = cells.position().map_or((0, 0), |it| (it.line() as usize, it.byte() as usize));
        let line = start.0 + text.bytes().skip(start.1).take_while(|&it| it == b'\n').count();
        if cells.iter().all(str::is_empty) || cells == header {
            continue;
        }
        let spills = cells.iter().skip(header.len()).any(|cell| !cell.is_empty());
        ensure!(
            cells.len() >= width && !spills,
            "line {line} has {} cells, and the header has {}; mend or delete it",
            cells.len(),
            header.len()
        );
        rows.push(of_row(&Row { header: &header, cells, line })?);
    }
    Ok(rows)
}

fn find(header: &StringRecord, column: &str) -> Option<usize> {
    header.iter().position(|name| name.eq_ignore_ascii_case(column))
}

impl Row<'_> {
    pub fn parse<T>(
        &self,
        column: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> anyhow::Result<T> {
        let cell = find(self.header, column).and_then(|index| self.cells.get(index));
        let cell = cell.unwrap_or_default();
        parse(cell).map_err(|fault| {
            let fault =
                if cell.is_empty() { "it is blank; fill it or delete the row" } else { &fault };
            anyhow!("line {}, column `{column}`: {fault}", self.line)
        })
    }

    pub fn label<T: Value + ToString>(&self, column: &str) -> anyhow::Result<T> {
        self.parse(column, by_label)
    }

    pub fn count(&self, column: &str) -> anyhow::Result<u32> {
        self.parse(column, |cell| {
            let count = number(cell).ok().filter(|&number| number == number as u32 as f32);
            count
                .map(|count| count as u32)
                .ok_or(format!("`{}` is not a count", cell.escape_debug()))
        })
    }

    pub fn number(&self, column: &str) -> anyhow::Result<f32> {
        self.parse(column, number)
    }

    pub fn optional_number(&self, column: &str) -> anyhow::Result<Option<f32>> {
        self.parse(column, |cell| (!cell.is_empty()).then(|| number(cell)).transpose())
    }
}

/// A point or a comma is a decimal mark, unless it might group thousands.
fn number(cell: &str) -> Result<f32, String> {
    let ambiguous = cell.rsplit_once([',', '.']).is_some_and(|(_, digits)| digits.len() == 3);
    let number = cell.replace(',', ".").replace('−', "-").parse::<f32>().ok();
    number.filter(|number| number.is_finite() && !ambiguous).ok_or_else(|| {
        format!("`{}` is not a plain number, such as 1250 or -85", cell.escape_debug())
    })
}
