//! Why a bot decides as it does, as `bp ask --why` says it.

use bp_lang::{Program, Query};
use serde::Serialize;

use crate::model::Senses;
use crate::senses::to_pairs;

pub struct Reasons {
    query: Query<'static>,
    /// The senses that `why` is for. They last for many frames, and each answer needs a plan.
    senses: Option<Senses>,
    /// `None` if the tables rule out those senses.
    pub why: Option<Why>,
}

#[derive(Serialize)]
pub struct Why {
    /// The likeliest behaviour.
    best: String,
    /// What each sensor did to its odds, the strongest first.
    effects: Vec<Effect>,
}

#[derive(Serialize)]
struct Effect {
    variable: String,
    /// Such as `× 2.50`.
    verdict: String,
    /// The probability of the likeliest behaviour without this sensor, if that can be measured.
    without: Option<f64>,
}

impl Reasons {
    pub fn new(program: &Program) -> anyhow::Result<Self> {
        Ok(Self { query: program.query("decide")?, senses: None, why: None })
    }

    pub fn update(&mut self, senses: Senses) {
        if self.senses.replace(senses) != Some(senses) {
            self.why = self.ask(senses).ok();
        }
    }

    fn ask(&mut self, senses: Senses) -> Result<Why, bp_lang::Error> {
        for (name, value) in to_pairs(senses) {
            if self.query.known().iter().any(|known| known.0.name() == name) {
                self.query.set(name, value)?;
            }
        }
        let why = self.query.why()?;
        let best = why.answer.best().index();
        let effects = why.effects.iter().map(|effect| Effect {
            variable: effect.variable.clone(),
            verdict: effect.verdict(),
            without: effect.p_without.as_ref().ok().map(|without| without[best]),
        });
        let best = self.query.searched()[0].values().label(best).into();
        Ok(Why { best, effects: effects.collect() })
    }
}
