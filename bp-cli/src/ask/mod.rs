//! `bp ask`

mod cases;
mod report;
pub mod why;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use bp_lang::Query;
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use self::report::Report;
use crate::evidence;
use crate::limits::Limits;
use crate::output::{self, Format};
use crate::terminal::{self, Failure};

/// Answer a question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bp ask burglary.bp burgled John=true Mary=true
  bp ask asia.bif 'P(lung | smoke=yes xray)' xray=yes --why
  bp ask burglary.bp partial --cases calls.csv --format csv")]
pub struct Args {
    /// A `.bp` file, or a network in an interchange format
    model: PathBuf,
    /// A declared name, or a question written out: 'P(lung | smoke=yes xray)'
    question: String,
    /// `V=value`, or weights as `V~0.2,0.8` or `V~true:0.8,false:0.2`
    #[arg(value_name = "KNOWN")]
    known: Vec<String>,
    /// Give the most probable joint value; with the cases of a filter, the most probable path
    #[arg(long, group = "mode")]
    best: bool,
    /// Give this many random joint values
    #[arg(long, value_name = "N", group = "mode")]
    draw: Option<u64>,
    /// Say how much each piece of evidence moved the answer
    #[arg(long, group = "mode")]
    why: bool,
    /// With the cases of a filter, judge each step by the later ones too
    #[arg(long, requires = "cases", conflicts_with = "mode")]
    smooth: bool,
    /// With the cases of a filter, give the natural logarithm of the probability of them all
    #[arg(long, group = "mode", requires = "cases")]
    log_likelihood: bool,
    /// The seed of the draws
    #[arg(long, value_name = "S", default_value_t = 0, requires = "draw")]
    seed: u64,
    /// Answer for each row of a CSV file (`-` is standard input), whose header names the variables
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// How many threads answer the cases [default: one for each core]
    #[arg(long, value_name = "N", requires = "cases")]
    threads: Option<NonZeroUsize>,
    /// Text for people, a line of JSON for each result, or CSV
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    limits: Limits,
}

/// What is wanted of each case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Distribution,
    Best,
    Draw(u64),
    Why,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let program = args.limits.load(&args.model)?;
    let mut query = program.query(&args.question)?;
    let givens = evidence::parse(&args.known, query.known())?;
    evidence::tell_all(&givens, &mut query)?;
    let mode = match (args.best, args.draw, args.why) {
        (true, ..) => Mode::Best,
        (_, Some(count), _) => Mode::Draw(count),
        (.., true) => Mode::Why,
        _ => Mode::Distribution,
    };
    match &args.cases {
        Some(path) => cases::run(args, path, &program, &query, &givens, mode),
        None => answer_once(&query, mode, args.format, args.seed),
    }
}

/// Writes the result of `query` to standard output.
pub fn answer_once(
    query: &Query<'_>,
    mode: Mode,
    format: Format,
    seed: u64,
) -> Result<(), Failure> {
    let mut out = output::stdout();
    let report = Report::single(query.searched(), mode, format);
    report.query(&mut out, query, &mut Xoshiro256PlusPlus::seed_from_u64(seed), 0)?;
    terminal::report(query.warning().cloned().as_slice());
    Ok(out.flush()?)
}
