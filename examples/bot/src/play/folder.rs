//! The folder of lessons. A file there that someone has edited is never replaced or removed.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use bp_lang::FileSystem;

use crate::teach::lesson::{self, PRIOR_ENDING};
use crate::{files, models};

/// The personalities in `folder`, with `play-2` before `play-10`.
pub fn taught_bots(folder: &Path) -> Vec<PathBuf> {
    let mut names = file_names(folder).unwrap_or_default();
    names.retain(|name| name.ends_with(".bp") && !name.ends_with(PRIOR_ENDING) && name != "bot.bp");
    names.sort_by_cached_key(|name| {
        let (kind, rest) = name.split_once('-').unwrap_or((name, ""));
        (kind.to_owned(), rest.find(|it: char| !it.is_ascii_digit()), rest.to_owned())
    });
    names.iter().map(|name| folder.join(name)).collect()
}

/// The files of one lesson.
pub struct LessonFiles {
    /// The file that each row goes to as it happens.
    pub rows: PathBuf,
    /// The header and all the rows, of which the first `appended` bytes have reached the file.
    text: String,
    appended: usize,
    prior: String,
    /// What the lesson last wrote to each other file, by which it can tell an edit.
    written: BTreeMap<PathBuf, String>,
}

impl LessonFiles {
    /// Creates the file `KIND-N.csv` and its prior.
    pub fn create(folder: &Path, kind: &str, header: &str, prior: &str) -> anyhow::Result<Self> {
        let rows = reserve(folder, kind)
            .with_context(|| format!("cannot record in `{}` (see --lessons)", folder.display()))?;
        let written = BTreeMap::new();
        let mut files =
            Self { rows, text: String::new(), appended: 0, prior: prior.into(), written };
        if let Err(fault) = files.append(header).and_then(|()| files.complete()) {
            _ = files.discard();
            return Err(fault);
        }
        Ok(files)
    }

    /// Adds `row` to the file. If that fails, the next call tries again.
    pub fn append(&mut self, row: &str) -> anyhow::Result<()> {
        self.text += row;
        self.catch_up().with_context(|| format!("cannot write `{}`", self.rows.display()))
    }

    /// Sees to it that all that a pupil is made from is on disk: the rows, the prior and `bot.bp`.
    pub fn complete(&mut self) -> anyhow::Result<()> {
        self.append("")?;
        let prior = lesson::prior_beside(&self.rows);
        for (path, text) in [(self.base(), models::text("bot.bp")?), (prior, &self.prior.clone())] {
            if !path.exists() {
                self.write(&path, text)?;
            }
        }
        Ok(())
    }

    /// Writes `text` to `path`, or to `NAME.new1.EXTENSION` if that would lose an edit. Returns
    /// where it went.
    pub fn write(&mut self, path: &Path, text: &str) -> anyhow::Result<PathBuf> {
        let extension = path.extension().unwrap_or_default().display();
        let mut target = path.to_owned();
        let mut number = 0;
        while !self.write_unless_edited(&target, text)? {
            number += 1;
            target = path.with_extension(format!("new{number}.{extension}"));
        }
        if number > 0 {
            crate::report::say!("note: `{}` was edited, and stays as it is", path.display());
        }
        self.written.insert(target.clone(), text.into());
        Ok(target)
    }

    /// Removes the lesson's files, and returns those that stay because they were edited.
    pub fn discard(&self) -> anyhow::Result<Vec<PathBuf>> {
        let base = self.base();
        let others = self.written.iter().map(|(path, text)| (path, text.as_str()));
        let mut kept = Vec::new();
        for (path, text) in others.chain([(&self.rows, &self.text[..self.appended])]) {
            if *path != base && !remove_unless_edited(path, text)? {
                kept.push(path.clone());
            }
        }
        // Any other program in the folder may extend `bot.bp`.
        let names = file_names(base.parent().unwrap_or(&base)).unwrap_or_default();
        let is_needed = names.iter().any(|name| name.ends_with(".bp") && name != "bot.bp");
        if let Some(text) = self.written.get(&base).filter(|_| !is_needed) {
            remove_unless_edited(&base, text)?;
        }
        Ok(kept)
    }

    fn base(&self) -> PathBuf {
        self.rows.with_file_name("bot.bp")
    }

    /// The file is opened anew each time, since an editor saves by putting another in its place.
    fn catch_up(&mut self) -> io::Result<()> {
        if !self.rows.exists() {
            self.rows.parent().map_or(Ok(()), fs::create_dir_all)?;
            self.appended = 0;
        }
        let rest = &self.text[self.appended..];
        if rest.is_empty() {
            return Ok(());
        }
        let mut file = File::options().read(true).append(true).create(true).open(&self.rows)?;
        let length = file.metadata()?.len();
        let gap = if length == 0 || ends_a_line(&mut file)? { "" } else { "\n" };
        // Half a row would spoil the file.
        file.write_all((gap.to_owned() + rest).as_bytes())
            .inspect_err(|_| _ = file.set_len(length))?;
        self.appended = self.text.len();
        Ok(())
    }

    fn write_unless_edited(&self, path: &Path, text: &str) -> anyhow::Result<bool> {
        if !path.exists() {
            return files::write(path, text).map(|()| true);
        }
        let Some(before) = self.written.get(path) else { return Ok(false) };
        (FileSystem.write_if_unchanged(path, before.as_bytes(), text.as_bytes()))
            .with_context(|| format!("cannot write `{}`", path.display()))
    }
}

/// Creates the empty file `KIND-N.csv`, with the first number that no earlier lesson uses.
fn reserve(folder: &Path, kind: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let names = file_names(folder)?;
    let mut number = 0;
    loop {
        number += 1;
        let stem = format!("{kind}-{number}");
        let mut rests = names.iter().filter_map(|name| name.strip_prefix(&stem));
        if rests.any(|rest| rest.starts_with(['.', '-'])) {
            continue;
        }
        let path = folder.join(stem + ".csv");
        match File::create_new(&path) {
            Err(fault) if fault.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|_| path),
        }
    }
}

fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    let folder = if folder == OsStr::new("") { Path::new(".") } else { folder };
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
}

fn ends_a_line(file: &mut File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

/// Removes the file if it holds `text`. Returns whether it is gone.
fn remove_unless_edited(path: &Path, text: &str) -> anyhow::Result<bool> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        fs::remove_file(path).with_context(|| format!("cannot remove `{}`", path.display()))?;
    }
    Ok(!path.exists())
}
