//! Movement by the imitator, in place of the bot's own exploring and searching.

use std::sync::Arc;

use bp_imitation::{Model, Pilot};
use glam::Vec3;

use super::legs::Legs;
use crate::memory::Memory;
use crate::random::Random;
use crate::world::{Command, Percept};

/// An item that is not seen is gone only if its place is at such a distance, and within this many
/// radians of the centre of view. Every world shows what lies there.
const PLAIN_SIGHT: std::ops::Range<f32> = 100.0..450.0;
const PLAIN_ANGLE: f32 = 0.6;
/// A route that is at most this much longer than a straight line has no wall in the way.
const STRAIGHT: f32 = 1.03;

pub struct Imitator {
    pub model: Arc<Model>,
    pilot: Pilot,
    /// Whether the player would have fired during the last command.
    pub is_firing: bool,
}

impl Imitator {
    pub fn new(model: Arc<Model>, seed: u64) -> Self {
        Self { pilot: Pilot::new(model.clone(), seed), model, is_firing: false }
    }

    /// Tells the pilot of a percept. `memory` does not have it yet.
    pub fn perceive(&mut self, percept: &Percept, memory: &Memory) {
        let Percept { time, me, items, .. } = percept;
        self.pilot.locate(*time, place(me.position), [me.yaw.to_degrees().into(), 0.0]);
        if percept.spawned {
            self.pilot.spawn();
        } else if me.health < memory.me.health {
            self.pilot.hurt();
        }
        if percept.picked.is_some() {
            self.pilot.pick_up();
        }
        let level = &memory.level;
        let is_in_view = |place: [f64; 3]| {
            let point = point(place);
            let is_unobstructed = || {
                let [here, there] = [me.position, point].map(|it| level.nearest(it));
                let straight = level.points()[here].distance(level.points()[there]);
                level.distance(here, there) <= STRAIGHT * straight
            };
            PLAIN_SIGHT.contains(&me.position.distance(point))
                && me.off_centre(point) < PLAIN_ANGLE
                && is_unobstructed()
        };
        self.pilot.see(&Vec::from_iter(items.iter().map(|item| place(item.position))), is_in_view);
    }

    /// Runs for the item at `sought`, or else where the player would. Returns `None` if the model
    /// has no answer, which leaves the move to the bot.
    pub fn act(
        &mut self,
        sought: Option<Vec3>,
        memory: &Memory,
        legs: &mut Legs,
        random: &mut Random,
    ) -> Option<Command> {
        let steering = self.pilot.steer(sought.map(place)).ok().flatten();
        self.is_firing = steering.is_some_and(|it| it.firing);
        let steering = steering?;
        let go = point(steering.go);
        // The model knows no walls, so only the way back to its map comes from the level.
        let way_back = steering.is_off_map.then(|| legs.toward(memory, memory.level.nearest(go)));
        let yaw = memory.me.yaw + (steering.turn[0] as f32).to_radians();
        let steered = Command { face: Some(memory.me.toward(yaw, 4000.0)), ..Command::run(go) };
        Some(legs.dodge(way_back.flatten().map_or(steered, Command::run), memory, random))
    }
}

fn place(point: Vec3) -> [f64; 3] {
    point.to_array().map(f64::from)
}

fn point(place: [f64; 3]) -> Vec3 {
    place.map(|coordinate| coordinate as f32).into()
}
