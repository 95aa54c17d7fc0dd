//! Learning from data, as `bp learn` does.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bp_runtime::compiler::printable;

use super::program::Program;
use crate::base::Options;
use crate::base::diagnostic::{Diagnostic, Error, words};
use crate::base::source::Loader;
use crate::data::Data;
use crate::learn::partitions::{PartitionCounts, PartitionPass, Partitions, PassTables};
use crate::learn::{
    Convergence, FittedBell, HeldOut, Learner, LessonEvent, Purpose, RenamedColumn, Settings, Watch,
};

/// What to teach a program, and how. Each method is named after a flag of `bp learn`.
///
/// ```
/// use bp_lang::{Data, FileSystem, Lesson, Program};
///
/// let text = "program Coin
///     variables { Side : { Heads, Tails } }
///     decomposition { P(Side) }
///     forms { P(Side) = learned }";
/// let program = Program::load_with("coin.bp", &|_: &std::path::Path| Ok(text.into()))?;
/// let tosses = Data::rows("tosses", ["Side"], [["Heads"], ["Heads"], ["Tails"], ["Heads"]]);
///
/// let learned = Lesson::new().data(tosses).prior(0.0).teach(&program)?;
/// assert!(learned.text("coin.bp", &FileSystem)?.contains("{ Heads: 3, Tails: 1 }"));
/// let side = learned.program(&FileSystem)?.compile("P(Side)")?;
/// assert_eq!(side.ask(&[])?.probabilities(), [0.75, 0.25]);
/// # Ok::<(), bp_lang::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Lesson<'a> {
    settings: Settings,
    materials: Vec<Material<'a>>,
    held_out: Vec<Data<'a>>,
    since: Option<Program>,
    watch: Watch<'a>,
}

enum Material<'a> {
    Rows(Data<'a>),
    Counts(Program),
    Partitions(Box<dyn Partitions>),
}

/// A program with what a [`Lesson`] taught it.
#[non_exhaustive]
pub struct Learned {
    /// How many rows it learned from.
    pub rows: u64,
    /// How many terms it learned.
    pub learned_terms: usize,
    /// How many terms it has in all.
    pub terms: usize,
    /// How EM ended, if blank cells or hidden variables called for it.
    pub convergence: Option<Convergence>,
    /// How well it predicts the held-out rows, if there were any.
    pub held_out: Option<HeldOut>,
    /// Warnings, such as of distributions that no row reached.
    pub warnings: Vec<Diagnostic>,
    learner: Learner,
    options: Options,
}

impl<'a> Lesson<'a> {
    /// A lesson with no data yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds rows to learn from. A blank cell is a missing value, and a variable with no column is hidden.
    pub fn data(mut self, data: Data<'a>) -> Self {
        self.materials.push(Material::Rows(data));
        self
    }

    /// Adds the counts that another program keeps.
    pub fn merge(mut self, program: Program) -> Self {
        self.materials.push(Material::Counts(program));
        self
    }

    /// Names the program that each merged one was learned from, so that its counts are not added again.
    pub fn since(mut self, start: Program) -> Self {
        self.since = Some(start);
        self
    }

    /// Adds rows that are only scored, to see how well the learned tables predict.
    pub fn held_out(mut self, data: Data<'a>) -> Self {
        self.held_out.push(data);
        self
    }

    /// Whether to learn every term that is a table or uniform too, and forget its numbers.
    pub fn all(mut self, all: bool) -> Self {
        self.settings.all = all;
        self
    }

    /// The count that each entry starts from, in place of the program's own.
    pub fn prior(mut self, count: f64) -> Self {
        // Adding zero turns -0 into 0, which is what the program's text should say.
        self.settings.prior = Some(count + 0.0);
        self
    }

    /// The size of an open type, which otherwise ends at the largest value seen.
    pub fn size(mut self, open_type: &str, size: u32) -> Self {
        self.settings.sizes.push((open_type.to_owned(), size));
        self
    }

    /// The column that says how many rows each row stands for.
    pub fn weight(mut self, column: &str) -> Self {
        self.settings.columns.weight = Some(column.to_owned());
        self
    }

    /// Reads `variable` from a `column` with another name.
    pub fn column(self, variable: &str, column: &str) -> Self {
        self.rename(variable, column, false)
    }

    /// Reads `variable` from a `column` of the row before.
    pub fn previous(self, variable: &str, column: &str) -> Self {
        self.rename(variable, column, true)
    }

    /// Reads `variable` from no column, even if one has its name or nearly so.
    pub fn hidden(mut self, variable: &str) -> Self {
        self.settings.columns.hidden.push(variable.to_owned());
        self
    }

    /// Takes the rows as the time steps of the filter `question`. Its state is inferred where no cell gives it.
    pub fn filter(mut self, question: &str) -> Self {
        self.settings.filter = Some(question.to_owned());
        self
    }

    /// The column that says which episode a row belongs to, wherever it stands. Without it, each [`Data`] is one episode.
    pub fn episode(mut self, column: &str) -> Self {
        self.settings.columns.episode = Some(column.to_owned());
        self
    }

    /// The seed of EM's random starts; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// How many more times EM runs from random tables, of which the best is kept; 0 by default.
    pub fn restarts(mut self, restarts: u32) -> Self {
        self.settings.restarts = restarts;
        self
    }

    /// The most iterations of one run of EM; 500 by default. A run makes at least one.
    pub fn iterations(mut self, iterations: u32) -> Self {
        self.settings.iterations = iterations;
        self
    }

    /// A run of EM stops when an iteration gains no more log-likelihood than this for each incomplete
    /// row; 1e-10 by default.
    pub fn tolerance(mut self, gain: f64) -> Self {
        self.settings.tolerance = gain;
        self
    }

    /// How many threads may read rows; 1 by default. The result is the same for any number.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads.max(1);
        self
    }

    /// Calls `watch` with each event, as it happens.
    pub fn watch(mut self, watch: impl FnMut(LessonEvent<'_>) + 'a) -> Self {
        self.watch.listener = Some(Box::new(watch));
        self
    }

    /// Ends the work with the error `stopped`, at the first event after `flag` is set.
    pub fn stop_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.watch.stop = flag;
        self
    }

    /// Reads all the data, and learns the tables of `program` from it. The program itself stays as it is.
    pub fn teach(self, program: &Program) -> Result<Learned, Error> {
        let Self { settings, materials, held_out, since, mut watch } = self;
        let mut learner = Learner::new(&program.loaded, &settings, &program.options)?;
        let mut rows = 0;
        let mut warnings = Vec::new();
        for material in materials {
            match material {
                Material::Rows(data) => {
                    rows += learner.read(data, Purpose::Training, &settings, &mut watch)?
                }
                Material::Partitions(partitions) => rows += learner.count_partitions(partitions)?,
                Material::Counts(other) => {
                    warnings
                        .extend(learner.merge(&other.loaded, since.as_ref().map(|it| &it.loaded))?);
                }
            }
        }
        learner.settle_sizes()?.iter().for_each(|change| watch.note(&printable(change)));
        // These are read before EM runs, so that a mistake in them does not waste a long run.
        for data in held_out {
            learner.read(data, Purpose::HeldOut, &settings, &mut watch)?;
        }
        if learner.partial_rows() > 0 {
            watch.note(&format!(
                "an `unknown` or `input` term keeps the blanks of {} from being inferred; they count \
                 only for the terms whose variables they all give",
                words::count(learner.partial_rows() as usize, "row")
            ));
        }
        let convergence = learner.infer(&settings, &mut watch)?;
        learner.fit_reals()?;
        let held_out = learner.score(&mut warnings)?;
        warnings.extend(learner.unseen());
        Ok(Learned {
            rows,
            learned_terms: learner.learned_terms(),
            terms: program.model().terms.len(),
            convergence,
            held_out,
            warnings,
            learner,
            options: program.options.clone(),
        })
    }

    /// Its parts, unless it has more than rows to learn from.
    pub(super) fn into_rows(self) -> Option<(Vec<Data<'a>>, Settings, Watch<'a>)> {
        let rows = self.materials.into_iter().map(|material| match material {
            Material::Rows(data) => Some(data),
            Material::Counts(_) | Material::Partitions(_) => None,
        });
        let rows = rows.collect::<Option<_>>()?;
        (self.held_out.is_empty() && self.since.is_none()).then_some((
            rows,
            self.settings,
            self.watch,
        ))
    }

    fn rename(mut self, variable: &str, column: &str, lagged: bool) -> Self {
        let renamed = RenamedColumn { variable: variable.into(), column: column.into(), lagged };
        self.settings.columns.renamed.push(renamed);
        self
    }
}

/// For rows that lie on other machines. Each of those has a lesson with the same settings.
#[doc(hidden)]
impl Lesson<'_> {
    /// Learns from `partitions`, in place of [`data`](Self::data).
    pub fn partitions(mut self, partitions: impl Partitions + 'static) -> Self {
        self.materials.push(Material::Partitions(Box::new(partitions)));
        self
    }

    /// Counts the `rows` of one partition.
    pub fn count_partition(
        self,
        program: &Program,
        rows: Data<'_>,
    ) -> Result<PartitionCounts, Error> {
        let (learner, count) = self.read_partition(program, rows)?;
        learner.into_partition_counts(count)
    }

    /// Makes one pass of EM over them.
    pub fn pass_over_partition(
        self,
        program: &Program,
        rows: Data<'_>,
        tables: &PassTables,
    ) -> Result<PartitionPass, Error> {
        self.read_partition(program, rows)?.0.into_partition_pass(tables)
    }

    fn read_partition(
        mut self,
        program: &Program,
        rows: Data<'_>,
    ) -> Result<(Learner, u64), Error> {
        self.settings.is_partition = true;
        let mut learner = Learner::new(&program.loaded, &self.settings, &program.options)?;
        let count = learner.read(rows, Purpose::Training, &self.settings, &mut self.watch)?;
        Ok((learner, count))
    }
}

impl Learned {
    /// The program's own text with the counts in it, to be saved at `path`, which is not touched. The
    /// paths that the text names are adjusted to that folder, and `loader` shows that it loads there.
    pub fn text(&self, path: impl AsRef<Path>, loader: &dyn Loader) -> Result<String, Error> {
        self.learner.text(path.as_ref(), loader)
    }

    /// The mean and sd of each learned bell that has data. They are worked out at each call.
    pub fn bells(&self) -> impl Iterator<Item = FittedBell> {
        self.learner.bells().into_iter()
    }

    /// The program with its learned tables, ready to be asked. `loader` gives the other files that it names.
    pub fn program(&self, loader: &dyn Loader) -> Result<Program, Error> {
        let path = self.learner.path();
        let loaded = self.learner.load_text(path, &self.text(path, loader)?, loader)?;
        Ok(Program { loaded, options: self.options.clone() })
    }
}

impl fmt::Debug for Lesson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lesson").field(&self.settings).finish()
    }
}

impl fmt::Debug for Learned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Learned({} terms from {} rows)", self.learned_terms, self.rows)
    }
}
