//! Verdicts on expectations, `--all-cases` and `bp diff`, against products worked out here.

use std::path::Path;

use bp_lang::Program;
use bp_tests::{assert_close, bp, numbers};
use serde_json::Value;

use crate::project::{Project, program};

/// A state with sensors of three values, which are independent given it.
struct Sensors {
    /// For each sensor and state, the probability of each reading.
    tables: Vec<Vec<[f64; 3]>>,
}

impl Sensors {
    fn new(sensors: usize, states: usize, seed: u64) -> Self {
        let mut random = bp_oracle::Random::new(seed);
        let mut row = || {
            let [a, b] = [(); 2].map(|()| 28 + random.below(12));
            [a, b, 100 - a - b].map(|percent| percent as f64 / 100.0)
        };
        Self { tables: (0..sensors).map(|_| (0..states).map(|_| row()).collect()).collect() }
    }

    fn text(&self, expectation: &str) -> String {
        let names = Vec::from_iter((0..self.tables.len()).map(|sensor| format!("Z{sensor}")));
        let table = |rows: &Vec<[f64; 3]>, name: &String| {
            let rows = rows
                .iter()
                .enumerate()
                .map(|(state, [a, b, c])| format!("{state} | {a} {b} {c}\n"));
            (
                format!("{name} | S"),
                format!("table {{\nS \\ {name} | 0 1 2\n{}}}", rows.collect::<String>()),
            )
        };
        let tables =
            Vec::from_iter(self.tables.iter().zip(&names).map(|(rows, name)| table(rows, name)));
        let forms = Vec::from_iter(
            tables.iter().map(|(term, form)| (&**term, &**form)).chain([("S", "uniform")]),
        );
        let variables =
            format!("S : 0..={}\n{} : 0..=2", self.tables[0].len() - 1, names.join(", "));
        program(&variables, &forms)
            + &format!(
                "questions {{ q = P(S | {}) }}\nexpect {{ e = q {expectation} }}\n",
                names.join(" ")
            )
    }

    /// The probability of state 0 in each case, the last sensor fastest.
    fn answers(&self) -> Vec<f64> {
        fn visit(tables: &[Vec<[f64; 3]>], weights: [f64; 3], answers: &mut Vec<f64>) {
            let [table, later @ ..] = tables else {
                return answers.push(weights[0] / weights.iter().sum::<f64>());
            };
            let after = |reading: usize| {
                std::array::from_fn(|state| weights[state] * table[state][reading])
            };
            (0..3).for_each(|reading| visit(later, after(reading), answers));
        }
        let mut answers = Vec::new();
        visit(&self.tables, [1.0; 3], &mut answers);
        answers
    }

    fn verdict(&self, expectation: &str) -> Option<Value> {
        let mut found = Project::new(self.text(expectation))
            .bp(&["check", "main.bp", "--format=json"])
            .json_lines();
        assert!(
            found.len() <= 1 && found.iter().all(|it| it["code"] == "unmet-expectation"),
            "{found:?}"
        );
        found.pop()
    }
}

#[test]
fn failing_cases_are_counted_and_the_worst_is_shown() {
    let sensors = Sensors::new(6, 3, 1);
    let answers = sensors.answers();
    let verdict = sensors.verdict("when Z0 != 2 gives P(S == 0) > 0.3").unwrap();
    let within = &answers[..486];
    assert_eq!(verdict["cases"], 486);
    assert_eq!(verdict["failing"], within.iter().filter(|&&p| p <= 0.3).count());
    let reading =
        |sensor| verdict["known"][format!("Z{sensor}")].as_str().unwrap().parse::<usize>().unwrap();
    let worst = (0..6).fold(0, |case, sensor| 3 * case + reading(sensor));
    assert_close(&[answers[worst]], &[within.iter().copied().fold(1.0, f64::min)], 1e-12);
}

#[test]
fn a_trend_counts_pairs_of_cases() {
    let sensors = Sensors::new(5, 3, 2);
    let answers = sensors.answers();
    let steps = Vec::from_iter(answers.chunks(3).flat_map(|p| [p[1] - p[0], p[2] - p[1]]));
    for (trend, sign) in [("rises", 1.0), ("falls", -1.0)] {
        let verdict = sensors.verdict(&format!("gives P(S == 0) {trend} with Z4"));
        let failing = steps.iter().filter(|&step| sign * step < -1e-12).count();
        assert_eq!(
            verdict.map(|it| [it["cases"].clone(), it["failing"].clone()]),
            (failing > 0).then(|| [162.into(), failing.into()])
        );
    }
}

#[test]
fn bounds_agree_with_enumeration_on_more_cases_than_are_listed() {
    for seed in 0..4 {
        let sensors = Sensors::new(14, 3, seed);
        let (least, most) = sensors
            .answers()
            .iter()
            .fold((1.0, 0.0), |(least, most), &p| (p.min(least), p.max(most)));
        for (comparison, bound, holds) in [
            (">", least - 1e-9, true),
            (">", least + 1e-9, false),
            ("<", most + 1e-9, true),
            ("<", most - 1e-9, false),
        ] {
            let verdict = sensors.verdict(&format!("gives P(S == 0) {comparison} {bound}"));
            assert_eq!(verdict.is_none(), holds, "{seed}: {comparison} {bound}");
        }
    }
}

#[test]
fn forty_sensors_are_decided_at_the_exact_bound() {
    let mut sensors = Sensors::new(40, 2, 5);
    let least_ratio = |table: &Vec<[f64; 3]>| {
        (0..3).map(|reading| table[0][reading] / table[1][reading]).fold(f64::MAX, f64::min)
    };
    let odds: f64 = sensors.tables.iter().map(least_ratio).product();
    let least = odds / (1.0 + odds);
    assert!(sensors.verdict(&format!("gives P(S == 0) > {}", least * (1.0 - 1e-8))).is_none());
    let verdict = sensors.verdict(&format!("gives P(S == 0) > {}", least * (1.0 + 1e-8))).unwrap();
    assert!(verdict.get("failing").is_none(), "{verdict}");

    sensors.tables[7] = vec![[0.2, 0.3, 0.5], [0.5, 0.3, 0.2]];
    assert!(sensors.verdict("gives P(S == 0) rises with Z7").is_none());
    assert!(sensors.verdict("gives P(S == 0) falls with Z7").is_some());
}

#[test]
fn what_cannot_be_proved_does_not_pass() {
    let project = Project::new(Sensors::new(40, 3, 6).text("gives P(S == 0) > 1e-4"));
    let ran = project.bp(&["check", "main.bp", "--work-limit=1000", "--format=json"]);
    assert_eq!((ran.status, &ran.json_lines()[0]["code"]), (1, &"undecided-expectation".into()));
}

#[test]
fn all_cases_are_answered_and_compared() {
    let [old, new] = [3, 4].map(|seed| Sensors::new(4, 3, seed));
    let project =
        Project::new(old.text("gives P(S == 0) > 0.99")).with("new.bp", new.text("gives true"));
    let [before, after] = ["main.bp", "new.bp"]
        .map(|model| project.bp(&["ask", model, "q", "--all-cases", "--format=json"]).json_lines());
    let [before, after] =
        [before, after].map(|lines| Vec::from_iter(lines.iter().map(|line| numbers(&line["p"]))));
    assert_close(&Vec::from_iter(before.iter().map(|p| p[0])), &old.answers(), 1e-12);
    assert_close(&Vec::from_iter(after.iter().map(|p| p[0])), &new.answers(), 1e-12);

    let best = |p: &[f64]| p.iter().position(|&own| p.iter().all(|&other| other < own + 1e-12));
    let pairs = || before.iter().zip(&after);
    let largest =
        pairs().flat_map(|(a, b)| a.iter().zip(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let difference = project.bp(&["diff", "main.bp", "new.bp", "--format=json"]).json();
    assert_eq!(difference["cases"], 81);
    assert_eq!(difference["changed"], pairs().filter(|(a, b)| best(a) != best(b)).count());
    assert_close(&[difference["largest"].as_f64().unwrap()], &[largest], 1e-12);
}

#[test]
fn a_network_is_asked_the_questions_of_a_program() {
    let project = Project::new(Sensors::new(3, 3, 7).text("gives true"));
    project.bp(&["convert", "main.bp", "main.bif"]).success();
    let difference = project.bp(&["diff", "main.bif", "main.bp", "--format=json"]).json();
    assert_eq!([&difference["cases"], &difference["changed"]], [27, 0]);
}

#[test]
fn taught_tables_are_checked() {
    let text = program("Side : { Heads, Tails }", &[("Side", "learned")])
        + "questions { toss = P(Side) } expect { fair = toss gives P(Side == Heads) > 0.3 }";
    let program = Program::load_with("coin.bp", &|_: &Path| Ok(text.clone().into())).unwrap();
    let mut tables = program.tables().unwrap();
    // Laplace's rule gives heads 1/3 after one tail, and 1/4 after two.
    for unmet in [vec![], vec![Some("fair")]] {
        tables.observe(&[("Side", "Tails")]).unwrap();
        let found = program.check_expectations_on(&tables.save()).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.expectation())), unmet);
        // That command would answer from the file's own tables.
        assert!(found.iter().all(|it| !it.to_string().contains("bp ask")));
    }
    assert!(program.check_expectations().is_empty());
}

#[test]
fn the_personalities_do_what_they_say() {
    for name in ["bot", "aggressive", "cautious", "berserk", "uniform"] {
        let path = format!("examples/models/{name}.bp");
        assert!(
            std::fs::read_to_string(bp_tests::root().join(&path)).unwrap().contains("\nexpect {")
        );
        assert_eq!(bp(&["check", &path, "--format=json"]).success(), "");
    }
}
