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
use crate::grid::Grid;
use crate::job::{Job, lock};

/// The indices of so many rows stay in a core's cache between their making and their use.
const MOST_ROWS: u64 = 512;
/// About how many multiply-adds pass between two looks at Ctrl-C.
const BATCH_WORK: u64 = 1 << 25;
/// The index of a cell that names no value. The plan refuses it.
const NO_INDEX: u32 = u32::MAX;
/// Whole numbers from 0 to below this are looked up in a table.
const SMALL_NUMBERS: usize = 256;

/// Writes the indices of some rows of one column into their cases.
type Indices<'a> = Box<dyn Fn(Range<usize>, &mut [u32]) + Sync + 'a>;

/// Fills `grid` with the probabilities of each row of `frame`, and returns whether each had an answer.
pub fn answer(
    batching: &Batching<'_>,
    frame: &[RecordBatch],
    grid: &mut Grid<'_>,
    threads: usize,
    job: &Job,
) -> bool {
    let Batching { asker, case, columns, most_threads } = batching;
    let width = grid.width();
    let work_of_a_row = Cost::from(asker.plan()).multiply_adds + width as u64;
    let most_rows = (BATCH_WORK / work_of_a_row).clamp(1, MOST_ROWS) as usize;
    let threads = threads.min(*most_threads).min(grid.rows() / most_rows);
    let readers = frame.iter().map(|part| {
        Vec::from_iter(columns.iter().map(|it| {
            indices(part.column(it.position), it, Place { slot: it.slot, stride: case.len() })
        }))
    });
    let readers = Vec::from_iter(readers);
    let batches = frame.iter().zip(&readers).flat_map(|(part, readers)| {
        let end = part.num_rows();
        (0..end).step_by(most_rows).map(move |first| (readers, first..end.min(first + most_rows)))
    });
    // Each batch takes its cells off the front of the columns that are left.
    let left = Mutex::new((batches, grid.columns()));
    let has_failed = AtomicBool::new(false);
    let work = || {
        let mut asker = asker.clone();
        let mut cases = case.repeat(most_rows);
        let mut answers = vec![0.0; most_rows * width];
        let mut outputs = Vec::new();
        while !job.is_stopped() && !has_failed.load(Ordering::Relaxed) {
            let mut left = lock(&left);
            let Some((readers, rows)) = left.0.next() else { break };
            outputs
                .extend(left.1.iter_mut().filter_map(|column| column.split_off_mut(..rows.len())));
            drop(left);

            let cases = &mut cases[..rows.len() * case.len()];
            let answers = &mut answers[..rows.len() * width];
            readers.iter().for_each(|read| read(rows.clone(), cases));
            has_failed.fetch_or(asker.ask_batch(cases, answers).is_err(), Ordering::Relaxed);
            for (outcome, output) in outputs.drain(..).enumerate() {
                output
                    .iter_mut()
                    .zip(answers.chunks_exact(width))
                    .for_each(|(cell, answer)| *cell = answer[outcome]);
            }
            job.rows_done.fetch_add(rows.len() as u64, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| _ = scope.spawn(work));
        work();
    });
    !has_failed.into_inner() && !job.is_stopped()
}

fn indices<'a>(array: &'a ArrayRef, column: &'a BatchColumn<'_>, place: Place) -> Indices<'a> {
    let of_text = |text: &str| column.index(text).unwrap_or(NO_INDEX);
    let filled: Indices<'a> = match array.data_type() {
        DataType::Dictionary(..) => {
            let values = array.as_any_dictionary().values();
            let mut table = vec![NO_INDEX; values.len().max(SMALL_NUMBERS)];
            indices(values, column, Place { slot: 0, stride: 1 })(0..values.len(), &mut table);
            // The key of a null may be anything. One byte of it needs no check.
            downcast_dictionary_array!(
                array => match <[u32; SMALL_NUMBERS]>::try_from(table) {
                    Ok(table) => place.each(array.keys().values(), move |key| table[key as usize % SMALL_NUMBERS]),
                    Err(table) => place.each(array.keys().values(), move |key| table[key as usize % table.len()]),
                },
                _ => unreachable!("it is a dictionary")
            )
        }
        DataType::Boolean => {
            let table = ["false", "true"].map(of_text);
            let truths = array.as_boolean().values();
            Box::new(move |rows, cases| {
                place.write(cases, rows.map(|row| table[usize::from(truths.value(row))]))
            })
        }
        DataType::Float64 => {
            place.each(array.as_primitive::<Float64Type>().values(), move |number| {
                if number.is_nan() {
                    of_text("")
                } else {
                    column.index_of_number(number).unwrap_or(NO_INDEX)
                }
            })
        }
        kind if kind.is_integer() => {
            let table = Vec::from_iter(
                (0..SMALL_NUMBERS.min(array.len())).map(|it| of_text(&it.to_string())),
            );
            downcast_integer_array!(
                array => place.each(array.values(), move |number| {
                    let small = usize::try_from(i128::from(number)).ok().and_then(|it| table.get(it).copied());
                    small.unwrap_or_else(|| of_text(&number.to_string()))
                }),
                _ => unreachable!("it has integers")
            )
        }
        _ => {
            let cells = cells::of(array);
            return Box::new(move |rows, cases| {
                let mut text = String::new();
                let index = |row| {
                    text.clear();
                    cells(row, &mut text);
                    of_text(&text)
                };
                place.write(cases, rows.map(index));
            });
        }
    };
    let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) else { return filled };
    let missing = of_text("");
    let is_null = !nulls.inner();
    Box::new(move |rows, cases| {
        filled(rows.clone(), cases);
        let is_null = is_null.slice(rows.start, rows.len());
        is_null.set_indices().for_each(|row| cases[row * place.stride + place.slot] = missing);
    })
}

/// Where a column's indices go: to this `slot` of cases that each have `stride` indices.
#[derive(Clone, Copy)]
struct Place {
    slot: usize,
    stride: usize,
}

impl Place {
    fn each<'a, T: Copy + Sync>(
        self,
        values: &'a [T],
        index: impl Fn(T) -> u32 + Sync + 'a,
    ) -> Indices<'a> {
        Box::new(move |rows, cases| {
            self.write(cases, values[rows].iter().map(|&value| index(value)))
        })
    }

    #[inline]
    fn write(self, cases: &mut [u32], indices: impl Iterator<Item = u32>) {
        cases
            .chunks_exact_mut(self.stride)
            .zip(indices)
            .for_each(|(case, index)| case[self.slot] = index);
    }
}
