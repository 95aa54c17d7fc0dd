//! SearchWeapon: fetch the nearest weapon that the bot has noticed.

use super::legs::Legs;
use crate::memory::Memory;
use crate::world::{Command, ItemKind};

pub fn act(memory: &Memory, legs: &mut Legs) -> Option<Command> {
    Some(legs.fetch(memory, memory.close_item(ItemKind::Weapon)?))
}
