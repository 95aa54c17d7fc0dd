//! Tables that a game teaches, and the programs that keep what they learned.

use std::path::Path;

use bp_lang::Program;
use bp_tests::assert_close;

use crate::{load_files, program_text};

fn route() -> String {
    let forms = ["P(From) = uniform", "P(To | From) = learned"].map(String::from);
    program_text("From, To : Node", &forms) + "\ntype Node = open\nsize Node = 2\n"
}

#[test]
fn an_open_type_grows_past_its_declared_size() {
    let text = route();
    let program = load_files(&[("route.bp", &*text)]).unwrap();
    let mut tables = program.tables().unwrap();
    tables.resize(&[("Node", 4)]).unwrap();
    tables.observe(&[("From", "2"), ("To", "3")]).unwrap();
    let fault = tables.observe(&[("From", "2"), ("To", "4")]).unwrap_err();
    assert!(fault.to_string().contains("from 0 to 3"), "{fault}");

    let loader = |_: &Path| Ok(text.clone().into());
    let taught = program.text_with_counts(&tables.save(), &loader).unwrap();
    let plan = load_files(&[("route.bp", &*taught)]).unwrap().compile("P(To | From=2)").unwrap();
    assert_close(plan.ask(&[]).unwrap().probabilities(), &[0.2, 0.2, 0.2, 0.4], 1e-12);
}

fn coin(form: &str) -> String {
    program_text("Side : { Heads, Tails }", &[format!("P(Side) = {form}")])
}

#[test]
fn counts_go_back_into_the_text_once() {
    let text = coin("learned counts v1 { Heads: 4, Tails: 1 }");
    let loader = |_: &Path| Ok(text.clone().into());
    let program = Program::load_with("coin.bp", &loader).unwrap();
    let mut tables = program.tables().unwrap();
    tables.set_forgetting(0.5).unwrap();
    tables.observe(&[("Side", "Tails")]).unwrap();
    let taught = program.text_with_counts(&tables.save(), &loader).unwrap();
    assert!(taught.contains("{ Heads: 2, Tails: 1.5 }"), "{taught}");

    let fixed = load_files(&[("coin.bp", &*coin("uniform"))]).unwrap().table_set().unwrap();
    let fault = program.text_with_counts(&fixed, &loader).unwrap_err();
    assert!(fault.to_string().contains("no counts for `P(Side)`"), "{fault}");
}

#[test]
fn a_used_program_is_never_passed_over_in_silence() {
    let forms = ["P(Side) = learned", "P(Won | Side) = uniform"].map(String::from);
    let used =
        program_text("Side : { Heads, Tails }\nWon : bool", &forms) + "\nquestions { q = P(Won) }";
    let main = |side: &str| {
        let forms = ["P(Side) = uniform", "P(Won) = other.q"].map(String::from);
        let text = program_text(&format!("Side : {side}\nWon : bool"), &forms);
        load_files(&[("main.bp", &*(text + "\nuse \"used.bp\" as other")), ("used.bp", &used)])
            .unwrap()
    };
    let fault = main("{ Left, Right }").tables().unwrap_err();
    assert!(fault.to_string().contains("two variables called `Side`"), "{fault}");

    let program = main("{ Heads, Tails }");
    let mut tables = program.tables().unwrap();
    tables.observe(&[("Side", "Heads")]).unwrap();
    let fault = program.text_with_counts(&tables.save(), &bp_lang::FileSystem).unwrap_err();
    assert!(fault.to_string().contains("a used program"), "{fault}");
}
