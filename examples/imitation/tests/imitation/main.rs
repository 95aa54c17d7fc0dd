//! The imitator from the outside. Tests that need the demos are ignored by default.

#![expect(clippy::unwrap_used, reason = "a failure in a helper fails its test")]

mod commands;
mod demos;
mod dm2;
mod pilot;
mod playing;
mod traces;

use std::path::{Path, PathBuf};
use std::process::Command;

use bp_imitation::Recording;
use serde_json::Value;

const HEADER: &str = "map,x,y,z,yaw,pitch,jump,weapon,firing,pickup,event\n";

/// A path from the folder of this crate.
fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

struct Ran {
    status: i32,
    out: String,
    err: String,
}

/// Runs `imitation` in `folder`, with the words of `line` as arguments.
fn imitation(folder: &Path, line: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_imitation"));
    let output = command.current_dir(folder).args(line.split_whitespace()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

fn json(value: impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Recording {
    Recording::from_bytes("file", bytes.as_ref()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, because: &str) {
    let error = Recording::from_bytes("file", bytes.as_ref()).map(drop).unwrap_err().to_string();
    assert!(error.contains(because), "`{error}` does not say `{because}`");
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// A trace of `laps` around a square of 40 frames, with a gem at one corner and a key at the
/// opposite one. The player turns by 90° on leaving each corner, and jumps to reach the key.
fn laps(laps: usize) -> String {
    let row = |frame: usize| {
        let side = frame / 10 % 4;
        let along = frame % 10 * 100;
        let (x, y) = [(along, 0), (1000, along), (1000 - along, 1000), (0, 1000 - along)][side];
        let yaw = (frame + 39) / 10 % 4 * 90;
        let pickup = [("gem", 10), ("key", 30)].iter().find(|item| item.1 == frame % 40);
        let jump = u8::from(frame % 40 == 30);
        let pickup = pickup.map_or("", |item| item.0);
        format!("square,{x},{y},0,{yaw},0,{jump},sword,0,{pickup},\n")
    };
    HEADER.to_owned() + &(0..=40 * laps).map(row).collect::<String>()
}
