//! Learning from rows that lie on other machines. Python carries the messages, and does not look inside.

use std::sync::{Arc, Mutex};

use bp_lang::tools::python::{PartitionCounts, PartitionPass, Partitions, PassTables};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::job::{self, Job, lock};
use crate::json;
use crate::lesson::{self, Learning, Source};
use crate::program::Program;

/// A Python function that calls [`read_partition`] on each partition, and lists the results.
struct EachPartition {
    function: Py<PyAny>,
    /// What it raised.
    exception: Arc<Mutex<Option<PyErr>>>,
}

impl EachPartition {
    fn call<T: DeserializeOwned>(&self, tables: Option<String>) -> Option<Vec<T>> {
        let results: PyResult<Vec<T>> = Python::attach(|py| {
            let results: Vec<String> = self.function.call1(py, (tables,))?.extract(py)?;
            results.iter().map(|text| read_message(text)).collect()
        });
        results.map_err(|exception| *lock(&self.exception) = Some(exception)).ok()
    }
}

impl Partitions for EachPartition {
    fn count(&mut self) -> Option<Vec<PartitionCounts>> {
        self.call(None)
    }

    fn pass(&mut self, tables: &PassTables) -> Option<Vec<PartitionPass>> {
        self.call(Some(json::write(tables)))
    }
}

fn read_message<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|fault| {
        PyRuntimeError::new_err(format!("a partition's message is damaged: {fault}"))
    })
}

/// Like `learn`. It runs on the caller's thread, since a cluster's client keeps its settings for each thread.
#[pyfunction]
pub fn learn_from_partitions(
    py: Python<'_>,
    program: &Program,
    each_partition: Py<PyAny>,
    learning: &str,
) -> PyResult<(Program, String)> {
    let learning: Learning = json::read(learning)?;
    let job = Job::default();
    let exception = Arc::default();
    let partitions = EachPartition { function: each_partition, exception: Arc::clone(&exception) };
    let taught = py.detach(|| {
        let learned = learning.lesson(&job).partitions(partitions).teach(&program.checked)?;
        lesson::conclude(program, &learned, &job)
    });
    let exception = lock(&exception).take();
    exception.map_or_else(|| job.conclude(py, taught), Err)
}

/// Counts the rows of one partition, or with `tables` makes a pass of EM over them.
#[pyfunction]
pub fn read_partition(
    py: Python<'_>,
    program: &Program,
    rows: Source,
    name: String,
    tables: Option<&str>,
    learning: &str,
) -> PyResult<String> {
    let learning: Learning = json::read(learning)?;
    let tables: Option<PassTables> = tables.map(read_message).transpose()?;
    let program = program.checked.clone();
    job::run(py, move |job| {
        let lesson = learning.lesson(job);
        let rows = rows.data(&name, &learning.missing, job);
        Ok(match tables {
            None => json::write(&lesson.count_partition(&program, rows)?),
            Some(tables) => json::write(&lesson.pass_over_partition(&program, rows, &tables)?),
        })
    })
}
