//! The strategy at work: from the inventory and the items present to the next node.
//!
//! A planner does not borrow its atlas, so that a pilot can own both.

use crate::geometry::{Position, distance};
use crate::inventory::Inventory;
use crate::motion::action_model::Situation;
use crate::motion::course::{FAR, MOST_NODES};
use crate::strategy::atlas::Atlas;
use crate::strategy::equations::{REVISIT_DISCOUNT, memberships, utility};
use crate::strategy::graph::Edge;

pub struct Planner {
    pub inventory: Inventory,
    /// The proximity of the inventory to each goal, as the paper has it.
    to_goals: Vec<f64>,
    to_aims: Vec<f64>,
    /// How many times the agent has entered each node since its last pickup.
    entries: Vec<u32>,
}

/// A move, and what it is for.
pub struct Intent {
    pub node: usize,
    pub edge: Edge,
    /// The item of the aim that adds the most to the move's utility.
    pub item: usize,
    /// Whether that aim is a goal, so that the move retraces one of the player's paths.
    pub retraces: bool,
    /// That goal, or else the item's goal with the highest membership.
    goal: usize,
    /// The paper's membership of each goal.
    memberships: Vec<f64>,
    is_link: bool,
}

impl Planner {
    pub fn new(atlas: &Atlas, inventory: Inventory) -> Self {
        let to_goals = atlas.strategy.proximities(&inventory);
        let to_aims = atlas.proximities(&to_goals);
        Self { inventory, to_goals, to_aims, entries: vec![0; atlas.strategy.graph.nodes.len()] }
    }

    pub fn at_spawn(atlas: &Atlas) -> Self {
        Self::new(atlas, Inventory::new())
    }

    pub fn take(&mut self, atlas: &Atlas, items: &[usize]) {
        if !items.is_empty() {
            let mut inventory = self.inventory.clone();
            items.iter().for_each(|&item| inventory.take(&atlas.strategy.items[item].name));
            *self = Self::new(atlas, inventory);
        }
    }

    pub fn enter(&mut self, node: usize) {
        self.entries[node] += 1;
    }

    /// The membership of each aim, given which items are `present`.
    pub fn memberships(&self, atlas: &Atlas, present: &[bool]) -> Vec<f64> {
        memberships(&self.to_aims, |aim| present[atlas.item_of(aim)])
    }

    /// The move from `node` with the highest utility. Ties, as when no aim can be reached, go to
    /// the node that was entered least.
    pub fn best_move(&self, atlas: &Atlas, node: usize, memberships: &[f64]) -> Option<Edge> {
        let rated = atlas.moves(node).map(|edge| {
            let pulls = atlas.values().pulls_along(node, edge, memberships).map(|pull| pull.1);
            let entries = self.entries[edge.to];
            (utility(pulls, entries, REVISIT_DISCOUNT), entries, edge)
        });
        rated.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|best| best.2)
    }

    /// What the move from `node` along `edge` is for.
    pub fn intent(
        &self,
        atlas: &Atlas,
        (node, edge): (usize, Edge),
        of_aims: &[f64],
        present: &[bool],
    ) -> Intent {
        let goals = &atlas.strategy.goals;
        let aim = highest(atlas.values().pulls_along(node, edge, of_aims));
        let item = atlas.item_of(aim);
        let retraces = aim < goals.len();
        let memberships = memberships(&self.to_goals, |goal| present[goals[goal].item]);
        let for_item = self.to_goals.iter().copied().enumerate();
        let for_item = for_item.filter(|&(goal, _)| goals[goal].item == item);
        let goal = if retraces { aim } else { highest(for_item) };
        let is_link = atlas.strategy.graph.edge(node, edge.to).is_none();
        Intent { node, edge, item, retraces, goal, memberships, is_link }
    }

    /// The positions of `next`, and of the best nodes after it if nothing changes on the way. They
    /// end far enough for a course, or where they would come back to a node.
    pub fn route(
        &self,
        atlas: &Atlas,
        [node, next]: [usize; 2],
        memberships: &[f64],
    ) -> Vec<Position> {
        let nodes = &atlas.strategy.graph.nodes;
        let mut route = vec![node, next];
        let mut last = next;
        while route.len() <= MOST_NODES
            && distance(&nodes[node], &nodes[last]) < FAR
            && let Some(edge) = self.best_move(atlas, last, memberships)
            && !route.contains(&edge.to)
        {
            last = edge.to;
            route.push(last);
        }
        route[1..].iter().map(|&node| nodes[node]).collect()
    }
}

impl Intent {
    /// What the paper's action model is asked. It has no answer for a link, which nobody crossed.
    pub fn situation(&self) -> Option<Situation<'_>> {
        let Self { node, edge, goal, memberships, is_link, .. } = self;
        (!is_link).then_some(Situation { node: *node, next: edge.to, memberships, goal: *goal })
    }
}

/// The index that has the highest number.
fn highest(numbered: impl Iterator<Item = (usize, f64)>) -> usize {
    numbered.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
}
