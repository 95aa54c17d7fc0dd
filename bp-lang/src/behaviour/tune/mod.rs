//! Finds a small change to a program that meets its expectations.
//!
//! A few failing cases become constraints, and `fit` turns the `knobs` as little as meets them. A proof
//! then either succeeds or gives more such cases. Last the numbers are rounded and put in the `text`, which
//! is loaded and proved again.

mod fit;
mod knobs;
mod text;

use std::path::Path;
use std::sync::Arc;

use self::fit::{Constraint, Fitter};
use self::knobs::Knobs;
use super::answers::first_case;
use super::diff::{Difference, diff};
use super::gradient::has_slopes;
use super::prove::{Failure, Proof, Prover};
use super::report::{Reporter, TableOrigin};
use crate::base::Options;
use crate::base::diagnostic::codes::CANNOT_TUNE;
use crate::base::diagnostic::{Diagnostic, Error, Severity, words};
use crate::base::source::Loader;
use crate::compile::phases::Loaded;
use crate::emit::revise::load_text;
use crate::model::{Form, Model, Table, Weight};

/// How often the constraints are fitted and the result is proved.
const ROUNDS: usize = 60;
/// How many failing cases of one expectation a round adds.
const CASES_A_ROUND: usize = 12;
/// The margins that are asked for, in turn, until one leaves room for rounding.
const MARGINS: [f64; 4] = [1e-4, 1e-2, 5e-2, 0.25];

/// A program whose expectations are met.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// Its text.
    pub text: String,
    /// How it differs from the program that was tuned.
    pub difference: Difference,
}

/// See [`Program::tune`](crate::Program::tune).
pub(crate) fn tune(
    program: &Loaded,
    only: &[&str],
    destination: &Path,
    loader: &dyn Loader,
    options: &Options,
) -> Result<Tuned, Error> {
    let model = &*program.model;
    if model.expectations.is_empty() {
        let message = format!("`{}` expects nothing", program.source.path.display());
        return Err(Diagnostic::error(CANNOT_TUNE, message)
            .with_help(
                "say in an `expect` section what its answers should be; a base's are not inherited",
            )
            .into());
    }
    let program = &with_tunable_expectations(program, options)?;
    let model = &*program.model;
    let knobs = Knobs::new(program, only, loader)?;
    let mut tuner = Tuner {
        model,
        options,
        fitter: Fitter::new(model, &knobs, options)?,
        knobs: &knobs,
        constraints: Vec::new(),
    };
    let all: Vec<usize> = (0..model.expectations.len()).collect();
    let accept = |turns: &[f64], digits: usize| -> Result<Option<Tuned>, Error> {
        let Some(text) = text::write(program, &knobs, turns, digits, destination)? else {
            return Ok(None);
        };
        let Ok(tuned) = load_text(destination, &text, loader, &program.constants) else {
            return Ok(None);
        };
        if super::check(&tuned.model, TableOrigin::Swapped, options)
            .iter()
            .any(|found| found.severity() == Severity::Error)
        {
            return Ok(None);
        }
        Ok(Some(Tuned { difference: diff([model, &tuned.model], None, options)?, text }))
    };
    let mut solutions = Vec::new();
    for margin in MARGINS {
        let Some(turns) = tuner.solve(&all, margin, true)? else { break };
        if let Some(tuned) = accept(&turns, 2).transpose().or_else(|| accept(&turns, 3).transpose())
        {
            return tuned;
        }
        solutions.push(turns);
    }
    // The expectations leave so little room that it takes more digits.
    let mut attempts = [4, 6, 9]
        .into_iter()
        .flat_map(|digits| solutions.iter().rev().map(move |turns| (turns, digits)));
    match attempts.find_map(|(turns, digits)| accept(turns, digits).transpose()) {
        Some(tuned) => tuned,
        None => Err(tuner.conflict(all)?.into()),
    }
}

/// `program` without the expectations that depend on a best option. Those must be met already, and a
/// change is accepted only if they still are.
fn with_tunable_expectations(program: &Loaded, options: &Options) -> Result<Loaded, Error> {
    let mut model = Model::clone(&program.model);
    let others = Vec::from_iter(
        model.expectations.extract_if(.., |it| !has_slopes(&program.model, &it.question)),
    );
    let mut prover = Prover::new(&program.model, options);
    for expectation in &others {
        if !matches!(prover.prove(expectation)?, Proof::Holds | Proof::Unreached) {
            return Err(Diagnostic::error(
                CANNOT_TUNE,
                format!("`{}` depends on a best option, which is not tuned", expectation.name),
            )
            .at(&expectation.span, "not met")
            .with_help("change the utilities by hand; `bp check` shows a case that fails")
            .into());
        }
    }
    Ok(Loaded { model: model.into(), ..program.clone() })
}

struct Tuner<'a> {
    model: &'a Model,
    options: &'a Options,
    knobs: &'a Knobs<'a>,
    fitter: Fitter<'a>,
    /// The cases that have been seen to fail.
    constraints: Vec<Constraint>,
}

impl Tuner<'_> {
    /// How far to turn each knob so that the `wanted` expectations are met, if a way is found. If it
    /// `is_thrifty`, few are turned.
    fn solve(
        &mut self,
        wanted: &[usize],
        margin: f64,
        is_thrifty: bool,
    ) -> Result<Option<Vec<f64>>, Error> {
        let mut turns = vec![0.0; self.knobs.len()];
        for _ in 0..ROUNDS {
            let mut constraints: Vec<&mut Constraint> =
                self.constraints.iter_mut().filter(|it| wanted.contains(&it.expectation)).collect();
            if !self.fitter.fit(&mut constraints, &mut turns, margin, is_thrifty)? {
                return Ok(None);
            }
            let before = self.constraints.len();
            if self.prove(wanted, &turns)? {
                return Ok(Some(turns));
            } else if self.constraints.len() == before {
                break;
            }
        }
        Ok(None)
    }

    /// Whether the `wanted` expectations hold after these `turns`. Cases that fail become constraints.
    fn prove(&mut self, wanted: &[usize], turns: &[f64]) -> Result<bool, Error> {
        let Some(setting) = self.knobs.setting(turns) else { return Ok(false) };
        let mut model = self.model.clone();
        for (&id, table) in self.knobs.terms.iter().zip(self.knobs.tables(&setting)) {
            let weights: Arc<[Weight]> = table.into_iter().map(Weight::new).collect();
            model.term_mut(id).form =
                Form::Table(Table { vars: self.model.term(id).family(), weights });
        }
        let mut prover = Prover::new(&model, self.options);
        let mut holds = true;
        for &number in wanted {
            let expectation = &model.expectations[number];
            match prover.prove(expectation)? {
                Proof::Holds | Proof::Unreached => {}
                Proof::Fails(failure) => {
                    holds = false;
                    self.constrain(number, *failure);
                }
                undecided @ Proof::Undecided => {
                    let reporter = Reporter {
                        model: &model,
                        expectation,
                        origin: TableOrigin::Swapped,
                        options: self.options,
                    };
                    return Err(Error::new(Vec::from_iter(reporter.diagnostic(&undecided))));
                }
            }
        }
        Ok(holds)
    }

    /// Adds the worst case of `failure`, and others from all along its list, since neighbours there are alike.
    fn constrain(&mut self, expectation: usize, Failure { worst, tally, .. }: Failure) {
        let others = tally.iter().flat_map(|tally| {
            tally.failing.iter().step_by(tally.failing.len().div_ceil(CASES_A_ROUND)).map(
                |&number| {
                    let mut case =
                        first_case(self.model, &self.model.expectations[expectation].question);
                    tally.space.assign(number as usize, &mut case);
                    case
                },
            )
        });
        let question = &self.model.expectations[expectation].question;
        for case in others.chain([worst]) {
            let is_same = |it: &Constraint| {
                it.expectation == expectation
                    && question.given().all(|var| it.case[var.index()] == case[var.index()])
            };
            if !self.constraints.iter().any(is_same) {
                self.constraints.push(Constraint { expectation, case });
            }
        }
    }

    /// The error that names expectations of which no way was found to meet all, and none can be left out.
    fn conflict(&mut self, mut conflicting: Vec<usize>) -> Result<Diagnostic, Error> {
        for number in conflicting.clone() {
            let others: Vec<usize> =
                conflicting.iter().copied().filter(|&other| other != number).collect();
            if !others.is_empty() && self.solve(&others, MARGINS[0], false)?.is_none() {
                conflicting = others;
            }
        }
        let expectations = || conflicting.iter().map(|&number| &self.model.expectations[number]);
        let names = words::and(expectations().map(|it| words::code(&it.name)));
        let (message, label) = match conflicting.len() {
            1 => (format!("no change was found that meets {names}"), "not even alone"),
            _ => (format!("no change was found that meets {names} together"), "in conflict"),
        };
        let error = expectations()
            .fold(Diagnostic::error(CANNOT_TUNE, message), |error, it| error.at(&it.span, label));
        Ok(error.with_help(format!(
            "ask for less, or let it change more: it had {} to work with\n\
             it keeps each 0 and each `x`, and changes a constant only if `--only` names it",
            words::count(self.knobs.len(), "number")
        )))
    }
}
