//! The allowlist follows the code by itself, and only downwards.

use super::*;
use crate::sandbox::assert_contains;

const MOVED: &str = "tests/unit/test_b.py";

#[test]
fn lines_inserted_above_a_site_change_nothing() {
    let repo = allowed();
    repo.commit(&[(TEST, &format!("'''Words.'''\n\n\n{}", tests("ABCDE", "F")))]);
    assert_eq!(committed_shard(&repo), rows_in(TEST, 5, 1));
}

#[test]
fn a_fix_in_one_function_pays_for_no_site_in_another() {
    assert_contains(
        &refused(&allowed(), &[(TEST, &tests("ABCD", "FG"))]),
        "its row allows 1, not 2",
    );
}

#[test]
fn a_fix_lowers_the_count_in_the_same_commit_and_keeps_the_layout() {
    let before = rows_in(TEST, 5, 1)
        .replace("count: 5", "count:   5  # was 9")
        .replace("  - ", "\n  # Old.\n  - ");
    let repo = installed(&[(TEST, &tests("ABCDE", "F")), (S1, &before)]);
    repo.commit(&[(TEST, &tests("ABC", "F"))]);
    let lowered = before.replace("  5  ", "  3  ");
    assert_eq!(committed_shard(&repo), lowered);
    repo.commit(&[(TEST, &tests("ABC", ""))]);
    assert_eq!(committed_shard(&repo), lowered.replace(&row(TEST, "two", 1), ""));
}

#[test]
fn a_deleted_file_takes_its_rows_along() {
    let repo = allowed();
    repo.sh("git rm -q tests/test_a.py && git commit -qm gone");
    assert_eq!(committed_shard(&repo), shard(&[]).replace("rows:", "rows: []"));
    assert_contains(&refused(&repo, &[(TEST, &tests("ABCDE", "F"))]), "no row allows it");
}

#[test]
fn rows_and_ownership_follow_a_rename_with_edits() {
    let owning = |file, count| format!("{}owns: ['{file}']\n", rows_in(file, count, 1));
    let repo = installed(&[(TEST, &tests("ABCDE", "F")), (S1, &owning(TEST, 5))]);
    repo.sh("git config diff.renames false && git mv tests/test_a.py tests/test_é.py");
    repo.sh("git commit -qm moved && rm tests/test_é.py");
    assert_eq!(repo.read(S1), owning("tests/test_é.py", 5));
    repo.commit(&[(MOVED, &tests("ABCD", "F"))]);
    assert_eq!(committed_shard(&repo), owning(MOVED, 4));
}

#[test]
fn a_copy_gets_no_rows() {
    let (repo, source) = (allowed(), tests("ABCDE", "F"));
    assert_contains(&refused(&repo, &[(MOVED, &source)]), "tests/unit/test_b.py:5: error");
    repo.sh("git mv tests/test_a.py tests/test_c.py");
    assert_eq!(refused(&repo, &[]).matches("no row allows it").count(), 6);
}

#[test]
fn an_unrelated_new_file_does_not_inherit_rows() {
    let repo = allowed();
    repo.sh("git rm -q tests/test_a.py");
    assert_contains(
        &refused(&repo, &[(MOVED, "def two():\n  os.environ.clear()\n")]),
        "no row allows it",
    );
}

#[test]
fn the_next_commit_mends_renames_made_without_the_hooks() {
    let repo = allowed();
    repo.sh("git mv tests/test_a.py tests/b.py && TRUEUP=0 git commit -qm one");
    repo.sh("git mv tests/b.py tests/c.py && TRUEUP=0 git commit -qm two");
    repo.sh("git mv tests/c.py tests/d.py && git commit -qm three");
    assert_eq!(committed_shard(&repo), rows_in("tests/d.py", 5, 1));
}

#[test]
fn a_syntax_error_or_a_renamed_function_costs_no_row() {
    let repo = allowed();
    let renamed = tests("ABC", "F").replace("def two", "def three");
    for (source, hint) in
        [("def one(:\n", "does not parse"), (&renamed, "S1.yaml:10: error[isolation]: stale row")]
    {
        assert_contains(&refused(&repo, &[(TEST, source)]), hint);
        repo.fails(1, "trueup write; trueup isolation baseline");
        repo.sh("git commit -qm anyway --no-verify");
        assert_eq!(repo.read(S1), rows_in(TEST, 5, 1));
    }
}

#[test]
fn nothing_shrinks_while_a_file_is_in_conflict() {
    let repo = allowed();
    repo.sh("git switch -qc side");
    repo.commit(&[(TEST, &tests("ABCDE", "F").replace("['A']", "['Z']"))]);
    repo.sh("git switch -q main");
    repo.stage(&[(TEST, &tests("BCDE", "F"))]);
    repo.sh("TRUEUP=0 git commit -qm fix");
    repo.fails(1, "git merge side");
    assert_contains(&repo.fails(1, "trueup write; trueup check"), "still in conflict");
    assert_eq!(repo.read(S1), rows_in(TEST, 5, 1));
}

#[test]
fn renames_are_followed_in_every_kind_of_repository() {
    for (options, setup) in [
        ("--object-format=sha256", "true"),
        ("", "git config core.splitIndex true && git update-index --split-index"),
        ("", "git config core.autocrlf true && rm -r tests && git checkout -q ."),
        ("", "git sparse-checkout set --sparse-index tests/unit"),
        ("", "git worktree add -q ../other && cd ../other"),
    ] {
        let repo = Sandbox::init("repo", options);
        repo.commit(&[
            (".trueup.yml", "isolation:"),
            (TEST, &tests("AB", "C")),
            (S1, &rows_in(TEST, 2, 1)),
        ]);
        repo.sh(&format!(
            "trueup install && {setup}\ngit mv {TEST} 'tests/a [1].py' && git commit -qm moved"
        ));
        let branch = if setup.contains("worktree") { "other" } else { "main" };
        assert_eq!(
            repo.sh(&format!("git show {branch}:{S1}")) + "\n",
            rows_in("\"tests/a [1].py\"", 2, 1),
            "{setup}"
        );
    }
}
