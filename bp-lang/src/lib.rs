#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// No modules depend on each other in a cycle; a test sees to that.

// What all phases share
mod diagnostic;
mod disk;
mod gzip;
mod limits;
mod options;
mod rewrite;
mod source;
mod wide;

// Text
pub mod sheet;
mod syntax;
mod text;

// From a checked model to code
mod chain;
mod compile;
mod emit;
mod expect;
mod explain;
mod model;
mod plan;
mod query;
mod review;
mod sequence;
mod simplify;
mod tables;
mod trial;

// From text to a checked model
mod check;
// Some of what the formats share serves only those in XML.
#[cfg_attr(not(feature = "xml"), allow(dead_code, unused_imports))]
mod formats;

// The front door, and what the macro and the command build on it
#[doc(hidden)]
pub mod editor;
mod expand;
mod fmt;
#[doc(hidden)]
pub mod learn;
#[doc(hidden)]
pub mod outline;
mod program;

pub use bp_runtime::{
    Answer, AskError, Asker, BatchError, Input, Outcome, Plan, TableSet, Tables, UnfitTables,
    Values, Variable,
};
pub use diagnostic::{Diagnostic, Error, Severity};
pub use disk::{FileSystem, Watcher};
#[doc(hidden)]
pub use expand::expand;
pub use explain::Explanation;
#[doc(hidden)]
pub use fmt::tidy;
#[doc(hidden)]
pub use formats::Evidence;
pub use formats::Export;
pub use options::Options;
pub use plan::Cost;
pub use program::Program;
#[doc(hidden)]
pub use query::JOINT_OUTCOMES;
pub use query::{Best, Draws, Effect, Marginals, Query, Why};
#[doc(hidden)]
pub use rewrite::Rewrite;
pub use sequence::{BestPath, Sequence};
pub use source::Loader;
#[doc(hidden)]
pub use syntax::cell::read_weight;
