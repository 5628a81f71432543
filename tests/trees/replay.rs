//! `trueup replay`, on histories that real git made.

use serde_json::{Value, json};

use super::scripts;
use super::solve::diverge;
use crate::sandbox::{Sandbox, assert_contains};

const KEYS: [&str; 3] = ["a: 1\n", "a: 1\nb: 2\n", "a: 1\nc: 3\n"];

/// One merge with every outcome, as a person resolved it.
fn history(options: &str) -> Sandbox {
    let repo = Sandbox::init("repo", options);
    let entries = "- One\n- Two\n";
    diverge(
        &repo,
        &[
            ("deep/er/bytes.yml", KEYS),
            ("data.yml", KEYS),
            ("other.yml", KEYS),
            ("code.py", KEYS),
            ("stuck.json", ["[1]\n", "[2]\n", "[3]\n"]),
            ("clean.yml", ["a: 1\n\nb: 1\n", "a: 2\n\nb: 1\n", "a: 1\n\nb: 2\n"]),
            (
                "CHANGELOG.md",
                [
                    &format!("## Unreleased\n\n{entries}"),
                    &format!("## 1.0\n\n{entries}"),
                    &format!("## Unreleased\n\n{entries}- Three\n"),
                ],
            ),
        ],
    );
    repo.fails(1, "git merge topic");
    repo.commit(&[
        ("deep/er/bytes.yml", "a: 1\nb: 2\nc: 3\n"),
        ("data.yml", "c: 3\nb: 2\na: 1\n"),
        ("other.yml", "a: 1\nb: 2\n"),
        ("code.py", ""),
        ("stuck.json", "[2]\n"),
    ]);
    repo
}

fn report(repo: &Sandbox, command: &str) -> Value {
    serde_json::from_str(&repo.sh(&format!("{command} --format json"))).unwrap()
}

#[test]
fn the_report_counts_by_kind_and_lists_what_differs() {
    let repo = history("");
    let commit = repo.sh("git rev-parse --short=12 HEAD");
    let expected = format!(
        "\
Git stops on 1 of 1 merge. With trueup, 0 of those (0%) would have needed no person.

kind   conflicts  resolved  same bytes  same data  different
json           1         0           0          0          0
yaml           3         3           1          1          1
total          4         3           1          1          1

left for a person  files  merges  alone
*.py                   1       1      0
json                   1       1      0

Resolved to other data than was committed: 1
  {commit}  other.yml

Merged cleanly by git, but changed or stopped by trueup: 1
  {commit}  CHANGELOG.md  differs from the commit"
    );
    assert_eq!(repo.sh("trueup replay"), expected);
    let diff =
        "--- committed/other.yml\n+++ trueup/other.yml\n@@ -1,2 +1,3 @@\n a: 1\n b: 2\n+c: 3\n";
    assert_contains(&repo.sh("trueup replay --diff"), diff);
}

#[test]
fn json_has_every_file_and_nothing_is_written() {
    let repo = history("--object-format=sha256");
    let fingerprint = "find . -type f -exec cksum {} + | sort";
    let before = repo.sh(fingerprint);
    let report = report(&repo, "trueup replay");
    assert_eq!(repo.sh(fingerprint), before);
    let files = report["files"].as_array().unwrap().iter();
    let files: Vec<Value> =
        files.map(|file| json!([file["path"], file["git"], file["result"]])).collect();
    let expected = json!([
        ["CHANGELOG.md", "clean", "different"],
        ["data.yml", "conflict", "same_data"],
        ["deep/er/bytes.yml", "conflict", "same_bytes"],
        ["other.yml", "conflict", "different"],
        ["stuck.json", "conflict", "conflict"],
    ]);
    assert_eq!(json!(files), expected);
    assert_eq!(report["kinds"]["changelog"]["overruled"], 1);
}

#[test]
fn a_range_limits_the_merges() {
    let repo = history("");
    assert_eq!(repo.sh("trueup replay HEAD~"), "In 0 merges, git had no conflict.");
    assert_eq!(report(&repo, "trueup replay topic..main")["merges"], 1);
    assert_contains(&repo.fails(2, "trueup replay nowhere"), "cannot list the merges in `nowhere`");
}

#[test]
fn todays_attributes_choose_the_drivers() {
    let repo = history("");
    repo.write(".gitattributes", "code.py merge=trueup-yaml\n");
    let report = report(&repo, "trueup replay");
    assert_eq!(report["kinds"]["yaml"]["conflicts"], 4);
    assert_eq!(report["conflicts_without_driver"], 0);
}

#[test]
fn clones_that_lack_objects_say_what_they_skip_and_fetch_nothing() {
    let repo = history("");
    repo.sh("git config uploadpack.allowFilter true");
    let replay_in_clone = |options: &str| {
        repo.sh(&format!(
            "rm -rf ../clone; git clone -q --bare {options} \"file://$PWD\" ../clone"
        ));
        let objects = repo.sh("find ../clone/objects | sort");
        let report = report(&repo, "trueup -C ../clone replay");
        assert_eq!(repo.sh("find ../clone/objects | sort"), objects);
        json!([report["total"]["resolved"], report["skipped_merges"]])
    };
    assert_eq!(replay_in_clone(""), json!([3, 0]));
    assert_eq!(replay_in_clone("--depth 2"), json!([0, 1]));
    assert_eq!(replay_in_clone("--filter=blob:none"), json!([0, 1]));
}

#[test]
fn a_file_is_followed_through_renames() {
    let repo = Sandbox::new();
    let versions =
        |name: &str| KEYS.map(|keys| format!("{}{keys}", format!("# {name}\n").repeat(9)));
    let paths = ["one.yml", "old/two.yml", "both.yml"];
    let texts = paths.map(versions);
    let files = paths.iter().zip(&texts).map(|(path, all)| (*path, all.each_ref().map(|t| &**t)));
    diverge(&repo, &Vec::from_iter(files));
    repo.sh("git mv one.yml first.yml; git mv both.yml same.yml; git commit -qm ours");
    repo.sh("git switch -q topic; git mv old new; git mv both.yml same.yml; git commit -qm theirs");
    repo.fails(1, "git switch -q main; git merge topic");
    repo.sh("trueup solve; git commit -qm merge");
    let found = report(&repo, "trueup replay");
    let files = found["files"].as_array().unwrap().iter().map(|file| &file["path"]);
    assert_eq!(json!(Vec::from_iter(files)), json!(["first.yml", "new/two.yml", "same.yml"]));
    assert_eq!(found["total"]["same_bytes"], 3);

    repo.sh("git config uploadpack.allowFilter true");
    repo.sh("git clone -q --bare --filter=blob:none \"file://$PWD\" ../clone");
    let objects = repo.sh("find ../clone/objects | sort");
    repo.sh("trueup -C ../clone replay");
    assert_eq!(repo.sh("find ../clone/objects | sort"), objects);
}

#[test]
fn a_criss_cross_merge_is_replayed_on_its_merged_bases() {
    let repo = Sandbox::new();
    diverge(&repo, &[("agreed.yml", [KEYS[0]; 3]), ("crossed.yml", KEYS)]);
    repo.sh(
        "git tag one; git merge -q -s ours topic; git switch -q topic; git merge -q -s ours one",
    );
    repo.commit(&[("agreed.yml", KEYS[2])]);
    repo.sh("git switch -q main");
    repo.commit(&[("agreed.yml", KEYS[1])]);
    repo.sh("git merge -q -s ours topic");
    let report = report(&repo, "trueup replay 'HEAD^!'");
    assert_eq!(json!([report["total"]["resolved"], report["skipped_merges"]]), json!([2, 0]));
}

scripts! {
    the_headline_counts_whole_merges_on_every_branch: r#"
        write a.yml 'a: 1\n'; write code.py a; save
        fork 'echo "m: 1" >>a.yml' 'echo "s: 1" >>a.yml'; stops git merge side; trueup solve --continue
        fork 'echo "n: 1" >>a.yml; write code.py m' 'echo "t: 1" >>a.yml; write code.py s'
        git switch -q side; git merge -q -s ours main; git switch -q main; write code.py x; git stash -q
        says 0 '1 of 1 merge. With trueup, 1 of those (100%)' trueup replay
        says 0 '2 of 2 merges. With trueup, 1 of those (50%)' trueup replay --all; has ~/said '*.py'"#;

    tools_run_only_when_asked: r#"
        with_index; adopt; fork 'add_doc m' 'add_doc s'; git merge -q --no-edit side; rm ~/runs
        says 0 '0 of those' trueup replay; [ ! -e ~/runs ]
        says 0 '1 of those' trueup replay --run-tools"#;
}
