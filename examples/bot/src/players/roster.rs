//! Who can play: a built-in bot by its name, or a personality's file.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::bail;
use clap::ValueEnum;

use super::teacher::{Style, Teacher};
use super::{Mind, imitators};
use crate::models;
use crate::personality::{Personality, Source};
use crate::report::describe;
use crate::teach::Recogniser;
use crate::teach::lesson::Pupil;
use crate::teach::scripted::{Demonstration, MINUTES};

/// The written personalities in `examples/models`.
pub const WRITTEN: [&str; 5] = ["bot", "aggressive", "cautious", "berserk", "uniform"];

/// The imitator, alone and joined to a bot.
pub const IMITATING: [&str; 2] = ["imitator", "bot+imitator"];

pub const NAMES: &str = "A BOT is a `.bp` file that extends `bot.bp`, or one of:
  bot, aggressive, cautious, berserk, uniform  written tables
  baseline                                     a state machine
  teacher-STYLE                                a scripted teacher
  selection-STYLE                              taught by that teacher's selections
  heuristic-STYLE, bayesian-STYLE              taught by recognising that teacher's play
  imitator, or a `.json` file                  moves as the scripted gatherer, or that model
  BOT+imitator, BOT+FILE.json                  BOT, with the imitator's movement
where STYLE is aggressive or cautious.";

const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Entrant {
    pub name: String,
    pub mind: Mind,
    /// Why the last saved version of the bot's file was refused, if it was.
    pub mistake: Option<String>,
    /// The bot's file, and when it was last checked for changes.
    source: Option<(Source, Instant)>,
}

impl Entrant {
    /// The built-in bot or the file called `name`. A taught bot learns in a game with this `seed`.
    pub fn new(name: &Path, seed: u64) -> anyhow::Result<Self> {
        let text = name.to_string_lossy();
        if let Some((chooser, model)) = imitators::split(&text) {
            return Self::imitating(&text, chooser, model, seed);
        }
        let (mind, source) = match built_in(&text, seed)? {
            Some(mind) => (mind, None),
            None if name.extension().is_none() && !name.exists() => {
                bail!("there is no bot `{}`\nhelp: {NAMES}", text.escape_debug())
            }
            None => {
                let mut source = Source::new(name);
                (Mind::Bayesian(source.load()?), Some((source, Instant::now())))
            }
        };
        Ok(Self { name: printable(&text), mind, mistake: None, source })
    }

    /// The imitator with the model called `model`, alone or joined to the bot called `chooser`.
    fn imitating(
        name: &str,
        chooser: Option<&str>,
        model: &str,
        seed: u64,
    ) -> anyhow::Result<Self> {
        let name = printable(name);
        let chooser = chooser.map(|chooser| Self::new(chooser.as_ref(), seed)).transpose()?;
        let mind = Mind::Imitator(imitators::model(model)?);
        let Some(chooser) = chooser else {
            return Ok(Self { name, mind, mistake: None, source: None });
        };
        let Mind::Bayesian(personality) = &chooser.mind else {
            bail!(
                "`{}` cannot be joined to the imitator\nhelp: put a bot with tables before the `+`, as in `aggressive+imitator`",
                chooser.name
            );
        };
        Ok(Self { name, mind: mind.with(personality.clone()), ..chooser })
    }

    /// Refuses an imitator that learned another map than `map`.
    pub fn require_map(&self, map: &str) -> anyhow::Result<()> {
        match self.mind.model().map(|model| model.map()) {
            Some(learned) if !learned.eq_ignore_ascii_case(map) => bail!(
                "`{}` learned the map `{learned}`, but this game is on `{map}`\n\
                 help: record a trace there with `bot trace` (`--doom` for ViZDoom), and give it to `imitation learn`",
                self.name
            ),
            _ => Ok(()),
        }
    }

    /// Reloads the bot's file if it has changed, and returns whether the bot has a new mind.
    pub fn reload(&mut self) -> bool {
        let Some((source, looked)) = &mut self.source else { return false };
        if looked.elapsed() < LOOK_EVERY {
            return false;
        }
        *looked = Instant::now();
        if !source.has_changed() {
            return false;
        }
        match source.load() {
            Ok(personality) => {
                crate::report::say!("{}: reloaded", self.name);
                (self.mind, self.mistake) = (self.mind.with(personality), None);
            }
            Err(mistake) => {
                let mistake = describe(&mistake);
                crate::report::say!("{mistake}\n{}: the bot keeps its old tables", self.name);
                self.mistake = Some(mistake);
            }
        }
        self.mistake.is_none()
    }
}

fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

fn built_in(name: &str, seed: u64) -> anyhow::Result<Option<Mind>> {
    if WRITTEN.contains(&name) {
        return Ok(Some(Mind::Bayesian(Personality::from_program(&models::load(&format!(
            "{name}.bp"
        ))?)?)));
    }
    let styled = name.split_once('-').map(|(way, style)| (way, Style::from_str(style, false)));
    let Some((way, Ok(style))) = styled else {
        return Ok((name == "baseline").then_some(Mind::Baseline));
    };
    let shown = |teacher| Demonstration::record(teacher, MINUTES, seed);
    let lesson = match Recogniser::ALL.into_iter().find(|recogniser| recogniser.name() == way) {
        Some(recogniser) => recogniser.lesson(&shown(Teacher::playing(style))?.frames)?,
        None if way == "selection" => shown(Teacher::selecting(style))?.lesson(),
        None => return Ok((way == "teacher").then(|| Mind::Teacher(Teacher::playing(style)))),
    };
    Ok(Some(Mind::Bayesian(Pupil::taught(&lesson)?.personality()?)))
}
