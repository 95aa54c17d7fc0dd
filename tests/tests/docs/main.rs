//! The examples in `README.md`, `docs/` and `spec/` are run, and must print what the pages say.
//!
//! `BLESS=1 cargo test --workspace --test docs` rewrites the pages with the actual output.

mod codes;
mod layers;
mod page;

use std::fs;
use std::path::PathBuf;

use bp_tests::{Snapshots, files_in, root};

fn pages() -> Vec<PathBuf> {
    let folders = [root().join("docs"), root().join("spec"), root().join("bp-cli"), root()];
    folders.iter().flat_map(|folder| files_in(folder, "md")).collect()
}

#[test]
fn examples_print_what_the_pages_say() {
    let mut snapshots = Snapshots::default();
    for path in pages() {
        snapshots.compare(&path, &page::rerun(&fs::read_to_string(&path).unwrap()));
    }
    snapshots.finish();
}
