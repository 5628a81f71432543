use serde_json::{Value, json};

use super::stale_repo;
use crate::sandbox::{Sandbox, assert_contains};

#[test]
fn it_shows_the_diff_and_changes_nothing() {
    let repo = stale_repo();
    let state = "git status -s; git count-objects";
    let before = repo.sh(state);
    let run = repo.run("trueup check");
    let expected = r#"tests/test-inventory.json is stale
--- a/tests/test-inventory.json
+++ b/tests/test-inventory.json
@@ -1 +1 @@
-{"schema_version": 1, "test_file_count": 1}
+{"schema_version": 1, "test_file_count": 2}
"#;
    assert_eq!((run.code, run.stdout.as_str()), (1, expected));
    assert_contains(&run.stderr, "`trueup write`");
    assert_eq!(repo.sh(state), before);
    assert_eq!(repo.sh("trueup check --rev HEAD 2>&1"), "");
}

#[test]
fn a_range_names_each_stale_commit() {
    let repo = stale_repo();
    repo.sh("git tag start; git commit -qm stale; trueup write; git commit -qm true");
    repo.sh("git rm -q tests/test_a.sh; git commit -qm stale; git rm -q .trueup.yml; git commit -qm off");
    let run = repo.run("trueup check --range start..HEAD --format json");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let named: Vec<_> =
        report["stale"].as_array().unwrap().iter().map(|stale| &stale["commit"]).collect();
    assert_eq!(run.code, 1);
    assert_eq!(
        json!(named),
        json!([repo.sh("git rev-parse HEAD~3"), repo.sh("git rev-parse HEAD~")])
    );

    let in_bare_clone =
        repo.fails(1, "git clone -q --bare . ~/bare; trueup -C ~/bare check --range start..main");
    assert_contains(
        &in_bare_clone,
        &format!("stale in commit {}", repo.sh("git rev-parse --short=12 HEAD~3")),
    );
}

#[test]
fn an_unknown_revision_is_an_error_and_never_an_option() {
    let repo = stale_repo();
    assert_contains(&repo.fails(2, "trueup check --rev nowhere"), "`nowhere` names no commit");
    assert_contains(&repo.fails(2, "trueup check --range=--output=made"), "cannot list");
    repo.sh("test ! -e made");
}

#[test]
fn a_name_limits_the_check_and_must_be_configured() {
    let repo = stale_repo();
    assert_contains(&repo.fails(2, "trueup check census"), "no `census` section");
    repo.stage(&[(".trueup.yml", "inventory:\ncensus:\n")]);
    repo.sh("trueup write census; trueup check census");
    repo.fails(1, "trueup check inventory");
}

#[test]
fn a_path_stays_text_in_an_annotation_and_on_a_terminal() {
    let repo = Sandbox::new();
    repo.stage(&[(".trueup.yml", r#"inventory: {output: "a,b\n::stop-commands::100%\e[2J"}"#)]);
    let annotation = repo.run("trueup check --format github").stdout;
    assert!(
        annotation
            .starts_with(r"::error file=a%2Cb%0A%3A%3Astop-commands%3A%3A100%25\u{1b}[2J,title=")
    );
    assert_eq!(annotation.lines().count(), 1);
    assert_contains(
        &repo.fails(1, "trueup check"),
        r"a,b\n::stop-commands::100%\u{1b}[2J is stale",
    );
}

#[test]
fn colour_yields_to_no_color() {
    let repo = stale_repo();
    assert_contains(&repo.fails(1, "CLICOLOR_FORCE=1 trueup check"), "\x1b[32m+");
    assert!(!repo.fails(1, "CLICOLOR_FORCE=1 NO_COLOR=1 trueup check").contains('\x1b'));
}
