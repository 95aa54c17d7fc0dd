//! `bp_lang._native`: the half of the Python package that calls the library.
//!
//! The other half, in `python/bp_lang`, is all that users see. Settings come from it as JSON. Results go
//! back as the command's own JSON, or as arrays where speed matters.

mod failure;
mod filter;
mod frame;
mod grid;
mod job;
mod json;
mod known;
mod lesson;
mod partitions;
mod program;
mod question;
mod results;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        filter::Filter,
        lesson::{discover, learn, score},
        partitions::{learn_from_partitions, read_partition},
        program::{Program, check},
        question::Question,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `bp` command, which `launcher` can start again.
    #[pyfunction]
    fn run_command(py: Python<'_>, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| bp_cli::run(&launcher, &arguments))
    }

    /// The position of the best of these probabilities, with ties broken as everywhere else.
    #[pyfunction]
    fn first_best(probabilities: Vec<f64>) -> usize {
        bp_lang::Answer::new(&[], probabilities.into()).best().index()
    }
}
