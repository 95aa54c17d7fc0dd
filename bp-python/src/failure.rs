//! Errors and warnings on their way to Python.

use bp_lang::{AskError, Diagnostic, Error};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::json;

const MODULE: &str = "bp_lang._diagnostics";

/// Why a call has no result.
pub enum Failure {
    Refused(Error),
    /// The row of a frame at this position has no answer.
    InRow(u64, Error),
    Stopped,
    Python(PyErr),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<AskError> for Failure {
    fn from(error: AskError) -> Self {
        Self::Refused(error.into())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let (error, row) = match failure {
            Failure::Refused(error) => (error, None),
            Failure::InRow(row, error) => (error, Some(row)),
            Failure::Stopped => return PyKeyboardInterrupt::new_err(()),
            Failure::Python(error) => return error,
        };
        Python::attach(|py| {
            let parts = (json::diagnostics(error.diagnostics()), error.is_impossible(), row);
            let exception =
                py.import(MODULE).and_then(|module| module.call_method1("error_of", parts));
            exception.map_or_else(|fault| fault, Self::from_value)
        })
    }
}

/// Issues the `notes` and `warnings` as Python's warnings, which a user may have made errors.
pub fn warn(py: Python<'_>, notes: &[String], warnings: &[Diagnostic]) -> PyResult<()> {
    if notes.is_empty() && warnings.is_empty() {
        return Ok(());
    }
    py.import(MODULE)?.call_method1("warn", (notes, json::diagnostics(warnings))).map(drop)
}
