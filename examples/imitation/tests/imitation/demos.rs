//! Real demos, against what other readers found in them.

use std::path::PathBuf;

use bp_imitation::{Model, Recording, Settings, evaluate};
use serde_json::Value;

use crate::{json, number, own};

const DEMOS: [&str; 8] = [
    "koldduel1-duel",
    "q2dm1-tiny",
    "q2dm1-tour-a",
    "q2dm1-tour-b",
    "q2dm1-tour-c",
    "q2dm1-tour-d",
    "q2dm1-tour-e",
    "q2dm1-vs-bots",
];
/// The keys of an `expected.json` that are not about the demo's contents, or are checked apart.
const OTHER_KEYS: [&str; 8] = [
    "file",
    "source",
    "sha256_uncompressed",
    "bytes_uncompressed",
    "produced_by",
    "cross_checks",
    "spot_frames",
    "server_match_report",
];

fn shared(file: String) -> PathBuf {
    let folder = std::env::var_os("BP_SHARED").map_or_else(|| own("../../../shared"), Into::into);
    let path = folder.join("quake2/demos").join(file);
    assert!(path.exists(), "{} is missing; set BP_SHARED", path.display());
    path
}

fn demo(name: &str) -> Recording {
    Recording::load(shared(format!("{name}.dm2.gz"))).unwrap()
}

fn expected(name: &str) -> Value {
    let file = std::fs::read(shared(format!("{name}.expected.json"))).unwrap();
    serde_json::from_slice(&file).unwrap()
}

#[test]
#[ignore = "needs the demos"]
fn pickups_of_the_maps_items_are_those_that_the_server_counted() {
    let report = &expected(DEMOS[0])["server_match_report"];
    let demo = demo(DEMOS[0]);
    let [first, last] = ["first_frame", "last_frame"].map(|key| report[key].as_i64().unwrap());
    let frames: Vec<Value> =
        (first..=last).map(|number| json(demo.frame(number).unwrap())).collect();
    for (item, counted) in report["server_pickups"].as_object().unwrap() {
        let count = |key: &str| {
            let names = frames.iter().flat_map(|frame| frame[key].as_array().unwrap());
            names.filter(|&name| name == item).count()
        };
        assert_eq!(*counted, count("pickups") - count("dropped_pickups"), "{item}");
    }
}

#[test]
#[ignore = "needs the demos"]
fn each_demo_has_its_expected_counts_and_spot_frames() {
    for name in DEMOS {
        let expected = expected(name);
        let demo = demo(name);
        assert_eq!(demo.warnings().count(), 0);
        let mut summary = json(demo.summary());
        // The other readers count only muzzle flashes, and a hand grenade makes none.
        let [first, last] = ["first_frame", "last_frame"].map(|key| summary[key].as_i64().unwrap());
        let frames = (first..=last).filter_map(|number| demo.frame(number).ok()).map(json);
        let throws = frames.filter(|it| it["weapon"] == "Grenades" && it["firing"] == true).count();
        println!("{name}: {throws} throws");
        summary["firing_frames"] = (number(&summary["firing_frames"]) as usize - throws).into();
        for (key, value) in expected.as_object().unwrap() {
            assert!(OTHER_KEYS.contains(&&key[..]) || summary[key] == *value, "{name}: {key}");
        }
        for spot in expected["spot_frames"].as_array().unwrap() {
            let found = json(demo.frame(spot["frame"].as_i64().unwrap()).unwrap());
            for (key, value) in spot.as_object().unwrap() {
                let is_angle = key == "yaw" || key == "pitch";
                let is_near = is_angle && (number(value) - number(&found[key])).abs() <= 5.01e-5;
                assert!(is_near || found[key] == *value, "{name}: {key} of {spot} is {found}");
            }
        }
    }
}

#[test]
#[ignore = "needs the demos"]
fn the_agent_beats_its_baselines_on_a_real_demo() {
    let evaluation = json(evaluate(&[demo("q2dm1-tour-e")], &[], &[0.2, 0.5], 0, drop).unwrap());
    let [coarse, fine] = [0, 1].map(|at| &evaluation["densities"][at]);
    assert!(number(&coarse["position_mae"]) < 21.32 && number(&fine["position_mae"]) < 17.76);
    for error in ["position_mae", "yaw_rmse", "pitch_rmse"] {
        assert!(number(&fine[error]) < number(&coarse[error]), "{error}");
    }
    for scores in [coarse, fine] {
        for baseline in ["prior", "never_turning"] {
            assert!(
                number(&scores["yaw_rmse"]) < number(&scores["baselines"][baseline]["yaw_rmse"])
            );
        }
        for figure in ["goals_reached", "pickups_per_minute"] {
            assert!(number(&scores["agent"][figure]) > number(&scores["random_walk"][figure]));
        }
    }
}

#[test]
#[ignore = "needs the demos"]
fn backing_off_carries_over_to_another_demo() {
    let evaluation = evaluate(&[demo("q2dm1-tour-d")], &[demo("q2dm1-tour-e")], &[0.2], 0, drop);
    let scores = &json(evaluation.unwrap())["densities"][0]["held_out"];
    for baseline in ["paper", "never_turning"] {
        assert!(number(&scores["yaw_rmse"]) < number(&scores["baselines"][baseline]["yaw_rmse"]));
    }
}

#[test]
#[ignore = "needs the demos"]
fn demos_of_one_map_share_their_items() {
    let settings = Settings { density: 0.1, action_density: 0.1, seed: 0 };
    let demos = [demo("q2dm1-tour-d"), demo("q2dm1-tour-e"), demo("q2dm1-tiny")];
    let outline = json(Model::learn(&demos, settings, |_, _| {}).unwrap().outline());
    assert_eq!(outline["frames"], 2808 + 2117 + 23);
    // The map has 83 items, and the demos have 119 pickups.
    assert_eq!(json(demos[0].summary())["map_items"], 83);
    assert!((53.0..=83.0).contains(&number(&outline["items"])), "{outline}");
}
