//! Gathering items: the imitator's scripted teacher, its trace, and how well bots do beside it.

pub mod field;
mod gatherer;
mod haul;
pub mod trace;

use std::fmt;

use anyhow::Context;
use serde::Serialize;

use self::field::Venue;
use self::gatherer::Gatherer;
use self::haul::Haul;
use crate::players::{Mind, Player};
use crate::random::seeded;
use crate::report::{Sample, write_table};
use crate::world::Command;

#[derive(Clone, Copy, Serialize)]
pub struct Rules {
    /// The seed of the first game. Each further game adds one to it.
    pub seed: u64,
    pub games: u32,
    pub seconds: u32,
}

#[derive(Serialize)]
pub struct Results {
    map: &'static str,
    #[serde(flatten)]
    rules: Rules,
    opponents: u32,
    /// The teacher, and then each bot.
    bots: Vec<Standing>,
}

#[derive(Serialize)]
struct Standing {
    name: String,
    pickups: Sample,
    /// By the game's clock, so that time spent dead counts.
    pickups_per_minute: f64,
    /// The share of the time alive in which the bot was stuck.
    stuck: f64,
    deaths: Sample,
}

/// Lets the teacher and each of `bots` play alone, all on the same seeds.
pub fn run(bots: Vec<(String, Mind)>, venue: Venue<'_>, rules: Rules) -> anyhow::Result<Results> {
    let minds = bots.into_iter().map(|(name, mind)| (name, Some(mind)));
    let standing = |(name, mind): (String, Option<Mind>)| {
        let seeds = (0..rules.games).map(|game| rules.seed.wrapping_add(game.into()));
        let games = seeds.map(|seed| play(mind.clone(), venue, rules.seconds, seed));
        let games = games.collect::<anyhow::Result<Vec<_>>>()?;
        let pickups: Sample = games.iter().map(|haul| haul.pickups).collect();
        let total = |of: fn(&Haul) -> u32| games.iter().map(|it| f64::from(of(it))).sum::<f64>();
        Ok(Standing {
            name,
            pickups_per_minute: 60.0 * pickups.mean / f64::from(rules.seconds),
            pickups,
            stuck: total(|haul| haul.stuck) / total(|haul| haul.percepts).max(1.0),
            deaths: games.iter().map(|haul| haul.deaths).collect(),
        })
    };
    let everyone = [("gatherer".into(), None)].into_iter().chain(minds);
    let bots = everyone.map(standing).collect::<anyhow::Result<_>>()?;
    Ok(Results { map: venue.map(), rules, opponents: venue.opponents, bots })
}

/// One game of `mind`, or else of the teacher.
fn play(mind: Option<Mind>, venue: Venue<'_>, seconds: u32, seed: u64) -> anyhow::Result<Haul> {
    let mut random = seeded(seed);
    let mut field = venue.open(seed, &mut random)?;
    let mut player = mind.map(|mind| Player::new(mind, field.level(), random.clone()));
    let mut gatherer = Gatherer::new(field.level(), random);
    let mut haul = Haul::default();
    let mut command = Command::default();
    let mut end = None;
    loop {
        let percept = field.step(&command)?.context("the game ended early")?;
        if percept.time >= *end.get_or_insert(percept.time + f64::from(seconds)) {
            return Ok(haul);
        }
        haul.add(&command, &percept);
        command = match &mut player {
            Some(player) => player.step(&percept),
            None => gatherer.step(&percept, &field.stock()),
        };
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["bot", "pickups a minute", "of the gatherer's", "stuck", "deaths"];
        let mut rows = vec![headings.map(String::from).to_vec()];
        let teachers = self.bots[0].pickups_per_minute;
        for Standing { name, pickups_per_minute: rate, stuck, deaths, .. } in &self.bots {
            let share = (teachers > 0.0).then(|| format!("{:.0}%", 100.0 * rate / teachers));
            rows.push(vec![
                name.clone(),
                format!("{rate:.1}"),
                share.unwrap_or("-".into()),
                format!("{:.1}%", 100.0 * stuck),
                deaths.to_string(),
            ]);
        }
        write_table(f, &rows)
    }
}
