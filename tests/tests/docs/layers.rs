//! The architecture page says that no modules depend on each other in a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use bp_tests::root;

/// The code of a module's files, without comments or tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text =
        fs::read_to_string(path).ok().filter(|_| !path.ends_with("tests.rs")).unwrap_or_default();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The modules that each module of the crate in `folder` names, itself or by an item that `lib.rs` exports.
fn uses(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut modules: BTreeMap<String, String> = paths
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into(), code(&path)))
        .collect();
    let front = modules.remove("lib").or_else(|| modules.remove("main")).unwrap();
    let mut homes: BTreeMap<&str, &str> = modules.keys().map(|name| (&**name, &**name)).collect();
    for export in front.split("pub use ").skip(1) {
        let mut path = words(export.split(';').next().unwrap());
        let home = path.next().filter(|home| modules.contains_key(*home));
        homes.extend(path.filter_map(|item| Some((item, home?))));
    }
    let named = |code: &str| {
        let paths = code.split("crate::").skip(1).flat_map(|after| match after.strip_prefix('{') {
            Some(list) => words(list.split('}').next().unwrap()).collect::<Vec<_>>(),
            None => words(after).take(1).collect(),
        });
        paths.filter_map(|name| Some(homes.get(name)?.to_string())).collect()
    };
    modules.iter().map(|(name, code)| (name.clone(), named(code))).collect()
}

#[test]
fn modules_make_no_cycle() {
    for folder in ["bp-lang", "bp-runtime", "bp-cli"] {
        let mut left = uses(&root().join(folder).join("src"));
        assert!(left.values().any(|used| used.len() > 2), "no uses were found in {folder}");
        while let Some((bottom, _)) = left
            .iter()
            .find(|(name, used)| used.iter().all(|it| it == *name || !left.contains_key(it)))
        {
            left.remove(&bottom.clone());
        }
        assert!(left.is_empty(), "{folder} has a cycle among {left:?}");
    }
}
