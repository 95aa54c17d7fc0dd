//! Seeded damage to real programs: nothing may panic or hang, and `bp fmt` keeps its promises.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use bp_tests::{files_in, root};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::exercise::exercise;

const MUTANTS_EACH: usize = 75;

const INSERTIONS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "|",
    "\\",
    "\"",
    ",",
    ":",
    "=",
    "=>",
    "..=",
    ".",
    "-",
    "!",
    "~",
    "?",
    "%",
    "/",
    "_",
    "x",
    "P(",
    "if ",
    " then ",
    " else ",
    "fn ",
    "table ",
    "match ",
    "0",
    "1e-400",
    "1e999",
    "9999999999",
    " ",
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    "\t",
    "//",
    "// note\n",
    "/// doc\n",
    "// allow(zero-x)\n",
    "é",
    "e\u{301}",
    "体",
    "\u{feff}",
    "\u{1b}",
    "\u{85}",
    "\u{2028}",
];

#[test]
fn damaged_programs_get_messages() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut accepted = 0;
    let mut refused = 0;
    for folder in ["examples/models", "tests/rejected"].map(|folder| root().join(folder)) {
        let neighbour = |path: &Path| fs::read(folder.join(path));
        for path in files_in(&folder, "bp") {
            let original = fs::read_to_string(&path).unwrap();
            for _ in 0..MUTANTS_EACH {
                let mutant = mutate(&original, &mut random);
                let outcome = catch_unwind(AssertUnwindSafe(|| exercise(&mutant, &neighbour)));
                let is_program = outcome.unwrap_or_else(|_| panic!("with this text:\n{mutant}"));
                *(if is_program { &mut accepted } else { &mut refused }) += 1;
            }
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted and {refused} refused");
}

fn mutate(original: &str, random: &mut impl Rng) -> String {
    let mut below = |bound: usize| random.next_u64() as usize % bound;
    let mut pieces: Vec<&str> = match below(4) {
        0 => original.split_inclusive('\n').collect(),
        1 => original.split("").collect(),
        _ => original.split_inclusive(|c: char| !c.is_alphanumeric()).collect(),
    };
    for _ in 0..=below(3) {
        pieces.resize(pieces.len().max(1), "");
        let here = below(pieces.len());
        let there = below(pieces.len());
        match below(8) {
            0 | 1 => pieces[here] = "",
            2 => pieces[here] = pieces[there],
            3 => pieces.swap(here, there),
            4 => pieces.insert(here, pieces[there]),
            5 if below(4) == 0 => pieces.truncate(here),
            _ => pieces.insert(here, INSERTIONS[below(INSERTIONS.len())]),
        }
    }
    pieces.concat()
}
