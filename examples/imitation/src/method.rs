//! The ways to imitate.

use serde::{Deserialize, Serialize};

/// How a model chooses its route and its turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Recalls what the player did with a like inventory, and otherwise backs off to what all
    /// situations share.
    #[default]
    BackOff,
    /// Like `BackOff`, but repeats the player's turns on an edge whatever the inventory.
    Recall,
    /// The model of Gorman et al., which never backs off.
    Paper,
}

impl Method {
    pub(crate) fn backs_off(self) -> bool {
        self != Self::Paper
    }
}
