//! Moves that the player never made, but could have.
//!
//! Two walks along one corridor share few nodes, so by edges alone the agent can seldom change from
//! one to the other, or turn back.

use super::graph::{Edge, Graph, LONGEST_STAY};
use crate::cluster::Nearest;
use crate::geometry::{PLAYER_WIDTH, Position, distance};

/// The highest step that a player walks up.
const STEP: f64 = 18.0;
/// How many of a node's nearest neighbours it may be linked to. This keeps a dense map's links
/// linear in its nodes.
const NEIGHBOURS: usize = 8;

/// For each node, the links that leave it: back along each level edge, and to each level node that
/// is less than a player's width away, since no wall fits between two such places.
///
/// A link is walked at the player's usual running speed, and takes at least a frame.
pub fn links(graph: &Graph, nearest: &Nearest) -> Vec<Vec<Edge>> {
    let nodes = &graph.nodes;
    let speed = running_speed(graph);
    let mut ends = graph.predecessors();
    let links_of = |(from, ends): (usize, &mut Vec<usize>)| {
        let here = nodes[from];
        let beside = nearest.several(&here, NEIGHBOURS + 1);
        ends.extend(beside.filter(|&to| distance(&here, &nodes[to]) < PLAYER_WIDTH));
        ends.sort_unstable();
        ends.dedup();
        let is_new = |to: usize| to != from && graph.edge(from, to).is_none();
        let link = |&to: &usize| {
            let frames = (distance(&here, &nodes[to]) / speed).ceil() as usize;
            (is_new(to) && is_level(here, nodes[to]) && frames <= LONGEST_STAY)
                .then_some(Edge { to, frames: frames.max(1) })
        };
        ends.iter().filter_map(link).collect()
    };
    ends.iter_mut().enumerate().map(links_of).collect()
}

fn is_level(a: Position, b: Position) -> bool {
    (a[2] - b[2]).abs() <= STEP
}

/// The distance in one frame that three quarters of the edges stay within.
fn running_speed(graph: &Graph) -> f64 {
    let speeds = graph.edges.iter().zip(&graph.nodes).flat_map(|(edges, from)| {
        edges.iter().map(|edge| distance(from, &graph.nodes[edge.to]) / edge.frames as f64)
    });
    let mut speeds: Vec<f64> = speeds.collect();
    speeds.sort_by(f64::total_cmp);
    speeds.get(speeds.len() * 3 / 4).map_or(1.0, |speed| speed.max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_go_back_and_sideways_but_not_up_a_ledge_or_across_a_gap() {
        // One walk goes 0 → 1 and drops to 2. Node 3 is beside node 0, and node 4 is further off.
        let nodes = [[0, 0, 0], [60, 0, 0], [70, 0, -19], [0, 31, 0], [0, -33, 0]];
        let edge = |to, frames| Edge { to, frames };
        let graph = Graph {
            nodes: nodes.map(|node| node.map(f64::from)).into(),
            edges: vec![vec![edge(1, 2)], vec![edge(2, 1)], vec![], vec![], vec![]],
            starts: Vec::new(),
        };
        // The player runs 30 units a frame.
        let expected = [vec![edge(3, 2)], vec![edge(0, 2)], vec![], vec![edge(0, 2)], vec![]];
        assert_eq!(links(&graph, &Nearest::among(&graph.nodes)), expected);
    }
}
