//! A model as a JSON file.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, printable};
use crate::inventory::Inventory;
use crate::method::Method;
use crate::model::{Model, Source, sizes};
use crate::motion::action_model::{ActionModel, TableSet};
use crate::motion::crossings::{Crossing, Crossings};
use crate::motion::primitives::Action;
use crate::strategy::Strategy;
use crate::strategy::atlas::Atlas;
use crate::strategy::graph::LONGEST_STAY;
use crate::turning::Turning;
use crate::{file, limits};

const FORMAT: &str = "imitation-model";
/// Version 1 has no `back_off`, and so is the paper's model.
const VERSION: u64 = 2;

/// The fields that every version of the file has.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Cow<'a, str>,
    version: u64,
    source: Cow<'a, Source>,
    strategy: Cow<'a, Strategy>,
    primitives: Cow<'a, [Action]>,
    tables: TableSet,
    back_off: Option<BackOff<'a>>,
}

/// What a model that backs off has beyond the paper's.
#[derive(Serialize, Deserialize)]
struct BackOff<'a> {
    method: Method,
    crossings: Cow<'a, [Crossing]>,
    programs: Cow<'a, [String; 2]>,
}

impl Model {
    /// The model as the text of a file.
    pub fn to_json(&self) -> String {
        let stored = Stored {
            format: FORMAT.into(),
            version: VERSION,
            source: Cow::Borrowed(&self.source),
            strategy: Cow::Borrowed(self.strategy()),
            primitives: Cow::Borrowed(&self.primitives),
            tables: self.actions.save(),
            back_off: self.turning.as_ref().map(|turning| BackOff {
                method: self.atlas.method,
                crossings: Cow::Borrowed(&turning.crossings.all),
                programs: Cow::Borrowed(&turning.programs),
            }),
        };
        serde_json::to_string(&stored).expect("a model is plain data") + "\n"
    }

    /// Reads a model's file, gzipped or not.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&file::read(path)?).map_err(|error| error.at(path.display()))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let bytes = file::unpack(bytes)?.bytes;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice::<Label>(json) {
            Ok(label) if label.format == FORMAT && (1..=VERSION).contains(&label.version) => {}
            Ok(Label { format, version }) if format == FORMAT => {
                let message =
                    format!("the model has version {version}, and only 1 to {VERSION} are read");
                return Err(Error::new(message).help("learn it again, or use a newer `imitation`"));
            }
            Err(cause) if json.starts_with(b"{") && !cause.is_data() => return Err(damaged(cause)),
            _ => {
                let help = "make one with `imitation learn RECORDING -o FILE`";
                return Err(Error::new("this is not a model").help(help));
            }
        }
        let stored: Stored<'_> = serde_json::from_slice(json).map_err(damaged)?;
        if let Some(part) = stored.unsound_part() {
            return Err(damaged(format_args!("its {part} are out of range")));
        }
        let strategy = stored.strategy.into_owned();
        let primitives = stored.primitives.into_owned();
        let actions = ActionModel::load(sizes(&strategy, &primitives), &stored.tables);
        let method = stored.back_off.as_ref().map_or(Method::Paper, |back_off| back_off.method);
        let turning = stored.back_off.map(|BackOff { crossings, programs, .. }| {
            let crossings = Crossings::new(crossings.into_owned(), &strategy.graph.nodes);
            Turning::new(crossings, programs.into_owned())
        });
        Ok(Self {
            actions: actions.map_err(damaged)?,
            turning: turning.transpose().map_err(damaged)?,
            atlas: Atlas::new(strategy, method)?,
            source: stored.source.into_owned(),
            primitives,
        })
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the model is damaged: {cause}")).help("learn it again")
}

impl Stored<'_> {
    /// The name of the first part that is out of range, if any. Learning ensures these ranges, and
    /// the agent relies on them.
    fn unsound_part(&self) -> Option<&'static str> {
        let Strategy { graph, items, counted, prototypes, goals } = &*self.strategy;
        let is_node = |node: &usize| *node < graph.nodes.len();
        let are_modest = |numbers: &[f64]| numbers.iter().all(|n| n.abs() <= limits::MAGNITUDE);
        let is_name = |name: &String| *name == printable(name);
        let features = Inventory::new().features(counted).len();

        let nodes = graph.nodes.iter().all(|node| are_modest(node));
        let edges = graph.edges.len() == graph.nodes.len()
            && (graph.edges.iter().flatten())
                .all(|edge| is_node(&edge.to) && (1..=LONGEST_STAY).contains(&edge.frames));
        let starts = !graph.starts.is_empty()
            && graph.starts.iter().all(|start| {
                graph.edges.get(start.node).is_some_and(|edges| !edges.is_empty())
                    && are_modest(&[start.yaw, start.pitch])
            });
        let sound_items = items.len() <= goals.len()
            && items.iter().all(|item| {
                is_name(&item.name)
                    && are_modest(&item.place)
                    && item.respawn_frames <= limits::FRAMES
            });
        let sound_prototypes = prototypes.iter().all(|p| p.len() == features && are_modest(p));
        let sound_goals = !goals.is_empty()
            && goals.iter().all(|goal| {
                (goal.item < items.len() && goal.prototype < prototypes.len())
                    && goal.rewards.iter().all(|(node, r)| is_node(node) && (0.0..=1.0).contains(r))
            });
        let primitives = !self.primitives.is_empty()
            && self.primitives.iter().all(|a| is_name(&a.weapon) && are_modest(&[a.yaw, a.pitch]));
        let source = is_name(&self.source.map)
            && (1..=limits::FRAMES).contains(&self.source.frames)
            && self.source.routes.iter().flatten().all(is_node);
        let crossings = self.back_off.iter().flat_map(|back_off| &*back_off.crossings).all(|it| {
            [it.from, it.to].iter().all(is_node)
                && !it.turns.is_empty()
                && are_modest(it.turns.as_flattened())
        });
        let parts = [
            ("nodes", nodes),
            ("edges", edges),
            ("starts", starts),
            ("items", sound_items),
            ("prototypes", sound_prototypes),
            ("goals", sound_goals),
            ("primitives", primitives),
            ("crossings", crossings),
            ("facts about its source", source),
        ];
        parts.into_iter().find(|(_, is_sound)| !is_sound).map(|(part, _)| part)
    }
}
