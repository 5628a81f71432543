//! The jobs of `docs/ci.md`, straight from the page.

use serde_yaml::Value;

use super::Team;
use crate::sandbox::{Sandbox, assert_contains};

/// Each block starts with a comment that names its file.
fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let blocks = include_str!("../../docs/ci.md").split("```yaml\n# ").skip(1);
    blocks.map(|block| block.split("```").next().unwrap().split_once('\n').unwrap())
}

fn file(name: &str) -> Value {
    serde_yaml::from_str(files().find(|(path, _)| path.ends_with(name)).unwrap().1).unwrap()
}

#[test]
fn the_tests_of_a_change_are_selected() {
    let team = Team::starting_with(
        "echo census: >>.trueup.yml; mkdir -p src/app; touch src/app/{__init__,a,b}.py
        for name in a b; do echo import app.$name >tests/test_$name.py; done",
    );
    team.sh("push topic 'echo x = 1 >src/app/b.py'");
    let step = &file("tests.yml")["jobs"]["select"]["steps"][2];
    team.sh(&format!("BASE=start GITHUB_OUTPUT=~/output\n{}", step["run"].as_str().unwrap()));
    let matrix = r#"matrix={"include":[{"shard":1,"tests":["tests/test_b.py"]}]}"#;
    assert_eq!(team.sh("cat ~/output"), matrix);
}

#[test]
fn the_gitlab_job_syncs_every_branch() {
    let team = Team::new();
    team.sh("push team/a 'add_test a'; push main 'add_test m'");
    let job = file(".gitlab-ci.yml");
    let lines =
        job["trueup"]["script"].as_sequence().unwrap().iter().map(|it| it.as_str().unwrap());
    let script =
        lines.filter(|line| !line.starts_with("npm install")).collect::<Vec<_>>().join("\n");
    team.sh(&format!(
        "cd ~/ci; CI_DEFAULT_BRANCH=main CI_PROJECT_URL=~/server CI_SERVER_HOST=example.com\n{script}"
    ));
    assert_eq!(team.sh("counted team/a"), "3");
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflows_with_the_actions_inputs() {
    let sandbox = Sandbox::new();
    sandbox.write("trueup/action.yml", include_str!("../../action.yml"));
    sandbox.write(
        ".github/workflows/release.yml",
        include_str!("../../.github/workflows/release.yml"),
    );
    let action = concat!("OWNER/trueup@v", env!("CARGO_PKG_VERSION"));
    for (path, workflow) in files() {
        assert_eq!(workflow.contains(action), path.starts_with(".github"));
        sandbox.write(path, workflow.replace(action, "./trueup"));
    }
    assert_contains(&sandbox.sh("actionlint -verbose 2>&1"), "Found 0 errors in 3 files");
}
