//! The part to copy: sense, decide, act.

use std::sync::Arc;

use bp_imitation::Model;
use rand_core::Rng;

use crate::behaviours::Behaviours;
use crate::behaviours::imitate::Imitator;
use crate::level::Level;
use crate::memory::Memory;
use crate::model::{Senses, State};
use crate::personality::Personality;
use crate::random::Random;
use crate::senses::sense;
use crate::world::{Command, Percept};

pub struct Bot {
    pub state: State,
    pub memory: Memory,
    pub imitator: Option<Imitator>,
    behaviours: Behaviours,
    random: Random,
}

impl Bot {
    pub fn new(level: Arc<Level>, random: Random) -> Self {
        let memory = Memory::new(level);
        let behaviours = Behaviours::default();
        Self { state: State::Explore, memory, imitator: None, behaviours, random }
    }

    /// Lets the imitator explore and search by `model` from now on, or else the bot itself.
    pub fn move_by(&mut self, model: Option<&Arc<Model>>) {
        if self.imitator.as_ref().map(|it| Arc::as_ptr(&it.model)) != model.map(Arc::as_ptr) {
            self.imitator = model.map(|model| Imitator::new(model.clone(), self.random.next_u64()));
        }
    }

    /// Takes in a percept, makes the decisions that are due, and returns what to do next.
    pub fn step(&mut self, percept: &Percept, personality: &Personality) -> Command {
        let mut senses = self.sense(percept);
        for _ in 0..self.memory.decisions_due {
            // Tables with zeros may allow no behaviour at all. The bot then carries on.
            if let Some(next) = personality.decide(senses) {
                self.state = next.draw(&mut self.random);
                senses.s = self.state;
            }
        }
        self.act()
    }

    /// Takes in a percept, and reads the sensors.
    pub fn sense(&mut self, percept: &Percept) -> Senses {
        if percept.spawned {
            (self.state, self.behaviours) = (State::Explore, Behaviours::default());
        }
        if let Some(imitator) = &mut self.imitator {
            imitator.perceive(percept, &self.memory);
        }
        self.memory.update(percept);
        sense(&self.memory, self.state)
    }

    /// The command of the current behaviour.
    pub fn act(&mut self) -> Command {
        self.behaviours.act(self.state, &self.memory, self.imitator.as_mut(), &mut self.random)
    }
}
