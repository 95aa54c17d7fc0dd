//! The programs of `examples/models` that the binary carries, so that it runs from any folder.

use std::io;
use std::path::Path;

use bp_lang::Program;

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../models/", $name)))),*] };
}

const MODELS: &[(&str, &str)] = &embed!(
    "bot.bp",
    "aggressive.bp",
    "cautious.bp",
    "berserk.bp",
    "uniform.bp",
    "pupil.bp",
    "recognise.bp"
);

pub fn load(name: &str) -> Result<Program, bp_lang::Error> {
    Program::load_with(name, &loader)
}

pub fn loader(path: &Path) -> io::Result<Vec<u8>> {
    text(path).map(Vec::from)
}

pub fn text(path: impl AsRef<Path>) -> io::Result<&'static str> {
    let found = MODELS.iter().find(|(name, _)| path.as_ref() == *name);
    found.map(|(_, text)| *text).ok_or_else(|| io::ErrorKind::NotFound.into())
}
