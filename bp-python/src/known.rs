//! The known values of one case, as Python gives them.

use bp_lang::{AskError, Asker, Error, Query};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyString};

/// Each name with its value. The library reads every value as it would the command's argument.
pub struct Known(Vec<(PyBackedStr, Value)>);

enum Value {
    Text(PyBackedStr),
    Truth(bool),
    Weights(Vec<f64>),
    Missing,
}

/// An asker and a query have the same setters, with no trait in common.
macro_rules! tell {
    ($known:expr, $case:expr) => {{
        $case.clear();
        $known.0.iter().try_for_each(|(name, value)| match value {
            Value::Text(text) => $case.set(name, text),
            Value::Truth(truth) => $case.set(name, if *truth { "true" } else { "false" }),
            Value::Weights(weights) => $case.set_weights(name, weights),
            Value::Missing => $case.unset(name),
        })
    }};
}

impl Known {
    pub fn of(values: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut entries = Vec::with_capacity(values.len());
        for (name, value) in values {
            let name: PyBackedStr = name.extract()?;
            let Some(value) = Value::of(&value)? else {
                return Err(PyTypeError::new_err(format!(
                    "{:?} is given a {}; give it a label, a bool, a number, a list of weights in declared order, or None",
                    &*name,
                    value.get_type().name()?
                )));
            };
            entries.push((name, value));
        }
        Ok(Self(entries))
    }

    pub fn tell_asker(&self, asker: &mut Asker) -> Result<(), AskError> {
        tell!(self, asker)
    }

    pub fn tell_query(&self, query: &mut Query<'_>) -> Result<(), Error> {
        tell!(self, query)
    }
}

impl Value {
    fn of(value: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        // A failed extraction is slow, so Python's own types are recognised first.
        if value.is_instance_of::<PyString>() {
            return Ok(Some(Self::Text(value.extract()?)));
        } else if let Ok(truth) = value.cast::<PyBool>() {
            return Ok(Some(Self::Truth(truth.is_true())));
        } else if value.is_none() {
            return Ok(Some(Self::Missing));
        }
        let is_number = value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>();
        if !is_number && (value.is_instance_of::<PyBytes>() || value.hasattr("keys")?) {
            // These would pass for lists, and a `Series` would lose its labels.
            return Ok(None);
        } else if !is_number && let Ok(weights) = value.extract() {
            return Ok(Some(Self::Weights(weights)));
        }
        Ok(match value.extract::<f64>() {
            // These two are how pandas and numpy mark a missing value.
            Err(_) => (value.get_type().name()? == "NAType").then_some(Self::Missing),
            Ok(number) if number.is_nan() => Some(Self::Missing),
            Ok(_) => Some(Self::Text(value.str()?.try_into()?)),
        })
    }
}
