//! `bp convert`

use std::path::PathBuf;

use bp_lang::Program;

use crate::terminal::{self, Failure};

/// Write a model in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bp convert asia.bif asia.bp
  bp convert burglary.bp burglary.xdsl.gz
  bp convert bot.bp bot.dot")]
pub struct Args {
    /// A `.bp` file, or a network in an interchange format
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Its extension chooses the format: .bp, .bif, .xmlbif, .net, .xdsl, .uai or .dot (the graph, for Graphviz), then .gz to compress
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    // Comments, layout and expressions do not survive, so this could only destroy work.
    if args
        .output
        .canonicalize()
        .is_ok_and(|output| args.input.canonicalize().is_ok_and(|input| input == output))
    {
        let path = args.output.display();
        return Err(Failure::Input(format!(
            "`{path}` is both IN and OUT; choose another name for OUT"
        )));
    }
    let program = Program::load(&args.input)?;
    terminal::report(program.warnings());
    let export = program.export(&args.output)?;
    terminal::report(&export.warnings);
    terminal::write_file(&args.output, &export.bytes)
}
