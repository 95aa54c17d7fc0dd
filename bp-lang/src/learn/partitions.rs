//! Learning from rows that lie on other machines.
//!
//! Each partition reads its own rows, and sends what it has counted. For each iteration of EM it reads them
//! again, under the tables that it is sent. It keeps nothing in between, so a failed one can simply be repeated.

use serde::{Deserialize, Serialize};

use super::{Learner, refusal};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::learn::watch::stopped;
use crate::model::real::Sums;
use crate::model::{Count, Weight};

/// Runs a job on each partition, and gives their results in a fixed order. `None` stops the lesson.
pub trait Partitions: Send {
    /// The job is [`Lesson::count_partition`](crate::Lesson::count_partition).
    fn count(&mut self) -> Option<Vec<PartitionCounts>>;

    /// The job is [`Lesson::pass_over_partition`](crate::Lesson::pass_over_partition).
    fn pass(&mut self, tables: &PassTables) -> Option<Vec<PartitionPass>>;
}

/// All that a learner takes from one reading of some rows. Each list follows the learner's own.
#[derive(Serialize, Deserialize)]
pub struct PartitionCounts {
    rows: u64,
    partial_rows: u64,
    dense: Vec<Vec<Count>>,
    sparse: Vec<Vec<(Vec<u32>, Count)>>,
    sums: Vec<Vec<Sums>>,
    reached: Vec<u32>,
    /// There is none if every row could be counted at once.
    incomplete: Option<Incomplete>,
}

/// What decides the plan for some incomplete rows.
#[derive(Serialize, Deserialize)]
struct Incomplete {
    /// For each dense target, whether they bear on it.
    inferred: Vec<bool>,
    /// For each variable, whether some row gives it and whether some row does not.
    given: Vec<[bool; 2]>,
}

/// What a partition needs for one iteration of EM.
#[derive(Serialize, Deserialize)]
pub struct PassTables {
    /// Of all partitions together, so that each treats a row as one machine would.
    incomplete: Incomplete,
    /// The stored weights of each dense target.
    tables: Vec<Vec<f64>>,
}

/// What the incomplete rows of one partition are expected to hold.
#[derive(Serialize, Deserialize)]
pub struct PartitionPass {
    expected: Vec<Vec<f64>>,
    log_likelihood: f64,
    rows: f64,
}

impl Learner {
    /// What it has counted in its `rows`.
    pub fn into_partition_counts(mut self, rows: u64) -> Result<PartitionCounts, Error> {
        Ok(PartitionCounts {
            rows,
            partial_rows: self.partial_rows,
            incomplete: self.has_incomplete_rows()?.then(|| self.incomplete()),
            reached: self.growth.reached().collect(),
            dense: self.targets.into_iter().map(|it| it.counted).collect(),
            sparse: self.sparse_targets.into_iter().map(|it| Vec::from_iter(it.counted)).collect(),
            sums: self.real_targets.into_iter().map(|it| it.counted).collect(),
        })
    }

    /// Adds what `partitions` count, and returns how many rows they have. They are kept if EM will need them.
    pub fn count_partitions(&mut self, mut partitions: Box<dyn Partitions>) -> Result<u64, Error> {
        let mut rows = 0;
        let mut is_incomplete = false;
        for counts in partitions.count().ok_or_else(stopped)? {
            rows += counts.rows;
            self.partial_rows += counts.partial_rows;
            self.growth.reach(counts.reached);
            for (target, more) in self.targets.iter_mut().zip(counts.dense) {
                target.counted.iter_mut().zip(more).for_each(|(count, more)| *count += more);
            }
            for (target, more) in self.sparse_targets.iter_mut().zip(counts.sparse) {
                more.into_iter()
                    .for_each(|(key, more)| *target.counted.entry(key).or_default() += more);
            }
            for (target, more) in self.real_targets.iter_mut().zip(counts.sums) {
                target.counted.iter_mut().zip(&more).for_each(|(sums, more)| sums.merge(more, 1.0));
            }
            is_incomplete |= counts.incomplete.is_some();
            counts.incomplete.iter().for_each(|incomplete| self.allow_for(incomplete));
        }
        if is_incomplete {
            self.require_plain_tables()?;
            self.partitions = Some(partitions);
        }
        Ok(rows)
    }

    /// One pass over its own incomplete rows, under these `tables`.
    pub fn into_partition_pass(mut self, tables: &PassTables) -> Result<PartitionPass, Error> {
        let has_rows = self.has_incomplete_rows()?;
        self.allow_for(&tables.incomplete);
        for (index, stored) in tables.tables.iter().enumerate() {
            self.set_table(index, &stored.iter().copied().map(Weight::from_stored).collect());
        }
        let (terms, mut expected) = self.nothing_expected();
        let [log_likelihood, rows] =
            if has_rows { self.expect_of_the_spool(&terms, &mut expected)? } else { [0.0; 2] };
        Ok(PartitionPass { expected, log_likelihood, rows })
    }

    /// Adds the `expected` counts of all partitions, and returns the log-likelihood of their rows and their weight.
    pub(super) fn expect_of_partitions(
        &mut self,
        expected: &mut [Vec<f64>],
    ) -> Result<[f64; 2], Error> {
        let stored = |target| self.table(target).iter().map(|weight| weight.stored()).collect();
        let tables = PassTables {
            incomplete: self.incomplete(),
            tables: self.targets.iter().map(stored).collect(),
        };
        let passes =
            self.partitions.as_mut().and_then(|it| it.pass(&tables)).ok_or_else(stopped)?;
        let [mut log_likelihood, mut rows] = [0.0; 2];
        for pass in passes {
            let more = pass.expected.into_iter().flatten();
            expected.iter_mut().flatten().zip(more).for_each(|(count, more)| *count += more);
            log_likelihood += pass.log_likelihood;
            rows += pass.rows;
        }
        Ok([log_likelihood, rows])
    }

    fn incomplete(&self) -> Incomplete {
        let inferred = self.targets.iter().map(|target| target.inferred).collect();
        Incomplete { inferred, given: self.training.given.clone() }
    }

    fn allow_for(&mut self, other: &Incomplete) {
        let own = self.targets.iter_mut().map(|target| &mut target.inferred);
        let own = own.chain(self.training.given.as_flattened_mut());
        let other = other.inferred.iter().chain(other.given.as_flattened());
        own.zip(other).for_each(|(own, other)| *own |= other);
    }

    /// For reals and sparse tables, EM looks at the rows themselves before its first pass.
    fn require_plain_tables(&self) -> Result<(), Diagnostic> {
        let obstacle = if self.has_reals {
            "`real` variables"
        } else if self.growth.has_open_variables() || !self.sparse_targets.is_empty() {
            "an `open` type, or a table that keeps only the rows that were seen"
        } else {
            return Ok(());
        };
        Err(refusal(
            format!(
                "blank cells and hidden variables cannot be inferred across partitions in a model with {obstacle}"
            ),
            "leave out the incomplete rows, or learn from them on one machine",
        ))
    }
}
