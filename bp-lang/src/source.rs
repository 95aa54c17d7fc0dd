//! Source texts, places in them, and the loader through which all files are read.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Supplies the bytes of the files that a program names.
///
/// The compiler touches files in no other way, so a game can load models from its own archives.
/// Any `Fn(&Path) -> io::Result<Vec<u8>>` is a loader.
pub trait Loader {
    /// The contents of the file at `path`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

impl<F: Fn(&Path) -> io::Result<Vec<u8>>> Loader for F {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// A decoded text and the name that messages give it.
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into() })
    }

    /// The place of these bytes.
    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        Span { source: Arc::clone(self), bytes }
    }
}

/// A place in a source. It holds its source, so a diagnostic can be shown with nothing else.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.path.display(), self.bytes)
    }
}
