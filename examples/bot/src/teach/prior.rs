//! The program that a pupil starts from: a bot's tables, as a prior that examples then outweigh.

use std::path::Path;

use bp_lang::Program;
use bp_runtime::Value;

use crate::model::State;
use crate::models;

/// How many examples each distribution of a prior is worth: two seconds of a behaviour.
pub const WEIGHT: usize = 20;

/// The text of a program that has the tables of `bot`, and learns each of them further.
///
/// The numbers are copied, so that a later edit to `bot` does not change what was taught. They are
/// found by asking, which sums out any variable that `bot` has added.
pub fn text(bot: &Program, name: &str) -> anyhow::Result<String> {
    let mut forms = form(bot, "S_next", "S")?;
    for sensor in models::load("bot.bp")?.variables() {
        if !["S", "S_next"].contains(&sensor.name()) {
            forms += &form(bot, sensor.name(), "S_next")?;
        }
    }
    let text = format!(
        "/// A bot that starts from the tables of `{name}`, and learns from a player.\n\
         program Pupil extends \"bot.bp\"\n\n\
         /// How many examples each row of those tables is worth.\n\
         const prior_weight = {WEIGHT}\n\n\
         forms {{\n{forms}}}\n"
    );
    let tidied = bp_lang::tidy(Path::new("prior.bp"), &|_: &Path| Ok(text.clone().into()))?;
    Ok(tidied.map_or(Ok(text), String::from_utf8)?)
}

/// The definition of P(`variable` | `behaviour`).
fn form(bot: &Program, variable: &str, behaviour: &str) -> anyhow::Result<String> {
    let term = format!("P({variable} | {behaviour})");
    let plan = bot.compile(&term)?;
    let labels: Vec<_> = plan.searched()[0].values().labels().collect();
    let mut grid = format!("{behaviour} \\ {variable} | {}\n", labels.join(" "));
    for state in State::all() {
        let answer = plan.ask(&[(behaviour, state.label())])?;
        let cells = answer.probabilities().iter().map(|&p| spell(p));
        grid += &format!("{state} | {}\n", cells.collect::<Vec<_>>().join(" "));
    }
    Ok(format!("{term} = learned(weight = prior_weight) from table {{\n{grid}}}\n"))
}

/// Twelve digits give back the number that the bot's author wrote, without the noise of rounding.
fn spell(p: f64) -> String {
    format!("{:?}", format!("{p:.11e}").parse().unwrap_or(p))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{H, Senses};
    use crate::teach::lesson::{Example, Pupil};
    use crate::teach::recording::tests::frame;

    fn pupil_of(bot: &Program) -> Pupil {
        Pupil::starting_from("prior.bp".as_ref(), text(bot, "it").unwrap().as_bytes()).unwrap()
    }

    fn assert_near(pupil: &Pupil, question: &str, expected: &[f64]) {
        let plan = pupil.personality().unwrap().program.compile(question).unwrap();
        let found = plan.ask(&[]).unwrap().probabilities().to_vec();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11), "{found:?}");
    }

    #[test]
    fn examples_are_added_to_twenty_of_the_bots_own() {
        let mut pupil = pupil_of(&models::load("cautious.bp").unwrap());
        let senses = Senses { h: H::High, ..frame().senses };
        pupil.observe(&[Example { senses, next: State::Flee }; 5]).unwrap();
        // The bot has 0.7, 0.2 and 0.1 for Flee, and the lesson says nothing of Attack.
        assert_near(&pupil, "P(H | S_next=Flee)", &[14.0 / 25.0, 4.0 / 25.0, 7.0 / 25.0]);
        assert_near(&pupil, "P(H | S_next=Attack)", &[0.001, 0.1, 0.899]);
        let from_explore = [0.2, 0.2, 0.2, 19.0, 5.2, 0.2].map(|count| count / 25.0);
        assert_near(&pupil, "P(S_next | S=Explore)", &from_explore);
    }

    #[test]
    fn a_hidden_variable_is_summed_out_and_a_zero_can_be_outweighed() {
        let moody = "program Moody extends \"bot.bp\"
            variables { Angry : bool }
            decomposition { P(Angry) P(S_next | Angry) }
            forms {
                P(Angry) = table { true: 0.25, false: x }
                P(S_next | Angry) = dirac(if Angry then Attack else Flee)
            }";
        let loader = |path: &Path| Ok(models::text(path).unwrap_or(moody).into());
        let mut pupil = pupil_of(&Program::load_with("moody.bp", &loader).unwrap());
        pupil.observe(&[Example { senses: frame().senses, next: State::Explore }; 20]).unwrap();
        assert_near(&pupil, "P(S_next | S=Explore)", &[0.125, 0.0, 0.0, 0.5, 0.375, 0.0]);
    }
}
