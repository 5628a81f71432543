//! Selection through data, helpers and frameworks: no test is skipped, and few others run.

use super::{REGISTRY, project};
use crate::sandbox::assert_contains;
use crate::select::{assert_tests, select};

#[test]
fn a_file_that_is_only_read_does_not_bring_its_imports() {
    let sandbox = project(&[
        ("src/app/cli/main.py", "import app.runner"),
        ("tests/test_imports.py", "import app.runner"),
        ("tests/test_reads.py", "open('src/app/cli/main.py').read()"),
        ("tests/test_lints.py", "for it in Path('src/app/cli').glob('*.py'): it.read_text()"),
        (
            "tests/test_copies.py",
            "shutil.copy('src/app/cli/main.py', tmp); subprocess.run([python, tmp])",
        ),
        ("tests/test_hands_on.py", "check('src/app/cli/main.py')"),
        (
            "tests/test_helped.py",
            "import helper\nfor it in Path('src/app/cli').glob('*.py'): helper.check(it, open(x))",
        ),
        ("tests/helper.py", "def check(path, expected): subprocess.run([python, path])"),
    ]);
    assert_tests(
        &sandbox,
        &[
            ("src/app/runner.py", "copies hands_on helped imports"),
            ("src/app/cli/main.py", "copies hands_on helped lints reads"),
        ],
    );
}

#[test]
fn a_test_that_a_conftest_lists_selects_only_itself() {
    let sandbox = project(&[
        (
            "tests/conftest.py",
            "import shards\nfor it in Path(__file__).parent.rglob('*.py'): run(it.read_text())",
        ),
        ("tests/shards.py", "FIRST = ['tests/a/test_a.py', 'tests/b']"),
        ("tests/a/test_a.py", "import app.runner"),
        ("tests/b/test_b.py", "import app.cli.main, helper"),
        ("tests/b/helper.py", ""),
        ("tests/b/sample.py", ""),
        ("tests/test_shards.py", "import shards"),
    ]);
    assert_tests(
        &sandbox,
        &[
            ("tests/a/test_a.py", "a shards"),
            ("src/app/runner.py", "a"),
            ("tests/b/helper.py", "b shards"),
            // Nothing imports this one, so it may be the data of a fixture.
            ("tests/b/sample.py", "a b shards"),
        ],
    );
}

#[test]
fn a_changed_test_does_not_spread_through_files_that_name_folders() {
    let sandbox = project(&[
        ("src/app/runner.py", "run(['pytest', 'tests/unit']); import_module(f'app.cli.{name}')"),
        ("ci/lint.py", "for it in Path('tests/unit').glob('*.py'): it.read_text()"),
        ("tests/app/cli/test_namesake.py", ""),
        ("tests/unit/test_a.py", ""),
        ("tests/meta/test_lint.py", "run([python, 'ci/lint.py'])"),
        ("tests/test_paths.py", "run(['ls', 'tests/meta'])"),
        ("tests/test_runner.py", "import app.runner"),
    ]);
    assert_tests(
        &sandbox,
        &[("tests/unit/test_a.py", "lint a"), ("tests/app/cli/test_namesake.py", "namesake")],
    );
}

#[test]
fn a_conftest_that_the_test_does_not_run_under_passes_the_change_on() {
    let sandbox = project(&[
        ("tests/a/conftest.py", "open('tests/b/test_b.py'); open('tests/a/test_near.py')"),
        ("tests/a/test_a.py", ""),
        ("tests/a/test_near.py", ""),
        ("tests/b/test_b.py", ""),
    ]);
    assert_tests(&sandbox, &[("tests/b/test_b.py", "a near b"), ("tests/a/test_near.py", "near")]);
    sandbox.sh("git commit -qm start; git rm -q tests/a/test_near.py");
    assert_tests(&sandbox, &[("", "a")]);
}

#[test]
fn a_source_that_nothing_names_selects_the_users_of_its_package_or_else_all() {
    let sandbox = project(&[
        ("src/app/migrations/0001_first.py", "import app.cli.main"),
        ("src/app/found.py", ""),
        ("src/app/table.csv", ""),
        ("src/other/alone.py", ""),
        ("tests/test_app.py", "import app.runner"),
        ("tests/test_cli.py", "import app.cli.main"),
        ("tests/test_lint.py", "for it in Path('src/app').rglob('*'): it.read_text()"),
        ("tests/test_plain.py", ""),
    ]);
    for path in ["migrations/0001_first.py", "found.py", "table.csv", "cli/main.py"] {
        assert_tests(&sandbox, &[(&format!("src/app/{path}"), "app cli lint")]);
    }
    assert_tests(
        &sandbox,
        &[("src/other/alone.py", "app cli lint plain"), ("src/app/runner.py", "app lint")],
    );
}

#[test]
fn django_finds_the_files_of_installed_applications_however_its_settings_are_named() {
    let starts = [
        ("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'app.settings')"),
        ("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = app.settings"),
        ("Makefile", ""),
    ];
    for start in starts {
        let sandbox = project(&[
            start,
            ("src/app/settings.py", "INSTALLED_APPS = ['app.cli.apps.Config']"),
            ("src/app/cli/apps.py", ""),
            ("src/app/cli/admin.py", ""),
            ("src/app/cli/templatetags/shout.py", ""),
            ("src/app/cli/templates/a.html", ""),
            ("tests/test_client.py", ""),
            (
                "tests/test_unit.py",
                "from app.cli import admin, main\nimport app.cli.templatetags.shout\nopen('src/app/cli/templates/a.html')",
            ),
        ]);
        for path in ["admin.py", "templatetags/shout.py", "templates/a.html"] {
            assert_tests(&sandbox, &[(&format!("src/app/cli/{path}"), "client unit")]);
        }
        assert_tests(&sandbox, &[("src/app/cli/main.py", "unit")]);
    }
}

#[test]
fn settings_that_only_a_job_names_count_for_every_test_whatever_they_are_called() {
    for (path, module) in
        [("tests/test_settings.py", "test_settings"), ("conf/base.py", "conf.base")]
    {
        let sandbox = project(&[
            (path, "INSTALLED_APPS = ['app.cli']"),
            ("ci/settings.py", &format!("from {module} import *\nMIDDLEWARE = ['app.runner.Run']")),
            ("src/app/cli/admin.py", ""),
            ("tests/test_client.py", "override_settings(INSTALLED_APPS=[])"),
            ("tests/test_unit.py", &format!("import app.cli.admin, app.runner, {module}")),
        ]);
        for changed in ["src/app/cli/admin.py", "src/app/runner.py"] {
            assert_contains(&select(&sandbox, &format!("--tests {changed}")), "client");
        }
    }
}

#[test]
fn what_every_test_runs_with_is_not_explained_by_one_reader() {
    let sandbox = project(&[
        (
            "pytest.ini",
            "[pytest]\naddopts = -papp.runner\nfilterwarnings =\n  error:old name:app.cli.main.Old",
        ),
        ("src/app/next/data.json", ""),
        ("src/app/next/step.py", "from importlib import resources"),
        ("uv.lock", ""),
        (
            "tests/a/test_a.py",
            "import app.runner, app.cli.main\nopen('uv.lock'); open('src/app/next/data.json')",
        ),
        ("tests/b/test_b.py", "import app.next.step"),
    ]);
    for path in ["src/app/runner.py", "src/app/cli/main.py", "uv.lock", "src/app/next/data.json"] {
        assert_eq!(
            [select(&sandbox, path), select(&sandbox, &format!("--tests {path}"))],
            ["a b", "a b"],
            "{path}"
        );
    }
}

#[test]
fn modules_follow_the_same_graph_as_tests() {
    let registry = "modules:\n- {module: a, roots: [src/app/cli]}\n- {module: next, roots: [src/app/next]}\n- module: idle";
    let sandbox = project(&[
        (REGISTRY, registry),
        ("src/app/next/step.py", "import app.cli.main"),
        ("data/rows.csv", ""),
        ("tests/conftest.py", ""),
        ("tests/helper.py", ""),
        ("tests/a/test_a.py", "import helper\nopen('data/rows.csv')"),
        ("tests/next/test_next.py", "import app.next.step"),
        ("tests/nobody/test_stray.py", "import helper"),
    ]);
    let cases = [
        ("src/app/cli/main.py", "a next"),
        ("data/rows.csv", "a"),
        ("tests/helper.py", "a"),
        ("tests/conftest.py", "a next"),
    ];
    for (path, expected) in cases {
        assert_eq!(select(&sandbox, path), expected, "{path}");
    }
    let said = sandbox.sh("trueup select uv.lock 2>&1");
    assert_contains(&said, "own no test that can be run: idle");
    assert_contains(&said, "belong to no module: tests/nobody/test_stray.py");
}

#[test]
fn one_known_user_does_not_hide_that_a_framework_finds_a_file() {
    let sandbox = project(&[
        ("src/app/migrations/0001_i.py", "import app.cli.main"),
        ("src/app/templates/base.html", ""),
        ("src/app/rows.csv", ""),
        ("src/web.py", "render('page.html')"),
        ("templates/frame.html", ""),
        ("templates/page.html", "{% extends 'frame.html' %}"),
        (
            "tests/test_a.py",
            "import_module('app.migrations.0001_i')\nopen('src/app/templates/base.html')\nopen('src/app/rows.csv')\nopen('templates/frame.html')",
        ),
        ("tests/test_b.py", "import app.runner"),
        ("tests/test_c.py", "import web"),
    ]);
    assert_tests(
        &sandbox,
        &[
            ("src/app/migrations/0001_i.py", "a b"),
            ("src/app/cli/main.py", "a b"),
            ("src/app/templates/base.html", "a b"),
            ("templates/frame.html", "a c"),
            ("src/app/rows.csv", "a"),
        ],
    );
}
