//! Questions over `open` types, whose tables are too large to write out.
//!
//! A table is a tree that lists what was seen and has one branch for all the rest. Sums and
//! products work on such trees, so a call costs time in the entries that it touches, and no step
//! depends on the size of a type. All numbers are wide, so nothing underflows.

mod algebra;
mod code;
mod counts;
mod ranges;
mod run;
mod tree;

pub use code::{Arg, Axis, Known, Output, Source, Sparse, SparseCode, Step};
pub use counts::Counts;
pub(super) use run::Given;
pub use run::Work;
pub(super) use tree::Tree;
