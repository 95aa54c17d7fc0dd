//! ViZDoom, through the bridge in `doom/bridge.py`: a line of JSON each way for each step.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Child, ChildStdout, Stdio};
use std::sync::Arc;

use anyhow::{Context, bail};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::drive::drive;
use crate::level::Level;
use crate::players::roster::Entrant;
use crate::report::{Sample, write_table};
use crate::world::{Command, Percept, Score, World};

const BRIDGE: &str = include_str!("../doom/bridge.py");
/// The name that traces give to the map which the bridge loads.
pub const MAP: &str = "cig-map02";

#[derive(Clone, Copy, Serialize)]
pub struct Rules {
    /// The seed of the first game. Each further game adds one to it.
    pub seed: u32,
    pub games: u32,
    pub seconds: u32,
    pub opponents: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Level { points: Vec<Vec3>, edges: Vec<[usize; 2]>, reach: f32 },
    Step { percept: Percept, backstage: Option<Backstage> },
    End { score: Score, best_opponent: i32 },
}

/// What the bridge tells only the scripted gatherer and its trace.
#[derive(Default, Deserialize)]
pub struct Backstage {
    pub stock: Vec<Vec3>,
    pub weapon: String,
    pub last_pickup: String,
}

struct Bridge {
    process: Child,
    lines: BufReader<ChildStdout>,
}

impl Bridge {
    fn read(&mut self) -> anyhow::Result<Line> {
        let mut line = String::new();
        if self.lines.read_line(&mut line)? == 0 {
            bail!("the bridge to ViZDoom has stopped ({})", self.process.wait()?);
        }
        serde_json::from_str(&line).context("the bridge to ViZDoom sent something else than a step")
    }
}

impl Drop for Bridge {
    /// Closes the bridge's input, which tells it to close the engine. Killing the bridge would
    /// leave the engine running.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = std::io::copy(&mut self.lines, &mut std::io::sink());
        let _ = self.process.wait();
    }
}

pub struct Doom {
    pub backstage: Backstage,
    bridge: Bridge,
    level: Arc<Level>,
    score: Score,
    best_opponent: i32,
}

impl Doom {
    /// A game without an end, with the [`Backstage`] of each step.
    pub fn with_stock(python: &Path, opponents: u32, seed: u32) -> anyhow::Result<Self> {
        Self::start(python, Rules { seed, games: 1, seconds: u32::MAX, opponents }, seed, true)
    }

    fn start(python: &Path, rules: Rules, seed: u32, has_stock: bool) -> anyhow::Result<Self> {
        let mut process = process::Command::new(python)
            .args(["-c", BRIDGE])
            .args(
                [seed, rules.seconds, rules.opponents, has_stock.into()]
                    .map(|number| number.to_string()),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run `{}` (see --python)", python.display()))?;
        let lines = BufReader::new(process.stdout.take().context("the bridge has no output")?);
        let mut bridge = Bridge { process, lines };
        let Line::Level { points, edges, reach } = bridge.read()? else {
            bail!("the bridge to ViZDoom did not start with the level");
        };
        let level = Arc::new(Level::new(points, &edges, reach)?);
        Ok(Self {
            backstage: Backstage::default(),
            bridge,
            level,
            score: Score::default(),
            best_opponent: 0,
        })
    }
}

impl World for Doom {
    fn level(&self) -> Arc<Level> {
        self.level.clone()
    }

    fn step(&mut self, command: &Command) -> anyhow::Result<Option<Percept>> {
        if let Some(input) = &mut self.bridge.process.stdin {
            // If the bridge has stopped, the read below reports why.
            let _ = input.write_all((serde_json::to_string(command)? + "\n").as_bytes());
        }
        match self.bridge.read()? {
            Line::Step { percept, backstage } => {
                self.backstage = backstage.unwrap_or_default();
                return Ok(Some(percept));
            }
            Line::End { score, best_opponent } => {
                (self.score, self.best_opponent) = (score, best_opponent);
            }
            Line::Level { .. } => bail!("the bridge to ViZDoom sent a second level"),
        }
        Ok(None)
    }

    fn score(&self) -> Score {
        self.score
    }
}

#[derive(Serialize)]
pub struct Results {
    #[serde(flatten)]
    rules: Rules,
    bots: Vec<Standing>,
}

#[derive(Serialize)]
struct Standing {
    name: String,
    /// Kills less suicides.
    frags: Sample,
    deaths: Sample,
    /// The frags of the best of Doom's bots.
    best_opponent: Sample,
}

/// Plays each entrant alone against Doom's bots, all on the same seeds.
pub fn run(entrants: Vec<Entrant>, python: &Path, rules: Rules) -> anyhow::Result<Results> {
    let mut bots = Vec::new();
    for mut entrant in entrants {
        let mut games = Vec::new();
        for seed in (0..rules.games).map(|game| rules.seed.wrapping_add(game)) {
            let mut doom = Doom::start(python, rules, seed, false)?;
            let score = drive(&mut doom, &mut entrant, seed.into())?;
            crate::report::say!("{}, seed {seed}: {score}", entrant.name);
            games.push((score, doom.best_opponent));
        }
        bots.push(Standing {
            name: entrant.name,
            frags: games.iter().map(|game| game.0.kills).collect(),
            deaths: games.iter().map(|game| game.0.deaths).collect(),
            best_opponent: games.iter().map(|game| game.1).collect(),
        });
    }
    Ok(Results { rules, bots })
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["bot", "frags", "deaths", "best opponent"].map(String::from).to_vec()];
        for Standing { name, frags, deaths, best_opponent } in &self.bots {
            let samples = [frags, deaths, best_opponent].map(Sample::to_string);
            rows.push([std::slice::from_ref(name), &samples].concat());
        }
        write_table(f, &rows)
    }
}
