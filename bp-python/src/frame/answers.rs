//! A row of results for each row of a frame.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use bp_lang::{CaseRequest, CaseResult, Cases, Data, Query, Wanted};
use pyo3::exceptions::{PyMemoryError, PyOSError};

use super::rows::Rows;
use super::{Stream, batches};
use crate::failure::Failure;
use crate::grid::{self, Grid};
use crate::job::{Job, lock};
use crate::json;
use crate::results::{self, Column, Table};

/// Each outcome is a column with a name, so more than these are refused before any is named.
const MOST_OUTCOMES: f64 = (1 << 20) as f64;

pub struct Request<'a> {
    pub query: &'a Query<'static>,
    pub wanted: Wanted,
    pub cases: CaseRequest,
    pub missing: &'a [String],
    /// Whether a row without an answer gets a message and empty cells, and does not end the call.
    pub keeps_errors: bool,
    pub threads: usize,
}

impl Request<'_> {
    pub fn answer(&self, Stream(stream): Stream, job: &Arc<Job>) -> Result<Table, Failure> {
        let schema = stream.schema();
        let frame: Result<Vec<RecordBatch>, _> = stream.collect();
        let frame =
            frame.map_err(|fault| PyOSError::new_err(format!("cannot read the frame: {fault}")))?;
        let rows: usize = frame.iter().map(RecordBatch::num_rows).sum();
        job.rows_in_all.store(rows as u64, Ordering::Relaxed);

        let reader = RecordBatchIterator::new(frame.iter().cloned().map(Ok), schema);
        let data = Data::frame("frame", Rows::new(reader, job));
        let data = self.missing.iter().fold(data, |data, text| data.missing(text));
        let cases = Cases::open(self.query, data, self.cases.clone())?;
        job.note(cases.notes());
        let columns = self.columns()?;
        let (numbers, errors) = grid::filled(rows, columns.len(), |grid| {
            let is_done = cases
                .batching()
                .is_some_and(|it| batches::answer(&it, &frame, grid, self.threads, job));
            if is_done { Ok(Vec::new()) } else { self.row_by_row(cases, grid, job) }
        })?;
        Ok((json::write(&columns), numbers, errors))
    }

    fn columns(&self) -> Result<Vec<Column>, Failure> {
        let outcomes: f64 =
            self.query.searched().iter().map(|it| it.values().count() as f64).product();
        if matches!(self.wanted, Wanted::Distribution | Wanted::Smoothed)
            && outcomes > MOST_OUTCOMES
        {
            let message = format!(
                "the answer would have {outcomes} columns, and the limit is {MOST_OUTCOMES}; ask for `best` or `marginals`"
            );
            return Err(PyMemoryError::new_err(message).into());
        }
        Ok(results::columns(self.query, self.wanted))
    }

    /// It returns the position and the message of each row without an answer.
    fn row_by_row(
        &self,
        cases: Cases<'_>,
        grid: &mut Grid<'_>,
        job: &Job,
    ) -> Result<Vec<(u64, String)>, Failure> {
        let width = grid.width();
        job.rows_done.store(0, Ordering::Relaxed);
        let errors = Mutex::new(BTreeMap::new());
        let render = |result: &CaseResult<'_>, bytes: &mut Vec<u8>| {
            let mut write = |number: f64| bytes.extend(number.to_ne_bytes());
            match &result.finding {
                Ok(finding) => results::write_row(finding, &mut write),
                Err(error) => {
                    (0..width).for_each(|_| write(f64::NAN));
                    lock(&errors).insert(result.line, error.clone());
                }
            }
        };
        let ending = cases.render(self.threads, render, |bytes| {
            bytes.as_chunks().0.iter().for_each(|&number| grid.push(f64::from_ne_bytes(number)));
            let is_doomed = !self.keeps_errors && !lock(&errors).is_empty();
            if is_doomed || job.is_stopped() { Err(Failure::Stopped) } else { Ok(()) }
        });
        // By now every thread has finished its rows, so the first of these is the frame's first.
        let mut errors = std::mem::take(&mut *lock(&errors));
        if !self.keeps_errors
            && let Some((row, error)) = errors.pop_first()
        {
            return Err(Failure::InRow(row, error));
        }
        let tally = ending?;
        job.note(&tally.notes);
        job.warn(&tally.warnings);
        assert!(grid.is_full(), "each row has one result");
        Ok(errors.into_iter().map(|(row, error)| (row, error.in_one_line())).collect())
    }
}
