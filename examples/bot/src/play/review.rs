//! What a lesson did to the bot that it started from.

use bp_lang::{Diagnostic, Program};
use serde::Serialize;

use crate::teach::coverage::Gaps;

#[derive(Serialize)]
pub struct Review {
    /// The name of the bot that the pupil started from.
    pub from: String,
    pub rows: usize,
    pub gaps: Gaps,
    pub change: Finding,
    /// The expectations of that bot which the pupil does not meet.
    pub unmet: Vec<Finding>,
}

/// One line, and the whole text that `bp` would print.
#[derive(Serialize)]
pub struct Finding {
    pub summary: String,
    pub text: String,
}

impl Finding {
    /// What `bp diff` says of a pupil before and after its lesson.
    pub fn change(before: &Program, after: &Program) -> anyhow::Result<Self> {
        let difference = before.diff(after, Some("decide"))?;
        let summaries = difference.questions().iter().map(|question| {
            format!("Another best behaviour in {} of {} cases", question.changed, question.cases)
        });
        Ok(Self { summary: summaries.collect(), text: difference.to_string() })
    }

    /// What `bp check` says of the expectations of `bot`.
    pub fn unmet(bot: &Program) -> Vec<Self> {
        bot.check_expectations().iter().map(Self::from).collect()
    }

    /// The same, with the tables of `pupil` in place of the bot's own.
    pub fn unmet_by(pupil: &Program, bot: &Program) -> Vec<Self> {
        match pupil.table_set().and_then(|set| bot.check_expectations_on(&set)) {
            Ok(unmet) => unmet.iter().map(Self::from).collect(),
            Err(unfit) => {
                let summary =
                    "Expectations are not checked, since the pupil has other terms".into();
                vec![Self { summary, text: unfit.to_string() }]
            }
        }
    }
}

impl From<&Diagnostic> for Finding {
    fn from(diagnostic: &Diagnostic) -> Self {
        Self { summary: diagnostic.message().into(), text: diagnostic.to_string() }
    }
}
