//! Programs that a package manager has put into a worktree, and `install` as its script.

use super::*;
use crate::sandbox::assert_contains;

/// Leaves git, and none of trueup's programs, on `PATH`.
const OFF_PATH: &str = "git=$(command -v git); PATH=${git%/*}:/usr/bin:/bin";

fn unpack(repo: &Sandbox, folder: &str) {
    repo.sh(&format!(
        r#"mkdir -p {folder}
        for name in trueup trueup-pre-commit trueup-settle merge-driver-json; do
            ln "$(command -v $name)" {folder} 2>/dev/null || cp "$(command -v $name)" {folder}
        done"#
    ));
}

#[test]
fn hooks_and_drivers_outlive_the_folder_that_they_were_installed_from() {
    let removal = "git worktree remove --force ../first";
    for (folder, then) in [
        ("node_modules/trueup-linux-x64/bin", "rm -r node_modules"),
        (
            "../node_modules/.pnpm/trueup-linux-x64@1.0.0/node_modules/x/bin",
            "rm -r ../node_modules",
        ),
        (".venv/bin", "rm -r .venv"),
        ("../first/.venv/bin", removal),
    ] {
        let repo = project();
        repo.sh("git worktree add -q ../first");
        unpack(&repo, folder);
        assert_contains(&repo.sh(&format!("{folder}/trueup install")), "Installed");
        assert_contains(&repo.sh(&format!("{folder}/trueup install")), "already");
        let said = repo.sh(&format!(
            r#"exec 2>&1; {OFF_PATH}; {then}; git worktree add -q ../second
            echo '{{"a": 1, "b": 0}}' >data.json; touch tests/test_1.sh; git add .; git commit -qm main
            cd ../second
            echo '{{"a": 0, "b": 1}}' >data.json; touch tests/test_2.sh; git add .; git commit -qm side
            git merge -q --no-edit main"#
        ));
        assert!(!said.contains("missing"), "{said}");
        repo.sh("trueup check --range second; trueup install; test ! -e .git/trueup/bin");
    }
}

#[test]
fn another_version_of_the_package_takes_over_at_its_install() {
    let repo = project();
    unpack(&repo, "node_modules/bin");
    repo.sh("node_modules/bin/trueup install; rm node_modules/bin/trueup-pre-commit");
    repo.write("node_modules/bin/trueup-pre-commit", "#!/bin/sh\necho newer >>~/log\n");
    assert_contains(&repo.sh("node_modules/bin/trueup doctor"), "another version");
    repo.sh("git commit -q --allow-empty -m old; node_modules/bin/trueup install");
    repo.sh("git commit -q --allow-empty -m new");
    assert_eq!(take_log(&repo), "newer");
}

#[test]
fn as_a_prepare_script_it_never_fails_the_installation_of_packages() {
    let repo = project();
    let prepare = "npm_lifecycle_event=prepare $(command -v trueup) install 2>&1";
    repo.fails(2, "cd ~; trueup install");
    assert_contains(&repo.sh(&format!("cd ~; {prepare}")), "no hooks or drivers were installed");
    assert_contains(&repo.sh(&format!("PATH=${{PATH%%:*}}; {prepare}")), "cannot start git");
    assert_eq!(repo.sh(&format!("TRUEUP=0 {prepare}; test ! -e .git/hooks")), "");
    assert_contains(&repo.sh(prepare), "Installed");
}

#[test]
fn a_package_sets_up_only_a_repository_that_tracks_it() {
    let repo = project();
    repo.write("web/package.json", "{}");
    let prepare = "cd web; npm_lifecycle_event=prepare trueup install 2>&1";
    assert_contains(&repo.sh(prepare), "does not track this package");
    assert_contains(
        &repo.sh(&format!("test ! -e .git/hooks; git add web; {prepare}")),
        "Installed",
    );
}

#[test]
fn a_plain_commit_starts_one_program_and_one_that_skips_it_starts_the_other() {
    let repo = project();
    unpack(&repo, "../tools");
    repo.sh("../tools/trueup install; rm ../tools/trueup-settle; git worktree add -q ../linked");
    write_script(&repo, "../tools/trueup-settle", "echo $1 >>~/log");
    for folder in [".", "../linked"] {
        let commit = |options| {
            repo.sh(&format!(
                "cd {folder}; echo >>data.json; git add .; git commit -qm x {options}"
            ));
            take_log(&repo)
        };
        assert_eq!(
            ["", "-a", "--no-verify"].map(commit),
            ["", "", "prepare-commit-msg\npost-commit"]
        );
    }
    assert_eq!(repo.sh("trueup uninstall >/dev/null; find .git -name 'trueup*' -type f"), "");
}
