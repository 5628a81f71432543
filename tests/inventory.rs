//! The inventory's own protocol.

use crate::sandbox::{Sandbox, assert_contains};

const OUTPUT: &str = "tests/test-inventory.json";

fn with_tests(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.commit(&[(".trueup.yml", config), ("tests/test_a.sh", "a"), ("tests/test_b.sh", "b")]);
    repo
}

#[test]
fn write_reports_what_it_did_and_stages_nothing() {
    let repo = with_tests("inventory:\n");
    assert_eq!(
        repo.sh("trueup inventory write"),
        "gen-test-inventory: wrote tests/test-inventory.json (test_file_count=2)"
    );
    assert_eq!(repo.read(OUTPUT), "{\"schema_version\": 1, \"test_file_count\": 2}\n");
    assert_eq!(repo.status(), "?? tests/test-inventory.json");

    let stamp = repo.stamp(OUTPUT);
    assert_eq!(
        repo.sh("trueup inventory write"),
        "gen-test-inventory: no change (test_file_count=2)"
    );
    assert_eq!(repo.stamp(OUTPUT), stamp);
}

#[test]
fn without_a_consumer_nothing_is_created() {
    for config in ["", "profiles:\n", "inventory: {marker: tests/reader.sh}\n"] {
        let repo = with_tests(config);
        repo.write("tests/reader.sh", "untracked");
        assert_eq!(repo.sh("trueup inventory write"), "gen-test-inventory: no consumer — skipped");
        assert_eq!(repo.sh("trueup write; git status -s"), "?? tests/reader.sh");
    }
}

#[test]
fn a_tracked_marker_turns_it_on() {
    let repo = with_tests("inventory: {marker: tests/test_a.sh}\n");
    assert_contains(&repo.sh("trueup inventory write"), "wrote");
}

#[test]
fn only_tracked_matches_count() {
    let repo = with_tests("inventory: {exclude: [\"**/*_slow.sh\"]}\n");
    repo.stage(&[
        ("tests/test_slow.sh", ""),
        ("tests/test_dir/nested.sh", ""),
        ("tests/helper.sh", ""),
    ]);
    repo.sh("touch tests/test_untracked.sh tests/test_intent.sh; git add -N tests/test_intent.sh; rm tests/test_a.sh");
    assert_eq!(repo.sh("cd tests; trueup inventory count"), "2");
}

#[test]
fn any_bytes_may_occur_in_a_name() {
    let repo = with_tests("inventory:\n");
    repo.sh(r#"
        for name in $'new\nline' $'\xff\xfe' 'with space' '[*]' 'ünï' '"quoted"'; do
            printf '100644 %s\ttests/test_%s.sh\0' "$(git rev-parse :tests/test_a.sh)" "$name"
        done | git update-index -z --index-info"#);
    assert_eq!(repo.sh("trueup inventory count"), "8");
}

#[test]
fn a_path_in_conflict_counts_once() {
    let repo = with_tests("inventory:\n");
    repo.sh("git switch -qc side; echo side >tests/test_a.sh; git commit -qam side");
    repo.fails(
        1,
        "git switch -q main; echo main >tests/test_a.sh; git commit -qam main; git merge side",
    );
    assert_eq!(repo.sh("trueup inventory count"), "2");
}

#[test]
fn an_unreadable_index_is_a_failure_and_never_zero() {
    for damage in [
        "echo junk >.git/index",
        ": >.git/index",
        "LC_ALL=C sed s,tests/test_a,tests/xest_a, .git/index >edited; mv edited .git/index",
        "head -c 100 .git/index >cut; mv cut .git/index",
    ] {
        let repo = with_tests("inventory:\n");
        repo.write(OUTPUT, "old");
        repo.sh(damage);
        let run = repo.run("trueup inventory write");
        assert_eq!((run.code, &run.stderr), (1, &run.stdout));
        assert!(
            run.stdout.starts_with("gen-test-inventory: FAILED cannot read the index"),
            "{run:?}"
        );
        assert_eq!(repo.read(OUTPUT), "old");
        assert_contains(&repo.fails(2, "trueup inventory count"), "git reset");
    }
}

#[test]
fn the_caches_in_an_index_change_nothing() {
    let repo = with_tests("inventory:\n  include: ['**/test*.sh']\n");
    for (change, count) in [
        ("git update-index --untracked-cache; git status", "2"),
        ("mkdir TREE; echo >TREE/test_c.sh; git add TREE; git commit -qm folder", "3"),
        ("rm .git/index; git add -A", "3"),
        ("echo >tests/test_TREE.sh; git -c index.threads=2 add -A; git commit -qm file", "4"),
        ("git rm -qr TREE; git -c index.skipHash=true commit -qm gone", "3"),
        ("git update-index --split-index; echo >test_d.sh; git add -A", "4"),
    ] {
        repo.sh(change);
        assert_eq!(repo.sh("trueup inventory count"), count, "{change}");
    }
}

#[test]
fn the_file_keeps_its_mode_and_a_new_one_gets_the_usual() {
    let repo = with_tests("inventory:\n");
    let mode = |lines: &str| {
        repo.sh(&format!("{lines}; trueup inventory write >&2; ls -l {OUTPUT} | cut -c1-10"))
    };
    assert_eq!(mode("umask 027"), "-rw-r-----");
    assert_eq!(mode(&format!("chmod 775 {OUTPUT}; git rm -q tests/test_a.sh")), "-rwxrwxr-x");
}

#[test]
fn variables_that_point_at_another_repository_are_ignored() {
    let (repo, other) = (with_tests("inventory:\n"), Sandbox::new());
    let other = other.root.display();
    let variables = format!(
        "export GIT_DIR={other}/.git GIT_WORK_TREE={other} GIT_INDEX_FILE={other}/.git/index GIT_OBJECT_DIRECTORY={other}/.git/objects"
    );
    assert_eq!(repo.sh(&format!("{variables}; trueup write >&2; trueup inventory count")), "2");
    assert_eq!(repo.status(), "A  tests/test-inventory.json");
}
