//! The binary: its manual, its files and its refusals.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::{HEADER, imitation, laps, own};

const SHIPPED: &str = "examples/imitation/traces/scripted.csv.gz";

/// A folder with `laps.csv`, and `model.json` learned from it.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("laps.csv"), laps(3)).unwrap();
    assert_eq!(imitation(folder.path(), "learn laps.csv -o model.json").status, 0);
    folder
}

#[track_caller]
fn assert_fails(folder: &TempDir, line: &str, status: i32, because: &str) {
    let ran = imitation(folder.path(), line);
    assert!(ran.err.contains(because), "`{}` does not say `{because}`", ran.err);
    assert_eq!((ran.status, &ran.out[..]), (status, ""));
}

#[test]
fn the_manual_shows_what_its_commands_print() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join(SHIPPED);
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    fs::copy(own("../..").join(SHIPPED), copy).unwrap();
    let manual = fs::read_to_string(own("../../docs/imitation.md")).unwrap();
    let examples: Vec<_> = manual.split("\n$ imitation ").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split("\n```").next().unwrap().split_once('\n').unwrap();
        let ran = imitation(folder.path(), line);
        assert_eq!((ran.err + &ran.out).trim_end(), shown, "{line}");
    }
}

#[test]
fn each_command_prints_json() {
    let folder = folder();
    let key = |line: &str, pointer| {
        let ran = imitation(folder.path(), &format!("{line} --format json"));
        serde_json::from_str::<Value>(&ran.out).unwrap().pointer(pointer).cloned().unwrap()
    };
    assert_eq!(key("inspect laps.csv", "/pickup_total"), 6);
    assert_eq!(key("inspect laps.csv --frame 11", "/spot_frames/0/pickups/0"), "gem");
    assert_eq!(key("learn laps.csv laps.csv --density 10% -o both.json", "/nodes"), 24);
    assert_eq!(key("run model.json --seconds 7", "/seconds"), 7.0);
    assert_eq!(key("inspect model.run.csv", "/frame_count"), 70);
    assert_eq!(key("evaluate laps.csv", "/densities/2/density"), 0.5);
    assert_eq!(
        key("evaluate laps.csv --held-out laps.csv", "/samples/0/held_out/player/goals_reached"),
        1.0
    );
}

#[test]
fn a_seed_decides_every_file() {
    let files = |seed: u8| {
        let folder = folder();
        imitation(
            folder.path(),
            &format!("learn laps.csv --density 0.1 --seed {seed} -o model.json"),
        );
        imitation(folder.path(), &format!("run model.json --seed {seed}"));
        ["json", "run.csv", "run.svg"]
            .map(|end| fs::read(folder.path().join(format!("model.{end}"))).unwrap())
    };
    assert!(files(1) == files(1) && files(1) != files(2));
}

#[test]
fn names_stay_text_in_the_picture() {
    let folder = folder();
    fs::write(
        folder.path().join("odd.csv"),
        laps(1).replace("square", "<b>&").replace("gem", "</g>"),
    )
    .unwrap();
    imitation(folder.path(), "learn odd.csv -o odd.json");
    imitation(folder.path(), "run odd.json --picture odd.svg");
    let picture = fs::read_to_string(folder.path().join("odd.svg")).unwrap();
    assert!(
        picture.contains("on &lt;b&gt;&amp;<") && picture.contains("<title>&lt;/g&gt;</title>")
    );
}

#[test]
fn what_cannot_be_learned_is_refused_and_no_file_is_lost() {
    let folder = folder();
    let model = fs::read(folder.path().join("model.json")).unwrap();
    fs::write(folder.path().join("other.csv"), laps(1).replace("square", "keep")).unwrap();
    fs::write(folder.path().join("idle.csv"), format!("{HEADER}m,0,0,0,0,0,0,,0,,\n")).unwrap();
    fs::write(folder.path().join("still.csv"), format!("{HEADER}m,0,0,0,0,0,0,,0,gem,\n")).unwrap();
    assert_fails(&folder, "learn laps.csv other.csv -o model.json", 1, "`other.csv` is on `keep`");
    assert_fails(&folder, "evaluate laps.csv --held-out other.csv", 1, "`other.csv` is on `keep`");
    assert_fails(&folder, "learn idle.csv -o model.json", 1, "takes none of the map's items");
    assert_fails(&folder, "learn still.csv -o model.json", 1, "never walks");
    assert_fails(&folder, "learn absent.csv -o model.json", 1, "cannot read `absent.csv`");
    assert_fails(&folder, "learn laps.csv -o ./laps.csv", 1, "would be lost");
    assert_fails(&folder, "run model.json --trace model.json", 1, "would be lost");
    assert_fails(&folder, "learn laps.csv --density 30 -o model.json", 2, "such as 0.3");
    assert_fails(&folder, "learn laps.csv --method rao -o model.json", 2, "recall or paper");
    assert_eq!(fs::read(folder.path().join("model.json")).unwrap(), model);
}

#[test]
fn a_file_that_is_no_sound_model_is_refused() {
    let folder = folder();
    let text = fs::read_to_string(folder.path().join("model.json")).unwrap();
    let refuse_with = |pointer, value: u32, because| {
        let mut model: Value = serde_json::from_str(&text).unwrap();
        *model.pointer_mut(pointer).unwrap() = value.into();
        fs::write(folder.path().join("changed.json"), model.to_string()).unwrap();
        assert_fails(&folder, "run changed.json", 1, because);
    };
    refuse_with("/version", 3, "has version 3");
    refuse_with("/back_off/crossings/0/to", 999, "its crossings are out of range");
    refuse_with("/strategy/graph/edges/0/0/to", 999, "its edges are out of range");
    refuse_with("/strategy/graph/edges/0/0/frames", 0, "its edges are out of range");
    refuse_with("/strategy/goals/0/item", 2, "its goals are out of range");
    fs::write(folder.path().join("turn.json"), text.replace("P(Turn |", "P(Tern |")).unwrap();
    assert_fails(&folder, "run turn.json", 1, "the model is damaged: in the model of turns");
    fs::write(folder.path().join("cut.json"), &text[..text.len() / 2]).unwrap();
    assert_fails(&folder, "run cut.json", 1, "the model is damaged");
    assert_fails(&folder, "run laps.csv", 1, "this is not a model");
}
