//! A finding as a row of numbers, and the columns of such rows. They are named as in the command's CSV.

use bp_lang::{Finding, Query, Values, Variable, Wanted};
use numpy::{IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde::Serialize;

use crate::json;

/// The JSON of the columns, their numbers, and the position and the message of each row without an answer.
pub type Table = (String, Py<PyArray1<f64>>, Vec<(u64, String)>);

#[derive(Serialize)]
pub struct Column {
    name: String,
    holds: Holds,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Holds {
    Number,
    /// A number that some rows may lack.
    OptionalNumber,
    Truth,
    /// A value of the searched variable at this position: its index, or a real itself.
    Value(usize),
}

/// The columns that [`write_row`] fills.
pub fn columns(query: &Query<'_>, wanted: Wanted) -> Vec<Column> {
    let number = |name: String| Column { name, holds: Holds::Number };
    let searched = query.searched();
    let (reals, discrete): (Vec<_>, Vec<_>) =
        searched.iter().partition(|it| *it.values() == Values::Real);
    let moments =
        reals.iter().flat_map(|it| ["mean", "sd"].map(|what| format!("{} {what}", it.name())));
    let values = searched.iter().enumerate();
    let values = values
        .map(|(position, it)| Column { name: it.name().into(), holds: Holds::Value(position) });
    let mut columns: Vec<Column> = match wanted {
        Wanted::Draws { .. } => values.collect(),
        Wanted::Best => values.chain([number("p".into())]).collect(),
        Wanted::Advice => {
            let best = Column { name: "best".into(), holds: Holds::Value(0) };
            outcomes(&discrete).into_iter().map(number).chain([best]).collect()
        }
        Wanted::Marginals => {
            let each = discrete.chunks(1).flat_map(outcomes).chain(moments);
            each.chain(["log10_evidence".into()]).map(number).collect()
        }
        _ => outcomes(&discrete).into_iter().chain(moments).map(number).collect(),
    };
    if query.estimates(wanted) {
        columns.extend([
            Column { name: "standard_error".into(), holds: Holds::OptionalNumber },
            Column { name: "exact".into(), holds: Holds::Truth },
        ]);
    }
    columns
}

/// `A=yes B=no` for each outcome, with the last variable fastest.
fn outcomes(variables: &[&Variable]) -> Vec<String> {
    let each = variables.iter().map(|it| {
        Vec::from_iter(it.values().labels().map(|label| format!("{}={label}", it.name())))
    });
    let join = |earlier: Vec<String>, own: Vec<String>| {
        earlier
            .iter()
            .flat_map(|start| own.iter().map(move |end| format!("{start} {end}")))
            .collect()
    };
    each.reduce(join).unwrap_or_default()
}

/// NaN stands for an empty cell.
pub fn write_row(finding: &Finding<'_>, write: &mut impl FnMut(f64)) {
    match finding {
        Finding::Distribution(answer) => answer.probabilities().iter().copied().for_each(write),
        Finding::Mixture(mixture) => {
            mixture.discrete().iter().flat_map(|it| it.probabilities()).for_each(|&p| write(p));
            mixture.reals().flat_map(|(_, normal)| [normal.mean, normal.sd()]).for_each(write);
        }
        Finding::Marginals(marginals) => {
            let moments = marginals.reals().flat_map(|(_, density)| [density.mean, density.sd]);
            let numbers = marginals.iter().flat_map(|(_, own)| own).copied().chain(moments);
            numbers.chain([marginals.log10_evidence()]).for_each(write);
        }
        Finding::Best(best) => best.numbers().chain([best.p()]).for_each(write),
        Finding::Draw { draw, .. } => draw.numbers().for_each(write),
        Finding::Advice(advice) => advice.utilities().chain([advice.best() as f64]).for_each(write),
        Finding::Estimate(estimate) => {
            write_row(&estimate.finding, write);
            let largest =
                |errors: &Option<Vec<f64>>| errors.iter().flatten().copied().reduce(f64::max);
            let error =
                largest(&estimate.standard_errors).or(largest(&estimate.mean_standard_errors));
            write(error.or(estimate.exact.then_some(0.0)).unwrap_or(f64::NAN));
            write(u8::from(estimate.exact).into());
        }
        _ => unreachable!("no other kind of finding is asked for"),
    }
}

/// The finding of a single case. The common ones skip JSON, which would take longer than they do.
pub enum Found {
    Row(Vec<f64>),
    Json(String),
}

impl Found {
    pub fn of(finding: &Finding<'_>) -> Self {
        if !matches!(finding, Finding::Distribution(_) | Finding::Marginals(_)) {
            return Self::Json(json::write(finding));
        }
        let mut row = Vec::new();
        write_row(finding, &mut |number| row.push(number));
        Self::Row(row)
    }

    pub fn into_python(self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        match self {
            Self::Row(row) => row.into_pyarray(py).into_py_any(py),
            Self::Json(text) => text.into_py_any(py),
        }
    }
}
