//! The rules that every model obeys, whether it is written in `.bp` or in another format.

mod cycle;
mod sum;

pub(crate) use cycle::find_cycle;
pub(crate) use sum::{Fit, normalize};
