//! Two threads against one, for batches and for single heavy questions.
//!
//! The two take turns, and each line of JSON has the seconds of their fastest rounds. The line of a
//! batch also has those of asking its cases one at a time.

use std::hint::black_box;
use std::time::Instant;

use bp_lang::{Asker, Program};
use bp_tests::{Benchmark, assert_close};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::json;

/// A network, a question on it, and how many cases its batch has.
const BATCHES: [(&str, usize, usize); 3] =
    [("alarm", 0, 400_000), ("pigs", 0, 400_000), ("barley", 1, 1_000)];
/// The four questions whose plans take the most multiply-adds.
const HEAVY: [(&str, usize); 4] = [("barley", 0), ("diabetes", 2), ("link", 0), ("munin1", 0)];
const ROUNDS: usize = 150;

fn main() {
    let pools = [1, 2]
        .map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool"));
    let all = Benchmark::all();
    let prepare = |network: &str, index: usize| {
        Prepared::new(
            all.iter().find(|it| it.network == network && it.index == index).expect("a question"),
        )
    };
    for (network, index, count) in BATCHES {
        let Prepared { mut asker, cases, expected } = prepare(network, index);
        let batch: Vec<u32> = cases.iter().cycle().take(count).flatten().copied().collect();
        let expected: Vec<f64> = expected.iter().cycle().take(count).flatten().copied().collect();
        let mut answers = vec![0.0; expected.len()];
        let [one, two] =
            fastest(&pools, || asker.ask_batch(&batch, &mut answers).expect("answers"));
        assert_close(&answers, &expected, 1e-9);
        asker.set_parallel(false);
        let ask_each =
            || batch.chunks(cases[0].len()).for_each(|case| _ = black_box(asker.ask_indices(case)));
        let [singly] = fastest(std::array::from_ref(&pools[0]), ask_each);
        let what = format!("a batch of {network} {index}");
        println!(
            "{}",
            json!({"what": what, "one": one, "two": two, "singly": singly, "cases": count})
        );
    }
    for (network, index) in HEAVY {
        let Prepared { mut asker, cases, expected } = prepare(network, index);
        let [one, two] = fastest(&pools, || {
            for (case, expected) in cases.iter().zip(&expected) {
                assert_close(
                    asker.ask_indices(case).expect("an answer").probabilities(),
                    expected,
                    1e-9,
                );
            }
        });
        println!(
            "{}",
            json!({"what": format!("{network} {index}"), "one": one, "two": two, "cases": cases.len()})
        );
    }
}

struct Prepared {
    asker: Asker,
    cases: Vec<Vec<u32>>,
    expected: Vec<Vec<f64>>,
}

impl Prepared {
    fn new(benchmark: &Benchmark) -> Self {
        let plan = Program::load(benchmark.path())
            .and_then(|it| it.compile(&benchmark.question()))
            .expect("a plan");
        let indices = |labels: &[String]| {
            let known = plan.known().iter().zip(labels);
            known
                .map(|(known, label)| known.0.values().index_of(label).expect("a value") as u32)
                .collect()
        };
        let (cases, expected) =
            benchmark.cases.iter().map(|case| (indices(&case.0), case.1.clone())).unzip();
        let mut asker = plan.asker();
        asker.set_parallel(true);
        Self { asker, cases, expected }
    }
}

fn fastest<const N: usize>(pools: &[ThreadPool; N], mut work: impl FnMut() + Send) -> [f64; N] {
    let mut fastest = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (pool, fastest) in pools.iter().zip(&mut fastest) {
            *fastest = fastest.min(pool.install(|| {
                let start = Instant::now();
                work();
                start.elapsed().as_secs_f64()
            }));
        }
    }
    fastest
}
