//! A loaded program, with the files that it was read from.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bp_lang::tools::{python, view};
use bp_lang::{Error, FileSystem, Host, Loader, Options, WithConstants};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::failure::Failure;
use crate::{job, json};

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// It keeps its files, so that it can be taught or pickled whatever has become of them on disk.
#[pyclass(frozen, module = "bp_lang._native")]
#[derive(Clone)]
pub struct Program {
    pub checked: bp_lang::Program,
    pub settings: Settings,
    files: Arc<Files>,
}

/// The keyword arguments of `bp_lang.load`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    constants: BTreeMap<String, serde_json::Value>,
    memory_limit: Option<f64>,
    pub work_limit: Option<f64>,
    particles: Option<usize>,
}

impl Settings {
    pub fn options(&self) -> Options {
        let mut options = self.particles.into_iter().fold(Options::new(), Options::particles);
        options =
            self.memory_limit.map(|it| it as u64).into_iter().fold(options, Options::memory_limit);
        self.work_limit.map(|it| it as u64).into_iter().fold(options, Options::work_limit)
    }

    /// JSON spells a constant as a program does.
    fn over<'a>(&self, files: &'a dyn Loader) -> WithConstants<'a> {
        self.constants
            .iter()
            .fold(WithConstants::new(files), |loader, (name, value)| loader.set(name, value))
    }
}

/// Gives the files that it has, and reads any other from disk and keeps it.
struct KeptFiles(RefCell<Files>);

impl Loader for KeptFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut files = self.0.borrow_mut();
        if !files.contains_key(path) {
            files.insert(path.to_owned(), FileSystem.read(path)?);
        }
        Ok(files[path].clone())
    }
}

impl Program {
    pub fn read(path: &Path, files: Files, settings: Settings) -> Result<Self, Error> {
        let files = KeptFiles(files.into());
        let checked = bp_lang::Program::load_with(path, &settings.over(&files))?
            .with_options(settings.options());
        Ok(Self { checked, settings, files: files.0.into_inner().into() })
    }

    /// This program with what it has `learned`.
    pub fn taught(&self, learned: &bp_lang::Learned) -> Result<Self, Error> {
        let files = KeptFiles(Files::clone(&self.files).into());
        let checked = learned.program(&files)?;
        let (path, text) = python::source(&checked);
        let mut files = files.0.into_inner();
        files.remove(python::source(&self.checked).0);
        files.insert(path.to_owned(), text.into());
        Ok(Self { checked, settings: self.settings.clone(), files: files.into() })
    }

    /// Does `work` on the checked program, as a long call.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(bp_lang::Program, &job::Job) -> Result<T, Failure> + Send + 'static,
    ) -> PyResult<T> {
        let program = self.checked.clone();
        job::run(py, move |job| work(program, job))
    }
}

#[pymethods]
impl Program {
    /// Loads the file at `path`. Those of `files` take the place of what is on disk.
    #[new]
    fn new(py: Python<'_>, path: PathBuf, files: Files, settings: &str) -> PyResult<Self> {
        let settings = json::read(settings)?;
        job::run(py, move |_| Ok(Self::read(&path, files, settings)?))
    }

    fn path(&self) -> &std::ffi::OsStr {
        python::source(&self.checked).0.as_os_str()
    }

    fn files(&self) -> Vec<(&std::ffi::OsStr, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_os_str(), &bytes[..])).collect()
    }

    fn warnings(&self) -> String {
        json::diagnostics(self.checked.warnings())
    }

    fn variables(&self) -> String {
        json::variables(&Vec::from_iter(self.checked.variables()))
    }

    fn outline(&self) -> String {
        json::write(&view::Outline::of(&self.checked))
    }

    fn table(&self, py: Python<'_>, request: &str) -> PyResult<String> {
        let request = json::read(request)?;
        self.run(py, move |program, _| {
            Ok(json::write(&view::window(&program, &request).map_err(PyValueError::new_err)?))
        })
    }

    fn solve(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, |program, _| Ok(json::write(&program.solve()?)))
    }

    /// Its `.bp` text, as it would be saved at `path`.
    fn text(&self, py: Python<'_>, path: PathBuf) -> PyResult<String> {
        self.run(py, move |program, _| Ok(python::text_at(&program, &path)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(&path, self.text(py, path.clone())?.as_bytes())
    }

    fn convert(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let destination = path.clone();
        let bytes = self.run(py, move |program, job| {
            let export = program.export(destination)?;
            job.warn(&export.warnings);
            Ok(export.bytes)
        })?;
        write(&path, &bytes)
    }

    fn emit(&self, py: Python<'_>, lang: &str, swappable: bool, monitor: bool) -> PyResult<String> {
        let host = match lang {
            "rust" => None,
            "c" => Some(Host::C),
            "csharp" => Some(Host::CSharp),
            "js" | "d.ts" => Some(Host::JavaScript),
            _ => {
                let message =
                    format!("there is no language {lang:?}; choose rust, c, csharp, js or d.ts");
                return Err(PyValueError::new_err(message));
            }
        };
        let wants_declarations = lang == "d.ts";
        let options = self.settings.options().swappable(swappable).monitor(monitor);
        self.run(py, move |program, _| {
            let program = program.with_options(options);
            let Some(host) = host else { return Ok(program.emit()?) };
            let code = program.emit_for(host)?;
            Ok(code.declarations.filter(|_| wants_declarations).unwrap_or(code.source))
        })
    }
}

/// What `bp check` finds in the file at `path`. Those of `files` take the place of what is on disk.
#[pyfunction]
pub fn check(py: Python<'_>, path: PathBuf, files: Files, settings: &str) -> PyResult<String> {
    let settings: Settings = json::read(settings)?;
    job::run(py, move |_| {
        let files = KeptFiles(files.into());
        Ok(json::diagnostics(&bp_lang::Program::check(
            path,
            &settings.over(&files),
            &settings.options(),
        )))
    })
}

fn write(path: &Path, bytes: &[u8]) -> PyResult<()> {
    let name =
        |cause: io::Error| io::Error::new(cause.kind(), format!("cannot write {path:?}: {cause}"));
    Ok(FileSystem.write(path, bytes).map_err(name)?)
}
