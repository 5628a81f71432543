//! `doctor`: it sees each way to go dead, and the mend that it gives works.

use serde_json::Value;

use super::*;
use crate::sandbox::assert_contains;

#[test]
fn each_mend_revives_what_was_dead() {
    let mut breakages = vec![
        "trueup uninstall",
        "git config --unset merge.trueup-json.driver",
        "git config merge.trueup-inventory.driver '/gone/merge-driver-inventory %O %A %B'",
    ];
    if git_runs_configured_hooks(&Sandbox::new()) {
        breakages.extend([
            "git config --remove-section hook.trueup-post-merge",
            "git config hook.pre-commit.enabled false",
        ]);
    } else {
        breakages.extend([
            "chmod -x .git/hooks/post-merge",
            "rm .git/hooks/post-rewrite",
            "echo true >.git/hooks/pre-commit",
            "git config --global core.hooksPath /dev/null",
            "git config extensions.worktreeConfig true; git config --worktree core.hooksPath 'my hooks'",
        ]);
    }
    for breakage in breakages {
        let repo = project();
        repo.sh(&format!("trueup install; trueup doctor; {breakage}"));
        let report = repo.fails(1, "trueup doctor");
        assert!(report.starts_with("dead: "), "{report}");
        repo.sh(report.lines().find_map(|line| line.strip_prefix("  mend: ")).unwrap());
        assert!(!repo.sh("trueup doctor").contains("dead"), "{breakage}");
        assert!(commit_is_true(&repo), "{breakage}");
    }
}

#[test]
fn only_a_driver_that_an_attribute_names_has_to_be_live() {
    let repo = project();
    repo.sh("trueup install; git config --remove-section merge.trueup-toml");
    let report: Value = serde_json::from_str(&repo.sh("trueup doctor --format json")).unwrap();
    let toml = report["drivers"].as_array().unwrap().iter().find(|it| it["name"] == "trueup-toml");
    assert_eq!([&toml.unwrap()["live"], &toml.unwrap()["needed"]], [false, false]);
    assert_eq!(report["healthy"], true);
    let report = repo.sh("trueup doctor");
    assert_contains(&report, "trueup-json                1 file");
    assert!(!report.contains("toml") && !report.contains("event-log"), "{report}");

    repo.stage(&[(
        "web/.gitattributes",
        "\u{feff}*.toml\tmerge=trueup-toml\r\n*.yml merge=trueup-yml\r\n",
    )]);
    let report = repo.fails(1, "trueup doctor");
    assert_contains(&report, "mend: trueup install");
    assert_contains(&report, "did you mean trueup-yaml?");
}

#[test]
fn trouble_in_the_repository_is_named() {
    let repo = Sandbox::new();
    assert_contains(&repo.sh("trueup install; trueup doctor"), "no .trueup.yml is staged");
    let config = "census:\ngenerators:\n  - {output: out.txt, run: [echo]}\n";
    repo.stage(&[(".trueup.yml", config), ("tests/test_a.py", "def (")]);
    let report = repo.sh("trueup doctor");
    assert_contains(&report, "/out.txt lacks merge=trueup-generated");
    assert_contains(&report, "mend: trueup trust");
    assert_contains(&report, "tests/test_a.py does not parse");

    repo.stage(&[(".trueup.yml", "censsus:\n")]);
    assert_contains(&repo.fails(1, "trueup doctor"), "did you mean `census`?");
}

#[test]
fn a_hook_that_is_not_forwarded_is_named() {
    let repo = project();
    repo.sh("git config core.hooksPath ~/all-hooks; trueup install");
    write_script(&repo, "../all-hooks/reference-transaction", "echo ran >~/log");
    assert_contains(&repo.fails(1, "trueup doctor"), "reference-transaction does not run");
    repo.sh("trueup install; trueup doctor; git branch new");
    assert_eq!(take_log(&repo), "ran");
}

#[test]
fn a_kind_of_file_that_came_after_init_is_pointed_out_unless_it_is_kept_away() {
    let repo = project();
    repo.stage(&[("a.toml", "")]);
    assert_contains(&repo.sh("trueup install; trueup doctor"), "there are drivers for *.toml too");
    let report =
        repo.sh("trueup init >/dev/null; echo 'a.toml !merge' >>.gitattributes; trueup doctor");
    assert!(!report.contains("note:"), "{report}");
}

#[test]
fn many_problems_fit_on_a_screen() {
    let repo = Sandbox::new();
    repo.sh("echo census: >.trueup.yml; mkdir tests; trueup install
        for n in $(seq 100); do echo 'def (' >tests/test_$n.py; done; git add .");
    let report = repo.sh("trueup doctor");
    assert_contains(&report, "and 92 more");
    assert!(report.lines().count() < 24, "{report}");
}
