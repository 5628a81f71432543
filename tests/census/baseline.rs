//! The routing gate's baseline: starting it, shrinking it and merging it.

use super::{ROUTER, project, workflow};
use crate::routing::{FILTERS, routed};
use crate::sandbox::{Sandbox, assert_contains};

const BASELINE: &str = ".github/ci-routing-baseline.yaml";

/// Module `next` consumes two files of `cli`, and the row of `main.py` has a reason.
fn accepted() -> Sandbox {
    let sandbox = routed();
    sandbox.stage(&[
        ("src/app/cli/main.py", "def main():\n    return 'enough text for git to see a rename'\n"),
        ("src/app/cli/other.py", "x = 1"),
        ("src/app/cli/third.py", "x = 2"),
        ("tests/next/test_main.py", "import app.cli.main"),
        ("tests/next/test_other.py", "import app.cli.other"),
    ]);
    assert_contains(&sandbox.fails(1, "trueup check"), "trueup census baseline");
    sandbox.sh("trueup census baseline; trueup install");
    let text = sandbox.read(BASELINE).replacen("reason: \"\"", "reason: by design # keep", 1);
    sandbox.commit(&[(BASELINE, &text)]);
    sandbox
}

fn rows(sandbox: &Sandbox) -> String {
    let text = sandbox.sh(&format!("trueup check; git diff --quiet; git show :{BASELINE}"));
    let rows: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
    let cells =
        rows["rows"].as_sequence().unwrap().iter().flat_map(|row| [&row["path"], &row["reason"]]);
    cells
        .map(|cell| cell.as_str().unwrap().trim_start_matches("src/app/cli/"))
        .collect::<Vec<_>>()
        .join("|")
}

#[test]
fn only_new_faults_are_refused_and_a_mended_one_cannot_return() {
    let sandbox = accepted();
    assert_eq!(rows(&sandbox), "main.py|by design|other.py|");
    sandbox.stage(&[("tests/next/test_new.py", "import app.cli.main, app.cli.third")]);
    let refusal = sandbox.fails(1, "git commit -qm new");
    assert!(refusal.contains("third.py") && !refusal.contains("main.py"), "{refusal}");

    sandbox.sh("git reset -q --hard; git rm -q tests/next/test_other.py; git commit -qm gone");
    assert_eq!(rows(&sandbox), "main.py|by design");
    sandbox.fails(1, "git checkout -q HEAD~ tests; git commit -qm back");
    sandbox.sh("git reset -q --hard");
    sandbox.commit(&[(ROUTER, &workflow(&FILTERS.replace("next: [", "next: ['src/app/cli/*', ")))]);
    assert_eq!(rows(&sandbox), "");
}

#[test]
fn a_reason_outlives_a_rename_a_syntax_error_and_a_new_fault() {
    let sandbox = accepted();
    sandbox.commit(&[("tests/next/test_main.py", "import app.cli.main\ndef (:")]);
    assert_eq!(rows(&sandbox), "main.py|by design|other.py|");

    sandbox.sh("git mv src/app/cli/main.py src/app/cli/start.py");
    sandbox.commit(&[("tests/next/test_main.py", "import app.cli.start")]);
    assert_eq!(rows(&sandbox), "start.py|by design|other.py|");
    assert_contains(&sandbox.read(BASELINE), "# keep");

    sandbox.stage(&[("tests/next/test_main.py", "import app.cli.third")]);
    sandbox.fails(1, "trueup write");
    assert_contains(&sandbox.read(BASELINE), "by design");
}

#[test]
fn two_branches_merge_by_rows() {
    let sandbox = accepted();
    sandbox.sh("git switch -qc side; git rm -q tests/next/test_other.py");
    sandbox.stage(&[("tests/next/test_third.py", "import app.cli.third")]);
    sandbox.sh("trueup census baseline; git commit -qm side; git switch -q main");
    sandbox.sh("git rm -q tests/next/test_other.py tests/next/test_main.py; git commit -qm mended");
    sandbox.sh("git merge -q --no-edit side");
    assert_eq!(rows(&sandbox), "third.py|");
}

#[test]
fn init_keeps_the_router_under_any_name_and_starts_its_baseline() {
    for router in [ROUTER, ".github/workflows/ci.yml"] {
        let sandbox = project(&[
            (router, &workflow("cli: ['src/app/cli/**']\nnext: ['src/app/next/**']")),
            (".github/workflows/site.yml", &workflow("cli: [a]\nnext: [b]\nc: [c]\nd: [d]")),
            ("tests/cli/test_cli.py", ""),
            ("tests/next/test_main.py", "import app.cli.main"),
        ]);
        let said = sandbox.sh("git rm -qf .trueup.yml; trueup init 2>&1");
        assert_contains(&said, &format!("new gaps in {router}"));
        assert_eq!(rows(&sandbox), "main.py|");
        assert_contains(&sandbox.sh(&format!("git check-attr merge {BASELINE}")), "allowlist");
        sandbox.sh("trueup install; git commit -qm start");
        sandbox.stage(&[("tests/cli/test_cli.py", "import app.next.step")]);
        sandbox.fails(1, "trueup init; git commit -qm new");
    }
}

#[test]
fn a_damaged_baseline_is_a_fault_with_its_line_and_is_left_alone() {
    let sandbox = accepted();
    sandbox.stage(&[(BASELINE, "rows:\n- {module: next}\n")]);
    for command in ["check", "census baseline"] {
        assert_contains(&sandbox.fails(1, &format!("trueup {command}")), &format!("{BASELINE}:2:"));
    }
    assert_contains(
        &sandbox.fails(2, &format!("git rm -q {ROUTER}; trueup census baseline")),
        "census.router",
    );
}
