//! The Bayesian deathmatch bot of Le Hy et al. (2004). Start reading at `bot.rs`.

// The bot
mod behaviours;
mod bot;
mod level;
mod memory;
mod model;
mod personality;
mod senses;

// Its worlds
mod arena;
mod doom;
mod drive;
mod gamebots;
mod world;

// Teaching and measuring it
mod gather;
mod play;
mod players;
mod teach;
mod tournament;

mod arguments;
mod files;
mod models;
mod random;
mod report;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use arena::game::Game;
use arguments::{Action, Arena, Seed};
use clap::Parser;
use gamebots::client::{Client, Settings};
use gamebots::server::Server;
use players::roster::{Entrant, IMITATING, WRITTEN};
use players::teacher::Teacher;
use teach::scripted::Demonstration;

fn main() -> ExitCode {
    match run(Action::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            crate::report::say!("{}", report::describe(&fault));
            ExitCode::FAILURE
        }
    }
}

fn run(action: Action) -> anyhow::Result<()> {
    match action {
        Action::Play { bot, arena: Arena { against, seed: Seed { seed } }, port, lessons } => {
            let others =
                WRITTEN.iter().chain(&IMITATING).map(PathBuf::from).filter(|other| *other != bot);
            let bots = entrants([bot.clone()].into_iter().chain(others), seed)?;
            let session = play::Session::new(bots, entrants(against, seed)?, lessons, seed)?;
            static STOP: AtomicBool = AtomicBool::new(false);
            ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
            play::play(session, listen(port)?, &STOP)
        }
        Action::Tournament { mut bots, games, kills, seed: Seed { seed }, output } => {
            if bots.is_empty() {
                bots.extend(tournament::TABLE_3.map(|(name, _)| name.into()));
            }
            output.format.print(&tournament::run(&entrants(bots, seed)?, games, kills, seed)?)
        }
        Action::Recognise { recording } => {
            let frames = teach::recording::read(&recording)?;
            for personality in teach::recognise_again(&frames, &recording)? {
                let lesson = personality.with_extension("csv");
                report::print(&format!("{}\n{}\n", lesson.display(), personality.display()))?;
            }
            Ok(())
        }
        Action::Compare { recordings, seed: Seed { seed }, output } => {
            output.format.print(&teach::compare::compare(recordings, seed)?)
        }
        Action::Record { teacher, minutes, seed: Seed { seed }, output } => files::write(
            &output,
            &Demonstration::record(Teacher::playing(teacher), minutes, seed)?.csv(),
        ),
        Action::Trace { seconds, place, seed: Seed { seed }, output } => {
            files::write(&output, &gather::trace::trace(place.venue(), seconds, seed)?)
        }
        Action::Gather { bots, games, seconds, place, seed: Seed { seed }, output } => {
            let bots = entrants_on(place.venue().map(), bots, seed)?;
            let bots = bots.into_iter().map(|it| (it.name, it.mind)).collect();
            let rules = gather::Rules { seed, games, seconds };
            output.format.print(&gather::run(bots, place.venue(), rules)?)
        }
        Action::Doom { bots, games, seconds, opponents, seed, python, output } => {
            let rules = doom::Rules { seed, games, seconds, opponents };
            output.format.print(&doom::run(
                entrants_on(doom::MAP, bots, seed.into())?,
                &python,
                rules,
            )?)
        }
        Action::Gamebots { address, bot, name, patience, seed: Seed { seed } } => {
            let mut bot = Entrant::new(&bot, seed)?;
            let patience = Duration::from_secs(patience.into());
            let mut client = Client::connect(Settings { address, name, patience })?;
            report::print(&format!("{}\n", drive::drive(&mut client, &mut bot, seed)?))
        }
        Action::Serve { arena: Arena { against, seed: Seed { seed } }, port, seconds, fast } => {
            let minds = entrants(against, seed)?.into_iter().map(|it| it.mind).collect();
            let game = Game::with_guest(minds, &mut random::seeded(seed))?;
            let listener = listen(port)?;
            report::print(&format!("{}\n", listener.local_addr()?))?;
            let score = Server { game, seconds: seconds.into(), fast }.serve(&listener)?;
            report::print(&format!("{score}\n"))
        }
    }
}

/// The bots with these names, for a game in the arena.
fn entrants(
    names: impl IntoIterator<Item = impl AsRef<Path>>,
    seed: u64,
) -> anyhow::Result<Vec<Entrant>> {
    entrants_on(arena::map::NAME, names, seed)
}

fn entrants_on(
    map: &str,
    names: impl IntoIterator<Item = impl AsRef<Path>>,
    seed: u64,
) -> anyhow::Result<Vec<Entrant>> {
    let entrant = |name: &Path| {
        let entrant = Entrant::new(name, seed)?;
        entrant.require_map(map).map(|()| entrant)
    };
    names.into_iter().map(|name| entrant(name.as_ref())).collect()
}

fn listen(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} (--port 0 takes a free one)"))
}
