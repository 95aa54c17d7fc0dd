//! What a body has seen of the model's items, and which of them it can use.

use std::collections::BTreeSet;

use crate::geometry::{Position, distance};
use crate::recording::TRACED_ITEM_TOLERANCE;
use crate::strategy::Strategy;
use crate::strategy::atlas::Atlas;
use crate::world::World;

/// An item drops out of view as the body steps onto it. It is still there for this many frames.
const UNDERFOOT: usize = 5;

pub struct Items {
    pub world: World,
    /// Where each item was last seen. Until then it is where the player stood to take it.
    pub places: Vec<Position>,
    seen_at: Vec<Option<usize>>,
    /// For each item, until when the body does not try to take it, even if it is there.
    shunned_until: Vec<usize>,
    /// The names that the body has taken in this life, and that the player never took twice in one.
    pub owned: BTreeSet<String>,
}

impl Items {
    pub fn new(strategy: &Strategy) -> Self {
        Self {
            world: World::new(strategy),
            places: strategy.items.iter().map(|item| item.place).collect(),
            seen_at: vec![None; strategy.items.len()],
            shunned_until: vec![0; strategy.items.len()],
            owned: BTreeSet::new(),
        }
    }

    /// The item that lies at `place`, if the player ever took one there.
    pub fn at(&self, place: Position) -> Option<usize> {
        let away = self.places.iter().map(|known| distance(known, &place)).enumerate();
        let near = away.filter(|&(_, away)| away < TRACED_ITEM_TOLERANCE);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(item, _)| item)
    }

    pub fn see(&mut self, atlas: &Atlas, seen: &[Position], is_in_view: impl Fn(Position) -> bool) {
        let now = self.world.time;
        for &place in seen {
            if let Some(item) = self.at(place) {
                self.seen_at[item] = Some(now);
                self.places[item] = place;
                self.world.returns[item] = now;
            }
        }
        for (item, known) in atlas.strategy.items.iter().enumerate() {
            let is_unseen = self.seen_at[item] != Some(now);
            if is_unseen && self.world.has(item) && is_in_view(self.places[item]) {
                // Someone took it at an unknown time, so on average it is half way to its return.
                self.world.returns[item] = now + known.respawn_frames / 2;
            }
        }
    }

    pub fn take(&mut self, atlas: &Atlas, item: usize) {
        self.world.returns[item] = self.world.time + atlas.strategy.items[item].respawn_frames;
    }

    /// Notes that the body went for `item` in vain. If it `touched` an item that was there, the game
    /// refused it, as when its health is full, and would refuse all of that name.
    pub fn give_up(&mut self, atlas: &Atlas, item: usize, touched: bool) {
        let items = &atlas.strategy.items;
        let now = self.world.time;
        let wait = items[item].respawn_frames;
        if self.seen_at[item].is_none_or(|seen| now - seen > UNDERFOOT) && touched {
            self.world.returns[item] = self.world.returns[item].max(now + wait / 2);
            return;
        }
        for (other, until) in self.shunned_until.iter_mut().enumerate() {
            if other == item || touched && items[other].name == items[item].name {
                *until = now + wait;
            }
        }
    }

    pub fn shun_none(&mut self) {
        self.shunned_until.fill(0);
    }

    /// For each item, whether it is worth going to from `node`. If none is of use, the body makes
    /// the rounds of those that it has not tried lately.
    pub fn wanted(&self, atlas: &Atlas, node: usize) -> Vec<bool> {
        let mut untried = self.world.present(node, atlas);
        for (is_untried, &until) in untried.iter_mut().zip(&self.shunned_until) {
            *is_untried &= until <= self.world.time;
        }
        let items = atlas.strategy.items.iter().zip(&untried);
        let useful =
            Vec::from_iter(items.map(|(item, &it)| it && !self.owned.contains(&item.name)));
        if useful.contains(&true) { useful } else { untried }
    }
}
