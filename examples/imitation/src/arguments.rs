//! The command line.

use std::path::PathBuf;

use bp_imitation::Method;
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Learns a player's strategy and motion from Quake II demos or CSV traces, and plays like them.
#[derive(Parser)]
#[command(name = "imitation", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to print the result.
    #[arg(long, global = true, value_enum, default_value = "text")]
    pub format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what a recording holds.
    Inspect(Inspect),
    /// Learn a model from recordings of one map.
    Learn(Learn),
    /// Let the agent play by itself, and write its trace and a picture.
    Run(Run),
    /// Measure how closely the agent follows the player, and how well it plays.
    Evaluate(Evaluate),
}

#[derive(Args)]
pub struct Inspect {
    /// A Quake II demo or a CSV trace, gzipped or not.
    pub recording: PathBuf,
    /// Describe the frames with these numbers too.
    #[arg(long = "frame", value_name = "NUMBER", value_delimiter = ',')]
    pub frames: Vec<i64>,
    /// Write its frames of play as a CSV trace.
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
pub struct Learn {
    /// Quake II demos or CSV traces, gzipped or not.
    #[arg(required = true)]
    pub recordings: Vec<PathBuf>,
    /// Where to save the model.
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Nodes and action primitives, as a share of the frames.
    #[arg(long, value_name = "SHARE", default_value = "0.3", value_parser = share)]
    pub density: f64,
    /// Another share for the action primitives.
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub action_density: Option<f64>,
    /// How the model chooses its route and its turns: back-off, recall or paper.
    #[arg(long, default_value = "back-off", value_parser = method)]
    pub method: Method,
    /// Decides the clusters.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Run {
    /// A file from `imitation learn`.
    pub model: PathBuf,
    /// How long to play; by default, as long as the player did.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=36_000))]
    pub seconds: Option<u32>,
    /// Where to write the agent's trace; by default, beside the model as `NAME.run.csv`.
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Where to write the picture; by default, beside the model as `NAME.run.svg`.
    #[arg(long, value_name = "FILE")]
    pub picture: Option<PathBuf>,
    /// Decides the agent's draws.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Evaluate {
    /// Each is learned by itself, and the figures are for all together.
    #[arg(required = true)]
    pub recordings: Vec<PathBuf>,
    /// Learn the recordings together and test on this one, in place of their last fifths.
    #[arg(long, value_name = "RECORDING")]
    pub held_out: Vec<PathBuf>,
    /// Nodes and action primitives, as shares of the frames.
    #[arg(long = "density", value_name = "SHARE", value_parser = share)]
    #[arg(value_delimiter = ',', default_value = "0.2,0.3,0.5")]
    pub densities: Vec<f64>,
    /// How the agent chooses its route and its turns: back-off, recall or paper.
    #[arg(long, default_value = "back-off", value_parser = method)]
    pub method: Method,
    /// Decides the clusters and the draws.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

fn method(text: &str) -> Result<Method, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "write back-off, recall or paper")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    let share = share.ok().filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or("write a share above 0 and at most 1, such as 0.3 or 30%")
}
