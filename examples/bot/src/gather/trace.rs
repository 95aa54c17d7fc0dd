//! The gatherer's path, for the imitator to learn from.

use std::fmt::Write;

use anyhow::Context;

use super::field::Venue;
use super::gatherer::Gatherer;
use crate::random::seeded;
use crate::world::{Command, Me, turn};

/// A CSV file with a row for each tenth of a second that the gatherer is alive.
pub fn trace(venue: Venue<'_>, seconds: u32, seed: u64) -> anyhow::Result<String> {
    let mut random = seeded(seed);
    let mut field = venue.open(seed, &mut random)?;
    let mut gatherer = Gatherer::new(field.level(), random);
    let map = venue.map();

    let mut csv = String::from("map,x,y,z,yaw,pitch,jump,weapon,firing,pickup,event\n");
    let mut rows_left = seconds * 10;
    let mut command = Command::default();
    while rows_left > 0 {
        let percept = field.step(&command)?.context("the game ended before the trace")?;
        let before = gatherer.bot.memory.me;
        let firing = u8::from(command.fire);
        command = gatherer.step(&percept, &field.stock());

        // A world may have fewer than ten percepts a second. The rows between are interpolated.
        let due = gatherer.bot.memory.decisions_due.min(rows_left);
        for row in 1..=due {
            let is_last = row == due;
            let me = if is_last {
                percept.me
            } else {
                between(before, percept.me, row as f32 / due as f32)
            };
            let [x, y, z] = me.position.to_array();
            let yaw = me.yaw.to_degrees();
            let weapon = field.weapon();
            let pickup = if is_last && percept.picked.is_some() { field.last_pickup() } else { "" };
            let event = if percept.spawned && rows_left < seconds * 10 { "death" } else { "" };
            writeln!(
                csv,
                "{map},{x:.1},{y:.1},{z:.0},{yaw:.1},0,0,{weapon},{firing},{pickup},{event}"
            )?;
        }
        rows_left -= due;
    }
    Ok(csv)
}

fn between(before: Me, after: Me, share: f32) -> Me {
    let position = before.position.lerp(after.position, share);
    Me { position, yaw: before.yaw + share * turn(before.yaw, after.yaw), ..after }
}
