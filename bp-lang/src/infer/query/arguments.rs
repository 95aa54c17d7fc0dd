//! Known values as people write them: `V=value` and `V~w1,w2,…`, or in a UAI evidence file.

use std::collections::HashSet;
use std::path::Path;

use bp_runtime::Variable;
use bp_runtime::compiler::{Case, Told, normalize, printable};

use super::Query;
use crate::base::diagnostic::codes::BAD_EVIDENCE;
use crate::base::diagnostic::{Diagnostic, Error, words};
use crate::base::source::Loader;
use crate::load::check::Files;
use crate::load::formats::{UaiEvidence, read_uai_query};
use crate::syntax::cell::read_weight;

impl Query<'_> {
    /// Sets known values that are written as the command takes them: `Smoke=yes`, or weights as
    /// `Xray~0.2,0.8` or `Xray~true:0.8,false:0.2`. Each must be about another variable.
    ///
    /// Where a variable takes weights, `V=value` gives that value all the weight. In a query of all variables,
    /// `do(V=value)` [sets it from outside](Self::intervene_on), and `do(V)` leaves the value to be given later.
    pub fn set_all(&mut self, arguments: impl IntoIterator<Item: AsRef<str>>) -> Result<(), Error> {
        let mut told = HashSet::new();
        for argument in arguments {
            let argument = argument.as_ref();
            let is_name = |text: &str| self.by_name.find(&self.known, text).is_some();
            let starts_with_name =
                argument.match_indices(['=', '~']).any(|(at, _)| is_name(&argument[..at]));
            let inner = argument
                .strip_prefix("do(")
                .and_then(|rest| rest.strip_suffix(')'))
                .filter(|_| !starts_with_name);
            if let Some(name) = inner.filter(|inner| is_name(inner) || !inner.contains(['=', '~']))
            {
                self.intervene_on(name)?;
                continue;
            }
            let (position, sign, text) = self.split(inner.unwrap_or(argument))?;
            if inner.is_some() {
                let variable = self.known[position].0.clone();
                self.intervene_on(variable.name())?;
            }
            let (variable, input) = &self.known[position];
            if !told.insert(position) {
                return Err(given_twice(variable).into());
            }
            let weights = match sign {
                "~" => read_weights(variable, text.split(',')),
                _ if input.takes_weights() => {
                    index_of(variable, text).map(|it| certainly(variable, it))
                }
                _ => {
                    self.tell(position, Told::Text(text))?;
                    continue;
                }
            };
            let weights = weights.inspect_err(|_| self.spoil(position))?;
            self.tell(position, Told::Weights(&weights))?;
        }
        Ok(())
    }

    /// Sets the values in a UAI evidence file, whose indices count the program's variables and values in
    /// declared order. None of those variables may be set already. It returns the file's warnings.
    #[doc(hidden)]
    pub fn set_from_file(
        &mut self,
        path: impl AsRef<Path>,
        loader: &dyn Loader,
    ) -> Result<Vec<Diagnostic>, Error> {
        let file = UaiEvidence::read(&Files::read_one(path.as_ref(), loader)?, &self.model)?;
        for (variable, value) in &file.observations {
            let position = self.position(variable)?;
            if self.is_set(position) {
                return Err(given_twice(&self.known[position].0).into());
            }
            self.tell(position, Told::Text(value))?;
        }
        Ok(file.warnings)
    }

    /// Makes a query of all variables search only those in a UAI query file, whose indices count the
    /// program's variables in declared order.
    #[doc(hidden)]
    pub fn search_from_file(
        &mut self,
        path: impl AsRef<Path>,
        loader: &dyn Loader,
    ) -> Result<(), Error> {
        let names = read_uai_query(&Files::read_one(path.as_ref(), loader)?, &self.model)?;
        self.search_only(names)
    }

    /// The position of the variable that `argument` names, its sign, and the text after that. A name may
    /// hold a sign itself, so the split is the first that leaves a known name.
    fn split<'t>(&self, argument: &'t str) -> Result<(usize, &'t str, &'t str), Error> {
        let mut signs = argument.match_indices(['=', '~']);
        let follows_name =
            |&(at, _): &(usize, &str)| self.by_name.find(&self.known, &argument[..at]).is_some();
        let Some((at, sign)) = signs.clone().find(follows_name).or_else(|| signs.next()) else {
            if let Some(error) =
                argument.find(['<', '>']).and_then(|at| comparison(&argument[..=at], argument))
            {
                return Err(error.into());
            }
            let shown = printable(argument);
            let message = format!(
                "`{shown}` gives no value; write `{shown}=value`, with no spaces around the `=`"
            );
            return Err(bad_evidence(message).into());
        };
        let name = normalize(&argument[..at]);
        let position = self
            .position(&name)
            .map_err(|error| comparison(&name, argument).map_or(error, Error::from))?;
        Ok((position, sign, &argument[at + 1..]))
    }
}

/// The weights that say that `variable` has its value at `index`.
pub(crate) fn certainly(variable: &Variable, index: usize) -> Vec<f64> {
    (0..variable.values().count()).map(|other| if other == index { 1.0 } else { 0.0 }).collect()
}

/// Reads `0.2`, `0.8` in declared order, or `true:0.8`, `false:0.2` in any.
pub(crate) fn read_weights(
    variable: &Variable,
    parts: impl IntoIterator<Item: AsRef<str>>,
) -> Result<Vec<f64>, Diagnostic> {
    let values = variable.values();
    let fault = |fault: String| {
        bad_evidence(format!("the weights of `{}` {fault}", printable(variable.name())))
    };
    let mut in_order = Vec::new();
    let mut labelled = Vec::new();
    for part in parts {
        let (label, text) = match part.as_ref().rsplit_once(':') {
            Some((label, text)) => (Some(label), text),
            None => (None, part.as_ref()),
        };
        let weight = number(text.trim())
            .map_err(|why| fault(format!("include `{}`, {why}", printable(text))))?;
        let Some(label) = label else {
            in_order.push(weight);
            continue;
        };
        labelled.resize(values.count(), None);
        if labelled[index_of(variable, label.trim())?].replace(weight).is_some() {
            return Err(fault(format!("name `{}` twice; keep one", printable(label))));
        }
    }
    if labelled.is_empty() {
        Ok(in_order)
    } else if !in_order.is_empty() {
        Err(fault("mix named and unnamed values; name all or none".into()))
    } else if let Some(missing) = labelled.iter().position(Option::is_none) {
        let label = values.label(missing);
        Err(fault(format!("leave out `{}`; give it a weight, which may be 0", printable(&label))))
    } else {
        Ok(labelled.into_iter().flatten().collect())
    }
}

/// A weight is written like a table's cell.
fn number(text: &str) -> Result<f64, &'static str> {
    let weight = read_weight(text.strip_prefix('+').unwrap_or(text));
    let weight = weight.ok_or("which is not a number from 0 up; write them like 0.2,0.8")?;
    match weight.to_f64() {
        number if number.is_normal() && number < f64::MAX || weight.is_zero() => Ok(number),
        ..1.0 => Err("which is too small to hold; only their ratios matter, so scale them up"),
        _ => Err("which is too large to hold; only their ratios matter, so scale them down"),
    }
}

fn index_of(variable: &Variable, value: &str) -> Result<usize, Diagnostic> {
    variable.values().index_meant(value).ok_or_else(|| bad_evidence(variable.no_value(value)))
}

/// The error for an `argument` such as `NE!=None`, if the text before its `=` ends as a comparison does.
fn comparison(before_sign: &str, argument: &str) -> Option<Diagnostic> {
    let help = words::instead_of_comparison(before_sign)?;
    let message =
        format!("`{}` is a comparison, but a known variable takes one value", printable(argument));
    Some(bad_evidence(message).with_help(help))
}

fn given_twice(variable: &Variable) -> Diagnostic {
    bad_evidence(format!("`{}` is given twice; keep one", printable(variable.name())))
}

fn bad_evidence(message: String) -> Diagnostic {
    Diagnostic::error(BAD_EVIDENCE, message)
}
