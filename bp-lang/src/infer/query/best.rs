//! The most probable joint value, without the joint table.
//!
//! A plan with maxima in place of sums gives the greatest weight, and a descent through its tables the
//! values that have it. Sparse code has no tables to descend through, so there the backward pass gives
//! *max-marginals*: for each value of each variable, the weight of the best joint value that has it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use bp_runtime::compiler::{Descent, Destination, NoBest, first_best};
use bp_runtime::number::Wide;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::evidence::AskedCase;
use super::marginals::by_variable;
use super::monitor::Job;
use super::{JointValue, Query, frontier, log10, run};
use crate::base::diagnostic::Error;
use crate::compile::plan::Goal;
use crate::compile::simplify::{Expression, Groups, Preserve};
use crate::model::Var;

/// The most probable values of the searched variables, after the free ones are summed out. It
/// displays as `A=yes B=no`, and serialises as `bp ask --best --format json` prints it.
#[derive(Clone, Debug)]
pub struct Best<'a> {
    value: JointValue<'a>,
    p: Wide,
}

impl<'a> Best<'a> {
    pub(crate) fn new(value: JointValue<'a>, p: Wide) -> Self {
        Self { value, p }
    }
    /// A value whose probability has the natural logarithm `log`.
    pub(crate) fn of_log(value: JointValue<'a>, log: f64) -> Self {
        Self::new(value, crate::model::normal::from_log(log).wide())
    }

    /// See [`JointValue::numbers`].
    #[doc(hidden)]
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.value.numbers()
    }

    /// The value of the searched real called `variable`.
    pub fn real(&self, variable: &str) -> Option<f64> {
        self.value.real(variable)
    }

    /// Adds the values under `key`, and then their probability.
    pub(super) fn add_entries<M: SerializeMap>(
        &self,
        key: &str,
        map: &mut M,
    ) -> Result<(), M::Error> {
        map.serialize_entry(key, &self.value)?;
        map.serialize_entry("p", &self.p())?;
        // A long explanation can be less likely than 1e-308, and then only its logarithm is left.
        if !self.p().is_normal() {
            map.serialize_entry("log10_p", &self.log10_p())?;
        }
        Ok(())
    }

    /// The value of the searched variable called `variable`.
    pub fn value(&self, variable: &str) -> Option<Cow<'a, str>> {
        self.value.value(variable)
    }

    /// The name and value of each searched variable.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, Cow<'a, str>)> {
        self.value.iter()
    }

    /// Their joint probability given the evidence, which is zero if it is below the range of `f64`.
    pub fn p(&self) -> f64 {
        self.p.to_f64().min(1.0)
    }

    /// The decimal logarithm of that probability, however small it is.
    pub fn log10_p(&self) -> f64 {
        log10(self.p).min(0.0)
    }
}

impl fmt::Display for Best<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl Serialize for Best<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut best = serializer.serialize_map(None)?;
        self.add_entries("best", &mut best)?;
        best.end()
    }
}

/// The index of the best value of some searched variables, and the weight of the best joint value.
type Settled = (BTreeMap<Var, usize>, Wide);

impl Query<'_> {
    pub(super) fn planned_best(&self) -> Result<Best<'_>, Error> {
        if self.has_reals {
            return self.best_with_reals();
        }
        if let Some((indices, p)) = self.best_by_monitor() {
            let indices = indices.into_iter().map(|index| index as usize);
            return Ok(Best::new(JointValue::new(&self.searched, indices), p));
        }
        let case = self.case()?;
        let (indices, p) = self.best_of(&case)?;
        self.check_the_rest(&case)?;
        Ok(Best::new(JointValue::new(&self.searched, indices.into_iter()), p))
    }

    /// The best value and its probability, by the plans for any evidence. `None` if they do not serve
    /// this case, or if it is impossible.
    fn best_by_monitor(&self) -> Option<(Vec<u32>, Wide)> {
        let monitor = self.monitor_plan(Job::Best).filter(|it| it.operations <= it.planning)?;
        let descent = monitor.descent.as_ref()?;
        let (indices, most) = monitor.run(self, |runner| runner.best(descent)).ok()?;
        let total = self.monitor_plan(Job::Total)?.run(self, |runner| Some(runner.answer()?.1))?;
        Some((indices, most / total))
    }

    /// The index of the best value of each of the question's searched variables, and their joint
    /// probability given all that `asked` observes.
    pub(super) fn best_of(&self, asked: &AskedCase) -> Result<(Vec<usize>, Wide), Error> {
        let (values, p) = self.best_values(asked)?;
        Ok((self.question.searched.iter().map(|var| values[var]).collect(), p))
    }

    /// Like [`best_of`](Self::best_of), for each variable that `asked` searches or observes.
    pub(super) fn best_values(
        &self,
        asked: &AskedCase,
    ) -> Result<(BTreeMap<Var, usize>, Wide), Error> {
        let mut case = asked.clone();
        let narrowed = self.narrow(&case, Preserve::Answer)?;
        let (mut settled, most) =
            self.settle(&narrowed.expression)?.ok_or_else(|| self.conflict(asked))?;
        let (_, total) = run(self.plan(&narrowed.expression, Goal::Total)?)
            .ok_or_else(|| self.conflict(asked))?;
        settled.iter_mut().for_each(|(&var, index)| *index = narrowed.declared(var, *index));
        case.fix(&settled);
        while !case.searched.is_empty() {
            let rest = self.settle(&self.simplify(&case, Preserve::Answer)?)?;
            case.fix(&rest.ok_or_else(|| self.conflict(asked))?.0);
        }
        Ok((case.values().collect(), most / total))
    }

    /// Settles at least one searched variable, and as a rule all. `None` if the case is impossible.
    fn settle(&self, expression: &Expression) -> Result<Option<Settled>, Error> {
        if !expression.is_sparse() {
            let found = match frontier::search(expression, &self.options) {
                Some((_, most)) if most.is_zero() => Err(NoBest::Impossible),
                Some(found) => Ok(found),
                None => self.descend(expression)?,
            };
            match found {
                Ok((indices, most)) => {
                    let indices = indices.into_iter().map(|index| index as usize);
                    return Ok(Some((
                        expression.searched.iter().copied().zip(indices).collect(),
                        most,
                    )));
                }
                Err(NoBest::Impossible) => return Ok(None),
                Err(NoBest::TooManyTies) => {}
            }
        }
        let found = run(self.plan(expression, Goal::MaxMarginals)?);
        Ok(found.map(|(answer, most)| (settled_by_max_marginals(expression, &answer), most)))
    }

    /// Each searched variable gets an observation that sees nothing, for the descent to end at.
    fn descend(&self, expression: &Expression) -> Result<Result<(Vec<u32>, Wide), NoBest>, Error> {
        let mut observed = expression.clone();
        expression.searched.iter().for_each(|&var| observed.observe_optionally(var));
        let mut runner = self.plan(&observed, Goal::Best)?;
        for (slot, &var) in runner.given.slots.iter_mut().zip(&expression.searched) {
            *slot = expression.size(var) as u32;
        }
        let destinations: Vec<Destination> =
            (0..expression.searched.len() as u32).map(Destination::Slot).collect();
        let descent =
            runner.engine().dense().and_then(|dense| Descent::new(&dense.code(), &destinations));
        Ok(runner.best(&descent.expect("a plan for the best value is dense, and keeps its tables")))
    }
}

/// The first of the highest probabilities.
pub(super) fn position_of_best(p: &[f64]) -> usize {
    let most = p.iter().copied().fold(0.0, f64::max);
    first_best(&Vec::from_iter(p.iter().map(|p| p / most))).0
}

/// The values that `answer` settles: each that stands out, and the first of the first tie in each
/// group of variables that factors join.
fn settled_by_max_marginals(expression: &Expression, answer: &[f64]) -> BTreeMap<Var, usize> {
    let mut settled = BTreeMap::new();
    let mut tied = Vec::new();
    for (var, reached) in by_variable(expression, answer) {
        match first_best(reached) {
            (only, false) => drop(settled.insert(var, only)),
            (first, true) => tied.push((var, first)),
        }
    }
    let mut groups = Groups::new(expression.axes.len() + expression.factors.len());
    for (index, factor) in expression.factors.iter().enumerate() {
        let open = factor.vars().filter(|var| !settled.contains_key(var));
        open.for_each(|var| groups.join(var.index(), expression.axes.len() + index));
    }
    let mut broken = BTreeSet::new();
    settled.extend(tied.into_iter().filter(|(var, _)| broken.insert(groups.find(var.index()))));
    settled
}
