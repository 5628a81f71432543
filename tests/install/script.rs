//! `install.sh`, with a stand-in for cargo that links the programs under test.

use super::*;
use crate::sandbox::{assert_contains, bin_dir};

fn install_sh(arguments: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh");
    format!("PATH=~/tools:$PATH sh {} {arguments}", shlex::try_quote(script).unwrap())
}

fn with_rust(version: &str) -> Sandbox {
    let repo = Sandbox::init("my repo", "");
    repo.commit(&[("tests/test_0.sh", "")]);
    let programs = shlex::try_quote(bin_dir().to_str().unwrap()).unwrap();
    let cargo = format!(
        r#"[ "$1" = --version ] && exec echo 'cargo {version} (0 2026-01-01)'
        for root; do :; done; mkdir -p "$root/bin"; ln -sf {programs}/trueup "$root/bin""#
    );
    write_script(&repo, "../tools/cargo", &cargo);
    write_script(&repo, "../tools/rustc", &format!("echo 'rustc {version}'"));
    repo
}

#[test]
fn it_sets_up_a_clone_and_a_second_run_changes_nothing() {
    let repo = with_rust("1.100.0-nightly");
    repo.sh(&format!(
        "cd ..; {}; test -x 'my prefix/bin/trueup'",
        install_sh("--prefix 'my prefix' 'my repo'")
    ));
    assert!(commit_is_true(&repo));
    let installed = wiring(&repo);
    repo.sh(&format!("cd tests; {}; test -x ~/.cargo/bin/trueup", install_sh("")));
    assert_eq!((wiring(&repo), repo.status()), (installed, String::new()));
}

#[test]
fn it_names_what_is_wrong_before_it_builds() {
    let repo = with_rust("1.9.0");
    assert_contains(&repo.fails(2, &install_sh("")), "cargo 1.9 is too old");
    assert_contains(&repo.fails(2, &install_sh("~/tools")), "is not a git clone");
    assert_contains(&repo.fails(2, &install_sh("--prefix")), "needs a folder");
    write_script(&repo, "../tools/git", "echo git version 2.17.1");
    assert_contains(&repo.fails(2, &install_sh("")), "git 2.17 is too old");
    repo.sh("test ! -e ~/.cargo");
}
