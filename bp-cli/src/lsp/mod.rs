//! `bp lsp`: serves `bp_lang::tools::editor` over the Language Server Protocol.
//!
//! One thread checks and answers. Planning, which has no useful bound on its time or memory, runs
//! in a process of its own that the next edit ends.

mod buffers;
mod diagnostics;
mod framing;
mod hovers;
mod inbox;
mod markdown;
mod params;
mod planner;
mod positions;
mod programs;
mod requests;
mod server;
mod uri;
mod watchdog;

use std::ffi::OsString;

use crate::limits::Limits;
use crate::terminal::Failure;

/// Serve an editor, by the Language Server Protocol on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples, for the settings of an editor:
  bp lsp
  bp lsp --memory-limit 500MiB")]
pub struct Args {
    /// Many clients pass this, and there is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
    /// End when the editor's process, which has this ID, ends
    #[arg(long = "clientProcessId", value_name = "N", hide = true)]
    client_process_id: Option<u32>,
    /// Be the process that plans for a server
    #[arg(long, hide = true)]
    planner: bool,
    #[command(flatten)]
    limits: Limits,
}

/// `command_line` starts this same command again.
pub fn run(args: &Args, command_line: Vec<OsString>) -> Result<(), Failure> {
    if args.planner {
        Ok(planner::run_job(&args.limits.options())?)
    } else {
        server::serve(args.client_process_id, command_line)
    }
}
