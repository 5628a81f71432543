//! `git commit`: the gates, staging, and the temporary indexes of `-a`, `-p` and paths.

use crate::lifecycle::{WiredClone, scenarios};
use crate::sandbox::{Sandbox, assert_contains};

scenarios! {
    staged_changes, 1: "add_test new; says 'updated tests/test-inventory.json' git commit -m new
        git diff-files --quiet; equal $(git reflog main | wc -l) 2";
    unstaged_changes_do_not_count, 1: "
        echo 'import app.base' >>tests/unit/test_main1.py; touch tests/unit/test_untracked.py
        git add -N tests/unit/test_untracked.py; commit_test new; grep -q ': 3}' $COUNT; git reset -q --hard";
    a_deletion, 1: "git rm -q tests/unit/test_base.py; git commit -m fewer";
    all, 1: "rm tests/unit/test_base.py; git commit -am fewer";
    all_aborted, 0: "
        rm tests/unit/test_base.py; stops git commit -a; status_is ' D tests/unit/test_base.py'; git restore .";
    all_with_an_edited_derived_file, 1: "echo mine >>$COUNT; echo more >>notes; git commit -am notes";
    an_aborted_commit_does_not_cost_an_edit, 1: "
        echo mine >>$COUNT; stops git commit -a; add_file new; git commit -nm new
        grep -q mine $COUNT; git restore .";
    paths, 1: "
        add_test one; add_test two; git commit -m one tests/unit/test_one.py src; grep -q ': 3}' $COUNT
        status_is 'A  tests/unit/test_two.py'; git reset -q --hard";
    paths_aborted, 0: "
        add_test one; stops git commit tests/unit; git diff --quiet HEAD -- $COUNT; git diff --quiet; git reset -q --hard";
    paths_after_write, 2: "
        add_test one; add_test two; trueup write; git commit -m one tests/unit/test_one.py
        git diff --quiet; git commit -m two";
    included_paths, 1: "add_test one; rm tests/unit/test_base.py; git commit -m both -i tests/unit/test_base.py";
    patch, 1: "rm tests/unit/test_base.py; echo y | git commit -p -m fewer";
    amend, 1: "add_test new; git commit --amend --no-edit";
    amend_without_verifying_keeps_the_notes, 1: "
        git config notes.rewriteRef refs/notes/commits; git notes add -m kept; before=$(git rev-parse HEAD)
        add_test new; git commit -n --amend --no-edit; equal $(git notes show) kept; same @{1} $before";
    without_verifying, 1: "add_test new; says replaced git commit -nm new";
    without_verifying_after_an_aborted_commit, 1: "
        add_test one; stops git commit; add_test two; git commit -nm two";
    the_first, 1: "git checkout -q --orphan fresh; add_test new; git commit -nm first";
    a_missing_derived_file_comes_back, 1: "git rm -q $COUNT; add_file new; git commit -m new; test -e $COUNT";
    one_that_only_falsified_a_file_is_empty, 1: "
        echo 7 >$COUNT; git add $COUNT; git commit -m wrong; git diff --quiet HEAD~";
    an_edited_derived_file_stays, 1: "
        echo mine >>$COUNT; add_test new; says 'has unstaged edits' git commit -m new
        grep -q mine $COUNT; git restore .";
    an_unstaged_mode_stays_unstaged, 1: "chmod +x $COUNT; commit_test new; status_is \" M $COUNT\"; git restore .";
    what_a_later_hook_stages_counts, 1: "
        printf '#!/usr/bin/env bash\\ntrueup-pre-commit; . ~/words.sh; add_test late' >.git/hooks/pre-commit
        commit_test new; grep -q ': 4}' $COUNT";
    paths_with_the_hook_run_twice, 1: "
        hook_first pre-commit trueup-pre-commit; add_test new; git commit -m new src tests/unit";
    under_a_manager_that_compares_diffs, 2: r#"
        hook_first pre-commit 'git diff >~/before; PRE_COMMIT=1 trueup-pre-commit; git diff | cmp - ~/before || exit'
        add_test new; git commit -m new src tests/unit; status_is ''
        rm tests/unit/test_base.py; git commit -am fewer"#;
}

#[test]
fn with_nothing_to_do_the_hooks_are_silent_and_run_no_git() {
    let clone = WiredClone::new();
    let before = clone.0.stamp("tests/test-inventory.json");
    assert_eq!(clone.sh("add_file new; GIT_TRACE=~/trace git commit -qm new 2>&1"), "");
    assert_eq!(clone.0.stamp("tests/test-inventory.json"), before);
    assert_eq!(clone.sh("grep 'built-in: git' ~/trace | grep -vc 'git commit' || true"), "0");
}

#[test]
fn without_a_configuration_the_hooks_do_nothing() {
    let repo = Sandbox::new();
    repo.stage(&[("tests/test_a.sh", "")]);
    assert_eq!(
        repo.sh("trueup-pre-commit 2>&1; git commit -qm a; trueup-settle post-commit 2>&1"),
        ""
    );
    assert_eq!(repo.sh("git ls-files; test ! -e .git/trueup"), "tests/test_a.sh");
}

#[test]
fn a_refused_commit_changes_nothing() {
    let refusals = [
        ("echo 'profiles:' >>.trueup.yml; echo '[' >a.agent.yaml", "a.agent.yaml"),
        ("echo 'exit 3' >>list.sh", "list.sh"),
        ("echo 'censsus:' >>.trueup.yml", "censsus"),
    ];
    for (change, reason) in refusals {
        let clone = WiredClone::new();
        let before =
            clone.sh(&format!("add_test new; {change}; git add -A; git status --porcelain"));
        assert_contains(&clone.0.fails(1, "git commit -m new"), reason);
        assert_eq!(clone.0.status(), before);
    }
}

#[test]
fn no_verify_skips_the_gates_and_still_makes_the_files_true() {
    WiredClone::new()
        .sh("echo 'profiles:' >>.trueup.yml; echo '[' >a.agent.yaml; add_test new; git add -A
        git commit -nm new; trueup check inventory census generators --rev HEAD; status_is ''");
}
