//! Matches the columns of a file of cases to the known variables, and reads its cells.

use std::borrow::Cow;

use bp_lang::sheet::{Dialect, Kind, Row};
use bp_lang::{Input, Values, Variable};
use bp_runtime::compiler::{nearest, normalize, printable};

use crate::evidence::{self, Case, Given};
use crate::input::{self, is_heading, note};
use crate::terminal::Failure;

/// The known variables that the file gives.
pub struct Columns<'a> {
    columns: Vec<Column<'a>>,
    dialect: Dialect,
    width: usize,
}

struct Column<'a> {
    position: usize,
    variable: &'a Variable,
    input: Input,
}

impl<'a> Columns<'a> {
    /// Finds each of `known` in `header`, unless it is among `givens` or may be missing.
    pub fn new(
        header: &Row,
        dialect: Dialect,
        known: &'a [(Variable, Input)],
        givens: &[Given],
    ) -> Result<Self, String> {
        let names: Vec<Cow<'_, str>> = header.cells().map(normalize).collect();
        let is_known = |name: &str| known.iter().any(|known| is_heading(name, known.0.name()));
        let extra: Vec<&str> = names
            .iter()
            .map(|name| &**name)
            .filter(|name| !name.is_empty() && !is_known(name))
            .collect();
        let (mut columns, mut absent) = (Vec::new(), Vec::new());
        for (variable, input) in known {
            let (name, shown) = (variable.name(), printable(variable.name()));
            let mut found = (0..names.len()).filter(|&position| is_heading(&names[position], name));
            let in_arguments = givens.iter().any(|given| given.variable == name);
            match (found.next(), found.next()) {
                (Some(_), Some(_)) => return Err(format!("has two columns `{shown}`; keep one")),
                (Some(_), None) if in_arguments => {
                    return Err(format!(
                        "has a column `{shown}`, which an argument gives too; keep one"
                    ));
                }
                (Some(position), None) => {
                    columns.push(Column { position, variable, input: *input })
                }
                (None, _) if in_arguments || *input == Input::UnusedWeights => {}
                (None, _) => match nearest(name, &extra) {
                    // Only the case differs, so it is surely meant; other columns may just be alike.
                    Some(near)
                        if !may_be_blank(*input) || near.to_lowercase() == name.to_lowercase() =>
                    {
                        return Err(format!(
                            "has no column `{shown}`; is `{}` meant to be it?",
                            printable(near)
                        ));
                    }
                    _ if may_be_blank(*input) => absent.push(name),
                    _ => {
                        return Err(format!(
                            "has no column `{shown}`; add one, or give `{shown}=value` for every row"
                        ));
                    }
                },
            }
        }
        if columns.is_empty() && !absent.is_empty() {
            return Err(format!(
                "has no header that names a known variable, such as `{}`",
                printable(absent[0])
            ));
        }
        note("these columns are not known variables of the question, and are ignored", &extra);
        note("these variables have no column, so they are missing in every case", &absent);
        Ok(Self { columns, dialect, width: names.len() })
    }

    /// Whether a row of this kind is a case, rather than blank space.
    pub fn is_case(&self, kind: Kind) -> bool {
        match kind {
            Kind::Filled | Kind::Bad(_) => true,
            Kind::EmptyLine => self.width == 1,
            Kind::EmptyCells => {
                self.width == 1 || self.columns.iter().all(|column| may_be_blank(column.input))
            }
        }
    }

    /// Whether `variable` has a column.
    pub fn has(&self, variable: &Variable) -> bool {
        self.columns.iter().any(|column| column.variable.name() == variable.name())
    }

    /// Tells `case` what `row` says. A variable with a blank cell is passed to `forget`.
    pub fn tell<C: Case>(
        &self,
        row: &Row,
        case: &mut C,
        forget: impl Fn(&mut C, &str),
    ) -> Result<(), Failure> {
        if let Kind::Bad(fault) = row.kind() {
            return Err(Failure::Input(format!("the row {fault}")));
        }
        for &Column { position, variable, input } in &self.columns {
            let (name, cell) = (variable.name(), row.cell(position));
            match input {
                Input::Likelihoods if cell.is_empty() => {
                    case.weights(name, &vec![1.0; variable.values().count()])?
                }
                _ if cell.is_empty() && may_be_blank(input) => forget(case, name),
                Input::Value if cell.is_empty() => {
                    let name = printable(name);
                    return Err(Failure::Input(format!(
                        "`{name}` is blank; fill it in, or write `{name}?` in the question to let it be missing"
                    )));
                }
                _ if cell.is_empty() => {
                    return Err(Failure::Input(format!(
                        "`{}` is blank; give it weights",
                        printable(name)
                    )));
                }
                Input::Value | Input::OptionalValue => {
                    case.value(name, &self.value(variable, cell)?)?
                }
                _ => case.weights(name, &self.weights(variable, cell)?)?,
            }
        }
        Ok(())
    }

    /// `cell` as the variable's values spell it.
    fn value<'c>(&self, variable: &Variable, cell: &'c str) -> Result<Cow<'c, str>, Failure> {
        let is_label = |labels: &[String]| labels.iter().any(|label| label == cell);
        match variable.values() {
            Values::Labels(labels) | Values::Bins { labels, .. } if is_label(labels) => {
                Ok(cell.into())
            }
            // Our own CSV guards what looks like a formula.
            _ if cell.starts_with('\'') => Ok(cell[1..].into()),
            Values::Range { .. } | Values::Open { .. } | Values::Bins { .. } => {
                self.number(variable, cell)
            }
            _ => Ok(cell.into()),
        }
    }

    fn number<'c>(&self, variable: &Variable, cell: &'c str) -> Result<Cow<'c, str>, Failure> {
        input::number(self.dialect, variable.name(), cell).map_err(Failure::Input)
    }

    /// A value, or weights that spaces or commas separate.
    fn weights(&self, variable: &Variable, cell: &str) -> Result<Vec<f64>, Failure> {
        let comma_separates =
            cell.contains(':') || cell.contains('.') || self.dialect == Dialect::Comma;
        if cell.contains(',') && comma_separates && variable.values().index_of(cell).is_none() {
            return evidence::weights(variable, cell.split(','));
        }
        if !cell.contains(char::is_whitespace) || variable.values().index_of(cell).is_some() {
            return evidence::certainly(variable, &self.value(variable, cell)?);
        }
        let parts = cell.split_whitespace().map(|part| self.number(variable, part));
        evidence::weights(variable, parts.collect::<Result<Vec<_>, _>>()?.into_iter())
    }
}

fn may_be_blank(input: Input) -> bool {
    matches!(input, Input::OptionalValue | Input::Likelihoods | Input::UnusedWeights)
}
