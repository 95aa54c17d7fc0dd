//! The game behind the page, and who is in the bot's seat.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use glam::Vec2;

use super::faults::{Faults, Task};
use super::lineup::Lineup;
use super::pages::{Claim, Page, Pages};
use super::post::{Controls, Mode, Order, Post};
use super::review::Review;
use super::teaching::{Saved, Teaching, Way};
use crate::arena::Shot;
use crate::arena::game::Game;
use crate::model::{Senses, State};
use crate::players::roster::Entrant;
use crate::players::{Mind, Player};
use crate::random::{Dice, seeded};
use crate::senses::sense;
use crate::teach::lesson::Example;
use crate::teach::recording::Recorder;
use crate::world::{Command, Percept, Score, World};

/// The page draws a shot for this many ticks.
const SHOT_TICKS: u64 = 15;
const SLOWEST: f32 = 0.25;
const FASTEST: f32 = 4.0;

pub struct Session {
    pub game: Game,
    pub player: Player,
    pub lineup: Lineup,
    pub opponents: Vec<Entrant>,
    pub teaching: Option<Teaching>,
    /// The behaviour whose button was pressed last.
    pub selected: State,
    /// The sensors' values at the last decision, and the behaviour before it.
    pub senses: Senses,
    /// The recent shots, each with the tick at which it was fired.
    pub shots: VecDeque<(u64, Shot)>,
    /// What the last lesson left, and what it did.
    pub saved: Saved,
    pub review: Option<Review>,
    pub faults: Faults,
    pub pages: Pages,
    pub paused: bool,
    /// Seconds of the game for each real one, when it runs.
    pub speed: f32,
    controls: Controls,
    /// Whether the trigger has been held since the last percept.
    fired: bool,
    lessons: PathBuf,
}

impl Session {
    /// A new game, with the first of `bots` in the seat.
    pub fn new(
        bots: Vec<Entrant>,
        opponents: Vec<Entrant>,
        lessons: PathBuf,
        seed: u64,
    ) -> anyhow::Result<Self> {
        let mut random = seeded(seed);
        let game =
            Game::with_guest(opponents.iter().map(|it| it.mind.clone()).collect(), &mut random)?;
        let player = Player::new(bots[0].mind.clone(), game.level(), random.split());
        let mut faults = Faults::default();
        Ok(Self {
            senses: sense(&player.bot.memory, player.bot.state),
            selected: player.bot.state,
            game,
            player,
            lineup: Lineup::new(bots, &lessons, &mut faults),
            opponents,
            teaching: None,
            shots: VecDeque::new(),
            saved: Saved::default(),
            review: None,
            faults,
            pages: Pages::default(),
            paused: false,
            speed: 1.0,
            controls: Controls::default(),
            fired: false,
            lessons,
        })
    }

    pub fn mode(&self) -> Mode {
        match self.teaching.as_ref().map(|teaching| &teaching.way) {
            None => Mode::Watch,
            Some(Way::Selection { .. }) => Mode::Select,
            Some(Way::Recognition { .. }) => Mode::Play,
        }
    }

    /// Seconds of the game for each real one. A lesson waits for the teacher's first move.
    pub fn pace(&self) -> f32 {
        let awaits_teacher = self.teaching.is_some() && !self.is_recording();
        if self.paused || awaits_teacher || !self.pages.is_attended() { 0.0 } else { self.speed }
    }

    /// Applies a post, if it is from the page with the controls.
    pub fn receive(&mut self, page: Page, post: Post, now: Instant) {
        match post {
            Post::Controls(controls) => {
                let claim = if controls.arriving { Claim::Arriving } else { Claim::Idle };
                if self.admit(page, claim, now) {
                    self.control(controls);
                }
            }
            Post::Order(order) => {
                let demands = matches!(order, Order::TakeControls);
                if self.admit(page, if demands { Claim::Demand } else { Claim::Idle }, now) {
                    self.obey(order);
                }
            }
            Post::Leave => self.save_if_abandoned(|pages| pages.leave(page)),
        }
        self.explain();
    }

    /// A page that falls silent has left, even if it could not say so.
    pub fn notice_silence(&mut self, now: Instant) {
        self.save_if_abandoned(|pages| pages.notice_silence(now));
    }

    pub fn reload(&mut self) {
        let chosen = self.lineup.chosen;
        if self.lineup.bots[chosen].reload() {
            self.seat(chosen);
        }
        for (opponent, player) in self.opponents.iter_mut().zip(&mut self.game.players) {
            if opponent.reload() {
                player.mind = opponent.mind.clone();
            }
        }
    }

    pub fn tick(&mut self) {
        let seat = self.game.guest();
        if self.game.starts_turn()
            && let Some(percept) = self.game.arena.perceive(seat)
        {
            let outcome = self.take_turn(&percept);
            self.faults.report(Task::Record, outcome);
        }
        if self.mode() == Mode::Play {
            let fighter = &mut self.game.arena.fighters[seat];
            let Controls { run, aim, fire, .. } = &self.controls;
            let go = run.try_normalize().map(|run| (fighter.position + run * 100.0).extend(0.0));
            let face = aim.filter(|aim| aim.is_finite()).map(|aim| aim.extend(0.0));
            fighter.command = Command { go, face, fire: *fire };
            self.fired |= fire;
        }
        let was_alive = self.is_alive();
        self.game.tick();
        // The choice ends with the life, so that one made while dead holds for the next.
        if was_alive && !self.is_alive() {
            self.selected = State::Explore;
        }
        let now = self.game.arena.ticks;
        self.shots.retain(|(tick, _)| now - tick < SHOT_TICKS);
        self.shots.extend(self.game.arena.shots.iter().map(|&shot| (now, shot)));
    }

    /// Ends any lesson, and seats its pupil. If the files cannot be written, the lesson goes on.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        let Some(teaching) = &mut self.teaching else { return Ok(()) };
        let Some(saved) = teaching.save()? else { return self.discard() };
        let pupils = saved.personalities.iter().map(|path| Entrant::new(path, 0));
        let pupils = pupils.collect::<anyhow::Result<Vec<_>>>()?;
        if let Some(Mind::Bayesian(pupil)) = pupils.last().map(|pupil| &pupil.mind) {
            self.review = Some(teaching.review(&pupil.program, &saved.examples)?);
        }
        saved.files.iter().for_each(|path| crate::report::say!("wrote {}", path.display()));
        self.lineup.bots.extend(pupils);
        self.seat(self.lineup.bots.len() - 1);
        self.clear_scores();
        self.saved = saved;
        self.teaching = None;
        Ok(())
    }

    fn is_recording(&self) -> bool {
        self.teaching.as_ref().is_some_and(|teaching| teaching.files.is_some())
    }

    fn is_alive(&self) -> bool {
        self.game.arena.fighters[self.game.guest()].is_alive()
    }

    /// Returns whether `page` has the controls, now that it has made its claim.
    fn admit(&mut self, page: Page, claim: Claim, now: Instant) -> bool {
        let had_controls = self.pages.has_controls(page);
        self.pages.hear(page, claim, now);
        let has_controls = self.pages.has_controls(page);
        if has_controls && !had_controls {
            self.controls = Controls::default();
            // Nobody may be at that page yet, and the pupil must not learn to stand still.
            self.paused |= self.is_recording();
        }
        has_controls
    }

    /// Makes `change`, and saves the lesson so far if that leaves it without a teacher.
    fn save_if_abandoned(&mut self, change: impl FnOnce(&mut Pages)) {
        let was_attended = self.pages.is_attended();
        change(&mut self.pages);
        if was_attended
            && !self.pages.is_attended()
            && let Some(teaching) = self.teaching.as_mut().filter(|it| it.files.is_some())
        {
            self.faults.report(Task::Lesson, teaching.save().map(drop));
        }
    }

    fn control(&mut self, controls: Controls) {
        if self.mode() == Mode::Play && (controls.fire || controls.run != Vec2::ZERO) {
            self.begin();
        }
        self.controls = controls;
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Mode(mode) if mode != self.mode() => {
                let outcome = self.finish().and_then(|()| self.enter(mode));
                self.faults.report(Task::Lesson, outcome);
            }
            Order::Discard if self.teaching.is_some() => {
                let outcome = self.discard().and_then(|()| self.enter(Mode::Watch));
                self.faults.report(Task::Lesson, outcome);
            }
            Order::Select(state) if self.mode() == Mode::Select => {
                self.selected = state;
                self.begin();
            }
            Order::Bot(index) if index < self.lineup.bots.len() && self.teaching.is_none() => {
                self.seat(index);
                self.clear_scores();
            }
            Order::Pause(paused) => self.paused = paused,
            Order::Speed(speed) => self.speed = speed.clamp(SLOWEST, FASTEST),
            Order::DismissFaults => self.faults.clear(),
            Order::Mode(_) | Order::Discard | Order::Select(_) | Order::Bot(_) => {}
            Order::TakeControls => {}
        }
    }

    fn enter(&mut self, mode: Mode) -> anyhow::Result<()> {
        let way = match mode {
            Mode::Watch => None,
            Mode::Select => Some(Way::Selection { examples: Vec::new() }),
            Mode::Play => {
                Some(Way::Recognition { recorder: Recorder::default(), frames: Vec::new() })
            }
        };
        self.teaching = way.map(|way| Teaching::new(way, self.lineup.seated())).transpose()?;
        self.selected = if self.is_alive() { self.player.bot.state } else { State::Explore };
        self.paused = false;
        self.faults.report(Task::Record, Ok(()));
        Ok(())
    }

    /// Starts to record, if this is the teacher's first move.
    fn begin(&mut self) {
        if let Some(teaching) = self.teaching.as_mut().filter(|it| it.files.is_none()) {
            self.faults.report(Task::Lesson, teaching.begin(&self.lessons));
            self.clear_scores();
        }
    }

    /// Ends any lesson without a pupil.
    fn discard(&mut self) -> anyhow::Result<()> {
        if let Some(files) = self.teaching.take().and_then(|teaching| teaching.files) {
            self.clear_scores();
            self.review = None;
            self.saved = Saved { edited: files.discard()?, ..Saved::default() };
        }
        Ok(())
    }

    /// Brings the reasons up to date. A lesson has them only while it is paused.
    fn explain(&mut self) {
        let reasons = match &mut self.teaching {
            None => self.lineup.reasons.as_mut(),
            Some(teaching) if self.paused => {
                self.faults.report(Task::Review, teaching.look_back());
                teaching.so_far.as_mut().map(|(_, reasons)| reasons)
            }
            Some(_) => None,
        };
        if let Some(reasons) = reasons {
            reasons.update(self.senses);
        }
    }

    fn seat(&mut self, bot: usize) {
        self.lineup.seat(bot);
        self.player.mind = self.lineup.seated().mind.clone();
        self.player.bot.move_by(self.player.mind.model());
    }

    /// Resets all scores, so that whoever takes the seat starts level with the others.
    fn clear_scores(&mut self) {
        self.game.arena.fighters.iter_mut().for_each(|fighter| fighter.score = Score::default());
    }

    fn take_turn(&mut self, percept: &Percept) -> anyhow::Result<()> {
        let seat = self.game.guest();
        let player = &mut self.player;
        let command = &mut self.game.arena.fighters[seat].command;
        let Some(teaching) = &mut self.teaching else {
            let before = if percept.spawned { State::Explore } else { player.bot.state };
            *command = player.step(percept);
            self.senses = sense(&player.bot.memory, before);
            return Ok(());
        };
        self.senses = player.bot.sense(percept);
        match &mut teaching.way {
            Way::Selection { .. } => {
                player.bot.state = self.selected;
                *command = player.bot.act();
                teaching.add_example(Example { senses: self.senses, next: self.selected })
            }
            Way::Recognition { recorder, .. } => {
                let fired = std::mem::take(&mut self.fired);
                let frame = recorder.next(percept, &player.bot.memory, self.senses, fired);
                frame.map_or(Ok(()), |frame| teaching.add_frame(frame))
            }
        }
    }
}
