//! `trueup sync` against a bare repository.

use serde_json::Value;

use super::Team;
use crate::sandbox::assert_contains;

/// Each of main and `count` adds a test, which the server merges to a wrong count.
fn with_a_wrong_count() -> Team {
    let team = Team::new();
    team.sh("push count 'add_test c'; push main 'add_test m; add_script m; echo Main >README'");
    team
}

fn statuses(json: &str) -> Vec<String> {
    let printed: Value =
        serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap();
    let status = |branch: &Value| branch["status"].as_str().unwrap().to_owned();
    printed["branches"].as_array().unwrap().iter().map(status).collect()
}

#[test]
fn only_the_branches_that_need_it_are_pushed() {
    let team = with_a_wrong_count();
    team.sh("push script 'add_script s'; push clash 'echo Mine >README'; push fine 'touch other'");
    let (all, before) = ("main clash count script fine", team.on_server("for-each-ref"));

    let tried = team.sync(1, &format!("--format json {all}"));
    assert_eq!(statuses(&tried), ["conflicts", "ready", "ready", "fine"]);
    assert_eq!(team.on_server("for-each-ref"), before);

    assert_contains(
        &team.sync(1, &format!("--push {all}")),
        "clash: needs a person\n  conflict in README",
    );
    assert_eq!(team.on_server("rev-parse clash fine"), team.sh("git rev-parse clash fine"));
    for branch in ["count", "script"] {
        let parents = team.on_server(&format!("rev-parse {branch}^1 {branch}^2"));
        assert_eq!(parents, team.sh(&format!("git rev-parse {branch} main")));
    }
    assert_eq!(team.sh("squash count; counted main"), "3");
    assert_eq!(team.sh("git -C ~/ci status --porcelain"), "");
}

#[test]
fn a_second_run_finds_nothing_to_do() {
    let team = with_a_wrong_count();
    assert_eq!(statuses(&team.sync(0, "--format json --push main count")), ["pushed"]);
    assert_eq!(statuses(&team.sync(0, "--format json --push main count")), ["fine"]);
}

#[test]
fn a_bots_stale_branch_gets_a_plain_commit_that_dependabot_may_drop() {
    let team = Team::new();
    team.sh("push_as_is dependabot/x 'add_test d'");
    team.sync(0, "--push main dependabot/x");
    assert_eq!(team.sh("counted dependabot/x"), "2");
    assert_eq!(team.on_server("rev-parse dependabot/x^@"), team.sh("git rev-parse dependabot/x"));
    assert_contains(&team.on_server("log -1 dependabot/x"), "[dependabot skip]");
}

#[test]
fn a_stale_base_is_mended_first_so_that_other_branches_need_nothing() {
    let team = with_a_wrong_count();
    team.sh("push fine 'touch other'; squash count");
    assert_eq!(statuses(&team.sync(0, "--format json --push main fine main")), ["pushed", "fine"]);
    assert_eq!(team.sh("counted main"), "3");
}

#[test]
fn a_branch_that_moves_in_any_way_meanwhile_is_left() {
    let later = "$(git commit-tree -p count -m later count^{tree})";
    for update in
        ["-d refs/heads/count", "refs/heads/count start", &format!("refs/heads/count {later}")]
    {
        let team = with_a_wrong_count();
        let race = format!("cd ~/server.git; git update-ref {update}; git for-each-ref >~/raced");
        team.0.write("../receive", format!("{race}; exec git-receive-pack \"$@\""));
        team.sh("git -C ~/ci config remote.origin.receivepack 'sh ~/receive'");
        assert_eq!(statuses(&team.sync(0, "--format json --push main count")), ["moved"]);
        assert_eq!(team.on_server("for-each-ref"), team.sh("cat ~/raced"));
    }
}

#[test]
fn one_branchs_trouble_does_not_hold_the_others_up() {
    let team = with_a_wrong_count();
    team.sh(r#"push locked 'add_test l'
        git checkout -q --orphan stranger; git commit -qm alone; git push -q origin stranger
        on_receiving 'case $1 in *locked) echo protected; exit 1 ;; esac'"#);
    let printed = team.sync(2, "--format json --push main locked stranger typo count");
    assert_eq!(statuses(&printed), ["refused", "failed", "pushed", "missing"]);
    assert_contains(&printed, "protected");
    assert_contains(&team.sync(2, "origin/main count"), "no branch `origin/main`");
}

#[test]
fn shallow_partial_and_bare_clones_serve() {
    for options in ["--depth 1", "--filter=blob:none --no-checkout", "--bare --single-branch"] {
        let team = with_a_wrong_count();
        team.on_server("config uploadpack.allowFilter true");
        team.sh(&format!("rm -rf ~/ci; git clone -q {options} file://$HOME/server.git ~/ci"));
        team.sync(0, "--push main count");
        assert_eq!(team.sh("counted count"), "3", "{options}");
    }
}

#[test]
fn the_bases_tools_run_without_secrets_and_a_branchs_do_not_run() {
    let team = Team::starting_with(
        r#"echo 'ls tests; echo "${GH_TOKEN-}"' >list.sh
        echo 'generators: [{output: LIST, run: [sh, list.sh], tools: [list.sh], inputs: ["tests/*.sh"]}]' >>.trueup.yml"#,
    );
    team.sh(r#"push plain 'add_test p'; push main 'add_test m'
        push_as_is tool "add_test t; echo 'touch $HOME/ran' >>list.sh""#);
    let printed = team.0.fails(1, "GH_TOKEN=secret trueup -C ~/ci sync --push main tool plain");
    assert_contains(&printed, "list.sh");
    assert!(!team.0.home().join("ran").exists());
    assert_eq!(team.on_server("show plain:LIST"), "test_first.sh\ntest_m.sh\ntest_p.sh");
}
