//! The six behaviours. They are ordinary game code, and no probability is computed here.

mod attack;
mod detect_danger;
mod explore;
mod flee;
pub mod imitate;
pub mod legs;
mod search_health;
mod search_weapon;

use self::imitate::Imitator;
use crate::memory::Memory;
use crate::model::State;
use crate::random::Random;
use crate::world::{Command, ItemKind};

#[derive(Default)]
pub struct Behaviours {
    legs: legs::Legs,
    attack: attack::Attack,
    explore: explore::Explore,
    flee: flee::Flee,
    detect_danger: detect_danger::DetectDanger,
}

impl Behaviours {
    /// The command of the behaviour `state`. A behaviour that lacks its enemy or its item explores,
    /// in the hope of finding one. An `imitator` does the exploring and searching, where it can.
    pub fn act(
        &mut self,
        state: State,
        memory: &Memory,
        mut imitator: Option<&mut Imitator>,
        random: &mut Random,
    ) -> Command {
        let legs = &mut self.legs;
        let mut search = |kind, legs: &mut _| {
            imitator.as_mut()?.act(
                Some(memory.close_item(kind)?.item.position),
                memory,
                legs,
                random,
            )
        };
        let command = match state {
            State::Attack => self.attack.act(memory, legs, random),
            State::SearchWeapon => {
                search(ItemKind::Weapon, legs).or_else(|| search_weapon::act(memory, legs))
            }
            State::SearchHealth => {
                search(ItemKind::Health, legs).or_else(|| search_health::act(memory, legs))
            }
            State::Explore => None,
            State::Flee => self.flee.act(memory, legs),
            State::DetectDanger => Some(self.detect_danger.act(memory)),
        };
        let command = command.or_else(|| imitator?.act(None, memory, legs, random));
        let command = command.unwrap_or_else(|| self.explore.act(memory, legs, random));
        legs.unstick(command, memory, random)
    }
}
