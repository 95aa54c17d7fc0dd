//! What to look at next: how much each unseen variable would tell about the searched ones.
//!
//! One plan gives every marginal for a given outcome, and runs once for each outcome that is possible.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use bp_runtime::Answer;
use serde::Serialize;

use super::Query;
use super::evidence::AskedCase;
use super::marginals::by_variable;
use crate::base::diagnostic::Error;
use crate::compile::plan::{self, Goal, Usage};
use crate::compile::simplify::{self, Preserve};
use crate::compile::{lint_graph, phases, policy};
use crate::model::{Form, How, Known, Model, Question, Term, Var};

/// A gain is a difference of entropies, so a smaller one is rounding.
const LEAST_GAIN: f64 = 1e-13;

/// An answer, and what each unseen variable would add to it. It serialises as
/// `bp ask --next --format json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Next<A> {
    /// The answer with the evidence so far.
    #[serde(flatten)]
    pub answer: A,
    /// The largest gain comes first.
    #[serde(rename = "next")]
    pub candidates: Vec<Candidate>,
}

/// A variable that is neither known nor searched.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Its name.
    pub variable: String,
    /// Its mutual information with the searched variables, given the evidence, in bits. For a `choose`,
    /// the rise in expected utility.
    pub gain: f64,
}

impl<A> Next<A> {
    pub(super) fn new(answer: A, model: &Model, gains: impl Iterator<Item = (Var, f64)>) -> Self {
        let candidate =
            |(var, gain)| Candidate { variable: model.variable(var).name.clone(), gain };
        let mut candidates = Vec::from_iter(gains.map(candidate));
        // Rounded, so that equal gains stay in declared order.
        let largest = candidates.iter().map(|it| it.gain).fold(f64::MIN_POSITIVE, f64::max);
        candidates.sort_by_key(|it| std::cmp::Reverse((it.gain / largest * 1e10).round() as u64));
        Self { answer, candidates }
    }
}

impl Query<'_> {
    /// The answer, and what it would be worth to see each variable that is neither known nor searched.
    /// One that depends on an `unknown` term, or on an `input` without weights, is left out.
    pub fn next_to_see(&self) -> Result<Next<Answer<'_>>, Error> {
        self.require_discrete()?;
        let case = self.case()?;
        let answer = self.distribution()?;
        let gains = self.with_policies()?.gains(&case, answer.probabilities())?;
        Ok(Next::new(answer, &self.model, gains.into_iter()))
    }

    /// A candidate may depend on a policy that the answer does not.
    fn with_policies(&self) -> Result<Cow<'_, Self>, Error> {
        let is_undecided = |term: &Term| term.is_decision && matches!(term.form, Form::Unknown);
        if self.of_all || self.is_filter() || !self.model.terms.iter().any(is_undecided) {
            return Ok(Cow::Borrowed(self));
        }
        let following = policy::followed(&self.whole, &self.options)?;
        let model = following.with_interventions(self.question.interventions(&self.whole)).into();
        Ok(Cow::Owned(Self { model, compiled: Default::default(), ..self.clone() }))
    }

    /// The entropy of each candidate, less its mean entropy given an outcome. Those have the probabilities `p`.
    fn gains(&self, case: &AskedCase, p: &[f64]) -> Result<BTreeMap<Var, f64>, Error> {
        let model = &*self.model;
        let mut question = case.question(model, &self.question);
        question.searched = self.candidates(case, &question, |_| true);
        if question.searched.is_empty() {
            return Ok(BTreeMap::new());
        }
        // Soft evidence on a searched variable is in `p` already.
        question.known.retain(|known| !case.searched.contains(&known.var));
        let given = |&var: &Var| Known::new(var, How::Given, question.span.clone());
        question.known.extend(Vec::from_iter(case.searched.iter().map(given)));
        let expression = self.simplify_as(&question, case, Preserve::Evidence)?;
        let possible = || p.iter().enumerate().filter(|(_, p)| **p > 0.0);
        let options =
            self.options.clone().work_limit(self.options.work_limit / possible().count() as u64);
        let mut runner = plan::runner(&expression, Goal::Marginals, Usage::Once, &options)
            .map_err(|refusal| phases::refused(&refusal, &self.question))?;
        let mut mixtures: BTreeMap<Var, (Vec<f64>, f64)> = BTreeMap::new();
        for (mut outcome, &share) in possible() {
            for (slot, &var) in runner.given.slots.iter_mut().zip(&case.searched).rev() {
                *slot = (outcome % model.size(var)) as u32;
                outcome /= model.size(var);
            }
            let (marginals, _) = runner.answer().ok_or_else(|| self.conflict(case))?;
            for (var, marginal) in by_variable(&expression, marginals) {
                let (mixture, mean_entropy) =
                    mixtures.entry(var).or_insert_with(|| (vec![0.0; marginal.len()], 0.0));
                mixture.iter_mut().zip(marginal).for_each(|(sum, p)| *sum += share * p);
                *mean_entropy += share * entropy(marginal);
            }
        }
        let gain = |(mixture, mean_entropy): (Vec<f64>, f64)| {
            Some(entropy(&mixture) - mean_entropy).filter(|&gain| gain > LEAST_GAIN).unwrap_or(0.0)
        };
        Ok(mixtures.into_iter().map(|(var, sums)| (var, gain(sums))).collect())
    }

    /// The variables that `question` neither knows nor searches, that `can_be_seen`, and that the model has numbers for.
    pub(super) fn candidates(
        &self,
        case: &AskedCase,
        question: &Question,
        can_be_seen: impl Fn(Var) -> bool,
    ) -> Vec<Var> {
        let model = &*self.model;
        let weights = case.weights();
        let lacks_numbers = |term: &Term| match term.form {
            Form::Input => !weights.contains_key(&term.left[0]),
            ref form => matches!(form, Form::Unknown),
        };
        let have_numbers = |searched: &[Var]| {
            let question = Question { searched: searched.to_vec(), ..question.clone() };
            !lint_graph::bearing_terms(model, &simplify::bearings(model, &question))
                .any(lacks_numbers)
        };
        let taken = BTreeSet::from_iter(
            question.known.iter().map(|known| known.var).chain(case.searched.iter().copied()),
        );
        let mut candidates =
            Vec::from_iter(model.vars().filter(|&var| !taken.contains(&var) && can_be_seen(var)));
        if !have_numbers(&candidates) {
            candidates.retain(|&var| have_numbers(&[var]));
        }
        candidates
    }
}

fn entropy(p: &[f64]) -> f64 {
    -p.iter().filter(|&&p| p > 0.0).map(|&p| p * libm::log2(p)).sum::<f64>()
}
