//! The worlds in which items are gathered, and what they tell a scripted player beyond its percepts.

use std::path::Path;

use glam::Vec3;

use crate::arena::fighter::GUNS;
use crate::arena::game::Game;
use crate::arena::map;
use crate::doom::{self, Doom};
use crate::players::Mind;
use crate::random::Random;
use crate::world::World;

/// A world that says where all its items are. No bot is told that.
pub trait Field: World {
    /// The positions of the items that the guest could take now.
    fn stock(&self) -> Vec<Vec3>;

    /// The name of the guest's weapon.
    fn weapon(&self) -> &str;

    /// The name of the last item that the guest took.
    fn last_pickup(&self) -> &str;
}

/// Where to play, and against how many.
#[derive(Clone, Copy)]
pub struct Venue<'a> {
    /// The Python that has ViZDoom, or `None` for the arena.
    pub doom: Option<&'a Path>,
    /// How many baselines, or how many of Doom's bots.
    pub opponents: u32,
}

impl Venue<'_> {
    /// The arena, against one baseline.
    pub const ARENA: Self = Self { doom: None, opponents: 1 };

    pub fn map(self) -> &'static str {
        if self.doom.is_some() { doom::MAP } else { map::NAME }
    }

    /// Starts a game without an end. The arena is seeded from `random`, and ViZDoom by `seed`.
    pub fn open(self, seed: u64, random: &mut Random) -> anyhow::Result<Box<dyn Field>> {
        Ok(match self.doom {
            Some(python) => Box::new(Doom::with_stock(python, self.opponents, seed as u32)?),
            None => {
                let minds = vec![Mind::Baseline; self.opponents as usize];
                Box::new(Game::with_guest(minds, random)?)
            }
        })
    }
}

impl Field for Game {
    fn stock(&self) -> Vec<Vec3> {
        let present = self.arena.spots.iter().filter(|spot| spot.back_at <= self.arena.ticks);
        present.map(|spot| spot.position.extend(0.0)).collect()
    }

    fn weapon(&self) -> &str {
        GUNS[self.arena.fighters[self.guest()].gun()].name
    }

    fn last_pickup(&self) -> &str {
        self.arena.fighters[self.guest()].last_pickup.map_or("", |pickup| pickup.name())
    }
}

impl Field for Doom {
    fn stock(&self) -> Vec<Vec3> {
        self.backstage.stock.clone()
    }

    fn weapon(&self) -> &str {
        &self.backstage.weapon
    }

    fn last_pickup(&self) -> &str {
        &self.backstage.last_pickup
    }
}
