//! Runs a long call on a thread of its own, while the caller's shows progress and waits for Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bp_lang::{Diagnostic, Iteration, LessonEvent};
use pyo3::prelude::*;

use crate::failure::{self, Failure};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A shorter call shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);
/// How long Ctrl-C waits for the work to stop. Planning cannot stop, and is then left to end by itself.
const STOPPING_TIME: Duration = Duration::from_millis(250);
/// The library's limits on nesting assume the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// What a call and its caller tell each other.
#[derive(Default)]
pub struct Job {
    pub stop: Arc<AtomicBool>,
    pub rows_done: AtomicU64,
    /// 0 if that is not known.
    pub rows_in_all: AtomicU64,
    stage: Mutex<String>,
    notes: Mutex<Vec<String>>,
    warnings: Mutex<Vec<Diagnostic>>,
}

/// Does `work` without the interpreter's lock.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Arc<Job>) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let job = Arc::new(Job::default());
    let (sender, mut receiver) = mpsc::channel();
    let shared = Arc::clone(&job);
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || _ = sender.send(work(&shared)))?;
    let mut bar = None;
    let ending = job.wait(py, &mut receiver, &mut bar);
    if ending.is_err() {
        job.stop.store(true, Ordering::Relaxed);
        _ = receive(py, &mut receiver, STOPPING_TIME);
    }
    bar.iter().try_for_each(|bar| bar.call_method0("close").map(drop))?;
    match ending? {
        Some(result) => job.conclude(py, result),
        None => std::panic::resume_unwind(thread.join().expect_err("it ended without a result")),
    }
}

fn receive<T: Send>(
    py: Python<'_>,
    receiver: &mut Receiver<T>,
    time: Duration,
) -> Result<T, RecvTimeoutError> {
    py.detach(move || receiver.recv_timeout(time))
}

/// No data behind a lock of this crate can be left half changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Job {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn note(&self, notes: &[String]) {
        lock(&self.notes).extend_from_slice(notes);
    }

    pub fn warn<'a>(&self, warnings: impl IntoIterator<Item = &'a Diagnostic>) {
        lock(&self.warnings).extend(warnings.into_iter().cloned());
    }

    pub fn hear(&self, event: LessonEvent<'_>) {
        *lock(&self.stage) = match event {
            LessonEvent::Note(text) => return self.note(&[text.to_owned()]),
            LessonEvent::Iteration(Iteration { iteration, log_likelihood, .. }) => {
                format!("iteration {iteration}, log-likelihood {log_likelihood:.3}")
            }
            LessonEvent::Fold(number) => format!("fold {}", number + 1),
            LessonEvent::Restart(number) => format!("searching for arcs, restart {number}"),
            _ => return,
        };
    }

    /// Issues its warnings, which may explain a failure too, and hands the `result` over.
    pub fn conclude<T>(&self, py: Python<'_>, result: Result<T, Failure>) -> PyResult<T> {
        let notes = std::mem::take(&mut *lock(&self.notes));
        let warnings = std::mem::take(&mut *lock(&self.warnings));
        failure::warn(py, &notes, &warnings)?;
        Ok(result?)
    }

    /// The result, or `None` if the work panicked. An error is one that a signal's handler raised.
    fn wait<'py, T: Send>(
        &self,
        py: Python<'py>,
        receiver: &mut Receiver<T>,
        bar: &mut Option<Bound<'py, PyAny>>,
    ) -> PyResult<Option<T>> {
        let start = Instant::now();
        loop {
            match receive(py, receiver, POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                ended => return Ok(ended.ok()),
            }
            if bar.is_none() && start.elapsed() > QUIET_TIME {
                *bar = Some(py.import("bp_lang._progress")?.call_method0("Bar")?);
            }
            if let Some(bar) = bar {
                let [done, all] =
                    [&self.rows_done, &self.rows_in_all].map(|it| it.load(Ordering::Relaxed));
                let stage = lock(&self.stage).clone();
                bar.call_method1("show", (done, all, stage))?;
            }
        }
    }
}
