//! The JSON that the page draws.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::pages::Page;
use super::post::Mode;
use super::session::Session;
use super::teaching::Teaching;
use crate::arena::fighter::GUNS;
use crate::arena::{HALF_VIEW_COSINE, map};
use crate::model::State;
use crate::senses::to_pairs;

/// The facts that never change during a game. The page asks for them once.
pub fn map() -> Value {
    json!({
        "rows": map::ROWS,
        "tile": map::TILE,
        "radius": map::RADIUS,
        "halfView": HALF_VIEW_COSINE.acos(),
        "states": State::ALL.map(State::label),
    })
}

/// The state of the game at this moment, as `page` is to show it.
pub fn frame(session: &Session, page: Page) -> Value {
    let arena = &session.game.arena;
    let guest = session.game.guest();
    let mode = session.mode();
    let sees = arena.view(guest);
    let chosen = session.lineup.seated();
    let fighters = arena.fighters.iter().enumerate().map(|(seat, fighter)| {
        let seen = seat == guest || (arena.fighters[guest].is_alive() && sees(fighter.position));
        let own_name = if mode == Mode::Watch { &chosen.name } else { "you" };
        // A teacher must not know more than the pupil will.
        let body = (fighter.is_alive() && (seen || mode == Mode::Watch)).then(|| {
            let gun = fighter.gun();
            json!({
                "position": fighter.position,
                "yaw": fighter.yaw,
                "health": fighter.health,
                "gun": GUNS[gun].name,
                "rounds": fighter.rounds[gun],
                "seen": seen,
            })
        });
        let name = session.opponents.get(seat).map_or(own_name, |opponent| &opponent.name);
        json!({ "name": name, "score": fighter.score, "body": body })
    });
    let items = arena.spots.iter().map(|spot| {
        let present = spot.back_at <= arena.ticks;
        json!({ "position": spot.position, "name": spot.pickup.name(), "present": present })
    });
    let teaching = session.teaching.as_ref();
    let next = match (teaching, session.player.mind.personality()) {
        (Some(teaching), _) if mode == Mode::Select => Some(teaching.pupil.decide(session.senses)),
        (None, Some(personality)) => Some(personality.decide(session.senses)),
        _ => None,
    };
    let so_far = teaching.and_then(|it| it.so_far.as_ref()).filter(|_| session.paused);
    let (review, reasons) = match mode {
        Mode::Watch => (session.review.as_ref(), session.lineup.reasons.as_ref()),
        Mode::Select => so_far.map(|(review, reasons)| (review, reasons)).unzip(),
        Mode::Play => (so_far.map(|(review, _)| review), None),
    };
    let state = if mode == Mode::Select { session.selected } else { session.player.bot.state };
    json!({
        "tick": arena.ticks,
        "mode": mode,
        "hasControls": session.pages.has_controls(page),
        "paused": session.paused,
        "speed": session.speed,
        "guest": guest,
        "fighters": fighters.collect::<Vec<_>>(),
        "items": items.collect::<Vec<_>>(),
        "shots": session.shots,
        "noise": session.player.bot.memory.recent_noise().and_then(|noise| noise.yaw),
        "senses": to_pairs(session.senses),
        "state": (mode != Mode::Play).then(|| state.label()),
        "next": next.flatten().map(|next| *next.probabilities()),
        "impossible": next.is_some_and(|next| next.is_none()),
        "why": reasons.and_then(|reasons| reasons.why.as_ref()),
        "unmet": session.lineup.unmet,
        "bots": session.lineup.bots.iter().map(|bot| &bot.name).collect::<Vec<_>>(),
        "chosen": session.lineup.chosen,
        "lesson": teaching.map(lesson),
        "review": review,
        "saved": paths(&session.saved.files),
        "edited": paths(&session.saved.edited),
        "mistakes": mistakes(session),
        "faults": session.faults.iter().collect::<Vec<_>>(),
    })
}

fn lesson(teaching: &Teaching) -> Value {
    json!({
        "file": teaching.files.as_ref().map(|files| files.rows.to_string_lossy()),
        "rows": teaching.rows(),
        "from": teaching.prior.name,
        "gaps": teaching.gaps,
    })
}

/// Why the files of the bots in the game were refused. Several bots may share a file.
fn mistakes(session: &Session) -> BTreeSet<&String> {
    let bots = session.opponents.iter().chain([session.lineup.seated()]);
    bots.flat_map(|bot| &bot.mistake).collect()
}

fn paths(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}
