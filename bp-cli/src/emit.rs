//! `bp emit`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bp_lang::Host;

use crate::constants::Constants;
use crate::files;
use crate::limits::Limits;
use crate::terminal::{self, Failure};

/// Generate the code of a model, in Rust, C, C# or JavaScript
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bp emit bot.bp
  bp emit bot.bp --swappable -o bot.rs
  bp emit bot.bp -o bot.h
  bp emit alarm.bif --monitor -o alarm.mjs")]
pub struct Args {
    /// A `.bp` file
    model: PathBuf,
    /// Write the code to this file. JavaScript also gets its type declarations, beside it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The language. Without it, .h and .hpp are C, .cs is C#, .mjs and .js are JavaScript, and all else is Rust
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<Language>,
    /// Also generate `Tables`, which can be swapped while the game runs, and in Rust taught
    #[arg(long)]
    swappable: bool,
    /// Also generate every marginal and the best explanation, under any evidence
    #[arg(long)]
    monitor: bool,
    #[command(flatten)]
    constants: Constants,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Rust,
    #[value(alias = "cpp", alias = "c++")]
    C,
    #[value(alias = "cs", alias = "c#")]
    Csharp,
    #[value(alias = "javascript")]
    Js,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.as_deref();
    let host = match args.lang.map_or_else(|| language_of(output), Ok)? {
        Language::Rust => None,
        Language::C => Some(Host::C),
        Language::Csharp => Some(Host::CSharp),
        Language::Js => Some(Host::JavaScript),
    };
    let program = args
        .limits
        .load(&args.model, &args.constants)?
        .with_options(args.limits.options().swappable(args.swappable).monitor(args.monitor));
    if program.questions().next().is_none() && !args.monitor {
        terminal::say(
            "note: this model declares no question, so the module has no function; `--monitor` gives every marginal, and a program that extends it can add questions",
        );
    }
    let (source, declarations) = match host {
        Some(host) => program.emit_for(host).map(|code| (code.source, code.declarations))?,
        None => (program.emit()?, None),
    };
    let Some(output) = output else { return Ok(io::stdout().write_all(source.as_bytes())?) };
    let beside = output.with_extension(if extension(output) == "mjs" { "d.mts" } else { "d.ts" });
    let files = Vec::from_iter(
        declarations.map(|text| (&*beside, text)).into_iter().chain([(output, source)]),
    );
    files.iter().try_for_each(|(path, _)| files::spare_sources(&program, path))?;
    files.iter().try_for_each(|(path, text)| files::write(path, text.as_bytes()))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn language_of(output: Option<&Path>) -> Result<Language, Failure> {
    let extension = output.map(extension).unwrap_or_default();
    let advice = match extension.as_str() {
        "h" | "hh" | "hpp" | "hxx" => return Ok(Language::C),
        "cs" => return Ok(Language::Csharp),
        "js" | "mjs" => return Ok(Language::Js),
        "c" | "cc" | "cpp" | "cxx" => "the code for C and C++ is a header, so end its name in .h",
        "cjs" | "mts" | "ts" => "end its name in .mjs for an ES module, which comes with its types",
        "tables" => "`bp convert` writes the tables that a game swaps in",
        "gd" | "go" | "java" | "kt" | "lua" | "py" | "swift" => {
            "end its name in .rs, .h, .cs or .mjs"
        }
        _ => return Ok(Language::Rust),
    };
    Err(Failure::Input(format!("cannot emit a .{extension} file: {advice}")))
}
