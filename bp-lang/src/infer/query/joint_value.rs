//! A value for each of some variables.

use std::borrow::Cow;
use std::fmt;

use bp_runtime::compiler::{normalize, write_values};
use bp_runtime::{Outcome, Values, Variable};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use smallvec::SmallVec;

/// A value for each searched variable. Unlike an [`Outcome`], it needs no joint table to point into.
///
/// It displays as `A=yes B=no`, and serialises as a map from each name to its value.
#[derive(Clone, Debug)]
pub struct JointValue<'a> {
    variables: &'a [Variable],
    indices: SmallVec<[usize; 4]>,
    /// If any variable is real, each has a place here.
    reals: Vec<f64>,
}

impl<'a> JointValue<'a> {
    pub(super) fn new(variables: &'a [Variable], indices: impl Iterator<Item = usize>) -> Self {
        Self { variables, indices: indices.collect(), reals: Vec::new() }
    }

    pub(super) fn with_reals(self, reals: Vec<f64>) -> Self {
        Self { reals, ..self }
    }

    /// The value of the real called `variable`.
    pub fn real(&self, variable: &str) -> Option<f64> {
        let variable = normalize(variable);
        self.real_at(self.variables.iter().position(|it| it.name() == variable)?)
    }

    /// The index of each variable's value, or for a real the value itself.
    #[doc(hidden)]
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let number =
            |(position, &index): (usize, &usize)| self.real_at(position).unwrap_or(index as f64);
        self.indices.iter().enumerate().map(number)
    }

    fn real_at(&self, position: usize) -> Option<f64> {
        self.reals
            .get(position)
            .copied()
            .filter(|_| *self.variables[position].values() == Values::Real)
    }

    /// The values of `outcome`, which is one of the outcomes of `variables`.
    pub(crate) fn of_outcome(variables: &'a [Variable], outcome: Outcome<'_>) -> Self {
        let mut rest = outcome.index();
        let last_first = variables.iter().rev().map(|variable| {
            let count = variable.values().count();
            let index = rest % count;
            rest /= count;
            index
        });
        let mut value = Self::new(variables, last_first);
        value.indices.reverse();
        value
    }

    /// The value of the variable called `variable`.
    pub fn value(&self, variable: &str) -> Option<Cow<'a, str>> {
        let variable = normalize(variable);
        self.iter().find(|(name, _)| *name == variable).map(|(_, value)| value)
    }

    /// The name and value of each variable.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, Cow<'a, str>)> {
        self.variables.iter().zip(&self.indices).enumerate().map(
            |(position, (variable, &index))| {
                let real = self.real_at(position).map(|number| format!("{number:?}").into());
                (variable.name(), real.unwrap_or_else(|| variable.values().label(index)))
            },
        )
    }
}

impl fmt::Display for JointValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_values(f, self.iter())
    }
}

impl Serialize for JointValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.variables.len()))?;
        for (position, (name, label)) in self.iter().enumerate() {
            match self.real_at(position) {
                Some(number) => map.serialize_entry(name, &number)?,
                None => map.serialize_entry(name, &label)?,
            }
        }
        map.end()
    }
}
