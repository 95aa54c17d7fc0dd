//! A real that is linear in its real parents for each combination of its discrete ones, and the least squares that
//! learn it.

use super::{Given, Line};
use crate::base::diagnostic::codes::{CANNOT_LEARN, TOO_LARGE};
use crate::base::diagnostic::{Diagnostic, words};
use crate::base::limits;
use crate::model::tape::Affine;
use crate::model::{Model, Term, Var};

/// A column is constant if its sd is no more than this share of its mean, which rounding could have made.
const LEAST_SPREAD: f64 = 1e-13;
/// A column follows from others if they leave no more than this share of its variance.
const LEAST_OF_ITS_OWN: f64 = 1e-12;

#[derive(Clone, Debug)]
pub(crate) struct Regression {
    pub discrete: Vec<Var>,
    pub reals: Vec<Var>,
    /// One for each combination of `discrete`.
    pub lines: Vec<Line<f64>>,
    pub learning: Option<Learning>,
}

/// What the lines of a regression are estimated from.
#[derive(Clone, Debug)]
pub(crate) struct Learning {
    pub learns_mean: bool,
    pub learns_sd: bool,
    /// One for each line.
    pub sums: Vec<Sums>,
}

/// All that least squares needs of some rows. The columns are the real parents, and then the left side.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sums {
    pub rows: f64,
    pub means: Vec<f64>,
    /// For each two columns, the sum of the products of their distances from their means. Sums of the plain
    /// products would lose every digit of a column that lies far from zero.
    pub products: Vec<f64>,
}

impl Sums {
    pub fn of_nothing(columns: usize) -> Self {
        Self { rows: 0.0, means: vec![0.0; columns], products: vec![0.0; columns * columns] }
    }

    /// Adds so many `rows` with these `means`, whose `covariance` is given for each two columns.
    pub fn add(&mut self, rows: f64, means: &[f64], covariance: impl Fn(usize, usize) -> f64) {
        let total = self.rows + rows;
        let columns = means.len();
        if total <= self.rows * f64::EPSILON {
            *self = Self::of_nothing(columns);
            return;
        }
        let share = rows / total;
        let gap = |column: usize| means[column] - self.means[column];
        for (at, product) in self.products.iter_mut().enumerate() {
            let [a, b] = [at / columns, at % columns];
            *product += rows * covariance(a, b) + self.rows * share * (gap(a) * gap(b));
        }
        self.means.iter_mut().zip(means).for_each(|(own, mean)| *own += (mean - *own) * share);
        self.rows = total;
    }

    /// Adds the rows of `other`, or takes them away if `sign` is −1.
    pub fn merge(&mut self, other: &Self, sign: f64) {
        if other.rows > 0.0 {
            self.add(sign * other.rows, &other.means, |a, b| other.product(a, b) / other.rows);
        }
    }

    pub fn product(&self, a: usize, b: usize) -> f64 {
        self.products[a * self.means.len() + b]
    }

    /// The sum of the squared distances of the rows from `mean`, whose slopes are among those on `reals`.
    pub fn misfit(&self, mean: &Affine<f64>, reals: &[Var]) -> f64 {
        let slope = |var: &Var| mean.slopes.iter().find(|it| it.0 == *var).map_or(0.0, |it| -it.1);
        let weights = Vec::from_iter(reals.iter().map(slope).chain([1.0]));
        let weighed =
            |numbers: &[f64]| numbers.iter().zip(&weights).map(|(a, b)| a * b).sum::<f64>();
        let bias = weighed(&self.means) - mean.constant;
        weighed(&Vec::from_iter(self.products.chunks(weights.len()).map(weighed)))
            + self.rows * bias * bias
    }

    fn is_constant(&self, column: usize) -> bool {
        self.product(column, column) <= self.rows * (LEAST_SPREAD * self.means[column]).powi(2)
    }

    /// The slopes of least squares, or the first column that the earlier ones leave nothing of its own.
    fn slopes(&self) -> Result<Vec<f64>, usize> {
        let count = self.means.len() - 1;
        let mut rows =
            Vec::from_iter(self.products.chunks(count + 1).take(count).map(<[f64]>::to_vec));
        for column in 0..count {
            let pivot = rows[column].clone();
            if self.is_constant(column)
                || pivot[column] <= LEAST_OF_ITS_OWN * self.product(column, column)
            {
                return Err(column);
            }
            for (_, row) in rows.iter_mut().enumerate().filter(|it| it.0 != column) {
                let times = row[column] / pivot[column];
                row.iter_mut().zip(&pivot).for_each(|(own, theirs)| *own -= times * theirs);
            }
        }
        Ok(rows.iter().enumerate().map(|(column, row)| row[count] / row[column]).collect())
    }
}

impl Regression {
    /// The lines of `term`, which gives a real. It fails unless that is linear in all its real parents.
    pub fn of(model: &Model, term: &Term) -> Result<Self, Diagnostic> {
        let (discrete, reals) = model.discrete_and_real(&term.right);
        let count = model.combinations(&discrete);
        if count > limits::COMPONENTS {
            let message = format!(
                "the discrete parents of `{}` have more than {} combinations",
                model.term_name(term),
                limits::COMPONENTS
            );
            return Err(Diagnostic::error(TOO_LARGE, message)
                .at(&term.span, "this term")
                .with_help("give it fewer parents, or fewer values"));
        }
        let room = discrete.iter().map(|var| var.index() + 1).max().unwrap_or(0);
        let mut values = vec![0; room];
        let line = |row| {
            model.set_position(&discrete, row, &mut values);
            Given::new(model, term, &values, &[]).line(1.0)
        };
        let lines = (0..count).map(line).collect::<Result<_, _>>()?;
        Ok(Self { discrete, reals, lines, learning: None })
    }

    /// The same with other `sums`, and with what it learns fitted to them. A line without rows is the standard normal.
    pub fn fitted(&self, model: &Model, term: &Term, sums: Vec<Sums>) -> Result<Self, Diagnostic> {
        let &Learning { learns_mean, learns_sd, .. } =
            self.learning.as_ref().expect("it is learned");
        let fit = |(row, (old, sums)): (usize, (&Line<f64>, &Sums))| {
            let refusal = |column, fault: &str| self.refuse(model, term, row, sums, column, fault);
            let mut line = Line {
                mean: if learns_mean { Affine::of(0.0) } else { old.mean.clone() },
                sd: if learns_sd { 1.0 } else { old.sd },
            };
            let own = self.reals.len();
            if sums.rows == 0.0 {
                return Ok(line);
            }
            if let Some(column) =
                (0..=own).find(|&column| !sums.product(column, column).is_finite())
            {
                return Err(refusal(column, "is too large to square"));
            }
            if learns_mean {
                let slopes = sums
                    .slopes()
                    .map_err(|column| refusal(column, "follows from the parents before it"))?;
                let explained: f64 =
                    slopes.iter().zip(&sums.means).map(|(slope, mean)| slope * mean).sum();
                line.mean = Affine {
                    constant: sums.means[own] - explained,
                    slopes: self.reals.iter().copied().zip(slopes).collect(),
                };
            }
            if learns_sd {
                let misfit = sums.misfit(&line.mean, &self.reals);
                let rounding = sums.rows * (LEAST_SPREAD * sums.means[own]).powi(2)
                    + 1e-14 * sums.product(own, own);
                line.sd = (misfit / sums.rows).sqrt();
                if misfit <= rounding || !(line.sd * line.sd).is_normal() {
                    return Err(refusal(
                        own,
                        "follows from its parents exactly, which leaves no sd",
                    ));
                }
            }
            Ok(line)
        };
        let lines = self.lines.iter().zip(&sums).enumerate().map(fit).collect::<Result<_, _>>()?;
        let learning = Some(Learning { learns_mean, learns_sd, sums });
        Ok(Self { discrete: self.discrete.clone(), reals: self.reals.clone(), lines, learning })
    }

    /// The heading of each number that is stored for a line, with the columns that it is about: none for the rows,
    /// one for a mean, and two for a sum of products.
    pub fn headings(&self, model: &Model, term: &Term) -> Vec<(String, Vec<usize>)> {
        let names = Vec::from_iter(
            self.reals.iter().chain(&term.left).map(|&var| &model.variable(var).name),
        );
        let means = (0..names.len()).map(|a| (format!("mean {}", names[a]), vec![a]));
        let pairs = (0..names.len()).flat_map(|a| (a..names.len()).map(move |b| (a, b)));
        let products = pairs.map(|(a, b)| (format!("{}*{}", names[a], names[b]), vec![a, b]));
        [("rows".to_owned(), Vec::new())].into_iter().chain(means).chain(products).collect()
    }

    /// The index of the value of each discrete parent of the line in `row`.
    pub fn indices(&self, model: &Model, mut row: usize) -> Vec<usize> {
        let mut indices = model.sizes_of(&self.discrete);
        for index in indices.iter_mut().rev() {
            (*index, row) = (row % *index, row / *index);
        }
        indices
    }

    fn refuse(
        &self,
        model: &Model,
        term: &Term,
        row: usize,
        sums: &Sums,
        column: usize,
        fault: &str,
    ) -> Diagnostic {
        let name = &model.variable(*self.reals.get(column).unwrap_or(&term.left[0])).name;
        let is_constant = sums.product(column, column).is_finite() && sums.is_constant(column);
        let fault = if is_constant {
            format!("is always {}", words::number(sums.means[column]))
        } else {
            fault.to_owned()
        };
        let when = model.when_clause(&self.discrete, &self.indices(model, row));
        let rows = words::number(words::significant(sums.rows, 6));
        let help = match column < self.reals.len() {
            true => {
                format!("leave `{name}` out of the term, or add rows in which it varies by itself")
            }
            false => "add more rows, or give the sd: `bell(mean = learned, sd = 0.1)`".to_owned(),
        };
        let message = format!(
            "`{}` cannot be learned{when}: in its {rows} rows, `{name}` {fault}",
            model.term_name(term)
        );
        Diagnostic::error(CANNOT_LEARN, message).at(&term.span, "this term").with_help(help)
    }
}
