//! Learns a player's strategy and motion from recordings, after Gorman, Thurau, Bauckhage and
//! Humphrys, "Bayesian Imitation of Human Behavior in Interactive Computer Games" (ICPR 2006).
//!
//! A [`Recording`] is a Quake II demo or a CSV trace. A [`Model`] is learned from some, an
//! [`Agent`] plays by it, and [`evaluate()`] measures how well. All probability is in the programs
//! in `models`, and `motion/action_model.rs` is the one module that asks them.

// Recordings
mod dm2;
mod file;
mod inventory;
mod quake;
mod recording;

// Learning
mod cluster;
mod model;
mod model_file;
mod motion;
mod strategy;

// Playing and judging
mod agent;
mod evaluate;
mod navigator;
mod picture;
mod tally;
mod world;

mod error;
mod geometry;
mod limits;
mod random;

pub use agent::{Agent, Run, RunReport};
pub use error::Error;
pub use evaluate::{Evaluation, evaluate};
pub use geometry::FRAMES_PER_SECOND;
pub use model::{Model, Outline, Settings};
pub use recording::{FrameReport, Recording, Summary};
