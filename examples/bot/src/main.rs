//! The Bayesian deathmatch bot of Le Hy et al. (2004). Start reading at `bot.rs`.

#![expect(dead_code, reason = "only `trace` is wired to the command so far")]

mod arena;
mod behaviours;
mod bot;
mod files;
mod level;
mod memory;
mod models;
mod personality;
mod players;
mod random;
mod senses;
mod trace;
mod world;

use std::path::PathBuf;

use clap::Parser;

/// A deathmatch bot that is tuned by tables and taught by a player.
#[derive(Parser)]
#[command(name = "bot")]
enum Action {
    /// Writes the path of a scripted player who tours the items, a CSV row each 0.1 s
    Trace {
        #[arg(long, default_value_t = 60)]
        seconds: u32,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

fn main() -> anyhow::Result<()> {
    let Action::Trace { seconds, seed, output } = Action::parse();
    files::write(&output, &trace::trace(seconds, seed)?)
}
