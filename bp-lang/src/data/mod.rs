//! Rows of data: where they come from, how their columns and cells become variables and values, and
//! the answering of a file of cases.
//!
//! May use: `base`, `compile`, `infer`.

pub(crate) mod cases;
mod cells;
mod episodes;
mod frame;
mod header;
pub(crate) mod pipeline;
mod rows;
mod source;

use bp_runtime::compiler::printable;

pub(crate) use self::cells::{CellFormat, CellReader};
pub(crate) use self::episodes::Episodes;
pub use self::frame::Frame;
pub(crate) use self::header::{ColumnNames, near_miss};
pub(crate) use self::rows::{RowBatch, RowReader};
pub use self::source::Data;
use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::codes::BAD_DATA;

/// The error for data that cannot be used. `message` names the place, the cause and the fix.
pub(crate) fn bad_data(message: String) -> Diagnostic {
    Diagnostic::error(BAD_DATA, message)
}

/// The error for a cell that has this `fault`.
pub(crate) fn bad_cell(file: &str, line: u64, column: &str, fault: &str) -> Diagnostic {
    bad_data(format!("line {line} of `{file}`, column `{}`: {fault}", printable(column)))
}

/// A note that `what` is so of `names`, unless there are none.
pub(crate) fn note_about(what: &str, names: &[&str]) -> Option<String> {
    const LISTED: usize = 8;
    let shown: Vec<String> =
        names.iter().take(LISTED).map(|name| format!("`{}`", printable(name))).collect();
    let more = match names.len() - shown.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!names.is_empty()).then(|| format!("{what}: {}{more}", shown.join(", ")))
}
