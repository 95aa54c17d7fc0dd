//! What `python.py` compares a frame with: `Asker::ask_batch` on the same cases, which are indices already.
//!
//! The arguments are a model, a question, a file of native `u32`s, and how many cases it holds. It prints the
//! seconds of the fastest round, and the sum of the first outcome's probabilities.

use std::error::Error;
use std::time::Instant;

const ROUNDS: usize = 15;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [model, question, file, rows, ..] = &arguments[..] else {
        return Err("run `python tests/benches/python.py`, which gives the arguments".into());
    };
    let plan = bp_lang::Program::load(model)?.compile(question)?;
    let outcomes: usize = plan.searched().iter().map(|it| it.values().count()).product();
    let cases =
        Vec::from_iter(std::fs::read(file)?.as_chunks().0.iter().copied().map(u32::from_ne_bytes));
    let mut asker = plan.asker();
    let mut fastest = f64::INFINITY;
    let mut sum = 0.0;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        // Python gets new memory for each result too.
        let mut answers = vec![0.0; rows.parse::<usize>()? * outcomes];
        asker.ask_batch(&cases, &mut answers)?;
        fastest = fastest.min(start.elapsed().as_secs_f64());
        sum = answers.iter().step_by(outcomes).sum();
    }
    println!("{fastest} {sum}");
    Ok(())
}
