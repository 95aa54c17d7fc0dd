//! Starts a learner, and picks the terms that it learns.

use std::path::Path;

use super::growth::Growth;
use super::reals::{RealRows, RealTarget};
use super::sparse::{BYTES_PER_FULL_ENTRY, SparseTarget};
use super::spool::Spool;
use super::{Learner, Member, Purpose, Settings, Target, refusal};
use crate::base::Options;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits::{MODEL_ENTRIES, TABLE_ENTRIES};
use crate::compile::phases::{self, Loaded};
use crate::compile::plan::{self, show_bytes};
use crate::emit::export::export;
use crate::load::check;
use crate::load::formats::NetworkFormat;
use crate::model::{Ancestry, Count, Estimator, Form, Model, Question, SparseTable};

impl Learner {
    /// Prepares to teach `program`. Plans for incomplete rows keep within `options`.
    pub fn new(program: &Loaded, settings: &Settings, options: &Options) -> Result<Self, Error> {
        let path = &program.source.path;
        let mut learner = Self::with_open_sizes(&as_bp_text(program)?, settings, options)?;
        let Self { model, targets, sparse_targets, real_targets, .. } = &mut learner;
        *targets = dense_targets(model, settings, options.memory_limit)?;
        *sparse_targets = SparseTarget::all_of(model, settings);
        *real_targets = RealTarget::all_of(model);
        if targets.is_empty() && sparse_targets.is_empty() && real_targets.is_empty() {
            let message = format!("`{}` has no term to learn", path.display());
            let help = match (model.terms.is_empty(), settings.all) {
                (true, _) => {
                    "declare its variables and a `decomposition` first; the data then gives the numbers"
                }
                (false, true) => {
                    "`--all` learns only tables and `uniform` terms; give another term the form `learned`"
                }
                (false, false) => {
                    "give a term the form `learned`, or add `--all` to learn every table"
                }
            };
            return Err(refusal(message, help).into());
        }
        learner.make_unspecified_uniform();
        Ok(learner)
    }

    /// A learner that only scores `program`, whose tables stay as they are.
    pub(super) fn without_targets(
        program: &Loaded,
        settings: &Settings,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut learner = Self::with_open_sizes(program, settings, options)?;
        learner.make_unspecified_uniform();
        Ok(learner)
    }

    /// It comes after the targets are picked, or `--all` would learn these terms too.
    fn make_unspecified_uniform(&mut self) {
        for (id, term) in self.model.term_ids().zip(&mut self.model.terms) {
            if matches!(term.form, Form::Unknown | Form::Input) {
                term.form = Form::Uniform;
                self.unspecified.push(id);
            }
        }
    }

    /// A learner with no targets yet, whose open types take any value.
    fn with_open_sizes(
        program: &Loaded,
        settings: &Settings,
        options: &Options,
    ) -> Result<Self, Error> {
        settings.check()?;
        let mut model = Model::clone(&program.model);
        let filter = settings.filter.as_deref().map(|text| filter(&model, text)).transpose()?;
        let learned = model.terms.iter().filter(|term| term.is_learned());
        let was_learned = learned.map(|term| term.left[0]).collect();
        let growth = Growth::new(&mut model, &settings.sizes)?;
        Ok(Self {
            training: Spool::new(model.variables.len()),
            held_out: Spool::new(model.variables.len()),
            touched: Ancestry::new(&model),
            has_reals: model.has_reals(),
            real_targets: Vec::new(),
            real_training: RealRows::default(),
            real_held_out: RealRows::default(),
            options: options.clone(),
            prior: settings.prior,
            files: Vec::new(),
            purpose: Purpose::Training,
            partial_rows: 0,
            partitions: None,
            model,
            source: program.source.clone(),
            constants: program.constants.clone(),
            filter,
            targets: Vec::new(),
            sparse_targets: Vec::new(),
            written_out: Vec::new(),
            growth,
            sparse_log_likelihood: 0.0,
            was_learned,
            unspecified: Vec::new(),
        })
    }
}

/// Only `.bp` text can keep counts, so a network from another tool is converted first.
fn as_bp_text(program: &Loaded) -> Result<Loaded, Error> {
    let path = &program.source.path;
    if NetworkFormat::of(path).is_none() {
        return Ok(program.clone());
    }
    let converted = path.with_added_extension("bp");
    let bytes = export(&program.model, &converted)?.bytes;
    phases::load(&converted, &|_: &Path| Ok(bytes.clone()))
}

fn filter(model: &Model, text: &str) -> Result<Question, Error> {
    let question = check::question(model, text).map_err(Error::new)?;
    if question.carry.is_empty() {
        let help = "name a question such as `track = filter P(Rain_next | Umbrella) carry Rain_next -> Rain`";
        return Err(refusal(format!("`{text}` is not a filter"), help).into());
    } else if question.known.iter().any(|known| known.intervenes) {
        let help = "write the filter out without `do`, and make those variables' terms `unknown`";
        return Err(refusal(
            format!(
                "`{text}` sets variables from outside, which learning cannot take into account"
            ),
            help,
        )
        .into());
    }
    Ok(question)
}

/// The terms to learn that are not sparse. Each is left with a full table in `model`.
fn dense_targets(
    model: &mut Model,
    settings: &Settings,
    memory_limit: u64,
) -> Result<Vec<Target>, Diagnostic> {
    let mut targets = Vec::new();
    let mut entries = 0_usize;
    let mut large_bytes = 0;
    for members in Member::by_table(model) {
        let id = members[0].term;
        let term = model.term(id);
        let is_table = matches!(term.form, Form::Table(_) | Form::Uniform)
            && !term.left.is_empty()
            && term.right.iter().all(|&var| !model.is_real(var));
        let is_wanted = term.learned.is_some() || (settings.all && is_table);
        if !is_wanted || SparseTarget::is_for(model, term) {
            continue;
        }
        let family = term.family();
        let size = model.combinations(&term.family());
        entries = entries.saturating_add(size);
        if size > TABLE_ENTRIES || entries > MODEL_ENTRIES {
            let message = format!("`{}` has too many entries to learn", model.term_name(term));
            let help = "leave out `--all`, and give the form `learned` to the terms that need it";
            return Err(refusal(message, help).at(&term.span, "this term"));
        }
        if SparseTable::suits(model, term) {
            large_bytes += size as u64 * BYTES_PER_FULL_ENTRY;
            if large_bytes > memory_limit {
                let [bytes, limit] = [large_bytes, memory_limit].map(|it| show_bytes(it as f64));
                let name = model.term_name(term);
                let message =
                    format!("learning `{name}` needs {bytes} of memory, and the limit is {limit}");
                let help = "raise `--memory-limit`, or write `learned` with no grid of counts, which keeps only the rows that were seen";
                return Err(refusal(message, help).at(&term.span, "this term"));
            }
        }
        let (mut estimator, earlier) = match &term.learned {
            Some(learned) => (learned.estimator.clone(), learned.counts.clone()),
            None => (Estimator::DEFAULT, vec![Count::ZERO; size]),
        };
        estimator.override_prior(settings.prior);
        let sizes = model.sizes_of(&family);
        if !matches!(&term.form, Form::Table(table) if table.vars == family) {
            model.term_mut(id).form = Form::Table(plan::tabulate(model, term)?);
        }
        let counted = vec![Count::ZERO; size];
        targets.push(Target {
            term: id,
            estimator,
            members,
            sizes,
            earlier,
            counted,
            inferred: false,
        });
    }
    Ok(targets)
}
