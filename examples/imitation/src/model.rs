//! All that is learned from a player, and the steps that learn it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cluster::cluster;
use crate::error::{Error, Result};
use crate::geometry::{Position, per_minute};
use crate::limits;
use crate::method::Method;
use crate::motion::action_model::{ActionModel, Counting, Lesson, Question, Sizes};
use crate::motion::lessons;
use crate::motion::primitives::Action;
use crate::planner::Intent;
use crate::random::{Random, seeded};
use crate::recording::{Arrival, Recording};
use crate::strategy::Strategy;
use crate::strategy::atlas::Atlas;
use crate::strategy::graph::Graph;
use crate::strategy::survey::Survey;
use crate::turning::Turning;

/// How finely to learn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// The number of nodes, as a share of the frames of play. It is above 0, and at most 1.
    pub density: f64,
    /// The number of action primitives, as a share of the frames of play. It is above 0, and at
    /// most 1.
    pub action_density: f64,
    /// The seed of the clustering.
    pub seed: u64,
}

/// A player's strategy and motion on one map.
pub struct Model {
    pub(crate) source: Source,
    pub(crate) atlas: Atlas,
    pub(crate) primitives: Vec<Action>,
    pub(crate) actions: ActionModel,
    /// The paper's model has none, and turns by its primitives.
    pub(crate) turning: Option<Turning>,
}

/// What a model was learned from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    pub map: String,
    pub settings: Settings,
    pub frames: usize,
    /// How many times the player took one of the map's items.
    pub pickups: usize,
    /// Each unbroken stretch of play, as the nodes that it visited.
    pub routes: Vec<Vec<usize>>,
    /// The names of the items that the player never took twice in one life, though they had several
    /// lives with one. Version 1 of the file has none.
    #[serde(default)]
    pub taken_once: BTreeSet<String>,
}

/// The size of a model.
#[derive(Debug, Serialize)]
pub struct Outline {
    map: String,
    frames: usize,
    nodes: usize,
    edges: usize,
    items: usize,
    prototypes: usize,
    goals: usize,
    primitives: usize,
}

impl Model {
    /// Learns from recordings of one map. `progress` is told each stage, and the share that is done.
    pub fn learn(
        recordings: &[Recording],
        settings: Settings,
        progress: impl FnMut(&'static str, f64),
    ) -> Result<Self> {
        Self::learn_by(Method::default(), recordings, settings, progress)
    }

    /// Like [`learn`](Self::learn), for a model that plays by `method`.
    pub fn learn_by(
        method: Method,
        recordings: &[Recording],
        settings: Settings,
        progress: impl FnMut(&'static str, f64),
    ) -> Result<Self> {
        Self::learn_with_lessons(method, recordings, settings, progress).map(|(model, _)| model)
    }

    pub(crate) fn learn_with_lessons(
        method: Method,
        recordings: &[Recording],
        settings: Settings,
        mut progress: impl FnMut(&'static str, f64),
    ) -> Result<(Self, Vec<Lesson>)> {
        let map = common_map(recordings)?;
        let play = recordings.iter().flat_map(Recording::play);
        let positions: Vec<Position> = play.map(|frame| frame.pose.position).collect();
        let frames = positions.len();
        if frames > limits::FRAMES {
            let message = format!("{frames} frames are more than {} in all", limits::FRAMES);
            return Err(Error::new(message).help("learn from fewer recordings"));
        }
        let share = |density: f64| (density * frames as f64).round().max(1.0) as usize;
        let random = &mut seeded(settings.seed);

        progress("nodes", 0.0);
        let centres = cluster(&positions, share(settings.density), random).centres;
        let nodes: Vec<Position> = centres.iter().map(|at| [at[0], at[1], at[2]]).collect();
        if nodes.is_empty() {
            return Err(nothing_to_learn(recordings, "is never at the controls"));
        }
        let surveys: Vec<_> = recordings.iter().map(|played| Survey::new(played, &nodes)).collect();
        let graph = Graph::new(nodes, &surveys);
        let pickups = surveys.iter().map(|survey| survey.paths.len()).sum();
        if pickups == 0 {
            return Err(nothing_to_learn(recordings, "takes none of the map's items"));
        } else if graph.starts.is_empty() {
            let error = nothing_to_learn(recordings, "never walks from one node to another");
            return Err(error.help("raise `--density`, or record a player who walks"));
        }

        progress("goals", 0.25);
        let (strategy, goals) = Strategy::learn(graph, &surveys, random);
        let atlas = Atlas::new(strategy, method)?;

        progress("turns", 0.35);
        let turning = method.backs_off().then(|| Turning::learn(&atlas, &surveys, &goals));
        let turning = turning.transpose()?;

        progress("primitives", 0.65);
        let (primitives, lessons) =
            lessons(&surveys, &goals, share(settings.action_density), random);

        progress("action model", 0.9);
        let sizes = sizes(&atlas.strategy, &primitives);
        let actions = ActionModel::teach(sizes, &lessons, Counting::WholeEdge)?;

        let routes = surveys.iter().flat_map(|s| s.visits.split_inclusive(|v| v.next.is_none()));
        let routes = routes.map(|visits| visits.iter().map(|visit| visit.node).collect()).collect();
        let taken_once = taken_once(recordings);
        let source = Source { map, settings, frames, pickups, routes, taken_once };
        Ok((Self { source, atlas, primitives, actions, turning }, lessons))
    }

    /// The name of the map that the model was learned on.
    pub fn map(&self) -> &str {
        &self.source.map
    }

    /// Draws a primitive, which becomes the `previous` one. On a link, the agent only keeps its weapon.
    pub(crate) fn act(
        &self,
        intent: &Intent,
        previous: &mut Option<usize>,
        random: &mut Random,
    ) -> Result<Action> {
        let Some(situation) = intent.situation() else {
            let weapon = previous.map(|action| self.primitives[action].weapon.clone());
            return Ok(Action { weapon: weapon.unwrap_or_default(), ..Action::default() });
        };
        let chosen = self.actions.choose(Question::Whole, &situation, *previous, random)?;
        Ok(self.primitives[*previous.insert(chosen)].clone())
    }

    pub(crate) fn strategy(&self) -> &Strategy {
        &self.atlas.strategy
    }

    /// Counts the model's parts.
    pub fn outline(&self) -> Outline {
        let Strategy { graph, items, prototypes, goals, .. } = self.strategy();
        Outline {
            map: self.source.map.clone(),
            frames: self.source.frames,
            nodes: graph.nodes.len(),
            edges: graph.edges.iter().map(Vec::len).sum(),
            items: items.len(),
            prototypes: prototypes.len(),
            goals: goals.len(),
            primitives: self.primitives.len(),
        }
    }
}

impl Source {
    pub fn pickups_per_minute(&self) -> f64 {
        per_minute(self.pickups, self.frames)
    }
}

fn taken_once(recordings: &[Recording]) -> BTreeSet<String> {
    let lives = recordings
        .iter()
        .flat_map(|recording| recording.frames.chunk_by(|_, next| next.arrival != Arrival::Death));
    let mut counts: BTreeMap<&String, BTreeMap<usize, usize>> = BTreeMap::new();
    for (life, frames) in lives.enumerate() {
        for pickup in frames.iter().flat_map(|frame| &frame.pickups) {
            *counts.entry(&pickup.name).or_default().entry(life).or_default() += 1;
        }
    }
    counts.retain(|_, by_life| by_life.len() > 1 && by_life.values().all(|&count| count == 1));
    counts.into_keys().cloned().collect()
}

pub(crate) fn sizes(strategy: &Strategy, primitives: &[Action]) -> Sizes {
    let nodes = strategy.graph.nodes.len();
    let goals = strategy.goals.len();
    Sizes { nodes, actions: primitives.len(), goals }
}

pub(crate) fn common_map<'a>(
    recordings: impl IntoIterator<Item = &'a Recording>,
) -> Result<String> {
    let mut recordings = recordings.into_iter();
    let first = recordings.next().ok_or_else(|| Error::new("there is no recording"))?;
    match recordings.find(|other| !other.map.eq_ignore_ascii_case(&first.map)) {
        None => Ok(first.map.clone()),
        Some(other) => Err(Error::new(format!(
            "`{}` is on the map `{}`, but `{}` is on `{}`",
            first.name, first.map, other.name, other.map
        ))
        .help("a model is of one map; learn one for each")),
    }
}

fn nothing_to_learn(recordings: &[Recording], because: &str) -> Error {
    let names: Vec<_> = recordings.iter().map(|recording| &recording.name[..]).collect();
    Error::nothing_to_imitate(because)
        .at(names.join(", "))
        .help("record a player who walks to items and picks them up")
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { map, frames, nodes, edges, items, prototypes, goals, primitives } = self;
        writeln!(f, "learned {map} from {frames} frames")?;
        writeln!(f, "  map       {nodes} nodes, {edges} edges, {items} items")?;
        writeln!(f, "  strategy  {prototypes} inventory prototypes, {goals} goals")?;
        writeln!(f, "  motion    {primitives} action primitives")
    }
}
