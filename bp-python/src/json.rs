//! The JSON in which settings come and results go.

use bp_lang::{Diagnostic, Values, Variable};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data")
}

/// Reads keyword arguments. A wrong one is a `TypeError`, as in any other Python call.
pub fn read<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    let value: Value =
        serde_json::from_str(text).map_err(|fault| PyTypeError::new_err(fault.to_string()))?;
    serde_path_to_error::deserialize(value)
        .map_err(|fault| PyTypeError::new_err(format!("bad argument {fault}")))
}

/// Each diagnostic as `bp check` gives it, with its full text beside it.
pub fn diagnostics(diagnostics: &[Diagnostic]) -> String {
    write(&Vec::from_iter(diagnostics.iter().map(|it| (it, it.to_string()))))
}

/// The fields of a Python `Variable`, for each of `variables`.
pub fn variables<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> String {
    let fields = |variable: &Variable| {
        let values = variable.values();
        let kind = match values {
            Values::Bool => "bool",
            Values::Range { .. } => "range",
            Values::Open { .. } => "open",
            Values::Bins { .. } => "bins",
            Values::Intervals(_) => "intervals",
            Values::Real => "real",
            _ => "labels",
        };
        // Whole numbers may be too many to list.
        let ends = values.ends();
        let listed = if ends.is_some() || *values == Values::Real { 0 } else { values.count() };
        json!([variable.name(), kind, Vec::from_iter(values.labels().take(listed)), ends])
    };
    write(&Vec::from_iter(variables.into_iter().map(fields)))
}
