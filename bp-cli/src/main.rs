//! The `bp` command.

fn main() -> std::process::ExitCode {
    let executable = std::env::current_exe().unwrap_or_else(|_| "bp".into());
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    bp_cli::run(&[executable.into()], &arguments).into()
}
