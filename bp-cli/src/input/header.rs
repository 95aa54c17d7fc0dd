//! Finds columns by their names.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use bp_lang::sheet::{Row, Sheet};
use bp_runtime::compiler::{normalize, printable};

/// Reads `input` as far as the row that has the most of `names`.
pub fn sheet<S: AsRef<str>>(
    input: Box<dyn Read + Send>,
    names: impl Iterator<Item = S>,
) -> io::Result<Sheet<'static>> {
    let names: HashSet<String> = names.map(|name| name.as_ref().to_owned()).collect();
    Sheet::open(input, |cell| readings(&normalize(cell)).any(|name| names.contains(name)))
}

/// The names that `cell` may stand for. Our own CSV guards what looks like a formula.
fn readings(cell: &str) -> impl Iterator<Item = &str> {
    std::iter::once(cell).chain(cell.strip_prefix('\''))
}

/// The names of the columns, and which of them have been looked for.
pub struct Header {
    pub names: Vec<String>,
    positions: HashMap<String, Vec<usize>>,
    found: Vec<bool>,
}

impl Header {
    pub fn new(row: &Row) -> Self {
        let names: Vec<String> = row.cells().map(|cell| normalize(cell).into_owned()).collect();
        let mut positions = HashMap::<String, Vec<usize>>::new();
        for (position, cell) in names.iter().enumerate() {
            readings(cell)
                .for_each(|name| positions.entry(name.into()).or_default().push(position));
        }
        Self { found: vec![false; names.len()], names, positions }
    }

    /// The position of the column `name`. An error follows the name of the file.
    pub fn find(&mut self, name: &str) -> Result<Option<usize>, String> {
        match self.positions.get(name).map(Vec::as_slice) {
            None => Ok(None),
            Some(&[position]) => {
                self.found[position] = true;
                Ok(Some(position))
            }
            Some(_) => Err(format!("has two columns `{}`; keep one", printable(name))),
        }
    }

    /// The columns that nothing has looked for.
    pub fn extra(&self) -> Vec<&str> {
        let names = self.names.iter().zip(&self.found);
        names.filter(|(name, found)| !**found && !name.is_empty()).map(|it| it.0.as_str()).collect()
    }
}
