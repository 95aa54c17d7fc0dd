//! Reads the rows that are cases, and counts them.

use super::columns::CaseColumns;
use crate::base::diagnostic::Diagnostic;
use crate::base::sheet::{Kind, Row};
use crate::data::{RowBatch, RowReader};

pub(super) struct CaseReader<'a> {
    pub rows: RowReader<'a>,
    /// How many cases have been read.
    pub cases: u64,
    /// How many rows had separators and nothing else.
    blank_rows: u64,
}

impl<'a> CaseReader<'a> {
    pub fn new(rows: RowReader<'a>) -> Self {
        Self { rows, cases: 0, blank_rows: 0 }
    }

    /// Puts up to `most` cases in `batch`, and returns whether it has cases or an error.
    pub fn fill(&mut self, batch: &mut RowBatch, most: usize, columns: &CaseColumns<'_>) -> bool {
        let is_filled = self.rows.fill(batch, most, is_case(columns, &mut self.blank_rows));
        self.cases += batch.len as u64;
        is_filled
    }

    /// Reads the next case, and returns whether there was one.
    pub fn read(&mut self, row: &mut Row, columns: &CaseColumns<'_>) -> Result<bool, Diagnostic> {
        let found = self.rows.read(row, is_case(columns, &mut self.blank_rows))?;
        self.cases += u64::from(found);
        Ok(found)
    }

    /// What to say once all is read. A row of empty cells may be a case or a spreadsheet's blank
    /// space, so the choice is stated.
    pub fn notes(&self, columns: &CaseColumns<'_>) -> Vec<String> {
        if self.rows.is_frame() {
            return Vec::new();
        }
        let fate = if columns.is_case(Kind::EmptyCells) {
            "each is a case with every value missing"
        } else {
            "they are skipped, and have no line of output"
        };
        let blank = (self.blank_rows > 0)
            .then(|| format!("{} of the rows had only empty cells; {fate}", self.blank_rows));
        let empty =
            (self.cases == 0).then(|| format!("`{}` has no rows below its header", self.rows.name));
        blank.into_iter().chain(empty).collect()
    }
}

/// Tells cases from blank space, and counts the rows that could be either.
fn is_case(columns: &CaseColumns<'_>, blank_rows: &mut u64) -> impl FnMut(Kind) -> bool {
    |kind| {
        *blank_rows += u64::from(kind == Kind::EmptyCells);
        columns.is_case(kind)
    }
}
