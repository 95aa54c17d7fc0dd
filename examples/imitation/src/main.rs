//! The command `imitation`. `docs/imitation.md` is its manual.

mod arguments;
mod terminal;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bp_imitation::{Error, FRAMES_PER_SECOND, FrameReport, Model, Recording, Settings, Summary};
use clap::Parser;
use serde::Serialize;

use crate::arguments::{Arguments, Command, Evaluate, Format, Inspect, Learn, Run};
use crate::terminal::{Progress, print, refuse_overwrite, tell, write_file};

fn main() -> ExitCode {
    let Arguments { command, format } = Arguments::parse();
    let outcome = match command {
        Command::Inspect(arguments) => inspect(arguments, format),
        Command::Learn(arguments) => learn(arguments, format),
        Command::Run(arguments) => run(arguments, format),
        Command::Evaluate(arguments) => evaluate(arguments, format),
    };
    outcome.map_or_else(
        |error| {
            tell(format_args!("error: {error}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn inspect(arguments: Inspect, format: Format) -> Result<(), Error> {
    let recording = load(&arguments.recording)?;
    let frames = arguments.frames.iter().map(|&number| recording.frame(number));
    let spot_frames = frames.collect::<Result<_, _>>()?;
    if let Some(trace) = &arguments.trace {
        refuse_overwrite(trace, &[&arguments.recording])?;
        write_file(trace, &recording.to_trace())?;
    }
    print(&Inspection { summary: recording.summary(), spot_frames }, format)
}

fn learn(arguments: Learn, format: Format) -> Result<(), Error> {
    let Learn { recordings, output, density, action_density, method, seed } = arguments;
    refuse_overwrite(&output, &recordings)?;
    let recordings = load_all(&recordings)?;
    let settings = Settings { density, action_density: action_density.unwrap_or(density), seed };
    let progress = Progress::new();
    let model =
        Model::learn_by(method, &recordings, settings, |stage, done| progress.show(stage, done))?;
    progress.show("saving", 1.0);
    write_file(&output, &model.to_json())?;
    drop(progress);
    print(&model.outline(), format)
}

fn run(arguments: Run, format: Format) -> Result<(), Error> {
    let Run { model: path, seconds, trace, picture, seed } = arguments;
    let trace = trace.unwrap_or_else(|| path.with_extension("run.csv"));
    let picture = picture.unwrap_or_else(|| path.with_extension("run.svg"));
    refuse_overwrite(&trace, &[&path])?;
    refuse_overwrite(&picture, &[&path, &trace])?;
    let model = Model::load(&path)?;
    let run = model.run(seconds.map(|seconds| seconds as usize * FRAMES_PER_SECOND), seed)?;
    write_file(&trace, &run.recording.to_trace())?;
    write_file(&picture, &model.picture(&run.recording))?;
    tell(format_args!("wrote {} and {}", trace.display(), picture.display()));
    print(&run.report, format)
}

fn evaluate(arguments: Evaluate, format: Format) -> Result<(), Error> {
    let Evaluate { recordings, held_out, densities, method, seed } = arguments;
    let recordings = load_all(&recordings)?;
    let held_out = load_all(&held_out)?;
    let progress = Progress::new();
    let show = move |done| progress.show("evaluating", done);
    print(
        &bp_imitation::evaluate_by(method, &recordings, &held_out, &densities, seed, show)?,
        format,
    )
}

fn load(path: &Path) -> Result<Recording, Error> {
    let recording = Recording::load(path)?;
    recording.warnings().for_each(|warning| tell(format_args!("warning: {warning}")));
    Ok(recording)
}

fn load_all(paths: &[PathBuf]) -> Result<Vec<Recording>, Error> {
    paths.iter().map(|path| load(path)).collect()
}

#[derive(Serialize)]
struct Inspection {
    #[serde(flatten)]
    summary: Summary,
    spot_frames: Vec<FrameReport>,
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary.fmt(f)?;
        self.spot_frames.iter().try_for_each(|frame| write!(f, "\n{frame}"))
    }
}
