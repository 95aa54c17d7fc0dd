//! The bots that can take the seat, and the one that has it.

use std::path::Path;

use super::faults::{Faults, Task};
use super::folder;
use super::reasons::Reasons;
use super::review::Finding;
use crate::players::roster::Entrant;

pub struct Lineup {
    pub bots: Vec<Entrant>,
    /// The index of the bot in the seat.
    pub chosen: usize,
    /// `None` for a bot without tables.
    pub reasons: Option<Reasons>,
    /// The expectations that the seated bot states and does not meet.
    pub unmet: Vec<Finding>,
}

impl Lineup {
    /// `bots`, of which the first has the seat, and then those that were taught in `lessons`.
    pub fn new(mut bots: Vec<Entrant>, lessons: &Path, faults: &mut Faults) -> Self {
        let given = Path::new(&bots[0].name).canonicalize().ok();
        for (position, path) in folder::taught_bots(lessons).iter().enumerate() {
            if given.is_none() || path.canonicalize().ok() != given {
                let taught = Entrant::new(path, 0).map(|bot| bots.push(bot));
                faults.report(Task::List(position), taught);
            }
        }
        let mut lineup = Self { bots, chosen: 0, reasons: None, unmet: Vec::new() };
        lineup.seat(0);
        lineup
    }

    pub fn seated(&self) -> &Entrant {
        &self.bots[self.chosen]
    }

    pub fn seat(&mut self, bot: usize) {
        self.chosen = bot;
        let program = self.bots[bot].mind.personality().map(|it| &*it.program);
        self.reasons = program.and_then(|program| Reasons::new(program).ok());
        self.unmet = program.map(Finding::unmet).unwrap_or_default();
    }
}
