//! Tests that forms keep their structure in the model, which no answer would show.

use std::io;
use std::path::Path;

use crate::load::check::Files;
use crate::model::{Dirac, Form, How, Model, Var};

const OTHER: &str = "program Other  variables { A, B, Spare : bool }
    decomposition { P(A) P(Spare | A) P(B | A) }
    forms { P(A) = uniform  P(Spare | A) = dirac(A)  P(B | A) = dirac(!A) }
    questions { flip = P(B | A? Spare?) }";

/// The model of a program in which `term` has `form` and each parent is uniform.
fn model(variables: &str, (left, right): (&str, &str), form: &str) -> Model {
    let text = format!(
        "program Test  use \"other.bp\" as other  fn same(a, b) = a == b
         variables {{ {variables} }}  decomposition {{ P({right}) P({left} | {right}) }}
         forms {{ P({right}) = uniform  P({left} | {right}) = {form} }}
         questions {{ fine = P({left})  faulty = P(Nothing) }}"
    );
    let loader = |path: &Path| -> io::Result<Vec<u8>> {
        Ok(if path.ends_with("other.bp") { OTHER } else { &text }.into())
    };
    // Naming the planner here would have the tests compile it a second time.
    Files::new(&loader, |_, _| unreachable!("no form here has a guide"))
        .model(Path::new("test.bp"), None)
        .unwrap()
}

fn names(model: &Model, vars: &[Var]) -> String {
    vars.iter().map(|&var| model.variable(var).name.as_str()).collect()
}

#[test]
fn expressions_keep_only_the_parents_that_they_use() {
    let variables = "A, B, C, D : 0..=1";
    let term = ("D", "A B C");
    let bell = model(variables, term, "bell(mean = C, sd = 1 + A)");
    let Form::Evaluated(table) = &bell.terms[1].form else { panic!("not a table") };
    assert_eq!(names(&bell, &table.vars), "ACD");

    let dirac = model(variables, term, "dirac(C * (1 - B))");
    let Form::Dirac(Dirac::Function(function)) = &dirac.terms[1].form else { panic!("not one") };
    assert_eq!(names(&dirac, &function.inputs), "BC");
    assert_eq!(*function.results, [0, 1, 0, 0]);
}

#[test]
fn an_equality_is_not_enumerated() {
    for form in ["dirac(A == B)", "dirac((same(A, B)))"] {
        let model = model("A, B : 1..=1000000  C : bool", ("C", "A B"), form);
        assert!(matches!(model.terms[1].form, Form::Dirac(Dirac::Equal(..))), "{form}");
    }
    for form in ["dirac(A == B)", "dirac(A == A)"] {
        let model = model("A : 0..=1  B : 1..=2  C : bool", ("C", "A B"), form);
        assert!(matches!(model.terms[1].form, Form::Dirac(Dirac::Function(_))), "{form}");
    }
}

#[test]
fn an_optional_variable_of_a_borrowed_question_is_given_or_left_out() {
    let model = model("B, A : bool", ("B", "A"), "other.flip");
    let Form::Question(borrowed) = &model.terms[1].form else { panic!("not a question") };
    let known: Vec<_> = borrowed.question.known.iter().map(|k| (k.var.index(), k.how)).collect();
    assert_eq!(known, [(0, How::Given)]);
    assert_eq!(borrowed.pairs, [(Var::new(1), Var::new(0)), (Var::new(0), Var::new(1))]);
}

#[test]
fn a_sound_model_survives_faulty_forms_and_questions() {
    let model = model("A, B : bool", ("B", "A"), "dirac(A +)");
    assert!(matches!(model.terms[1].form, Form::Uniform));
    assert_eq!(model.questions.len(), 1);
}

#[test]
fn a_written_out_question_needs_few_quotes() {
    let variables = r#"A : { "<5", "Asy/Patch", ">=7.5", "(1,20]" }  "0", "a b" : bool"#;
    let model = model(variables, ("A", r#""0" "a b""#), "uniform");
    for (value, written) in ["<5", "Asy/Patch", ">=7.5", r#""(1,20]""#].iter().enumerate() {
        let question = super::question(&model, &format!(r#"P(0|A={written}, ~"a b")"#)).unwrap();
        let known: Vec<_> = question.known.iter().map(|known| known.how).collect();
        assert_eq!(known, [How::Fixed(value), How::Soft]);
    }
    let errors = super::question(&model, "fien").unwrap_err();
    assert_eq!(errors[0].help(), Some("did you mean `fine`?"));
}
