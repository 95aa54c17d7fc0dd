//! What agents do on maps that are small enough to work out by hand.

use bp_imitation::{Method, Model, Recording, Settings, evaluate_by};

use crate::{HEADER, json, laps, number, own, read};

/// Learns a model with a node for each position, and a primitive for each action.
pub fn learn_by(method: Method, traces: &[String]) -> Model {
    let recordings: Vec<Recording> = traces.iter().map(read).collect();
    let settings = Settings { density: 1.0, action_density: 1.0, seed: 0 };
    Model::learn_by(method, &recordings, settings, |_, _| {}).unwrap()
}

fn learn(traces: &[String]) -> Model {
    learn_by(Method::Paper, traces)
}

/// A trace through these places, with the last two cells of each row.
pub fn walk(places: &[(i32, i32, &str)]) -> String {
    let row = |(x, y, rest): &(i32, i32, &str)| format!("m,{x},{y},0,0,0,0,,0,{rest}\n");
    HEADER.to_owned() + &places.iter().map(row).collect::<String>()
}

fn run(model: &Model, frames: usize) -> Recording {
    model.run(Some(frames), 0).unwrap().recording
}

/// Lists `NUMBER VALUE` for each frame of `run`, counted from 1, whose value at `key` is not
/// `nothing`.
fn events(run: &Recording, frames: i64, key: &str, nothing: &str) -> Vec<String> {
    let event =
        |number| format!("{number} {}", json(run.frame(number).unwrap())[key]).replace('"', "");
    (1..=frames).map(event).filter(|event| !event.ends_with(nothing)).collect()
}

#[test]
fn a_player_without_whims_is_copied_exactly() {
    assert_eq!(run(&learn(&[laps(3)]), 121).to_trace(), read(laps(3)).to_trace());
}

#[test]
fn a_model_of_version_1_still_plays() {
    let model = Model::load(own("tests/square-v1.json")).unwrap();
    assert_eq!(run(&model, 81).to_trace(), read(laps(2)).to_trace());
}

#[test]
fn a_model_of_version_2_still_plays() {
    let model = Model::load(own("tests/square-v2.json")).unwrap();
    assert_laps(&run(&model, 81));
}

#[test]
fn recall_copies_a_player_without_whims_too() {
    assert_laps(&run(&learn_by(Method::Recall, &[laps(3)]), 81));
}

/// Checks that `run` is two laps, with each yaw right to a hundredth of a degree.
#[track_caller]
fn assert_laps(run: &Recording) {
    let laps = read(laps(2));
    for time in 1..=81 {
        let [mut found, mut shown] = [run, &laps].map(|it| json(it.frame(time).unwrap()));
        let [yaw, shown_yaw] = [&mut found, &mut shown].map(|frame| number(&frame["yaw"].take()));
        assert!(
            ((yaw - shown_yaw + 180.0).rem_euclid(360.0) - 180.0).abs() < 0.01,
            "{time}: {yaw}"
        );
        for key in ["origin", "pickups", "jump", "weapon"] {
            assert_eq!(found.get(key).unwrap(), &shown[key], "{key} in frame {time}");
        }
    }
}

#[test]
fn backing_off_turns_back_where_the_player_never_did() {
    // The player came past the gem before it was there, in a recording of its own.
    let corridor = |gem, key| walk(&[(0, 0, ","), (100, 0, gem), (200, 0, ","), (300, 0, key)]);
    let start_late = walk(&[(200, 0, ","), (300, 0, "key,")]);
    let traces = [start_late, corridor("gem,", ",")];
    let arrivals = |method| events(&run(&learn_by(method, &traces), 4), 4, "arrival", "walked");
    let backing_off = run(&learn_by(Method::BackOff, &traces), 4);
    assert_eq!(events(&backing_off, 4, "pickups", "[]"), ["2 [key]", "4 [gem]"]);
    assert_eq!((arrivals(Method::BackOff).len(), arrivals(Method::Paper).len()), (0, 1));
}

#[test]
fn a_player_who_never_turns_is_learned() {
    let model = learn_by(Method::BackOff, &[walk(&[(0, 0, ","), (0, 100, "gem,")])]);
    assert_eq!(events(&run(&model, 20), 20, "yaw", " 0.0"), [""; 0]);
}

#[test]
fn the_errors_of_an_exact_copy_are_zero() {
    let evaluation =
        json(evaluate_by(Method::Paper, &[read(laps(10))], &[], &[1.0], 0, drop).unwrap());
    let learned = &evaluation["densities"][0];
    for scores in [learned, &learned["held_out"]] {
        for error in ["position_mae", "position_mape", "yaw_rmse", "pitch_rmse"] {
            assert_eq!(scores[error], 0.0, "{error}");
        }
        assert_eq!(scores["agent"]["goals_reached"], 1.0);
        // One frame in ten turns by 90°, which is 28.5° as a root mean square.
        assert!((number(&scores["baselines"]["never_turning"]["yaw_rmse"]) - 28.5).abs() < 1.0);
    }
    assert_eq!(learned["agent"]["pickups_per_minute"], learned["player"]["pickups_per_minute"]);
}

#[test]
fn the_agent_turns_to_another_goal_while_an_item_is_gone() {
    // The gem is one step east of the start, and the key three steps west.
    let gem = (100, 0, "gem,");
    let key = (-300, 0, "key,");
    let [start, west, far_west] = [0, -100, -200].map(|x| (x, 0, ","));
    let model = learn(&[
        walk(&[start, gem, start]),
        walk(&[start, west, far_west, key, far_west, west, start]),
    ]);
    let pickups = events(&run(&model, 310), 310, "pickups", "[]");
    // The values sum to 1 + 0.5904 in the east, and to 0.72 + 0.86 in the west.
    assert_eq!(pickups[..2], ["2 [gem]", "6 [key]"]);
    // Each is back after 300 frames, and until then there is nothing to take.
    assert!(
        pickups[2..].iter().all(|pickup| pickup.starts_with("30")) && pickups.len() > 2,
        "{pickups:?}"
    );
}

#[test]
fn the_inventory_decides_between_goals() {
    // From the fork, the player goes east with the map and west with the compass, equally far.
    let journey = |first, x, last| {
        walk(&[(0, 0, ","), (0, 100, first), (0, 200, ","), (x, 200, last), (x, 300, ",")])
    };
    let mut both = [journey("map,", 100, "gem,"), journey("compass,", -100, "key,")];
    both[1] = both[1].replace("m,0,100", "m,500,100").replace("m,0,0", "m,500,0");
    assert_eq!(events(&run(&learn(&both), 4), 4, "pickups", "[]"), ["2 [map]", "4 [gem]"]);
    both.reverse();
    assert_eq!(events(&run(&learn(&both), 4), 4, "pickups", "[]"), ["2 [compass]", "4 [key]"]);
}

#[test]
fn the_agent_gets_out_of_a_pit_as_the_player_did() {
    let pit = [(100, 0, "gem,"), (200, 0, ","), (100, 0, ",")];
    let after = [(0, 900, ",death"), (100, 900, "key,"), (0, 900, ",")];
    let run = run(&learn(&[walk(&[&[(0, 0, ",")][..], &pit, &after].concat())]), 4);
    assert_eq!(events(&run, 4, "arrival", "walked"), ["3 teleport"]);
    assert_eq!(events(&run, 4, "pickups", "[]"), ["2 [gem]", "4 [key]"]);
}
