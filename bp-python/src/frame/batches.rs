//! The fast way through a frame: its columns become indices, and a plan answers those in batches.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{
    Array, ArrayRef, RecordBatch, downcast_dictionary_array, downcast_integer_array,
};
use arrow_schema::DataType;
use bp_lang::Cost;
use bp_lang::tools::python::{BatchColumn, Batching};

use super::cells;
use crate::job::{Job, lock};

/// The indices of so many rows stay in a core's cache between their making and their use.
const MOST_ROWS: u64 = 1024;
/// About how many multiply-adds pass between two looks at Ctrl-C.
const BATCH_WORK: u64 = 1 << 25;
/// The index of a cell that names no value. The plan refuses it.
const NO_INDEX: u32 = u32::MAX;
/// Whole numbers from 0 to below this are looked up in a table.
const SMALL_NUMBERS: usize = 256;

/// Writes the indices of some rows of one column into their cases, each of which has so many indices.
type Indices<'a> = Box<dyn Fn(Range<usize>, &mut [u32], usize) + Sync + 'a>;

/// The `width` probabilities of each row of `frame`, unless some row has no answer.
pub fn answer(
    batching: &Batching<'_>,
    frame: &[RecordBatch],
    width: usize,
    threads: usize,
    job: &Job,
) -> Option<Vec<f64>> {
    let Batching { asker, case, columns, most_threads } = batching;
    let cost = Cost::from(asker.plan());
    let most_rows = (BATCH_WORK / cost.multiply_adds.max(1)).clamp(1, MOST_ROWS) as usize;
    let readers = frame
        .iter()
        .map(|part| Vec::from_iter(columns.iter().map(|it| indices(part.column(it.position), it))));
    let readers = Vec::from_iter(readers);
    let rows: usize = frame.iter().map(RecordBatch::num_rows).sum();
    let mut numbers = vec![0.0; rows * width];

    let mut rest = &mut numbers[..];
    let batches = frame.iter().zip(&readers).flat_map(move |(part, readers)| {
        let own = rest.split_off_mut(..part.num_rows() * width).unwrap_or_default();
        own.chunks_mut(most_rows * width)
            .zip((0..).step_by(most_rows))
            .map(move |(answers, first)| (readers, first, answers))
    });
    let batches = Mutex::new(batches);
    let has_failed = AtomicBool::new(false);
    let work = || {
        let mut asker = asker.clone();
        let mut cases = case.repeat(most_rows);
        while !job.is_stopped() && !has_failed.load(Ordering::Relaxed) {
            let Some((readers, first, answers)) = lock(&batches).next() else { break };
            let count = answers.len() / width;
            let cases = &mut cases[..count * case.len()];
            for (read, column) in readers.iter().zip(columns) {
                read(first..first + count, &mut cases[column.slot..], case.len());
            }
            has_failed.fetch_or(asker.ask_batch(cases, answers).is_err(), Ordering::Relaxed);
            job.rows_done.fetch_add(count as u64, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        (1..threads.min(*most_threads).min(rows / most_rows)).for_each(|_| _ = scope.spawn(work));
        work();
    });
    drop(batches);
    (!has_failed.into_inner() && !job.is_stopped()).then_some(numbers)
}

fn indices<'a>(array: &'a ArrayRef, column: &'a BatchColumn<'_>) -> Indices<'a> {
    let of_text = |text: &str| column.index(text).unwrap_or(NO_INDEX);
    let filled: Indices<'a> = match array.data_type() {
        DataType::Dictionary(..) => {
            let values = array.as_any_dictionary().values();
            let mut table = vec![0; values.len()];
            indices(values, column)(0..values.len(), &mut table, 1);
            // The key of a null may be anything.
            downcast_dictionary_array!(
                array => each(array.keys().values(), move |key| table.get(key as usize).copied().unwrap_or(NO_INDEX)),
                _ => unreachable!("it is a dictionary")
            )
        }
        DataType::Boolean => {
            let table = ["false", "true"].map(of_text);
            let truths = array.as_boolean().values();
            by_row(move |row| table[usize::from(truths.value(row))])
        }
        DataType::Float64 => each(array.as_primitive::<Float64Type>().values(), move |number| {
            if number.is_nan() {
                of_text("")
            } else {
                column.index_of_number(number).unwrap_or(NO_INDEX)
            }
        }),
        kind if kind.is_integer() => {
            let table = Vec::from_iter(
                (0..SMALL_NUMBERS.min(array.len())).map(|it| of_text(&it.to_string())),
            );
            downcast_integer_array!(
                array => each(array.values(), move |number| {
                    let small = usize::try_from(number).ok().and_then(|it| table.get(it).copied());
                    small.unwrap_or_else(|| of_text(&number.to_string()))
                }),
                _ => unreachable!("it has integers")
            )
        }
        _ => {
            let cells = cells::of(array);
            return Box::new(move |rows, cases, stride| {
                let mut text = String::new();
                for (row, case) in rows.zip(cases.chunks_mut(stride)) {
                    text.clear();
                    cells(row, &mut text);
                    case[0] = of_text(&text);
                }
            });
        }
    };
    let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) else { return filled };
    let missing = of_text("");
    let is_null = !nulls.inner();
    Box::new(move |rows, cases, stride| {
        filled(rows.clone(), cases, stride);
        is_null
            .slice(rows.start, rows.len())
            .set_indices()
            .for_each(|row| cases[row * stride] = missing);
    })
}

fn each<'a, T: Copy + Sync>(values: &'a [T], index: impl Fn(T) -> u32 + Sync + 'a) -> Indices<'a> {
    Box::new(move |rows, cases, stride| {
        values[rows]
            .iter()
            .enumerate()
            .for_each(|(row, &value)| cases[row * stride] = index(value));
    })
}

fn by_row<'a>(index: impl Fn(usize) -> u32 + Sync + 'a) -> Indices<'a> {
    Box::new(move |rows, cases, stride| {
        rows.enumerate().for_each(|(at, row)| cases[at * stride] = index(row))
    })
}
