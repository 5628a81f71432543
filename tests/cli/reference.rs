//! Documents that the program writes. `TRUEUP_RECORD=1 cargo test reference` brings them up to date.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, assert_contains, is_recording};

fn assert_current(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if is_recording() {
        fs::write(&file, expected).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == expected,
        "{path} is stale: run `TRUEUP_RECORD=1 cargo test reference`"
    );
}

/// The help of a command, and of each command below it.
fn describe(repo: &Sandbox, command: &str) -> String {
    let help = repo.sh(&format!("{command} --help"));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below = names
        .filter(|name| !["", "help"].contains(name))
        .map(|name| describe(repo, &format!("{command} {name}")));
    let help = if command == "trueup" { help.clone() } else { without_common_options(&help) };
    let help: String = help.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    format!("\n## {command}\n\n```text\n{help}```\n{}", below.collect::<String>())
}

/// The page shows `-C`, `--help` and `help` once.
fn without_common_options(help: &str) -> String {
    let mut is_common = false;
    let kept = help.lines().filter(|line| {
        let is_continued = line.is_empty() || line.starts_with("        ");
        let starts_common = ["  -C ", "  -h, ", "  help "].iter().any(|it| line.starts_with(it));
        is_common = starts_common || is_common && is_continued;
        !is_common
    });
    let help = kept.collect::<Vec<_>>().join("\n");
    let parts = help.replace("\nExample", "\n\nExample").replace("\nOptions:", "\n\nOptions:");
    let parts = parts.split("\n\n").map(|part| part.trim_matches('\n'));
    parts.filter(|part| !["", "Options:"].contains(part)).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn the_command_reference_is_the_help() {
    let heading =
        "# Commands\n\n<!-- Written by tests/cli/reference.rs from the program's help. -->\n";
    assert_current(
        "docs/commands.md",
        &format!("{heading}{}", describe(&Sandbox::new(), "trueup")),
    );
}

#[test]
fn the_schema_follows_the_types() {
    assert_current("docs/trueup.schema.json", &(Sandbox::new().sh("trueup schema") + "\n"));
}

#[test]
fn completions_know_the_commands() {
    let script = "source <(trueup completions bash); COMP_WORDS=(trueup inv); COMP_CWORD=1; _trueup trueup inv trueup";
    assert_contains(&Sandbox::new().sh(&format!("{script}; echo $COMPREPLY")), "inventory");
}
