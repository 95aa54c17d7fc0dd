//! A frame, row by row.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow_array::RecordBatchReader;
use bp_lang::tools::python::Frame;

use super::cells::{self, Cells};
use crate::job::Job;

/// Progress is reported once in so many rows.
const REPORTED_ROWS: usize = 64;

/// Holds one record batch at a time, so a stream may be longer than memory.
pub struct Rows<R> {
    batches: R,
    job: Arc<Job>,
    columns: Vec<Cells>,
    /// The rows of the batch that are still to come. The current row is the one before them.
    ahead: std::ops::Range<usize>,
    text: String,
}

impl<R: RecordBatchReader + Send> Rows<R> {
    pub fn new(batches: R, job: &Arc<Job>) -> Self {
        Self {
            batches,
            job: Arc::clone(job),
            columns: Vec::new(),
            ahead: 0..0,
            text: String::new(),
        }
    }
}

impl<R: RecordBatchReader + Send> Frame for Rows<R> {
    fn names(&self) -> Vec<String> {
        self.batches.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    fn advance(&mut self) -> io::Result<bool> {
        while self.ahead.is_empty() {
            let Some(batch) = self.batches.next().transpose().map_err(io::Error::other)? else {
                return Ok(false);
            };
            self.columns = batch.columns().iter().map(cells::of).collect();
            self.ahead = 0..batch.num_rows();
        }
        if self.ahead.start.is_multiple_of(REPORTED_ROWS) {
            self.job
                .rows_done
                .fetch_add(self.ahead.len().min(REPORTED_ROWS) as u64, Ordering::Relaxed);
        }
        self.ahead.start += 1;
        if self.job.is_stopped() { Err(io::ErrorKind::Interrupted.into()) } else { Ok(true) }
    }

    fn cell(&mut self, column: usize) -> &str {
        self.text.clear();
        self.columns[column](self.ahead.start - 1, &mut self.text);
        &self.text
    }
}
