//! A lesson under way. Each row goes to its file at once, so that nothing can lose it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bp_lang::Program;

use super::folder::LessonFiles;
use super::reasons::Reasons;
use super::review::{Finding, Review};
use crate::models;
use crate::players::roster::Entrant;
use crate::teach::coverage::Gaps;
use crate::teach::lesson::{self, Example, Pupil};
use crate::teach::recording::{self, Frame, Recorder};
use crate::teach::{Recogniser, prior};

/// The gaps are counted again after this many rows, which is once a second.
const ROWS_A_COUNT: usize = 10;

pub struct Teaching {
    pub way: Way,
    pub prior: Prior,
    /// Selections teach it at once. Play does not, since it is labelled afterwards.
    pub pupil: Pupil,
    /// `None` until the teacher first does something, so that a glance leaves no file.
    pub files: Option<LessonFiles>,
    pub gaps: Gaps,
    /// The pupil as of the last row, if [asked for](Self::look_back) since.
    pub so_far: Option<(Review, Reasons)>,
}

pub enum Way {
    /// The player selects each behaviour.
    Selection { examples: Vec<Example> },
    /// The player plays, and the frames are labelled afterwards.
    Recognition { recorder: Recorder, frames: Vec<Frame> },
}

/// The bot that the pupil starts from.
pub struct Prior {
    pub name: String,
    bot: Arc<Program>,
    /// The pupil's program before any example.
    text: String,
}

/// What saving a lesson has left.
#[derive(Default)]
pub struct Saved {
    pub files: Vec<PathBuf>,
    /// The files that were edited, and so were left as they are.
    pub edited: Vec<PathBuf>,
    /// The pupils' files. The last is to take the seat.
    pub personalities: Vec<PathBuf>,
    /// What that one has learned.
    pub examples: Vec<Example>,
}

impl Prior {
    /// The tables of `seated`, or those of `bot.bp` if it has none to give.
    fn of(seated: &Entrant) -> anyhow::Result<Self> {
        let new = |name: &str, bot: Arc<Program>| {
            Ok(Self { text: prior::text(&bot, name)?, name: name.into(), bot })
        };
        if let Some(personality) = seated.mind.personality()
            && let Ok(prior) = new(&seated.name, personality.program.clone())
        {
            return Ok(prior);
        }
        new("bot", models::load("bot.bp")?.into())
    }

    fn pupil(&self) -> anyhow::Result<Pupil> {
        Pupil::starting_from("prior.bp".as_ref(), self.text.as_bytes())
    }
}

impl Teaching {
    pub fn new(way: Way, seated: &Entrant) -> anyhow::Result<Self> {
        let prior = Prior::of(seated)?;
        let pupil = prior.pupil()?;
        let gaps = Gaps::of(&[], &pupil.start);
        Ok(Self { way, prior, pupil, files: None, gaps, so_far: None })
    }

    /// Starts to record.
    pub fn begin(&mut self, folder: &Path) -> anyhow::Result<()> {
        let (kind, header) = match self.way {
            Way::Selection { .. } => ("selection", lesson::HEADER.to_owned()),
            Way::Recognition { .. } => ("play", Frame::header() + "\n"),
        };
        self.files = Some(LessonFiles::create(folder, kind, &header, &self.prior.text)?);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        match &self.way {
            Way::Selection { examples } => examples.len(),
            Way::Recognition { frames, .. } => frames.len(),
        }
    }

    pub fn add_example(&mut self, example: Example) -> anyhow::Result<()> {
        if let Way::Selection { examples } = &mut self.way {
            examples.push(example);
            self.pupil.observe(&[example])?;
        }
        self.record(&example.row())
    }

    pub fn add_frame(&mut self, frame: Frame) -> anyhow::Result<()> {
        if let Way::Recognition { frames, .. } = &mut self.way {
            frames.push(frame);
        }
        self.record(&(frame.row() + "\n"))
    }

    fn record(&mut self, row: &str) -> anyhow::Result<()> {
        self.so_far = None;
        if self.rows().is_multiple_of(ROWS_A_COUNT) {
            // Only the heuristic is fast enough to label a long recording as the game runs.
            self.gaps = Gaps::of(&self.examples(Recogniser::Heuristic)?, &self.pupil.start);
        }
        self.files.as_mut().map_or(Ok(()), |files| files.append(row))
    }

    fn examples(&self, recogniser: Recogniser) -> anyhow::Result<Vec<Example>> {
        match &self.way {
            Way::Selection { examples } => Ok(examples.clone()),
            Way::Recognition { frames, .. } => recogniser.lesson(frames),
        }
    }

    /// Fills in `so_far`. That compiles the pupil, which is too slow to do for each row.
    pub fn look_back(&mut self) -> anyhow::Result<()> {
        if self.so_far.is_none() && self.rows() > 0 {
            let examples = self.examples(Recogniser::Bayesian)?;
            let mut pupil = self.prior.pupil()?;
            pupil.observe(&examples)?;
            let program = pupil.personality()?.program;
            self.so_far = Some((self.review(&program, &examples)?, Reasons::new(&program)?));
        }
        Ok(())
    }

    /// What `examples` did, given the program that they `taught`.
    pub fn review(&self, taught: &Program, examples: &[Example]) -> anyhow::Result<Review> {
        Ok(Review {
            from: self.prior.name.clone(),
            rows: examples.len(),
            gaps: Gaps::of(examples, &self.pupil.start),
            change: Finding::change(&self.pupil.start, taught)?,
            unmet: Finding::unmet_by(taught, &self.prior.bot),
        })
    }

    /// Writes the personalities that the rows so far give, if there are rows. The rows and the prior
    /// are read back from their files, so that an edit to either counts.
    pub fn save(&mut self) -> anyhow::Result<Option<Saved>> {
        let has_rows = self.rows() > 0;
        let Some(files) = self.files.as_mut().filter(|_| has_rows) else { return Ok(None) };
        files.complete()?;
        let rows = files.rows.clone();
        let mut saved = Saved::default();
        saved.files.extend([rows.clone(), lesson::prior_beside(&rows)]);
        match self.way {
            Way::Selection { .. } => saved.add_pupil(files, &rows, lesson::read(&rows)?)?,
            Way::Recognition { .. } => {
                let frames = recording::read(&rows)?;
                for recogniser in Recogniser::ALL {
                    let path = recogniser.lesson_beside(&rows);
                    let examples = recogniser.lesson(&frames)?;
                    saved.add_file(files, &path, &lesson::csv(&examples))?;
                    saved.add_pupil(files, &path, examples)?;
                }
            }
        }
        Ok(Some(saved))
    }
}

impl Saved {
    /// Writes the pupil of `examples`, under the name of their file `lesson`.
    fn add_pupil(
        &mut self,
        files: &mut LessonFiles,
        lesson: &Path,
        examples: Vec<Example>,
    ) -> anyhow::Result<()> {
        let text = Pupil::taught_beside(&files.rows, &examples)?.text()?;
        let path = self.add_file(files, &lesson.with_extension("bp"), &text)?;
        lesson::check_base(&path)?;
        self.personalities.push(path);
        self.examples = examples;
        Ok(())
    }

    fn add_file(
        &mut self,
        files: &mut LessonFiles,
        path: &Path,
        text: &str,
    ) -> anyhow::Result<PathBuf> {
        let written = files.write(path, text)?;
        if written != path {
            self.edited.push(path.into());
        }
        self.files.push(written.clone());
        Ok(written)
    }
}
