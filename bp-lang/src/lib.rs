#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod diagnostic;
mod limits;
mod load;
mod model;
mod program;
mod source;
mod validate;

// Reading `.bp`
mod check;
mod syntax;

// For `bp lsp`
#[doc(hidden)]
pub mod editor;

// Files from other tools
// Some of what the formats share serves only those in XML.
#[cfg_attr(not(feature = "xml"), allow(dead_code, unused_imports))]
mod formats;
mod gzip;
#[doc(hidden)]
pub mod sheet;
mod text;

// From data to tables
#[doc(hidden)]
pub mod learn;

// For the page of `bp view`
#[doc(hidden)]
pub mod outline;

// From a question to code
mod chain;
mod compile;
mod emit;
mod expect;
mod explain;
mod options;
mod plan;
mod query;
mod review;
mod sequence;
mod simplify;
mod tables;

pub use bp_runtime::{
    Answer, AskError, Asker, BatchError, Input, Outcome, Plan, TableSet, Tables, UnfitTables,
    Values, Variable,
};
pub use diagnostic::{Diagnostic, Error, Severity};
#[doc(hidden)]
pub use emit::expand;
pub use explain::Explanation;
#[doc(hidden)]
pub use formats::Evidence;
pub use formats::Export;
pub use options::Options;
pub use plan::Cost;
pub use program::Program;
pub use query::{Best, Draws, Effect, Marginals, Query, Why};
pub use sequence::{BestPath, Sequence};
#[doc(hidden)]
pub use simplify::Rewrite;
pub use source::{FileSystem, Loader};
#[doc(hidden)]
pub use syntax::tidy;
