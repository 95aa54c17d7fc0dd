//! How well someone gathered items in one run.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::geometry::{per_minute, seconds};
use crate::model::Model;
use crate::navigator::{Leg, Navigator, Policy};
use crate::random::Random;

#[derive(Default)]
pub struct Tally {
    pickups: usize,
    items: BTreeSet<usize>,
    restarts: usize,
    last_pickup: usize,
    longest_wait: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Gathering {
    pub pickups_per_minute: f64,
    /// The share of the model's items that were taken at least once.
    pub items_taken: f64,
    /// The longest time without a pickup.
    pub longest_wait_seconds: f64,
    /// How often the agent restarted at a dead end.
    pub restarts_per_minute: f64,
}

impl Tally {
    pub fn add_pickup(&mut self, time: usize, item: Option<usize>) {
        self.pickups += 1;
        self.items.extend(item);
        self.longest_wait = self.longest_wait.max(time - self.last_pickup);
        self.last_pickup = time;
    }

    /// Counts a leg that began at `time`.
    pub fn add_leg(&mut self, time: usize, leg: &Leg) {
        leg.taken.iter().for_each(|&item| self.add_pickup(time, Some(item)));
        self.restarts += usize::from(leg.restart.is_some());
    }

    pub fn finish(&self, model: &Model, frames: usize) -> Gathering {
        Gathering {
            pickups_per_minute: per_minute(self.pickups, frames),
            items_taken: self.items.len() as f64 / model.strategy().items.len() as f64,
            longest_wait_seconds: seconds(self.longest_wait.max(frames - self.last_pickup)),
            restarts_per_minute: per_minute(self.restarts, frames),
        }
    }
}

/// The legs that `navigator` begins in the next `frames`, each with its time.
pub fn legs(
    mut navigator: Navigator<'_>,
    policy: Policy,
    frames: usize,
    mut random: Random,
) -> impl Iterator<Item = (usize, Leg)> {
    std::iter::from_fn(move || {
        let time = navigator.world.time;
        (time < frames).then(|| (time, navigator.advance(policy, &mut random)))
    })
}

/// How a random walk on the model's map does in `frames`.
pub fn random_walk(model: &Model, frames: usize, random: Random) -> Gathering {
    let mut tally = Tally::default();
    legs(Navigator::fresh(model), Policy::RandomWalk, frames, random)
        .for_each(|(time, leg)| tally.add_leg(time, &leg));
    tally.finish(model, frames)
}
