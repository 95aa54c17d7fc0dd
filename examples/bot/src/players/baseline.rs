//! A conventional state machine, in the place of the game's own bot.

use crate::model::{H, Ne, Senses, State, Weapon};

pub fn next(senses: Senses) -> State {
    let Senses { s, h, w, hn, ne, pw, ph, .. } = senses;
    let threatened = ne != Ne::None;
    let wants_health = ph && h != H::High;
    let wants_weapon = pw && w != Weapon::Strong;
    match s {
        State::Flee if threatened => State::Flee,
        _ if threatened && h == H::Low => State::Flee,
        _ if threatened => State::Attack,
        State::SearchWeapon if wants_weapon => State::SearchWeapon,
        _ if wants_health => State::SearchHealth,
        _ if wants_weapon => State::SearchWeapon,
        State::Explore | State::DetectDanger if hn => State::DetectDanger,
        _ => State::Explore,
    }
}
