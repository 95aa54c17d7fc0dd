//! A personality is any program that extends `bot.bp`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use bp_lang::{Input, Plan, Program, Watcher};
use bp_runtime::Distribution;

use crate::model::{self, Senses, State};
use crate::{models, senses};

#[derive(Clone)]
pub struct Personality {
    /// What it was made from, which can say why it decides as it does.
    pub program: Arc<Program>,
    decider: Decider,
}

#[derive(Clone)]
enum Decider {
    /// Tables for the code that the macro generated from `bot.bp`.
    Tables(model::Tables),
    /// A plan that was compiled at run time, for a program that changes the terms or the question.
    Plan(Plan),
}

impl Personality {
    /// The distribution of the next behaviour, unless the tables rule out these senses.
    pub fn decide(&self, senses: Senses) -> Option<Distribution<State, 6>> {
        match &self.decider {
            Decider::Tables(tables) => model::decide_with(tables, senses).ok(),
            Decider::Plan(plan) => {
                let mut known = senses::to_pairs(senses).to_vec();
                known.retain(|(name, _)| plan.known().iter().any(|it| it.0.name() == *name));
                let answer = plan.ask(&known).ok()?;
                Distribution::from_weights(answer.probabilities().try_into().ok()?).ok()
            }
        }
    }

    /// Checks that the bot can ask `program`, and uses the generated code for it where possible.
    pub fn from_program(program: &Program) -> anyhow::Result<Self> {
        let bot = models::load("bot.bp")?;
        for variable in bot.variables() {
            ensure!(
                program.variables().any(|own| own == variable),
                "it lacks the variable `{}` of the `bot.bp` that the bot was built with\n\
                 help: a personality starts with `program Name extends \"bot.bp\"`; \
                 after changing the variables of `bot.bp`, build the bot again",
                variable.name()
            );
        }
        let plan = program.compile("decide")?;
        let usual = bot.compile("decide")?;
        ensure!(
            plan.searched() == usual.searched() && !plan.is_filter(),
            "its question `decide` is {plan}\nhelp: the bot needs one of the form P(S_next | …)"
        );
        for (variable, input) in plan.known() {
            let sensed = usual.known().iter().any(|known| known.0 == *variable);
            ensure!(
                matches!(input, Input::OptionalValue | Input::UnusedWeights)
                    || (sensed && *input == Input::Value),
                "its question `decide` needs something of `{}` that the bot does not sense\n\
                 help: leave the variable out of the question, and it is summed out",
                variable.name().escape_debug()
            );
        }
        let set = program.table_set().ok().filter(|_| plan.known() == usual.known());
        let mut tables = model::Tables::new();
        let fits = set.is_some_and(|set| tables.load(&set).is_ok());
        let decider = if fits { Decider::Tables(tables) } else { Decider::Plan(plan) };
        Ok(Self { program: Arc::new(program.clone()), decider })
    }
}

/// A personality's file, which is watched for changes together with the files that it names.
pub struct Source {
    pub path: PathBuf,
    files: Watcher,
}

impl Source {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), files: Watcher::new() }
    }

    pub fn load(&mut self) -> anyhow::Result<Personality> {
        self.files = Watcher::new();
        let program = Program::load_with(&self.path, &self.files)?;
        program.warnings().iter().for_each(|warning| crate::report::say!("{warning}\n"));
        Personality::from_program(&program)
            .with_context(|| format!("`{}` is not a personality", self.path.display()))
    }

    pub fn has_changed(&self) -> bool {
        self.files.has_changed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teach::recording::tests::frame;

    fn extending(base: &str, text: &str) -> anyhow::Result<Personality> {
        let text = format!("program Mine extends \"{base}\"\n{text}");
        let loader = |path: &Path| Ok(models::text(path).unwrap_or(&text).into());
        Personality::from_program(&Program::load_with("mine.bp", &loader)?)
    }

    #[test]
    fn a_personality_may_add_a_hidden_variable() {
        let moody = "variables { Angry : bool }
            decomposition { P(Angry) P(S_next | Angry) }
            forms {
                P(Angry) = table { true: 0.25, false: x }
                P(S_next | Angry) = dirac(if Angry then Attack else Flee)
            }";
        let next = extending("uniform.bp", moody).unwrap().decide(frame().senses).unwrap();
        assert!((next.p(State::Attack) - 0.25).abs() + (next.p(State::Flee) - 0.75).abs() < 1e-12);
    }

    #[test]
    fn a_personality_may_ask_another_question() {
        // In `bot.bp`, Attack and Explore each follow Explore with (1 − 4e-5) / 2.
        let blind = extending("bot.bp", "questions { decide = P(S_next | S) }").unwrap();
        assert!((blind.decide(frame().senses).unwrap().p(State::Attack) - 0.49998).abs() < 1e-12);
    }

    #[test]
    fn tables_that_rule_out_the_senses_give_no_decision() {
        let deaf = extending("bot.bp", "forms { P(HN | S_next) = dirac(true) }").unwrap();
        assert!(deaf.decide(frame().senses).is_none());
    }

    #[test]
    fn what_the_bot_cannot_ask_is_refused() {
        let fault = |base, text| extending(base, text).err().unwrap().to_string();
        assert!(fault("recognise.bp", "").contains("lacks the variable `H`"));
        assert!(fault("bot.bp", "questions { decide = P(H | S) }").contains("P(S_next | …)"));
        let sensor =
            "variables { Dark : bool } decomposition { P(Dark) } forms { P(Dark) = uniform }
            questions { decide = P(S_next | S Dark) }";
        assert!(fault("bot.bp", sensor).contains("`Dark`"));
    }

    #[test]
    fn a_change_to_any_of_its_files_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let save = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
        save("mine.bp", "program Mine extends \"bot.bp\"");
        let mut source = Source::new(&folder.path().join("mine.bp"));
        assert!(source.load().is_err() && !source.has_changed());
        save("bot.bp", models::text("bot.bp").unwrap());
        assert!(source.has_changed());
        assert!(matches!(source.load().unwrap().decider, Decider::Tables(_)));
        assert!(!source.has_changed());
    }
}
