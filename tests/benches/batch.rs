//! What `python.py` compares a frame with: `Asker::ask_batch` on the same cases, which are indices already.
//!
//! The arguments are a model, a question, a file of native `u32`s, and how many cases it holds. It prints the
//! seconds of the fastest round into new memory, as Python's result is; those into memory that has been used; and the
//! sum of the first outcome's probabilities.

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
    let mut fastest = [f64::INFINITY; 2];
    let mut sum = 0.0;
    let mut kept = Vec::new();
    for _ in 0..ROUNDS {
        let mut answers = vec![0.0; rows.parse::<usize>()? * outcomes];
        for fastest in &mut fastest {
            let start = Instant::now();
            asker.ask_batch(&cases, &mut answers)?;
            *fastest = start.elapsed().as_secs_f64().min(*fastest);
        }
        sum = answers.iter().step_by(outcomes).sum();
        // The allocator would hand the same memory out again.
        kept.push(answers);
    }
    println!("{} {} {sum}", fastest[0], fastest[1]);
    Ok(())
}
