//! What all threads share in answering cases, and how the work is divided among them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use bp_runtime::compiler::{Case, Setting};
use bp_runtime::{Asker, Input, Plan};

use super::columns::{CaseColumns, saying_nothing};
use crate::base::diagnostic::codes::{TOO_COSTLY, TOO_LARGE};
use crate::base::diagnostic::{Diagnostic, Error};

use crate::compile::plan::Cost;
use crate::compile::reals::is_linear;
use crate::data::bad_data;
use crate::infer::query::{Query, Wanted, offer_estimate};
use crate::infer::sequence::require_filter;

/// A batch holds about this many multiply-adds of work, which take under a millisecond.
const BATCH_WORK: f64 = 2e6;
/// Reading a row, and writing one number of its answer, each take as long as this many multiply-adds.
const ROW_WORK: f64 = 1000.0;
const NUMBER_WORK: f64 = 200.0;
/// A query of all variables may turn out to be slow, so few go in one batch.
const MOST_QUERIES: f64 = 32.0;
const MOST_THREADS: usize = 256;

pub(super) struct Answerer<'a> {
    /// The question, with what holds for every case.
    pub query: Query<'a>,
    pub wanted: Wanted,
    pub columns: CaseColumns<'a>,
    /// Without a plan, each case is a query of its own.
    plan: Option<Plan>,
    /// Whether the cases are the steps of a particle filter.
    pub has_particles: bool,
    /// The first warning that such a query gave.
    pub warning: OnceLock<Diagnostic>,
}

impl<'a> Answerer<'a> {
    pub fn new(
        query: &Query<'a>,
        wanted: Wanted,
        mut columns: CaseColumns<'a>,
    ) -> Result<Self, Error> {
        if columns.episode.is_some() {
            require_filter(&query.question)?;
        }
        let mut query = query.clone();
        query.expect_many();
        for &position in &columns.absent {
            if let (variable, Input::Likelihoods) = &query.known()[position] {
                let weights = saying_nothing(variable);
                query.store(position, Setting::Weights(&weights));
            }
        }
        let has_joint_table = match wanted {
            _ if !wanted.suits_plan(query.chooses()) => false,
            Wanted::Best if query.is_filter() && query.estimates(wanted) => {
                let message = "the best path of a filter has no estimate".into();
                return Err(bad_data(message).with_help("leave out `--approximate`").into());
            }
            Wanted::Why if query.is_filter() => return Err(of_one_case("`--why` explains").into()),
            Wanted::Next if query.is_filter() => return Err(of_one_case("`--next` is for").into()),
            Wanted::Marginals if query.is_filter() => return Err(marginals_of_a_filter().into()),
            Wanted::Why | Wanted::Next | Wanted::Marginals => false,
            Wanted::Best | Wanted::Top(_) | Wanted::Draws { .. } => {
                query.has_small_joint_table(&query.question.searched)
            }
            Wanted::Distribution | Wanted::Advice | Wanted::Smoothed | Wanted::LogLikelihood => {
                true
            }
        };
        let has_particles = query.is_filter()
            && query.estimates(wanted)
            && !is_linear(&query.model, &query.question);
        if query.is_filter() && query.has_reals() && !has_particles {
            require_trackable(&query, wanted)?;
            columns.notes.extend(query.matches_moments().then(|| "these answers are not exact: the filter keeps one normal for each discrete state, by matching moments".to_owned()));
        }
        let compiles = (has_joint_table || query.is_filter()) && !query.has_reals();
        let plan = compiles.then(|| query.compiled()).flatten();
        // A formula may be too large for a plan, and yet not for one case, which needs only part of it.
        let has_formula = || query.model.has_large_formula();
        let is_too_large = |error: &Error| {
            error.diagnostics().iter().all(|it| [TOO_LARGE.0, TOO_COSTLY.0].contains(&it.code()))
        };
        let plan = plan.filter(|plan| {
            let has_other_way = || has_formula() || query.estimates(wanted);
            query.is_filter() || !plan.as_ref().is_err_and(|it| is_too_large(it) && has_other_way())
        });
        if let Some(Err(error)) = &plan
            && let [refusal] = error.diagnostics()
            && refusal.code() == TOO_COSTLY.0
            && !(query.is_filter() || query.chooses())
            && matches!(wanted, Wanted::Distribution | Wanted::Best)
        {
            return Err(offer_estimate(refusal).into());
        }
        Ok(Self {
            plan: plan.transpose()?,
            query,
            wanted,
            columns,
            has_particles,
            warning: OnceLock::new(),
        })
    }

    /// Whether the cases are the steps of a filter with reals.
    pub fn is_tracking(&self) -> bool {
        self.query.is_filter() && self.query.has_reals()
    }

    /// Whether the results of one case are too many to be gathered before they are written.
    pub fn must_stream(&self) -> bool {
        const MOST_GATHERED: u64 = 100_000;
        let values = |count: u64| count.saturating_mul(self.query.searched().len() as u64);
        matches!(self.wanted, Wanted::Draws { count, .. } if values(count) > MOST_GATHERED)
    }

    /// How many cases a thread takes at a time.
    pub fn batch_rows(&self) -> usize {
        if self.plan.is_none() && self.query.estimates(self.wanted) {
            return 1;
        }
        if self.query.is_of_all() {
            let numbers =
                self.query.known().iter().map(|known| known.0.values().count()).sum::<usize>();
            return (BATCH_WORK / (NUMBER_WORK * numbers as f64 + ROW_WORK)).clamp(1.0, MOST_QUERIES)
                as usize;
        }
        let Some(cost) = self.plan.as_ref().map(Cost::from) else {
            return if self.query.has_reals() { MOST_QUERIES as usize } else { 1 };
        };
        let findings = if let Wanted::Draws { count, .. } = self.wanted { count } else { 1 };
        let numbers = findings as f64 * outcomes(&self.query);
        (BATCH_WORK / (cost.multiply_adds as f64 + NUMBER_WORK * numbers + ROW_WORK)).max(1.0)
            as usize
    }

    /// How many of the `offered` threads can work, without passing the memory limit together.
    pub fn threads(&self, offered: usize) -> usize {
        let most = match &self.plan {
            // Each time step waits for the one before.
            Some(plan) if plan.is_filter() => 1,
            Some(plan) => self.query.options.memory_limit / Cost::from(plan).memory.max(1),
            // An estimate uses the memory and the threads by itself.
            None if self.query.estimates(self.wanted) && !self.query.has_reals() => 1,
            None => u64::MAX,
        };
        (offered.min(MOST_THREADS) as u64).min(most).max(1) as usize
    }

    /// What one thread answers with, if there is a plan.
    pub fn asker(&self) -> Option<Asker> {
        let mut asker = self.plan.as_ref()?.asker();
        self.query.copy_settings(&mut asker);
        Some(asker)
    }
}

/// Refuses what a filter with reals cannot give.
fn require_trackable(query: &Query<'_>, wanted: Wanted) -> Result<(), Diagnostic> {
    let [searched, sources] =
        [query.question.searched.clone(), query.question.sources()].map(BTreeSet::from_iter);
    match wanted {
        Wanted::Distribution | Wanted::Smoothed | Wanted::LogLikelihood => Ok(()),
        Wanted::Best if searched == sources && sources.iter().all(|&var| !query.model.is_real(var)) => Ok(()),
        Wanted::Best => Err(bad_data("with reals, a best path is that of a filter that searches just what it carries, all of it discrete".into())
            .with_help("the best path of reals is their smoothed means, which `--smooth` gives")),
        _ => Err(bad_data("the steps of a filter with reals give their distributions, and nothing else".into())),
    }
}

fn outcomes(query: &Query<'_>) -> f64 {
    query.searched().iter().map(|variable| variable.values().count() as f64).product()
}

fn marginals_of_a_filter() -> Diagnostic {
    bad_data("the steps of a filter give a joint distribution, and not marginals".into())
}

fn of_one_case(subject: &str) -> Diagnostic {
    bad_data(format!("{subject} one case, and not the steps of a filter"))
}
