//! The shared questions and cases, through the macro.

use std::fmt::Write;

use bp_lang::{Input, Program};
use bp_tests::{Benchmark, Consumer, assert_close, numbers, shared};
use heck::ToSnakeCase;
use serde_json::{Value, json};

const PRELUDE: &str = "
use bp_runtime::{Distribution, Error, Value};

fn value<T: Value>(index: usize) -> T {
    T::from_index(index).unwrap()
}

fn show<T: Value, const N: usize>(answer: Result<Distribution<T, N>, Error>) {
    match answer {
        Ok(answer) => println!(r#\"{{\"p\":{:?},\"best\":{}}}\"#, answer.probabilities(), answer.best().index()),
        Err(_) => println!(\"null\"),
    }
}";

/// A crate that asks many questions, each in a program that extends a shared model.
struct Asking {
    user: Consumer,
    modules: String,
    calls: String,
    count: usize,
}

impl Asking {
    fn new(name: &str) -> Self {
        Self {
            user: Consumer::new(name, "\"std\"", ""),
            modules: String::new(),
            calls: String::new(),
            count: 0,
        }
    }

    /// Asks `question` for each of `cases`, which are lists of `V=value` and `V~weights`.
    fn ask(&mut self, model: &str, question: &str, cases: &[Vec<String>]) {
        self.count += 1;
        let number = self.count;
        let plan = Program::load(model).unwrap().compile(question).unwrap();
        // Without the feature `gzip`, this crate shares one build of the compiler with every other.
        let unpacked = format!("m{number}.bif");
        let model = if model.ends_with(".bif.gz") {
            let packed = flate2::read::GzDecoder::new(std::fs::File::open(model).unwrap());
            self.user.write(&unpacked, &std::io::read_to_string(packed).unwrap());
            &unpacked
        } else {
            model
        };
        let text = format!(
            "program M{number} extends {}\nquestions {{ asked = {} }}",
            json!(model),
            question
        );
        let (text, name) = if question.contains('(') {
            (text, "asked")
        } else {
            (text.lines().next().unwrap().into(), question)
        };
        self.user.write(&format!("m{number}.bp"), &text);
        writeln!(self.modules, "bp_macros::program!(\"m{number}.bp\");").unwrap();
        for case in cases {
            let fields = plan.known().iter().map(|(variable, input)| {
                let given = case.iter().find_map(|given| {
                    given.strip_prefix(variable.name())?.strip_prefix(['=', '~'])
                });
                let index = || given.and_then(|value| variable.values().index_of(value));
                let value = match input {
                    Input::Value => format!("value({})", index().unwrap()),
                    Input::OptionalValue => format!("{:?}.map(value)", index()),
                    _ => format!(
                        "{:?}",
                        given
                            .unwrap()
                            .split(',')
                            .map(|weight| weight.parse().unwrap())
                            .collect::<Vec<f64>>()
                    ),
                };
                format!("{}: {value}", variable.name().to_snake_case())
            });
            let fields = fields.collect::<Vec<_>>().join(", ");
            let camel = name[..1].to_uppercase() + &name[1..];
            let is_a_type = plan.searched().iter().any(|variable| variable.name() == camel);
            let camel = camel + if is_a_type { "Known" } else { "" };
            writeln!(self.calls, "show(m{number}::{name}(m{number}::{camel} {{ {fields} }}));")
                .unwrap();
        }
    }

    fn answers(self) -> Vec<Value> {
        self.user.write(
            "src/main.rs",
            &format!("{}{PRELUDE}\nfn main() {{\n{}}}", self.modules, self.calls),
        );
        let ran = self.user.cargo("run", &[]);
        ran.success();
        ran.json_lines()
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_networks() {
    let mut asking = Asking::new("networks");
    let mut expected = Vec::new();
    for benchmark in Benchmark::all()
        .iter()
        .filter(|it| ["alarm", "hepar2", "insurance", "water"].contains(&it.network.as_str()))
    {
        let given = |values: &[String]| {
            benchmark
                .known
                .iter()
                .zip(values)
                .map(|(name, value)| format!("{name}={value}"))
                .collect()
        };
        asking.ask(
            &benchmark.path(),
            &benchmark.question(),
            &benchmark.cases.iter().map(|case| given(&case.0)).collect::<Vec<_>>(),
        );
        expected.extend(benchmark.cases.iter().map(|case| case.1.clone()));
    }
    let answers = asking.answers();
    assert_eq!((answers.len(), expected.len()), (80, 80));
    answers
        .iter()
        .zip(expected)
        .for_each(|(answer, expected)| assert_close(&numbers(&answer["p"]), &expected, 1e-9));
}

#[test]
#[ignore = "needs the shared data"]
fn sample_programs() {
    // A call that leaves a value out, or a question that needs an unknown term, does not compile.
    // The filter has a test of its own.
    let runs = |case: &bp_tests::SampleCase| {
        (!case.fails || case.args[0] == "water.bp") && case.args[0] != "umbrella.bp"
    };
    let cases: Vec<_> = bp_tests::SampleCase::all().into_iter().filter(runs).collect();
    let mut asking = Asking::new("samples");
    let model = |case: &bp_tests::SampleCase| {
        shared("programs").join(&case.args[0]).to_string_lossy().into_owned()
    };
    for case in &cases {
        let rows = match case.args.iter().position(|arg| arg == "--cases") {
            None => vec![case.args[2..].to_vec()],
            Some(flag) => {
                let text =
                    std::fs::read_to_string(shared("programs").join(&case.args[flag + 1])).unwrap();
                let header = text.lines().next().unwrap().split(',');
                text.lines()
                    .skip(1)
                    .map(|row| {
                        header
                            .clone()
                            .zip(row.split(','))
                            .map(|(name, cell)| format!("{name}={cell}"))
                            .collect()
                    })
                    .collect()
            }
        };
        asking.ask(&model(case), &case.args[1], &rows);
    }
    let mut answers = asking.answers().into_iter();
    for case in &cases {
        case.distributions.iter().for_each(|expected| {
            assert_close(&numbers(&answers.next().unwrap()["p"]), expected, 1e-9)
        });
        for best in &case.best {
            let plan = Program::load(model(case)).unwrap().compile(&case.args[1]).unwrap();
            let index = plan.searched().iter().fold(0, |index, variable| {
                index * variable.values().count()
                    + variable.values().index_of(best[variable.name()].as_str().unwrap()).unwrap()
            });
            assert_eq!(answers.next().unwrap()["best"], index);
        }
        assert!(!case.fails || answers.next().unwrap().is_null());
    }
    assert!(answers.next().is_none() && cases.len() >= 19);
}
