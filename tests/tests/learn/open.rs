//! `bp learn` over `open` types.

use bp_tests::assert_close;

use crate::Desk;

const RAO: &str = "program Rao

type Node   = open
type Action = open

variables {
    C, C_next, G : Node
    A            : Action
}

decomposition { P(C G) P(A | C G) P(C_next | C A) }

forms {
    P(C G) = unknown
    P(A | C G) = learned
    P(C_next | C A) = learned(prior = 0.5)
}

questions { act = P(A | C C_next G) }
";
const MONDAY: &str = "C,G,A,C_next\n0,2,0,1\n0,2,0,1\n0,2,1,2\n";
const TUESDAY: &str = "C,G,A,C_next\n0,2,2,1\n3,2,0,0\n";

fn desk() -> Desk {
    let both = format!("{MONDAY}{}", TUESDAY.split_once('\n').unwrap().1);
    Desk::new(&[
        ("rao.bp", RAO),
        ("monday.csv", MONDAY),
        ("tuesday.csv", TUESDAY),
        ("both.csv", &both),
    ])
}

#[test]
fn a_type_ends_at_the_largest_value_seen_or_at_its_size() {
    let desk = desk();
    assert!(desk.learn("rao.bp monday.csv -o small.bp").contains("`Node` has the size 3"));
    desk.expect("small.bp", "P(A | C=0 C_next=1 G=2)", &[3.0 * 2.5 / 3.5, 2.0 * 0.5 / 2.5]);
    desk.learn("rao.bp monday.csv -o large.bp --size Node=5000 --size A=5000");
    let mut shares = vec![1.0 / 5000.0; 5000];
    shares[..2].copy_from_slice(&[3.0 * 2.5 / 2502.0, 2.0 * 0.5 / 2501.0]);
    desk.expect("large.bp", "P(A | C=0 C_next=1 G=2)", &shares);
    assert!(desk.read("large.bp").len() < 1000);
}

#[test]
fn going_on_and_merging_give_what_one_run_gives() {
    let desk = desk();
    desk.learn("rao.bp both.csv -o once.bp");
    desk.learn("rao.bp monday.csv -o a.bp");
    desk.learn("rao.bp tuesday.csv -o b.bp");
    assert!(desk.learn("a.bp tuesday.csv -o on.bp").contains("`Node` has the size 4, and had 3"));
    desk.learn("rao.bp b.bp a.bp -o merged.bp");
    desk.learn("a.bp on.bp --since a.bp -o since.bp");
    for name in ["on.bp", "merged.bp", "since.bp"] {
        assert_eq!(desk.read(name), desk.read("once.bp"));
    }
}

#[test]
fn a_value_past_the_size_is_refused() {
    let desk = desk();
    let refusal = |line: &str| {
        let ran = desk.run(line);
        assert_eq!(ran.status, 1, "{}", ran.err);
        ran.err
    };
    assert!(
        refusal("learn rao.bp both.csv -o out.bp --size Node=3")
            .contains("line 6 of `both.csv`, column `C`")
    );
    assert!(
        refusal("learn rao.bp both.csv -o out.bp --size Nod=9").contains("did you mean `Node`")
    );
    desk.write("negative.csv", "C,G,A,C_next\n0,0,-1,0\n");
    assert!(refusal("learn rao.bp negative.csv -o out.bp").contains("`A` has no value `-1`"));
    assert!(
        refusal("learn rao.bp monday.csv -o out.bp --held-out tuesday.csv")
            .contains("line 2 of `tuesday.csv`")
    );
    assert!(refusal("ask rao.bp act C=0 C_next=0 G=0").contains("no-size"));
    desk.learn("rao.bp both.csv -o out.bp");
    assert!(refusal("learn out.bp monday.csv -o out.bp --size Node=3").contains("at least 4"));
    assert!(refusal("ask out.bp act C=4 C_next=0 G=0").contains("from 0 to 3"));
}

#[test]
fn blanks_are_inferred_as_over_a_range() {
    let desk = desk();
    desk.write("gaps.csv", format!("{MONDAY}0,2,,1\n0,2,,2\n1,1,1,\n"));
    desk.write("closed.bp", RAO.replacen("open", "0..=2", 1).replacen("open", "0..=1", 1));
    desk.learn("rao.bp gaps.csv -o open_out.bp");
    desk.learn("closed.bp gaps.csv -o closed_out.bp");
    for question in ["P(A | C=0 C_next=1 G=2)", "P(C_next | C=1 G=1)"] {
        assert_close(
            &desk.ask("open_out.bp", question),
            &desk.ask("closed_out.bp", question),
            1e-12,
        );
    }

    let said = desk.learn("rao.bp gaps.csv -o large.bp --size Node=2000 --size Action=2");
    assert!(
        said.contains("`P(A | C G)` counts only the rows that give all its variables"),
        "{said}"
    );
    desk.expect("large.bp", "P(A | C=1 G=1)", &[1.0, 2.0]);
}

#[test]
fn held_out_rows_are_scored_on_large_tables() {
    let said = desk().learn(
        "rao.bp monday.csv -o out.bp --size Node=1000 --size Action=1000 --held-out tuesday.csv",
    );
    // P(C G) counts as uniform, in the rows that give it too.
    let expected = (1.0_f64 / 1003.0 / 1000.0 / 1000.0 / 1000.0).ln() + 2.0 * 1e-6_f64.ln();
    assert!(said.contains(&format!("held-out log-likelihood {expected:.6}")), "{said}");
}

#[test]
fn a_program_sizes_the_types_of_one_that_it_uses() {
    let desk = desk();
    desk.learn("rao.bp monday.csv -o taught.bp");
    desk.write(
        "habit.bp",
        r#"program Habit
        use "taught.bp" as rao
        variables { C, C_next, G : rao.Node, A, A_then : rao.Action }
        decomposition { P(C C_next G) P(A | C C_next G) P(A_then | A) }
        forms { P(C C_next G) = unknown, P(A | C C_next G) = rao.act, P(A_then | A) = learned }"#,
    );
    desk.write("habit.csv", "A,A_then\n0,2\n");
    desk.learn("habit.bp habit.csv -o out.bp");
    assert!(desk.read("out.bp").contains("size Action = 3"));
    desk.expect(
        "out.bp",
        "P(A | C=0 C_next=1 G=2)",
        &[3.0 * 2.5 / 3.5, 2.0 * 0.5 / 2.5, 1.0 / 3.0],
    );
    desk.expect("out.bp", "P(A_then | A=0 C=0 C_next=1 G=2)", &[1.0, 1.0, 2.0]);
}

#[test]
fn the_log_likelihood_of_em_has_the_open_terms() {
    let model = "program Mixed
        variables { Place : TYPE, A, B : bool }
        decomposition { P(Place) P(A) P(B | A) }
        forms { P(Place) = learned, P(A) = learned, P(B | A) = learned }";
    let desk = Desk::new(&[("rows.csv", "Place,A,B\n0,true,true\n3,false,true\n3,,false\n")]);
    let [open, closed] = ["open", "0..=3"].map(|values| {
        desk.write("mixed.bp", model.replace("TYPE", values));
        let said = desk.learn("mixed.bp rows.csv -o out.bp");
        said.split("log-likelihood ").nth(1).unwrap()[..6].to_owned()
    });
    assert_eq!(open, closed);
}

#[test]
fn sizes_do_not_depend_on_the_order_of_the_used_programs() {
    let lender = "program Lender type Node = open";
    let user = |first: &str, second: &str| {
        format!(
            "program Both\nuse \"{first}.bp\" as {first}\nuse \"{second}.bp\" as {second}
            variables {{ X : a.Node, Y : b.Node }} decomposition {{ P(X) P(Y) }} forms {{ P(X) = learned, P(Y) = learned }}"
        )
    };
    let desk = Desk::new(&[
        ("a.bp", lender),
        ("b.bp", lender),
        ("both.bp", &user("a", "b")),
        ("rows.csv", "X,Y\n1,4\n"),
    ]);
    desk.learn("both.bp rows.csv -o out.bp");
    let learned = desk.read("out.bp");
    assert!(learned.contains("size X = 2") && learned.contains("size Y = 5"), "{learned}");
    assert!(
        desk.run("learn both.bp rows.csv -o out.bp --size Node=9")
            .err
            .contains("several open types")
    );
}
