//! Expectation-maximisation over the spooled rows. For a filter's episodes it is Baum-Welch.

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::spool::{Spool, SpoolError, SpooledRows};
use super::{Iteration, Learner, LessonEvent, Settings, Watch, to_floats};
use crate::base::diagnostic::codes::NO_DATA;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::wide::ln;
use crate::infer::expected_counts::{EpisodeCounter, RowCounter};
use crate::model::{Count, Term, TermId};

/// How the best run of EM ended.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Convergence {
    /// Its last iteration, whose tables were kept.
    pub last: Iteration,
    /// Whether it stopped gaining before its iterations were used up.
    pub converged: bool,
}

/// How well the tables predict rows that they were not learned from.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// The natural logarithm of the probability of those rows, which may be minus infinity.
    pub log_likelihood: f64,
    /// The sum of their weights.
    pub rows: f64,
}

/// Expected counts for each target that is inferred.
type Expected = Vec<Vec<f64>>;

pub(super) enum Inference {
    Rows(Box<RowCounter>),
    Episodes(Box<EpisodeCounter>),
}

impl Inference {
    /// Adds the expected counts of `record`, and returns the logarithm of its probability. An error
    /// gives its first impossible row.
    fn add(&mut self, record: &SpooledRows<'_>, counts: &mut Expected) -> Result<f64, usize> {
        match self {
            Self::Rows(rows) => rows.add(&record.rows[0], record.weight, counts).ok_or(0),
            Self::Episodes(episodes) => episodes.add(record.rows, record.weight, counts),
        }
    }

    /// Like [`add`](Self::add), for the `rows` of a record that is only scored.
    pub fn log_likelihood(&mut self, rows: &[Vec<Option<usize>>]) -> Result<f64, usize> {
        match self {
            Self::Rows(counter) => counter.add(&rows[0], 1.0, &mut []).ok_or(0),
            Self::Episodes(episodes) => episodes.add(rows, 1.0, &mut []),
        }
    }
}

impl Learner {
    /// Adds the expected counts of the incomplete rows, if there are any. It is called once, after
    /// the last row, and shows each iteration to `watch`.
    pub fn infer(
        &mut self,
        settings: &Settings,
        watch: &mut Watch<'_>,
    ) -> Result<Option<Convergence>, Error> {
        if !self.has_incomplete_rows()? && self.partitions.is_none() {
            return Ok(None);
        }
        self.write_out_inferred_targets()?;
        if self.inferred().is_empty()
            && !self.sparse_targets.is_empty()
            && self.real_targets.is_empty()
        {
            return Ok(None);
        }
        let own: Vec<Term> = self.model.terms.clone();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
        let mut best: Option<(Convergence, Expected)> = None;
        let unfitted = self.real_targets.clone();
        let mut best_reals = Vec::new();
        for run in 0..=settings.restarts {
            self.real_targets.clone_from(&unfitted);
            self.model.terms.clone_from(&own);
            self.start(run > 0, &mut rng);
            self.start_reals(run > 0, &mut rng)?;
            let found = self.run(run, settings, watch)?;
            if best.as_ref().is_none_or(|best| found.0.last.objective > best.0.last.objective) {
                best = Some(found);
                best_reals.clone_from(&self.real_targets);
            }
        }
        self.real_targets = best_reals;
        let fit = best.map(|(fit, expected)| {
            for (index, expected) in self.inferred().into_iter().zip(expected) {
                let counts = self.targets[index].counted.iter_mut().zip(expected);
                counts.for_each(|(count, expected)| *count += Count::nearest(expected));
            }
            fit
        });
        self.restore_sparse_targets();
        Ok(fit)
    }

    /// Whether any of its own rows call for EM. It is called after the last of them.
    pub(super) fn has_incomplete_rows(&mut self) -> Result<bool, Diagnostic> {
        let has_spooled = self.training.finish().map_err(|fault| fault.diagnostic(&self.files))?;
        Ok(has_spooled || !self.real_training.records.is_empty())
    }

    /// Scores the held-out rows, if there are any, under the tables as they will be written. A row
    /// that they rule out adds to `warnings`.
    pub fn score(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<Option<HeldOut>, Error> {
        if !self.held_out.finish().map_err(|fault| fault.diagnostic(&self.files))?
            && self.real_held_out.records.is_empty()
        {
            return Ok(None);
        }
        self.estimate_all()?;
        if self.has_reals {
            let [log_likelihood, rows] = self.score_with_reals()?;
            return Ok(Some(HeldOut { log_likelihood, rows }));
        }
        let mut inference = self.inference(&self.held_out, &[])?;
        let mut score = HeldOut::default();
        let mut first_ruled_out = None;
        let scored = self.held_out.each(|record| {
            let log = inference.log_likelihood(record.rows).unwrap_or_else(|step| {
                first_ruled_out = first_ruled_out.into_iter().chain([(record.origin, step)]).min();
                f64::NEG_INFINITY
            });
            score.log_likelihood += record.weight * log;
            score.rows += record.weight * record.rows.len() as f64;
            Ok(())
        });
        scored.map_err(|fault| fault.diagnostic(&self.files))?;
        warnings.extend(first_ruled_out.map(|(origin, step)| {
            let message = format!(
                "the learned model rules out the held-out {}",
                origin.describe(step, &self.files)
            );
            Diagnostic::warning(NO_DATA, message)
                .with_help("a `--prior` above 0 leaves a chance for what no row showed")
        }));
        Ok(Some(score))
    }

    /// Gives each target the table that will be written for it.
    pub(super) fn estimate_all(&mut self) -> Result<(), Diagnostic> {
        self.model.require_sizes()?;
        self.estimate_sparse();
        for index in 0..self.targets.len() {
            self.estimate(index, &to_floats(&self.targets[index].totals()));
        }
        Ok(())
    }

    /// Iterates from the current tables. The counts that it returns give the tables of its fit.
    fn run(
        &mut self,
        run: u32,
        settings: &Settings,
        watch: &mut Watch<'_>,
    ) -> Result<(Convergence, Expected), Error> {
        let (mut step, mut expected, rows) = self.expect(run, 0)?;
        watch.tell(LessonEvent::Iteration(&step))?;
        loop {
            for (index, expected) in self.inferred().into_iter().zip(&expected) {
                let mut counts = to_floats(&self.targets[index].totals());
                counts.iter_mut().zip(expected).for_each(|(count, more)| *count += more);
                self.estimate(index, &counts);
            }
            self.refit_reals()?;
            let (next, next_expected, _) = self.expect(run, step.iteration + 1)?;
            watch.tell(LessonEvent::Iteration(&next))?;
            let converged = next.objective - step.objective <= settings.tolerance * rows;
            if converged || next.iteration >= settings.iterations {
                return Ok((Convergence { last: next, converged }, expected));
            }
            (step, expected) = (next, next_expected);
        }
    }

    /// One pass under the current tables. The last result is the weight of the spooled rows.
    fn expect(&mut self, run: u32, iteration: u32) -> Result<(Iteration, Expected, f64), Error> {
        let (terms, mut expected) = self.nothing_expected();
        let [mut log_likelihood, rows] = match self.has_reals {
            true => self.expect_with_reals(&terms, &mut expected)?,
            false if self.partitions.is_some() => self.expect_of_partitions(&mut expected)?,
            false => self.expect_of_the_spool(&terms, &mut expected)?,
        };
        let [of_counted, mut log_prior] = self.log_likelihoods_of_sums();
        log_likelihood += of_counted;
        for target in &self.targets {
            let term = self.model.term(target.term);
            let imagined = target.estimator.every_imagined(&self.model, term);
            for ((at, &entry), imagined) in self.table(target).iter().enumerate().zip(imagined) {
                let times = |count: f64| if count > 0.0 { count * ln(entry.wide()) } else { 0.0 };
                log_likelihood += times(target.counted[at].to_f64());
                log_prior += times(target.earlier[at].to_f64() + imagined.to_f64());
            }
        }
        let mut by_member = expected.into_iter();
        let pool = |mut pooled: Vec<f64>, more: Vec<f64>| {
            pooled.iter_mut().zip(more).for_each(|(count, more)| *count += more);
            pooled
        };
        let expected = self
            .targets
            .iter()
            .filter(|target| target.inferred)
            .filter_map(|target| by_member.by_ref().take(target.members.len()).reduce(pool))
            .collect();
        let objective = log_likelihood + log_prior;
        Ok((Iteration { run, iteration, log_likelihood, objective }, expected, rows))
    }

    /// Each term that is inferred, and counts of zero for it.
    pub(super) fn nothing_expected(&self) -> (Vec<TermId>, Expected) {
        let targets = self.targets.iter().filter(|target| target.inferred);
        let members = targets.flat_map(|target| {
            target.members.iter().map(|it| (it.term, vec![0.0; target.counted.len()]))
        });
        members.unzip()
    }

    /// Adds the `expected` counts of `terms`, and returns the log-likelihood of the rows and their weight.
    pub(super) fn expect_of_the_spool(
        &mut self,
        terms: &[TermId],
        expected: &mut Expected,
    ) -> Result<[f64; 2], Error> {
        let mut inference = self.inference(&self.training, terms)?;
        let mut log_likelihood = self.sparse_log_likelihood;
        let mut rows = 0.0;
        let passed = self.training.each(|record| {
            let log = inference.add(&record, expected);
            log_likelihood +=
                record.weight * log.map_err(|step| SpoolError::Impossible(record.origin, step))?;
            rows += record.weight * record.rows.len() as f64;
            Ok(())
        });
        passed.map_err(|fault| fault.diagnostic(&self.files))?;
        Ok([log_likelihood, rows])
    }

    pub(super) fn inference(&self, spool: &Spool, terms: &[TermId]) -> Result<Inference, Error> {
        let [always, sometimes] = spool.coverage();
        let model = &self.model;
        let options = &self.options;
        Ok(match &self.filter {
            None => {
                Inference::Rows(RowCounter::new(model, &always, &sometimes, terms, options)?.into())
            }
            Some(filter) => Inference::Episodes(
                EpisodeCounter::new(model, filter, &always, &sometimes, terms, options)?.into(),
            ),
        })
    }

    /// The positions of the targets that the spooled rows bear on.
    fn inferred(&self) -> Vec<usize> {
        (0..self.targets.len()).filter(|&index| self.targets[index].inferred).collect()
    }
}
