//! Whether the agent reaches the player's goals.

use super::judge::{Judge, Tested};
use crate::error::Result;
use crate::geometry::FRAMES_PER_SECOND;
use crate::model::Model;
use crate::navigator::{Navigator, Policy};
use crate::random::seeded;
use crate::strategy::survey::Path;
use crate::tally::legs;
use crate::world::World;

/// One of the player's paths, for the agent or a random walk to try without being told its item.
pub struct Trial<'a> {
    pub model: &'a Model,
    pub tested: &'a Tested<'a>,
    pub path: &'a Path,
}

impl Trial<'_> {
    /// Whether `policy` takes the item within twice the player's time plus a second. It starts with
    /// the player's position, inventory and beliefs about the items.
    pub fn run(
        &self,
        policy: Policy,
        seed: u64,
        mut judge: Option<&mut Judge<'_>>,
    ) -> Result<bool> {
        let Tested { survey, items } = self.tested;
        let (start, end) = self.path.frames.clone().into_inner();
        let Some(item) = items[self.path.item] else { return Ok(false) };
        let mut world = World::new(self.model.strategy());
        for (presence, known) in survey.recording.items.iter().zip(items) {
            known.iter().for_each(|&known| world.returns[known] = presence.wait(start));
        }
        // The player found the item there, whatever they believed, so it must be back by the path's
        // end.
        world.returns[item] = world.returns[item].min(end - start);

        let inventory = survey.inventory(self.path).clone();
        let navigator = Navigator::new(self.model, survey.nodes[start], inventory, world);
        let allowed = 2 * (end - start) + FRAMES_PER_SECOND;
        for (time, leg) in legs(navigator, policy, allowed, seeded(seed)) {
            if leg.taken.contains(&item) {
                return Ok(true);
            }
            judge.as_mut().map(|judge| judge.watch(time, &leg)).transpose()?;
        }
        Ok(false)
    }
}
