//! The player's turns on each crossing of an edge, and their means by place.

use serde::{Deserialize, Serialize};

use super::primitives::Action;
use crate::cluster::Nearest;
use crate::geometry::{Angles, Position, direction, squared_distance};
use crate::strategy::survey::Survey;

/// How many nodes count as near a place, at most.
const NEARBY_NODES: usize = 32;
/// The standard deviation of the weights by distance, in map units.
const NEARBY_UNITS: f64 = 32.0;
/// How fast the weights fall with the angle between two directions: to a third at 45°.
const ALIGNMENT: f64 = 4.0;
/// The weight of all that was not seen near a place, as crossings without a turn.
const UNSEEN: f64 = 2.0;
/// The most degrees that a crossing counts for near its place. Sharper turns are whims.
const SHARPEST: f64 = 15.0;
/// Crossings that are fewer than this apart are of one pass.
const ONE_PASS: usize = 20;

/// One walk of the player's along an edge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crossing {
    pub from: usize,
    pub to: usize,
    /// The item that the player took next.
    pub item: Option<usize>,
    /// The turn in each frame. There is at least one.
    pub turns: Vec<Angles>,
}

/// All crossings in the order of play, indexed by place.
pub struct Crossings {
    pub all: Vec<Crossing>,
    /// For each node, the crossings that leave it.
    leaving: Vec<Vec<Passage>>,
}

/// What the means by place need of a crossing.
#[derive(Clone)]
struct Passage {
    crossing: usize,
    heading: f64,
    mean_turn: Angles,
}

impl Crossing {
    /// The crossings of `survey`, each with its first frame. `item_of` gives the item of a path.
    pub fn all_of(
        survey: &Survey<'_>,
        item_of: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = (usize, Self)> {
        let frames = &survey.recording.frames;
        let turn = |time: usize| Action::between(&frames[time], &frames[time + 1]).turn();
        survey.visits.iter().filter_map(move |visit| {
            let to = visit.next?;
            let item = survey.path_at(visit.frames.end - 1).map(&item_of);
            let turns = visit.frames.clone().map(turn).collect();
            Some((visit.frames.start, Self { from: visit.node, to, item, turns }))
        })
    }

    /// The turn at `progress` along the edge, which is from 0 to below 1.
    fn turn_at(&self, progress: f64) -> Angles {
        self.turns[(progress * self.turns.len() as f64) as usize]
    }
}

impl Crossings {
    pub fn new(all: Vec<Crossing>, nodes: &[Position]) -> Self {
        let mut leaving = vec![Vec::new(); nodes.len()];
        for (crossing, Crossing { from, to, turns, .. }) in all.iter().enumerate() {
            let [heading, _] = direction(nodes[*from], nodes[*to]);
            let mean_turn = mean(turns.iter().map(|&turn| (1.0, turn)), 0.0);
            let mean_turn = mean_turn.map(|turn| turn.clamp(-SHARPEST, SHARPEST));
            leaving[*from].push(Passage { crossing, heading, mean_turn });
        }
        Self { all, leaving }
    }

    /// The player's mean turn at `progress` along an edge, on the way to `item`, if they ever went so.
    pub fn recalled(&self, [from, to]: [usize; 2], item: usize, progress: f64) -> Option<Angles> {
        let leaving = self.leaving[from].iter().map(|passage| &self.all[passage.crossing]);
        let mut alike = leaving.filter(|it| it.to == to && it.item == Some(item)).peekable();
        alike.peek()?;
        Some(mean(alike.map(|crossing| (1.0, crossing.turn_at(progress))), 0.0))
    }

    /// The player's mean turn near a move, weighted by distance and direction.
    ///
    /// To learn how far this can be trusted on a new walk, the pass of one crossing is `left_out`.
    pub fn nearby(
        &self,
        nodes: &Nearest,
        [from, to]: [usize; 2],
        left_out: Option<usize>,
    ) -> Angles {
        let here = nodes.centre(from);
        let [heading, _] = direction(here, nodes.centre(to));
        let weighted = nodes.several(&here, NEARBY_NODES).flat_map(|node| {
            let away = squared_distance(&here, &nodes.centre(node)) / NEARBY_UNITS.powi(2);
            let kept = self.leaving[node].iter().filter(move |passage| {
                left_out.is_none_or(|crossing| crossing.abs_diff(passage.crossing) >= ONE_PASS)
            });
            kept.map(move |passage| {
                let askew = 1.0 - (passage.heading - heading).to_radians().cos();
                ((-away / 2.0 - ALIGNMENT * askew).exp(), passage.mean_turn)
            })
        });
        mean(weighted, UNSEEN)
    }
}

/// The weighted mean of some turns, and of no turn with the weight `unseen`.
fn mean(weighted: impl Iterator<Item = (f64, Angles)>, unseen: f64) -> Angles {
    let (total, sums) = weighted.fold((unseen, [0.0; 2]), |(total, sums), (weight, turn)| {
        (total + weight, [0, 1].map(|axis| sums[axis] + weight * turn[axis]))
    });
    sums.map(|sum| sum / total)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NODES: [Position; 3] = [[0.0; 3], [900.0, 0.0, 0.0], [0.0, 900.0, 0.0]];

    fn crossings() -> Crossings {
        let crossing = |to, item, yaws: &[f64]| {
            let turns = yaws.iter().map(|&yaw| [yaw, 0.0]).collect();
            Crossing { from: 0, to, item: Some(item), turns }
        };
        let all = [crossing(1, 0, &[2.0, 10.0]), crossing(1, 0, &[4.0]), crossing(2, 1, &[30.0])];
        Crossings::new(all.into(), &NODES)
    }

    #[test]
    fn recall_is_of_one_edge_and_item_at_one_point() {
        let recalled = |item, progress| crossings().recalled([0, 1], item, progress);
        assert_eq!([recalled(0, 0.25), recalled(0, 0.75)], [Some([3.0, 0.0]), Some([7.0, 0.0])]);
        assert_eq!(recalled(1, 0.25), None);
    }

    #[test]
    fn a_crossing_at_a_right_angle_counts_little_and_its_own_pass_not_at_all() {
        let nearby = |left_out| crossings().nearby(&Nearest::among(&NODES), [0, 1], left_out)[0];
        let askew = (-4.0_f64).exp();
        assert!((nearby(None) - (6.0 + 4.0 + 15.0 * askew) / (4.0 + askew)).abs() < 1e-12);
        assert_eq!(nearby(Some(1)), 0.0);
    }
}
