//! The session as pages see it, on a clock that the tests move.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, from_value, json};
use tempfile::TempDir;

use super::pages::Page;
use super::post::Post;
use super::{Session, view};
use crate::arena::TICK;
use crate::model::{H, Ne, Senses, State, Weapon};
use crate::players::roster::Entrant;
use crate::{models, teach};

const PLAYER: Page = Page(1);
const OTHER: Page = Page(2);

struct Desk {
    session: Session,
    folder: TempDir,
    now: Instant,
}

impl Desk {
    /// `bot play BOT --against AGAINST…`, with one page open.
    fn open(folder: TempDir, bot: impl AsRef<Path>, against: &[&str], seed: u64) -> Self {
        let entrant = |name: &Path| Entrant::new(name, 0).unwrap();
        let opponents = against.iter().map(|name| entrant(name.as_ref())).collect();
        let lessons = folder.path().join("lessons");
        let session = Session::new(vec![entrant(bot.as_ref())], opponents, lessons, seed).unwrap();
        let mut desk = Self { session, folder, now: Instant::now() };
        desk.poll(PLAYER, json!({ "arriving": true }));
        desk
    }

    /// With no opponent, nobody dies and each turn gives a row.
    fn alone(bot: impl AsRef<Path>) -> Self {
        Self::open(tempfile::tempdir().unwrap(), bot, &[], 0)
    }

    /// A lesson by selection, after three seconds of fleeing.
    fn fleeing() -> Self {
        let mut desk = Self::alone("bot");
        desk.order(json!({ "mode": "select" }));
        desk.order(json!({ "select": "Flee" }));
        desk.run(3.0);
        desk
    }

    fn post(&mut self, page: Page, post: Post) -> Value {
        self.session.receive(page, post, self.now);
        view::frame(&self.session, page)
    }

    fn poll(&mut self, page: Page, controls: Value) -> Value {
        self.post(page, Post::Controls(from_value(controls).unwrap()))
    }

    fn order(&mut self, order: Value) -> Value {
        self.post(PLAYER, Post::Order(from_value(order).unwrap()))
    }

    fn finish(&mut self) -> Value {
        self.order(json!({ "mode": "watch" }))
    }

    /// Runs the game for as long as it would run in these real seconds.
    fn run(&mut self, seconds: f32) {
        (0..(seconds * self.session.pace() / TICK).round() as u32)
            .for_each(|_| self.session.tick());
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("lessons").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Saves a file as an editor does, by putting another in its place.
    fn edit(&self, name: &str, change: impl Fn(String) -> String) -> String {
        let text = change(self.read(name));
        crate::files::write(&self.path(name), &text).unwrap();
        text
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn column(&self, name: &str, column: &str) -> Vec<String> {
        let text = self.read(name);
        let mut rows = text.lines().map(|line| line.split(','));
        let position = rows.next().unwrap().position(|it| it == column).unwrap();
        rows.map(|mut row| row.nth(position).unwrap().to_owned()).collect()
    }

    fn assert_p(&self, name: &str, question: &str, value: State, expected: f64) {
        let plan = bp_lang::Program::load(self.path(name)).unwrap().compile(question).unwrap();
        let found = plan.ask(&[]).unwrap().probabilities()[value as usize];
        assert!((found - expected).abs() < 1e-11, "{found} is not {expected}");
    }
}

/// Writes `mine.bp`, which extends the bot by `text`.
fn write_personality(folder: &Path, text: &str) -> PathBuf {
    fs::write(folder.join("bot.bp"), models::text("bot.bp").unwrap()).unwrap();
    fs::write(folder.join("mine.bp"), format!("program Mine extends \"bot.bp\"\n{text}")).unwrap();
    folder.join("mine.bp")
}

#[test]
fn a_second_page_only_watches() {
    let mut desk = Desk::alone("bot");
    desk.order(json!({ "mode": "play" }));
    for _ in 0..30 {
        assert_eq!(desk.poll(PLAYER, json!({ "fire": true }))["hasControls"], true);
        assert_eq!(desk.poll(OTHER, json!({ "arriving": true }))["hasControls"], false);
        for order in [json!({ "pause": true }), json!({ "mode": "watch" }), json!("discard")] {
            desk.post(OTHER, Post::Order(from_value(order).unwrap()));
        }
        desk.post(OTHER, Post::Leave);
        desk.run(0.1);
    }
    assert_eq!(desk.column("play-1.csv", "Firing"), ["true"; 29]);

    let taken = desk.post(OTHER, Post::Order(from_value(json!("take_controls")).unwrap()));
    assert!(taken["hasControls"] == true && taken["paused"] == true);
    assert_eq!(desk.poll(PLAYER, json!({}))["hasControls"], false);
}

#[test]
fn a_reload_keeps_the_speed_and_records_nothing() {
    for paused in [true, false] {
        let mut desk = Desk::fleeing();
        desk.order(json!({ "pause": paused }));
        desk.order(json!({ "speed": 0.25 }));
        desk.post(PLAYER, Post::Leave);
        // The old page's last post may come late.
        desk.poll(PLAYER, json!({}));
        desk.run(1.0);
        assert_eq!(desk.poll(OTHER, json!({}))["hasControls"], false);
        let reloaded = desk.poll(Page(3), json!({ "arriving": true }));
        assert!(reloaded["hasControls"] == true && reloaded["paused"] == true);
        assert_eq!(reloaded["speed"], 0.25);
        desk.run(2.0);
        assert_eq!(desk.column("selection-1.csv", "S").len(), 30);

        desk.post(Page(3), Post::Order(from_value(json!({ "pause": false })).unwrap()));
        desk.run(2.0);
        assert_eq!(desk.column("selection-1.csv", "S").len(), 35);
    }
}

#[test]
fn a_watching_page_does_not_keep_a_lesson_running() {
    let mut desk = Desk::fleeing();
    for has_controls in [false, true] {
        desk.now += Duration::from_secs(2);
        desk.session.notice_silence(desk.now);
        assert_eq!(desk.poll(OTHER, json!({}))["hasControls"], has_controls);
        assert_eq!(desk.session.pace(), 0.0);
        assert!(desk.path("selection-1.bp").exists());
    }
}

#[test]
fn a_glance_leaves_nothing() {
    let mut desk = Desk::alone("bot");
    for mode in ["select", "play", "select"] {
        desk.order(json!({ "mode": mode }));
        desk.poll(PLAYER, json!({ "aim": [5, 5] }));
        desk.run(2.0);
        desk.post(PLAYER, Post::Leave);
        desk.poll(PLAYER, json!({ "arriving": true }));
    }
    assert_eq!(desk.finish()["bots"], json!(["bot"]));
    assert!(!desk.path("").exists());

    // A choice that no row has followed is no lesson either.
    desk.order(json!({ "mode": "select" }));
    desk.order(json!({ "select": "Flee" }));
    assert_eq!(desk.finish()["bots"], json!(["bot"]));
    assert_eq!(desk.files(), [""; 0]);
}

#[test]
fn discarding_removes_only_what_the_lesson_wrote() {
    let mut desk = Desk::fleeing();
    desk.post(PLAYER, Post::Leave);
    let view = desk.order(json!("discard"));
    assert!(view["mode"] == "watch" && view["bots"] == json!(["bot"]));
    assert_eq!(desk.files(), [""; 0]);

    let mut desk = Desk::fleeing();
    desk.post(PLAYER, Post::Leave);
    desk.edit("selection-1.bp", |text| text + "// mine\n");
    assert_eq!(desk.order(json!("discard"))["edited"], json!([desk.path("selection-1.bp")]));
    assert_eq!(desk.files(), ["bot.bp", "selection-1.bp"]);
}

#[test]
fn taught_bots_are_listed_after_a_restart() {
    let mut desk = Desk::fleeing();
    desk.finish();
    for copy in ["selection-10.bp", "selection-2.bp"] {
        fs::copy(desk.path("selection-1.bp"), desk.path(copy)).unwrap();
    }
    fs::write(desk.path("broken.bp"), "program").unwrap();
    let listed = [2, 1, 10].map(|number| desk.path(&format!("selection-{number}.bp")));

    let mut desk = Desk::open(desk.folder, &listed[0], &[], 0);
    let view = desk.order(json!({ "bot": 2 }));
    assert!(view["bots"] == json!(listed) && view["chosen"] == 2, "{}", view["bots"]);
    assert!(view["faults"][0].as_str().unwrap().contains("broken.bp:1:"));
    assert_eq!(desk.order(json!("dismiss_faults"))["faults"], json!([]));
}

#[test]
fn an_edited_pupil_or_lesson_stays_as_it_is() {
    let mut desk = Desk::alone("bot");
    desk.order(json!({ "mode": "play" }));
    desk.poll(PLAYER, json!({ "fire": true }));
    desk.run(1.0);
    desk.post(PLAYER, Post::Leave);
    let names = ["play-1-heuristic.csv", "play-1-bayesian.bp"];
    let edits = names.map(|name| desk.edit(name, |text| text + "\n"));
    desk.poll(PLAYER, json!({ "arriving": true }));
    desk.run(1.0);

    let view = desk.finish();
    assert_eq!(names.map(|name| desk.read(name)), edits);
    assert_eq!(view["edited"], json!(names.map(|name| desk.path(name))));
    assert_eq!(view["fighters"][0]["name"], json!(desk.path("play-1-bayesian.new1.bp")));
    assert_eq!(desk.column("play-1-heuristic.new1.csv", "S").len(), 19);
    assert_eq!(desk.column("play-1-bayesian.csv", "S").len(), 19);

    // After a crash, the recording and its prior would give the same pupil.
    let recording = desk.path("play-1.csv");
    teach::recognise_again(&teach::recording::read(&recording).unwrap(), &recording).unwrap();
    assert_eq!(desk.read("play-1-bayesian.bp"), desk.read("play-1-bayesian.new1.bp"));
}

#[test]
fn edits_to_the_rows_and_the_prior_count() {
    let mut desk = Desk::fleeing();
    // The first of these six rows is from Explore. The editor leaves the last line open.
    desk.edit("selection-1.csv", |text| text.lines().take(7).collect::<Vec<_>>().join("\n"));
    desk.edit("selection-1-prior.bp", |text| text.replace("weight = 20", "weight = 5"));
    desk.run(1.0);
    assert_eq!(desk.finish()["review"]["rows"], 16);
    let stays = (15.0 + 5.0 * 0.49998) / 20.0;
    desk.assert_p("selection-1.bp", "P(S_next | S=Flee)", State::Flee, stays);
}

#[test]
fn a_lesson_outlives_its_folder() {
    let mut desk = Desk::fleeing();
    fs::remove_dir_all(desk.path("")).unwrap();
    assert_eq!(desk.finish()["review"]["rows"], 30);
}

#[test]
fn the_pupil_starts_from_the_seated_bot() {
    // `baseline` has no tables. The two others have 0.49998 and 0.95 for staying in Flee.
    for (seated, from, stays) in [("baseline", "bot", 0.49998), ("cautious", "cautious", 0.95)] {
        let mut desk = Desk::alone(seated);
        assert_eq!(desk.order(json!({ "mode": "select" }))["lesson"]["from"], from);
        desk.order(json!({ "select": "Attack" }));
        desk.run(2.0);
        let gaps = desk.poll(PLAYER, json!({}))["lesson"]["gaps"].clone();
        let unseen = ["SearchWeapon", "SearchHealth", "Explore", "Flee", "DetectDanger"];
        assert_eq!(gaps["behaviours"], json!(unseen));
        assert_eq!(desk.finish()["review"]["gaps"], gaps);
        desk.assert_p("selection-1.bp", "P(S_next | S=Flee)", State::Flee, stays);
    }
}

/// In how many encounters the seated bot flees at all, and how many it has, in five minutes.
fn count_flights(session: &mut Session) -> (u32, u32) {
    let mut encounters = Vec::new();
    let mut had_enemy = false;
    for _ in 0..(300.0 / TICK) as u32 {
        session.tick();
        let has_enemy = session.senses.ne != Ne::None;
        if has_enemy && !had_enemy {
            encounters.push(false);
        }
        if let Some(fled) = encounters.last_mut().filter(|_| has_enemy) {
            *fled |= session.player.bot.state == State::Flee;
        }
        had_enemy = has_enemy;
    }
    (encounters.iter().filter(|&&fled| fled).count() as u32, encounters.len() as u32)
}

/// `--nocapture` shows the figures that the manual gives.
#[test]
fn a_pupil_that_was_shown_only_attack_seldom_flees() {
    let mut totals = [(0, 0); 2];
    for seed in 0..5 {
        let against = ["baseline", "aggressive", "cautious"];
        let mut desk = Desk::open(tempfile::tempdir().unwrap(), "bot", &against, seed);
        desk.order(json!({ "mode": "select" }));
        // The scripted teacher attacks any enemy, and otherwise explores.
        while desk.session.teaching.as_ref().unwrap().rows() < 410 {
            let has_enemy = desk.session.senses.ne != Ne::None;
            desk.order(json!({ "select": if has_enemy { "Attack" } else { "Explore" } }));
            desk.run(0.5);
        }
        desk.finish();
        let lesson = teach::lesson::read(&desk.path("selection-1.csv")).unwrap();
        let without_prior = teach::lesson::Pupil::taught(&lesson).unwrap().personality().unwrap();
        for total in &mut totals {
            let (fled, encounters) = count_flights(&mut desk.session);
            *total = (total.0 + fled, total.1 + encounters);
            desk.session.player.mind = crate::players::Mind::Bayesian(without_prior.clone());
        }
    }
    println!("fled and encounters, with the prior and without: {totals:?}");
    let [with_prior, without] = totals.map(|(fled, all)| f64::from(fled) / f64::from(all));
    assert!(with_prior < 0.05 && without > 0.25, "{totals:?}");
}

#[test]
fn a_choice_made_while_dead_holds_for_the_next_life() {
    let mut desk = Desk::open(tempfile::tempdir().unwrap(), "bot", &["berserk"; 4], 0);
    desk.order(json!({ "mode": "select" }));
    desk.order(json!({ "select": "DetectDanger" }));
    for (choice, expected) in [(Some("Flee"), "Flee"), (None, "Explore")] {
        let has_died = (0..10_000).any(|_| {
            desk.session.tick();
            !desk.session.game.arena.fighters[4].is_alive()
        });
        assert!(has_died);
        let rows = desk.column("selection-1.csv", "S").len();
        if let Some(choice) = choice {
            desk.order(json!({ "select": choice }));
        }
        while desk.session.teaching.as_ref().unwrap().rows() == rows {
            desk.session.tick();
        }
        assert_eq!(desk.column("selection-1.csv", "S")[rows], "Explore");
        assert_eq!(desk.column("selection-1.csv", "S_next")[rows], expected);
    }
}

#[test]
fn no_error_hides_another_or_outlasts_its_cause() {
    let mut desk = Desk::open(tempfile::tempdir().unwrap(), "bot", &["baseline"], 0);
    let folder = desk.folder.path().join("lessons");
    fs::write(&folder, "not a folder").unwrap();
    desk.order(json!({ "mode": "select" }));
    desk.order(json!({ "select": "Flee" }));
    desk.session.lineup.bots[0].mistake = Some("one".into());
    desk.session.opponents[0].mistake = Some("two".into());
    let view = desk.poll(PLAYER, json!({}));
    assert!(view["faults"][0].as_str().unwrap().contains("cannot record in"));
    assert_eq!(view["mistakes"], json!(["one", "two"]));

    fs::remove_file(&folder).unwrap();
    assert_eq!(desk.order(json!({ "select": "Flee" }))["faults"], json!([]));

    // A lesson that cannot be saved goes on, until its file is mended.
    desk.run(1.0);
    desk.edit("selection-1.csv", |text| text.replacen("Flee", "Fly", 1));
    let view = desk.finish();
    assert!(view["faults"][0].as_str().unwrap().contains("line 2, column `S_next`"));
    assert_eq!(view["mode"], "select");
    desk.edit("selection-1.csv", |text| text.replace("Fly", "Flee"));
    let view = desk.finish();
    assert!(view["faults"] == json!([]) && view["mode"] == "watch");
}

#[test]
fn the_reasons_are_the_ratios_of_the_tables() {
    let mut desk = Desk::alone("bot");
    let (s, w, ow) = (State::Flee, Weapon::None, Weapon::Strong);
    let ne = Ne::TwoOrMore;
    desk.session.senses = Senses { s, h: H::High, w, ow, hn: false, ne, pw: false, ph: false };
    let view = desk.poll(PLAYER, json!({}));
    assert_eq!(view["senses"][0], json!(["S", "Flee"]));
    assert_eq!(view["why"]["best"], "Flee");
    // Attack is the only rival. `bot.bp` has 0.6 against 0.01 for W, and 0.1 against 0.899 for H.
    let verdict = |rank: usize| {
        let effect = &view["why"]["effects"][rank];
        ["variable", "verdict"].map(|key| effect[key].as_str().unwrap())
    };
    assert_eq!([verdict(0), verdict(1)], [["W", "× 60.00"], ["H", "÷ 8.99"]]);
}

#[test]
fn the_page_says_what_is_unmet_and_what_a_lesson_changed() {
    let folder = tempfile::tempdir().unwrap();
    let expectations = "questions { moves = P(S_next | S) }
        expect {
            restless = moves gives P(S_next == Flee) < 0.6
            idle     = moves gives P(S_next == Attack) < 0.1
        }";
    let mine = write_personality(folder.path(), expectations);
    let mut desk = Desk::open(folder, mine, &[], 0);
    let summaries = |findings: &Value| {
        Vec::from_iter(findings.as_array().unwrap().iter().map(|it| it["summary"].clone()))
    };
    let idle = "`idle` fails in 6 of 6 cases";
    assert_eq!(summaries(&desk.poll(PLAYER, json!({}))["unmet"]), [idle]);

    desk.order(json!({ "mode": "select" }));
    desk.order(json!({ "select": "Flee" }));
    desk.run(2.1);
    assert_eq!(desk.poll(PLAYER, json!({}))["review"], Value::Null);
    let paused = desk.order(json!({ "pause": true }));
    assert_eq!(paused["why"]["best"], "Flee");
    let review = desk.finish()["review"].clone();
    assert_eq!(paused["review"], review);
    // Twenty rows stay in Flee, and join twenty of the prior's, of which half do.
    assert_eq!(summaries(&review["unmet"]), ["`restless` fails in 1 of 6 cases", idle]);
    let change = review["change"]["text"].as_str().unwrap();
    let line = change.lines().find(|line| line.contains("P(S_next=Flee | S=Flee)"));
    assert!(line.is_some_and(|line| line.ends_with("0.5 → 0.75")), "{change}");
}

#[test]
fn the_imitator_takes_the_seat_alone_or_with_tables() {
    for (name, has_tables) in [("imitator", false), ("aggressive+imitator", true)] {
        let mut desk = Desk::alone(name);
        desk.run(20.0);
        let frame = desk.poll(PLAYER, json!({}));
        assert_eq!([frame["next"].is_array(), !frame["why"].is_null()], [has_tables; 2], "{name}");
        let items = frame["items"].as_array().unwrap();
        assert!(items.iter().filter(|item| item["present"] == false).count() >= 3, "{name}");
    }
}
