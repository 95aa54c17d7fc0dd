//! Matches the columns of a file of cases to the known variables, and reads its cells.

use bp_runtime::compiler::{Case, Told, nearest, printable};
use bp_runtime::{Input, Values, Variable};

use super::request::CaseRequest;
use super::result::CaseResult;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::sheet::{Dialect, Kind, Row};
use crate::data::{
    CellFormat, CellReader, ColumnNames, Episodes, RowReader, bad_data, near_miss, note_about,
};
use crate::infer::query::arguments::{certainly, read_weights};
use crate::infer::query::{Finding, Query};

/// The known variables that the rows give.
pub(super) struct CaseColumns<'a> {
    pub columns: Vec<CaseColumn<'a>>,
    /// The known variables that neither a column nor the query gives, by position.
    pub absent: Vec<usize>,
    pub notes: Vec<String>,
    pub episode: Option<usize>,
    /// The name and position of each column that results carry.
    kept: Vec<(String, usize)>,
    format: CellFormat,
    width: usize,
    is_frame: bool,
}

pub(super) struct CaseColumn<'a> {
    pub position: usize,
    /// The position of its variable among the known ones.
    pub known: usize,
    pub variable: &'a Variable,
    pub input: Input,
    pub cells: CellReader<'a>,
}

impl<'a> CaseColumns<'a> {
    /// Finds a column for each known variable of `query`, unless it is set there or may be missing. An
    /// error is worded to follow the name of the file.
    pub fn new(
        rows: &RowReader<'_>,
        query: &'a Query<'_>,
        request: &CaseRequest,
    ) -> Result<Self, String> {
        let mut names = ColumnNames::new(rows.header());
        let episode = request.episode.as_deref().map(|name| names.require(name)).transpose()?;
        let kept = request.kept.iter().map(|name| Ok((name.clone(), names.require(name)?)));
        let kept = kept.collect::<Result<_, String>>()?;
        let positions = query.known().iter().map(|(variable, _)| names.find(variable.name()));
        let positions: Vec<Option<usize>> = positions.collect::<Result<_, _>>()?;
        let extra = names.extra();
        let mut columns = Vec::new();
        let mut absent = Vec::new();
        for (known, (&(ref variable, input), position)) in
            query.known().iter().zip(positions).enumerate()
        {
            match position {
                Some(_) if query.is_set(known) => {
                    let name = printable(variable.name());
                    return Err(format!(
                        "has a column `{name}`, which an argument gives too; keep one"
                    ));
                }
                Some(position) => {
                    let cells = CellReader::new(variable, &rows.format);
                    columns.push(CaseColumn { position, known, variable, input, cells });
                }
                None if query.is_set(known) || input == Input::UnusedWeights => {}
                None => {
                    check_absence(variable, input, &extra, rows.is_frame())?;
                    absent.push(known);
                }
            }
        }
        let absent_names: Vec<&str> = absent.iter().map(|&it| query.known()[it].0.name()).collect();
        if let ([], [first, ..]) = (&columns[..], &absent_names[..]) {
            return Err(format!(
                "has no header that names a known variable, such as `{}`",
                printable(first)
            ));
        }
        let notes = [
            rows.doubt_about_header(),
            note_about(
                "these columns are not known variables of the question, and are ignored",
                &extra,
            ),
            note_about(
                "these variables have no column, so they are missing in every case",
                &absent_names,
            ),
        ];
        let notes = notes.into_iter().flatten().collect();
        Ok(Self {
            columns,
            absent,
            notes,
            episode,
            kept,
            format: rows.format.clone(),
            width: names.names.len(),
            is_frame: rows.is_frame(),
        })
    }

    /// Whether a row of this kind is a case, rather than blank space.
    pub fn is_case(&self, kind: Kind) -> bool {
        match kind {
            _ if self.is_frame => true,
            Kind::EmptyLine => self.width == 1,
            Kind::EmptyCells => {
                let all_may_be_blank = self.columns.iter().all(|column| may_be_blank(column.input));
                self.width == 1 || (all_may_be_blank && self.episode.is_none())
            }
            Kind::Filled | Kind::Bad(_) => true,
        }
    }

    /// The number of the episode of `row`.
    pub fn episode_of(&self, row: &Row, episodes: &mut Episodes) -> Result<usize, Error> {
        refuse_bad_row(row)?;
        Ok(episodes.of(row, &self.format).map_err(|fault| bad_data(fault.into()))?)
    }

    /// The cells of `row` that its results carry: those that are kept, and then its episode.
    pub fn labels<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        let kept = self.kept.iter().map(|&(_, position)| position);
        kept.chain(self.episode).map(|position| row.cell(position))
    }

    /// A result of the case in `cells`, which is the `row`th.
    pub fn result<'r>(
        &'r self,
        cells: &'r Row,
        row: u64,
        finding: Result<Finding<'r>, Error>,
    ) -> CaseResult<'r> {
        self.labelled_result(cells.line(), row, self.labels(cells), finding)
    }

    /// A result of a case that has these [`labels`](Self::labels).
    pub fn labelled_result<'r>(
        &'r self,
        line: u64,
        row: u64,
        mut labels: impl Iterator<Item = &'r str>,
        finding: Result<Finding<'r>, Error>,
    ) -> CaseResult<'r> {
        let kept = self.kept.iter().map(|(name, _)| name.as_str()).zip(labels.by_ref()).collect();
        CaseResult { line, row, kept, episode: labels.next(), known: None, finding }
    }

    /// Tells `case` what `row` says.
    pub fn tell<C: Case<Error: Into<Error>>>(&self, row: &Row, case: &mut C) -> Result<(), Error> {
        refuse_bad_row(row)?;
        for column in &self.columns {
            let weights;
            let told = if column.input.takes_weights() {
                weights = column.weights(self.format.cell(row, column.position), &self.format)?;
                weights.as_deref().map_or(Told::Nothing, Told::Weights)
            } else {
                column.value(row)?
            };
            case.tell(column.known, told).map_err(Into::into)?;
        }
        Ok(())
    }
}

impl CaseColumn<'_> {
    #[inline]
    fn value(&self, row: &Row) -> Result<Told<'static>, Diagnostic> {
        let value = match self.cells.is_real() {
            true => self.cells.real(row, self.position).map_err(bad_data)?.map(Told::Number),
            false => self.cells.value(row, self.position).map_err(bad_data)?.map(Told::Index),
        };
        if value.is_none() && self.input == Input::Value {
            let name = printable(self.variable.name());
            return Err(bad_data(format!(
                "`{name}` is blank; fill it in, or write `{name}?` in the question to let it be missing"
            )));
        }
        Ok(value.unwrap_or(Told::Nothing))
    }

    /// The weights in `cell`, which holds a value, or numbers that spaces or commas separate.
    fn weights(&self, cell: &str, format: &CellFormat) -> Result<Option<Vec<f64>>, Diagnostic> {
        let variable = self.variable;
        Ok(Some(match self.input {
            Input::UnusedWeights if cell.is_empty() => return Ok(None),
            Input::Likelihoods if cell.is_empty() => saying_nothing(variable),
            _ if cell.is_empty() => {
                let name = printable(variable.name());
                return Err(bad_data(format!("`{name}` is blank; give it weights")));
            }
            _ if variable.values().index_of(cell).is_some() => self.certainly(cell)?,
            _ if commas_separate(cell, format.dialect) => read_weights(variable, cell.split(','))?,
            _ if cell.contains(char::is_whitespace) => self.spaced_weights(cell, format)?,
            _ if could_be_a_list(cell, variable.values()) => {
                return Err(bad_data(format!(
                    "`{}` is `{}`, which could be one number or a list of weights; put a space between weights",
                    printable(variable.name()),
                    printable(cell)
                )));
            }
            _ => self.certainly(cell)?,
        }))
    }

    /// The weights that say that the variable has the value in `cell`.
    fn certainly(&self, cell: &str) -> Result<Vec<f64>, Diagnostic> {
        Ok(certainly(self.variable, self.cells.index(cell).map_err(bad_data)?))
    }

    /// Weights between spaces, each of which may have a label and a decimal comma.
    fn spaced_weights(&self, cell: &str, format: &CellFormat) -> Result<Vec<f64>, Diagnostic> {
        let parts = cell.split_whitespace().map(|part| {
            let (label, number) = part.split_at(part.rfind(':').map_or(0, |colon| colon + 1));
            Ok(format!("{label}{}", format.number(self.variable.name(), number)?))
        });
        read_weights(self.variable, parts.collect::<Result<Vec<_>, String>>().map_err(bad_data)?)
    }
}

/// Whether the commas in `cell` separate weights, and are not decimal marks.
fn commas_separate(cell: &str, dialect: Dialect) -> bool {
    // That is so of `a:4,b:1`, but not of `a:0,8 b:0,2`.
    let has_label_in_each_part = cell.split(',').all(|part| part.matches(':').count() == 1);
    cell.contains(',')
        && (dialect == Dialect::Comma || cell.contains('.') || has_label_in_each_part)
}

/// Whether `cell` has a number for each of `values`, if its commas are not decimal marks after all.
/// Bins take fractions, so for them a decimal comma is no surprise.
fn could_be_a_list(cell: &str, values: &Values) -> bool {
    let commas = cell.matches(',').count();
    commas > 0
        && commas + 1 == values.count()
        && !matches!(values, Values::Bins { .. } | Values::Intervals(_))
}

/// Soft evidence that favours no value of `variable`.
pub(super) fn saying_nothing(variable: &Variable) -> Vec<f64> {
    vec![1.0; variable.values().count()]
}

/// Refuses a `variable` without a column, if it needs one or if one of the `extra` columns is surely meant.
fn check_absence(
    variable: &Variable,
    input: Input,
    extra: &[&str],
    is_frame: bool,
) -> Result<(), String> {
    let name = printable(variable.name());
    let similar =
        || nearest(variable.name(), extra.iter().copied()).filter(|_| !may_be_blank(input));
    match near_miss(variable.name(), extra).or_else(similar) {
        Some(near) => {
            Err(format!("has no column `{name}`; is `{}` meant to be it?", printable(near)))
        }
        _ if may_be_blank(input) => Ok(()),
        _ if is_frame => {
            Err(format!("has no column `{name}`; add one, or write `{name}?` in the question"))
        }
        _ => Err(format!("has no column `{name}`; add one, or give `{name}=value` for every row")),
    }
}

fn refuse_bad_row(row: &Row) -> Result<(), Diagnostic> {
    match row.kind() {
        Kind::Bad(fault) => Err(bad_data(format!("the row {fault}"))),
        _ => Ok(()),
    }
}

fn may_be_blank(input: Input) -> bool {
    matches!(input, Input::OptionalValue | Input::Likelihoods | Input::UnusedWeights)
}
