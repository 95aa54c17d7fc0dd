//! The distribution, the marginals and the best value of a case. A plan gives them if one fits the limits.
//! Otherwise a search may prove them, or estimate them where that is asked for.

mod search;

use bp_runtime::Answer;

use self::search::Search;
use super::{Best, Estimate, Finding, Marginals, Query, Wanted, refusal};
use crate::base::diagnostic::codes::TOO_COSTLY;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::compile::phases;
use crate::compile::simplify::{Narrowed, Preserve};
use crate::infer::estimate::{Approximation, Effort, Network};

/// A search for a proof, which nobody asked for, may take this much work: about a second.
const PROOF_WORK: f64 = 1e8;
/// Before a search, values are tried one by one for this share of its work, but at most a few seconds.
const PROBING_SHARE: f64 = 0.25;
const MOST_PROBING: f64 = 3e8;
/// The bytes that an estimate holds for each outcome of a joint table.
const BYTES_PER_OUTCOME: f64 = 256.0;

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// It gives up where it has little hope of an exact answer.
    Proof,
    Estimate,
}

impl Query<'_> {
    /// The joint distribution of the searched variables.
    pub fn distribution(&self) -> Result<Answer<'_>, Error> {
        self.planned_distribution().or_else(|error| {
            match self.prove(Wanted::Distribution, error)? {
                Finding::Distribution(answer) => Ok(answer),
                _ => unreachable!("a search finds what is wanted"),
            }
        })
    }

    /// The distribution of each searched variable by itself.
    pub fn marginals(&self) -> Result<Marginals<'_>, Error> {
        self.planned_marginals().or_else(|error| match self.prove(Wanted::Marginals, error)? {
            Finding::Marginals(marginals) => Ok(marginals),
            _ => unreachable!("a search finds what is wanted"),
        })
    }

    /// The most probable joint value. Within a relative 1e-12, the first in declared order wins, unless
    /// no plan fits the limits and a search proves the answer.
    ///
    /// A real is at its mean in the likeliest [component](crate::Component), whose probability is then given.
    pub fn best(&self) -> Result<Best<'_>, Error> {
        self.planned_best().or_else(|error| match self.prove(Wanted::Best, error)? {
            Finding::Best(best) => Ok(best),
            _ => unreachable!("a search finds what is wanted"),
        })
    }

    /// Lets [`find`](Self::find) and [`Cases`](crate::Cases) give an [`Estimate`] in place of each
    /// distribution, marginals and best value. The other methods stay exact.
    pub fn approximate(&mut self, settings: Approximation) {
        self.options = settings.limits(&self.options);
        self.compiled = Default::default();
        self.approximation = Some(settings);
    }

    /// Whether [`find`](Self::find) gives an [`Estimate`] of what is `wanted`.
    #[doc(hidden)]
    pub fn estimates(&self, wanted: Wanted) -> bool {
        self.approximation.is_some()
            && matches!(wanted, Wanted::Distribution | Wanted::Marginals | Wanted::Best)
    }

    /// The `finding` of a plan, as [`find`](Self::find) would give it.
    pub(crate) fn marked<'f>(&self, wanted: Wanted, finding: Finding<'f>) -> Finding<'f> {
        if self.estimates(wanted) { Finding::Estimate(Estimate::exactly(finding)) } else { finding }
    }

    /// The distribution, the marginals or the best value: exact if that fits the limits, and else
    /// the best estimate that they allow. It follows the settings of [`approximate`](Self::approximate), if any.
    pub fn estimate(&self, wanted: Wanted) -> Result<Estimate<'_>, Error> {
        let effort = Effort::new(&self.approximation.clone().unwrap_or_default(), &self.options);
        let planned = match wanted {
            Wanted::Distribution if self.has_reals => self.mixture().map(Finding::from),
            Wanted::Distribution => self.planned_distribution().map(Finding::Distribution),
            Wanted::Marginals => self.planned_marginals().map(Finding::Marginals),
            Wanted::Best => self.planned_best().map(Finding::Best),
            _ => {
                let message = "only a distribution, marginals and a best value have estimates";
                return Err(refusal(message.into(), "ask for anything else with `find`"));
            }
        };
        match planned {
            Err(error) if self.can_sample(&error) => self.sample(wanted, &effort),
            Err(error) if self.can_search(&error) => {
                self.search(wanted, Aim::Estimate, effort)?.ok_or(error)
            }
            planned => planned.map(Estimate::exactly),
        }
    }

    /// What is `wanted`, if a short search proves it. Otherwise the `error` of its plan, which then tells of estimates.
    fn prove(&self, wanted: Wanted, error: Error) -> Result<Finding<'_>, Error> {
        if !self.can_search(&error) || !self.has_room_for(wanted) {
            return Err(error);
        }
        let work = PROOF_WORK.min(self.options.work_limit as f64);
        let effort = Effort::new(&Approximation::new(), &self.options).exactly(work);
        match self.search(wanted, Aim::Proof, effort) {
            Ok(Some(found)) if found.exact => Ok(*found.finding),
            Err(impossible) if impossible.is_impossible() => Err(impossible),
            _ => Err(offer_estimate(&error.diagnostics()[0]).into()),
        }
    }

    fn can_search(&self, error: &Error) -> bool {
        let is_too_costly = matches!(error.diagnostics(), [only] if only.code() == TOO_COSTLY.0);
        let is_dense =
            |case| self.simplify(&case, Preserve::Answer).is_ok_and(|it| !it.is_sparse());
        is_too_costly && !self.has_reals && self.case().is_ok_and(is_dense)
    }

    fn has_room_for(&self, wanted: Wanted) -> bool {
        let outcomes: f64 = self.searched.iter().map(|it| it.values().count() as f64).product();
        wanted != Wanted::Distribution
            || BYTES_PER_OUTCOME * outcomes <= self.options.memory_limit as f64
    }

    /// `None` if it did not try.
    fn search(
        &self,
        wanted: Wanted,
        aim: Aim,
        effort: Effort,
    ) -> Result<Option<Estimate<'_>>, Error> {
        effort.report(f64::INFINITY);
        let case = self.case()?;
        // Little can be set aside if all the variables are asked about, and checking that would cost as much as the answer.
        let scope = if wanted == Wanted::Marginals || self.of_all {
            Preserve::Evidence
        } else {
            Preserve::Answer
        };
        let probing = (PROBING_SHARE * effort.expected_work()).min(MOST_PROBING);
        let narrowed = Narrowed::new(self.simplify(&case, scope)?, probing, &self.options)
            .ok_or_else(|| self.conflict(&case))?;
        let network = Network::new(&narrowed.expression, &self.options)
            .map_err(|refusal| phases::refused(&refusal, &self.question))?;
        // With no zeros, a search meets every state that a plan would.
        let is_hopeless = aim == Aim::Proof && !network.has_zeros();
        let search = Search { query: self, case, narrowed, network, effort };
        let found = match wanted {
            Wanted::Best => search.best(is_hopeless)?,
            _ if is_hopeless || !self.has_room_for(wanted) => None,
            Wanted::Marginals => Some(search.marginals()?),
            _ => Some(search.distribution()?),
        };
        if scope == Preserve::Answer
            && found.as_ref().is_some_and(|it| aim == Aim::Estimate || it.exact)
        {
            self.check_the_rest(&search.case)?;
        }
        Ok(found)
    }
}

/// `refusal`, with the advice to ask for an estimate.
pub(crate) fn offer_estimate(refusal: &Diagnostic) -> Diagnostic {
    let help = refusal.help().unwrap_or_default();
    refusal.clone().with_help(format!("{help}\nor ask for an estimate, with `--approximate`"))
}
