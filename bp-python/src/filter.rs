//! A filter that takes one time step with each call.

use std::sync::Mutex;

use bp_lang::{AskError, Asker, Finding, Tracker};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::Failure;
use crate::job::{self, lock};
use crate::json;
use crate::known::Known;
use crate::program::Program;
use crate::results::Found;

#[pyclass(frozen, module = "bp_lang._native")]
pub struct Filter(Mutex<Belief>);

enum Belief {
    Discrete(Box<Asker>),
    WithReals(Box<Tracker>),
}

#[pymethods]
impl Filter {
    #[new]
    fn new(py: Python<'_>, program: &Program, question: String) -> PyResult<Self> {
        let program = program.checked.clone();
        job::run(py, move |_| {
            let query = program.query(&question)?;
            // A tracker says what is wrong with a question that is no filter.
            let belief = match query.is_filter() && !query.has_reals() {
                true => Belief::Discrete(program.compile(&question)?.asker().into()),
                false => Belief::WithReals(program.tracker(&question)?.into()),
            };
            Ok(Self(belief.into()))
        })
    }

    /// Takes a time step, in which nothing is seen unless `observes`.
    fn step(&self, known: &Bound<'_, PyDict>, observes: bool) -> PyResult<Py<PyAny>> {
        let py = known.py();
        let known = Known::of(known)?;
        let step = || -> Result<Found, Failure> {
            match &mut *lock(&self.0) {
                Belief::Discrete(asker) => {
                    known.tell_asker(asker)?;
                    let answer = if observes { asker.step() } else { asker.advance() };
                    Ok(Found::of(&Finding::Distribution(answer?)))
                }
                Belief::WithReals(tracker) if observes => {
                    known.tell_query(tracker.known())?;
                    Ok(Found::of(&tracker.step()?.into()))
                }
                Belief::WithReals(_) => {
                    let message = "a filter with reals cannot advance; write `?` after its readings, and step without them";
                    Err(PyValueError::new_err(message).into())
                }
            }
        };
        py.detach(step)?.into_python(py)
    }

    /// The belief, in the JSON that Rust stores.
    fn save(&self, py: Python<'_>) -> PyResult<String> {
        let saved = py.detach(|| match &*lock(&self.0) {
            Belief::Discrete(asker) => Ok::<_, AskError>(json::write(&asker.save_belief()?)),
            Belief::WithReals(tracker) => Ok(json::write(&tracker.save())),
        });
        Ok(saved.map_err(Failure::from)?)
    }

    fn restore(&self, py: Python<'_>, saved: &str) -> PyResult<()> {
        let restore = || -> Result<(), Failure> {
            match &mut *lock(&self.0) {
                Belief::Discrete(asker) => Ok(asker.load_belief(&json::read(saved)?)?),
                Belief::WithReals(tracker) => Ok(tracker.restore(&json::read(saved)?)?),
            }
        };
        Ok(py.detach(restore)?)
    }
}
