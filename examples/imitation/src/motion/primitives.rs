//! Action primitives: clusters of what the player did from one frame to the next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cluster::{Clusters, cluster};
use crate::geometry::{Angles, wrapped};
use crate::random::Random;
use crate::recording::Frame;

/// The paper's vector [Δyaw, Δpitch, jump, weapon, firing].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub yaw: f64,
    pub pitch: f64,
    pub jump: bool,
    pub weapon: String,
    pub firing: bool,
}

impl Action {
    pub fn between(before: &Frame, after: &Frame) -> Self {
        Self {
            yaw: wrapped(after.pose.yaw - before.pose.yaw),
            pitch: after.pose.pitch - before.pose.pitch,
            jump: after.jump,
            weapon: after.weapon.clone(),
            firing: after.firing,
        }
    }

    pub fn turn(&self) -> Angles {
        [self.yaw, self.pitch]
    }
}

/// Actions that differ in jump, weapon or firing are this many degrees apart. That outweighs the
/// spread of all the turns in the longest recording, so the kinds are always the first to be split.
const APART: f64 = 1e7;

/// Clusters `actions` into about `count` primitives, and gives the index of each action's
/// primitive.
///
/// Jumps, weapons and firing cannot be averaged. So each combination of them is clustered in a
/// plane of its own and gets at least one primitive, and only the turns are averaged.
pub fn primitives(
    actions: &[Action],
    count: usize,
    random: &mut Random,
) -> (Vec<Action>, Vec<usize>) {
    let mut kinds = BTreeMap::new();
    let points = actions.iter().map(|Action { yaw, pitch, jump, weapon, firing }| {
        let unused = kinds.len();
        [*yaw, *pitch, APART * *kinds.entry((jump, weapon, firing)).or_insert(unused) as f64]
    });
    let points: Vec<_> = points.collect();
    let Clusters { centres, labels } = cluster(&points, count.max(kinds.len()), random);
    let examples: BTreeMap<usize, &Action> = labels.iter().copied().zip(actions).collect();
    let primitives = (centres.iter().zip(examples.into_values())).map(|(centre, example)| Action {
        yaw: centre[0],
        pitch: centre[1],
        ..example.clone()
    });
    (primitives.collect(), labels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn turns_are_averaged_and_jumps_are_not() {
        let action =
            |yaw, jump| Action { yaw, pitch: 0.0, jump, weapon: "a".into(), firing: false };
        let actions =
            [action(2.0, false), action(3.0, true), action(40.0, false), action(4.0, false)];
        let of_each = |count| {
            let (primitives, labels) = primitives(&actions, count, &mut seeded(0));
            labels.iter().map(|&label| primitives[label].clone()).collect::<Vec<_>>()
        };
        let [slight, jump, sharp] = [action(3.0, false), action(3.0, true), action(40.0, false)];
        assert_eq!(of_each(3), [slight.clone(), jump.clone(), sharp, slight]);
        assert_eq!(of_each(1)[..2], [action(46.0 / 3.0, false), jump]);
    }
}
