//! Learning tables from rows of data.
//!
//! `read` turns rows into examples. One that shows all that the learned terms need is counted at
//! once. Any other goes to a `spool`, which `em` reads again and again. `rewrite` puts the counts into
//! the program's text. `score` weighs rows that are held out.
//!
//! May use: `base`, `syntax`, `model`, `load`, `compile`, `infer`, `emit`, `data`.

mod bells;
mod columns;
mod em;
mod from_tables;
mod growth;
mod members;
mod merge;
pub(crate) mod partitions;
mod read;
mod reals;
mod rewrite;
pub(crate) mod score;
mod settings;
mod sparse;
mod spell_counts;
mod spool;
mod start;
mod targets;
mod totals;
mod unseen;
mod watch;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::bells::FittedBell;
pub(crate) use self::columns::RenamedColumn;
pub use self::em::{Convergence, HeldOut};
pub(crate) use self::from_tables::text_with_counts;
use self::growth::Growth;
use self::members::Member;
use self::partitions::Partitions;
pub(crate) use self::read::{ExampleSink, read_weight};
use self::reals::{RealRows, RealTarget};
pub(crate) use self::settings::Settings;
use self::sparse::SparseTarget;
use self::spool::{RowOrigin, Spool};
pub(crate) use self::totals::{is_sum, is_total_word};
pub(crate) use self::watch::Watch;
pub use self::watch::{Iteration, LessonEvent};
use crate::base::Options;
use crate::base::diagnostic::codes::CANNOT_LEARN;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::source::Source;
use crate::model::{
    Ancestry, Count, Estimator, Form, Model, Question, Table, Term, TermId, Var, Weight,
};

/// What some rows are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Training,
    /// They are only scored, to see how well the tables predict.
    HeldOut,
}

/// A row of data.
pub(crate) struct Example<'a> {
    /// The index of each variable's value, in declared order.
    pub values: &'a [Option<usize>],
    /// Beside the index 0 of each real that is given, its value. It is empty if the data has no real.
    pub reals: &'a [f64],
    /// How many rows it stands for.
    pub weight: Count,
    /// Its line in the file.
    pub line: u64,
    /// The number of its episode in the file, or 0 if there are none.
    pub episode: usize,
    /// Whether it is the first of an episode, which has no row before it.
    pub starts_episode: bool,
}

/// A program that is being taught.
pub(crate) struct Learner {
    /// The program, with its `unknown` and `input` terms made uniform.
    model: Model,
    source: Arc<Source>,
    /// The constants that were set when it was loaded.
    constants: Vec<(String, String)>,
    options: Options,
    prior: Option<f64>,
    filter: Option<Question>,
    targets: Vec<Target>,
    sparse_targets: Vec<SparseTarget>,
    /// Sparse targets that are the last of `targets` while EM runs.
    written_out: Vec<SparseTarget>,
    growth: Growth,
    real_targets: Vec<RealTarget>,
    /// With reals, these take the place of the spools.
    has_reals: bool,
    real_training: RealRows,
    real_held_out: RealRows,
    /// The log-likelihood of the rows that were counted at once, in the sparse targets that EM leaves alone.
    sparse_log_likelihood: f64,
    /// The first variable of each term whose form was a learned one already.
    was_learned: BTreeSet<Var>,
    /// The terms that were `unknown` or `input`.
    unspecified: Vec<TermId>,
    /// The name of each file that has been read.
    files: Vec<String>,
    training: Spool,
    held_out: Spool,
    /// Where the incomplete rows are, if they lie on other machines.
    partitions: Option<Box<dyn Partitions>>,
    /// What the rows of the current file are for.
    purpose: Purpose,
    /// The rows that left out something which nothing lets us infer.
    partial_rows: u64,
    /// The terms about whose left side the current row says anything.
    touched: Ancestry,
}

/// A term that is learned.
struct Target {
    term: TermId,
    estimator: Estimator,
    /// That term, and then those that share its table.
    members: Vec<Member>,
    /// How many values each variable of a member has.
    sizes: Vec<usize>,
    /// The counts that the program had, with those that were merged in.
    earlier: Vec<Count>,
    /// The counts of this run.
    counted: Vec<Count>,
    /// Whether the spooled rows bear on it.
    inferred: bool,
}

impl Target {
    /// Counts `row` for each member whose variables it all gives.
    fn count(&mut self, row: &[Option<usize>], weight: Count) {
        for member in &self.members {
            let mut axes = member.vars.iter().zip(&self.sizes);
            if let Some(position) =
                axes.try_fold(0, |at, (var, size)| Some(at * size + row[var.index()]?))
            {
                self.counted[position] += weight;
            }
        }
    }

    fn totals(&self) -> Vec<Count> {
        let mut totals = self.earlier.clone();
        totals.iter_mut().zip(&self.counted).for_each(|(total, &count)| *total += count);
        totals
    }
}

impl Learner {
    /// The positions of the variables that the filter carries.
    fn carried(&self) -> Vec<usize> {
        let carried = self.filter.iter().flat_map(|filter| &filter.carry);
        carried.flat_map(|carry| [carry.from.index(), carry.to.index()]).collect()
    }

    fn variables(&self) -> Vec<bp_runtime::Variable> {
        self.model.variables.iter().map(|variable| variable.public()).collect()
    }

    /// Drops the counts that the program came with.
    fn forget_counts(&mut self) {
        self.targets.iter_mut().for_each(|target| target.earlier.fill(Count::ZERO));
        self.sparse_targets.iter_mut().for_each(|target| target.earlier.clear());
        self.real_targets.iter_mut().for_each(RealTarget::forget_sums);
    }

    /// The path of the program's text.
    pub fn path(&self) -> &std::path::Path {
        &self.source.path
    }

    /// How many terms are learned.
    pub fn learned_terms(&self) -> usize {
        let dense = self.targets.iter().map(|target| target.members.len());
        dense.chain(self.sparse_targets.iter().map(|target| target.members.len())).sum::<usize>()
            + self.real_targets.len()
    }

    /// How many rows were only partly counted, since they left out a variable of an `unknown` or
    /// `input` term.
    pub fn partial_rows(&self) -> u64 {
        self.partial_rows
    }

    /// Where the rows of the current file wait.
    fn spool(&mut self) -> &mut Spool {
        match self.purpose {
            Purpose::Training => &mut self.training,
            Purpose::HeldOut => &mut self.held_out,
        }
    }

    /// Learns from one row.
    fn add(&mut self, example: &Example<'_>) -> Result<(), Error> {
        let Example { values, weight, line, episode, starts_episode, .. } = *example;
        let origin = RowOrigin { file: self.files.len() - 1, line };
        let is_training = self.purpose == Purpose::Training;
        let is_step = self.filter.is_some();
        self.growth.see(values);
        if is_training && !is_step && (starts_episode || !self.needs_inference(values)) {
            self.targets.iter_mut().for_each(|target| target.count(values, weight));
            self.sparse_targets.iter_mut().for_each(|target| target.count(values, weight));
            self.real_targets.iter_mut().for_each(|target| target.count(&self.model, example));
            return Ok(());
        }
        if is_training {
            self.touch(values);
            let is_touched = |member: &Member| self.touched.is_marked(member.term);
            self.targets.iter_mut().for_each(|it| it.inferred |= it.members.iter().any(is_touched));
            self.real_targets
                .iter_mut()
                .for_each(|it| it.inferred |= self.touched.is_marked(it.term));
            for target in &mut self.sparse_targets {
                target.inferred |= target.members.iter().any(|it| {
                    is_touched(it) && it.vars.iter().any(|var| values[var.index()].is_none())
                });
            }
        }
        if self.has_reals {
            let rows = if is_training { &mut self.real_training } else { &mut self.real_held_out };
            return Ok(rows.push(
                &self.model,
                example,
                origin.file,
                self.filter.as_ref(),
                self.options.memory_limit,
            )?);
        }
        let pushed = self.spool().push(values, weight, origin, is_step.then_some(episode));
        pushed.map_err(|fault| fault.diagnostic(&self.files).into())
    }

    /// Whether `row` says something about a learned term beyond the entries that it falls in.
    fn needs_inference(&mut self, row: &[Option<usize>]) -> bool {
        if row.iter().all(Option::is_some) {
            return false;
        }
        self.touch(row);
        let is_open = |&term: &TermId| {
            let touched = self.touched.is_marked(term);
            let term = self.model.term(term);
            touched && term.left.iter().chain(&term.right).any(|var| row[var.index()].is_none())
        };
        let dense = self.targets.iter().flat_map(|target| &target.members);
        let wanted = dense
            .chain(self.sparse_targets.iter().flat_map(|target| &target.members))
            .any(|member| is_open(&member.term))
            || self.real_targets.iter().any(|target| is_open(&target.term));
        let is_blocked = wanted && self.unspecified.iter().any(is_open);
        self.partial_rows += u64::from(is_blocked);
        wanted && !is_blocked
    }

    /// Marks the terms of the variables that `row` gives, and of their ancestors. Every other term
    /// sums to one, so the row says nothing about it. What a filter carries bears on later rows.
    fn touch(&mut self, row: &[Option<usize>]) {
        let given = self.model.vars().filter(|var| row[var.index()].is_some());
        let carried = self.filter.iter().flat_map(|it| &it.carry).map(|carry| carry.from);
        self.touched.mark(given.chain(carried));
    }

    /// Gives the target at `index` the table for `counts`.
    fn estimate(&mut self, index: usize, counts: &[f64]) {
        let Target { term, estimator, .. } = &self.targets[index];
        let table = estimator.table(&self.model, self.model.term(*term), counts.iter().copied());
        self.set_table(index, &table.weights);
    }

    fn set_table(&mut self, index: usize, weights: &Arc<[Weight]>) {
        for Member { term, vars } in &self.targets[index].members {
            self.model.term_mut(*term).form =
                Form::Table(Table { vars: vars.clone(), weights: Arc::clone(weights) });
        }
    }

    /// The entries of a target's current table.
    fn table(&self, target: &Target) -> &[Weight] {
        match &self.model.term(target.term).form {
            Form::Table(table) => &table.weights,
            _ => unreachable!("a target is given a table at the start"),
        }
    }
}

fn refusal(message: String, help: &str) -> Diagnostic {
    Diagnostic::error(CANNOT_LEARN, message).with_help(help)
}

/// The values of the right side of `term` in a `row` of its table, as `A=yes B=no`.
fn spell_row(model: &Model, term: &Term, mut row: usize) -> String {
    let mut values = Vec::new();
    for variable in term.right.iter().rev().map(|&var| model.variable(var)) {
        let count = variable.ty.values.count();
        values.push(format!("{}={}", variable.name, variable.ty.values.label(row % count)));
        row /= count;
    }
    values.reverse();
    values.join(" ")
}

fn to_floats(counts: &[Count]) -> Vec<f64> {
    counts.iter().map(|count| count.to_f64()).collect()
}
