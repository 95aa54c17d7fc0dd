//! A user's crate in a folder of its own, built by a real `cargo`.

use std::process::Command;

use crate::Ran;

/// A crate that depends on the macro and the runtime. All such crates share one target folder, so
/// the compiler is built once.
pub struct Consumer {
    folder: tempfile::TempDir,
}

impl Consumer {
    /// A crate called `name`, with `manifest` after its dependencies.
    pub fn new(name: &str, runtime_features: &str, manifest: &str) -> Self {
        let consumer = Self { folder: tempfile::tempdir().expect("a folder") };
        let path = |folder: &str| serde_json::json!(crate::root().join(folder));
        let macros = path("bp-macros");
        let runtime = path("bp-runtime");
        let text = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n\n[dependencies]\n\
             bp-macros = {{ path = {macros} }}\n\
             bp-lang-runtime = {{ path = {runtime}, default-features = false, features = [{runtime_features}] }}\n{manifest}"
        );
        consumer.write("Cargo.toml", &text);
        consumer.write(
            "Cargo.lock",
            &std::fs::read_to_string(crate::root().join("Cargo.lock")).expect("a lock file"),
        );
        consumer
    }

    /// Writes a file of the crate.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| std::fs::write(&path, text))
            .expect("room to write");
    }

    /// Runs `cargo` in the crate.
    pub fn cargo(&self, command: &str, args: &[&str]) -> Ran {
        let target =
            crate::bp_path().ancestors().nth(2).expect("a target folder").join("consumers");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([command, "--quiet", "--offline", "--color=never", "--target-dir"])
            .arg(target)
            .args(args);
        Ran::of(cargo.current_dir(self.folder.path()))
    }
}
