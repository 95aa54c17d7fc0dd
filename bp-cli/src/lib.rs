#![doc = include_str!("../README.md")]
// One of its blocks carries a file name, for the tests that run the manual.
#![allow(rustdoc::invalid_codeblock_attributes)]

mod advice;
mod ask;
mod cases;
mod check;
mod completions;
mod constants;
mod convert;
mod diff;
mod discover;
mod emit;
mod estimate;
mod explain;
mod files;
mod fmt;
mod input;
mod interrupts;
mod learn;
mod lesson;
mod limits;
mod lsp;
mod marginals;
mod mixture;
mod next;
mod output;
mod report;
mod sample;
mod score;
mod solve;
mod terminal;
mod tune;
mod uai;
mod view;
mod why;

use std::ffi::OsString;

use clap::Parser;

/// Check, ask and compile Bayesian programs.
#[derive(Parser)]
#[command(name = "bp", version)]
#[command(after_help = "Examples:
  bp check bot.bp
  bp view bot.bp
  bp ask burglary.bp burgled John=true Mary=true
  bp ask asia.bif 'P(lung | smoke=yes)'
  bp convert asia.bif asia.bp

`bp help COMMAND` has more.")]
enum Command {
    Check(check::Args),
    Ask(ask::Args),
    Marginals(marginals::Args),
    Sample(sample::Args),
    Solve(solve::Args),
    Learn(learn::Args),
    Score(score::Args),
    Discover(discover::Args),
    Diff(diff::Args),
    Tune(tune::Args),
    Explain(explain::Args),
    Emit(emit::Args),
    Convert(convert::Args),
    Fmt(fmt::Args),
    View(view::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
}

/// Runs the command with these `arguments`, and gives its exit status. `launcher` is what comes before
/// them on a command line that starts it again.
#[doc(hidden)]
pub fn run(launcher: &[OsString], arguments: &[OsString]) -> u8 {
    let name = OsString::from("bp");
    let result = match Command::parse_from([&name].into_iter().chain(arguments)) {
        Command::Check(args) => check::run(&args),
        Command::Ask(args) => ask::run(&args),
        Command::Marginals(args) => marginals::run(&args),
        Command::Sample(args) => sample::run(&args),
        Command::Solve(args) => solve::run(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Discover(args) => discover::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Emit(args) => emit::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::View(args) => view::run(&args),
        Command::Lsp(args) => lsp::run(&args, [launcher, arguments].concat()),
        Command::Completions(args) => completions::run(&args),
    };
    terminal::exit_code(result)
}
