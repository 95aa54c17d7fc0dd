//! The command line.

use std::path::PathBuf;

use clap::{Parser, value_parser};

use crate::gather::field::Venue;
use crate::players::roster::NAMES;
use crate::players::teacher::Style;
use crate::report::Format;
use crate::teach::scripted::MINUTES;

/// How many bots may be named.
const MOST_BOTS: usize = 16;

/// A deathmatch bot that is tuned by tables and taught by a player
#[derive(Parser)]
#[command(name = "bot", version, after_help = NAMES)]
pub enum Action {
    /// Serve the arena on a page, to watch the bot and to teach it
    #[command(after_help = NAMES)]
    Play {
        /// Who plays. A file is reloaded whenever it is saved
        #[arg(default_value = "bot")]
        bot: PathBuf,
        #[command(flatten)]
        arena: Arena,
        /// The port on 127.0.0.1; 0 takes a free one
        #[arg(long, default_value_t = 0)]
        port: u16,
        /// Where recordings and taught personalities go
        #[arg(long, default_value = "lessons", value_name = "FOLDER")]
        lessons: PathBuf,
    },
    /// Play deathmatches, and report each bot's gap in kills to the winner
    #[command(after_help = NAMES)]
    Tournament {
        /// Who plays [default: the seven bots of the paper's Table 3]
        #[arg(value_name = "BOT", num_args = 2..=MOST_BOTS)]
        bots: Vec<PathBuf>,
        /// How many games are played
        #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..=10_000))]
        games: u32,
        /// How many kills win a game
        #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=10_000))]
        kills: u32,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        output: Output,
    },
    /// Label a recording of play with both recognisers, and write their lessons and personalities
    Recognise {
        /// A file such as lessons/play-1.csv. The new files go beside it
        recording: PathBuf,
    },
    /// Compare the recognisers on scripted teachers, whose true behaviours are known
    Compare {
        /// How many recordings of 15 minutes each teacher makes
        #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
        recordings: u32,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        output: Output,
    },
    /// Record a scripted teacher's play, with the true behaviours
    Record {
        /// Which teacher
        teacher: Style,
        /// How long the teacher plays
        #[arg(long, default_value_t = MINUTES, value_parser = value_parser!(u32).range(1..=1440))]
        minutes: u32,
        #[command(flatten)]
        seed: Seed,
        /// The CSV file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Record the path of a scripted player who tours the items, a row each 0.1 s
    Trace {
        /// How long the player is alive, up to the ten hours that the imitator reads
        #[arg(long, default_value_t = 60, value_parser = value_parser!(u32).range(1..=36_000))]
        seconds: u32,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        seed: Seed,
        /// The CSV file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Count the pickups of bots beside those of that scripted player, and how long they are stuck
    #[command(after_help = NAMES)]
    Gather {
        /// Who plays, each in games of its own
        #[arg(value_name = "BOT", default_value = "imitator", num_args = 1..=MOST_BOTS)]
        bots: Vec<PathBuf>,
        /// How many games each plays, with consecutive seeds
        #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=10_000))]
        games: u32,
        /// How long a game lasts
        #[arg(long, default_value_t = 120, value_parser = value_parser!(u32).range(1..=86_400))]
        seconds: u32,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        output: Output,
    },
    /// Fight Doom's own bots in ViZDoom
    #[command(after_help = NAMES)]
    Doom {
        /// Who plays, each in games of its own
        #[arg(value_name = "BOT", default_value = "bot", num_args = 1..=MOST_BOTS)]
        bots: Vec<PathBuf>,
        /// How many games each plays, with consecutive seeds
        #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
        games: u32,
        /// How long a game lasts
        #[arg(long, default_value_t = 120, value_parser = value_parser!(u32).range(1..=86_400))]
        seconds: u32,
        /// How many of Doom's bots play
        #[arg(long, default_value_t = 7, value_parser = value_parser!(u32).range(0..=7))]
        opponents: u32,
        /// The seed of the first game
        #[arg(long, default_value_t = 0)]
        seed: u32,
        /// A Python that has the package vizdoom
        #[arg(long, default_value = "python3", value_name = "PROGRAM")]
        python: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Join a Gamebots server (GameBots2004; never yet run against Unreal Tournament itself)
    #[command(after_help = NAMES)]
    Gamebots {
        /// The server. Its usual port is 3000
        #[arg(value_name = "HOST:PORT")]
        address: String,
        /// Who plays. A file is reloaded whenever it is saved
        #[arg(default_value = "bot")]
        bot: PathBuf,
        /// The name that other players see
        #[arg(long, default_value = "Bayes")]
        name: String,
        /// How many seconds the server may be silent, and a lost one is tried again
        #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
        patience: u32,
        #[command(flatten)]
        seed: Seed,
    },
    /// Serve the arena to a Gamebots client, on loopback
    #[command(after_help = NAMES)]
    Serve {
        #[command(flatten)]
        arena: Arena,
        /// The port on 127.0.0.1; 0 takes a free one
        #[arg(long, default_value_t = 3000)]
        port: u16,
        /// How long the game lasts
        #[arg(long, default_value_t = 600)]
        seconds: u32,
        /// Go on as soon as the client sends PING, and not in real time
        #[arg(long)]
        fast: bool,
    },
}

#[derive(clap::Args)]
pub struct Arena {
    /// The opponents
    #[arg(long, value_name = "BOT", num_args = 1..MOST_BOTS, default_values = ["baseline", "aggressive", "cautious"])]
    pub against: Vec<PathBuf>,
    #[command(flatten)]
    pub seed: Seed,
}

#[derive(clap::Args)]
pub struct Place {
    /// Play in ViZDoom, and not in the arena
    #[arg(long)]
    doom: bool,
    /// How many opponents play [default: one baseline, or seven of Doom's bots]
    #[arg(long, value_parser = value_parser!(u32).range(0..=7))]
    opponents: Option<u32>,
    /// A Python that has the package vizdoom
    #[arg(long, default_value = "python3", value_name = "PROGRAM", requires = "doom")]
    python: PathBuf,
}

impl Place {
    pub fn venue(&self) -> Venue<'_> {
        let usual =
            if self.doom { Venue { doom: Some(&self.python), opponents: 7 } } else { Venue::ARENA };
        Venue { opponents: self.opponents.unwrap_or(usual.opponents), ..usual }
    }
}

#[derive(clap::Args)]
pub struct Seed {
    /// The same seed gives the same game
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(clap::Args)]
pub struct Output {
    /// How the result is written
    #[arg(long, default_value = "text")]
    pub format: Format,
}
