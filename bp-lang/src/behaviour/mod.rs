//! What the tables of a model mean for all the cases of its questions.
//!
//! `prove` decides an expectation, and `report` words the verdict. `diff` compares two models, and
//! `tune` changes one until its expectations are met.
//!
//! May use: `base`, `syntax`, `model`, `load`, `compile`, `infer`, `emit`.

mod answers;
mod claim;
mod diff;
mod gradient;
mod patterns;
mod prove;
mod report;
mod space;
mod tune;

pub(crate) use self::diff::diff;
pub use self::diff::{Difference, QuestionDifference};
pub(crate) use self::report::TableOrigin;
pub use self::tune::Tuned;
pub(crate) use self::tune::tune;
use crate::base::Options;
use crate::base::diagnostic::Diagnostic;
use crate::model::Model;

/// A diagnostic for each expectation of `model` that is not proved, or has no case.
pub(crate) fn check(model: &Model, origin: TableOrigin<'_>, options: &Options) -> Vec<Diagnostic> {
    let mut prover = prove::Prover::new(model, options);
    let mut found: Vec<Diagnostic> = Vec::new();
    for expectation in &model.expectations {
        let reporter = report::Reporter { model, expectation, origin, options };
        let diagnostic =
            prover.prove(expectation).map_or_else(Some, |proof| reporter.diagnostic(&proof));
        found
            .extend(diagnostic.filter(|it| {
                !model.allows(it) && !found.iter().any(|earlier| earlier.repeats(it))
            }));
    }
    found
}
