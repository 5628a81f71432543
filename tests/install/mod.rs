//! `init`, `install`, `uninstall`, `doctor` and `install.sh`.

mod doctor;
mod init;
mod likely_generators;
mod managers;
mod packages;
mod pushing;
mod script;
mod upkeep;
mod wiring;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::Sandbox;

/// A repository with one shell test, set up by `init` but not wired yet.
fn project_in(folder: &str) -> Sandbox {
    let repo = Sandbox::init(folder, "");
    repo.stage(&[("tests/test_0.sh", ""), ("data.json", "{\"a\": 0, \"b\": 0}\n")]);
    repo.sh("trueup init; git commit -qm start");
    repo
}

fn project() -> Sandbox {
    project_in("repo")
}

/// Commits a new test in `folder`, and returns whether the commit counts it.
fn commit_is_true_in(repo: &Sandbox, folder: &str) -> bool {
    repo.sh(&format!(
        "cd {folder}; touch tests/test_$(git rev-list --count HEAD).sh; git add tests; git commit -qm test"
    ));
    repo.run(&format!("trueup -C {folder} check --rev HEAD")).code == 0
}

fn commit_is_true(repo: &Sandbox) -> bool {
    commit_is_true_in(repo, ".")
}

/// The clone's settings and hooks: names, modes, link targets and bytes.
fn wiring(repo: &Sandbox) -> String {
    repo.sh(r#"cd .git; ls -l config | cut -c1-10; cat config
        find . -path './hooks*' | sort | while read -r file; do
            ls -ld "$file" | cut -c1-10; echo "$file"; readlink "$file" || cat "$file" 2>/dev/null || true
        done"#)
}

fn write_script(repo: &Sandbox, path: &str, body: &str) {
    repo.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(repo.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// What hooks have appended to `~/log` since the last look.
fn take_log(repo: &Sandbox) -> String {
    repo.sh("touch ~/log; cat ~/log; rm ~/log")
}

/// From 2.54 on, no hook file can silence ours.
fn git_runs_configured_hooks(repo: &Sandbox) -> bool {
    repo.run("git -c hook.probe.event=pre-push -c hook.probe.command=true hook list pre-push").code
        == 0
}
