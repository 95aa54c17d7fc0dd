//! Learns a player's strategy and motion from recordings, after Gorman, Thurau, Bauckhage and
//! Humphrys, "Bayesian Imitation of Human Behavior in Interactive Computer Games" (ICPR 2006).
//!
//! A [`Recording`] is a Quake II demo or a CSV trace. A [`Model`] is learned from some, an
//! [`Agent`] plays by it on its own map, a [`Pilot`] steers a body in a game, and
//! [`evaluate()`] measures how well. All probability is in the programs
//! in `models`, and only `action_model.rs` and `turn_model.rs` in `motion` ask them.

// Recordings
mod dm2;
mod file;
mod inventory;
mod quake;
mod recording;

// Learning
mod cluster;
mod method;
mod model;
mod model_file;
mod motion;
mod strategy;
mod turning;

// Playing and judging
mod agent;
mod evaluate;
mod navigator;
mod picture;
mod pilot;
mod planner;
mod tally;
mod world;

mod error;
mod geometry;
mod limits;
mod random;

pub use agent::{Agent, Run, RunReport};
pub use error::Error;
pub use evaluate::{Evaluation, evaluate, evaluate_by};
pub use geometry::FRAMES_PER_SECOND;
pub use method::Method;
pub use model::{Model, Outline, Settings};
pub use pilot::{Pilot, Steering};
pub use recording::{FrameReport, Recording, Summary};
