//! The imitator's teacher: a scripted player who always runs for the nearest item.

use std::sync::Arc;

use glam::Vec3;

use crate::behaviours::legs::Legs;
use crate::bot::Bot;
use crate::level::Level;
use crate::model::State;
use crate::random::{Dice, Random};
use crate::world::{Command, Percept};

/// The player fights opponents who come this near.
const FIGHTS_WITHIN: f32 = 500.0;
/// An item that is not taken after this long at its nearest point is out of reach.
const PATIENCE_SECONDS: f64 = 2.0;

pub struct Gatherer {
    pub bot: Bot,
    legs: Legs,
    random: Random,
    goal: Option<Vec3>,
    /// Since when the player has been at the point that is nearest to its goal.
    arrived_at: Option<f64>,
    out_of_reach: Vec<Vec3>,
}

impl Gatherer {
    pub fn new(level: Arc<Level>, mut random: Random) -> Self {
        let bot = Bot::new(level, random.split());
        let legs = Legs::default();
        Self { bot, legs, random, goal: None, arrived_at: None, out_of_reach: Vec::new() }
    }

    /// Unlike a bot, the script knows the whole `stock` of items that it could take now.
    pub fn step(&mut self, percept: &Percept, stock: &[Vec3]) -> Command {
        self.bot.sense(percept);
        self.goal = self.goal.filter(|goal| !percept.spawned && stock.contains(goal));
        if self.arrived_at.is_some_and(|since| percept.time - since > PATIENCE_SECONDS) {
            self.out_of_reach.extend(self.goal.take());
        }
        if self.goal.is_none() {
            self.goal = self.nearest(stock);
            self.arrived_at = None;
        }
        let run = self.goal.map(|goal| self.run_for(goal));
        let memory = &self.bot.memory;
        let is_threatened =
            memory.opponent().is_some_and(|it| memory.range(it.position) < FIGHTS_WITHIN);
        run.filter(|_| !is_threatened).unwrap_or_else(|| {
            self.bot.state = if is_threatened { State::Attack } else { State::Explore };
            self.legs = Legs::default();
            self.arrived_at = None;
            self.bot.act()
        })
    }

    fn nearest(&self, stock: &[Vec3]) -> Option<Vec3> {
        let memory = &self.bot.memory;
        let way = |item: Vec3| memory.level.distance(memory.here, memory.level.nearest(item));
        let ways =
            stock.iter().filter(|it| !self.out_of_reach.contains(it)).map(|&it| (it, way(it)));
        ways.filter(|it| it.1.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    fn run_for(&mut self, goal: Vec3) -> Command {
        let memory = &self.bot.memory;
        let waypoint = self.legs.toward(memory, memory.level.nearest(goal));
        if waypoint.is_none() {
            self.arrived_at.get_or_insert(memory.now);
        }
        let run = self.legs.dodge(Command::run(waypoint.unwrap_or(goal)), memory, &mut self.random);
        self.legs.unstick(run, memory, &mut self.random)
    }
}
