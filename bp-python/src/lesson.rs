//! Learning, scoring and discovery.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bp_lang::{Data, Discovery, Learned, Lesson, Scoring};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::failure::Failure;
use crate::frame::{Rows, Stream};
use crate::job::{self, Job};
use crate::json;
use crate::program::{self, Program};

/// Rows, from a frame or a CSV file.
pub enum Source {
    Frame(Stream),
    File(PathBuf),
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        source.extract().map(Self::File).or_else(|_| source.extract().map(Self::Frame))
    }
}

impl Source {
    /// Messages call a frame `name`.
    pub fn data(self, name: &str, missing: &[String], job: &Arc<Job>) -> Data<'static> {
        let data = match self {
            Self::Frame(Stream(stream)) => Data::frame(name, Rows::new(stream, job)),
            Self::File(path) => Data::file(path),
        };
        missing.iter().fold(data, |data, text| data.missing(text))
    }
}

/// Of several frames, each is named by its position.
fn all_data(
    sources: Vec<Source>,
    name: &str,
    missing: &[String],
    job: &Arc<Job>,
) -> Vec<Data<'static>> {
    let is_alone = sources.len() == 1;
    let name = |position| if is_alone { name.to_owned() } else { format!("{name} {position}") };
    sources
        .into_iter()
        .enumerate()
        .map(|(position, it)| it.data(&name(position), missing, job))
        .collect()
}

/// The keyword arguments of `Program.learn`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learning {
    all: bool,
    prior: Option<f64>,
    sizes: BTreeMap<String, u32>,
    weight: Option<String>,
    columns: BTreeMap<String, String>,
    previous: BTreeMap<String, String>,
    hidden: Vec<String>,
    filter: Option<String>,
    episode: Option<String>,
    pub missing: Vec<String>,
    seed: u64,
    restarts: u32,
    iterations: Option<u32>,
    tolerance: Option<f64>,
}

impl Learning {
    /// A lesson with these settings and no data yet, which reports to `job`.
    pub fn lesson<'a>(&self, job: &'a Job) -> Lesson<'a> {
        let mut lesson = Lesson::new().all(self.all).seed(self.seed).restarts(self.restarts);
        lesson = self.prior.into_iter().fold(lesson, Lesson::prior);
        lesson = self.iterations.into_iter().fold(lesson, Lesson::iterations);
        lesson = self.tolerance.into_iter().fold(lesson, Lesson::tolerance);
        lesson = self.weight.as_deref().into_iter().fold(lesson, Lesson::weight);
        lesson = self.filter.as_deref().into_iter().fold(lesson, Lesson::filter);
        lesson = self.episode.as_deref().into_iter().fold(lesson, Lesson::episode);
        lesson = self.hidden.iter().fold(lesson, |lesson, variable| lesson.hidden(variable));
        lesson = self.sizes.iter().fold(lesson, |lesson, (name, size)| lesson.size(name, *size));
        lesson =
            self.columns.iter().fold(lesson, |lesson, (name, column)| lesson.column(name, column));
        lesson = self
            .previous
            .iter()
            .fold(lesson, |lesson, (name, column)| lesson.previous(name, column));
        lesson.watch(|event| job.hear(event)).stop_on(job.stop.clone())
    }

    fn lesson_on<'a>(&self, sources: Vec<Source>, job: &'a Arc<Job>) -> Lesson<'a> {
        let lesson = self.lesson(job).threads(job::cores());
        all_data(sources, "frame", &self.missing, job).into_iter().fold(lesson, Lesson::data)
    }
}

/// The taught program, and the JSON of how it went.
#[pyfunction]
pub fn learn(
    py: Python<'_>,
    program: &Program,
    sources: Vec<Source>,
    held_out: Vec<Source>,
    learning: &str,
) -> PyResult<(Program, String)> {
    let learning: Learning = json::read(learning)?;
    let program = program.clone();
    job::run(py, move |job| {
        let held_out = all_data(held_out, "held_out", &learning.missing, job);
        let lesson = held_out.into_iter().fold(learning.lesson_on(sources, job), Lesson::held_out);
        conclude(&program, &lesson.teach(&program.checked)?, job)
    })
}

pub fn conclude(
    program: &Program,
    learned: &Learned,
    job: &Job,
) -> Result<(Program, String), Failure> {
    job.warn(&learned.warnings);
    let last = learned.convergence.map(|it| it.last);
    let converged = learned.convergence.is_none_or(|it| it.converged);
    if !converged {
        job.note(&["the log-likelihood was still rising; `iterations` allows more".into()]);
    }
    let report = json!({
        "rows": learned.rows,
        "iterations": last.map_or(0, |it| it.iteration),
        "converged": converged,
        "log_likelihood": last.map(|it| it.log_likelihood),
        // It may be minus infinity, which JSON has only as text.
        "held_out": learned.held_out.map(|it| it.log_likelihood.to_string()),
    });
    Ok((program.taught(learned)?, json::write(&report)))
}

#[pyfunction]
pub fn score(
    py: Python<'_>,
    program: &Program,
    sources: Vec<Source>,
    target: Option<String>,
    folds: Option<usize>,
    learning: &str,
) -> PyResult<String> {
    let learning: Learning = json::read(learning)?;
    let program = program.checked.clone();
    job::run(py, move |job| {
        let scoring = Scoring::new(learning.lesson_on(sources, job));
        let scoring = target.as_deref().into_iter().fold(scoring, Scoring::target);
        Ok(json::write(&folds.into_iter().fold(scoring, Scoring::folds).score(&program)?))
    })
}

/// The keyword arguments of `bp_lang.discover`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Discovering {
    target: Option<String>,
    forbid: Vec<(String, String)>,
    max_parents: Option<usize>,
    ignore: Vec<String>,
    weight: Option<String>,
    missing: Vec<String>,
    bins: Option<usize>,
    prior: Option<f64>,
    seed: u64,
    restarts: Option<u32>,
}

/// The program that is found gets the name `path`, and the `limits` of `bp_lang.load`.
#[pyfunction]
pub fn discover(
    py: Python<'_>,
    sources: Vec<Source>,
    start: Option<&Program>,
    path: PathBuf,
    settings: &str,
    limits: &str,
) -> PyResult<Program> {
    let settings: Discovering = json::read(settings)?;
    let limits: program::Settings = json::read(limits)?;
    let start = start.map(|it| it.checked.clone());
    job::run(py, move |job| {
        let mut it = Discovery::new().seed(settings.seed).options(limits.options());
        it = all_data(sources, "frame", &settings.missing, job)
            .into_iter()
            .fold(it, Discovery::data);
        it = start.iter().fold(it, Discovery::start);
        it = settings.target.as_deref().into_iter().fold(it, Discovery::target);
        it = settings.weight.as_deref().into_iter().fold(it, Discovery::weight);
        it = settings.max_parents.into_iter().fold(it, Discovery::max_parents);
        it = settings.bins.into_iter().fold(it, Discovery::bins);
        it = settings.prior.into_iter().fold(it, Discovery::prior);
        it = settings.restarts.into_iter().fold(it, Discovery::restarts);
        it = settings.ignore.iter().fold(it, |it, column| it.ignore(column));
        it = settings.forbid.iter().fold(it, |it, (parent, child)| it.forbid(parent, child));
        let found = it.watch(|event| job.hear(event)).stop_on(job.stop.clone()).discover()?;
        let files = [(Path::to_owned(&path), found.text.into_bytes())];
        Ok(Program::read(&path, files.into(), limits)?)
    })
}
