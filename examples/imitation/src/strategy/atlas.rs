//! A strategy, with all that follows from it and so is not stored.
//!
//! The agent is drawn by *aims*. The paper's aims are its goals. The back-off model adds one aim
//! for each item, after the goals, which needs no particular inventory.

use std::sync::OnceLock;

use super::Strategy;
use super::equations::{FAMILIAR, ITEM_PROXIMITY};
use super::graph::Edge;
use super::places::ItemsAtNodes;
use super::values::Values;
use crate::cluster::Nearest;
use crate::error::Result;
use crate::method::Method;

pub struct Atlas {
    pub strategy: Strategy,
    pub method: Method,
    pub items_at_nodes: ItemsAtNodes,
    nearest: Nearest,
    /// The paper's values take quadratic time, and only playing needs them.
    values: OnceLock<Values>,
}

impl Atlas {
    pub fn new(strategy: Strategy, method: Method) -> Result<Self> {
        Values::check_size(&strategy, method)?;
        let items_at_nodes = ItemsAtNodes::new(&strategy);
        let nearest = Nearest::among(&strategy.graph.nodes);
        Ok(Self { strategy, method, items_at_nodes, nearest, values: OnceLock::new() })
    }

    pub fn nearest(&self) -> &Nearest {
        &self.nearest
    }

    pub fn values(&self) -> &Values {
        self.values.get_or_init(|| match self.method {
            Method::Paper => Values::of_goals(&self.strategy),
            Method::BackOff | Method::Recall => {
                Values::backing_off(&self.strategy, &self.items_at_nodes, &self.nearest)
            }
        })
    }

    /// The edges and links that leave `node`.
    pub fn moves(&self, node: usize) -> impl Iterator<Item = Edge> {
        self.strategy.graph.edges[node].iter().chain(&self.values().links[node]).copied()
    }

    /// The number of aims.
    pub fn aims(&self) -> usize {
        let items = if self.method.backs_off() { self.strategy.items.len() } else { 0 };
        self.strategy.goals.len() + items
    }

    pub fn item_of(&self, aim: usize) -> usize {
        let goals = &self.strategy.goals;
        goals.get(aim).map_or_else(|| aim - goals.len(), |goal| goal.item)
    }

    /// The proximity of an inventory to each aim, given its proximity to each goal.
    pub fn proximities(&self, to_goals: &[f64]) -> Vec<f64> {
        let counts = |near: f64| !self.method.backs_off() || near >= FAMILIAR;
        let mut proximities =
            Vec::from_iter(to_goals.iter().map(|&near| if counts(near) { near } else { 0.0 }));
        proximities.resize(self.aims(), ITEM_PROXIMITY);
        proximities
    }

    /// The utility of `node` before any entry.
    pub fn worth(&self, node: usize, memberships: &[f64]) -> f64 {
        self.values().pulls(node, memberships).map(|pull| pull.1).sum()
    }

    /// Whether any move from `node` leads to an aim.
    pub fn has_hope(&self, node: usize, memberships: &[f64]) -> bool {
        self.moves(node).any(|edge| self.worth(edge.to, memberships) > 0.0)
    }
}
