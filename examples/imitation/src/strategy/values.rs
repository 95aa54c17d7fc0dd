//! What each node is worth for each [aim](super::atlas).
//!
//! In the paper, each goal has a value at every node. Both grow with the length of the recordings,
//! so that takes quadratic time and memory. In the back-off model, a goal has values only on its own
//! paths, and only the items have a value at every node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Strategy;
use super::equations::{self, DISCOUNT, Rewards};
use super::graph::Edge;
use super::links::links;
use super::places::ItemsAtNodes;
use crate::cluster::Nearest;
use crate::error::{Error, Result};
use crate::limits;
use crate::method::Method;

pub struct Values {
    /// For each node, the links that leave it. The paper's model has none.
    pub links: Vec<Vec<Edge>>,
    /// For each node, the goals that have values only on their paths, and pass through it.
    on_paths: Vec<Vec<(usize, f64)>>,
    /// For each node, the value for each of the last `width` aims.
    everywhere: Vec<f64>,
    width: usize,
    backs_off: bool,
}

impl Values {
    /// Refuses a strategy whose values would take too much memory.
    pub fn check_size(strategy: &Strategy, method: Method) -> Result<()> {
        let nodes = strategy.graph.nodes.len();
        let (width, of, fix) = match method {
            Method::Paper => (strategy.goals.len(), "goals", "use `--method back-off`"),
            Method::BackOff | Method::Recall => {
                (strategy.items.len(), "items", "use fewer recordings")
            }
        };
        if nodes.saturating_mul(width) > limits::VALUES {
            let most = limits::VALUES;
            let message = format!("{nodes} nodes times {width} {of} is more than {most} values");
            return Err(Error::new(message).help(format!("lower `--density`, or {fix}")));
        }
        Ok(())
    }

    /// The paper's values.
    pub fn of_goals(Strategy { graph, goals, .. }: &Strategy) -> Self {
        let predecessors = graph.predecessors();
        let of = |goal: usize| equations::values(&goals[goal].rewards, &predecessors, DISCOUNT);
        Self {
            links: vec![Vec::new(); graph.nodes.len()],
            on_paths: vec![Vec::new(); graph.nodes.len()],
            everywhere: by_node(graph.nodes.len(), goals.len(), of),
            width: goals.len(),
            backs_off: false,
        }
    }

    pub fn backing_off(strategy: &Strategy, items_at: &ItemsAtNodes, nearest: &Nearest) -> Self {
        let Strategy { graph, goals, items, .. } = strategy;
        let nodes = graph.nodes.len();
        let predecessors = graph.predecessors();
        let mut on_paths = vec![Vec::new(); nodes];
        for (index, goal) in goals.iter().enumerate() {
            for (node, value) in values_on_paths(&goal.rewards, &predecessors) {
                on_paths[node].push((index, value));
            }
        }
        let links = links(graph, nearest);
        let arrivals = arrivals(&graph.edges, &links);
        let everywhere = by_node(nodes, items.len(), |item| {
            let ends = (0..nodes).filter(|&node| items_at.at(node).contains(&item));
            frames_to(ends, &arrivals).into_iter().map(equations::nearness).collect()
        });
        Self { links, on_paths, everywhere, width: items.len(), backs_off: true }
    }

    /// Whether an item that returns after `wait` frames counts as present from `node`. In the
    /// back-off model it does if it will be back when the agent gets there.
    pub fn is_back_in_time(&self, node: usize, item: usize, wait: usize) -> bool {
        let nearness = || self.everywhere[node * self.width + item];
        wait == 0 || self.backs_off && nearness() <= equations::nearness(Some(wait))
    }

    /// The terms V_p(c) m_p of equation 3 at `node`, each with its aim.
    pub fn pulls(&self, node: usize, memberships: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        let on_paths = self.on_paths[node].iter().map(|&(goal, v)| (goal, v * memberships[goal]));
        on_paths.chain(self.pulls_from_afar(node, memberships, 1.0))
    }

    /// The pulls on a move from `from`. A goal pulls only along its own paths, and an item the less
    /// the longer the move takes.
    pub fn pulls_along(
        &self,
        from: usize,
        edge: Edge,
        memberships: &[f64],
    ) -> impl Iterator<Item = (usize, f64)> {
        let is_link = self.links[from].contains(&edge);
        let goals = if is_link { &[][..] } else { &self.on_paths[edge.to] };
        let delay = if self.backs_off { equations::nearness(Some(edge.frames)) } else { 1.0 };
        let on_paths = goals.iter().map(|&(goal, value)| (goal, value * memberships[goal]));
        on_paths.chain(self.pulls_from_afar(edge.to, memberships, delay))
    }

    fn pulls_from_afar(
        &self,
        node: usize,
        memberships: &[f64],
        scale: f64,
    ) -> impl Iterator<Item = (usize, f64)> {
        let row = &self.everywhere[node * self.width..][..self.width];
        let aims = memberships.len() - self.width..;
        aims.zip(row).map(move |(aim, value)| (aim, scale * value * memberships[aim]))
    }
}

/// A table with a row for each node, from a function that gives each of its columns.
fn by_node(nodes: usize, width: usize, column: impl Fn(usize) -> Vec<f64>) -> Vec<f64> {
    let mut table = vec![0.0; nodes * width];
    for index in 0..width {
        table.chunks_mut(width).zip(column(index)).for_each(|(row, value)| row[index] = value);
    }
    table
}

/// Value iteration over just the nodes that have a reward.
fn values_on_paths(rewards: &Rewards, predecessors: &[Vec<usize>]) -> Vec<(usize, f64)> {
    let nodes: Vec<usize> = rewards.keys().copied().collect();
    let among_them = |node: &usize| {
        predecessors[*node].iter().filter_map(|before| nodes.binary_search(before).ok()).collect()
    };
    let predecessors: Vec<Vec<usize>> = nodes.iter().map(among_them).collect();
    let rewards = rewards.values().copied().enumerate().collect();
    nodes.into_iter().zip(equations::values(&rewards, &predecessors, DISCOUNT)).collect()
}

/// For each node, the edges and links that enter it, as the node that they leave and their frames.
fn arrivals(edges: &[Vec<Edge>], links: &[Vec<Edge>]) -> Vec<Vec<(usize, usize)>> {
    let mut arrivals = vec![Vec::new(); edges.len()];
    for (from, (edges, links)) in edges.iter().zip(links).enumerate() {
        edges.iter().chain(links).for_each(|edge| arrivals[edge.to].push((from, edge.frames)));
    }
    arrivals
}

/// The frames from each node to the nearest of `ends`, by Dijkstra's algorithm.
fn frames_to(
    ends: impl Iterator<Item = usize>,
    arrivals: &[Vec<(usize, usize)>],
) -> Vec<Option<usize>> {
    let mut frames = vec![None; arrivals.len()];
    let mut open: BinaryHeap<_> = ends.map(|end| Reverse((0, end))).collect();
    while let Some(Reverse((time, node))) = open.pop() {
        if frames[node].is_none() {
            frames[node] = Some(time);
            let further = arrivals[node].iter().filter(|(from, _)| frames[*from].is_none());
            open.extend(further.map(|&(from, more)| Reverse((time + more, from))));
        }
    }
    frames
}
