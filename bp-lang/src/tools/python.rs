//! What the Python package needs beyond the public API.

use std::path::Path;

use crate::api::Program;
use crate::base::diagnostic::Error;
pub use crate::data::Frame;
pub use crate::data::cases::{BatchColumn, Batching};
use crate::emit::revise::revised;
pub use crate::learn::partitions::{PartitionCounts, PartitionPass, Partitions, PassTables};
use crate::load::formats::NetworkFormat;
use crate::syntax;

/// The path and the text of the program's own file.
pub fn source(program: &Program) -> (&Path, &str) {
    (&program.loaded.source.path, &program.loaded.source.text)
}

/// The program as `.bp` text, to be saved at `destination`. Only a network from another tool is written anew.
pub fn text_at(program: &Program, destination: &Path) -> Result<String, Error> {
    let source = &program.loaded.source;
    if NetworkFormat::of(&source.path).is_some() {
        let export = program.export(destination.with_extension("bp"))?;
        return Ok(String::from_utf8_lossy(&export.bytes).into_owned());
    }
    let mut found = Vec::new();
    let file = syntax::parse(source, &mut found).ok_or_else(|| Error::new(found))?;
    Ok(revised(source, &file, Vec::new(), destination)?)
}
