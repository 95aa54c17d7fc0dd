//! The front door: load a program, then compile its questions.

use std::path::{Path, PathBuf};

use bp_runtime::{Plan, TableSet, Tables, Variable};

use crate::base::Options;
use crate::base::diagnostic::{Diagnostic, Error, Severity};
use crate::base::disk::FileSystem;
use crate::base::source::Loader;
use crate::behaviour::{self, Difference, TableOrigin, Tuned};
use crate::compile::explain::Explanation;
use crate::compile::phases::Loaded;
use crate::compile::{advance, explain, lint_plans, phases, swappable};
use crate::emit::export::{Export, export};
#[cfg(feature = "hosts")]
use crate::emit::hosts::{self, Emitted, Host};
use crate::emit::interface::Interface;
use crate::emit::rust;
use crate::infer::query::{Query, Tracker};
use crate::infer::sequence::Sequence;
use crate::infer::solution::Solution;
use crate::learn;
use crate::load::check;
use crate::model::{Model, Question};

/// A checked Bayesian program.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) loaded: Loaded,
    pub(crate) options: Options,
}

impl Program {
    /// Reads and checks a `.bp` file, or a network in an interchange format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &FileSystem)
    }

    /// Like [`load`](Self::load), with every file supplied by `loader`.
    pub fn load_with(path: impl AsRef<Path>, loader: &dyn Loader) -> Result<Self, Error> {
        Ok(Self { loaded: phases::load(path.as_ref(), loader)?, options: Options::new() })
    }

    /// Every error and warning in the program at `path`, as `bp check` reports them.
    ///
    /// Beyond what loading finds, it plans each declared question: one may cost more than `options`
    /// allow, or have no answer for some known values. Then it proves the expectations.
    pub fn check(
        path: impl AsRef<Path>,
        loader: &dyn Loader,
        options: &Options,
    ) -> Vec<Diagnostic> {
        let (model, mut files) = phases::load_despite_errors(path.as_ref(), loader);
        files
            .diagnostics
            .extend(model.iter().flat_map(|model| lint_plans::findings(model, options)));
        // With an error, some form may have been made uniform, and an expectation would fail for nothing.
        if files.diagnostics.iter().all(|found| found.severity() != Severity::Error) {
            files.diagnostics.extend(model.iter().flat_map(|model| {
                behaviour::check(
                    model,
                    TableOrigin::Files { constants: loader.constants() },
                    options,
                )
            }));
        }
        files.diagnostics
    }

    /// Proves its expectations. There is an error for each that is unmet or not decided, and a warning for
    /// each that no case reaches.
    pub fn check_expectations(&self) -> Vec<Diagnostic> {
        behaviour::check(
            self.model(),
            TableOrigin::Files { constants: &self.loaded.constants },
            &self.options,
        )
    }

    /// Like [`check_expectations`](Self::check_expectations), on the tables of `set`, such as those
    /// that a game has swapped in or taught.
    ///
    /// # Errors
    /// If the set does not fit the program.
    pub fn check_expectations_on(&self, set: &TableSet) -> Result<Vec<Diagnostic>, Error> {
        Ok(behaviour::check(
            &swappable::with_tables(self.model(), set)?,
            TableOrigin::Swapped,
            &self.options,
        ))
    }

    /// How `new` differs from this program, in its tables and in its answers: to each question that both
    /// have, or else to `question`, which is a name in either or is written out.
    pub fn diff(&self, new: &Self, question: Option<&str>) -> Result<Difference, Error> {
        behaviour::diff([self.model(), new.model()], question, &self.options)
    }

    /// Finds a small change that meets all its expectations, as a text to be saved at `path`, which is not
    /// touched. `loader` gives the other files that it names.
    ///
    /// It may change the tables of the terms and the constants that `only` names, or any table if that is
    /// empty. A term is named by a variable on its left, or as `P(A | B)`.
    ///
    /// # Errors
    /// If it finds no way. The error then names the expectations that conflict.
    pub fn tune(
        &self,
        only: &[&str],
        path: impl AsRef<Path>,
        loader: &dyn Loader,
    ) -> Result<Tuned, Error> {
        behaviour::tune(&self.loaded, only, path.as_ref(), loader, &self.options)
    }

    /// Sets the limits within which its questions are planned.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Compiles `question`, to be asked many times. It is a declared name, or is written out like
    /// `P(Lung | Smoke=yes Xray)`.
    pub fn compile(&self, question: &str) -> Result<Plan, Error> {
        advance::complete_plan(&self.loaded.model, &self.question(question)?, &self.options)
    }

    /// Prepares to ask `question` for one case, in more ways than a plan can answer.
    pub fn query(&self, question: &str) -> Result<Query<'static>, Error> {
        Query::of_question(&self.loaded.model, &self.options, self.question(question)?)
    }

    /// Prepares to ask about every variable at once, given the values of any of them.
    pub fn query_all(&self) -> Query<'static> {
        Query::of_all(&self.loaded.model, &self.options)
    }

    /// The best policy of each decision, and what they are expected to bring.
    pub fn solve(&self) -> Result<Solution, Error> {
        Solution::of(self.model(), &self.options)
    }

    /// Prepares to record the steps of the filter `question`, for smoothing and the best path.
    pub fn sequence(&self, question: &str) -> Result<Sequence<'static>, Error> {
        Sequence::new(&self.loaded.model, self.question(question)?, &self.options)
    }

    /// Starts the filter `question`, which may have `real` variables.
    pub fn tracker(&self, question: &str) -> Result<Tracker, Error> {
        Tracker::new(self.query(question)?)
    }

    /// Compiles its declared questions apart from their numbers, so that tables can be swapped or
    /// taught between two calls. They start as its own.
    pub fn tables(&self) -> Result<Tables, Error> {
        swappable::instantiate(&swappable::blueprint(&self.loaded.model, &self.options)?.into())
    }

    /// Its tables as data, for a [`Tables`] of any model with the same variables and terms to load.
    pub fn table_set(&self) -> Result<TableSet, Error> {
        swappable::table_set(&self.loaded.model)
    }

    /// How `question` is simplified and planned, and what a call costs.
    pub fn explain(&self, question: &str) -> Result<Explanation, Error> {
        explain::explain(&self.loaded.model, &self.question(question)?, &self.options)
    }

    /// The Rust module that `bp_macros::program!` would generate, formatted.
    ///
    /// A `build.rs` writes it to `OUT_DIR`, and prints `cargo::rerun-if-changed` for each of
    /// [`files`](Self::files).
    ///
    /// # Errors
    /// If a question cannot be compiled, or an expectation is not proved.
    pub fn emit(&self) -> Result<String, Error> {
        self.require_expectations()?;
        Ok(rust::source(&Interface::of(&self.loaded.model, &self.options)?))
    }

    /// The same for another language, as one file that depends on nothing.
    ///
    /// # Errors
    /// Beyond those of [`emit`](Self::emit), if it has an `open` type or needs particles.
    #[cfg(feature = "hosts")]
    pub fn emit_for(&self, host: Host) -> Result<Emitted, Error> {
        self.require_expectations()?;
        hosts::emit(&self.loaded.model, &self.options, host)
    }

    /// The program as the contents of a file called `path`, which is not touched.
    ///
    /// The extension chooses the format: `.bp`, `.bif`, `.xmlbif`, `.net`, `.xdsl`, `.dne` or `.uai`, with
    /// `.gz` after it to compress. Every probability reads back as the same `f64`. `.dot` and `.gv`
    /// give only the graph, for Graphviz, and `.tables` only the numbers, for code in C, C# or JavaScript to swap in.
    ///
    /// ```
    /// let coin = "variable Coin { type discrete [2] { heads, tails }; }
    ///             probability (Coin) { table 0.5, 0.5; }";
    /// let loader = |_: &std::path::Path| Ok(coin.as_bytes().to_vec());
    /// let export = bp_lang::Program::load_with("coin.bif", &loader)?.export("coin.bp")?;
    /// assert!(String::from_utf8_lossy(&export.bytes).contains("heads: 0.5"));
    /// # Ok::<(), bp_lang::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the extension is none of these, or the format cannot hold one of the terms.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Export, Error> {
        export(&self.loaded.model, path.as_ref())
    }

    /// The text of its own file with the counts of `set` in its `learned` tables, as `bp learn`
    /// would leave it. `loader` gives the other files that it names.
    ///
    /// ```
    /// let text = "program Coin
    ///     variables { Side : { Heads, Tails } }
    ///     decomposition { P(Side) }
    ///     forms { P(Side) = learned }";
    /// let loader = |_: &std::path::Path| Ok(text.into());
    /// let program = bp_lang::Program::load_with("coin.bp", &loader)?;
    /// let mut tables = program.tables()?;
    /// tables.observe(&[("Side", "Heads")])?;
    /// let taught = program.text_with_counts(&tables.save(), &loader)?;
    /// assert!(taught.contains("learned counts v1 { Heads: 1, Tails: 0 }"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the set does not fit the program, lacks the counts of a learned table, or has new counts
    /// for a program that this one uses.
    pub fn text_with_counts(&self, set: &TableSet, loader: &dyn Loader) -> Result<String, Error> {
        learn::text_with_counts(&self.loaded, set, loader)
    }

    /// Its variables, in declared order.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable> {
        self.loaded.model.vars().map(|var| self.loaded.model.variable(var).public())
    }

    /// The names of its questions, in declared order.
    pub fn questions(&self) -> impl Iterator<Item = &str> {
        self.loaded.model.questions.iter().filter_map(|question| question.name.as_deref())
    }

    /// The warnings found while loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.loaded.warnings
    }

    /// Every file that the program was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.loaded.files
    }

    /// No code is generated for a program that does not behave as it says.
    pub(crate) fn require_expectations(&self) -> Result<(), Error> {
        let verdicts = self.check_expectations();
        let is_unmet = verdicts.iter().any(|found| found.severity() == Severity::Error);
        if is_unmet { Err(Error::new(verdicts)) } else { Ok(()) }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.loaded.model
    }

    fn question(&self, text: &str) -> Result<Question, Error> {
        self.loaded.model.require_sizes()?;
        check::question(&self.loaded.model, text).map_err(Error::new)
    }
}
