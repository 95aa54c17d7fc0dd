//! Learning in a model with `real` variables. A learned real keeps sums where a table keeps counts.

mod expect;
mod merge;
mod rows;
mod start;

pub(super) use self::rows::RealRows;
use super::bells::FittedBell;
use super::spell_counts::SpeltCounts;
use super::{Example, Learner};
use crate::base::diagnostic::codes::NO_DATA;
use crate::base::diagnostic::{Diagnostic, words};
use crate::emit::export::bp::{value, vars};
use crate::model::real::{RealForm, Regression, Sums};
use crate::model::{Form, Model, TermId};
use crate::syntax::spell;

/// A term that gives a real, and is learned. Each list has the sums of each of its lines.
#[derive(Clone)]
pub(super) struct RealTarget {
    pub term: TermId,
    /// As the program has it.
    regression: Regression,
    /// Those that the program had, with those that were merged in.
    earlier: Vec<Sums>,
    /// Those of this run.
    pub counted: Vec<Sums>,
    /// Whether the incomplete rows bear on it.
    pub inferred: bool,
    /// What EM expects of those rows now, and what it expected when it fitted the current lines.
    expected: Vec<Sums>,
    fitted_to: Vec<Sums>,
}

impl RealTarget {
    pub fn all_of(model: &Model) -> Vec<Self> {
        let target = |term| {
            let regression = model.term(term).form.regression()?.clone();
            let earlier = regression.learning.as_ref()?.sums.clone();
            let none = vec![Sums::of_nothing(regression.reals.len() + 1); earlier.len()];
            Some(Self {
                term,
                regression,
                earlier,
                counted: none.clone(),
                inferred: false,
                expected: none.clone(),
                fitted_to: none,
            })
        };
        model.term_ids().filter_map(target).collect()
    }

    /// Drops the sums that the program came with.
    pub fn forget_sums(&mut self) {
        self.earlier.fill(Sums::of_nothing(self.regression.reals.len() + 1));
    }

    /// Counts `example`, if it gives all the variables.
    pub fn count(&mut self, model: &Model, example: &Example<'_>) {
        let Regression { discrete, reals, .. } = &self.regression;
        let row = discrete
            .iter()
            .try_fold(0, |at, &var| Some(at * model.size(var) + example.values[var.index()]?));
        let columns = reals
            .iter()
            .chain(&model.term(self.term).left)
            .map(|var| example.values[var.index()].map(|_| example.reals[var.index()]));
        if let Some((row, columns)) =
            row.zip(columns.collect::<Option<smallvec::SmallVec<[f64; 8]>>>())
        {
            self.counted[row].add(example.weight.to_f64(), &columns, |_, _| 0.0);
        }
    }

    fn totals(&self) -> Vec<Sums> {
        let mut totals = self.earlier.clone();
        for more in [&self.counted, &self.fitted_to] {
            totals.iter_mut().zip(more).for_each(|(total, more)| total.merge(more, 1.0));
        }
        totals
    }

    fn fit(&self, model: &Model) -> Result<Regression, Diagnostic> {
        self.regression.fitted(model, model.term(self.term), self.totals())
    }
}

impl Learner {
    /// Gives each learned real the lines for all its sums.
    pub fn fit_reals(&mut self) -> Result<(), Diagnostic> {
        for target in &self.real_targets {
            self.model.term_mut(target.term).form =
                Form::real(RealForm::Regression(target.fit(&self.model)?));
        }
        Ok(())
    }

    /// The same, after taking in what EM expects now.
    pub(super) fn refit_reals(&mut self) -> Result<(), Diagnostic> {
        self.real_targets
            .iter_mut()
            .for_each(|target| target.fitted_to.clone_from(&target.expected));
        self.fit_reals().map_err(|error| error.with_help("EM has left this value of a hidden variable too few rows; give that variable fewer values, or try another `--seed`"))
    }

    /// The current form of each learned real.
    fn regressions(&self) -> impl Iterator<Item = (&RealTarget, &Regression)> {
        self.real_targets
            .iter()
            .filter_map(|target| Some((target, self.model.term(target.term).form.regression()?)))
    }

    pub(super) fn spelt_sums(&self) -> impl Iterator<Item = SpeltCounts> {
        let model = &self.model;
        self.regressions().map(move |(target, regression)| {
            let headings = regression.headings(model, model.term(target.term));
            let names = Vec::from_iter(headings.iter().map(|it| spell(&it.0))).join(" ");
            let mut cells =
                format!("{{\n{} \\ sums | {names}\n", vars(model, &regression.discrete));
            for (row, sums) in target.totals().iter().enumerate() {
                let labels = regression
                    .discrete
                    .iter()
                    .zip(regression.indices(model, row))
                    .map(|(&var, index)| value(model, var, index));
                let number = |columns: &[usize]| match *columns {
                    [] => sums.rows,
                    [a] => sums.means[a],
                    // Taking rows away can leave a sum of squares a rounding below zero.
                    [a, b, ..] => {
                        if a == b {
                            sums.product(a, b).max(0.0)
                        } else {
                            sums.product(a, b)
                        }
                    }
                };
                let numbers = headings.iter().map(|it| {
                    format!("{:?}", number(&it.1) + 0.0).trim_end_matches(".0").to_owned()
                });
                cells += &format!(
                    "{} | {}\n",
                    Vec::from_iter(labels).join(" "),
                    Vec::from_iter(numbers).join(" ")
                );
            }
            SpeltCounts { term: target.term, cells: cells + "}", has_prior: false }
        })
    }

    pub(super) fn real_bells(&self) -> Vec<FittedBell> {
        let model = &self.model;
        let mut bells = Vec::new();
        for (target, regression) in self.regressions() {
            for (row, (line, _)) in regression
                .lines
                .iter()
                .zip(target.totals())
                .enumerate()
                .filter(|it| it.1.1.rows > 0.0)
            {
                let slopes = line
                    .mean
                    .slopes
                    .iter()
                    .map(|&(var, slope)| (model.variable(var).name.clone(), slope))
                    .collect();
                let term = model.term_name(model.term(target.term));
                bells.push(FittedBell {
                    term,
                    given: self.spell_line(regression, row),
                    mean: line.mean.constant,
                    slopes,
                    sd: line.sd,
                });
            }
        }
        bells
    }

    /// A warning for each learned real that has a line without rows.
    pub(super) fn unseen_lines(&self) -> impl Iterator<Item = Diagnostic> {
        self.regressions().filter_map(|(target, regression)| {
            let totals = target.totals();
            let empty = Vec::from_iter((0..totals.len()).filter(|&row| totals[row].rows == 0.0));
            let which = match empty.len() {
                0 => return None,
                all if all == totals.len() => String::new(),
                _ => format!(
                    " for {}",
                    words::or(
                        empty.iter().map(|&row| words::code(self.spell_line(regression, row)))
                    )
                ),
            };
            let message = format!(
                "`{}` has no data{which}",
                self.model.term_name(self.model.term(target.term))
            );
            Some(
                Diagnostic::warning(NO_DATA, message)
                    .with_help("without data a learned mean is 0, and a learned sd is 1"),
            )
        })
    }

    /// `Mode=Walk Wet=true`
    fn spell_line(&self, regression: &Regression, row: usize) -> String {
        let values = regression
            .discrete
            .iter()
            .map(|&var| self.model.variable(var))
            .zip(regression.indices(&self.model, row));
        Vec::from_iter(values.map(|(variable, index)| {
            format!("{}={}", variable.name, variable.ty.values.label(index))
        }))
        .join(" ")
    }
}
