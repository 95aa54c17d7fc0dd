//! How often something was seen.

use std::fmt;
use std::ops::AddAssign;

use crate::syntax::cell;

/// A count or a weight, to 18 decimal places. Sums are exact, so their order never matters.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Count(u128);

impl Count {
    /// The version of the format in which programs keep counts.
    pub(crate) const FORMAT: &str = "v1";
    const PLACES: usize = 18;
    /// A count of zero.
    pub const ZERO: Self = Self(0);
    /// The count of one row of data.
    pub const ONE: Self = Self(10_u128.pow(Self::PLACES as u32));
    /// A count must be below this limit, 10²⁰. A sum that overflows stops at a number above the
    /// limit.
    pub const LIMIT: Self = Self(Self::ONE.0 * 10_u128.pow(20));

    /// Reads `text`, which is written like a number in a table. Decimal places past the 18th are
    /// dropped.
    pub fn read(text: &str) -> Option<Self> {
        let size = text.strip_prefix('-');
        let units = cell::units(size.unwrap_or(text), Self::PLACES as i64)?;
        (size.is_none() || units == 0).then_some(Self(units))
    }

    /// The count nearest to `value`, to twelve digits. It is for the expected counts of EM.
    pub(crate) fn nearest(value: f64) -> Self {
        Self::read(&format!("{value:.11e}")).unwrap_or_default()
    }

    /// The count as the nearest `f64`, or as a neighbour of that `f64`.
    pub fn to_f64(self) -> f64 {
        (self.0 / Self::ONE.0) as f64 + (self.0 % Self::ONE.0) as f64 / Self::ONE.0 as f64
    }

    pub(crate) fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / Self::ONE.0, self.0 % Self::ONE.0) {
            (whole, 0) => write!(f, "{whole}"),
            (whole, fraction) => {
                let places = format!("{fraction:0width$}", width = Self::PLACES);
                write!(f, "{whole}.{}", places.trim_end_matches('0'))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_weights_add_up_exactly() {
        let mut sum = Count::ZERO;
        ["0.1", "20%", "1e15", "-0"].iter().for_each(|text| sum += Count::read(text).unwrap());
        assert_eq!(sum.to_string(), "1000000000000000.3");
    }

    #[test]
    fn what_is_no_count_is_refused() {
        assert_eq!(["-1", "x", "NaN", "1/0", ""].map(Count::read), [None; 5]);
        assert!(Count::read("1e400").unwrap() >= Count::LIMIT);
    }
}
