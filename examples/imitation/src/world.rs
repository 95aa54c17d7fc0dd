//! The items of the learned map, which vanish and respawn.
//!
//! For an agent without a body this is the whole world. For a pilot it is a belief about the game.

use crate::strategy::Strategy;
use crate::strategy::atlas::Atlas;

#[derive(Clone)]
pub struct World {
    /// The current time, in frames.
    pub time: usize,
    /// For each item, the time from which it is present.
    pub returns: Vec<usize>,
}

impl World {
    /// A world with every item present.
    pub fn new(strategy: &Strategy) -> Self {
        Self { time: 0, returns: vec![0; strategy.items.len()] }
    }

    pub fn has(&self, item: usize) -> bool {
        self.returns[item] <= self.time
    }

    /// For each item, whether it counts as present for an agent at `node`.
    pub fn present(&self, node: usize, atlas: &Atlas) -> Vec<bool> {
        let waits = self.returns.iter().map(|back| back.saturating_sub(self.time)).enumerate();
        waits.map(|(item, wait)| atlas.values().is_back_in_time(node, item, wait)).collect()
    }

    /// Takes away the items that are present at `node`.
    pub fn take(&mut self, node: usize, atlas: &Atlas) -> Vec<usize> {
        let here = atlas.items_at_nodes.at(node).iter().copied();
        let taken: Vec<usize> = here.filter(|&item| self.has(item)).collect();
        for &item in &taken {
            self.returns[item] = self.time + atlas.strategy.items[item].respawn_frames;
        }
        taken
    }
}
