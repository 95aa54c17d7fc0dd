//! Many sensors on one state, against the sum of their logarithms.

use bp_lang::Options;
use bp_oracle::Random;
use bp_tests::assert_close;

use crate::{load_files, numbered, program_text};

#[test]
fn any_number_of_sensors_on_any_number_of_states() {
    for (sensors, states) in [(9, 2), (40, 6), (130, 9), (700, 3), (700, 17)] {
        let mut random = Random::new(sensors as u64);
        // In thousandths, the chance of `true` for each sensor and state.
        let chances: Vec<Vec<usize>> =
            (0..sensors).map(|_| (0..states).map(|_| 1 + random.below(998)).collect()).collect();
        let form = |(n, chances): (usize, &Vec<usize>)| {
            let rows = chances.iter().zip(0..).map(|(p, state)| format!("{state} | {p}/1000 x\n"));
            let rows: String = rows.collect();
            format!("P(O{n} | S) = table {{\nS \\ O{n} | true false\n{rows}}}")
        };
        let forms = chances.iter().enumerate().map(form).chain(["P(S) = uniform".into()]);
        let variables = format!("S : 0..={}\n{} : bool", states - 1, numbered("O", sensors, ", "));
        let text = program_text(&variables, &forms.collect::<Vec<_>>())
            + &format!("\nquestions {{ q = P(S | {}) }}", numbered("O", sensors, " "));
        let program = load_files(&[("test.bp", &*text)]).unwrap();

        let cases: Vec<u32> = (0..20 * sensors).map(|_| random.below(2) as u32).collect();
        let expected: Vec<f64> =
            cases.chunks(sensors).flat_map(|case| posterior(&chances, case)).collect();
        for fused in [0, 64, 32_768] {
            let plan =
                program.clone().with_options(Options::new().fused_entries(fused)).compile("q");
            let mut answers = vec![0.0; expected.len()];
            plan.unwrap().asker().ask_batch(&cases, &mut answers).unwrap();
            assert_same_digits(&answers, &expected);
        }
        let tables = program.tables().unwrap();
        let mut asker = tables.asker("q").unwrap();
        for (n, &value) in cases[..sensors].iter().enumerate() {
            asker.set(&format!("O{n}"), &(value == 1).to_string()).unwrap();
        }
        assert_same_digits(tables.ask(&mut asker).unwrap().probabilities(), &expected[..states]);
    }
}

fn posterior(chances: &[Vec<usize>], case: &[u32]) -> Vec<f64> {
    let log_of = |state: usize| -> f64 {
        let chance = |(chances, &value): (&Vec<usize>, &u32)| match value {
            1 => chances[state],
            _ => 1000 - chances[state],
        };
        chances.iter().zip(case).map(|it| (chance(it) as f64 / 1000.0).ln()).sum()
    };
    let logs: Vec<f64> = (0..chances[0].len()).map(log_of).collect();
    logs.iter().map(|own| 1.0 / logs.iter().map(|other| (other - own).exp()).sum::<f64>()).collect()
}

#[track_caller]
fn assert_same_digits(found: &[f64], expected: &[f64]) {
    let logs = |all: &[f64]| all.iter().map(|p| p.ln()).collect::<Vec<_>>();
    assert_close(&logs(found), &logs(expected), 1e-9);
}
