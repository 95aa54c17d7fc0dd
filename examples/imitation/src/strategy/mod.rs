//! Where the player goes, and what for: the first half of Gorman et al.

pub mod atlas;
pub mod equations;
pub mod graph;
mod links;
mod places;
pub mod survey;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::equations::Rewards;
use self::graph::Graph;
use self::survey::{Path, Survey};
use crate::cluster::{Clusters, cluster};
use crate::geometry::distance;
use crate::inventory::Inventory;
use crate::random::Random;
use crate::recording::{Item, Recording};

const PATHS_PER_PROTOTYPE: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strategy {
    pub graph: Graph,
    /// The map's items that the player took.
    pub items: Vec<Item>,
    /// The items that inventories count by name.
    pub counted: Vec<String>,
    /// Typical inventories, as [`Inventory::features`].
    pub prototypes: Vec<Vec<f64>>,
    pub goals: Vec<Goal>,
}

/// An item that the player fetched, starting with an inventory near one prototype. A goal has only
/// one item, so that its item is either present or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub prototype: usize,
    pub item: usize,
    /// For each node, the highest reward that any of the goal's paths gives it.
    pub rewards: Rewards,
}

impl Strategy {
    /// Learns a strategy. Also returns the goal of each path of each survey.
    pub fn learn(
        graph: Graph,
        surveys: &[Survey<'_>],
        random: &mut Random,
    ) -> (Self, Vec<Vec<usize>>) {
        let paths = || surveys.iter().flat_map(|s| s.paths.iter().map(move |path| (s, path)));
        let inventories = || paths().map(|(survey, path)| survey.inventory(path));
        let counted: BTreeSet<_> = inventories().flat_map(Inventory::counted_names).collect();
        let counted: Vec<_> = counted.into_iter().cloned().collect();
        let features: Vec<_> = inventories().map(|held| held.features(&counted)).collect();
        let count = features.len().div_ceil(PATHS_PER_PROTOTYPE);
        let Clusters { centres: prototypes, labels } = cluster(&features, count, random);

        let mut strategy =
            Self { graph, items: Vec::new(), counted, prototypes, goals: Vec::new() };
        let mut labels = labels.into_iter();
        let mut goals = BTreeMap::new();
        let goals_of_paths = surveys.iter().map(|survey| {
            let items = strategy.add_items(survey);
            let goal_of = |(path, prototype): (&Path, usize)| {
                let item = items[&path.item];
                let goal = *goals.entry((prototype, item)).or_insert_with(|| {
                    strategy.goals.push(Goal { prototype, item, rewards: Rewards::new() });
                    strategy.goals.len() - 1
                });
                strategy.goals[goal].add_path(&survey.walk(path));
                goal
            };
            survey.paths.iter().zip(&mut labels).map(goal_of).collect()
        });
        let goals_of_paths = goals_of_paths.collect();
        (strategy, goals_of_paths)
    }

    /// Adds the items that were fetched in `survey` and are new. Returns a map from each fetched
    /// item's index in the recording to its index in the strategy.
    fn add_items(&mut self, survey: &Survey<'_>) -> BTreeMap<usize, usize> {
        let known = self.find_items(survey.recording);
        let fetched: BTreeSet<usize> = survey.paths.iter().map(|path| path.item).collect();
        let index = |own: usize| {
            let index = known[own].unwrap_or_else(|| {
                self.items.push(survey.recording.items[own].item.clone());
                self.items.len() - 1
            });
            (own, index)
        };
        fetched.into_iter().map(index).collect()
    }

    /// For each item of `recording`, the index of the same item in the strategy.
    pub fn find_items(&self, recording: &Recording) -> Vec<Option<usize>> {
        let find = |sought: &Item| {
            let named = self.items.iter().enumerate().filter(|(_, item)| item.name == sought.name);
            let near = named.map(|(index, item)| (distance(&item.place, &sought.place), index));
            let near = near.filter(|&(away, _)| away < recording.item_tolerance);
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
        };
        recording.items.iter().map(|presence| find(&presence.item)).collect()
    }

    /// The proximity of `inventory` to the prototype of each goal.
    pub fn proximities(&self, inventory: &Inventory) -> Vec<f64> {
        let features = inventory.features(&self.counted);
        let to = |goal: &Goal| equations::proximity(&features, &self.prototypes[goal.prototype]);
        self.goals.iter().map(to).collect()
    }
}

impl Goal {
    fn add_path(&mut self, nodes: &[usize]) {
        for (node, reward) in equations::rewards(nodes) {
            let kept = self.rewards.entry(node).or_default();
            *kept = kept.max(reward);
        }
    }

    /// The nodes at which the player took the item.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        self.rewards.iter().filter(|&(_, &reward)| reward == 1.0).map(|(&node, _)| node)
    }
}
