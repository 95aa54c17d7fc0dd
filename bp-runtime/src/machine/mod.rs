//! Runs checked code.
//!
//! A run uses `f64` and vector kernels. The planner has put a guard before every step that could
//! underflow; when a guard trips, the run starts again with wide numbers. So underflow never
//! happens, and a zero is always a true zero.

mod kernels;
mod plain;
#[cfg(feature = "threads")]
pub(crate) mod shared;
mod steps;
pub(crate) mod vectors;
mod wide;

pub use plain::rescaled;
pub use steps::normalise_rows;

use self::plain::Plain;
pub(crate) use self::steps::{Memory, Number};
use self::wide::Extended;
use crate::Error;
use crate::code::{Checked, Output};
use crate::number::Wide;

/// A guard has found a table whose entries lie too far apart for `f64`.
pub(crate) struct OutOfRange;

/// One call of some code: what it gives, and the room to work in.
pub(crate) struct Call<'a> {
    checked: Checked<'a>,
    /// Each is below the size of its slot.
    slots: &'a mut [u32],
    weights: &'a [f64],
    carried: &'a [Wide],
    /// At least as long as the frame asks.
    scratch: &'a mut [f64],
    /// Whether plain numbers are not even tried.
    wide: bool,
    /// Whether large products are shared among threads.
    #[cfg(feature = "threads")]
    pub parallel: bool,
}

/// Work on the tables that the steps leave behind, in whichever numbers they were computed.
pub(crate) trait Finish {
    type Result;

    /// `2^exponent` has been taken out of the first output.
    fn finish(self, memory: &mut impl Memory, exponent: i64) -> Self::Result;
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(
        checked: Checked<'a>,
        slots: &'a mut [u32],
        weights: &'a [f64],
        carried: &'a [Wide],
        scratch: &'a mut [f64],
    ) -> Result<Self, Error> {
        let code = checked.code();
        let sizes = code.list(code.frame.slots);
        let in_range =
            slots.iter().zip(sizes).fold(true, |all, (value, size)| all & (value < size));
        if slots.len() != sizes.len() || !in_range {
            return Err(Error::InvalidValue);
        }
        crate::arguments::check_weights(weights)?;
        if [weights.len(), carried.len()]
            != [code.frame.weights as usize, code.frame.carried as usize]
        {
            return Err(Error::InvalidWeight);
        }
        if scratch.len() < code.frame.scratch_len() {
            return Err(Error::ScratchTooSmall);
        }
        Ok(Self {
            checked,
            slots,
            weights,
            carried,
            scratch,
            wide: false,
            #[cfg(feature = "threads")]
            parallel: false,
        })
    }

    #[cfg(feature = "dynamic")]
    #[inline]
    pub fn in_wide_numbers(self, wide: bool) -> Self {
        Self { wide, ..self }
    }

    /// Fills `answer` with each output divided by its total, and returns the first total.
    #[inline]
    pub fn answer(mut self, answer: &mut [f64]) -> Result<Wide, Error> {
        let code = *self.checked.code();
        let total = if code.frame.normalised && code.steps.is_empty() {
            let start = code.start(code.outputs[0].from, self.slots);
            answer.copy_from_slice(&code.constants[start..][..answer.len()]);
            Wide::ONE
        } else if code.frame.sliced == 0 {
            self.run(Outputs(answer))
        } else {
            self.answer_in_slices(answer)
        };
        if total.is_zero() { Err(Error::Impossible) } else { Ok(total) }
    }

    /// Fills `table` with the one output of code that is not sliced, undivided.
    #[inline]
    pub fn table(mut self, table: &mut [Wide]) {
        self.run(Undivided(table));
    }

    #[inline(never)]
    fn answer_in_slices(&mut self, answer: &mut [f64]) -> Wide {
        answer.fill(0.0);
        let mut total = Wide::ZERO;
        for slice in 0..self.slice_count() {
            self.select_slice(slice);
            total = self.run(Slice { answer, before: total });
        }
        total
    }

    /// Runs the steps up to the draws, then `finish`.
    #[inline]
    pub fn run<F: Finish>(&mut self, finish: F) -> F::Result {
        let code = *self.checked.code();
        let steps = 0..code.frame.first_draw as usize;
        match if self.wide { Err(OutOfRange) } else { Plain::new(self).run(steps, &mut || 0) } {
            Ok(exponent) => finish.finish(&mut Plain::new(self), code.frame.exponent + exponent),
            Err(OutOfRange) => self.run_wide(finish),
        }
    }

    #[cold]
    #[inline(never)]
    fn run_wide<F: Finish>(&mut self, finish: F) -> F::Result {
        let frame = *self.checked.code().frame;
        let mut memory = Extended::new(self);
        memory.run(0..frame.first_draw as usize, &mut || 0);
        finish.finish(&mut memory, frame.exponent)
    }

    /// Runs the steps of one draw, on the tables that [`run`](Self::run) left.
    #[cfg(feature = "dynamic")]
    pub fn draw(&mut self, wide: bool, bits: &mut dyn FnMut() -> u64) {
        let code = self.checked.code();
        let steps = code.frame.first_draw as usize..code.steps.len();
        if wide {
            Extended::new(self).run(steps, bits);
        } else {
            // A draw multiplies the tables that the run did, so it needs no guards.
            let unguarded = Plain::new(self).run(steps, bits);
            debug_assert!(unguarded.is_ok());
        }
    }

    fn sliced(&self) -> (core::ops::Range<usize>, &'a [u32]) {
        let code = self.checked.code();
        let slots = code.frame.given as usize..(code.frame.given + code.frame.sliced) as usize;
        (slots.clone(), &code.list(code.frame.slots)[slots])
    }

    pub fn slice_count(&self) -> u64 {
        self.sliced().1.iter().fold(1, |count, &size| count.saturating_mul(size.into()))
    }

    pub fn select_slice(&mut self, mut slice: u64) {
        let (slots, sizes) = self.sliced();
        for (value, &size) in self.slots[slots].iter_mut().zip(sizes) {
            *value = (slice % u64::from(size)) as u32;
            slice /= u64::from(size);
        }
    }
}

/// The entries of `output`, its total, and its place in the answer.
#[inline]
pub(crate) fn read_output<M: Memory>(
    memory: &M,
    output: &Output,
) -> (impl Iterator<Item = M::Number>, M::Number, usize) {
    let (code, slots) = (memory.code(), memory.slots());
    let entries = memory.table(output.from, output.len as usize);
    let total = entries
        .clone()
        .fold(M::Number::ZERO, |total, entry| total.reduce(entry, code.frame.reduce));
    (entries, total, output.at as usize + code.offset(output.moves, slots))
}

/// Writes the outputs of an unsliced plan.
struct Outputs<'a>(&'a mut [f64]);

impl Finish for Outputs<'_> {
    type Result = Wide;

    #[inline]
    fn finish(self, memory: &mut impl Memory, exponent: i64) -> Wide {
        let mut evidence = Wide::ZERO;
        for (index, output) in memory.code().outputs.iter().enumerate() {
            let (entries, total, at) = read_output(memory, output);
            if total.is_zero() {
                return Wide::ZERO;
            }
            for (place, entry) in self.0[at..].iter_mut().zip(entries) {
                *place = (entry / total).to_f64();
            }
            if index == 0 {
                evidence = total.scaled(exponent);
            }
        }
        evidence
    }
}

struct Undivided<'a>(&'a mut [Wide]);

impl Finish for Undivided<'_> {
    type Result = ();

    #[inline]
    fn finish(self, memory: &mut impl Memory, exponent: i64) {
        let Output { from, len, .. } = memory.code().outputs[0];
        let entries = memory.table(from, len as usize);
        self.0.iter_mut().zip(entries).for_each(|(place, entry)| *place = entry.scaled(exponent));
    }
}

/// Mixes the outputs of one slice into those of the slices before it, by their shares of the total.
struct Slice<'a> {
    answer: &'a mut [f64],
    before: Wide,
}

impl Finish for Slice<'_> {
    type Result = Wide;

    fn finish(self, memory: &mut impl Memory, exponent: i64) -> Wide {
        let code = *memory.code();
        let own = read_output(memory, &code.outputs[0]).1.scaled(exponent);
        if own.is_zero() {
            return self.before;
        }
        let reduce = code.frame.reduce;
        let after = self.before.reduce(own, reduce);
        let (kept, added) = ((self.before / after).to_f64(), (own / after).to_f64());
        self.answer.iter_mut().for_each(|place| *place *= kept);
        for output in code.outputs {
            let (entries, total, at) = read_output(memory, output);
            for (place, entry) in
                self.answer[at..].iter_mut().zip(entries).filter(|_| !total.is_zero())
            {
                *place = place.reduce((entry / total).to_f64() * added, reduce);
            }
        }
        after
    }
}
