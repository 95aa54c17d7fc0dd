//! What the Python package needs beyond the public API.

use std::path::Path;
use std::sync::Arc;

use crate::api::Program;
use crate::base::diagnostic::Error;
use crate::base::source::Source;
pub use crate::data::Frame;
pub use crate::data::cases::{BatchColumn, Batching};
use crate::emit::revise::{edited, revised};
pub use crate::learn::partitions::{PartitionCounts, PartitionPass, Partitions, PassTables};
use crate::load::formats::NetworkFormat;
use crate::syntax::ast::File;
use crate::syntax::{self, spell};

/// The path and the text of the program's own file.
pub fn source(program: &Program) -> (&Path, &str) {
    (&program.loaded.source.path, &program.loaded.source.text)
}

/// The program as `.bp` text, with the constants that were set, to be saved at `destination`. Only a network from
/// another tool is written anew.
pub fn text_at(program: &Program, destination: &Path) -> Result<String, Error> {
    let source = &program.loaded.source;
    if NetworkFormat::of(&source.path).is_some() {
        let export = program.export(destination.with_extension("bp"))?;
        return Ok(String::from_utf8_lossy(&export.bytes).into_owned());
    }
    let file = parse(source)?;
    let mut edits = Vec::new();
    for (name, value) in &program.loaded.constants {
        let end = source.text.len();
        edits.push(match file.constants.iter().find(|own| own.name.text == *name) {
            Some(own) => (own.value.span().bytes.clone(), value.clone()),
            None => (end..end, format!("\nconst {} = {value}\n", spell(name))),
        });
    }
    let source = Source::new(&source.path, edited(&source.text, edits));
    Ok(revised(&source, &parse(&source)?, Vec::new(), destination)?)
}

fn parse(source: &Arc<Source>) -> Result<File, Error> {
    let mut found = Vec::new();
    syntax::parse(source, &mut found).ok_or_else(|| Error::new(found))
}
