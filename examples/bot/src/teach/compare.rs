//! How well each recogniser finds the true behaviours of the scripted teachers.

use std::fmt;
use std::time::{Duration, Instant};

use bp_runtime::Value;
use clap::ValueEnum;
use serde::Serialize;

use super::Recogniser;
use super::scripted::{Demonstration, MINUTES};
use crate::model::State;
use crate::players::teacher::{Style, Teacher};
use crate::report::write_table;

#[derive(Serialize)]
pub struct Comparison {
    states: [&'static str; State::COUNT],
    recognisers: Vec<Confusion>,
}

#[derive(Serialize)]
struct Confusion {
    name: &'static str,
    accuracy: f64,
    /// Frames, by true behaviour and then by recognised behaviour.
    frames: [[u32; State::COUNT]; State::COUNT],
}

/// Each teacher makes `recordings` recordings, with consecutive seeds.
pub fn compare(recordings: u32, first_seed: u64) -> anyhow::Result<Comparison> {
    let mut tallies = Recogniser::ALL.map(|_| ([[0; State::COUNT]; State::COUNT], Duration::ZERO));
    for &style in Style::value_variants() {
        for seed in (0..recordings).map(|index| first_seed.wrapping_add(index.into())) {
            let shown = Demonstration::record(Teacher::playing(style), MINUTES, seed)?;
            for (recogniser, (frames, slowest)) in Recogniser::ALL.into_iter().zip(&mut tallies) {
                let start = Instant::now();
                let labels = recogniser.label(&shown.frames)?;
                *slowest = start.elapsed().max(*slowest);
                for (truth, label) in shown.truth.iter().zip(labels) {
                    frames[truth.index()][label.index()] += 1;
                }
            }
        }
    }
    let confusion = |(recogniser, (frames, slowest)): (Recogniser, ([[u32; 6]; 6], Duration))| {
        let name = recogniser.name();
        crate::report::say!(
            "{name}: {MINUTES} minutes of play took at most {slowest:.1?} to label"
        );
        let right: u32 = (0..State::COUNT).map(|state| frames[state][state]).sum();
        let all: u32 = frames.as_flattened().iter().sum();
        Confusion { name, accuracy: f64::from(right) / f64::from(all), frames }
    };
    let recognisers = Recogniser::ALL.into_iter().zip(tallies).map(confusion).collect();
    Ok(Comparison { states: State::ALL.map(State::label), recognisers })
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Confusion { name, accuracy, frames }) in self.recognisers.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(f, "{gap}{name}: {:.1}% of the frames are right", 100.0 * accuracy)?;
            let headings = ["true \\ found, %"].iter().chain(&self.states).chain(&["frames"]);
            let mut rows = vec![headings.map(|heading| heading.to_string()).collect()];
            for (state, row) in self.states.iter().zip(frames) {
                let all: u32 = row.iter().sum();
                let shares = row.map(|count| 100.0 * f64::from(count) / f64::from(all.max(1)));
                let shares = shares.map(|share| format!("{share:.1}"));
                rows.push([&[state.to_string()], &shares[..], &[all.to_string()]].concat());
            }
            write_table(f, &rows)?;
        }
        Ok(())
    }
}
