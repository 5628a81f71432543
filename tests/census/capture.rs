//! Runtime capture, with a real audit hook in real Python processes.

use serde_json::{Value, json};

use super::{RUNTIME, entries, project};
use crate::sandbox::{Sandbox, assert_contains};

/// Finds a pack that no test names.
const RESOLVER: &str = "\
from pathlib import Path
def load(name):
    return (Path(__file__).parents[2] / 'packs' / (name + '.yml')).read_text()
";

fn capturing(command: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = project(&[("src/app/packs.py", RESOLVER)]);
    for name in ["one", "two", "three", "four", "five"] {
        sandbox.write(&format!("packs/{name}.yml"), name);
    }
    set_command(&sandbox, command);
    sandbox.stage(files);
    sandbox
}

fn set_command(sandbox: &Sandbox, command: &str) {
    sandbox.stage(&[(".trueup.yml", &format!("census:\n  capture: {command}\n"))]);
}

fn capture(sandbox: &Sandbox) -> Value {
    sandbox.sh("PYTHONPATH=$PWD/src trueup census capture");
    serde_json::from_str::<Value>(&sandbox.read(RUNTIME)).unwrap()["opens"].take()
}

fn loading(name: &str) -> String {
    format!("from app.packs import load\nload('{name}')\n")
}

#[test]
#[ignore = "needs python3"]
fn each_provenance_shows_and_two_captures_agree() {
    let test = loading("one") + "open('packs/two.yml').close()\nstr('packs/three.yml')";
    let sandbox = capturing("python3 'tests/a/test_a.py'", &[("tests/a/test_a.py", &test)]);
    let mut expected = vec![
        "a packs/three.yml static-literal tests/a/test_a.py",
        "a packs/two.yml static-read tests/a/test_a.py",
        "a src/app/packs.py static-import tests/a/test_a.py",
    ];
    assert_eq!(entries(&sandbox), expected);

    capture(&sandbox);
    let first = sandbox.read(RUNTIME);
    expected.insert(0, "a packs/one.yml runtime tests/a/test_a.py");
    assert_eq!(entries(&sandbox), expected);
    for before in ["ls", "rm", "git rm -qf"] {
        sandbox.sh(&format!("{before} {RUNTIME}"));
        capture(&sandbox);
        assert_eq!(sandbox.read(RUNTIME), first);
    }
}

#[test]
#[ignore = "needs python3"]
fn only_the_files_that_ran_are_replaced() {
    let files = [("tests/test_a.py", &*loading("one")), ("tests/test_b.py", &loading("two"))];
    let sandbox = capturing("sh -c 'python3 tests/test_a.py && python3 tests/test_b.py'", &files);
    capture(&sandbox);
    sandbox.write("tests/test_a.py", loading("three"));
    set_command(&sandbox, "[python3, -X, 7, tests/test_a.py]");
    let expected =
        json!({"tests/test_a.py": ["packs/three.yml"], "tests/test_b.py": ["packs/two.yml"]});
    assert_eq!(capture(&sandbox), expected);
}

#[test]
#[ignore = "needs python3"]
fn a_command_may_set_variables_and_keeps_the_hook() {
    let test = "import os\nfrom app.packs import load\nload(os.environ['PACK'])";
    let sandbox = capturing("null", &[("tests/test_a.py", test)]);
    for (start, pack) in [("", "one"), ("env", "two")] {
        set_command(
            &sandbox,
            &format!("{start} PYTHONPATH=src PACK={pack} python3 tests/test_a.py"),
        );
        sandbox.sh("trueup census capture");
        assert_contains(&sandbox.read(RUNTIME), &format!("packs/{pack}.yml"));
    }
}

#[test]
#[ignore = "needs python3"]
fn children_are_followed_and_a_sitecustomize_still_runs() {
    let test = r#"
import os, subprocess, sys, sitecustomize
assert sitecustomize.MINE
code = "from app.packs import load; load('%s')"
subprocess.run([sys.executable, "-c", code % "one"], check=True)
subprocess.run([sys.executable, "-c", code % "two"], check=True, env={"PYTHONPATH": "src"})
assert os.system('%s -c "%s"' % (sys.executable, code % "three")) == 0
"#;
    let files = [("tests/test_a.py", test), ("src/sitecustomize.py", "MINE = True")];
    let sandbox = capturing("python3 tests/test_a.py", &files);
    let expected =
        json!({"tests/test_a.py": ["packs/one.yml", "packs/three.yml", "packs/two.yml"]});
    assert_eq!(capture(&sandbox), expected);
}

#[test]
#[ignore = "needs python3"]
fn a_read_during_an_import_counts_for_every_importer() {
    let files = [
        ("src/app/table.py", "open('{}/{}.yml'.format('packs', 'one')).close()"),
        ("tests/test_a.py", "import app.table"),
        ("tests/test_b.py", "import app.table"),
        ("tests/test_c.py", "import app.runner"),
    ];
    let sandbox = capturing("python3 tests/test_a.py", &files);
    capture(&sandbox);
    assert_eq!(
        sandbox.sh("trueup select --tests packs/one.yml"),
        "tests/test_a.py\ntests/test_b.py"
    );
}

#[test]
#[ignore = "needs python3"]
fn a_run_that_sees_nothing_changes_nothing() {
    let files = [
        ("tests/test_a.py", &*loading("one")),
        ("tests/test_fails.py", "import app.packs\nassert False"),
        ("tests/test_idle.py", "import app.packs"),
    ];
    let sandbox = capturing("python3 tests/test_a.py", &files);
    capture(&sandbox);
    let before = sandbox.read(RUNTIME);
    let cases = [
        ("python3 tests/test_fails.py", "`python3` failed"),
        ("python3 tests/test_idle.py", "no test opened"),
        ("python3 -I -c pass", "ran no tracked Python file"),
        ("no-such-program", "cannot start `no-such-program`"),
        ("null", "has no `census.capture`"),
        ("python3 'open", "quote"),
        ("[]", "empty"),
    ];
    for (command, cause) in cases {
        set_command(&sandbox, command);
        let run = "mkdir -p ../tmp; TMPDIR=../tmp PYTHONPATH=src trueup census capture";
        assert_contains(&sandbox.fails(2, run), cause);
        assert_eq!(
            (sandbox.read(RUNTIME), sandbox.sh("ls -A ../tmp")),
            (before.clone(), "".into())
        );
    }
}

#[test]
fn a_signal_ends_the_run_and_leaves_nothing() {
    let sandbox = capturing("sh -c 'kill $PPID; exec sleep 60'", &[]);
    sandbox.fails(143, "mkdir ../tmp; TMPDIR=../tmp trueup census capture; true");
    assert_eq!(sandbox.sh("ls -A ../tmp"), "");
}

#[test]
#[ignore = "needs pytest and pytest-xdist"]
fn pytest_gives_one_result_with_and_without_workers() {
    let conftest = "\
import pytest
from app.packs import load
@pytest.fixture(scope='session')
def shared(): return load('one')
@pytest.fixture
def each(): return load('two')
";
    let in_child = "\
import subprocess, sys
def test_child(shared, tmp_path):
    code = 'from app.packs import load; load(\"four\")'
    subprocess.run([sys.executable, '-c', code], cwd=tmp_path, check=True)
";
    let files = [
        ("tests/conftest.py", conftest),
        ("tests/pytest.ini", "[pytest]"),
        (
            "tests/a/test_a.py",
            &*(loading("three") + "def test_a(shared, each): pass\ndef test_z(): load('five')"),
        ),
        ("tests/b/test_b.py", in_child),
        ("tests/b/test_c.py", "import warnings, app.cli.main\ndef test_c(): app.cli.main.old()"),
        ("src/app/cli/main.py", "import warnings\ndef old(): warnings.warn('old')"),
    ];
    let expected = json!({
        "tests/a/test_a.py": ["packs/five.yml", "packs/one.yml", "packs/three.yml", "packs/two.yml"],
        "tests/b/test_b.py": ["packs/four.yml", "packs/one.yml"],
    });
    for options in ["", "-n 2"] {
        let sandbox = capturing(&format!("pytest -p no:cacheprovider tests {options}"), &files);
        assert_eq!(capture(&sandbox), expected, "{options}");
        // A file whose tests are all deselected has not run, and keeps its entries.
        set_command(&sandbox, "pytest -p no:cacheprovider tests -k child");
        assert_eq!(capture(&sandbox), expected);
    }
}

#[test]
#[ignore = "needs pytest and pytest-xdist"]
fn a_test_file_that_fails_keeps_its_old_entries_too() {
    let test = |pack: &str, passes: &str| {
        format!(
            "from app.packs import load\ndef test_one():\n    load('{pack}')\n    assert {passes}\n"
        )
    };
    let cases = [
        ("", json!(["packs/four.yml"])),
        ("-n 2", json!(["packs/four.yml"])),
        ("-x", json!(["packs/four.yml", "packs/one.yml"])),
    ];
    for (options, of_passing_file) in cases {
        let files =
            [("tests/test_a.py", &*test("one", "True")), ("tests/test_b.py", &test("two", "True"))];
        let sandbox = capturing(&format!("pytest -p no:cacheprovider tests {options}"), &files);
        capture(&sandbox);
        sandbox.stage(&[
            ("tests/test_a.py", &test("four", "True")),
            ("tests/test_b.py", &test("three", "False")),
        ]);
        let expected = json!({"tests/test_a.py": of_passing_file, "tests/test_b.py": ["packs/three.yml", "packs/two.yml"]});
        assert_eq!(capture(&sandbox), expected, "{options}");
    }
}
