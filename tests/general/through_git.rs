//! The drivers as git runs them.

use crate::sandbox::{Sandbox, assert_contains};

/// A repository where `main` and `topic` have each changed `data.FORMAT`.
fn diverged(format: &str, config: &str, [base, ours, theirs]: [&str; 3]) -> Sandbox {
    let (repo, path) = (Sandbox::new(), format!("data.{format}"));
    repo.sh(&format!("git config merge.it.driver 'merge-driver-{format} %O %A %B --path %P'"));
    repo.commit(&[(".gitattributes", "data.* merge=it\n"), (".trueup.yml", config), (&path, base)]);
    repo.sh("git switch -qc topic");
    repo.commit(&[(&path, theirs)]);
    repo.sh("git switch -q main");
    repo.commit(&[(&path, ours)]);
    repo
}

#[test]
fn a_merge_follows_the_rules_in_the_working_tree() {
    let config = "merge:\n  - paths: ['*.toml']\n    rules: {/total: counter}\n";
    let versions = ["total = 112\n", "total = 113\na = 1\n", "total = 113\nb = 2\n"];
    let repo = diverged("toml", config, versions);
    repo.sh("git merge -q topic");
    assert_eq!(repo.read("data.toml"), "total = 114\na = 1\nb = 2\n");
}

#[test]
fn a_rebase_keeps_what_both_sides_appended() {
    let repo = diverged("yaml", "", ["- a\n", "- a\n- main\n", "- a\n- topic # new\n"]);
    repo.sh("git rebase -q main topic");
    assert_eq!(repo.read("data.yaml"), "- a\n- main\n- topic # new\n");
}

#[test]
fn a_conflict_stops_the_merge_and_says_why() {
    let repo = diverged("json", "", ["{\"v\": 1}\n", "{\"v\": 2}\n", "{\"v\": 3}\n"]);
    assert_contains(&repo.fails(1, "git merge topic"), "data.json: /v: ours 2, theirs 3, base 1");
    assert_eq!(repo.status(), "UU data.json");
}
