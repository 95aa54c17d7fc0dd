//! Streams the rows of some data into the learner.

use std::sync::atomic::{AtomicUsize, Ordering};

use bp_runtime::Variable;
use bp_runtime::compiler::printable;

use super::columns::{FoundColumns, WantedColumns};
use super::totals::TotalsWatch;
use super::{Example, Learner, LessonEvent, Purpose, Settings, Watch};
use crate::base::diagnostic::{Diagnostic, Error, words};
use crate::base::sheet::{Kind, Row};
use crate::data::{CellFormat, CellReader, Data, Episodes, RowBatch, bad_cell, bad_data, pipeline};
use crate::model::Count;

/// About how many cells go from thread to thread at a time.
const BATCH_CELLS: usize = 1 << 14;
/// More threads than this would only wait for their turn to split rows.
const MOST_THREADS: usize = 2;

/// Rows whose cells have been looked up.
#[derive(Default)]
struct ValueBatch {
    rows: RowBatch,
    /// For each row, the value of each column that gives a variable.
    values: Vec<Option<usize>>,
    /// For each row, the value of each column that gives a real, or zero.
    reals: Vec<f64>,
}

/// Takes the examples of file after file.
pub(crate) trait ExampleSink {
    /// Says where the next rows come from.
    fn begin_file(&mut self, name: &str);

    fn take(&mut self, example: &Example<'_>) -> Result<(), Error>;

    /// Says that the file has no more rows, so that its episodes are whole.
    fn end_file(&mut self) -> Result<(), Diagnostic>;
}

impl ExampleSink for Learner {
    fn begin_file(&mut self, name: &str) {
        self.files.push(name.to_owned());
    }

    #[inline]
    fn take(&mut self, example: &Example<'_>) -> Result<(), Error> {
        self.add(example)
    }

    fn end_file(&mut self) -> Result<(), Diagnostic> {
        let ended = self.training.end_episodes().and_then(|()| self.held_out.end_episodes());
        ended.map_err(|fault| fault.diagnostic(&self.files))
    }
}

impl Learner {
    /// Adds every row of `data`, and returns how many there are.
    pub fn read(
        &mut self,
        data: Data<'_>,
        purpose: Purpose,
        settings: &Settings,
        watch: &mut Watch<'_>,
    ) -> Result<u64, Error> {
        self.purpose = purpose;
        read_examples(data, &self.variables(), &self.carried(), settings, watch, self)
    }
}

/// Gives `sink` every row of `data`, and returns how many there are. Other threads may split the rows
/// and look their values up, but this one hands them over in order. `carried` has the positions of
/// the `variables` that are a filter's state.
pub(super) fn read_examples(
    data: Data<'_>,
    variables: &[Variable],
    carried: &[usize],
    settings: &Settings,
    watch: &mut Watch<'_>,
    sink: &mut impl ExampleSink,
) -> Result<u64, Error> {
    let wanted = WantedColumns::new(&settings.columns, variables, carried.iter().copied())
        .map_err(bad_data)?;
    let mut rows = data.open(wanted.names())?;
    let file = rows.name.clone();
    let in_file = |fault: String| bad_data(format!("`{file}` {fault}"));
    let columns = wanted.find(&rows).map_err(in_file)?;
    rows.doubt_about_header().iter().chain(&columns.notes).for_each(|text| watch.note(text));

    let format = rows.format.clone();
    let cells = columns
        .variables
        .iter()
        .map(|it| CellReader::new(&variables[it.variable], &format))
        .collect();
    let decoder = RowDecoder { file: &file, columns: &columns, cells, format: &format };
    let mut totals = TotalsWatch::new(&columns, variables, &format);
    let is_data = blank_rows_that_count(settings, &columns);
    let skipped = AtomicUsize::new(0);
    let is_data = |kind| {
        if kind == Kind::EmptyCells && !is_data(kind) {
            skipped.fetch_add(1, Ordering::Relaxed);
        }
        is_data(kind)
    };
    let batch_rows = (BATCH_CELLS / columns.names.len().max(32)).max(1);
    let fill = |batch: &mut ValueBatch| rows.fill(&mut batch.rows, batch_rows, &is_data);
    let mut examples = ExampleMaker::new(&decoder, variables.len(), settings.has_episodes());
    sink.begin_file(&file);
    let count = |batch: &mut ValueBatch| {
        let mut reals = batch.reals.iter().copied();
        for (row, values) in
            batch.rows.rows().iter().zip(batch.values.chunks(columns.variables.len()))
        {
            totals.see(row).map_err(in_file)?;
            sink.take(&examples.next(row, values, &mut reals)?)?;
        }
        watch.tell(LessonEvent::Working)?;
        batch.rows.broken.take().map_or(Ok(()), |error| Err(Error::from(error)))
    };
    let threads = settings.threads.min(MOST_THREADS);
    pipeline::run(threads, fill, || |batch: &mut ValueBatch| decoder.look_up(batch), count)?;

    if !settings.is_partition {
        totals.end().map_err(in_file)?;
    }
    sink.end_file()?;

    examples
        .episodes
        .iter()
        .filter_map(|episodes| episodes.note(&file))
        .for_each(|text| watch.note(&text));
    if let skipped @ 1.. = skipped.into_inner()
        && settings.has_episodes()
    {
        let rows = words::count(skipped, "row");
        watch.note(&format!(
                "no time passes for the {rows} of empty cells in `{file}`; to make one a time step, fill one of its cells, such as a tick"
            ));
    }
    if examples.rows == 0 {
        watch.note(&format!("`{file}` has no rows below its header"));
    }
    if examples.vanished > 0 {
        let rows = words::count(examples.vanished, "row");
        watch.note(&format!("in {rows} of `{file}` the weight is below 1e-18, and counts as 0"));
    }
    Ok(examples.rows)
}

/// A blank row says nothing, but in a sequence it may be a time step at which nothing was seen.
fn blank_rows_that_count(
    settings: &Settings,
    columns: &FoundColumns,
) -> impl Fn(Kind) -> bool + use<> {
    let is_narrow = settings.has_episodes() && columns.names.len() == 1;
    let all_may_be_blank =
        settings.filter.is_some() && columns.weight.is_none() && columns.episode.is_none();
    move |kind| match kind {
        Kind::EmptyLine => is_narrow,
        Kind::EmptyCells => is_narrow || all_may_be_blank,
        Kind::Filled | Kind::Bad(_) => true,
    }
}

/// Turns the cells of one file into values.
struct RowDecoder<'a> {
    file: &'a str,
    columns: &'a FoundColumns,
    /// One for each column that gives a variable.
    cells: Vec<CellReader<'a>>,
    format: &'a CellFormat,
}

impl RowDecoder<'_> {
    /// Ends `batch` before its first bad row.
    fn look_up(&self, batch: &mut ValueBatch) {
        batch.values.clear();
        batch.reals.clear();
        let mut rows = batch.rows.rows().iter().enumerate();
        let bad = rows.find_map(|(at, row)| {
            Some((at, self.push_values(row, &mut batch.values, &mut batch.reals).err()?))
        });
        if let Some((position, error)) = bad {
            batch.rows.len = position;
            batch.rows.broken = Some(error);
        }
    }

    fn push_values(
        &self,
        row: &Row,
        values: &mut Vec<Option<usize>>,
        reals: &mut Vec<f64>,
    ) -> Result<(), Diagnostic> {
        if let Kind::Bad(fault) = row.kind() {
            return Err(bad_data(format!("line {} of `{}` {fault}", row.line(), self.file)));
        }
        for (column, cells) in self.columns.variables.iter().zip(&self.cells) {
            let value = match cells.is_real() {
                true => cells
                    .real(row, column.position)
                    .inspect(|it| reals.push(it.unwrap_or(0.0)))
                    .map(|it| it.map(|_| 0)),
                false => cells.value(row, column.position),
            };
            values.push(value.map_err(|fault| self.bad_cell(row, column.position, &fault))?);
        }
        Ok(())
    }

    fn weight(&self, row: &Row, column: usize) -> Result<(Count, bool), Diagnostic> {
        read_weight(self.format.cell(row, column), &self.columns.names[column], self.format)
            .map_err(|fault| self.bad_cell(row, column, &fault))
    }

    fn bad_cell(&self, row: &Row, column: usize, fault: &str) -> Diagnostic {
        bad_cell(self.file, row.line(), &self.columns.names[column], fault)
    }
}

/// The weight in a `cell` of `column`, and whether it is above zero but too small to keep.
pub(crate) fn read_weight(
    cell: &str,
    column: &str,
    format: &CellFormat,
) -> Result<(Count, bool), String> {
    if cell.is_empty() {
        return Err("the weight is blank; give one in every row".into());
    }
    let text = format.number(column, cell)?;
    let weight = Count::read(&text).filter(|&weight| weight < Count::LIMIT).ok_or_else(|| {
        format!("`{}` is not a weight; write a number from 0 to below 1e20", printable(cell))
    })?;
    Ok((weight, weight == Count::ZERO && text.parse().is_ok_and(|it: f64| it > 0.0)))
}

/// Turns the rows of one file into examples, in order.
struct ExampleMaker<'a> {
    decoder: &'a RowDecoder<'a>,
    /// There are none if each row stands alone.
    episodes: Option<Episodes>,
    started_episodes: usize,
    values: Vec<Option<usize>>,
    /// For each episode, the last value in each column that is read from the row before.
    waiting: Vec<(Option<usize>, f64)>,
    reals: Vec<f64>,
    lagged_columns: usize,
    rows: u64,
    /// How many rows had a weight that was too small to keep.
    vanished: usize,
}

impl<'a> ExampleMaker<'a> {
    fn new(decoder: &'a RowDecoder<'a>, variables: usize, has_episodes: bool) -> Self {
        let columns = decoder.columns;
        Self {
            decoder,
            episodes: has_episodes.then(|| Episodes::new(columns.episode)),
            started_episodes: 0,
            values: vec![None; variables],
            waiting: Vec::new(),
            reals: vec![
                0.0;
                if decoder.cells.iter().any(CellReader::is_real) { variables } else { 0 }
            ],
            lagged_columns: columns.variables.iter().filter(|column| column.lagged).count(),
            rows: 0,
            vanished: 0,
        }
    }

    /// `values` are those of the row's columns, and its `reals` come next.
    fn next(
        &mut self,
        row: &Row,
        values: &[Option<usize>],
        reals: &mut impl Iterator<Item = f64>,
    ) -> Result<Example<'_>, Diagnostic> {
        let RowDecoder { columns, format, .. } = self.decoder;
        self.rows += 1;
        let episode = self.episodes.as_mut().map(|episodes| episodes.of(row, format)).transpose();
        let episode = episode
            .map_err(|fault| self.decoder.bad_cell(row, columns.episode.unwrap_or(0), fault))?;
        let starts_episode = episode == Some(self.started_episodes);
        if starts_episode {
            self.started_episodes += 1;
            self.waiting.resize(self.started_episodes * self.lagged_columns, (None, 0.0));
        }
        let episode = episode.unwrap_or(0);
        let mut waiting = episode * self.lagged_columns;
        for ((column, &index), cells) in
            columns.variables.iter().zip(values).zip(&self.decoder.cells)
        {
            let is_real = !self.reals.is_empty() && cells.is_real();
            let mut value = (index, if is_real { reals.next().unwrap_or_default() } else { 0.0 });
            if column.lagged {
                std::mem::swap(&mut self.waiting[waiting], &mut value);
                waiting += 1;
            }
            self.values[column.variable] = value.0;
            if is_real {
                self.reals[column.variable] = value.1;
            }
        }
        let (weight, vanished) = match columns.weight {
            Some(at) => self.decoder.weight(row, at)?,
            None => (Count::ONE, false),
        };
        self.vanished += usize::from(vanished);
        Ok(Example {
            values: &self.values,
            reals: &self.reals,
            weight,
            line: row.line(),
            episode,
            starts_episode,
        })
    }
}
