//! Messages on standard error, and exit statuses.

use std::io::{self, IsTerminal, Write};

use bp_lang::Diagnostic;

/// Why a command stopped.
pub enum Failure {
    /// The compiler refused the input.
    Refused(bp_lang::Error),
    /// The input is at fault in some other way.
    Input(String),
    /// The input is at fault, and the command has said how.
    Reported,
    /// Standard output could not be written.
    Output(io::Error),
}

impl From<bp_lang::Error> for Failure {
    fn from(error: bp_lang::Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Reports how a command ended, and gives its exit status.
pub fn exit_code(result: Result<(), Failure>) -> u8 {
    match result {
        Ok(()) => return 0,
        // The reader, such as `head`, has all that it wanted.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return 0;
        }
        Err(Failure::Output(error)) => say(&format!("error: cannot write the output: {error}")),
        Err(Failure::Refused(error)) => report(error.diagnostics()),
        Err(Failure::Input(message)) => say(&format!("error: {message}")),
        Err(Failure::Reported) => {}
    }
    1
}

/// Whether messages may use colour.
pub fn colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty())
}

/// Shows diagnostics on standard error.
pub fn report(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        // The alternate form is the coloured one.
        say(&if colour() { format!("{diagnostic:#}\n") } else { format!("{diagnostic}\n") });
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Tells of a choice that the command made for its user.
pub fn note(text: &str) {
    say(&format!("note: {text}"));
}

/// How many threads can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// `1 row`, or `2 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
