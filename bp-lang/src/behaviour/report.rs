//! Words the verdict on an expectation as a diagnostic.

use bp_runtime::compiler::printable;

use super::claim::Claim;
use super::gradient::{Sensitivity, has_slopes, tables_of, weighed_terms};
use super::patterns::MarkedCases;
use super::prove::{Failure, Proof, Tally};
use crate::base::Options;
use crate::base::diagnostic::codes::{
    UNDECIDED_EXPECTATION, UNMET_EXPECTATION, UNREACHED_EXPECTATION,
};
use crate::base::diagnostic::{Diagnostic, Verdict, words};
use crate::base::source::Span;
use crate::model::{Expectation, Measure, Model};

const CELLS_SHOWN: usize = 3;
const PATTERNS_SHOWN: usize = 3;
/// A command is broken into lines of about this many bytes.
const COMMAND_WIDTH: usize = 200;

pub(super) struct Reporter<'a> {
    pub model: &'a Model,
    pub expectation: &'a Expectation,
    pub origin: TableOrigin<'a>,
    pub options: &'a Options,
}

/// Where the numbers of a model come from.
#[derive(Clone, Copy)]
pub(crate) enum TableOrigin<'a> {
    /// Its files, with these constants set.
    Files { constants: &'a [(String, String)] },
    /// No file has them: they were swapped in, taught or tuned.
    Swapped,
}

impl Reporter<'_> {
    pub fn diagnostic(&self, proof: &Proof) -> Option<Diagnostic> {
        let Expectation { name, span, when, .. } = self.expectation;
        Some(match proof {
            Proof::Holds => return None,
            Proof::Fails(failure) => self.unmet(failure),
            Proof::Unreached => Diagnostic::warning(UNREACHED_EXPECTATION, format!("no case reaches `{name}`, so it proves nothing"))
                .at(when.as_ref().map_or(span, |when| &when.span), "no possible case has this")
                .with_help("look for a condition that contradicts another, or for values that a 0 in the tables rules out")
                .with_verdict(Verdict { cases: Some(0), failing: Some(0), ..self.verdict() }),
            Proof::Undecided => Diagnostic::error(UNDECIDED_EXPECTATION, format!("`{name}` is not decided"))
                .at(span, "no case was found to fail, but the work ran out before a proof")
                .with_help("narrow it with `when`, leave more room in its numbers, or raise `--work-limit`")
                .with_verdict(self.verdict()),
        })
    }

    fn verdict(&self) -> Verdict {
        let question = self.expectation.question.name.clone().unwrap_or_default();
        Verdict {
            expectation: self.expectation.name.clone(),
            question,
            cases: None,
            failing: None,
            known: None,
        }
    }

    fn unmet(&self, failure: &Failure) -> Diagnostic {
        let Expectation { name, gives, .. } = self.expectation;
        let failing = failure.tally.as_ref().map(|tally| tally.failing.len());
        let cases = failure.tally.as_ref().map(|tally| tally.failing.len() + tally.passing.len());
        let message = match failing.zip(cases) {
            Some((failing, cases)) => {
                format!("`{name}` fails in {failing} of {}", words::count(cases, "case"))
            }
            None => format!("`{name}` fails in some cases, which are too many to count"),
        };
        let worst = if failure.tally.is_some() {
            "the worst case"
        } else {
            "the worst case that was found"
        };
        let mut help = failure.tally.as_ref().map_or_else(Vec::new, |tally| self.patterns(tally));
        help.push(match self.origin {
            TableOrigin::Files { .. } => format!("to see {worst}:"),
            TableOrigin::Swapped => format!("{worst} is:"),
        });
        let mut case = failure.worst.clone();
        for position in 0..1 + usize::from(self.expectation.trend.is_some()) {
            help.push(Claim::at_answer(self.expectation, position, &mut case, |case| {
                self.command(case)
            }));
        }
        let error = Diagnostic::error(UNMET_EXPECTATION, message)
            .at(&gives.span, self.numbers(failure).unwrap_or_default());
        let error = self
            .blame(failure)
            .into_iter()
            .flatten()
            .fold(error, |error, (span, label)| error.at(&span, label));
        error.with_help(help.join("\n")).with_verdict(Verdict {
            cases,
            failing,
            known: Some(self.known(&failure.worst)),
            ..self.verdict()
        })
    }

    fn patterns(&self, Tally { space, passing, failing }: &Tally) -> Vec<String> {
        let variables = space.vars.iter().map(|&var| self.model.variable(var)).collect();
        let cases = MarkedCases { space, variables, marked: failing, others: passing };
        let common = cases.common();
        let groups = cases.groups(PATTERNS_SHOWN);
        if let [(only, count)] = &groups[..]
            && *count == failing.len()
        {
            return vec![format!("those that fail are all with {only}, and no others")];
        }
        let each = groups.iter().enumerate().map(|(position, (pattern, count))| match position {
            0 => format!("it fails in all {count} with {pattern}"),
            _ => format!("and in {count} more with {pattern}"),
        });
        common
            .map(|common| format!("those that fail are all with {common}"))
            .into_iter()
            .chain(each)
            .collect()
    }

    /// What the answer of the worst case has, of all that the expectation reads.
    fn numbers(&self, Failure { worst, answers, .. }: &Failure) -> Option<String> {
        let mut claim = Claim::new(self.model, self.expectation);
        let mut case = worst.clone();
        let first = claim.value(0, &mut case, answers).ok()?;
        if let Some(trend) = self.expectation.trend {
            let second = claim.value(1, &mut case, answers).ok()?;
            let variable = self.model.variable(trend.with);
            let [from, to] =
                [0, 1].map(|step| variable.ty.values.label(worst[trend.with.index()] + step));
            let [first, second] = Some([first, second].map(words::probability))
                .filter(|[a, b]| a != b)
                .unwrap_or([first, second].map(|it| it.to_string()));
            return Some(format!(
                "at worst it goes from {first} to {second}, as `{}` goes from `{from}` to `{to}`",
                variable.name
            ));
        }
        let shown = self.expectation.measures.iter().map(|(register, measure)| match measure {
            Measure::Probability(event) => format!(
                "`P({})` is {}",
                event.span.text(),
                words::probability(claim.measured(*register))
            ),
            Measure::Best(var) => {
                let variable = self.model.variable(*var);
                let p = answers[0].iter().copied().fold(0.0, f64::max);
                let with = (!self.expectation.question.chooses)
                    .then(|| format!(", with {}", words::probability(p)));
                format!(
                    "`best({})` is `{}`{}",
                    variable.name,
                    variable.ty.values.label(case[var.index()]),
                    with.unwrap_or_default()
                )
            }
        });
        Some(if self.expectation.measures.is_empty() {
            "this is false".into()
        } else {
            format!("at worst {}", words::and(shown))
        })
    }

    /// The entries that cost the worst case most of its margin, compared with a uniform table.
    fn blame(&self, Failure { worst, answers, .. }: &Failure) -> Option<Vec<(Span, String)>> {
        let Self { model, expectation, options, .. } = *self;
        if !has_slopes(model, &expectation.question) {
            return None;
        }
        let terms = weighed_terms(model, &expectation.question);
        let tables = tables_of(model, &terms).ok()?;
        let mut sensitivity =
            Sensitivity::new(model, &expectation.question, &terms, options).ok()?;
        sensitivity.load(tables.iter());
        let mut slopes: Vec<Vec<f64>> = tables.iter().map(|table| vec![0.0; table.len()]).collect();
        sensitivity
            .add_slopes(
                &mut Claim::new(model, expectation),
                &mut worst.clone(),
                answers,
                &mut slopes,
            )
            .ok()?;
        let mut costs = Vec::new();
        for (position, (table, slopes)) in tables.iter().zip(&slopes).enumerate() {
            let outcomes = model.combinations(&model.term(terms[position]).left) as f64;
            let cost = |entry: usize| -slopes[entry] * libm::log(table[entry] * outcomes);
            costs.extend(
                (0..table.len())
                    .filter(|&entry| cost(entry) > 0.01)
                    .map(|entry| (cost(entry), position, entry)),
            );
        }
        costs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let label = |&(_, position, entry): &(f64, usize, usize)| {
            let term = model.term(terms[position]);
            let span = model.cells_of(term).swap_remove(entry).unwrap_or_else(|| term.span.clone());
            let fault = if slopes[position][entry] > 0.0 { "low" } else { "high" };
            (
                span,
                format!(
                    "{} is {}, which is too {fault}",
                    model.entry_name(term, entry),
                    words::probability(tables[position][entry])
                ),
            )
        };
        let mut labels: Vec<(Span, String)> = Vec::new();
        for (span, text) in costs.iter().take(CELLS_SHOWN).map(label) {
            if !labels.iter().any(|(earlier, _)| earlier.contains(&span)) {
                labels.push((span, text));
            }
        }
        Some(labels)
    }

    fn known(&self, case: &[usize]) -> Vec<(String, String)> {
        let variables = self
            .expectation
            .question
            .given()
            .map(|var| (self.model.variable(var), case[var.index()]));
        variables
            .map(|(variable, index)| {
                (variable.name.clone(), variable.ty.values.label(index).into_owned())
            })
            .collect()
    }

    /// The `bp ask` that answers `case`, as a shell takes it. Of tables that no file has, it is the case alone.
    fn command(&self, case: &[usize]) -> String {
        let pair = |(name, value): &(String, String)| format!("{name}={value}");
        let TableOrigin::Files { constants } = self.origin else {
            let known = Vec::from_iter(self.known(case).iter().map(pair)).join(" ");
            return if known.is_empty() {
                "nothing known".into()
            } else {
                printable(&known).into_owned()
            };
        };
        let head =
            [self.expectation.span.source.path.display().to_string(), self.verdict().question];
        let settings = constants.iter().map(|constant| format!("--set={}", pair(constant)));
        let mut command = "bp ask".to_owned();
        for word in head.into_iter().chain(self.known(case).iter().map(pair)).chain(settings) {
            let is_full =
                command.rsplit('\n').next().is_some_and(|line| line.len() > COMMAND_WIDTH);
            command += if is_full { " \\\n    " } else { " " };
            let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_=./+-:".contains(c));
            command += &if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) };
        }
        command
    }
}
