//! Shrinking the allowlist on parallel branches.

use trueup::merge::{Context, Driver};

use super::*;

const JOINS: [&str; 2] = ["git merge -q --no-edit main", "git rebase -q main"];

/// Commits one change on `main` and one on a branch, and joins them in each way.
fn joined(on_main: impl Fn(&Sandbox), on_branch: impl Fn(&Sandbox), expected: &str) {
    let repo = allowed();
    repo.sh("trueup isolation seal && git commit -qm seal && git branch side");
    on_main(&repo);
    repo.sh("git switch -q side");
    on_branch(&repo);
    for join in JOINS {
        repo.sh(&format!("git switch -qC joined side && {join}"));
        assert_eq!(committed_shard(&repo), expected, "{join}");
        repo.sh("trueup check --range main..HEAD");
    }
}

fn leaving(one: &'static str, two: &'static str) -> impl Fn(&Sandbox) {
    move |repo| repo.commit(&[(TEST, &tests(one, two))])
}

fn rename(repo: &Sandbox) {
    repo.sh("git mv tests/test_a.py tests/test_b.py && git commit -qm moved");
}

#[test]
fn two_fixes_of_one_row_add_up() {
    joined(leaving("BCDE", "F"), leaving("ABCD", "F"), &rows_in(TEST, 3, 1));
    joined(leaving("CDE", "F"), leaving("ABCD", "F"), &rows_in(TEST, 2, 1));
}

#[test]
fn a_raised_count_meets_a_fix() {
    let repo = allowed();
    repo.sh("git branch side");
    leaving("BCDE", "F")(&repo);
    repo.sh("git switch -q side");
    repo.commit(&[(TEST, &tests("ABCDEG", "F")), (S1, &rows_in(TEST, 6, 1))]);
    for join in JOINS {
        repo.sh(&format!("git switch -qC joined side && {join}"));
        assert_eq!(committed_shard(&repo), rows_in(TEST, 5, 1), "{join}");
    }
}

#[test]
fn the_same_fix_twice_counts_once() {
    let with_more = |repo: &Sandbox| repo.commit(&[(TEST, &tests("BCDE", "F")), ("other", "")]);
    joined(leaving("BCDE", "F"), with_more, &rows_in(TEST, 4, 1));
}

#[test]
fn every_commit_of_a_rebased_branch_is_exact() {
    let three_commits = |repo: &Sandbox| {
        leaving("ABCD", "F")(repo);
        repo.commit(&[("other", "")]);
        leaving("ABCD", "")(repo);
    };
    joined(leaving("BCDE", "F"), three_commits, &rows_in(TEST, 3, 0));
}

#[test]
fn different_rows_of_one_shard_shrink_cleanly() {
    joined(leaving("", "F"), leaving("ABCDE", ""), &shard(&[]).replace("rows:", "rows: []"));
}

#[test]
fn a_rename_meets_a_fix_and_a_new_reason() {
    let reworded = |file| rows_in(file, 4, 0).replace("Why one", "How one");
    let fix = |repo: &Sandbox| repo.commit(&[(TEST, &tests("ABCD", "")), (S1, &reworded(TEST))]);
    joined(rename, fix, &reworded("tests/test_b.py"));
    joined(fix, rename, &reworded("tests/test_b.py"));
}

#[test]
fn a_new_row_follows_a_rename_on_the_other_branch() {
    let rows = |file| rows_in(file, 4, 1) + &row(file, "three", 1);
    let swap = |repo: &Sandbox| {
        repo.commit(&[(TEST, &(tests("BCDE", "F") + &function("three", "G"))), (S1, &rows(TEST))]);
    };
    joined(rename, swap, &rows("tests/test_b.py"));
}

#[test]
fn whatever_two_sides_fix_merges_to_the_lower_counts() {
    let (driver, mut random) = (Driver::named("allowlist").unwrap(), fastrand::Rng::with_seed(3));
    for _ in 0..300 {
        let size = random.usize(1..6);
        let leads: Vec<_> = (0..size)
            .map(|at| [String::new(), format!("  # Note {at}.\n")][random.usize(..2)].clone())
            .collect();
        let [ours, theirs] =
            [(); 2].map(|()| (0..size).map(|_| random.usize(..4)).collect::<Vec<_>>());
        let text = |count: &dyn Fn(usize) -> usize| {
            let entry = |at: usize| match count(at) {
                0 => leads[at].clone(),
                count => leads[at].clone() + &row(TEST, &format!("f{at}"), count),
            };
            let text = shard(&(0..size).map(entry).collect::<Vec<_>>());
            if text.contains("file:") { text } else { text.replace("rows:", "rows: []") }
        };
        let [base, a, b] = [text(&|_| 3), text(&|at| ours[at]), text(&|at| theirs[at])];
        let merged = driver.merge(base.as_bytes(), a.as_bytes(), b.as_bytes(), &Context::default());
        let merged = merged.unwrap_or_else(|error| panic!("{a}{b}{}", error.reason)).merged;
        assert_eq!(String::from_utf8(merged).unwrap(), text(&|at| ours[at].min(theirs[at])));
    }
}
