//! What a lesson has not yet covered. There the pupil may do what its teacher never would.

use std::collections::HashMap;

use bp_lang::Program;
use serde::Serialize;

use super::lesson::Example;
use super::prior;

/// The values that have fewer rows than the prior is worth.
#[derive(Debug, Serialize)]
pub struct Gaps {
    /// The behaviours that the teacher has hardly shown.
    pub behaviours: Vec<String>,
    /// The values of sensors that the teacher has hardly met, such as `H=Low`.
    pub situations: Vec<String>,
}

impl Gaps {
    /// `pupil` gives the variables and their values.
    pub fn of(lesson: &[Example], pupil: &Program) -> Self {
        let mut rows = HashMap::new();
        for pair in lesson.iter().flat_map(|example| example.to_pairs()) {
            *rows.entry(pair).or_insert(0) += 1;
        }
        let mut gaps = Self { behaviours: Vec::new(), situations: Vec::new() };
        for variable in pupil.variables() {
            let name = variable.name();
            let is_rare = |label: &str| rows.get(&(name, label)).is_none_or(|&n| n < prior::WEIGHT);
            let rare = variable.values().labels().filter(|label| is_rare(label));
            match name {
                "S" => {}
                "S_next" => gaps.behaviours.extend(rare.map(String::from)),
                _ => gaps.situations.extend(rare.map(|label| format!("{name}={label}"))),
            }
        }
        gaps
    }
}

#[test]
fn a_value_is_covered_from_its_twentieth_row() {
    use crate::model::{H, Ne, Senses, State, Weapon};

    let (s, w, ow) = (State::Explore, Weapon::Weak, Weapon::None);
    let calm = Senses { s, h: H::High, w, ow, hn: false, ne: Ne::None, pw: false, ph: false };
    let hurt = Senses { h: H::Low, hn: true, ..calm };
    let mut lesson = vec![Example { senses: calm, next: State::Attack }; 19];
    lesson.extend([Example { senses: hurt, next: State::Flee }; 20]);
    let gaps = Gaps::of(&lesson, &crate::models::load("pupil.bp").unwrap());
    assert_eq!(gaps.behaviours.join(" "), "Attack SearchWeapon SearchHealth Explore DetectDanger");
    assert_eq!(
        gaps.situations.join(" "),
        "H=Medium H=High W=None W=Strong OW=Weak OW=Strong HN=false NE=One NE=TwoOrMore PW=true PH=true"
    );
}
