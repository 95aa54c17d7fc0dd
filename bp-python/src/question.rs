//! A question, ready for one case after another or for the rows of a frame.

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use bp_lang::{Approximation, Asker, CaseRequest, Query, Wanted};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;

use crate::failure::Failure;
use crate::frame::{self, Stream};
use crate::job::{self, Job, lock};
use crate::known::Known;
use crate::program::Program;
use crate::results::{self, Found, Table};
use crate::{grid, json};

/// A plan of at most so many multiply-adds answers sooner than a thread starts.
const QUICK_WORK: f64 = 1e6;
/// After a case that took no longer, the next gets no thread of its own.
const QUICK_TIME: Duration = Duration::from_millis(2);

#[pyclass(frozen, module = "bp_lang._native")]
pub struct Question {
    program: Program,
    /// A question of all variables has none.
    text: Option<String>,
    /// Nothing is set in it.
    query: Query<'static>,
    /// It is made for the first case. There is none if the plan is not quick.
    asker: OnceLock<Option<Mutex<Asker>>>,
    /// The copy of the query that answered the last case, if that was quick, and what was wanted of it.
    warm: Mutex<Option<(Query<'static>, Wanted)>>,
}

/// The keyword arguments of `Program.ask`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Asking {
    approximate: bool,
    seconds: Option<f64>,
    seed: u64,
    episode: Option<String>,
    missing: Vec<String>,
    keep_errors: bool,
    threads: Option<NonZeroUsize>,
}

impl Asking {
    /// A copy of `query`, which may estimate if that is allowed.
    fn applied(&self, query: &Query<'static>, job: &Job) -> PyResult<Query<'static>> {
        let time = self.seconds.map(Duration::try_from_secs_f64).transpose();
        let time = time.ok().filter(|time| self.approximate || time.is_none());
        let time = time.ok_or_else(|| {
            PyValueError::new_err("`seconds` must be 0 or more, and needs `approximate=True`")
        })?;
        let mut query = query.clone();
        if self.approximate {
            let settings = Approximation::new().seed(self.seed).stop_on(job.stop.clone());
            query.approximate(time.into_iter().fold(settings, Approximation::time_limit));
        }
        Ok(query)
    }
}

#[pymethods]
impl Question {
    /// Without `text` it is about the variables in `only`, or all, and those in `set_from_outside` are interventions.
    #[new]
    fn new(
        py: Python<'_>,
        program: &Program,
        text: Option<String>,
        only: Option<Vec<String>>,
        set_from_outside: Vec<String>,
    ) -> PyResult<Self> {
        let program = program.clone();
        job::run(py, move |_| {
            let mut query = match &text {
                Some(text) => program.checked.query(text)?,
                None => program.checked.query_all(),
            };
            only.iter().try_for_each(|only| query.search_only(only))?;
            set_from_outside.iter().try_for_each(|variable| query.intervene_on(variable))?;
            // Otherwise the first answer could differ from the later ones in its last bits.
            query.expect_many();
            Ok(Self { program, text, query, asker: OnceLock::new(), warm: Mutex::default() })
        })
    }

    fn searched(&self) -> String {
        json::variables(self.query.searched())
    }

    fn known(&self) -> String {
        json::variables(self.query.known().iter().map(|known| &known.0))
    }

    fn is_filter(&self) -> bool {
        self.query.is_filter()
    }

    fn chooses(&self) -> bool {
        self.query.chooses()
    }

    /// The index of the value that `text` means for the first searched variable.
    fn index_meant(&self, text: &str) -> Option<usize> {
        self.query.searched().first()?.values().index_meant(text)
    }

    /// The distribution by a quick plan. Where that has none, `find` answers or says why it cannot.
    fn ask_quickly<'py>(
        &self,
        known: &Bound<'py, PyDict>,
    ) -> PyResult<Option<Bound<'py, PyArray1<f64>>>> {
        let py = known.py();
        let known = Known::of(known)?;
        let Some(asker) = self.quick_asker(py)? else { return Ok(None) };
        let probabilities = {
            let mut asker = lock(asker);
            known.tell_asker(&mut asker).and_then(|()| Ok(asker.ask()?.probabilities().to_vec()))
        };
        Ok(probabilities.ok().map(|it| PyArray1::from_slice(py, &it)))
    }

    /// What is `wanted` of one case, as a row of numbers or as JSON.
    fn find(
        &self,
        wanted: &str,
        known: &Bound<'_, PyDict>,
        asking: Option<&str>,
    ) -> PyResult<Py<PyAny>> {
        let py = known.py();
        let wanted = wanted_named(wanted)?;
        let known = Known::of(known)?;
        let asking: Asking = asking.map(json::read).transpose()?.unwrap_or_default();
        let is_plain = !asking.approximate && asking.seconds.is_none();
        let warm = lock(&self.warm).take_if(|warm| is_plain && warm.1 == wanted);
        let (query, found, time) = match warm {
            Some((query, _)) => {
                let job = Job::default();
                job.conclude(py, py.detach(|| find(query, &known, wanted, &job)))?
            }
            None => {
                let query = self.query.clone();
                job::run(py, move |job| find(asking.applied(&query, job)?, &known, wanted, job))?
            }
        };
        if is_plain && time < QUICK_TIME {
            *lock(&self.warm) = Some((query, wanted));
        }
        found.into_python(py)
    }

    /// What is `wanted` of each row of a frame.
    fn find_each(
        &self,
        py: Python<'_>,
        wanted: &str,
        rows: Stream,
        asking: &str,
    ) -> PyResult<Table> {
        let wanted = wanted_named(wanted)?;
        let asking: Asking = json::read(asking)?;
        let query = self.query.clone();
        job::run(py, move |job| {
            let request = frame::Request {
                query: &asking.applied(&query, job)?,
                wanted,
                cases: asking
                    .episode
                    .as_deref()
                    .into_iter()
                    .fold(CaseRequest::new(wanted), CaseRequest::episode),
                missing: &asking.missing,
                keeps_errors: asking.keep_errors,
                threads: asking.threads.map_or_else(job::cores, usize::from),
            };
            request.answer(rows, job)
        })
    }

    fn draw(&self, known: &Bound<'_, PyDict>, count: u64, seed: u64) -> PyResult<Table> {
        let py = known.py();
        let known = Known::of(known)?;
        let wanted = Wanted::Draws { count, seed };
        let columns = results::columns(&self.query, wanted);
        let mut query = self.query.clone();
        job::run(py, move |job| {
            known.tell_query(&mut query)?;
            job.rows_in_all.store(count, Ordering::Relaxed);
            let (numbers, ()) = grid::filled(count as usize, columns.len(), |grid| {
                query.find(wanted, |finding| {
                    results::write_row(&finding, &mut |number| grid.push(number));
                    job.rows_done.fetch_add(1, Ordering::Relaxed);
                    if job.is_stopped() { Err(Failure::Stopped) } else { Ok(()) }
                })
            })?;
            job.warn(query.warning());
            Ok((json::write(&columns), numbers, Vec::new()))
        })
    }
}

impl Question {
    fn quick_asker(&self, py: Python<'_>) -> PyResult<Option<&Mutex<Asker>>> {
        if let Some(asker) = self.asker.get() {
            return Ok(asker.as_ref());
        }
        let Program { checked, settings, .. } = &self.program;
        let work_limit = settings.work_limit.map_or(QUICK_WORK, |limit| limit.min(QUICK_WORK));
        let program =
            checked.clone().with_options(settings.options().work_limit(work_limit as u64));
        let text = self.text.clone().filter(|_| !self.query.has_reals());
        let plan = job::run(py, move |_| Ok(text.and_then(|text| program.compile(&text).ok())))?;
        Ok(self.asker.get_or_init(|| plan.map(|plan| plan.asker().into())).as_ref())
    }
}

/// It hands `query` back, and says how long it took.
fn find(
    mut query: Query<'static>,
    known: &Known,
    wanted: Wanted,
    job: &Job,
) -> Result<(Query<'static>, Found, Duration), Failure> {
    let start = Instant::now();
    known.tell_query(&mut query)?;
    let mut found = None;
    query.find(wanted, |finding| {
        if let bp_lang::Finding::Estimate(estimate) = &finding {
            job.warn(&estimate.warning);
        }
        found = Some(Found::of(&finding));
        Ok::<_, Failure>(())
    })?;
    job.warn(query.warning());
    Ok((query, found.expect("each of these kinds has one finding"), start.elapsed()))
}

fn wanted_named(name: &str) -> PyResult<Wanted> {
    Ok(match name {
        "distribution" => Wanted::Distribution,
        "smoothed" => Wanted::Smoothed,
        "best" => Wanted::Best,
        "marginals" => Wanted::Marginals,
        "advice" => Wanted::Advice,
        _ => return Err(PyValueError::new_err(format!("there is no kind of result {name:?}"))),
    })
}
