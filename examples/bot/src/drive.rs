//! Lets a bot play in any world.

use std::sync::Arc;

use crate::players::Player;
use crate::players::roster::Entrant;
use crate::random::{Dice, seeded};
use crate::world::{Command, Score, World};

/// Plays until the game is over. A personality is reloaded when it is saved.
pub fn drive(world: &mut dyn World, entrant: &mut Entrant, seed: u64) -> anyhow::Result<Score> {
    let mut random = seeded(seed);
    let mut player = Player::new(entrant.mind.clone(), world.level(), random.split());
    let mut command = Command::default();
    while let Some(percept) = world.step(&command)? {
        if !Arc::ptr_eq(&world.level(), &player.bot.memory.level) {
            player = Player::new(player.mind, world.level(), random.split());
        }
        if entrant.reload() {
            player.mind = entrant.mind.clone();
        }
        command = player.step(&percept);
    }
    Ok(world.score())
}
