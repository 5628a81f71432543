//! The workflows of `docs/ci.md`: their own steps, run in a real clone.

use serde_yaml::Value;

use super::project;
use crate::sandbox::{Sandbox, assert_contains};

fn workflows() -> impl Iterator<Item = &'static str> {
    let blocks = include_str!("../../docs/ci.md").split("```yaml\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap())
}

/// The script of a step, with `main` as the base.
fn step(name: &str) -> String {
    let workflows = workflows().map(|text| serde_yaml::from_str::<Value>(text).unwrap());
    let jobs = workflows.flat_map(|it| it["jobs"].as_mapping().unwrap().clone().into_values());
    let mut steps = jobs.flat_map(|job| job["steps"].as_sequence().unwrap().clone());
    let step = steps.find(|step| step["name"] == name).unwrap();
    format!("BASE=main GITHUB_OUTPUT=../output\n{}", step["run"].as_str().unwrap())
}

/// A branch and its base, made with no hooks, that each added a test.
fn diverged() -> Sandbox {
    let config = "\
inventory: {include: ['tests/**']}
census:
generators: [{output: list.txt, run: [ls, tests], inputs: ['tests/*.py']}]
";
    let sandbox = project(&[(".trueup.yml", config), ("tests/test_a.py", "import app")]);
    sandbox.sh("trueup trust; trueup init; git commit -qm start; git branch topic");
    for (branch, module) in [("main", "cli"), ("topic", "runner")] {
        sandbox.sh(&format!("git switch -q {branch}"));
        sandbox.stage(&[(&format!("tests/test_{module}.py"), &format!("import app.{module}"))]);
        sandbox.sh("trueup write; git commit -qm test");
    }
    sandbox.sh("trueup trust --revoke");
    sandbox
}

#[test]
fn a_pull_request_is_checked_and_its_tests_are_selected() {
    let sandbox = diverged();
    sandbox.sh(&step("Check each commit"));
    sandbox.sh(&step("Select the tests"));
    let matrix = r#"matrix={"include":[{"shard":1,"tests":["tests/test_runner.py"]}]}"#;
    assert_eq!(sandbox.read("../output").trim_end(), matrix);
    sandbox.commit(&[("tests/test_stale.py", "")]);
    assert_contains(&sandbox.fails(1, &step("Check each commit")), "::error file=list.txt");
}

#[test]
fn a_branch_is_brought_up_to_date_once() {
    let sandbox = diverged();
    for _ in 0..2 {
        sandbox.sh(&step("Merge the base"));
        assert_eq!(sandbox.sh("git rev-list --count main..HEAD"), "2");
        assert_eq!(sandbox.sh("git show HEAD:list.txt"), "test_a.py\ntest_cli.py\ntest_runner.py");
    }
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_them() {
    let sandbox = Sandbox::new();
    for (at, workflow) in workflows().enumerate() {
        sandbox.write(&format!(".github/workflows/{at}.yml"), workflow);
    }
    assert_contains(&sandbox.sh("actionlint -verbose 2>&1"), "Found 0 errors in 2 files");
}
