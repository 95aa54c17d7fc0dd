//! A variable as the caller of a plan meets it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Values;
use super::names::printable;

/// A variable of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    name: String,
    values: Values,
}

impl Variable {
    #[doc(hidden)]
    pub fn new(name: String, values: Values) -> Self {
        Self { name, values }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The message for someone who wrote `text`, which names none of the variable's values.
    #[doc(hidden)]
    pub fn no_value(&self, text: &str) -> String {
        let name = printable(&self.name);
        let advice = self.values.advice(text);
        format!("`{name}` has no value `{}`; {advice}", printable(text))
    }

    pub(super) fn has_intervals(&self) -> bool {
        matches!(self.values, Values::Intervals(_))
    }

    pub(super) fn is_real(&self) -> bool {
        self.values == Values::Real
    }

    /// Gives an open variable the size that `sizes` has for its type, or none.
    pub(super) fn resize(&mut self, sizes: &BTreeMap<String, u32>) {
        if let Values::Open { name, size } = &mut self.values {
            *size = sizes.get(name).copied();
        }
    }
}

/// What a call says about a known variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Input {
    /// `H`: its value.
    Value,
    /// `H?`: its value, or nothing.
    OptionalValue,
    /// `~H`: a likelihood for each value.
    Likelihoods,
    /// An `input` term: a weight for each value.
    Weights,
    /// An `input` term that does not bear on this question: weights are accepted, and not needed.
    UnusedWeights,
}

impl Input {
    /// Whether a call gives a weight for each value, rather than one value.
    #[doc(hidden)]
    pub fn takes_weights(self) -> bool {
        !matches!(self, Self::Value | Self::OptionalValue)
    }
}
