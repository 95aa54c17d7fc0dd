//! Learning tables that count only what was seen: those over `open` types, and large ones.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bp_runtime::number::learned_probability;

use super::merge::{positions, same_term};
use super::{Learner, Member, Settings, Target};
use crate::base::diagnostic::codes::NO_DATA;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::wide::ln;
use crate::compile::phases::Loaded;
use crate::model::{
    Count, Estimator, Form, Model, SeenEntries, SparseTable, Term, TermId, Var, every_count,
    seen_counts,
};

/// EM needs an entry for every combination, so over open types it fills the blanks of no larger table.
const INFERRED_ENTRIES: usize = 1 << 20;
/// About what learning takes for each entry of a full table, in its counts, estimates and plan.
pub(super) const BYTES_PER_FULL_ENTRY: u64 = 100;

/// A learned term whose table is sparse.
pub(super) struct SparseTarget {
    pub term: TermId,
    /// That term, and then those that share its table.
    pub members: Vec<Member>,
    pub estimator: Estimator,
    /// The counts that the program had, with those that were merged in.
    pub earlier: SeenEntries,
    /// The counts of this run.
    pub counted: SeenEntries,
    /// Whether a spooled row bears on it, and leaves out one of its variables.
    pub inferred: bool,
}

impl SparseTarget {
    /// Whether `term` would be one, if it were learned.
    pub fn is_for(model: &Model, term: &Term) -> bool {
        model.is_open(term)
            || (matches!(term.form, Form::Uniform) && SparseTable::suits(model, term))
    }

    pub fn all_of(model: &Model, settings: &Settings) -> Vec<Self> {
        let target = |members: Vec<Member>| {
            let term = model.term(members[0].term);
            let (mut estimator, earlier) = match &term.form {
                Form::Sparse(table) => (table.estimator.clone(), table.seen.clone()),
                Form::Uniform if settings.all && Self::is_for(model, term) => {
                    (Estimator::DEFAULT, SeenEntries::new())
                }
                _ => return None,
            };
            estimator.override_prior(settings.prior);
            let counted = SeenEntries::new();
            Some(Self {
                term: members[0].term,
                members,
                estimator,
                earlier,
                counted,
                inferred: false,
            })
        };
        Member::by_table(model).into_iter().filter_map(target).collect()
    }

    /// The right side of its own term, and then the left.
    pub fn vars(&self) -> &[Var] {
        &self.members[0].vars
    }

    /// Counts `row` for each member whose variables it all gives.
    pub fn count(&mut self, row: &[Option<usize>], weight: Count) {
        self.count_where(row, weight, |_| true);
    }

    fn count_where(
        &mut self,
        row: &[Option<usize>],
        weight: Count,
        counts: impl Fn(&Member) -> bool,
    ) {
        for member in self.members.iter().filter(|member| weight > Count::ZERO && counts(member)) {
            let key: Option<Vec<u32>> =
                member.vars.iter().map(|var| Some(row[var.index()]? as u32)).collect();
            key.into_iter().for_each(|key| *self.counted.entry(key).or_default() += weight);
        }
    }

    pub fn totals(&self) -> SeenEntries {
        let mut totals = self.earlier.clone();
        self.counted
            .iter()
            .for_each(|(key, &count)| *totals.entry(key.clone()).or_default() += count);
        totals
    }

    pub fn table(&self) -> SparseTable {
        SparseTable::new(self.estimator.clone(), self.totals())
    }

    /// The log-likelihood, under its table, of rows with these `counts`, which are among its own.
    fn log_likelihood(&self, counts: SeenEntries, model: &Model) -> f64 {
        let term = model.term(self.term);
        let table = self.table();
        let scored = SparseTable::new(Estimator::DEFAULT, counts);
        let sizes = model.sizes_of(self.vars());
        let outcomes: f64 = term.left.iter().map(|&var| model.size(var) as f64).product();
        let of_row = |parents: &[u32]| -> f64 {
            // An open type may have far too many values to write a row out.
            if let Some(prior) = self.estimator.plain_prior() {
                let counts = table.seen_with(parents).map(|(_, count)| count.to_f64());
                let total = counts.fold(prior * outcomes, |total, count| total + count);
                let p = |key: &Vec<u32>| {
                    learned_probability(table.seen[key].to_f64(), prior, total, outcomes)
                };
                return scored
                    .seen_with(parents)
                    .map(|(key, count)| count.to_f64() * libm::log(p(key)))
                    .sum();
            }
            let mut row = Vec::new();
            table.push_row(&sizes, parents, &mut row);
            let (_, counts) = scored.row_counts(&sizes, parents);
            let seen = counts.into_iter().zip(row).filter(|&(count, _)| count > 0.0);
            seen.map(|(count, weight)| count * ln(weight.wide())).sum()
        };
        scored.seen_rows(term.right.len()).into_iter().map(of_row).sum()
    }
}

impl Learner {
    /// Adds the counts that `other` has for the sparse targets, less those of `since`.
    pub(super) fn merge_sparse(
        &mut self,
        other: &Loaded,
        since: Option<&Loaded>,
    ) -> Result<Vec<[Count; 2]>, Error> {
        self.growth.cover(&self.model, &other.model);
        let mut own_and_added = Vec::new();
        for index in 0..self.sparse_targets.len() {
            let target = &self.sparse_targets[index];
            let mut counts = self
                .seen_in(other, target)?
                .ok_or_else(|| self.lacks_counts(other, target.term))?;
            for (key, shared) in since
                .map(|since| self.seen_in(since, target))
                .transpose()?
                .into_iter()
                .flatten()
                .flatten()
            {
                let count = counts.entry(key).or_default();
                *count = count
                    .checked_sub(shared)
                    .ok_or_else(|| self.has_lower_counts(other, target.term))?;
            }
            if let Form::Sparse(own) = &self.model.term(target.term).form {
                own_and_added.extend(
                    own.seen
                        .iter()
                        .map(|(key, &own)| [own, counts.get(key).copied().unwrap_or_default()]),
                );
            }
            for (key, count) in counts.into_iter().filter(|entry| entry.1 > Count::ZERO) {
                *self.sparse_targets[index].earlier.entry(key).or_default() += count;
            }
        }
        Ok(own_and_added)
    }

    /// The counts that `other` keeps for the term of `target`, with its own keys.
    fn seen_in(&self, other: &Loaded, target: &SparseTarget) -> Result<Option<SeenEntries>, Error> {
        let theirs = &other.model;
        let model = &self.model;
        let Some(term) = same_term(model, target.term, theirs) else { return Ok(None) };
        self.require_same_sharing(other, term, &target.members)?;
        let seen = match (&term.form, &term.learned) {
            (Form::Sparse(table), _) => Cow::Borrowed(&table.seen),
            (_, Some(learned)) => {
                Cow::Owned(seen_counts(theirs, term, learned.counts.iter().copied()))
            }
            (_, None) => return Ok(None),
        };
        let mut axes = Vec::new();
        for own in target.vars().iter().map(|&var| model.variable(var)) {
            let same = term.family().into_iter().map(|var| theirs.variable(var)).enumerate();
            for (axis, their) in same.filter(|(_, their)| their.name == own.name) {
                let both_open = own.open_type().and(their.open_type()).is_some();
                let moved =
                    (!both_open).then(|| positions(their, own, &other.source.path)).transpose()?;
                axes.push((axis, moved));
            }
        }
        let own_key = |key: &[u32]| {
            let index = |(axis, moved): &(usize, Option<Vec<usize>>)| {
                moved.as_ref().map_or(key[*axis], |moved| moved[key[*axis] as usize] as u32)
            };
            axes.iter().map(index).collect()
        };
        Ok(Some(seen.iter().map(|(key, &count)| (own_key(key), count)).collect()))
    }

    /// Readies the sparse targets for EM. Those that it must fill in become dense, if they are small;
    /// the others count the spooled rows that give all their variables.
    pub(super) fn write_out_inferred_targets(&mut self) -> Result<(), Error> {
        if self.sparse_targets.is_empty() && !self.growth.has_open_variables() {
            return Ok(());
        }
        self.model.require_sizes()?;
        let (dense, mut sparse): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.sparse_targets).into_iter().partition(|it| {
                it.inferred
                    && self.model.combinations(it.vars()).saturating_mul(it.members.len())
                        <= self.inferred_entries(it)
            });
        let before_the_arrows =
            self.filter.as_ref().map(|filter| filter.targets()).unwrap_or_default();
        let counted_at_once: Vec<SeenEntries> =
            sparse.iter().map(|it| it.counted.clone()).collect();
        let counted = self.training.each(|record| {
            let only_starts = |member: &Member| {
                self.model.term(member.term).left.iter().any(|var| before_the_arrows.contains(var))
            };
            for target in &mut sparse {
                for (step, row) in record.rows.iter().enumerate() {
                    target.count_where(row, Count::nearest(record.weight), |member| {
                        step == 0 || !only_starts(member)
                    });
                }
            }
            Ok(())
        });
        counted.map_err(|fault| fault.diagnostic(&self.files))?;
        let likelihoods = sparse.iter().zip(counted_at_once);
        self.sparse_log_likelihood =
            likelihoods.map(|(it, counts)| it.log_likelihood(counts, &self.model)).sum();
        self.sparse_targets = sparse;
        self.estimate_sparse();
        for target in dense {
            let term = self.model.term(target.term);
            let written_out = Target {
                term: target.term,
                estimator: target.estimator.clone(),
                members: target.members.clone(),
                sizes: self.model.sizes_of(target.vars()),
                earlier: every_count(&self.model, term, &target.earlier),
                counted: every_count(&self.model, term, &target.counted),
                inferred: true,
            };
            let totals = super::to_floats(&written_out.totals());
            self.targets.push(written_out);
            self.estimate(self.targets.len() - 1, &totals);
            self.written_out.push(target);
        }
        Ok(())
    }

    /// The most entries that `target` may have for EM to fill its blanks in.
    fn inferred_entries(&self, target: &SparseTarget) -> usize {
        if self.model.is_open(self.model.term(target.term)) {
            return INFERRED_ENTRIES;
        }
        usize::try_from(self.options.memory_limit / BYTES_PER_FULL_ENTRY).unwrap_or(usize::MAX)
    }

    /// Takes back the targets that were made dense, with what EM has counted.
    pub(super) fn restore_sparse_targets(&mut self) {
        let dense = self.targets.split_off(self.targets.len() - self.written_out.len());
        for (mut target, dense) in std::mem::take(&mut self.written_out).into_iter().zip(dense) {
            target.counted = seen_counts(&self.model, self.model.term(target.term), dense.counted);
            target.inferred = false;
            self.sparse_targets.push(target);
        }
    }

    /// Gives each sparse target the table for its counts.
    pub(super) fn estimate_sparse(&mut self) {
        for target in &self.sparse_targets {
            let table = Arc::new(target.table());
            target.members.iter().for_each(|it| {
                self.model.term_mut(it.term).form = Form::Sparse(Arc::clone(&table))
            });
        }
    }

    /// Warnings of the sparse terms that rows did not reach, or whose blanks were not filled in.
    pub(super) fn unseen_sparse(&self) -> impl Iterator<Item = Diagnostic> {
        self.sparse_targets.iter().filter_map(|target| {
            let term = self.model.term(target.term);
            let name = self.model.term_name(term);
            let is_open = self.model.is_open(term);
            if target.inferred {
                let message = format!("`{name}` counts only the rows that give all its variables");
                let most = self.inferred_entries(target);
                let remedy = if is_open { "" } else { "; `--memory-limit` allows more" };
                let help =
                    format!("blanks are inferred only in tables of up to {most} entries{remedy}");
                return Some(Diagnostic::warning(NO_DATA, message).with_help(help));
            }
            let keys = target.earlier.keys().chain(target.counted.keys());
            let seen = keys.map(|key| &key[..term.right.len()]).collect::<BTreeSet<_>>().len();
            let all = self.model.combinations(&term.right);
            let message = match seen {
                0 => format!("`{name}` has no data"),
                _ if is_open || seen == all => return None,
                _ => format!(
                    "`{name}` has data for only {seen} of the {all} combinations of its right side"
                ),
            };
            Some(Diagnostic::warning(NO_DATA, message))
        })
    }
}
