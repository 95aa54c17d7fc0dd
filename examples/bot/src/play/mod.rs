//! `bot play`: the arena on a page, to watch the bot and to teach it.

mod faults;
mod folder;
mod http;
mod lineup;
mod pages;
mod post;
mod reasons;
mod review;
mod session;
mod teaching;
#[cfg(test)]
mod tests;
mod view;

use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use session::Session;

use crate::arena::TICK;

/// After a stall the game makes up at most this many seconds, so that it does not race.
const MAX_CATCH_UP: f32 = 0.25;

/// Serves until `stop` is set, and then saves any lesson.
pub fn play(mut session: Session, listener: TcpListener, stop: &AtomicBool) -> anyhow::Result<()> {
    let server = http::PageServer::start(listener)?;
    crate::report::print(&(server.url() + "\n"))?;
    crate::report::say!("Open that page to watch and to teach. Ctrl-C saves any lesson and stops.");

    let mut clock = Instant::now();
    let mut behind = 0.0;
    while !stop.load(Ordering::Relaxed) {
        server.answer_next(&mut session, Duration::from_millis(10));
        session.reload();
        session.notice_silence(Instant::now());
        let passed = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f32();
        behind += passed.min(MAX_CATCH_UP) * session.pace();
        while behind >= TICK {
            behind -= TICK;
            session.tick();
        }
    }
    session.finish()
}
