//! Turns a lesson, which is a list of examples, into a personality. `pupil.bp` says what is
//! learned, unless the lesson has a prior.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bp_lang::{FileSystem, Loader, Program, Tables};
use bp_runtime::Distribution;

use super::recording::{self, Frame};
use super::sheet::{self, Row};
use crate::model::{Senses, State};
use crate::personality::Personality;
use crate::{models, senses};

/// The header of a lesson's file. Each column is a variable of `bot.bp`, so `bp learn` needs no
/// flag.
pub const HEADER: &str = "S,H,W,OW,HN,NE,PW,PH,S_next\n";

/// How the name of a prior's file ends.
pub const PRIOR_ENDING: &str = "-prior.bp";

/// One decision of a teacher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    pub senses: Senses,
    pub next: State,
}

impl Example {
    pub fn to_pairs(self) -> Vec<(&'static str, &'static str)> {
        senses::to_pairs(self.senses).into_iter().chain([("S_next", self.next.label())]).collect()
    }

    pub fn row(self) -> String {
        self.to_pairs().iter().map(|pair| pair.1).collect::<Vec<_>>().join(",") + "\n"
    }
}

pub fn csv(lesson: &[Example]) -> String {
    lesson.iter().fold(HEADER.to_owned(), |csv, example| csv + &example.row())
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Example>> {
    let columns: Vec<_> = HEADER.trim_end().split(',').collect();
    let example = |row: &Row| {
        let senses = Senses { s: row.label("S")?, ..recording::sensors(row)? };
        Ok(Example { senses, next: row.label("S_next")? })
    };
    sheet::read(path, "a lesson", &columns, example)
        .with_context(|| format!("cannot read the lesson `{}`", path.display()))
}

/// The lesson that labelled frames give. Each life starts from Explore, as the bot's does.
pub fn from_labels(frames: &[Frame], labels: &[State]) -> Vec<Example> {
    let example = |(index, frame): (usize, &Frame)| {
        let before = index.checked_sub(1).filter(|&before| frames[before].life == frame.life);
        let s = before.map_or(State::Explore, |before| labels[before]);
        Example { senses: Senses { s, ..frame.senses }, next: labels[index] }
    };
    frames.iter().enumerate().map(example).collect()
}

/// Where the prior of the lesson or the recording at `rows` is kept.
pub fn prior_beside(rows: &Path) -> PathBuf {
    let mut name = rows.file_stem().unwrap_or_default().to_owned();
    name.push(PRIOR_ENDING);
    rows.with_file_name(name)
}

/// Checks that a pupil's file loads, which depends on the `bot.bp` in its folder.
pub fn check_base(pupil: &Path) -> anyhow::Result<()> {
    anyhow::ensure!(
        Program::load(pupil).is_ok(),
        "`{}` is not the bot that `{}` extends; move it, or use another folder",
        pupil.with_file_name("bot.bp").display(),
        pupil.display()
    );
    Ok(())
}

/// A program with learned tables, and the counts of the examples so far.
pub struct Pupil {
    /// The program before any example.
    pub start: Program,
    tables: Tables,
}

impl Pupil {
    /// A pupil that has no prior but that of `pupil.bp`, and has learned `lesson`.
    pub fn taught(lesson: &[Example]) -> anyhow::Result<Self> {
        let mut pupil = Self::new(models::load("pupil.bp")?)?;
        pupil.observe(lesson)?;
        Ok(pupil)
    }

    /// A pupil of the program `prior`, which messages call `name`.
    pub fn starting_from(name: &Path, prior: &[u8]) -> anyhow::Result<Self> {
        Self::new(load(name, prior)?)
    }

    /// A pupil that has learned `lesson`, starting from the prior beside `rows` if there is one.
    pub fn taught_beside(rows: &Path, lesson: &[Example]) -> anyhow::Result<Self> {
        let path = prior_beside(rows);
        if !path.exists() {
            return Self::taught(lesson);
        }
        let prior = FileSystem.read(&path);
        let prior = prior.with_context(|| format!("cannot read `{}`", path.display()))?;
        let mut pupil = Self::starting_from(path.file_name().unwrap_or_default().as_ref(), &prior)?;
        pupil.observe(lesson)?;
        Ok(pupil)
    }

    fn new(start: Program) -> anyhow::Result<Self> {
        Ok(Self { tables: start.tables()?, start })
    }

    pub fn observe(&mut self, lesson: &[Example]) -> anyhow::Result<()> {
        Ok(lesson.iter().try_for_each(|example| self.tables.observe(&example.to_pairs()))?)
    }

    /// What its [personality](Self::personality) would decide, without the cost of making one.
    pub fn decide(&self, senses: Senses) -> Option<Distribution<State, 6>> {
        let mut asker = self.tables.asker("decide").ok()?;
        senses::to_pairs(senses).iter().try_for_each(|(name, it)| asker.set(name, it)).ok()?;
        let answer = self.tables.ask(&mut asker).ok()?;
        Distribution::from_weights(answer.probabilities().try_into().ok()?).ok()
    }

    pub fn personality(&self) -> anyhow::Result<Personality> {
        Personality::from_program(&load("pupil.bp".as_ref(), self.text()?.as_bytes())?)
    }

    /// The text of the pupil's program, which extends `bot.bp`. It holds counts and not
    /// probabilities, so that `bp learn` can go on from it.
    pub fn text(&self) -> anyhow::Result<String> {
        Ok(self.start.text_with_counts(&self.tables.save(), &models::loader)?)
    }
}

/// Loads `text` as the file `name`, beside the built-in `bot.bp`.
fn load(name: &Path, text: &[u8]) -> Result<Program, bp_lang::Error> {
    let loader = |path: &Path| if path == name { Ok(text.into()) } else { models::loader(path) };
    Program::load_with(name, &loader)
}

#[test]
fn a_saved_pupil_follows_laplaces_rule() {
    use crate::model::H;

    let senses = super::recording::tests::frame().senses;
    let example = |h| Example { senses: Senses { h, ..senses }, next: State::Flee };
    let pupil = Pupil::taught(&[example(H::Low), example(H::Low), example(H::High)]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lesson.bp");
    std::fs::write(&path, pupil.text().unwrap()).unwrap();
    std::fs::write(folder.path().join("bot.bp"), models::text("bot.bp").unwrap()).unwrap();

    let plan = bp_lang::Program::load(&path).unwrap().compile("P(H | S_next)").unwrap();
    let found = plan.ask(&[("S_next", "Flee")]).unwrap().probabilities().to_vec();
    assert!(found.iter().zip([3.0, 1.0, 2.0]).all(|(p, sixths)| (p - sixths / 6.0).abs() < 1e-12));

    // From Explore, Flee has 4/9 and the others 1/9. The sensors multiply Flee by 3/6 for H, (4/6)³
    // and (4/5)³, and the others by (1/3)⁴ and (1/2)³.
    let flee = 4.0 * 0.5 * (4.0_f64 / 6.0).powi(3) * 0.8_f64.powi(3);
    let expected = flee / (flee + 5.0 / 81.0 / 8.0);
    let from_file = crate::personality::Source::new(&path).load().unwrap();
    let low = example(H::Low).senses;
    for next in [from_file.decide(low), pupil.personality().unwrap().decide(low), pupil.decide(low)]
    {
        assert!((next.unwrap().p(State::Flee) - expected).abs() < 1e-12);
    }
}
