//! What a page sends to the game.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::model::State;
use crate::senses::deserialize_label;

pub enum Post {
    Controls(Controls),
    Order(Order),
    /// The page was closed or hidden.
    Leave,
}

/// The keys and the mouse.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Controls {
    pub run: Vec2,
    pub aim: Option<Vec2>,
    pub fire: bool,
    /// Whether the page has only just been loaded or shown.
    pub arriving: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Finishes any lesson, and goes on in this mode.
    Mode(Mode),
    Discard,
    Select(#[serde(deserialize_with = "deserialize_label")] State),
    Bot(usize),
    Pause(bool),
    /// Seconds of the game for each real one.
    Speed(f32),
    TakeControls,
    DismissFaults,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Watch,
    Select,
    Play,
}
