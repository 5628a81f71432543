//! The consumer census: its entries, its modules, its cache and runtime capture.

mod baseline;
mod cache;
mod capture;
mod collection;
mod indirect;
mod released;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_contains};

const OUTPUT: &str = ".github/ci-consumer-census.json";
pub const REGISTRY: &str = ".github/ci-module-registry.yml";
pub const ROUTER: &str = ".github/workflows/ci-router.yml";
const RUNTIME: &str = ".github/ci-consumer-runtime.json";

/// A repository with the default census, a small package, and these files, all staged.
pub fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for path in ["__init__.py", "cli/__init__.py", "cli/main.py", "next/step.py", "runner.py"] {
        sandbox.write(&format!("src/app/{path}"), "");
    }
    sandbox.write(".trueup.yml", "census:\n");
    sandbox.write(".gitignore", "__pycache__\n");
    sandbox.stage(files);
    sandbox
}

/// A workflow with these filters.
pub fn workflow(filters: &str) -> String {
    let filters: String = filters.lines().map(|line| format!("            {line}\n")).collect();
    format!(
        "jobs:\n  route:\n    steps:\n      - uses: dorny/paths-filter@v3\n        with:\n          filters: |\n{filters}"
    )
}

/// Regenerates the census, and gives each entry as `module path provenance via`.
fn entries(sandbox: &Sandbox) -> Vec<String> {
    sandbox.sh("trueup write");
    let census: Value = serde_json::from_str(&sandbox.read(OUTPUT)).unwrap();
    let mut lines = Vec::new();
    for (name, module) in census["modules"].as_object().unwrap() {
        for entry in module["consumes"].as_array().unwrap() {
            let fields = ["path", "provenance", "via"].map(|key| entry[key].as_str().unwrap());
            lines.push(format!("{name} {}", fields.join(" ")));
        }
    }
    lines
}

/// The paths and provenances that one test file yields.
fn evidence(source: &str) -> Vec<String> {
    let packs = [("packs/a/one.yml", ""), ("packs/a/two é.yml", ""), ("docs/a/x.md", "")];
    let sandbox = project(&[&packs[..], &[("tests/m/test_a.py", source)]].concat());
    let middle = |line: &String| line[2..].replace(" tests/m/test_a.py", "");
    entries(&sandbox).iter().map(middle).collect()
}

#[test]
fn the_file_has_exactly_this_form() {
    let sandbox = project(&[
        ("tests/next/test_b.py", "import app.runner"),
        ("tests/next/test_a.py", "import app.runner"),
        ("tests/idle/test_a.py", "import os"),
    ]);
    sandbox.sh("trueup write");
    let expected = r#"{
  "description": "The watched paths that each test module consumes outside its own roots; regenerate it with `trueup write census`.",
  "generated_by": "trueup",
  "modules": {
    "next": {
      "consumes": [
        {
          "path": "src/app/runner.py",
          "provenance": "static-import",
          "via": "tests/next/test_a.py"
        }
      ]
    }
  },
  "schema_version": 1
}
"#;
    assert_eq!(sandbox.read(OUTPUT), expected);
}

#[test]
fn imports_name_exactly_their_modules() {
    assert_eq!(evidence("import app.cli.main, app.missing"), ["src/app/cli/main.py static-import"]);
    assert_eq!(
        evidence("def f():\n  from app.cli import main, other"),
        ["src/app/cli/__init__.py static-import", "src/app/cli/main.py static-import"]
    );
    assert_eq!(
        evidence("patch('app.next.step.Step.run'); f('app', 'app.VERSION', 'see app.runner')"),
        ["src/app/next/step.py static-import"]
    );
}

#[test]
fn a_package_wins_over_a_file_and_relative_imports_resolve() {
    let registry = "modules:\n- {module: m, test_dirs: [src/app/checks]}";
    let sandbox = project(&[
        (REGISTRY, registry),
        ("src/app/cli.py", ""),
        ("src/app/checks/test_a.py", "from ..cli import x\nfrom ..... import app"),
    ]);
    assert_eq!(
        entries(&sandbox),
        ["m src/app/cli/__init__.py static-import src/app/checks/test_a.py"]
    );
}

#[test]
fn reads_and_literals_are_told_apart() {
    let source = "\
ROOT = Path(__file__).resolve().parents[2]
(ROOT / 'packs/a' / 'one.yml').read_text()
(ROOT / 'src' / 'app' / 'cli').rglob('*.py')
ROOT.glob('packs/*/*.yml')
(ROOT / 'src' / 'app' / 'runner.py').exists()
open(ROOT / 'docs/a/x.md')
f('packs/a/two é.yml', 'src/app/next/', 'src', 'packs/a/none.yml', '/src/app/runner.py')";
    let expected = [
        "packs/** static-read",
        "packs/a/one.yml static-read",
        "packs/a/two é.yml static-literal",
        "src/app/cli/** static-read",
        "src/app/next/** static-literal",
    ];
    assert_eq!(evidence(source), expected);
}

#[test]
fn a_top_level_file_can_be_a_literal() {
    let sandbox = project(&[
        (".trueup.yml", "census: {watch: [Makefile, '*.toml']}"),
        ("Makefile", ""),
        ("site.toml", ""),
        ("tests/test_a.py", "f('Makefile', 'site.toml')"),
    ]);
    let expected =
        ["Makefile", "site.toml"].map(|it| format!("tests {it} static-literal tests/test_a.py"));
    assert_eq!(entries(&sandbox), expected);
}

#[test]
fn test_dirs_mirrors_and_groups_give_files_to_modules() {
    let registry = "\
shared: &shared {test_dirs: [tests/next/deep, other], roots: [packs/**]}
modules:
  - {module: next, roots: ['src/app/next/**', src/app/runner.py], tier: fast}
  - {module: cli, roots: ['src/app/cli/**'], <<: *shared}
";
    let sandbox = project(&[
        (REGISTRY, registry),
        ("tests/next/deep/conftest.py", "import app.next.step, app.cli.main"),
        ("tests/runner/test_a.py", "import app; f('src/app/next')"),
        ("tests/nobody/test_a.py", "import app.runner"),
        ("other/helper.py", "import app.runner"),
    ]);
    let mut expected = vec![
        "cli src/app/next/step.py static-import tests/next/deep/conftest.py",
        "cli src/app/runner.py static-import other/helper.py",
        "next src/app/__init__.py static-import tests/runner/test_a.py",
        "next src/app/cli/main.py static-import tests/next/deep/conftest.py",
    ];
    assert_eq!(entries(&sandbox), expected);

    sandbox.stage(&[(ROUTER, &workflow("cli: ['src/app/*.py']"))]);
    expected.insert(0, "cli src/app/__init__.py static-import tests/runner/test_a.py");
    expected.insert(1, "cli src/app/next/** static-literal tests/runner/test_a.py");
    assert_eq!(entries(&sandbox), expected);
}

#[test]
fn a_runtime_entry_needs_tracked_files_and_gives_way_to_a_static_one() {
    let runtime = r#"{"schema_version": 1, "opens": {
        "tests/m/test_a.py": ["packs/gone", "packs/one", "packs/two"],
        "tests/m/test_gone.py": ["src/app/runner.py"]}}"#;
    let sandbox = project(&[
        (RUNTIME, runtime),
        ("packs/one", ""),
        ("packs/two", ""),
        ("tests/m/test_a.py", ""),
        ("tests/m/test_b.py", "f('packs/two')"),
    ]);
    let expected =
        ["m packs/one runtime tests/m/test_a.py", "m packs/two static-literal tests/m/test_b.py"];
    assert_eq!(entries(&sandbox), expected);
}

#[test]
fn a_file_that_does_not_parse_yields_nothing_and_is_named() {
    let deep = format!("import app\nx = 1{}", "+1".repeat(300_000));
    let sandbox =
        project(&[("tests/test_bad.py", "import app\ndef (:"), ("tests/test_deep.py", &deep)]);
    assert!(entries(&sandbox).is_empty());
    let why = sandbox.sh("trueup check && trueup census why src/app/runner.py");
    assert_contains(&why, "tests/test_bad.py: line 2");
    assert_contains(&why, "tests/test_deep.py: line 1: nested deeper than the limit");
}

#[test]
fn a_malformed_input_is_an_error_with_its_line_everywhere() {
    let cases = [
        (REGISTRY, "modules:\n  - module: a\n    roots: [a\n  - b: {", ":4:"),
        (REGISTRY, "modules:\n  - module: a\n  - roots: []\n", ":3:"),
        (REGISTRY, "modules:\n  - module: a\n    roots: src/**\n", ":3:"),
        (REGISTRY, "mdules: []\n", ":1:"),
        (REGISTRY, "", ":1:"),
        (ROUTER, &workflow("a:\n  - 3: [x"), ":"),
        (RUNTIME, "{\n\"opens\": [],\n}", ":2:"),
        (RUNTIME, "{}", ":1:"),
        (RUNTIME, "", ":1:"),
    ];
    for (path, contents, place) in cases {
        let sandbox = project(&[(path, contents), ("tests/a/test_a.py", "")]);
        for command in ["write", "select README", "select --tests README", "census fanout"] {
            let message = sandbox.fails(2, &format!("trueup {command}"));
            assert_contains(&message, &format!("{path}{place}"));
        }
    }
}
