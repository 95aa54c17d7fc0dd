//! The answer of a plan that is asked at run time.

use std::borrow::Cow;
use std::fmt;

use rand_core::Rng;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Variable;
use super::names::{normalize, write_values};
use crate::choose;
use crate::streamed::Listed;

/// The joint distribution of a question's searched variables.
///
/// It serialises as `bp ask --format json` prints it, with the keys `searched`, `values` and `p`.
#[derive(Clone, Debug)]
pub struct Answer<'a> {
    searched: &'a [Variable],
    probabilities: Cow<'a, [f64]>,
}

impl<'a> Answer<'a> {
    #[doc(hidden)]
    #[inline]
    pub fn new(searched: &'a [Variable], probabilities: Cow<'a, [f64]>) -> Self {
        Self { searched, probabilities }
    }

    /// The searched variables.
    pub fn searched(&self) -> &'a [Variable] {
        self.searched
    }

    /// The probability of each outcome, in declared order with the last variable fastest.
    #[inline]
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// The probability of each value of the searched variable called `variable`, with the others
    /// summed out.
    pub fn marginal(&self, variable: &str) -> Option<Vec<f64>> {
        let name = normalize(variable);
        let position = self.searched.iter().position(|searched| searched.name() == name)?;
        let run = self.searched[position + 1..].iter().map(|it| it.values().count()).product();
        let mut sums = vec![0.0; self.searched[position].values().count()];
        for (index, same_value) in (0..sums.len()).cycle().zip(self.probabilities.chunks(run)) {
            sums[index] += same_value.iter().sum::<f64>();
        }
        Some(sums)
    }

    /// Each outcome, in the order of [`probabilities`](Self::probabilities).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Outcome<'a>> {
        (0..self.probabilities.len()).map(|index| self.outcome(index))
    }

    /// The most probable outcome. Within a relative 1e-12, the first in declared order wins.
    #[inline]
    pub fn best(&self) -> Outcome<'a> {
        self.outcome(choose::best(&self.probabilities))
    }

    /// A random outcome. It takes one `u64` from `rng` and inverts the cumulative sum in declared
    /// order, so a seed gives the same draws in every release, and the same as generated code.
    #[inline]
    pub fn draw<R: Rng + ?Sized>(&self, rng: &mut R) -> Outcome<'a> {
        self.outcome(choose::draw(self.probabilities.iter().copied(), rng.next_u64()))
    }

    /// The outcome at `index` in [`probabilities`](Self::probabilities).
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[doc(hidden)]
    pub fn outcome(&self, index: usize) -> Outcome<'a> {
        Outcome { searched: self.searched, index, p: self.probabilities[index] }
    }
}

impl Serialize for Answer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variables = || self.searched.iter();
        let labels = || variables().map(|variable| Listed(|| variable.values().labels()));
        let mut answer = serializer.serialize_struct("Answer", 3)?;
        answer.serialize_field("searched", &Listed(|| variables().map(Variable::name)))?;
        answer.serialize_field("values", &Listed(labels))?;
        answer.serialize_field("p", &self.probabilities)?;
        answer.end()
    }
}

/// A value for each searched variable. It displays as `A=yes B=no`, and serialises as a map from
/// each name to its value.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    searched: &'a [Variable],
    index: usize,
    p: f64,
}

impl<'a> Outcome<'a> {
    #[doc(hidden)]
    pub fn new(searched: &'a [Variable], index: usize, p: f64) -> Self {
        Self { searched, index, p }
    }

    /// Its probability.
    pub fn p(&self) -> f64 {
        self.p
    }

    /// Its position in the answer. With one searched variable, that is the index of its value.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The value of the searched variable called `variable`.
    pub fn value(&self, variable: &str) -> Option<Cow<'a, str>> {
        let variable = normalize(variable);
        self.iter().find(|(name, _)| *name == variable).map(|(_, value)| value)
    }

    /// The name and value of each searched variable.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, Cow<'a, str>)> + use<'a> {
        let index = self.index;
        let mut stride: usize =
            self.searched.iter().map(|variable| variable.values().count()).product();
        self.searched.iter().map(move |variable| {
            let count = variable.values().count();
            stride /= count;
            (variable.name(), variable.values().label(index / stride % count))
        })
    }
}

impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_values(f, self.iter())
    }
}

impl fmt::Debug for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (p = {})", self.p)
    }
}
