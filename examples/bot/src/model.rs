//! `bot.bp`, compiled: an enum for each sensor, and the function `decide_with`.

bp_macros::program!("../models/bot.bp" as compiled, swappable);

pub use compiled::{Decide as Senses, *};
