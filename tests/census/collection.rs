//! `select --tests` prints the files that pytest collects.

use super::project;
use crate::sandbox::{Sandbox, assert_contains};

const FILES: &str = "tests/test_a.py tests/b_test.py tests/check_c.py tests/testutils.py tests/build/test_d.py \
                     tests/manual/test_e.py more/deep/test_f.py test_top.py";

/// A settings file, and the letter of each file that is collected by it.
const CASES: [(&str, &str, &str); 12] = [
    ("pytest.ini", "", "a b e f top"),
    (
        "pytest.toml",
        "[pytest]\ntestpaths = ['tests', 'm*/deep']\npython_files = ['test_*.py', 'check_*.py']",
        "a c e f",
    ),
    ("pyproject.toml", "[tool.pytest]\nnorecursedirs = ['man*']\ntestpaths = ['tests']", "a b d"),
    (
        "pyproject.toml",
        "[tool.pytest.ini_options]\naddopts = '--ignore tests/manual --ignore=more'",
        "a b top",
    ),
    (
        "tox.ini",
        "[tox]\nenvlist = a\n[pytest]\ntestpaths =\n  # why\n  more\n  tests/check_c.py",
        "c f",
    ),
    ("setup.cfg", "[tool:pytest]\r\naddopts = -q\r\n\t--ignore-glob=*_[ef].py\r\n", "a b top"),
    (".pytest.ini", "[pytest]\naddopts = -o python_files=check_*.py", "c"),
    ("pytest.ini", "[pytest]\npython_files = manual/*.py", "e"),
    ("pytest.ini", "[pytest]\ntestpaths = nowhere\nnorecursedirs = tests/manual deep", "a b d top"),
    ("pytest.ini", "[pytest]\rtestpaths = tests/build\r", "d"),
    ("pytest.ini", "[pytest]\ntestpaths = **/deep", "f"),
    (
        "pytest.ini",
        "[pytest]\naddopts = --doctest-modules\ntestpaths = src tests/manual",
        "e runner",
    ),
];

fn suite(settings: &[(&str, &str)]) -> Sandbox {
    let sandbox = project(&[("src/app/runner.py", "\"\"\"\n>>> 1\n1\n\"\"\"")]);
    FILES.split(' ').for_each(|path| sandbox.write(path, "def test(): pass\n"));
    sandbox.stage(settings);
    sandbox
}

fn letters(paths: &str) -> String {
    let letter = |path: &str| {
        path.rsplit('/')
            .next()
            .unwrap()
            .split(['_', '.'])
            .find(|it| !matches!(*it, "test" | "check"))
            .unwrap()
            .to_owned()
    };
    let mut letters: Vec<_> = paths.lines().map(letter).collect();
    letters.sort();
    letters.join(" ")
}

fn all_tests(sandbox: &Sandbox) -> String {
    letters(&sandbox.sh("trueup select --tests unknown.bin"))
}

#[test]
fn every_form_of_the_settings_is_obeyed() {
    for (name, settings, expected) in CASES {
        assert_eq!(all_tests(&suite(&[(name, settings)])), expected, "{settings}");
    }
    assert_eq!(all_tests(&suite(&[("pytest.ini", "\u{feff}[pytest]\ntestpaths = more")])), "f");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_agrees() {
    for (name, settings, expected) in CASES {
        let listing = "pytest -p no:cacheprovider --collect-only --verbosity=-2 | grep -o '^[a-z_/]*\\.py' | sort -u";
        let sandbox = suite(&[(name, settings)]);
        assert_eq!(
            letters(&sandbox.sh(&format!("PYTHONPATH=src {listing}"))),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn with_no_settings_or_with_runnable_the_test_folder_decides() {
    let unrelated = ("pyproject.toml", "[dependency-groups]\ndev = ['pytest']");
    assert_eq!(all_tests(&suite(&[unrelated])), "a b d e testutils");
    let given = (".trueup.yml", "census: {runnable: ['**/check_*.py']}");
    assert_eq!(all_tests(&suite(&[given, ("pytest.ini", "")])), "c");
}

#[test]
fn a_conftest_leaves_out_what_it_always_ignores() {
    let conftest = "collect_ignore = ['manual']\nif old:\n  collect_ignore.append('test_a.py')\ncollect_ignore_glob = ['b_*']";
    assert_eq!(
        all_tests(&suite(&[("pytest.ini", ""), ("tests/conftest.py", conftest)])),
        "a f top"
    );
}

#[test]
fn examples_in_documents_are_tests_with_imports_of_their_own() {
    let sandbox = suite(&[
        ("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst"),
        ("guide.rst", "Try it:\n\n    >>> from app.cli import (\n    ...     main)\n"),
        ("prose.rst", "Nothing to run."),
    ]);
    assert_eq!(sandbox.sh("trueup select --tests src/app/cli/main.py"), "guide.rst");
}

#[test]
fn settings_that_do_not_parse_are_named() {
    let sandbox = suite(&[("pyproject.toml", "[tool.pytest]\ntestpaths = [")]);
    assert_contains(&sandbox.fails(2, "trueup select --tests x"), "pyproject.toml: line 2");
    sandbox.sh("trueup write");
}

#[test]
fn a_project_in_a_subfolder_is_collected_by_its_own_settings() {
    let settings = "[tool.pytest.ini_options]\npython_files = ['*_spec.py']";
    for main in [("README", ""), ("pytest.ini", "[pytest]\ntestpaths = tests")] {
        let sandbox = suite(&[
            main,
            ("svc/pyproject.toml", settings),
            ("svc/tests/x_spec.py", "import app.runner"),
            ("svc/tests/y_spec.py", ""),
            ("tests/fixtures/sample/pyproject.toml", settings),
            ("tests/fixtures/sample/z_spec.py", "import app.runner"),
            ("skeleton/pyproject.toml", "{% if pytest %}"),
        ]);
        assert_eq!(sandbox.sh("trueup select --tests src/app/runner.py"), "svc/tests/x_spec.py");
    }
}
