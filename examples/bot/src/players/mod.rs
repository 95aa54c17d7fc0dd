//! Who chooses the behaviour: tables, a state machine or a scripted teacher. All have the same
//! senses and the same six behaviours. The imitator chooses none, and only explores.

mod baseline;
mod imitators;
pub mod roster;
pub mod teacher;

use std::sync::Arc;

use bp_imitation::Model;
use teacher::Teacher;

use crate::bot::Bot;
use crate::level::Level;
use crate::model::State;
use crate::personality::Personality;
use crate::random::Random;
use crate::world::{Command, Percept};

#[derive(Clone)]
pub enum Mind {
    Bayesian(Personality),
    Baseline,
    Teacher(Teacher),
    Imitator(Arc<Model>),
    /// The two papers joined: the tables choose the behaviour, and the imitator explores and searches.
    Joined(Personality, Arc<Model>),
}

impl Mind {
    pub fn personality(&self) -> Option<&Personality> {
        match self {
            Self::Bayesian(personality) | Self::Joined(personality, _) => Some(personality),
            Self::Baseline | Self::Teacher(_) | Self::Imitator(_) => None,
        }
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        match self {
            Self::Imitator(model) | Self::Joined(_, model) => Some(model),
            Self::Bayesian(_) | Self::Baseline | Self::Teacher(_) => None,
        }
    }

    /// A mind with these tables, which moves as this one does.
    pub fn with(&self, personality: Personality) -> Self {
        match self.model() {
            Some(model) => Self::Joined(personality, model.clone()),
            None => Self::Bayesian(personality),
        }
    }
}

pub struct Player {
    pub bot: Bot,
    pub mind: Mind,
}

impl Player {
    pub fn new(mind: Mind, level: Arc<Level>, random: Random) -> Self {
        Self { bot: Bot::new(level, random), mind }
    }

    pub fn step(&mut self, percept: &Percept) -> Command {
        let bot = &mut self.bot;
        bot.move_by(self.mind.model());
        bot.state = match &mut self.mind {
            Mind::Bayesian(personality) | Mind::Joined(personality, _) => {
                return bot.step(percept, personality);
            }
            Mind::Imitator(_) => return imitate(bot, percept),
            Mind::Baseline => baseline::next(bot.sense(percept)),
            Mind::Teacher(teacher) => {
                teacher.choose(bot.sense(percept), &bot.memory, percept.spawned)
            }
        };
        bot.act()
    }
}

/// A trace has no opponents, so the imitator cannot aim. It fires as its player did, if it sees one.
fn imitate(bot: &mut Bot, percept: &Percept) -> Command {
    bot.sense(percept);
    bot.state = State::Explore;
    let command = bot.act();
    let is_firing = bot.imitator.as_ref().is_some_and(|imitator| imitator.is_firing);
    Command { fire: is_firing && !percept.enemies.is_empty(), ..command }
}
