//! Base selection, fan-out and the routing gate.

use serde_json::{Value, json};

use crate::census::{REGISTRY, ROUTER, project, workflow};
use crate::sandbox::{Sandbox, assert_contains};

const MODULES: &str = "\
modules:
  - {module: cli, roots: ['src/app/cli/**']}
  - {module: next, roots: ['src/app/next/**']}
  - {module: site, test_dirs: [tests/site]}
";

pub const FILTERS: &str = "\
any_src: ['src/**']
cli:
  - 'src/app/cli/**'
  - 'src/app/next/step.py'
next: ['src/app/next/**']
site: ['docs/**']
packs: ['packs/**']
unused: ['ci/**']
";

pub fn routed() -> Sandbox {
    let sandbox = project(&[
        (REGISTRY, MODULES),
        (ROUTER, &workflow(FILTERS)),
        ("packs/a/one.yml", ""),
        ("packs/b/two.yml", ""),
        ("tests/cli/test_a.py", "import app.next.step, app.runner"),
        ("tests/next/test_a.py", "f('packs/a')"),
    ]);
    sandbox.sh("trueup write; trueup check; git commit -qm start");
    sandbox
}

fn select(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.sh(&format!("trueup select {arguments}")).replace('\n', " ")
}

#[test]
fn a_path_selects_its_groups_its_owners_and_their_fan_out() {
    let sandbox = routed();
    let cases = [
        ("src/app/cli/main.py", "cli"),
        ("src/app/next/step.py", "cli next"),
        ("src/app/runner.py", "cli next site"),
        ("tests/site/test_new.py", "site"),
        ("packs/b/two.yml", "next"),
        ("docs/x.md packs/a/one.yml", "next site"),
        ("ci/run .github/ci-consumer-census.json", ""),
        ("README.md", "cli next site"),
    ];
    for (paths, expected) in cases {
        assert_eq!(select(&sandbox, paths), expected, "{paths}");
    }
    let fanout: Value = serde_json::from_str(&sandbox.sh("trueup census fanout")).unwrap();
    assert_eq!(fanout, json!({"packs": ["next"]}));
}

#[test]
fn a_planted_consumer_turns_the_gate_red_and_the_advice_mends_it() {
    let sandbox = routed();
    sandbox.stage(&[("tests/next/test_b.py", "import app.cli.main")]);
    let fault = sandbox.fails(1, "trueup-pre-commit");
    for part in [&format!("{ROUTER}:11:"), "`next`", "src/app/cli/main.py", "tests/next/test_b.py"]
    {
        assert_contains(&fault, part);
    }
    assert_eq!(sandbox.status(), "A  tests/next/test_b.py");
    assert_contains(
        &sandbox.fails(1, "trueup write; trueup check --format github"),
        "::error file=",
    );

    let line = fault.lines().map(str::trim).find(|line| line.starts_with("- ")).unwrap();
    let next = format!("next:\n  - 'src/app/next/**'\n  {line}");
    sandbox.stage(&[(ROUTER, &workflow(&FILTERS.replace("next: ['src/app/next/**']", &next)))]);
    sandbox.sh("trueup write; trueup check");
}

#[test]
fn removing_a_glob_that_routes_a_consumer_turns_the_gate_red() {
    let cases = [
        ("  - 'src/app/next/step.py'\n", "", "- 'src/app/next/step.py'"),
        ("'packs/**'", "'packs/b/**'", "a change to packs/a/one.yml"),
    ];
    for (glob, replacement, expected) in cases {
        let sandbox = routed();
        sandbox.stage(&[(ROUTER, &workflow(&FILTERS.replace(glob, replacement)))]);
        assert_contains(&sandbox.fails(1, "trueup write; trueup check"), expected);
    }
}

#[test]
fn a_rule_for_one_kind_of_change_sees_only_that_kind() {
    let sandbox = routed();
    let filters = FILTERS.replace("site: ['docs/**']", "site:\n  - added|deleted: 'docs/**'");
    sandbox.commit(&[(ROUTER, &workflow(&filters))]);
    sandbox.commit(&[("docs/x.md", "new")]);
    assert_eq!(select(&sandbox, "--since HEAD~"), "site");
    sandbox.commit(&[("docs/x.md", "edited")]);
    assert_eq!(select(&sandbox, "--since HEAD~"), "cli next site", "no filter claims an edit");
    sandbox.stage(&[(".trueup.yml", "census: {ignore: ['docs/**', .trueup.yml]}")]);
    assert_eq!(select(&sandbox, "--since HEAD~"), "");
    assert_eq!(select(&sandbox, "docs/x.md"), "site");
}

#[test]
fn in_a_flat_layout_each_watched_package_is_a_source_folder() {
    let sandbox = project(&[
        (".trueup.yml", "census: {import_roots: [.], watch: [lib/**, data/**]}"),
        (ROUTER, &workflow("a: ['lib/a.py']")),
        ("lib/__init__.py", ""),
        ("data/x.json", ""),
        ("tests/a/test_a.py", ""),
        ("tests/b/test_a.py", ""),
    ]);
    assert_eq!(
        ["lib/a.py", "lib/b.py", "data/x.json"].map(|it| select(&sandbox, it)),
        ["a", "a b", "a b"]
    );
}

#[test]
fn the_gate_judges_only_watched_files_and_the_chosen_provenances() {
    let sandbox = routed();
    sandbox.stage(&[("tests/next/test_b.py", "os.walk('src/app')")]);
    assert_contains(&sandbox.fails(1, "trueup write; trueup check"), "src/app/** (static-read");
    for settings in
        ["gated: [static-import, runtime]", "watch: [src/app/next/**, src/app/runner.py]"]
    {
        sandbox.stage(&[(".trueup.yml", &format!("census: {{{settings}}}"))]);
        sandbox.sh("trueup write; trueup check");
    }
}

#[test]
fn with_no_output_there_is_no_file_and_still_a_gate() {
    let sandbox = routed();
    sandbox.sh("git rm -q .github/ci-consumer-census.json");
    sandbox.stage(&[(".trueup.yml", "census: {output: none}")]);
    assert_eq!(sandbox.sh("trueup write; trueup check; git ls-files none '*.json'"), "");
    sandbox.stage(&[("tests/next/test_a.py", "import app.cli.main, app.cli")]);
    let fault = sandbox.fails(1, "trueup check");
    assert_eq!(fault.matches("error[").count(), 1);
    assert_contains(&fault, "1 more path");
}
