//! Plans the questions of one program in another process. A thread could not be stopped when the
//! text changes, and would take the server with it if memory ran out.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Child, Command, Stdio};
use std::thread;

use bp_lang::Options;
use bp_lang::tools::editor::Analysis;
use serde::{Deserialize, Serialize};

use super::buffers::Buffers;
use super::diagnostics::{FileDiagnostic, Locator};
use super::uri;

/// What the planner is to do. It reads this as one line of JSON from standard input.
#[derive(Serialize, Deserialize)]
struct PlannerJob {
    /// The program to plan.
    uri: String,
    /// Each open document's URI and text.
    buffers: Vec<(String, String)>,
    /// The questions whose cost is wanted, the most urgent first.
    questions: Vec<String>,
}

/// A result of the planner, which writes each as one line of JSON to standard output.
#[derive(Serialize, Deserialize)]
pub enum PlannerProgress {
    Cost {
        question: String,
        cost: String,
    },
    /// The last result, with the mistakes that only planning shows.
    Done(Vec<FileDiagnostic>),
}

/// A running planner. Dropping this kills the process.
pub struct PlannerProcess {
    /// The number of the check that is being planned.
    pub check_number: u64,
    /// The question that the process plans first.
    pub first_question: Option<String>,
    process: Child,
}

impl PlannerProcess {
    /// Starts the server's own `command_line` again, so that it has the same limits.
    /// Another thread calls `on_progress` with each result.
    pub fn start(
        command_line: &[OsString],
        check_number: u64,
        uri: &str,
        questions: Vec<String>,
        buffers: &Buffers,
        on_progress: impl Fn(PlannerProgress) + Send + 'static,
    ) -> io::Result<Self> {
        let first_question = questions.first().cloned();
        let buffers = buffers.texts().map(|(uri, text)| (uri.clone(), text.clone())).collect();
        let job = serde_json::to_string(&PlannerJob { uri: uri.to_owned(), buffers, questions })?;
        let mut command = Command::new(&command_line[0]);
        command.args(&command_line[1..]).arg("--planner");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        thread::spawn(move || {
            _ = writeln!(input, "{job}");
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            for progress in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
                on_progress(progress);
            }
        });
        Ok(Self { check_number, first_question, process })
    }

    pub fn has_failed(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(Some(status)) if !status.success())
    }
}

impl Drop for PlannerProcess {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The main function of the planner's process: reads a job, plans it and writes the results.
pub fn run_job(options: &Options) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: PlannerJob = serde_json::from_str(&line)?;
    // Standard input closes however the server ends, so the planner cannot outlive the server.
    thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0);
    });
    let mut buffers = Buffers::default();
    job.buffers.iter().for_each(|(uri, text)| buffers.open(uri, 0, text));
    let analysis = Analysis::new(&uri::to_path(&job.uri), &buffers);
    let send = |progress| writeln!(io::stdout(), "{}", serde_json::to_string(&progress)?);
    for question in job.questions {
        if let Some(cost) = analysis.cost(&question, options) {
            send(PlannerProgress::Cost { question, cost })?;
        }
    }
    send(PlannerProgress::Done(
        Locator::new(&buffers).convert_findings(&analysis.findings_by_planning(options)),
    ))
}
