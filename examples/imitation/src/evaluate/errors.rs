//! The errors of the paper's Table 1.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::geometry::{Angles, PLAYER_WIDTH, Position, distance};

/// The ways of choosing actions that are compared. All follow the same route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Agent,
    /// The back-off model, told the player's view and previous turn as a body is told its own.
    ToldTheView,
    /// The player's previous turn, which is the baseline for `ToldTheView`.
    RepeatingTheLastTurn,
    /// The paper's model. The next three leave out a part of it.
    Paper,
    WithoutEdgeActions,
    WithoutMemberships,
    WithoutPreviousAction,
    Prior,
    NeverTurning,
}

impl Way {
    pub const ALL: [Self; 9] = [
        Self::Agent,
        Self::ToldTheView,
        Self::RepeatingTheLastTurn,
        Self::Paper,
        Self::WithoutEdgeActions,
        Self::WithoutMemberships,
        Self::WithoutPreviousAction,
        Self::Prior,
        Self::NeverTurning,
    ];
}

#[derive(Clone, Debug, Serialize)]
pub struct Errors {
    pub position_mae: f64,
    /// The mean absolute percentage error of the position, in percent.
    pub position_mape: f64,
    #[serde(flatten)]
    pub turns: TurnErrors,
    pub baselines: BTreeMap<Way, TurnErrors>,
}

/// The root mean square errors of the turn in one frame, in degrees.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TurnErrors {
    pub yaw_rmse: f64,
    pub pitch_rmse: f64,
}

/// What the player did in one frame.
pub struct Reference {
    pub position: Position,
    pub turn: Angles,
    /// The turn of each [`Way`] that is compared with it.
    pub guesses: Guesses,
}

/// A turn for each [`Way`], or none for a way that the model lacks.
pub type Guesses = [Option<Angles>; Way::ALL.len()];

/// Sums over the agent's frames. A frame with several references counts once, with their mean error.
#[derive(Debug, Default)]
pub struct Sums {
    pub frames: usize,
    pub compared_frames: usize,
    distance: f64,
    relative_distance: f64,
    /// The sums of the squared errors of yaw and pitch, for each [`Way`].
    squares: BTreeMap<Way, [f64; 2]>,
}

impl Sums {
    pub fn add(&mut self, position: Position, references: &[Reference]) {
        self.frames += 1;
        self.compared_frames += usize::from(!references.is_empty());
        let weight = 1.0 / references.len() as f64;
        for Reference { position: players, turn, guesses } in references {
            let away = distance(&position, players);
            self.distance += weight * away;
            // MAPE is relative to the player's distance from the map's origin, which may be zero.
            self.relative_distance +=
                weight * away / distance(players, &[0.0; 3]).max(PLAYER_WIDTH);
            for (way, guess) in Way::ALL.into_iter().zip(guesses) {
                if let Some(guess) = guess {
                    self.add_squares(way, [0, 1].map(|at| weight * (guess[at] - turn[at]).powi(2)));
                }
            }
        }
    }

    fn add_squares(&mut self, way: Way, more: [f64; 2]) {
        let sums = self.squares.entry(way).or_default();
        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
    }

    pub fn merge(mut self, other: &Self) -> Self {
        self.frames += other.frames;
        self.compared_frames += other.compared_frames;
        self.distance += other.distance;
        self.relative_distance += other.relative_distance;
        other.squares.iter().for_each(|(&way, &more)| self.add_squares(way, more));
        self
    }

    /// The mean errors, or `None` if no frame could be compared.
    pub fn errors(&self) -> Option<Errors> {
        let count = Some(self.compared_frames as f64).filter(|&count| count > 0.0)?;
        let roots = self.squares.iter().map(|(&way, squares)| {
            let [yaw_rmse, pitch_rmse] = squares.map(|sum| (sum / count).sqrt());
            (way, TurnErrors { yaw_rmse, pitch_rmse })
        });
        let mut baselines: BTreeMap<_, _> = roots.collect();
        Some(Errors {
            position_mae: self.distance / count,
            position_mape: 100.0 * self.relative_distance / count,
            turns: baselines.remove(&Way::Agent)?,
            baselines,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(position: Position, yaw: f64, pitch: f64) -> Reference {
        Reference { position, turn: [yaw, pitch], guesses: [Some([1.0, 0.0]); Way::ALL.len()] }
    }

    #[test]
    fn errors_are_means_over_the_frames_that_have_a_reference() {
        let mut sums = Sums::default();
        sums.add([103.0, 4.0, 0.0], &[reference([100.0, 0.0, 0.0], 4.0, 2.0)]);
        sums.add([9.0; 3], &[]);
        let two = [reference([0.0, 200.0, 0.0], 2.0, 2.0), reference([0.0, 100.0, 0.0], -8.0, 2.0)];
        sums.add([0.0, 110.0, 0.0], &two);

        // Distances 5 and (90 + 10) / 2; shares 5% and (45% + 10%) / 2; squares 9 and (1 + 81) / 2.
        let Errors { position_mae, position_mape, turns, .. } = sums.errors().unwrap();
        assert_eq!((sums.frames, sums.compared_frames), (3, 2));
        assert_eq!((position_mae, turns.yaw_rmse, turns.pitch_rmse), (27.5, 5.0, 2.0));
        assert!((position_mape - 16.25).abs() < 1e-12);
    }
}
