//! Teaching. A player's recording is labelled by a recogniser, or the player selects the labels.
//! Either gives a lesson, which a pupil counts.

pub mod bayesian;
pub mod compare;
pub mod heuristic;
pub mod lesson;
pub mod recording;
pub mod scripted;
mod sheet;

use std::path::{Path, PathBuf};

use crate::bot::State;
use crate::files;
use lesson::{Example, Pupil};
use recording::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recogniser {
    Heuristic,
    Bayesian,
}

impl Recogniser {
    pub const ALL: [Self; 2] = [Self::Heuristic, Self::Bayesian];

    pub fn name(self) -> &'static str {
        match self {
            Self::Heuristic => "heuristic",
            Self::Bayesian => "bayesian",
        }
    }

    /// The behaviour that the player seems to be in at each frame.
    pub fn label(self, frames: &[Frame]) -> anyhow::Result<Vec<State>> {
        let lives = frames.chunk_by(|a, b| a.life == b.life);
        match self {
            Self::Heuristic => Ok(lives.flat_map(heuristic::label).collect()),
            Self::Bayesian => bayesian::label(lives),
        }
    }

    pub fn lesson(self, frames: &[Frame]) -> anyhow::Result<Vec<Example>> {
        Ok(lesson::of_labels(frames, &self.label(frames)?))
    }
}

/// Writes a lesson and a personality for each recogniser, beside the recording. Returns the latter.
pub fn recognise(frames: &[Frame], recording: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let write = |recogniser: Recogniser| {
        let mut name = recording.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}.csv", recogniser.name()));
        let (path, lesson) = (recording.with_file_name(name), recogniser.lesson(frames)?);
        files::write(&path, &lesson::csv(&lesson))?;
        Pupil::taught(&lesson)?.save_beside(&path)
    };
    Recogniser::ALL.into_iter().map(write).collect()
}
