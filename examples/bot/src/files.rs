//! Writing files so that nothing is lost.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

/// Replaces the file all at once, so that a failure leaves the old one whole.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let attempt = || -> std::io::Result<()> {
        let mut builder = tempfile::Builder::new();
        // A temporary file is private, and this one is to be like any other.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder_of(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(path)?;
        Ok(())
    };
    attempt()
        .map_err(|fault| fault.kind())
        .map_err(anyhow::Error::msg)
        .with_context(|| format!("cannot write `{}`", path.display()))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
