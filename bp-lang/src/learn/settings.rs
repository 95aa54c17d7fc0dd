//! What to learn, and how hard to try.

use bp_runtime::Values;

use super::columns::ColumnRoles;
use super::refusal;
use crate::base::diagnostic::Diagnostic;
use crate::model::Count;

/// The public [`Lesson`](crate::Lesson) documents each of these.
#[derive(Debug)]
pub(crate) struct Settings {
    pub all: bool,
    pub prior: Option<f64>,
    pub sizes: Vec<(String, u32)>,
    pub filter: Option<String>,
    pub columns: ColumnRoles,
    pub seed: u64,
    pub restarts: u32,
    pub iterations: u32,
    pub tolerance: f64,
    pub threads: usize,
    /// Whether the rows are a partition, whose last row is like any other.
    pub is_partition: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            all: false,
            prior: None,
            sizes: Vec::new(),
            filter: None,
            columns: ColumnRoles::default(),
            seed: 0,
            restarts: 0,
            iterations: 500,
            tolerance: 1e-10,
            threads: 1,
            is_partition: false,
        }
    }
}

impl Settings {
    /// Whether the order of the rows matters.
    pub fn has_episodes(&self) -> bool {
        self.filter.is_some() || self.columns.renamed.iter().any(|renamed| renamed.lagged)
    }

    /// Refuses numbers that are out of range, and choices that do not go together.
    pub fn check(&self) -> Result<(), Diagnostic> {
        for (name, number) in [("prior", self.prior), ("tolerance", Some(self.tolerance))] {
            if let Some(number) = number.filter(|it| !(0.0..Count::LIMIT.to_f64()).contains(it)) {
                return Err(refusal(
                    format!("the {name} is {number}"),
                    "give a number from 0 to below 1e20",
                ));
            }
        }
        if let Some((name, size)) =
            self.sizes.iter().find(|it| !(1..=Values::MOST_OPEN).contains(&it.1))
        {
            return Err(refusal(
                format!("`{name}` is given the size {size}"),
                "give one from 1 to 1048576",
            ));
        }
        if self.filter.is_some() && self.columns.renamed.iter().any(|renamed| renamed.lagged) {
            let message =
                "a filter carries its own state, so no column is read from the row before";
            return Err(refusal(message.into(), "keep `--filter` or `--previous`"));
        }
        if self.columns.episode.is_some() && !self.has_episodes() {
            let message = "there are no episodes, since each row stands alone";
            return Err(refusal(
                message.into(),
                "add `--filter` or `--previous`, or leave out `--episode`",
            ));
        }
        Ok(())
    }
}
