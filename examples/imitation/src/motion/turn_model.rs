//! The back-off model of turns: it teaches `turn.bp`, and asks it.
//!
//! The numbers of a term with reals are part of a program's structure, and cannot be swapped into
//! generated code. So this program is taught and asked at run time, and stored as its text.

use std::io;
use std::path::Path;

use bp_lang::{Data, Lesson, Program, Query};

use super::course::Course;
use crate::error::{Error, Result};
use crate::geometry::{Angles, wrapped};

const FILE: &str = "turn.bp";
const UNTAUGHT: &str = include_str!("../../models/turn.bp");
const COLUMNS: [&str; 6] = ["Bend", "Curve", "Nearby", "Bearing", "Previous", "Turn"];

/// What is known before a turn.
#[derive(Clone, Copy)]
pub struct Cues {
    pub course: Course,
    pub nearby: Angles,
    pub view: Option<View>,
    pub recalled: Option<Angles>,
    pub is_familiar: bool,
}

/// Where a body looks, and how it has just turned.
#[derive(Clone, Copy)]
pub struct View {
    pub angles: Angles,
    pub previous_turn: Angles,
}

/// One turn of the player's, with what was known before it.
pub struct Example {
    pub course: Course,
    pub nearby: Angles,
    pub view: View,
    pub turn: Angles,
}

/// The question `turn`, for yaw and for pitch. Asking changes it, so each agent has a clone.
#[derive(Clone)]
pub struct TurnModel([Query<'static>; 2]);

/// The text of `turn.bp` with what `examples` teach it, for yaw and for pitch.
pub fn teach(examples: &[Example]) -> Result<[String; 2]> {
    let program = load(UNTAUGHT)?;
    let taught = |axis: usize| {
        let rows = examples.iter().map(move |Example { course, nearby, view, turn }| {
            let bearing = course.bearing(axis, view.angles);
            let previous = view.previous_turn[axis];
            [course.bend(axis), course.curve(axis), nearby[axis], bearing, previous, turn[axis]]
        });
        let rows = rows.chain(prior_rows()).map(|row| row.map(|number| number.to_string()));
        let learned = Lesson::new().data(Data::rows("turns", COLUMNS, rows)).teach(&program);
        learned.and_then(|learned| learned.text(FILE, &only(UNTAUGHT))).map_err(fault)
    };
    Ok([taught(0)?, taught(1)?])
}

/// Rows in which one column is ±1 and the others are zero. They pull each slope a little toward
/// zero, so that a player who never turns, or only runs straight, can be learned too.
fn prior_rows() -> impl Iterator<Item = [f64; COLUMNS.len()]> {
    let row = |column, sign| std::array::from_fn(|at| if at == column { sign } else { 0.0 });
    (0..COLUMNS.len()).flat_map(move |column| [row(column, 1.0), row(column, -1.0)])
}

impl TurnModel {
    /// Loads the texts that [`teach`] gave.
    pub fn load([yaw, pitch]: &[String; 2]) -> Result<Self> {
        let query = |text| load(text)?.query("turn").map_err(fault);
        Ok(Self([query(yaw)?, query(pitch)?]))
    }

    /// The mean turn. A draw would be as far again from the player's, and would make the view shake.
    pub fn turn(&mut self, cues: &Cues) -> Result<Angles> {
        Ok([self.mean(0, cues)?, self.mean(1, cues)?])
    }

    fn mean(&mut self, axis: usize, cues: &Cues) -> Result<f64> {
        let Cues { course, nearby, view, recalled, is_familiar } = cues;
        let query = &mut self.0[axis];
        query.clear();
        query.set("Familiar", if *is_familiar { "true" } else { "false" }).map_err(fault)?;
        for (variable, number) in [
            ("Bend", Some(course.bend(axis))),
            ("Curve", Some(course.curve(axis))),
            ("Nearby", Some(nearby[axis])),
            ("Bearing", view.map(|view| course.bearing(axis, view.angles))),
            ("Previous", view.map(|view| view.previous_turn[axis])),
            ("Recalled", recalled.map(|turn| turn[axis])),
        ] {
            number.map_or(Ok(()), |number| query.set_number(variable, number)).map_err(fault)?;
        }
        let turn = query.mixture().map_err(fault)?.real("Turn");
        turn.map(|turn| wrapped(turn.mean)).ok_or_else(|| fault("`turn` does not search `Turn`"))
    }
}

fn load(text: &str) -> Result<Program> {
    Program::load_with(FILE, &only(text)).map_err(fault)
}

/// A loader of just this program, so that a model's file cannot name other files.
fn only(text: &str) -> impl Fn(&Path) -> io::Result<Vec<u8>> {
    move |path| if path == FILE { Ok(text.into()) } else { Err(io::ErrorKind::NotFound.into()) }
}

fn fault(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(format!("in the model of turns, {}", cause.lines().next().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A route that runs straight along +x.
    fn straight() -> Course {
        Course::new(&[], [0.0; 3], &[[500.0, 0.0, 0.0]])
    }

    fn looking(yaw: f64) -> View {
        View { angles: [yaw, 0.0], previous_turn: [0.0; 2] }
    }

    #[test]
    fn the_shared_line_is_a_prior_and_recall_is_evidence() {
        // The player turns by half of the bearing. The prior adds 12 rows, and 2 to each square.
        let example = |yaw: f64| {
            let turn = [-yaw / 2.0, 0.0];
            Example { course: straight(), nearby: [0.0; 2], view: looking(yaw), turn }
        };
        let texts = teach(&[-40.0, 40.0, -40.0, 40.0].map(example)).unwrap();
        let mut model = TurnModel::load(&texts).unwrap();
        let mut check = |view, recalled: Option<f64>, is_familiar, expected: f64| {
            let recalled = recalled.map(|yaw| [yaw, 0.0]);
            let cues = Cues { course: straight(), nearby: [0.0; 2], view, recalled, is_familiar };
            let [yaw, pitch] = model.turn(&cues).unwrap();
            assert!((yaw - expected).abs() < 1e-9 && pitch.abs() < 1e-9, "{yaw} is not {expected}");
        };
        check(Some(looking(-30.0)), None, false, 30.0 * 3200.0 / 6402.0);
        check(None, None, false, 0.0);
        let variance = 1602.0 / 16.0;
        check(None, Some(10.0), false, 10.0 * variance / (variance + 400.0));
        check(None, Some(10.0), true, 10.0 * variance / (variance + 1e-4));
    }
}
