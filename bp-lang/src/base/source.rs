//! Source texts, spans in them, and the loader through which all files are read.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// Supplies the bytes of the files that a program names.
///
/// The compiler touches files in no other way, so a game can load models from its own archives.
/// Any `Fn(&Path) -> io::Result<Vec<u8>>` is a loader.
pub trait Loader {
    /// The contents of the file at `path`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The constants that replace the program's own, each as its name and the text of its value. See
    /// [`WithConstants`].
    fn constants(&self) -> &[(String, String)] {
        &[]
    }
}

/// A loader that also sets constants of the program, as `--set` does.
///
/// ```
/// use bp_lang::{Program, WithConstants};
///
/// let text = "program Dice  const n = 2
///     variables { Die[n] : 1..=6 }
///     decomposition { for i in 0..n { P(Die[i]) } }
///     forms { for i in 0..n { P(Die[i]) = uniform } }";
/// let files = |_: &std::path::Path| Ok(text.into());
/// let program = Program::load_with("dice.bp", &WithConstants::new(&files).set("n", 5))?;
/// assert_eq!(program.variables().len(), 5);
/// # Ok::<(), bp_lang::Error>(())
/// ```
#[derive(Clone)]
pub struct WithConstants<'a> {
    files: &'a dyn Loader,
    constants: Vec<(String, String)>,
}

impl<'a> WithConstants<'a> {
    /// Reads with `files`, and sets the constants that it does.
    pub fn new(files: &'a dyn Loader) -> Self {
        Self { files, constants: files.constants().to_vec() }
    }

    /// Gives the constant `name` this `value`, which is written as in a program: `8`, `[0, 3]` or
    /// `"map.csv"`. A name that the program does not declare is an error when it is loaded.
    #[must_use]
    pub fn set(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.constants.retain(|earlier| earlier.0 != name);
        self.constants.push((name.to_owned(), value.to_string()));
        self
    }

    /// [Sets](Self::set) each of `constants`.
    #[must_use]
    #[doc(hidden)]
    pub fn set_all(self, constants: &[(String, String)]) -> Self {
        constants.iter().fold(self, |loader, (name, value)| loader.set(name, value))
    }
}

impl Loader for WithConstants<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn constants(&self) -> &[(String, String)] {
        &self.constants
    }
}

impl fmt::Debug for WithConstants<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WithConstants({:?})", self.constants)
    }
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

    /// The span of these bytes of the text.
    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        Span { source: Arc::clone(self), bytes }
    }
}

/// A stretch of source text. It holds its source, so a diagnostic can be shown on its own.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.whole_characters()]
    }

    /// From the start of this span to the end of `last`.
    pub fn to(&self, last: &Self) -> Self {
        self.source.span(self.bytes.start..last.bytes.end)
    }

    /// Whether `other` starts inside this span.
    pub fn contains(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.bytes.contains(&other.bytes.start)
    }

    /// The line on which the span starts, counted from 1.
    pub fn line(&self) -> usize {
        let before = &self.source.text[..self.whole_characters().start];
        let lone_returns = before.matches('\r').count() - before.matches("\r\n").count();
        1 + before.matches('\n').count() + lone_returns
    }

    /// The column at which the span starts, counted in characters from 1.
    pub fn column(&self) -> usize {
        let before = self.first_line().start..self.whole_characters().start;
        1 + self.source.text[before].chars().count()
    }

    /// The bytes of the line on which the span starts, without the line's end.
    pub fn first_line(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.whole_characters().start);
        let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len())
    }

    /// The bytes of the span, widened to whole characters and kept inside the text.
    pub fn whole_characters(&self) -> Range<usize> {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.bytes.start);
        start..text.ceil_char_boundary(self.bytes.end).max(start)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.path.display(), self.bytes)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.path.display())
    }
}
