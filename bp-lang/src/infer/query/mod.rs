//! Questions about one case.
//!
//! The known values are fixed before anything is planned, so each answer is a plan that runs once,
//! unless the `monitor` has one for any evidence.
//! That suits what a compiled question cannot do: check all the evidence, give every marginal, and
//! maximise or draw over more variables than a joint table could hold.

mod ancestral;
pub(crate) mod arguments;
mod best;
mod choose;
mod conflict;
mod decided;
mod draws;
mod estimate;
mod evidence;
mod finding;
mod frontier;
mod joint_value;
mod marginals;
mod monitor;
mod next;
mod reals;
mod setting;
mod top;
mod why;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

pub use best::Best;
use bp_runtime::compiler::{NameIndex, Runner, printable};
use bp_runtime::number::Wide;
use bp_runtime::{Answer, Input, Plan, Variable};
pub use draws::Draws;
pub(crate) use estimate::offer_estimate;
pub use finding::{Estimate, Finding, LikelyBound, Wanted};
pub use joint_value::JointValue;
pub use marginals::{Density, Marginals};
pub use next::{Candidate, Next};
pub use reals::{SavedTracker, Tracker};
pub use why::{Effect, Why};

use self::decided::Decisions;
use self::evidence::{AskedCase, Observation, Seen};
use self::monitor::Monitor;
use crate::base::diagnostic::codes::{BAD_EVIDENCE, NEEDS_INPUT};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::{Options, limits};
use crate::compile::plan::{self, Goal, Usage};
use crate::compile::simplify::{self, Expression, Factor, FactorKind, Narrowed, Preserve};
use crate::compile::{lint_graph, phases, policy};
use crate::infer::estimate::Approximation;
use crate::model::{Form, How, Model, Question, Term, Var, Weight};

/// A question and the known values of one case.
///
/// Unlike a [`Plan`](crate::Plan), it checks all of the evidence, even what does not bear on the
/// answer, and names the observations that conflict.
///
/// A query owns all that it needs, so a `Query<'static>` can outlive its program and live in a struct.
/// The lifetime is there only so that code which names one keeps compiling.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    pub(crate) model: Arc<Model>,
    pub(crate) options: Options,
    pub(crate) question: Question,
    /// Whether every variable is searched unless it is observed.
    of_all: bool,
    searched: Vec<Variable>,
    known: Vec<(Variable, Input)>,
    /// The variable of each of `known`, and what has been set for it.
    seen: Vec<(Var, Option<Seen>)>,
    /// How many values each of `known` has.
    sizes: Vec<u32>,
    monitor: Monitor,
    /// The plan of its question, once many cases have needed one. Its clones share it.
    compiled: Arc<OnceLock<Result<Plan, Error>>>,
    pub(crate) approximation: Option<Approximation>,
    has_reals: bool,
    weigher: reals::KeptWeigher,
    /// Only a query of all variables has them, and only if its model does.
    decisions: Option<Decisions>,
    /// The model before any decision followed a policy, and before any variable was cut from its parents.
    whole: Arc<Model>,
    /// The positions in `known` whose last setting was refused.
    spoilt: BTreeSet<usize>,
    by_name: NameIndex,
    /// The warning that the last answer left some evidence unchecked.
    unchecked: OnceLock<Diagnostic>,
    lifetime: PhantomData<&'a ()>,
}

impl Query<'_> {
    pub(crate) fn of_question(
        model: &Arc<Model>,
        options: &Options,
        question: Question,
    ) -> Result<Self, Error> {
        let seen = policy::followed_for(model, &question, options)?;
        let inputs = phases::inputs(&seen, &question)?;
        let seen = match seen {
            _ if question.interventions(model).next().is_some() => {
                seen.with_interventions(question.interventions(model)).into()
            }
            Cow::Owned(following) => following.into(),
            Cow::Borrowed(_) => Arc::clone(model),
        };
        Ok(Self { model: seen, ..Self::new(model, options, question, inputs, false) })
    }

    pub(crate) fn of_all(model: &Arc<Model>, options: &Options) -> Self {
        let question = crate::compile::monitor::question_of_all(model);
        let inputs = model.vars().map(|var| (var, Input::OptionalValue)).collect();
        let mut query = Self {
            decisions: Decisions::of(model, options),
            ..Self::new(model, options, question, inputs, true)
        };
        query.cut_what_is_decided();
        query
    }

    /// Gives a query of all variables the model for the decisions that have values now.
    fn cut_what_is_decided(&mut self) {
        if let Some(decisions) = &self.decisions {
            self.model = decisions.model(|var| self.seen[var.index()].1.is_some());
        }
    }

    fn is_decision(&self, position: usize) -> bool {
        self.decisions.as_ref().is_some_and(|it| it.all.contains(&self.seen[position].0))
    }

    fn new(
        model: &Arc<Model>,
        options: &Options,
        question: Question,
        inputs: Vec<(Var, Input)>,
        of_all: bool,
    ) -> Self {
        let variable = |var| model.variable(var).public();
        let known: Vec<(Variable, Input)> =
            inputs.iter().map(|&(var, input)| (variable(var), input)).collect();
        Self {
            model: Arc::clone(model),
            options: options.clone(),
            approximation: None,
            has_reals: simplify::involves_reals(model, &question),
            weigher: reals::KeptWeigher::default(),
            of_all,
            searched: question.searched.iter().map(|&var| variable(var)).collect(),
            by_name: NameIndex::new(&known),
            sizes: known.iter().map(|known| known.0.values().count() as u32).collect(),
            monitor: Monitor::default(),
            compiled: Arc::default(),
            decisions: None,
            whole: Arc::clone(model),
            known,
            seen: inputs.into_iter().map(|(var, _)| (var, None)).collect(),
            spoilt: BTreeSet::new(),
            question,
            unchecked: OnceLock::new(),
            lifetime: PhantomData,
        }
    }

    /// The searched variables. In a query of all variables, observed ones are among them.
    pub fn searched(&self) -> &[Variable] {
        &self.searched
    }

    /// Makes a query of all variables search only these `variables`. The others can still be set.
    pub fn search_only(
        &mut self,
        variables: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(), Error> {
        if !self.of_all {
            return Err(refusal(
                "this query searches what its question says".into(),
                "start from `query_all`",
            ));
        }
        let positions = variables.into_iter().map(|name| self.position(name.as_ref()));
        let positions: BTreeSet<usize> = positions.collect::<Result<_, _>>()?;
        self.question.searched = positions.iter().map(|&position| self.seen[position].0).collect();
        self.searched = positions.iter().map(|&position| self.known[position].0.clone()).collect();
        self.monitor = Monitor::default();
        Ok(())
    }

    /// Makes a query of all variables set `variable` from outside, as `do` does in a question: its value then
    /// says nothing about its causes. From now on it needs a value.
    pub fn intervene_on(&mut self, variable: &str) -> Result<(), Error> {
        let position = self.position(variable)?;
        if !self.of_all {
            return Err(refusal(
                "this query sets from outside what its question says".into(),
                format!("write `do({})` in the question", printable(variable)),
            ));
        }
        let var = self.seen[position].0;
        let term = self.model.owners()[var.index()].map(|id| self.model.term(id));
        self.model.refuse_intervention(var, term).map_or(Ok(()), Err)?;
        self.model = self.model.with_interventions([var]).into();
        if let Some(Decisions { uncut, .. }) = &mut self.decisions {
            *uncut = uncut.with_interventions([var]).into();
        }
        self.known[position].1 = Input::Value;
        self.monitor = Monitor::default();
        Ok(())
    }

    /// The variables that can be set, as [`Plan::known`](crate::Plan::known) lists them. In a query
    /// of all variables each is optional, and takes either a value or weights.
    pub fn known(&self) -> &[(Variable, Input)] {
        &self.known
    }

    /// Whether its question is a filter, of which a query answers only the first step.
    pub fn is_filter(&self) -> bool {
        !self.question.carry.is_empty()
    }

    pub(crate) fn is_of_all(&self) -> bool {
        self.of_all
    }

    /// The plan of its question. A query of all variables has none, since its question can change.
    pub(crate) fn compiled(&self) -> Option<Result<Plan, Error>> {
        let compile = || phases::compile(&self.model, &self.question, &self.options);
        (!self.of_all).then(|| self.compiled.get_or_init(compile).clone())
    }

    fn planned_distribution(&self) -> Result<Answer<'_>, Error> {
        if self.has_reals {
            return self.mixture()?.into_answer().map_err(|_| {
        refusal("this answer is about reals, or is not exact, and so is no table of probabilities".into(), "ask for its `mixture`")
    });
        }
        let case = self.case()?;
        if case.searched.len() < self.searched.len() {
            return Err(refusal(
                "a joint table cannot cover observed variables".into(),
                "ask for marginals, the best value or draws, or name the searched variables in a question",
            ));
        }
        let probabilities = self.joint(&case)?;
        self.check_the_rest(&case)?;
        Ok(Answer::new(&self.searched, probabilities.into()))
    }

    /// A warning, if an answer was given although checking the rest of the evidence cost too much.
    pub fn warning(&self) -> Option<&Diagnostic> {
        self.unchecked.get()
    }

    /// The [observed case](Self::observed_case) of a question that has probabilities to give.
    fn case(&self) -> Result<AskedCase, Error> {
        if !self.chooses() {
            return self.observed_case();
        }
        let message = format!(
            "{} is a `choose`, which gives utilities and no probabilities",
            lint_graph::subject(&self.question)
        );
        Err(refusal(message, "ask it for the expected utilities, or for what to see next"))
    }

    /// All that is observed, if nothing that the question needs is missing.
    fn observed_case(&self) -> Result<AskedCase, Error> {
        let model = &*self.model;
        model.require_sizes()?;
        let fixed = self.question.known.iter().filter_map(|known| match known.how {
            How::Fixed(index) => Some(Observation {
                var: known.var,
                seen: known.number.map_or(Seen::Value(index), Seen::Real),
            }),
            How::Given | How::Optional | How::Soft => None,
        });
        let mut case = AskedCase::new(self.question.searched.clone(), fixed.collect());
        let mut missing = Vec::new();
        for (position, (var, seen)) in self.seen.iter().enumerate() {
            let (variable, input) = &self.known[position];
            match seen {
                _ if self.spoilt.contains(&position) => missing.push(spoilt(variable)),
                Some(seen) => {
                    missing.extend(self.refuse_empty_input(position).err());
                    case.observations.push(Observation { var: *var, seen: seen.clone() });
                }
                None if matches!(input, Input::OptionalValue | Input::UnusedWeights) => {}
                // An array may have very many elements, and each message takes a pass over the terms.
                None if missing.len() >= limits::DIAGNOSTICS => {}
                None => missing.push(self.missing(variable, *input)),
            }
        }
        if self.of_all {
            let mut observed = vec![false; model.variables.len()];
            case.values().for_each(|(var, _)| observed[var.index()] = true);
            case.searched.retain(|var| !observed[var.index()]);
            if missing.is_empty() {
                missing = self.terms_without_numbers(&case);
            }
        }
        if missing.is_empty() { Ok(case) } else { Err(Error::new(missing)) }
    }

    /// The errors for the `unknown` and `input` terms that a query of all variables needs in `case`.
    fn terms_without_numbers(&self, case: &AskedCase) -> Vec<Diagnostic> {
        const GIVE_VALUES: &str =
            "give each variable of that term a value, or give the term a form such as `uniform`";
        let model = &*self.model;
        let question = case.question(model, &self.question);
        let unsolved = self.decisions.as_ref().and_then(|it| it.unsolved.as_ref());
        if let Some(error) = unsolved.filter(|_| simplify::needs_policy(model, &question)) {
            return error.diagnostics().to_vec();
        }
        let bearings = simplify::bearings(model, &question);
        let unknown = lint_graph::errors(model, &question, &bearings).into_iter();
        let unset_inputs = lint_graph::bearing_terms(model, &bearings)
            .filter(|term| matches!(term.form, Form::Input))
            .map(|term| term.left[0].index())
            .filter(|&position| self.seen[position].1.is_none())
            .map(|position| self.missing(&self.known[position].0, Input::Weights));
        unknown.map(|error| error.with_help(GIVE_VALUES)).chain(unset_inputs).collect()
    }

    /// The weights of an `input` term are divided by their total, so they must not all be zero.
    fn refuse_empty_input(&self, position: usize) -> Result<(), Diagnostic> {
        let (var, Some(Seen::Weights(weights))) = &self.seen[position] else { return Ok(()) };
        let is_input = |term: &Term| matches!(term.form, Form::Input) && term.left == [*var];
        if weights.iter().any(|&weight| weight > 0.0) || !self.model.terms.iter().any(is_input) {
            return Ok(());
        }
        let name = printable(self.known[position].0.name());
        let message = format!("the weights of `{name}` are all 0, which is impossible");
        Err(Diagnostic::error(BAD_EVIDENCE, message)
            .with_help("give at least one value a weight above 0"))
    }

    /// The error for a `variable` that was told nothing.
    fn missing(&self, variable: &Variable, input: Input) -> Diagnostic {
        let name = printable(variable.name());
        let subject = lint_graph::subject(&self.question);
        let ones = simplify::abridged(variable.values().labels().map(|_| "1".to_owned()), ",");
        match input {
            Input::Value | Input::OptionalValue => {
                let first = variable.values().label(0);
                let has_it = |term: &&Term| {
                    simplify::vars(term).any(|var| self.model.variable(var).name == variable.name())
                };
                let can_miss = !self.of_all
                    && !self
                        .model
                        .terms
                        .iter()
                        .filter(has_it)
                        .any(|term| matches!(term.form, Form::Unknown));
                let or_else = can_miss
                    .then(|| format!(", or write `{name}?` in the question to let it be missing"));
                Diagnostic::error(BAD_EVIDENCE, format!("{subject} needs a value for `{name}`"))
                    .with_help(format!(
                        "give one, as in `{name}={}`{}",
                        printable(&first),
                        or_else.unwrap_or_default()
                    ))
            }
            _ => Diagnostic::error(NEEDS_INPUT, format!("{subject} needs weights for `{name}`"))
                .with_help(format!("give one for each of its values, as in `{name}~{ones}`")),
        }
    }

    fn joint(&self, case: &AskedCase) -> Result<Vec<f64>, Error> {
        // Narrowing would hide from the planner that the answer itself is too large.
        let outcomes: f64 = case.searched.iter().map(|&var| self.model.size(var) as f64).product();
        if 16.0 * outcomes > self.options.memory_limit as f64 {
            let planned = self.plan(&self.simplify(case, Preserve::Answer)?, Goal::Distribution)?;
            return Ok(run(planned).ok_or_else(|| self.conflict(case))?.0);
        }
        let narrowed = self.narrow(case, Preserve::Answer)?;
        let planned = self.plan(&narrowed.expression, Goal::Distribution)?;
        let (table, _) = run(planned).ok_or_else(|| self.conflict(case))?;
        Ok(narrowed.widen(&narrowed.expression.searched, &table))
    }

    fn narrow(&self, case: &AskedCase, scope: Preserve) -> Result<Narrowed, Diagnostic> {
        Narrowed::new(self.simplify(case, scope)?, 0.0, &self.options)
            .ok_or_else(|| self.conflict(case))
    }

    fn simplify(&self, case: &AskedCase, scope: Preserve) -> Result<Expression, Diagnostic> {
        self.simplify_as(&case.question(&self.model, &self.question), case, scope)
    }

    /// The expression of `question`, with the weights of `case`.
    fn simplify_as(
        &self,
        question: &Question,
        case: &AskedCase,
        scope: Preserve,
    ) -> Result<Expression, Diagnostic> {
        let is_discrete = |var: &Var| !self.model.is_real(*var);
        let part = (self.has_reals && question.searched.iter().all(is_discrete))
            .then(|| self.discrete_part(question, scope != Preserve::Answer))
            .transpose()?;
        let (model, question) = part
            .as_ref()
            .map_or((&*self.model, question), |(part, ..)| (&part.model, &part.question));
        let options = &self.options;
        let weights = case.weights();
        let request =
            simplify::Request { model, question, scope, weights: Some(&weights), options };
        let mut expression = simplify::simplify(&request)?;
        // No rewrite removes a searched variable, so these factors can join afterwards.
        for (&var, allowed) in &case.allowed {
            let weights = allowed.iter().map(|&it| if it { Weight::ONE } else { Weight::ZERO });
            expression.factors.push(Factor::new(
                "allowed",
                &[],
                &[var],
                FactorKind::Table(weights.collect()),
            ));
        }
        if scope == Preserve::Evidence {
            let ones = |var| Factor::new("1", &[], &[var], FactorKind::Constant(1.0));
            expression.factors.extend(case.loose_variables(model).map(ones));
        }
        Ok(expression)
    }

    fn plan(&self, expression: &Expression, goal: Goal<'_>) -> Result<Runner, Diagnostic> {
        plan::runner(expression, goal, Usage::Once, &self.options)
            .map_err(|refusal| phases::refused(&refusal, &self.question))
    }
}

/// The outputs of a plan that takes nothing, and the first one's total; `None` if that is zero.
fn run(mut runner: Runner) -> Option<(Vec<f64>, Wide)> {
    runner.answer().map(|(answer, total)| (answer.to_vec(), total))
}

fn log10(number: Wide) -> f64 {
    crate::base::wide::ln(number) * std::f64::consts::LOG10_E
}

fn spoilt(variable: &Variable) -> Diagnostic {
    let message = format!("what was last given for `{}` was refused", printable(variable.name()));
    Diagnostic::error(BAD_EVIDENCE, message).with_help("set it again, or unset it")
}

fn refusal(message: String, help: impl Into<String>) -> Error {
    Diagnostic::error(BAD_EVIDENCE, message).with_help(help).into()
}
