//! `bp completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::terminal::Failure;

/// Print a script that completes commands, flags and files in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bp completions bash > ~/.local/share/bash-completion/completions/bp
  bp completions fish > ~/.config/fish/completions/bp.fish
  bp completions zsh > ~/.zfunc/_bp    # a folder on $fpath
  bp completions powershell >> $PROFILE")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    // The generator panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Command::command(), "bp", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
