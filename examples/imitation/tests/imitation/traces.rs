//! The reader and the writer of CSV traces.

use serde_json::json;

use crate::{HEADER, assert_refused, gzipped, json, laps, read};

const ROWS: &str = "\
yard,0.50,0.00,0.00,-170.00,5.00,0,sword,0,,
yard,30.00,0.00,0.00,175.25,5.00,1,sword,1,gem + key,
yard,900.00,0.00,0.00,0.00,0.00,0,,0,,death
yard,10.00,0.00,0.00,0.00,0.00,0,\"'=bow, long\",0,,teleport
";

#[test]
fn a_trace_is_read_and_written_again() {
    let trace = HEADER.to_owned() + ROWS;
    let recording = read(&trace);
    assert_eq!(recording.to_trace(), trace);
    let summary = json(recording.summary());
    let counts = ["frame_count", "deaths", "teleports", "jump_frames", "firing_frames"];
    assert_eq!(counts.map(|key| &summary[key]), [4, 1, 1, 1, 1]);
    assert_eq!(summary["pickups_by_item"], json!({"gem": 1, "key": 1}));
    let frames = [2, 3, 4].map(|number| json(recording.frame(number).unwrap()));
    assert_eq!(
        [&frames[0]["inventory"]["gem"], &frames[1]["inventory"]["gem"]],
        [&json!(1), &json!(null)]
    );
    assert_eq!(frames[2]["weapon"], "=bow, long");
}

#[test]
fn a_trace_from_a_spreadsheet_reads_like_a_clean_one() {
    let saved = "\u{feff}My game;;;\r\n\r\n\
        Time;Event;Map;X;Y;Z;Yaw;Pitch;Jump;Weapon;Firing;Pickup\r\n\
        0;;yard;0,5;0;0;190;5;FALSE;sword;;\r\n\
        ;;;;;;;;;;;\r\n\
        0,1;;;30;0;0;175,25;5;TRUE;sword;1,0;gem + key\r\n";
    let clean: String = ROWS.split_inclusive('\n').take(2).collect();
    assert_eq!(read(saved).to_trace(), HEADER.to_owned() + &clean);
    assert_eq!(read(gzipped(saved.as_bytes())).to_trace(), HEADER.to_owned() + &clean);
}

#[test]
fn an_item_is_where_it_was_taken_and_returns_as_soon_as_it_was_seen_to() {
    let recording = read(laps(3));
    assert_eq!(json(recording.summary())["map_items"], 2);
    let gone = json!([{"name": "gem", "place": [1000.0, 0.0, 0.0], "back_in_seconds": 3.0}]);
    assert_eq!(json(recording.frame(21).unwrap())["items_believed_gone"], gone);
}

#[test]
fn a_row_that_was_cut_off_is_left_out() {
    let recording = read(format!("{HEADER}{ROWS}yard,12"));
    assert_eq!(json(recording.summary())["frame_count"], 4);
    assert!(recording.warnings().any(|warning| warning.contains("line 6 was cut off")));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_column() {
    let refuse = |row: &str, because| assert_refused(format!("{HEADER}{ROWS}{row}\n"), because);
    refuse("yard,NaN,0,0,0,0,0,,0,,", "line 6: `x` is `NaN`");
    refuse("yard,0,,0,0,0,0,,0,,", "line 6: `y` is blank");
    refuse("yard,0,0,1e300,0,0,0,,0,,", "line 6: `z` is `1e300`");
    refuse("yard,0,0,0,0,0,2,,0,,", "line 6: `jump` is `2`");
    refuse("yard,0,0,0,0,0,0,,0,,\u{1b}[2J", "line 6: `event` is `\u{fffd}[2J`");
    refuse("yard,0,0,0,0,0,0,,0,gem\0,", "line 6: `pickup` is `gem\u{fffd}`");
    refuse("yard,0,0", "line 6: the row has 3 cells, but the header has 11");
    refuse("keep,0,0,0,0,0,0,,0,,", "line 6: the map changes from `yard` to `keep`");
    assert_refused("map,x,y,z,yaw,jump,weapon,firing,pickup\n", "lacks `pitch`, `event`");
    assert_refused(HEADER, "no rows");
    assert_refused("Dear diary", "neither a Quake II demo nor a trace");
    assert_refused("", "empty");
}
