//! From the text of a cell to the index of a value.

use std::borrow::Cow;

use bp_runtime::compiler::{normalize, printable};
use bp_runtime::{Values, Variable};
use foldhash::HashMap;

use crate::base::sheet::{Dialect, Packed, Row};

/// Up to this many labels are compared in less time than a cell is hashed.
const FEW_LABELS: usize = 8;

/// How the cells of some data are written.
#[derive(Clone, Debug)]
pub(crate) struct CellFormat {
    pub dialect: Dialect,
    /// The cells that stand for a missing value, beside the empty one.
    missing: Vec<String>,
    /// Those of them that are numbers, which may be spelt otherwise: `-999.0` for `-999`.
    missing_numbers: Vec<f64>,
    /// Whether `*` and `?` are missing too, unless they are labels.
    pub is_netica: bool,
}

impl CellFormat {
    pub fn new(dialect: Dialect, missing: Vec<String>, is_netica: bool) -> Self {
        let missing_numbers = missing.iter().filter_map(|text| text.parse().ok());
        let missing_numbers = missing_numbers.filter(|it: &f64| it.is_finite()).collect();
        Self { dialect, missing, missing_numbers, is_netica }
    }
    /// The cell in `column`, which is empty if it stands for a missing value.
    pub fn cell<'r>(&self, row: &'r Row, column: usize) -> &'r str {
        let cell = row.cell(column);
        if self.is_missing(cell) { "" } else { cell }
    }

    fn is_missing(&self, cell: &str) -> bool {
        self.is_declared_missing(cell)
            || self.is_missing_number(cell)
            || self.is_netica_missing(cell)
    }

    /// The `cell` of `name` with a decimal point and no grouping, or why that is in doubt.
    pub fn number<'c>(&self, name: &str, cell: &'c str) -> Result<Cow<'c, str>, String> {
        self.dialect.number(cell).map_err(|ambiguous| {
            format!(
                "`{}` is `{}`, which could be {} or {}; save numbers without thousands separators",
                printable(name),
                printable(cell),
                ambiguous.as_decimal,
                ambiguous.as_thousands
            )
        })
    }

    fn is_declared_missing(&self, cell: &str) -> bool {
        self.missing.iter().any(|missing| missing == cell)
    }

    fn is_missing_number(&self, cell: &str) -> bool {
        let number = || self.dialect.number(cell).ok()?.parse().ok();
        !self.missing_numbers.is_empty()
            && number().is_some_and(|it| self.missing_numbers.contains(&it))
    }

    fn is_netica_missing(&self, cell: &str) -> bool {
        self.is_netica && matches!(cell, "*" | "?")
    }
}

/// Reads the cells of one variable, in a time that does not grow with its labels.
pub(crate) struct CellReader<'a> {
    pub variable: &'a Variable,
    format: CellFormat,
    labels: HashMap<&'a str, usize>,
    /// The short labels again, if they are few.
    packed: Vec<(Packed, usize)>,
    /// Other ways to write the labels. One that could mean two of them has `None`.
    spellings: HashMap<String, Option<usize>>,
    /// Whether a label is empty or has spaces around it, which only quotes can keep.
    has_padded_label: bool,
}

impl<'a> CellReader<'a> {
    pub fn new(variable: &'a Variable, format: &CellFormat) -> Self {
        let labels = match variable.values() {
            Values::Labels(labels) | Values::Bins { labels, .. } => labels.as_slice(),
            _ => &[],
        };
        let has_padded_label = labels.iter().any(|label| label.is_empty() || label.trim() != label);
        let numbered =
            || labels.iter().zip(0..).filter(|(label, _)| !format.is_declared_missing(label));
        let mut packed = Vec::new();
        if labels.len() <= FEW_LABELS && !has_padded_label {
            packed
                .extend(numbered().filter_map(|(label, index)| Some((Packed::of(label)?, index))));
        }
        let mut spellings = HashMap::default();
        for (label, index) in numbered() {
            // Our own CSV shows control characters as escapes.
            for spelling in
                [&**label, printable(label).trim()].into_iter().filter_map(Values::loose_spelling)
            {
                let meant = spellings.entry(spelling).or_insert(Some(index));
                *meant = meant.filter(|&other| other == index);
            }
        }
        let labels = numbered().map(|(label, index)| (label.as_str(), index)).collect();
        Self { variable, format: format.clone(), labels, packed, spellings, has_padded_label }
    }

    /// The index of the value in a `column` of `row`, or `None` if it is missing.
    #[inline]
    pub fn value(&self, row: &Row, column: usize) -> Result<Option<usize>, String> {
        if let Some(cell) = row.packed(column) {
            // Which label it is cannot be predicted, so no branch depends on that.
            let pick = |found, &(label, index)| {
                std::hint::select_unpredictable(label == cell, index, found)
            };
            if let index @ ..FEW_LABELS = self.packed.iter().fold(FEW_LABELS, pick) {
                return Ok(Some(index));
            }
        }
        if let Some(index) = self.has_padded_label.then(|| self.padded_label(row, column)).flatten()
        {
            return Ok(Some(index));
        }
        self.value_of(row.cell(column))
    }

    /// Like [`value`](Self::value), for a `cell` by itself.
    #[inline]
    pub fn value_of(&self, cell: &str) -> Result<Option<usize>, String> {
        match self.labels.get(cell) {
            _ if cell.is_empty() => Ok(None),
            Some(&index) => Ok(Some(index)),
            None if self.format.is_missing(cell) => Ok(None),
            None => self.other_value(cell).map(Some),
        }
    }

    /// Whether a cell that holds a number can only mean that number, and no label or missing value.
    pub fn reads_numbers_plainly(&self) -> bool {
        !matches!(self.variable.values(), Values::Labels(_) | Values::Bool)
            && self.format.missing_numbers.is_empty()
            && self.labels.keys().all(|label| label.parse::<f64>().is_err())
    }

    /// The index of the value that `cell` names.
    pub fn index(&self, cell: &str) -> Result<usize, String> {
        self.labels.get(cell).map_or_else(|| self.other_value(cell), |&index| Ok(index))
    }

    /// The value of a real in a `column` of `row`, or `None` if it is missing.
    pub fn real(&self, row: &Row, column: usize) -> Result<Option<f64>, String> {
        let cell = self.format.cell(row, column);
        if cell.is_empty() {
            return Ok(None);
        }
        let text =
            self.format.number(self.variable.name(), cell.strip_prefix('\'').unwrap_or(cell))?;
        text.parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .map(Some)
            .ok_or_else(|| self.no_value(cell))
    }

    pub fn is_real(&self) -> bool {
        matches!(self.variable.values(), Values::Real)
    }

    fn padded_label(&self, row: &Row, column: usize) -> Option<usize> {
        let text = row.quoted_text(column)?;
        self.labels.get(text).or_else(|| self.labels.get(text.strip_prefix('\'')?)).copied()
    }

    /// Reads a cell that is not a label exactly as the model spells it.
    fn other_value(&self, cell: &str) -> Result<usize, String> {
        let name = self.variable.name();
        let values = self.variable.values();
        // Our own CSV puts an apostrophe before a label that a spreadsheet would take for a formula.
        let text = cell.strip_prefix('\'').unwrap_or(cell);
        let of_number = |text: &str| {
            values.index_of_number(text.parse().ok().filter(|raw: &f64| raw.is_finite())?)
        };
        let index = match (self.labels.get(&*normalize(text)), values) {
            (Some(&index), _) => Some(index),
            (
                None,
                Values::Range { .. }
                | Values::Open { .. }
                | Values::Bins { .. }
                | Values::Intervals(_),
            ) => {
                // Only after semicolons can a point group thousands.
                match of_number(text).filter(|_| self.format.dialect != Dialect::Semicolon) {
                    None => of_number(&self.format.number(name, text)?)
                        .or_else(|| self.spelt_otherwise(text)),
                    index => index,
                }
            }
            (None, _) => {
                let number = self.format.number(name, text)?;
                self.spelt_otherwise(text).or_else(|| self.spelt_otherwise(&number))
            }
        };
        index.ok_or_else(|| self.no_value(cell))
    }

    fn spelt_otherwise(&self, text: &str) -> Option<usize> {
        match self.variable.values() {
            Values::Bool => Values::Bool.index_meant(text),
            _ if Values::may_mean_missing(text) => None,
            _ => *self.spellings.get(&Values::loose_spelling(text)?)?,
        }
    }

    fn no_value(&self, cell: &str) -> String {
        let message = self.variable.no_value(cell);
        if !Values::may_mean_missing(cell) {
            return message;
        }
        let is_word = cell.bytes().all(|byte| byte.is_ascii_alphabetic());
        let flag = if is_word { cell.to_owned() } else { format!("'{cell}'") };
        let name = printable(self.variable.name());
        format!(
            "`{name}` has no value `{cell}`; if that means a missing value, add `--missing {flag}`"
        )
    }
}
