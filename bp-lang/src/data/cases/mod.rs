//! A result for each row of some data, as `bp ask --cases` gives.

mod all;
mod answerer;
mod batch;
mod columns;
mod reader;
mod request;
mod result;
mod sequence;
mod swarms;
mod tracks;
mod worker;

use std::fmt;

pub use self::all::AllCases;
use self::answerer::Answerer;
pub use self::batch::{BatchColumn, Batching};
use self::columns::CaseColumns;
use self::reader::CaseReader;
pub use self::request::CaseRequest;
pub use self::result::{CaseResult, CaseTally};
use self::worker::CaseWorker;
use super::{Data, Episodes, RowBatch, bad_data, pipeline};
use crate::base::diagnostic::Error;
use crate::base::sheet::Row;
use crate::infer::query::Query;

/// Many cases of one question, one in each row of some [`Data`]. The cases of a filter are its time steps.
///
/// ```
/// use bp_lang::{Cases, Data, Finding, Program, Wanted};
///
/// let text = "program Lawn
///     variables { Rain, Wet : bool }
///     decomposition { P(Rain) P(Wet | Rain) }
///     forms { P(Rain) = uniform  P(Wet | Rain) = dirac(Rain) }";
/// let program = Program::load_with("lawn.bp", &|_: &std::path::Path| Ok(text.into()))?;
/// let query = program.query("P(Rain | Wet)")?;
/// let mornings = Data::csv("mornings", "Wet\ntrue\nfalse\n".as_bytes());
///
/// let mut lines = Vec::new();
/// Cases::open(&query, mornings, Wanted::Best)?.for_each(|result| {
///     if let Finding::Best(best) = result.finding? {
///         lines.push(best.to_string());
///     }
///     Ok::<(), bp_lang::Error>(())
/// })?;
/// assert_eq!(lines, ["Rain=true", "Rain=false"]);
/// # Ok::<(), bp_lang::Error>(())
/// ```
pub struct Cases<'a> {
    answerer: Answerer<'a>,
    reader: CaseReader<'a>,
}

/// Cases on their way through the threads, and what was written for them.
#[derive(Default)]
struct CaseBatch {
    rows: RowBatch,
    /// How many cases came before these.
    before: u64,
    refused: u64,
    output: Vec<u8>,
    /// What the worker has to say about the episodes so far.
    episode_note: Option<String>,
}

impl<'a> Cases<'a> {
    /// Reads the header of `data`, finds the column of each known variable, and compiles the question.
    /// What is set in `query` holds for every case, and must have no column.
    pub fn open(
        query: &'a Query<'a>,
        data: Data<'a>,
        request: impl Into<CaseRequest>,
    ) -> Result<Self, Error> {
        let request = request.into();
        let special = request.kept.iter().chain(&request.episode).map(String::as_str);
        let rows = data.open(query.known().iter().map(|known| known.0.name()).chain(special))?;
        let columns = CaseColumns::new(&rows, query, &request)
            .map_err(|fault| bad_data(format!("`{}` {fault}", rows.name)))?;
        Ok(Self {
            answerer: Answerer::new(query, request.wanted, columns)?,
            reader: CaseReader::new(rows),
        })
    }

    /// What a person should know about the columns, such as those that are ignored.
    pub fn notes(&self) -> &[String] {
        &self.answerer.columns.notes
    }

    /// A faster way to their distributions, for a caller that has the columns at hand.
    #[doc(hidden)]
    pub fn batching(&self) -> Option<Batching<'_>> {
        Batching::of(&self.answerer)
    }

    /// Shows `visit` each result in order, and stops at its first error. A case that has no answer
    /// is a result too, and does not stop the others, unless they all form one sequence.
    pub fn for_each<E: From<Error>>(
        mut self,
        mut visit: impl FnMut(CaseResult<'_>) -> Result<(), E>,
    ) -> Result<CaseTally, E> {
        let Self { answerer, reader } = &mut self;
        if sequence::is_wanted(answerer) || answerer.is_tracking() {
            let mut episodes = Episodes::new(answerer.columns.episode);
            let refused = match answerer.is_tracking() {
                true if answerer.has_particles => {
                    swarms::answer(answerer, reader, &mut episodes, visit)?
                }
                true => tracks::answer(answerer, reader, &mut episodes, visit)?,
                false => sequence::answer(answerer, reader, &mut episodes, visit).map(|()| 0)?,
            };
            let note = episodes.note(&reader.rows.name);
            return Ok(self.tally(refused, note));
        }
        let mut worker = CaseWorker::new(answerer);
        let mut row = Row::default();
        let mut refused = 0;
        while reader.read(&mut row, &answerer.columns).map_err(Error::from)? {
            let mut failure = None;
            let is_answered = worker.answer(&row, reader.cases, |result| {
                failure = failure.take().or_else(|| visit(result).err());
            });
            failure
                .or(worker.overflow.take().map(|error| Error::from(error).into()))
                .map_or(Ok(()), Err)?;
            refused += u64::from(!is_answered);
        }
        let note = worker.episodes.note(&reader.rows.name);
        Ok(self.tally(refused, note))
    }

    /// Like [`for_each`](Self::for_each), on up to this many `threads`, for results that become text.
    ///
    /// Those threads call `render` to add a result to a buffer. This thread hands each buffer to
    /// `write`, in the order of the cases, so the bytes are the same for any number of threads.
    pub fn render<E: From<Error>>(
        mut self,
        threads: usize,
        render: impl Fn(&CaseResult<'_>, &mut Vec<u8>) + Sync,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<CaseTally, E> {
        if sequence::is_wanted(&self.answerer)
            || self.answerer.is_tracking()
            || self.answerer.must_stream()
        {
            let mut buffer = Vec::new();
            return self.for_each(|result| {
                buffer.clear();
                render(&result, &mut buffer);
                write(&buffer)
            });
        }
        let Self { answerer, reader } = &mut self;
        let file = reader.rows.name.clone();
        let batch_rows = answerer.batch_rows();
        let fill = |batch: &mut CaseBatch| {
            batch.before = reader.cases;
            reader.fill(&mut batch.rows, batch_rows, &answerer.columns)
        };
        let mut refused = 0;
        let mut note = None;
        let finish = |batch: &mut CaseBatch| {
            refused += batch.refused;
            note = batch.episode_note.take();
            write(&batch.output)?;
            batch.rows.broken.take().map_or(Ok::<_, E>(()), |error| Err(Error::from(error).into()))
        };
        pipeline::run(
            answerer.threads(threads),
            fill,
            || worker(answerer, &file, &render),
            finish,
        )?;
        Ok(self.tally(refused, note))
    }

    fn tally(&self, refused: u64, episode_note: Option<String>) -> CaseTally {
        let mut notes = self.reader.notes(&self.answerer.columns);
        notes.extend(episode_note);
        let warnings = self.answerer.warning.get().cloned().into_iter().collect();
        CaseTally { cases: self.reader.cases, refused, notes, warnings }
    }
}

/// What one thread does with each of its batches.
fn worker(
    answerer: &Answerer<'_>,
    file: &str,
    render: &impl Fn(&CaseResult<'_>, &mut Vec<u8>),
) -> impl FnMut(&mut CaseBatch) {
    let mut worker = CaseWorker::new(answerer);
    move |CaseBatch { rows, before, refused, output, episode_note }| {
        output.clear();
        *refused = 0;
        for (cells, row) in rows.rows().iter().zip(*before + 1..) {
            *refused += u64::from(!worker.answer(cells, row, |result| render(&result, output)));
            if worker.overflow.is_some() {
                break;
            }
        }
        rows.broken = worker.overflow.clone().or(rows.broken.take());
        *episode_note = worker.episodes.note(file);
    }
}

impl fmt::Debug for Cases<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cases({})", self.reader.rows.name)
    }
}
