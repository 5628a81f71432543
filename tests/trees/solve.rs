//! `trueup solve`, on conflicts that real git made.

use super::scripts;
use crate::sandbox::{Sandbox, assert_contains};

const BASE: &str = "{\n  \"a\": 1\n}\n";
const OURS: &str = "{\n  \"a\": 1,\n  \"b\": 2\n}\n";
const THEIRS: &str = "{\n  \"a\": 1,\n  \"c\": 3\n}\n";
const MERGED: &str = "{\n  \"a\": 1,\n  \"b\": 2,\n  \"c\": 3\n}\n";

/// Commits a base, theirs on `topic` and ours on `main`.
pub fn diverge(repo: &Sandbox, files: &[(&str, [&str; 3])]) {
    let version = |side: usize| Vec::from_iter(files.iter().map(|(path, all)| (*path, all[side])));
    repo.commit(&version(0));
    repo.sh("git switch -qC topic");
    repo.commit(&version(2));
    repo.sh("git switch -q main");
    repo.commit(&version(1));
}

fn in_conflict(set_up: &str, files: &[(&str, [&str; 3])]) -> Sandbox {
    let repo = Sandbox::new();
    repo.sh(set_up);
    diverge(&repo, files);
    repo.fails(1, "git merge topic");
    repo
}

/// Two conflicts for git, of which a driver can solve the first.
fn two_conflicts() -> [String; 3] {
    [("", 0), ("b: 2\n", 1), ("c: 3\n", 2)]
        .map(|(added, last)| format!("a: 1\n{added}m: 1\nn: 1\no: 1\np: 1\nq: 1\nz: {last}\n"))
}

#[test]
fn what_merges_is_staged_and_the_merge_can_be_committed() {
    let repo = in_conflict("", &[("a b\n*.json", [BASE, OURS, THEIRS])]);
    assert_eq!(repo.sh("trueup solve"), "solved a b\\n*.json (json)");
    assert_eq!(repo.read("a b\n*.json"), MERGED);
    repo.sh("git diff --quiet && git commit -q --no-edit");
    assert_contains(&repo.fails(0, "trueup solve"), "nothing is in conflict");
}

#[test]
fn any_style_labels_or_conversion_of_gits_markers_is_recognised() {
    let crlf = MERGED.replace('\n', "\r\n");
    // Our additions come first, and in a rebase those are the other branch's.
    let rebased = THEIRS.replace("3\n", "3,\n  \"b\": 2\n");
    for (set_up, redraw, expected) in [
        ("git config merge.conflictStyle diff3", "", MERGED),
        ("git config merge.conflictStyle zdiff3", "", MERGED),
        ("", "git checkout -q --conflict=diff3 a.json", MERGED),
        ("echo '* conflict-marker-size=12' >.gitattributes", "", MERGED),
        ("git config core.autocrlf true", "", &crlf),
        ("echo '*.json eol=crlf' >.gitattributes", "", &crlf),
        ("", "git merge --abort; git rebase topic --quiet || true", &rebased),
    ] {
        let repo = in_conflict(set_up, &[("a.json", [BASE, OURS, THEIRS])]);
        repo.sh(redraw);
        repo.sh("trueup solve && git diff --quiet");
        assert_eq!(repo.read("a.json"), expected, "{set_up}{redraw}");
    }
}

#[test]
fn a_resolution_that_has_begun_is_never_overwritten() {
    let versions = two_conflicts();
    for edit in [
        "sed -i.bak 's/^n: 1/n: 5/' a.yml",
        "sed -i.bak 's/^c: 3/c: 4/' a.yml",
        "sed -i.bak '2d;4,6d' a.yml",
        "sed -i.bak '2,4d;6d' a.yml",
        "sed -i.bak '$d' a.yml",
        "git checkout -q --ours a.yml",
        ": >a.yml",
    ] {
        let repo = in_conflict("", &[("a.yml", versions.each_ref().map(String::as_str))]);
        repo.sh(edit);
        let before = repo.stamp("a.yml");
        assert_contains(&repo.fails(1, "trueup solve"), "a resolution may have begun");
        assert_eq!(repo.stamp("a.yml"), before, "{edit}");
        assert_contains(&repo.status(), "UU a.yml");
    }
}

#[test]
fn what_remains_is_marked_and_explained_however_often_it_runs() {
    let repo = in_conflict("", &[("a.yml", two_conflicts().each_ref().map(String::as_str))]);
    for _ in 0..2 {
        assert_contains(
            &repo.fails(1, "trueup solve"),
            "conflict a.yml (yaml)\n  /z: ours 1, theirs 2, base 0",
        );
        let marked = repo.read("a.yml");
        assert!(marked.starts_with("a: 1\nb: 2\nc: 3\n"), "{marked}");
        assert!(marked.ends_with("<<<<<<< HEAD\nz: 1\n=======\nz: 2\n>>>>>>> topic\n"), "{marked}");
        assert_eq!(repo.status(), "UU a.yml");
    }
}

#[test]
fn the_attribute_chooses_the_driver_and_other_files_are_left() {
    let versions = [BASE, OURS, THEIRS];
    let repo = in_conflict(
        "echo '.eslintrc merge=trueup-json' >.gitattributes",
        &[(".eslintrc", versions), ("code.js", versions)],
    );
    let output = repo.fails(1, "trueup solve");
    assert_eq!(
        output,
        "solved .eslintrc (json)\nskipped code.js\n  no driver serves this kind of file\n"
    );
    assert_eq!(repo.status(), "M  .eslintrc\nUU code.js");
}

#[test]
fn paths_are_relative_to_the_current_folder() {
    let versions = [BASE, OURS, THEIRS];
    let repo = in_conflict(
        "",
        &[("web/a.json", versions), ("web2/a.json", versions), ("a.json", versions)],
    );
    assert_eq!(repo.sh("trueup solve web"), "solved web/a.json (json)");
    assert_eq!(repo.sh("cd web2 && trueup solve a.json"), "solved web2/a.json (json)");
    assert_contains(&repo.fails(2, "trueup solve b.json"), "b.json is not tracked");
    assert_contains(&repo.status(), "UU a.json");
}

#[test]
fn additions_modes_and_deletions_are_respected() {
    let repo = Sandbox::new();
    diverge(&repo, &[("mode.json", [BASE, OURS, THEIRS]), ("gone.json", [BASE, OURS, THEIRS])]);
    repo.sh("git switch -q topic && chmod +x mode.json && rm gone.json");
    repo.commit(&[("new.json", "{\"theirs\": true}\n")]);
    repo.sh("git switch -q main");
    repo.commit(&[("new.json", "{\"ours\": true}\n")]);
    repo.fails(1, "git merge -X no-renames topic");
    assert_contains(&repo.fails(1, "trueup solve"), "skipped gone.json\n  one side deleted");
    assert_eq!(repo.status(), "UD gone.json\nM  mode.json\nM  new.json");
    assert!(repo.sh("git ls-files -s mode.json").starts_with("100755"));
    assert_eq!(repo.read("new.json"), "{\"ours\": true, \"theirs\": true}\n");
}

#[test]
fn declared_rules_apply() {
    let rules = "printf 'merge:\\n- paths: [n.json]\\n  rules: {/n: counter}\\n' >.trueup.yml";
    let repo = in_conflict(rules, &[("n.json", ["{\"n\": 1}\n", "{\"n\": 2}\n", "{\"n\": 3}\n"])]);
    repo.sh("trueup solve");
    assert_eq!(repo.read("n.json"), "{\"n\": 4}\n");
}

#[test]
fn a_locked_index_changes_nothing() {
    let repo = in_conflict("", &[("a.json", [BASE, OURS, THEIRS])]);
    let before = repo.stamp("a.json");
    assert_contains(&repo.fails(2, "touch .git/index.lock; trueup solve"), "index.lock");
    assert_eq!(repo.stamp("a.json"), before);
    repo.sh("rm .git/index.lock; trueup solve");
}

scripts! {
    a_rebase_goes_on_until_it_ends_with_true_commits: r#"
        with_index; echo inventory: >>.trueup.yml; write a.yml 'a: 1\n'; git add -A; trueup trust
        grow() { add_doc $1; write tests/test_$1.sh ''; echo "$1: 1" >>a.yml; git add -A; trueup write; }
        grow a1; save; fork 'grow m' 'grow s1; save one; grow s2'
        stops git rebase main side; GIT_EDITOR=false trueup solve --continue
        equal "$(git log --format=%s main..side | xargs)" 'theirs one'
        trueup check --rev side~; equal "$(cut -d: -f1 a.yml | xargs)" 'a a1 m s1 s2'; status_is ''"#;

    picks_go_on_until_a_person_is_needed: r#"
        write a.yml 'a: 1\n'; write code a; save
        fork 'echo "m: 1" >>a.yml; write code m' 'echo "s: 1" >>a.yml; save; write code s; save; write last ""'
        stops git cherry-pick ..side; says 1 'skipped code' trueup solve --continue
        write code both; git add code; trueup solve --continue; git cat-file -e HEAD:last
        says 0 'nothing to continue' trueup solve --continue"#;

    a_rewording_that_was_asked_for_still_gets_its_editor: r#"
        write a.yml 'a: 1\n'; save; fork 'echo "m: 1" >>a.yml' 'echo "s: 1" >>a.yml; save; write b ""'
        GIT_SEQUENCE_EDITOR='sed -i.bak 2s/^pick/reword/' stops git rebase -i main side
        GIT_EDITOR='sed -i.bak s/^theirs/reworded/' trueup solve --continue
        equal "$(git log -1 --format=%s)" reworded"#;

    a_generated_file_that_git_cannot_mark_is_written_anew: r#"
        with_index; write make.sh 'ls docs; printf "\\0"\n'; git add -A; trueup trust; trueup write; save
        fork 'add_doc m; git add -A; trueup write' 'add_doc s; git add -A; trueup write'
        stops git merge side; echo mine >>INDEX; says 1 'may have begun' trueup solve; has INDEX mine
        git checkout -q --ours INDEX; trueup solve; trueup check"#;
}
