//! A body in the arena, and its guns.

use glam::Vec2;

use super::{TICK, map};
use crate::model::Weapon;
use crate::world::{Command, Score, turn};

pub const SPEED: f32 = 300.0;
const ACCELERATION: f32 = 3000.0;
/// How fast a fighter can turn, in radians a second.
const TURN_RATE: f32 = 9.0;
const FULL_HEALTH: i32 = 100;
const HEALTH_PACK: i32 = 35;

pub struct Gun {
    pub name: &'static str,
    pub weapon: Weapon,
    pub damage: i32,
    /// The ticks from one shot to the next.
    pub reload: u64,
    /// How many rounds a pickup gives. A fighter can carry twice as many.
    pub rounds: u32,
}

/// The guns, from weakest to strongest. Everyone has a pistol, which never runs out.
pub const GUNS: [Gun; 3] = [
    Gun { name: "pistol", weapon: Weapon::None, damage: 8, reload: 12, rounds: 0 },
    Gun { name: "rifle", weapon: Weapon::Weak, damage: 9, reload: 6, rounds: 50 },
    Gun { name: "railgun", weapon: Weapon::Strong, damage: 55, reload: 24, rounds: 10 },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pickup {
    Health,
    /// A gun, by its index in [`GUNS`].
    Gun(usize),
}

impl Pickup {
    pub fn name(self) -> &'static str {
        match self {
            Self::Health => "health",
            Self::Gun(gun) => GUNS[gun].name,
        }
    }
}

#[derive(Default)]
pub struct Fighter {
    pub position: Vec2,
    pub velocity: Vec2,
    pub yaw: f32,
    pub health: i32,
    pub rounds: [u32; GUNS.len()],
    /// The tick at which the fighter can fire again or, if it is dead, respawns.
    pub ready_at: u64,
    pub command: Command,
    pub score: Score,
    pub news: News,
    pub last_pickup: Option<Pickup>,
}

/// What has happened to a fighter since it last perceived.
#[derive(Default)]
pub struct News {
    pub spawned: bool,
    /// The direction of the last noise.
    pub noise: Option<f32>,
    pub picked: Option<Pickup>,
    pub fallen: Vec<u32>,
}

impl Fighter {
    pub fn spawn(&mut self, position: Vec2, yaw: f32) {
        let news = News { spawned: true, ..News::default() };
        *self =
            Self { position, yaw, health: FULL_HEALTH, news, score: self.score, ..Self::default() };
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// The index in [`GUNS`] of the fighter's best loaded gun.
    pub fn gun(&self) -> usize {
        self.rounds.iter().rposition(|&rounds| rounds > 0).unwrap_or(0)
    }

    /// Turns and runs for one tick.
    pub fn advance(&mut self) {
        let offset = |point: glam::Vec3| point.truncate() - self.position;
        if let Some(facing) = self.command.face.map(offset).filter(|&it| it != Vec2::ZERO) {
            let most = TURN_RATE * TICK;
            self.yaw = turn(0.0, self.yaw + turn(self.yaw, facing.to_angle()).clamp(-most, most));
        }
        let wish =
            self.command.go.map(offset).map_or(Vec2::ZERO, |way| {
                way.normalize_or_zero() * (way.length() / TICK).min(SPEED)
            });
        let velocity = self.velocity.move_towards(wish, ACCELERATION * TICK);
        let position = map::out_of_walls(self.position + velocity * TICK);
        self.velocity = (position - self.position) / TICK;
        self.position = position;
    }

    pub fn take(&mut self, pickup: Pickup) {
        match pickup {
            Pickup::Health => self.health = (self.health + HEALTH_PACK).min(FULL_HEALTH),
            Pickup::Gun(gun) => {
                self.rounds[gun] = (self.rounds[gun] + GUNS[gun].rounds).min(2 * GUNS[gun].rounds);
            }
        }
        self.news.picked = Some(pickup);
        self.last_pickup = Some(pickup);
    }
}
