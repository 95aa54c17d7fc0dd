//! Writing files so that nothing is lost.

use std::path::Path;

use anyhow::Context;
use bp_lang::FileSystem;

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let written = FileSystem.write(path, text.as_bytes());
    written.with_context(|| format!("cannot write `{}`", path.display()))
}
