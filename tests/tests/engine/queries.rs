//! One query that is told one case after another.

use bp_tests::assert_close;

use crate::{example, program};

#[test]
fn a_refused_value_does_not_leave_the_old_one() {
    let program = example("burglary.bp");
    let mut query = program.query("partial").unwrap();
    query.set("John", "true").unwrap();
    query.set("Mary", "true").unwrap();
    assert!(query.set("Mary", "ture").is_err());
    assert!(query.distribution().unwrap_err().to_string().contains("`Mary` was refused"));

    // Russell and Norvig give 0.016 for John's call alone.
    query.unset("Mary").unwrap();
    assert_close(&query.distribution().unwrap().probabilities()[1..], &[0.016], 5e-4);
    let best = query.best().unwrap();
    assert_eq!(best.to_string(), "Burglary=false");
    assert_eq!(best.value("Burglary").as_deref(), Some("false"));
    query.clear();
    assert!(query.distribution().unwrap_err().to_string().contains("needs a value for `John`"));
}

#[test]
fn impossible_evidence_is_told_from_a_mistake() {
    let forms = ["P(A) = dirac(1)", "P(B | A) = uniform"].map(String::from);
    let program = program("A, B : 0..=1", &forms);
    let mut query = program.query("P(B | A)").unwrap();
    assert!(!query.set_number("A", 2.0).unwrap_err().is_impossible());
    query.set_number("A", 0.0).unwrap();
    assert!(query.distribution().unwrap_err().is_impossible());
}
