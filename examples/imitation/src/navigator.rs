//! Walks the learned map from node to node, without a body.

use crate::geometry::{Position, between};
use crate::inventory::Inventory;
use crate::method::Method;
use crate::model::Model;
use crate::motion::course::{Course, MOST_NODES};
use crate::motion::turn_model::Cues;
use crate::planner::{Intent, Planner};
use crate::random::{Random, pick};
use crate::strategy::graph::Start;
use crate::turning::Turning;
use crate::world::World;

#[derive(Clone, Copy)]
pub enum Policy {
    /// Moves to the successor with the highest utility.
    Imitate,
    /// Moves to a random successor.
    RandomWalk,
}

pub struct Navigator<'a> {
    model: &'a Model,
    pub world: World,
    pub planner: Planner,
    node: usize,
    /// The positions of the last few nodes, with the latest first.
    trail: Vec<Position>,
}

/// The agent's stay at one node, on its way to the next.
pub struct Leg {
    /// The items that the agent took on arriving.
    pub taken: Vec<usize>,
    /// Where the agent restarted, if it had arrived at a dead end.
    pub restart: Option<Start>,
    pub intent: Intent,
    /// The cues for the back-off model's turns, without those that change from frame to frame.
    cues: Option<Cues>,
    /// The positions of the previous node, this node and the next.
    corner: [Position; 3],
}

impl<'a> Navigator<'a> {
    pub fn new(model: &'a Model, node: usize, inventory: Inventory, world: World) -> Self {
        let planner = Planner::new(&model.atlas, inventory);
        Self { model, world, planner, node, trail: Vec::new() }
    }

    /// A navigator at the player's first start, with a new inventory and every item present.
    pub fn fresh(model: &'a Model) -> Self {
        let strategy = model.strategy();
        Self::new(model, strategy.graph.starts[0].node, Inventory::new(), World::new(strategy))
    }

    /// Takes the items at the current node, chooses the next node, and walks there.
    pub fn advance(&mut self, policy: Policy, random: &mut Random) -> Leg {
        let Model { atlas, turning, .. } = self.model;
        let nodes = &atlas.strategy.graph.nodes;
        let taken = self.world.take(self.node, atlas);
        self.planner.take(atlas, &taken);
        let present = self.world.present(self.node, atlas);
        let memberships = self.planner.memberships(atlas, &present);
        // After a pickup the agent puts off any restart if it can, so that its trace shows it at
        // the item.
        let stays = !taken.is_empty() && atlas.moves(self.node).next().is_some();
        let restart = if stays { None } else { self.way_out(&memberships, random) };
        if let Some(start) = restart {
            self.node = start.node;
            self.trail.clear();
        }
        let node = self.node;
        self.planner.enter(node);

        let edge = match policy {
            Policy::Imitate => self.planner.best_move(atlas, node, &memberships),
            Policy::RandomWalk => pick(&Vec::from_iter(atlas.moves(node)), random).copied(),
        }
        .expect("a node without moves has a way out, and a start has edges");
        let intent = self.planner.intent(atlas, (node, edge), &memberships, &present);
        let cues = turning.as_ref().filter(|_| matches!(policy, Policy::Imitate)).map(|turning| {
            let ahead = self.planner.route(atlas, [node, edge.to], &memberships);
            turning.cues(atlas, [node, edge.to], Course::new(&self.trail, nodes[node], &ahead))
        });

        let corner = [*self.trail.first().unwrap_or(&nodes[node]), nodes[node], nodes[edge.to]];
        self.trail.insert(0, nodes[node]);
        self.trail.truncate(MOST_NODES);
        self.node = edge.to;
        self.world.time += edge.frames;
        Leg { taken, restart, intent, cues, corner }
    }

    /// Where to start again, if no move from here leads to an aim. The player got out of such a
    /// place by dying or by a teleporter, or the recording ended there.
    fn way_out(&self, memberships: &[f64], random: &mut Random) -> Option<Start> {
        let atlas = &self.model.atlas;
        if atlas.has_hope(self.node, memberships) {
            return None;
        }
        let starts = &atlas.strategy.graph.starts;
        let hopeful = starts.iter().copied().filter(|it| atlas.has_hope(it.node, memberships));
        let hopeful: Vec<Start> = hopeful.collect();
        let must_leave = atlas.moves(self.node).next().is_none();
        pick(if hopeful.is_empty() && must_leave { starts } else { &hopeful }, random).copied()
    }
}

impl Leg {
    pub fn frames(&self) -> usize {
        self.intent.edge.frames
    }

    /// How far through the leg the middle of its frame `step` is, from 0 to 1.
    pub fn progress(&self, step: usize) -> f64 {
        (step as f64 + 0.5) / self.frames() as f64
    }

    /// The agent's position in frame `step` of the leg. It walks from halfway along the last edge,
    /// through the node, to halfway along the next.
    pub fn position(&self, step: usize) -> Position {
        let [before, here, next] = self.corner;
        let past_node = self.progress(step) - 0.5;
        between(here, if past_node < 0.0 { before } else { next }, past_node.abs())
    }

    /// The cues for the turn in frame `step`, if the model backs off.
    pub fn cues(&self, model: &Model, step: usize) -> Option<Cues> {
        let Intent { node, edge, item, retraces, .. } = self.intent;
        let Turning { crossings, .. } = model.turning.as_ref()?;
        let recalled = crossings.recalled([node, edge.to], item, self.progress(step));
        let is_familiar = retraces || model.atlas.method == Method::Recall;
        Some(Cues { recalled, is_familiar, ..self.cues? })
    }
}
