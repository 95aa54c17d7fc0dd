//! The command `bot`, from the outside.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bot"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// Runs `bot`, and returns its standard output or, if it fails, its status and standard error.
fn bot(folder: &TempDir, arguments: &str) -> Result<String, (i32, String)> {
    let output = command(folder.path(), arguments).output().unwrap();
    match output.status.code().unwrap() {
        0 => Ok(String::from_utf8(output.stdout).unwrap()),
        status => Err((status, String::from_utf8(output.stderr).unwrap())),
    }
}

fn json(folder: &TempDir, arguments: &str) -> Value {
    serde_json::from_str(&bot(folder, &format!("{arguments} --format json")).unwrap()).unwrap()
}

fn standing<'a>(tournament: &'a Value, name: &str) -> &'a Value {
    tournament["bots"].as_array().unwrap().iter().find(|bot| bot["name"] == name).unwrap()
}

fn gap(tournament: &Value, name: &str) -> f64 {
    standing(tournament, name)["gap"]["mean"].as_f64().unwrap()
}

#[test]
fn written_bots_beat_the_uniform_one_and_differ_when_hurt() {
    let played = json(
        &tempdir().unwrap(),
        "tournament aggressive cautious berserk uniform --games 2 --kills 40",
    );
    assert!(
        gap(&played, "aggressive").max(gap(&played, "cautious")) + 10.0 < gap(&played, "uniform")
    );
    let share = |name, state| {
        let hurt = &standing(&played, name)["when_hurt"];
        hurt[state].as_f64().unwrap() / hurt["decisions"].as_f64().unwrap()
    };
    assert!(share("berserk", "attack") > 0.9 && share("cautious", "flee") > 0.6);
}

#[test]
fn a_seed_fixes_the_games() {
    let folder = tempdir().unwrap();
    let play = |seed| {
        bot(&folder, &format!("tournament bot baseline uniform --games 2 --kills 5 --seed {seed}"))
    };
    assert_eq!(play(3).unwrap(), play(3).unwrap());
    assert_ne!(play(3), play(4));
}

#[test]
fn a_recording_teaches_a_bot_that_beats_the_uniform_one() {
    let folder = tempdir().unwrap();
    bot(&folder, "record aggressive --minutes 4 -o play.csv").unwrap();
    let written = bot(&folder, "recognise play.csv").unwrap();
    assert_eq!(
        written,
        "play-heuristic.csv\nplay-heuristic.bp\nplay-bayesian.csv\nplay-bayesian.bp\n"
    );

    let last_cells = |name| {
        let text = fs::read_to_string(folder.path().join(name)).unwrap();
        text.lines().map(|line| line.rsplit(',').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let truth = last_cells("play.csv");
    for lesson in ["play-heuristic.csv", "play-bayesian.csv"] {
        let right = last_cells(lesson).iter().zip(&truth).filter(|(a, b)| a == b).count();
        assert!(right * 5 > truth.len() * 4, "{lesson}: {right} of {}", truth.len());
    }
    let played =
        json(&folder, "tournament play-heuristic.bp play-bayesian.bp uniform --games 1 --kills 30");
    assert!(
        gap(&played, "play-heuristic.bp").max(gap(&played, "play-bayesian.bp"))
            < gap(&played, "uniform")
    );
}

#[test]
fn bots_that_never_shoot_do_not_play_for_ever() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("bot.bp"), include_str!("../../models/bot.bp")).unwrap();
    let text = "program Calm extends \"bot.bp\" forms { P(S_next | S) = dirac(DetectDanger) }";
    fs::write(folder.path().join("calm.bp"), text).unwrap();
    assert_eq!(json(&folder, "tournament calm.bp calm.bp --games 1")["stalemates"], 1);
}

#[test]
fn a_trace_has_ten_rows_a_second_and_marks_its_jumps() {
    let folder = tempdir().unwrap();
    bot(&folder, "trace --seconds 300 --seed 1 -o trace.csv").unwrap();
    let text = fs::read_to_string(folder.path().join("trace.csv")).unwrap();
    assert!(text.starts_with("map,x,y,z,yaw,pitch,jump,weapon,firing,pickup,event\n"));
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 3000);
    for pair in rows.windows(2).filter(|pair| pair[1][10].is_empty()) {
        let moved = |axis: usize| {
            pair[1][axis].parse::<f64>().unwrap() - pair[0][axis].parse::<f64>().unwrap()
        };
        assert!(moved(1).hypot(moved(2)) < 31.0, "{pair:?}");
    }
    let count = |column: usize, cell| rows.iter().filter(|row| row[column] == cell).count();
    assert!(count(8, "1") > 0 && count(9, "rifle") > 10 && count(10, "death") > 0);
}

#[test]
fn the_imitator_gathers_as_its_teacher_does() {
    let folder = tempdir().unwrap();
    let played = json(&folder, "gather imitator bot+imitator bot --opponents 0 --games 2");
    let figure = |name, key| standing(&played, name)[key].as_f64().unwrap();
    let rate = |name| figure(name, "pickups_per_minute");
    assert!(rate("imitator") >= 0.9 * rate("gatherer") && rate("gatherer") > 0.0, "{played}");
    assert!(figure("imitator", "stuck") < 0.02, "{played}");
    assert!(rate("bot+imitator") > rate("bot"), "{played}");
}

#[test]
fn tables_make_a_fighter_of_the_imitator() {
    let folder = tempdir().unwrap();
    let play = || json(&folder, "tournament aggressive+imitator imitator --games 1 --kills 5");
    let played = play();
    assert!(gap(&played, "aggressive+imitator") < gap(&played, "imitator"));
    assert_eq!(played, play());
}

#[test]
fn the_client_plays_a_served_game_to_its_end() {
    let folder = tempdir().unwrap();
    let mut serve = command(folder.path(), "serve --port 0 --seconds 1");
    let mut server = serve.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let played = bot(&folder, &format!("gamebots {}", lines.next().unwrap()));
    assert_eq!(played.unwrap(), "kills 0, deaths 0\n");
    assert!(server.wait().unwrap().success());
}

#[test]
fn faults_are_explained() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("bad.bp"), "program Bad\nvariables { A : Nothing }").unwrap();
    let square = include_str!("../../imitation/tests/square-v1.json");
    fs::write(folder.path().join("square.json"), square).unwrap();
    for (arguments, status, cause) in [
        ("gather square.json", 1, "the map `square`, but this game is on `courtyard`"),
        ("doom bot+imitator", 1, "the map `courtyard`, but this game is on `cig-map02`"),
        ("gather bot+absent.json", 1, "cannot read `absent.json`"),
        ("gather baseline+imitator", 1, "`baseline` cannot be joined"),
        ("play bad.bp", 1, "bad.bp:2:17"),
        ("play absent.bp", 1, "absent.bp"),
        ("tournament bot agressive", 1, "there is no bot `agressive`"),
        ("tournament bot", 2, "2 values required"),
        ("recognise bad.bp", 1, "lacks the column `life`"),
        ("trace --seconds 1 -o absent/trace.csv", 1, "cannot write `absent/trace.csv`"),
        ("doom --python ./absent", 1, "--python"),
        ("gamebots no-port", 1, "HOST:PORT"),
    ] {
        let fault = bot(&folder, arguments).unwrap_err();
        assert!(fault.0 == status && fault.1.contains(cause), "{arguments}: {fault:?}");
    }
}
