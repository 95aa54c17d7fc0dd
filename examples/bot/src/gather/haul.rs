//! What one game of gathering came to.

use std::collections::VecDeque;

use glam::Vec3;

use crate::world::{Command, Percept};

/// A bot is stuck if it has tried to run for this long, and has not left a circle that is a player's
/// width around where it was. That counts dithering as well as running into a wall.
const STUCK_SECONDS: f64 = 1.0;
const STUCK_WITHIN: f32 = 32.0;

#[derive(Default)]
pub struct Haul {
    pub pickups: i32,
    pub deaths: i32,
    pub percepts: u32,
    /// How many of the percepts fell in a second in which the bot was stuck.
    pub stuck: u32,
    /// The times and positions of the last second of running.
    running: VecDeque<(f64, Vec3)>,
    /// How many percepts have come since the last that was counted as stuck.
    uncounted: usize,
}

impl Haul {
    /// Counts the percept that followed `command`.
    pub fn add(&mut self, command: &Command, percept: &Percept) {
        self.pickups += i32::from(percept.picked.is_some());
        self.deaths += i32::from(percept.spawned && self.percepts > 0);
        self.percepts += 1;
        self.uncounted += 1;
        if percept.spawned || command.go.is_none() {
            self.running.clear();
        }
        self.running.push_back((percept.time, percept.me.position));
        let (since, start) = self.running[0];
        if percept.time - since >= STUCK_SECONDS {
            self.running.pop_front();
            if self.running.iter().all(|(_, position)| position.distance(start) < STUCK_WITHIN) {
                self.stuck += std::mem::take(&mut self.uncounted).min(self.running.len()) as u32;
            }
        }
    }
}

#[test]
fn the_whole_of_a_second_without_headway_is_stuck_but_standing_is_not() {
    let stuck = |command: Command, xs: &[f32]| {
        let mut haul = Haul::default();
        for (step, &x) in (0..).zip(xs) {
            let mut percept = Percept { time: f64::from(step) / 4.0, ..Percept::default() };
            percept.me.position.x = x;
            haul.add(&command, &percept);
        }
        haul.stuck
    };
    // After the third percept the bot dithers for five more.
    let xs = [0.0, 75.0, 150.0, 170.0, 150.0, 170.0, 150.0, 170.0, 250.0, 325.0];
    assert_eq!(stuck(Command::run(Vec3::X), &xs), 5);
    assert_eq!(stuck(Command::run(Vec3::X), &xs[..6]), 0);
    assert_eq!(stuck(Command::default(), &xs), 0);
}
