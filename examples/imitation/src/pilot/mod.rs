//! The agent with a body, in a real game. The game moves the body, and the pilot only steers.

mod items;

use std::sync::Arc;

use self::items::Items;
use crate::error::Result;
use crate::geometry::{Angles, FRAMES_PER_SECOND, Position, direction, distance, wrapped};
use crate::limits;
use crate::model::Model;
use crate::motion::course::{Course, MOST_NODES};
use crate::motion::turn_model::{Cues, TurnModel, View};
use crate::planner::{Intent, Planner};
use crate::random::{Random, seeded};

/// The body heads for the next node once it is this near to one. It runs about this far in a frame.
const REACH: f64 = 48.0;
/// A body that is this much further from its node than it has been was pushed off its way.
const STRAYED: f64 = 64.0;
/// A body that has not come this much nearer to its node has made no headway.
const HEADWAY: f64 = 8.0;
/// A body is on an item within this distance of its centre.
const ON_ITEM: f64 = 20.0;
/// The most frames that the steps to one node or item may take, if they bring it no closer.
const PATIENCE: usize = 3 * FRAMES_PER_SECOND / 2;
/// How many of the nearest nodes are tried for a way back onto the map.
const WAYS_BACK: usize = 64;

/// Steers a body by a model.
///
/// About ten times a second, a game calls [`locate`](Self::locate), reports what has happened
/// since, and calls [`steer`](Self::steer). Lengths and angles are those of a trace.
pub struct Pilot {
    model: Arc<Model>,
    planner: Planner,
    items: Items,
    turns: Option<TurnModel>,
    random: Random,
    position: Position,
    view: View,
    way: Option<Way>,
    previous_action: Option<usize>,
}

/// What the body should do until the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// The point to run to.
    pub go: [f64; 3],
    /// Whether the body is off the learned map. There may then be walls on the way to `go`, and the
    /// game should find a path.
    pub is_off_map: bool,
    /// The change in yaw and pitch.
    pub turn: [f64; 2],
    /// Whether to jump.
    pub jump: bool,
    /// Whether to fire.
    pub firing: bool,
}

/// The body's progress along the map.
struct Way {
    /// The node that it runs to.
    node: usize,
    /// The least distance that it has had from there, and since when.
    closest: (f64, usize),
    /// The move that leads there. There is none on the way back onto the map.
    intent: Option<Intent>,
    /// The positions of the nodes before, with the latest first.
    trail: Vec<Position>,
    /// The item at that node which the body is stepping onto, and since when.
    fetching: Option<(usize, usize)>,
}

impl Pilot {
    /// A pilot that believes every item present.
    pub fn new(model: Arc<Model>, seed: u64) -> Self {
        Self {
            planner: Planner::at_spawn(&model.atlas),
            items: Items::new(model.strategy()),
            turns: model.turning.as_ref().map(|turning| turning.model.clone()),
            random: seeded(seed),
            position: [0.0; 3],
            view: View { angles: [0.0; 2], previous_turn: [0.0; 2] },
            way: None,
            previous_action: None,
            model,
        }
    }

    /// Tells the game's clock, the body's position, and its yaw and pitch. A call with a number that
    /// is not finite, or beyond 10⁹, is ignored.
    pub fn locate(&mut self, seconds: f64, position: [f64; 3], view: [f64; 2]) {
        let numbers = position.iter().chain(&view).chain([&seconds]);
        if numbers.into_iter().all(|number| number.abs() <= limits::MAGNITUDE) {
            let time = (seconds * FRAMES_PER_SECOND as f64).round() as usize;
            if time < self.items.world.time {
                // The game has restarted its clock, and so its items.
                self.items = Items::new(self.model.strategy());
                self.way = None;
            }
            self.items.world.time = time;
            self.position = position;
            let previous_turn = [0, 1].map(|axis| wrapped(view[axis] - self.view.angles[axis]));
            self.view = View { angles: view, previous_turn };
        }
    }

    /// Tells that the body has a new life, and an empty inventory.
    pub fn spawn(&mut self) {
        self.planner = Planner::at_spawn(&self.model.atlas);
        self.items.owned.clear();
        self.items.shun_none();
        self.view.previous_turn = [0.0; 2];
        self.way = None;
        self.previous_action = None;
    }

    /// Tells that the body was hurt, so that it may have a use for what the game refused it.
    pub fn hurt(&mut self) {
        self.items.shun_none();
    }

    /// Tells that the body took an item where it stands.
    pub fn pick_up(&mut self) {
        let Model { atlas, source, .. } = &*self.model;
        if let Some(item) = self.items.at(self.position) {
            self.planner.take(atlas, &[item]);
            self.items.take(atlas, item);
            self.items
                .owned
                .extend(source.taken_once.get(&atlas.strategy.items[item].name).cloned());
        }
    }

    /// Tells where the body sees items, and whether it would see one that lay at some place.
    pub fn see(&mut self, items: &[[f64; 3]], is_in_view: impl Fn([f64; 3]) -> bool) {
        self.items.see(&self.model.atlas, items, is_in_view);
    }

    /// Steers for the item at the place `sought`, or else for what the player would want.
    ///
    /// Returns `None` if the player never took the sought item, or no way to a wanted one is known.
    pub fn steer(&mut self, sought: Option<[f64; 3]>) -> Result<Option<Steering>> {
        let model = Arc::clone(&self.model);
        let nodes = &model.strategy().graph.nodes;
        let kept = self.way.take().filter(|way| {
            distance(&self.position, &nodes[way.node]) < way.closest.0.max(REACH) + STRAYED
        });
        let node =
            kept.as_ref().map_or_else(|| model.atlas.nearest().to(&self.position), |it| it.node);
        let wanted = match sought.map(|place| self.items.at(place)) {
            None => self.items.wanted(&model.atlas, node),
            Some(Some(item)) => Vec::from_iter((0..self.items.places.len()).map(|it| it == item)),
            Some(None) => return Ok(None),
        };
        let memberships = self.planner.memberships(&model.atlas, &wanted);
        let kept = kept.filter(|way| self.leads_on(way.node, &wanted, &memberships));
        let Some(mut way) = kept.or_else(|| self.way_back(&wanted, &memberships)) else {
            return Ok(None);
        };
        self.advance(&mut way, &wanted, &memberships);
        let is_barred = self.check_progress(&way);
        let steering = self.steering(&way, &memberships)?;
        self.way = (!is_barred).then_some(way);
        Ok(Some(steering))
    }

    fn wanted_at(&self, node: usize, wanted: &[bool]) -> Option<usize> {
        self.model.atlas.items_at_nodes.at(node).iter().copied().find(|&item| wanted[item])
    }

    fn leads_on(&self, node: usize, wanted: &[bool], memberships: &[f64]) -> bool {
        self.wanted_at(node, wanted).is_some() || self.model.atlas.has_hope(node, memberships)
    }

    /// The way to the nearest node from which an aim can be reached.
    fn way_back(&self, wanted: &[bool], memberships: &[f64]) -> Option<Way> {
        let nearest = self.model.atlas.nearest();
        let mut near = nearest.several(&self.position, WAYS_BACK);
        let node = near.find(|&node| self.leads_on(node, wanted, memberships))?;
        let closest = (distance(&self.position, &nearest.centre(node)), self.items.world.time);
        Some(Way { node, closest, intent: None, trail: Vec::new(), fetching: None })
    }

    /// Moves on past the nodes that are within reach, but stops at one with a wanted item.
    fn advance(&mut self, way: &mut Way, wanted: &[bool], memberships: &[f64]) {
        let atlas = &self.model.atlas;
        let nodes = &atlas.strategy.graph.nodes;
        let now = self.items.world.time;
        let away = |place: Position| distance(&self.position[..2], &place[..2]);
        let mut fetching = way.fetching.take().filter(|&(item, _)| wanted[item]);
        for _ in 0..MOST_NODES {
            if fetching.is_some() || away(nodes[way.node]) >= REACH {
                break;
            }
            fetching = self.wanted_at(way.node, wanted).map(|item| (item, now));
            if fetching.is_none()
                && let Some(edge) = self.planner.best_move(atlas, way.node, memberships)
            {
                self.planner.enter(way.node);
                way.intent =
                    Some(self.planner.intent(atlas, (way.node, edge), memberships, wanted));
                way.trail.insert(0, nodes[way.node]);
                way.node = edge.to;
                way.closest.0 = f64::INFINITY;
            }
        }
        way.trail.truncate(MOST_NODES);
        way.fetching = fetching;
        let left = distance(&self.position, &nodes[way.node]);
        if left < way.closest.0 - HEADWAY {
            way.closest = (left, now);
        }
    }

    /// Gives up an item that the body stands on in vain, or whose way is barred. Returns
    /// whether the way is barred.
    fn check_progress(&mut self, way: &Way) -> bool {
        let now = self.items.world.time;
        if let Some((item, since)) = way.fetching {
            let touched = distance(&self.position[..2], &self.items.places[item][..2]) < ON_ITEM;
            if touched || now - since > PATIENCE {
                self.items.give_up(&self.model.atlas, item, touched);
            }
        } else if let Some(intent) = &way.intent
            && now - way.closest.1 > PATIENCE
        {
            self.items.give_up(&self.model.atlas, intent.item, false);
            return true;
        }
        false
    }

    fn steering(&mut self, way: &Way, memberships: &[f64]) -> Result<Steering> {
        let node = self.model.strategy().graph.nodes[way.node];
        let go = way.fetching.map_or(node, |(item, _)| self.items.places[item]);
        let Some(intent) = &way.intent else {
            let is_off_map = way.fetching.is_none();
            return Ok(Steering {
                go,
                is_off_map,
                turn: self.toward(go),
                jump: false,
                firing: false,
            });
        };
        let action = self.model.act(intent, &mut self.previous_action, &mut self.random)?;
        let turn = match self.model.turning.as_ref().zip(self.turns.as_mut()) {
            None => action.turn(),
            Some((turning, turns)) => {
                let atlas = &self.model.atlas;
                let ends = [intent.node, way.node];
                let ahead = self.planner.route(atlas, ends, memberships);
                let cues =
                    turning.cues(atlas, ends, Course::new(&way.trail[1..], way.trail[0], &ahead));
                turns.turn(&Cues { view: Some(self.view), ..cues })?
            }
        };
        Ok(Steering { go, is_off_map: false, turn, jump: action.jump, firing: action.firing })
    }

    /// The turn that faces `point`.
    fn toward(&self, point: Position) -> Angles {
        let wanted = direction(self.position, point);
        [0, 1].map(|axis| wrapped(wanted[axis] - self.view.angles[axis]))
    }
}
