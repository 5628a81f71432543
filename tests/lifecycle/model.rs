//! Random histories, made once with trueup and once without any derived file. Every commit of the
//! first must be true, and otherwise equal to its twin in the second.

use std::collections::HashMap;

use fastrand::Rng;

use super::WiredClone;
use crate::sandbox::Sandbox;

const BRANCHES: [&str; 3] = ["main", "topic", "other"];
const DERIVED: &str = "tests/test-inventory.json .github/ci-consumer-census.json docs/tests.md";

/// Resolves each conflict until the operation ends. Every commit adds a file of its own, so that
/// git has no reason to find it empty in one history and not in the other.
const FINISH: &str = r#"
finish() {
    git "$@" && return
    for _ in 1 2 3 4 5 6 7 8 9; do
        git diff --name-only --diff-filter=U | while read -r path; do
            case $path in *.json | *.md) fail "a conflict in $path" ;; esac
            echo resolved >$path; git add $path
        done
        add_file resolved$(git rev-list --count HEAD)
        git $1 --continue && return
    done
    fail "cannot finish $*"
}
tick() { export GIT_AUTHOR_DATE="@$((1700000000 + $1)) +0000" GIT_COMMITTER_DATE="@$((1700000000 + $1)) +0000"; }
"#;

fn operation(random: &mut Rng, step: usize) -> String {
    let mut branches = BRANCHES;
    random.shuffle(&mut branches);
    let [here, there, _] = branches;
    let change = format!("add_file step{step}; {}", edit(random, step));
    // Two commits that only `there` has, and that touch nothing which `here` lacks.
    let fresh = format!(
        "git switch -q {there}; {change}; git commit -m a{step}; commit_test b{step}; git switch -q {here}"
    );
    let lines = match random.usize(..9) {
        0 => format!("{change}; git commit -m c{step}"),
        1 => format!("{change}; git commit -anm c{step}"),
        2 | 3 => format!("{change}; git commit -m c{step}; finish merge {there}"),
        4 => format!(
            "{change}; git commit -m c{step}; finish rebase -X theirs --reapply-cherry-picks --empty=keep {there}"
        ),
        5 => format!("{fresh}; git switch -q {there}; finish rebase --onto {here} HEAD~2"),
        6 => format!("{fresh}; finish cherry-pick {there}~ {there}"),
        7 => format!("{fresh}; finish cherry-pick {there} {there}~"),
        _ => format!(
            "commit_test r{step}; {change}; git commit -m c{step}; finish revert --no-edit HEAD~ HEAD"
        ),
    };
    format!("tick {step}; git switch -q {here}; {lines}\n")
}

fn edit(random: &mut Rng, step: usize) -> String {
    match random.usize(..4) {
        0 => format!("add_test t{step}; set_title {step}"),
        1 => "git rm -q --ignore-unmatch $(git ls-files 'tests/unit/test_t[0-9]*' | head -1) none"
            .into(),
        _ => format!("add_test t{step}"),
    }
}

/// Each branch as a digest of its commits' messages, authors, parents and files, less derived ones.
fn shape(repo: &Sandbox) -> Vec<String> {
    let excluded: Vec<_> = DERIVED.split(' ').map(|path| format!(":!{path}")).collect();
    let mut shapes = HashMap::<String, String>::new();
    let log =
        repo.sh("git log --reverse --topo-order --format='%H %P:%an %at %s' main topic other");
    for (ids, about) in log.lines().filter_map(|line| line.split_once(':')) {
        let mut ids = ids.split_whitespace();
        let commit = ids.next().unwrap();
        let parents: Vec<_> = ids.map(|parent| &shapes[parent][..8]).collect();
        let digest = repo.sh(&format!(
            "{{ echo {parents:?}; git diff-tree -r $(git mktree </dev/null) {commit} -- {}; }} | git hash-object --stdin",
            excluded.join(" ")
        ));
        shapes.insert(commit.into(), format!("{digest} {about}"));
    }
    let commits =
        repo.sh("for branch in main topic other; do git rev-list --first-parent $branch; done");
    commits.lines().map(|commit| shapes[commit].clone()).collect()
}

fn agree(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let script: String = (1..=12).map(|step| operation(&mut random, step)).collect();

    let (wired, bare) = (WiredClone::new(), WiredClone::new());
    // With a driver that keeps one side, the derived files never get in git's way.
    bare.sh("trueup uninstall; for name in inventory census generated; do git config merge.trueup-$name.driver true; done");
    for clone in [&wired, &bare] {
        clone.sh(&format!("{FINISH}{script}"));
    }
    let (with, without) = (shape(&wired.0), shape(&bare.0));
    let oldest_difference = with.iter().zip(&without).rfind(|(a, b)| a != b);
    assert!(with == without, "seed {seed}, at {oldest_difference:?}:\n{script}");
    wired.sh(r#"
        for branch in main topic other; do trueup check --range $branch; done; status_is ''
        for commit in $(new_commits); do
            git show $commit:$COUNT | grep -q ": $(git ls-tree $commit tests/unit/ | grep -c .)}"
        done"#);
}

#[test]
fn random_histories_are_true_and_otherwise_unchanged() {
    (0..3).for_each(agree);
}

#[test]
#[ignore = "slow"]
fn many_more_random_histories() {
    (3..15).for_each(agree);
}
