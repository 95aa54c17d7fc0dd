//! The map as the player showed it: nodes where they were, and edges where they went.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::survey::Survey;
use crate::geometry::{FRAMES_PER_SECOND, Position};

/// The most frames that an edge takes. The agent keeps the player's pace, but does not copy their
/// idling.
pub const LONGEST_STAY: usize = FRAMES_PER_SECOND;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: Vec<Position>,
    /// The edges that leave each node.
    pub edges: Vec<Vec<Edge>>,
    /// Where the player began, respawned or came out of a teleporter, and then walked on.
    pub starts: Vec<Start>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub to: usize,
    /// The median of the frames from entering the first node to entering the second.
    pub frames: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Start {
    pub node: usize,
    pub yaw: f64,
    pub pitch: f64,
}

impl Graph {
    pub fn new(nodes: Vec<Position>, surveys: &[Survey<'_>]) -> Self {
        let mut stays: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
        for visit in surveys.iter().flat_map(|survey| &survey.visits) {
            if let Some(next) = visit.next {
                stays.entry((visit.node, next)).or_default().push(visit.frames.len());
            }
        }
        let mut edges = vec![Vec::new(); nodes.len()];
        for ((from, to), mut frames) in stays {
            frames.sort_unstable();
            edges[from].push(Edge { to, frames: frames[frames.len() / 2].min(LONGEST_STAY) });
        }
        let starts = surveys.iter().flat_map(|survey| {
            survey.recording.stretches().into_iter().map(|stretch| survey.start(stretch.start))
        });
        let starts = starts.filter(|start| !edges[start.node].is_empty()).collect();
        Self { nodes, edges, starts }
    }

    pub fn edge(&self, from: usize, to: usize) -> Option<&Edge> {
        self.edges[from].iter().find(|edge| edge.to == to)
    }

    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|edge| predecessors[edge.to].push(from));
        }
        predecessors
    }
}
