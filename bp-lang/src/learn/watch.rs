//! Tells a caller how long work goes, and lets it stop that work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::codes::STOPPED;

/// Something that a person may want to hear while a [`Lesson`](crate::Lesson), a
/// [`Scoring`](crate::Scoring) or a [`Discovery`](crate::Discovery) runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum LessonEvent<'a> {
    /// A choice that was made for them, such as a column that is ignored.
    Note(&'a str),
    /// EM has made an iteration.
    Iteration(&'a Iteration),
    /// Some more rows have been read or worked on. It is a chance to stop.
    Working,
    /// The fold with this number, from 0, is about to be learned and scored.
    Fold(usize),
    /// The search for arcs has made this many restarts.
    Restart(u32),
}

/// How likely the data is under the tables of one run of EM, after some iterations.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Iteration {
    /// Which run it is, from 0. Those after the first are restarts.
    pub run: u32,
    /// How many iterations the run has made. At 0 it has its starting tables.
    pub iteration: u32,
    /// The natural logarithm of the probability of the rows.
    pub log_likelihood: f64,
    /// The log-likelihood plus the logarithm of the prior, up to a constant. No iteration lowers it.
    pub objective: f64,
}

type Listener<'a> = Box<dyn FnMut(LessonEvent<'_>) + 'a>;

#[derive(Default)]
pub(crate) struct Watch<'a> {
    pub listener: Option<Listener<'a>>,
    pub stop: Arc<AtomicBool>,
}

impl Watch<'_> {
    pub fn note(&mut self, text: &str) {
        self.listener.iter_mut().for_each(|listener| listener(LessonEvent::Note(text)));
    }

    /// Tells of `event`, and fails if the work is to stop.
    pub fn tell(&mut self, event: LessonEvent<'_>) -> Result<(), Diagnostic> {
        self.listener.iter_mut().for_each(|listener| listener(event));
        match self.stop.load(Ordering::Relaxed) {
            true => Err(stopped()),
            false => Ok(()),
        }
    }
}

pub(super) fn stopped() -> Diagnostic {
    Diagnostic::error(STOPPED, "the work was stopped before it had a result")
}
