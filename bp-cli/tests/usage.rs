//! Help and wrong usage. Having a test here also makes `cargo test` build `bp` for the others.

use std::process::{Command, Output};

fn bp(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_bp")).args(args).output().expect("bp runs")
}

fn printed(args: &[&str]) -> String {
    let ran = bp(args);
    assert!(ran.status.success(), "{args:?}");
    String::from_utf8(ran.stdout).expect("UTF-8 output")
}

/// Every subcommand that `bp --help` lists.
fn commands() -> Vec<String> {
    let help = printed(&["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    // A summary that is wrapped goes on further in.
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect()
}

#[test]
fn every_help_has_examples_that_are_right_usage() {
    let commands = commands();
    assert!(commands.contains(&"ask".to_owned()));
    let helps = commands.iter().map(|command| printed(&[command, "--help"]));
    for help in helps.chain([printed(&["--help"])]) {
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  bp ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let words = shlex::split(example).unwrap();
            let args = words.iter().map(String::as_str).take_while(|word| !word.starts_with('>'));
            // The files that they name are not here.
            let status = bp(&args.collect::<Vec<_>>()).status.code();
            assert!(matches!(status, Some(0 | 1)), "bp {example}");
        }
    }
}

#[test]
fn completions_know_every_command_and_its_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&["completions", shell]);
        assert!(commands().iter().all(|command| script.contains(command)), "{shell}");
        assert!(script.contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn wrong_usage_has_status_2_and_no_output() {
    for args in
        [&[][..], &["asks"], &["ask", "a.bp"], &["ask", "a.bp", "q", "--memory-limit", "much"]]
    {
        let ran = bp(args);
        assert_eq!((ran.status.code(), ran.stdout.len()), (Some(2), 0), "{args:?}");
    }
}
