//! Getting about on the level's graph, for the behaviours to share.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use crate::memory::{Memory, Noticed};
use crate::random::{Dice, Random};
use crate::world::Command;

/// A bot that wants to run, but is slower than this, is blocked.
const CRAWL: f32 = 40.0;
const STUCK_SECONDS: f64 = 0.6;
const SIDESTEP_SECONDS: f64 = 0.4;
const DODGE_SECONDS: f64 = 0.3;

#[derive(Default)]
pub struct Legs {
    route: Option<Route>,
    /// The route of the last command, which holds only while it is followed without a break.
    last_route: Option<Route>,
    wanted_to_run: bool,
    blocked_since: Option<f64>,
    /// A point to run to, and until when.
    sidestep: Option<(Vec3, f64)>,
}

#[derive(Clone, Copy)]
struct Route {
    goal: usize,
    waypoint: usize,
}

impl Legs {
    /// The point to run to on the way to `goal`, unless the bot is there or there is no way.
    pub fn toward(&mut self, memory: &Memory, goal: usize) -> Option<Vec3> {
        let points = memory.level.points();
        let mut waypoint = match self.last_route {
            Some(route) if route.goal == goal => route.waypoint,
            _ => first_waypoint(memory, goal)?,
        };
        while (points[waypoint] - memory.me.position).truncate().length() < memory.level.reach {
            waypoint = memory.level.next(waypoint, goal)?;
        }
        self.route = Some(Route { goal, waypoint });
        Some(points[waypoint])
    }

    /// Runs to the point nearest to an item, and from there to the item.
    pub fn fetch(&mut self, memory: &Memory, noticed: &Noticed) -> Command {
        let on_the_way = (memory.here != noticed.node).then(|| self.toward(memory, noticed.node));
        Command::run(on_the_way.flatten().unwrap_or(noticed.item.position))
    }

    pub fn is_blocked(&self) -> bool {
        self.blocked_since.is_some()
    }

    /// Starts a sidestep across the way of `command` as soon as the bot is blocked twice running.
    /// That gets it around a thing that no map shows, such as a barrel, long before it counts as stuck.
    pub fn dodge(&mut self, command: Command, memory: &Memory, random: &mut Random) -> Command {
        let me = &memory.me;
        let is_still_blocked = self.is_blocked() && me.velocity.length() < CRAWL;
        if let Some(go) = command.go.filter(|_| is_still_blocked) {
            let side = if random.below(2) == 0 { FRAC_PI_2 } else { -FRAC_PI_2 };
            let across = (go - me.position).truncate().to_angle() + side;
            self.sidestep = Some((me.toward(across, 200.0), memory.now + DODGE_SECONDS));
            self.blocked_since = None;
        }
        command
    }

    /// Ends a turn. If the bot has been blocked for a while, a sidestep in a random direction
    /// replaces the movement in `command`.
    pub fn unstick(&mut self, command: Command, memory: &Memory, random: &mut Random) -> Command {
        let now = memory.now;
        self.last_route = self.route.take();
        let blocked = self.wanted_to_run && memory.me.velocity.length() < CRAWL;
        self.blocked_since = blocked.then(|| self.blocked_since.unwrap_or(now));
        self.wanted_to_run = command.go.is_some();
        if self.blocked_since.take_if(|since| now - *since > STUCK_SECONDS).is_some() {
            self.sidestep = Some((memory.me.toward(random.yaw(), 200.0), now + SIDESTEP_SECONDS));
        }
        match self.sidestep {
            Some((point, until)) if now < until && self.wanted_to_run => {
                self.last_route = None;
                Command { go: Some(point), ..command }
            }
            _ => command,
        }
    }
}

/// The first point to run to on the way to `goal`: the nearest, or the next if the bot is already
/// past the nearest.
fn first_waypoint(memory: &Memory, goal: usize) -> Option<usize> {
    let level = &memory.level;
    let here = memory.here;
    let Some(next) = level.next(here, goal) else { return (here == goal).then_some(here) };
    let ahead = level.points()[next];
    Some(if memory.range(ahead) < level.points()[here].distance(ahead) { next } else { here })
}
