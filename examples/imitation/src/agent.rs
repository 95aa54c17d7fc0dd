//! The agent. The strategy chooses each edge, and the action model chooses an action for each tenth
//! of a second along it.

use std::fmt;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::geometry::{STEEPEST_PITCH, seconds, wrapped};
use crate::limits;
use crate::model::Model;
use crate::motion::primitives::Action;
use crate::motion::turn_model::TurnModel;
use crate::navigator::{Leg, Navigator, Policy};
use crate::random::{Random, seeded};
use crate::recording::{Arrival, Frame, Pickup, Pose, Recording};
use crate::tally::{Gathering, Tally, random_walk};

/// Plays by itself on a model's map.
pub struct Agent<'a> {
    model: &'a Model,
    navigator: Navigator<'a>,
    random: Random,
    /// The leg that the agent is on, and how many of the leg's frames it has played.
    leg: Option<(Leg, usize)>,
    previous_action: Option<usize>,
    /// The action that led to the coming frame.
    last: Option<Action>,
    turns: Option<TurnModel>,
    yaw: f64,
    pitch: f64,
    tally: Tally,
    recording: Recording,
}

/// What an agent did.
pub struct Run {
    /// The agent's frames, which can be written as a trace.
    pub recording: Recording,
    /// How well the agent gathered items.
    pub report: RunReport,
}

/// How an agent did, beside a random walk and its teacher.
#[derive(Debug, Serialize)]
pub struct RunReport {
    map: String,
    seconds: f64,
    agent: Gathering,
    random_walk: Gathering,
    player_pickups_per_minute: f64,
}

impl<'a> Agent<'a> {
    /// An agent at the place where the player began.
    pub fn new(model: &'a Model, seed: u64) -> Self {
        let start = model.strategy().graph.starts[0];
        Self {
            model,
            navigator: Navigator::fresh(model),
            random: seeded(seed),
            leg: None,
            previous_action: None,
            last: None,
            turns: model.turning.as_ref().map(|turning| turning.model.clone()),
            yaw: start.yaw,
            pitch: start.pitch,
            tally: Tally::default(),
            recording: Recording { map: model.source.map.clone(), ..Recording::default() },
        }
    }

    /// Decides and plays one frame.
    pub fn step(&mut self) -> Result<()> {
        let unfinished = self.leg.take().filter(|(leg, step)| *step < leg.frames());
        let (leg, step) = unfinished.unwrap_or_else(|| (self.next_leg(), 0));
        let action = self.choose(&leg, step)?;

        // An action leads from one frame to the next, so this frame shows the jump, weapon and
        // firing of the previous action.
        let shown = self.last.as_ref().unwrap_or(&action);
        let pickups = if step == 0 { self.pickups(&leg.taken) } else { Vec::new() };
        let is_restart = step == 0 && leg.restart.is_some();
        self.recording.push(Frame {
            pose: Pose { position: leg.position(step), yaw: self.yaw, pitch: self.pitch },
            jump: shown.jump,
            weapon: shown.weapon.clone(),
            firing: shown.firing,
            pickups,
            inventory: self.navigator.planner.inventory.clone(),
            arrival: if is_restart { Arrival::Teleport } else { Arrival::Walked },
            demo: None,
        })?;

        self.yaw = wrapped(self.yaw + action.yaw);
        self.pitch = (self.pitch + action.pitch).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
        self.leg = Some((leg, step + 1));
        self.last = Some(action);
        Ok(())
    }

    /// Draws one of the paper's primitives. If the model backs off, it replaces the turn.
    fn choose(&mut self, leg: &Leg, step: usize) -> Result<Action> {
        let model = self.model;
        let mut action = model.act(&leg.intent, &mut self.previous_action, &mut self.random)?;
        if let Some((turns, cues)) = self.turns.as_mut().zip(leg.cues(model, step)) {
            [action.yaw, action.pitch] = turns.turn(&cues)?;
        }
        Ok(action)
    }

    fn next_leg(&mut self) -> Leg {
        let mut leg = self.navigator.advance(Policy::Imitate, &mut self.random);
        self.tally.add_leg(self.recording.frames.len(), &leg);
        if let Some(start) = leg.restart {
            (self.yaw, self.pitch, self.previous_action) = (start.yaw, start.pitch, None);
            self.last = None;
            // The items at the dead end were taken before the restart, so they belong to the last
            // frame.
            let pickups = self.pickups(&leg.taken);
            if let Some(last) = self.recording.frames.last_mut() {
                last.pickups.extend(pickups);
                leg.taken.clear();
            }
        }
        leg
    }

    fn pickups(&self, items: &[usize]) -> Vec<Pickup> {
        let names = items.iter().map(|&item| self.model.strategy().items[item].name.clone());
        names.map(|name| Pickup { name, item: None }).collect()
    }
}

impl Model {
    /// Lets an agent play for `frames`, or else for as long as the player did.
    pub fn run(&self, frames: Option<usize>, seed: u64) -> Result<Run> {
        let frames = frames.unwrap_or(self.source.frames);
        if frames > limits::FRAMES {
            return Err(Error::new(format!("a run lasts at most {} s", seconds(limits::FRAMES))));
        }
        let mut agent = Agent::new(self, seed);
        (0..frames).try_for_each(|_| agent.step())?;
        let report = RunReport {
            map: self.source.map.clone(),
            seconds: seconds(frames),
            agent: agent.tally.finish(self, frames),
            random_walk: random_walk(self, frames, seeded(seed)),
            player_pickups_per_minute: self.source.pickups_per_minute(),
        };
        Ok(Run { recording: agent.recording, report })
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "played {} for {} s", self.map, self.seconds)?;
        writeln!(f, "               pickups a minute  items taken  longest wait")?;
        for (who, did) in [("agent", self.agent), ("random walk", self.random_walk)] {
            let rate = did.pickups_per_minute;
            let wait = did.longest_wait_seconds;
            writeln!(f, "  {who:<12}{rate:>17.1}{:>12.0}%{wait:>12.1} s", 100.0 * did.items_taken)?;
        }
        writeln!(f, "  {:<12}{:>17.1}", "player", self.player_pickups_per_minute)
    }
}
