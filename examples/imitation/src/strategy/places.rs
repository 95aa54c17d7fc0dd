//! Which items are taken at which nodes.

use std::collections::BTreeSet;

use super::Strategy;
use crate::geometry::Position;

/// How far an item can be from a player's position and touch their box, along each axis.
const TOUCH: Position = [32.0, 32.0, 40.0];

/// For each node, the items that are taken there: those that it touches, and those that the
/// player took there.
pub struct ItemsAtNodes(Vec<BTreeSet<usize>>);

impl ItemsAtNodes {
    pub fn new(strategy: &Strategy) -> Self {
        let touched_from = |node: &Position| {
            let touches = |at: Position| (0..3).all(|i| (at[i] - node[i]).abs() <= TOUCH[i]);
            (0..strategy.items.len()).filter(|&item| touches(strategy.items[item].place)).collect()
        };
        let mut items_at_nodes: Vec<BTreeSet<_>> =
            strategy.graph.nodes.iter().map(touched_from).collect();
        for goal in &strategy.goals {
            goal.ends().for_each(|node| _ = items_at_nodes[node].insert(goal.item));
        }
        Self(items_at_nodes)
    }

    pub fn at(&self, node: usize) -> &BTreeSet<usize> {
        &self.0[node]
    }
}
