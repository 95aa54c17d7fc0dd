//! Teaching. A player's recording is labelled by a recogniser, or the player selects the labels.
//! Either gives a lesson, which a pupil counts.

pub mod bayesian;
pub mod compare;
pub mod coverage;
pub mod heuristic;
pub mod lesson;
pub mod prior;
pub mod recording;
pub mod scripted;
mod sheet;

use std::path::{Path, PathBuf};

use lesson::{Example, Pupil};
use recording::Frame;

use crate::model::State;
use crate::{files, models};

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

    pub fn lesson_beside(self, recording: &Path) -> PathBuf {
        let mut name = recording.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}.csv", self.name()));
        recording.with_file_name(name)
    }

    pub fn lesson(self, frames: &[Frame]) -> anyhow::Result<Vec<Example>> {
        Ok(lesson::from_labels(frames, &self.label(frames)?))
    }
}

/// Writes a lesson and a personality for each recogniser, beside the recording, and a `bot.bp` if
/// the folder has none. Returns the paths of the personalities.
///
/// The files may exist already, and may have been edited. One that would change is kept under a new
/// name.
pub fn recognise_again(frames: &[Frame], recording: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let base = recording.with_file_name("bot.bp");
    if !base.exists() {
        files::write(&base, models::text("bot.bp")?)?;
    }
    let write = |recogniser: Recogniser| {
        let path = recogniser.lesson_beside(recording);
        let personality = path.with_extension("bp");
        let lesson = recogniser.lesson(frames)?;
        replace_keeping_old(&path, &lesson::csv(&lesson))?;
        replace_keeping_old(&personality, &Pupil::taught_beside(recording, &lesson)?.text()?)?;
        lesson::check_base(&personality)?;
        Ok(personality)
    };
    Recogniser::ALL.into_iter().map(write).collect()
}

fn replace_keeping_old(path: &Path, text: &str) -> anyhow::Result<()> {
    if path.is_file() && std::fs::read(path)? != text.as_bytes() {
        let mut copies = (1_u32..).map(|number| path.with_added_extension(format!("old{number}")));
        let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
        std::fs::copy(path, &copy)?;
        crate::report::say!("note: the old `{}` is now `{}`", path.display(), copy.display());
    }
    files::write(path, text)
}

#[test]
fn an_edited_personality_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let frames = [recording::tests::frame(); 3];
    let recognise = || recognise_again(&frames, &folder.path().join("play.csv"));
    let personality = recognise().unwrap().remove(0);
    std::fs::write(&personality, "// mine").unwrap();
    recognise().unwrap();
    assert_eq!(
        std::fs::read_to_string(personality.with_added_extension("old1")).unwrap(),
        "// mine"
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 6);

    std::fs::write(folder.path().join("bot.bp"), "program Other").unwrap();
    assert!(format!("{:#}", recognise().unwrap_err()).contains("is not the bot"));
}
