//! The steps of `action.yml`, against a bare repository and a stand-in for `gh`.

use super::Team;
use super::runner::run_action;
use crate::sandbox::assert_contains;

/// What GitHub checks out for a pull request: its own plain merge into main.
fn check_out_merge(team: &Team, branch: &str) {
    team.sh(&format!(
        "cd ~/ci; git fetch -q; git checkout -q --detach origin/main; git merge -q --no-ff origin/{branch}"
    ));
}

#[test]
fn a_push_syncs_the_repositorys_own_pull_requests_on_every_page() {
    let team = Team::new();
    team.sh(r"for name in forked a orphaned renovate/x b; do push $name 'add_test ${name#*/}'; done
        push clash 'echo Mine >README'; push main 'add_test m; echo Main >README'
        printf '%s\n' 'forked 2' 'a 1' 'orphaned deleted' 'renovate/x 1' 'clash 1' 'closed 1' 'b 1' >~/pulls");
    let job = run_action(&team, "push", &[("inputs.token", "team-token")]);

    assert!(job.passed, "{}", job.summary);
    assert_eq!(
        team.sh("for name in a b forked orphaned renovate/x; do counted $name; done | xargs"),
        "3 3 2 2 2"
    );
    assert_eq!(team.on_server("log -1 --format=%an a"), "github-actions[bot]");
    assert_contains(&job.summary, "clash: needs a person\n  conflict in README");
    assert!(
        matches!(&job.commands[..], [only] if only.starts_with("::warning")),
        "{:?}",
        job.commands
    );
    assert_eq!(team.sh("grep /pulls ~/gh-calls | cut -d' ' -f1 | uniq"), "team-token");
}

#[test]
fn an_outage_fails_the_job_and_pushes_nothing() {
    let team = Team::new();
    team.sh("push a 'add_test a'; push main 'add_test m'; echo 'a 1' >~/pulls; touch ~/gh-fails");
    let job = run_action(&team, "push", &[]);
    assert!(!job.passed);
    assert_contains(&job.summary, "HTTP 502");
    assert_eq!(team.sh("counted a"), "2");
}

#[test]
fn a_stale_squash_is_mended_or_where_main_is_protected_proposed_once() {
    let team = Team::new();
    team.sh("for name in a b c d; do push $name 'add_test $name'; done; squash a; squash b");
    assert!(run_action(&team, "push", &[]).passed);
    assert_eq!(team.sh("counted main"), "3");

    team.sh("on_receiving 'test $1 != refs/heads/main'");
    for (test, count) in [("c", "4"), ("d", "5")] {
        team.sh(&format!(
            "git checkout -q main; git pull -q origin main; add_test {test}; git add -A; git commit -qm stale
            server fetch -q ~/repo main:main"
        ));
        assert!(run_action(&team, "push", &[("inputs.jobs", "mend")]).passed);
        assert_eq!(team.sh("counted $(cut -d' ' -f1 ~/pulls)"), count);
        assert_eq!(team.sh("wc -l <~/pulls"), "1");
    }
}

#[test]
fn only_the_result_of_a_pull_request_must_be_true() {
    let team = Team::new();
    team.sh("push_as_is bot 'add_test b'");
    check_out_merge(&team, "bot");
    let job = run_action(&team, "pull_request", &[]);
    assert!(!job.passed);
    assert_contains(&job.commands[0], "::error file=tests/test-inventory.json");
    assert_contains(&job.summary, "+{\"schema_version\": 1, \"test_file_count\": 2}");

    team.sh("push bot :");
    check_out_merge(&team, "bot");
    for event in ["pull_request", "merge_group"] {
        assert!(run_action(&team, event, &[]).passed);
    }
    assert!(!run_action(&team, "pull_request_target", &[]).passed);
    assert!(!run_action(&team, "pull_request", &[("inputs.jobs", "sync")]).passed);
}

#[test]
fn a_branchs_tool_runs_only_where_there_is_no_credential() {
    let team = Team::starting_with(
        "echo 'echo one' >gen.sh
        echo 'generators: [{output: OUT, run: [sh, gen.sh], tools: [gen.sh]}]' >>.trueup.yml",
    );
    team.sh(r#"push_as_is tool "echo 'env >$HOME/seen' >>gen.sh""#);
    check_out_merge(&team, "tool");
    team.sh("git -C ~/ci config http.https://example.com/.extraheader 'AUTHORIZATION: basic x'");
    let job = run_action(&team, "pull_request", &[]);
    assert!(!job.passed && !team.0.home().join("seen").exists());
    assert_contains(&job.summary, "persist-credentials: false");

    team.sh("git -C ~/ci config --remove-section http.https://example.com/");
    assert!(run_action(&team, "pull_request", &[]).passed);
    assert!(!team.0.read("../seen").contains("token"));
}

#[test]
fn names_and_paths_stay_text() {
    let team = Team::new();
    let (branch, path) = ("-$(touch${IFS}ran);</pre><b>", "a\n::error::b ##[error]c <pre>");
    team.0.write("../branch", branch);
    team.0.write("../path", path);
    team.sh(r#"push odd 'echo 1 >"$(cat ~/path)"'; push main 'echo 2 >"$(cat ~/path)"'
        server update-ref "refs/heads/$(cat ~/branch)" odd; echo "$(cat ~/branch) 1" >~/pulls"#);
    let job = run_action(&team, "push", &[("inputs.jobs", "sync")]);
    assert!(
        matches!(&job.commands[..], [only] if only.starts_with("::warning")),
        "{:?}",
        job.commands
    );
    assert_contains(&job.summary, "-$(touch${IFS}ran);&lt;/pre&gt;&lt;b&gt;: needs a person");
    assert_eq!(job.summary.matches("</pre>").count(), 1);
    assert_eq!(team.sh("git -C ~/ci status --porcelain"), "");
}

#[test]
fn it_builds_once_and_not_at_all_where_there_is_a_release() {
    let team = Team::new();
    for _ in 0..2 {
        assert!(run_action(&team, "merge_group", &[]).passed);
    }
    team.sh("rm -r ~/trueup-linux-*; touch ~/released");
    assert!(run_action(&team, "merge_group", &[]).passed);
    let builds = team.sh("cat ~/builds");
    assert_eq!(builds.lines().count(), 1);
    assert_contains(
        &builds,
        concat!("--install ", env!("CARGO_PKG_RUST_VERSION"), " cargo install"),
    );
}
