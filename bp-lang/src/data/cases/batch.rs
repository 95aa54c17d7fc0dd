//! Lets a caller that keeps its cases in columns answer them in batches, with no text in between.

use bp_runtime::compiler::{Case, Setting};
use bp_runtime::{Asker, Input};

use super::answerer::Answerer;
use crate::data::CellReader;
use crate::infer::query::Wanted;

/// What [`Asker::ask_batch`] needs to answer some [`Cases`](super::Cases).
pub struct Batching<'a> {
    /// It has the weights that hold for every case.
    pub asker: Asker,
    /// The indices of one case. Those that no column gives hold for every case.
    pub case: Vec<u32>,
    /// The columns that give the others.
    pub columns: Vec<BatchColumn<'a>>,
    /// How many copies of the asker keep within the memory limit together.
    pub most_threads: usize,
}

/// A column that gives one index of each case.
pub struct BatchColumn<'a> {
    /// Its position in the data.
    pub position: usize,
    /// The position of its index in a case.
    pub slot: usize,
    /// The index for a missing value, if the question allows one.
    missing: Option<u32>,
    cells: &'a CellReader<'a>,
    reads_numbers_plainly: bool,
}

impl<'a> Batching<'a> {
    /// There is none unless one plan gives each case its distribution, from values alone.
    pub(super) fn of(answerer: &'a Answerer<'a>) -> Option<Self> {
        let Answerer { query, wanted, .. } = answerer;
        if *wanted != Wanted::Distribution || query.is_filter() || query.estimates(*wanted) {
            return None;
        }
        let mut asker = answerer.asker()?;
        let has_slot = |input: Input| matches!(input, Input::Value | Input::OptionalValue);
        let slots =
            Vec::from_iter((0..query.known().len()).filter(|&it| has_slot(query.known()[it].1)));
        let mut columns = Vec::new();
        for column in &answerer.columns.columns {
            let count = column.variable.values().count() as u32;
            asker.store(column.known, has_slot(column.input).then_some(Setting::Value(0))?);
            columns.push(BatchColumn {
                position: column.position,
                slot: slots.binary_search(&column.known).ok()?,
                missing: (column.input == Input::OptionalValue).then_some(count),
                cells: &column.cells,
                reads_numbers_plainly: column.cells.reads_numbers_plainly(),
            });
        }
        let case = asker.given().ok()?.0.to_vec();
        Some(Self { asker, case, columns, most_threads: answerer.threads(usize::MAX) })
    }
}

impl BatchColumn<'_> {
    /// The index that `cell` stands for. Where there is none, answering row by row says why.
    #[inline]
    pub fn index(&self, cell: &str) -> Option<u32> {
        self.cells.value_of(cell).ok()?.map(|index| index as u32).or(self.missing)
    }

    /// Like [`index`](Self::index), for a cell that holds `number`.
    #[inline]
    pub fn index_of_number(&self, number: f64) -> Option<u32> {
        match self.reads_numbers_plainly && number.is_finite() {
            true => self.cells.variable.values().index_of_number(number).map(|index| index as u32),
            false => self.index(&number.to_string()),
        }
    }
}
