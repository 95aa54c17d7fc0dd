//! Reads named columns of a CSV file, also after a spreadsheet has saved it.

use std::fs::File;
use std::path::Path;

use anyhow::{anyhow, bail, ensure};
use bp_lang::sheet::{self, Kind, Sheet};
use bp_runtime::Value;

use crate::senses::by_label;

/// The most rows in a file. A whole day of play has 864,000.
const MOST_ROWS: usize = 4_000_000;

pub struct Row<'a> {
    sheet: &'a Sheet<'a>,
    cells: &'a sheet::Row,
    /// How many times the header is repeated above this row, as happens where files were joined.
    pub joins: u32,
}

/// Reads each row of a file that must have `columns`. Blank rows and other columns are ignored.
/// `kind` is what messages call such a file.
pub fn read<T>(
    path: &Path,
    kind: &str,
    columns: &[&str],
    mut parse_row: impl FnMut(&Row) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let is_column = |name: &str| columns.iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut sheet = Sheet::open(File::open(path)?, is_column)?;
    for column in columns {
        let found = sheet.header().cells().filter(|name| name.eq_ignore_ascii_case(column)).count();
        ensure!(found < 2, "it has the column `{column}` twice");
        ensure!(
            found == 1,
            "it lacks the column `{column}`\nhelp: {kind} has the header {}",
            columns.join(",")
        );
    }

    let mut rows = Vec::new();
    let mut cells = sheet::Row::default();
    let mut joins = 0;
    while sheet.read(&mut cells)? {
        ensure!(rows.len() < MOST_ROWS, "it has more than {MOST_ROWS} rows; split it");
        match cells.kind() {
            Kind::Bad(fault) => bail!("line {} {fault}; mend or delete it", cells.line()),
            Kind::Filled if cells.cells().eq(sheet.header().cells()) => joins += 1,
            Kind::Filled => rows.push(parse_row(&Row { sheet: &sheet, cells: &cells, joins })?),
            _ => {}
        }
    }
    Ok(rows)
}

impl Row<'_> {
    pub fn parse<T>(
        &self,
        column: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> anyhow::Result<T> {
        let position =
            self.sheet.header().cells().position(|name| name.eq_ignore_ascii_case(column));
        let cell = position.map_or("", |position| self.cells.cell(position));
        parse(cell).map_err(|fault| {
            let fault =
                if cell.is_empty() { "it is blank; fill it or delete the row" } else { &fault };
            anyhow!("line {}, column `{column}`: {fault}", self.cells.line())
        })
    }

    pub fn label<T: Value + ToString>(&self, column: &str) -> anyhow::Result<T> {
        self.parse(column, by_label)
    }

    pub fn count(&self, column: &str) -> anyhow::Result<u32> {
        self.parse(column, |cell| {
            let count =
                self.parse_number(cell).ok().filter(|&number| number == number as u32 as f32);
            count
                .map(|count| count as u32)
                .ok_or(format!("`{}` is not a count", cell.escape_debug()))
        })
    }

    pub fn number(&self, column: &str) -> anyhow::Result<f32> {
        self.parse(column, |cell| self.parse_number(cell))
    }

    pub fn optional_number(&self, column: &str) -> anyhow::Result<Option<f32>> {
        self.parse(column, |cell| (!cell.is_empty()).then(|| self.parse_number(cell)).transpose())
    }

    fn parse_number(&self, cell: &str) -> Result<f32, String> {
        let number =
            self.sheet.dialect().number(cell).ok().and_then(|text| text.parse::<f32>().ok());
        number.filter(|number| number.is_finite()).ok_or_else(|| {
            format!("`{}` is not a plain number, such as 1250 or -85", cell.escape_debug())
        })
    }
}
