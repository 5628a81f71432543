//! `trueup select` with no router, `select --tests` and `census why`.

use serde_json::{Value, json};

use crate::census::{REGISTRY, project};
use crate::sandbox::{Sandbox, assert_contains};

/// The selection on one line, with test files shortened to the part after `test_`.
pub fn select(sandbox: &Sandbox, arguments: &str) -> String {
    let lines = sandbox.sh(&format!("trueup select {arguments}"));
    let short = lines.lines().map(|it| it.rsplit("/test_").next().unwrap().trim_end_matches(".py"));
    short.collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_tests(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (path, expected) in cases {
        assert_eq!(select(sandbox, &format!("--tests {path}")), *expected, "{path}");
    }
}

#[test]
fn modules_are_selected_by_root_ownership_and_consumption() {
    let registry = "modules:\n- {module: cli, roots: [src/app/cli]}\n- {module: next, roots: [src/app/next/]}\n- module: idle";
    let sandbox = project(&[
        (".trueup.yml", "census: {ignore: ['**/*.md']}"),
        (REGISTRY, registry),
        ("tests/cli/test_a.py", "import app.next.step, app.runner"),
    ]);
    let cases = [
        ("src/app/cli", "cli"),
        ("src/app/next/step.py", "cli next"),
        ("src/app/runner.py", "cli"),
        ("tests/next/test_gone.py", "next"),
        ("src/app/__init__.py", "cli"),
        ("uv.lock", "cli idle next"),
        ("README.md .github/ci-consumer-census.json .github/ci-consumer-runtime.json", ""),
    ];
    for (paths, expected) in cases {
        assert_eq!(select(&sandbox, paths), expected, "{paths}");
    }
    assert_eq!(sandbox.sh("cd src/app; trueup select runner.py"), "cli");
    sandbox.sh("git commit -qm start; git rm -q src/app/runner.py; git commit -qm gone");
    assert_eq!(
        [select(&sandbox, "--since HEAD~"), select(&sandbox, "src/app/runner.py")],
        ["cli", "cli"]
    );
}

#[test]
fn nine_ways_to_break_a_test_each_select_that_test_alone() {
    let root = "from pathlib import Path\nROOT = Path(__file__).parents[1]\n";
    let sandbox = project(&[
        ("tests/test_late.py", "def test():\n  from app import late"),
        ("tests/test_deleted.py", "from app import deleted"),
        ("tests/test_importlib.py", "importlib.import_module('app.dynamic')"),
        ("tests/test_patch.py", "mock.patch('app.patched.Thing.method')"),
        ("tests/test_child.py", "subprocess.run([sys.executable, '-m', 'app.tool'])"),
        ("tests/db/conftest.py", "import app.store"),
        ("tests/db/deep/test_fixture.py", "def test(store): pass"),
        ("tests/test_data.py", &format!("{root}(ROOT / 'data' / 'table.csv').read_text()")),
        ("tests/test_script.py", &format!("{root}run(['sh', str(ROOT / 'ci' / 'build.sh')])")),
        ("tests/test_unrelated.py", &format!("{root}import app.runner, app.later")),
        ("src/app/store.py", "from .engine import connect"),
        ("src/app/tool/__main__.py", "import app.behind_tool"),
        ("data/table.csv", ""),
        ("ci/build.sh", ". \"$(dirname \"$0\")/lib.sh\"\npython -m app.builder"),
        ("ci/lib.sh", ""),
    ]);
    sandbox.sh("cd src/app; touch late.py deleted.py dynamic.py patched.py engine.py behind_tool.py builder.py");
    sandbox.commit(&[]);
    assert_tests(
        &sandbox,
        &[
            ("src/app/late.py", "late"),
            ("src/app/dynamic.py", "importlib"),
            ("src/app/patched.py", "patch"),
            ("src/app/behind_tool.py", "child"),
            ("tests/db/conftest.py", "fixture"),
            ("src/app/engine.py", "fixture"),
            ("data/table.csv", "data"),
            ("ci/build.sh", "script"),
            ("ci/lib.sh", "script"),
            ("src/app/builder.py", "script"),
            ("src/app/cli/main.py", "fixture child deleted importlib late patch script unrelated"),
        ],
    );
    sandbox.sh("git rm -q src/app/deleted.py");
    assert_tests(&sandbox, &[("", "deleted"), ("src/app/deleted.py", "deleted")]);
    sandbox.sh("git mv src/app/late.py src/app/later.py; git rm -q tests/test_data.py; git commit -qm move");
    assert_tests(
        &sandbox,
        &[("--since HEAD~", "deleted late unrelated"), ("src/app/deleted.py", "deleted")],
    );
}

#[test]
fn the_selection_is_exactly_the_tests_that_lead_to_the_change() {
    const SOURCES: usize = 12;
    let forms = [
        "import app.m#",
        "from app import m#",
        "def f(): patch('app.m#.x')",
        "run(['python', 'src/app/m#.py'])",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..4 {
        let sandbox = project(&[]);
        // The sources come first and then the tests. Cycles are welcome.
        let uses: Vec<Vec<usize>> = (0..SOURCES + 8)
            .map(|_| (0..random.usize(..3)).map(|_| random.usize(..SOURCES)).collect())
            .collect();
        for (at, used) in uses.iter().enumerate() {
            let lines = used
                .iter()
                .map(|to| random.choice(forms).unwrap().replace('#', &to.to_string()) + "\n");
            let name = if at < SOURCES { "src/app/m" } else { "tests/test_" };
            sandbox.write(&format!("{name}{at}.py"), lines.collect::<String>());
        }
        // A source that no test leads to would select all that use its package.
        let all: String = (0..SOURCES).map(|at| format!("import app.m{at}\n")).collect();
        sandbox.stage(&[("tests/test_all.py", &all)]);
        for changed in 0..SOURCES {
            let mut hit: Vec<_> = (0..uses.len()).map(|at| at == changed).collect();
            for at in (0..uses.len()).cycle().take(uses.len() * uses.len()) {
                hit[at] |= uses[at].iter().any(|&to| hit[to]);
            }
            let mut expected: Vec<_> =
                (SOURCES..uses.len()).filter(|&at| hit[at]).map(|at| at.to_string()).collect();
            expected.push("all".into());
            assert_tests(&sandbox, &[(&format!("src/app/m{changed}.py"), &expected.join(" "))]);
        }
    }
}

#[test]
fn indirect_ways_to_a_source_are_followed() {
    let sandbox = project(&[
        ("pyproject.toml", "[project.scripts]\ndo-it = 'app.runner:main'"),
        ("tests/test_command.py", "run(['do-it', '--help'])"),
        ("tests/test_inline.py", "run([python, '-c', 'from app.cli import x, main'])"),
        ("tests/test_plugins.py", "import app.loader"),
        ("tests/test_helper.py", "import helper"),
        ("tests/test_tool.py", "sys.path.insert(0, TOOLS)\nimport lint"),
        ("tests/test_shell.py", "run(f'{python} {ROOT}/tools/report.py --all', shell=True)"),
        ("tests/other/test_other.py", "import util"),
        ("tests/other/util.py", ""),
        ("tests/third/test_third.py", "import util"),
        ("tests/third/util.py", ""),
        ("tests/helper.py", "import app.next.step"),
        ("src/app/loader.py", "import_module(f'app.plugins.{name}')"),
        ("src/app/plugins/one.py", ""),
        ("tools/lint.py", ""),
        ("tools/report.py", ""),
    ]);
    assert_tests(
        &sandbox,
        &[
            ("src/app/runner.py", "command"),
            ("src/app/cli/main.py", "inline"),
            ("src/app/plugins/one.py", "plugins"),
            ("src/app/next/step.py", "helper"),
            ("src/app/__init__.py", "command helper inline plugins"),
            ("tools/lint.py", "tool"),
            ("tools/report.py", "shell"),
            ("tests/other/util.py", "other"),
            ("tests/third/util.py", "third"),
        ],
    );
}

#[test]
fn scripts_in_a_listed_folder_and_scripts_with_no_mode_are_read() {
    let sandbox = project(&[
        ("tests/test_all.py", "for it in Path('ci/steps').glob('*.sh'): run(['sh', it])"),
        ("tests/test_bin.py", "run([python, 'bin/tool']); open('NOTES')"),
        ("ci/steps/one.sh", "python -m app.runner"),
        ("bin/tool", "#!/usr/bin/env python\nfrom app.cli import main"),
        ("NOTES", "See app.runner for more."),
        ("tests/test_direct.py", "import app.runner"),
    ]);
    assert_tests(&sandbox, &[("src/app/runner.py", "all direct"), ("src/app/cli/main.py", "bin")]);
}

#[test]
fn modules_that_only_the_settings_name_are_followed() {
    let sandbox = project(&[
        ("pyproject.toml", "[project.entry-points.'app.formats']\ncsv = 'app.runner:Csv'"),
        ("tox.ini", "[pytest]\naddopts = -q -p tests.plugin"),
        ("src/app/loader.py", "entry_points(group='app.formats')"),
        ("tests/plugin.py", ""),
        ("tests/test_a.py", "import app.loader"),
        ("tests/test_b.py", ""),
    ]);
    assert_tests(&sandbox, &[("src/app/runner.py", "a"), ("tests/plugin.py", "a b")]);
}

#[test]
fn tests_that_share_a_data_folder_are_told_apart() {
    let reads = |name| format!("DATA = Path(__file__).parent / 'data'\nopen(DATA / '{name}')");
    let sandbox = project(&[
        ("tests/test_a.py", &reads("a.csv")),
        ("tests/test_b.py", &reads("b.csv")),
        ("tests/conftest.py", &reads("all.csv")),
        ("tests/data/a.csv", ""),
        ("tests/data/b.csv", ""),
    ]);
    assert_tests(&sandbox, &[("tests/data/a.csv", "a"), ("tests/data/b.csv", "b")]);
    sandbox.stage(&[("tests/test_c.py", "from test_b import DATA\nload(DATA)")]);
    assert_tests(&sandbox, &[("tests/data/a.csv", "a b c")]);
}

#[test]
fn an_output_that_a_test_consumes_is_not_ignored() {
    let sandbox = project(&[
        ("tests/a/test_a.py", "open('.github/ci-consumer-census.json')"),
        ("tests/b/test_b.py", ""),
    ]);
    sandbox.sh("trueup write");
    for form in ["", "--tests"] {
        assert_eq!(select(&sandbox, &format!("{form} .github/ci-consumer-census.json")), "a");
    }
}

#[test]
fn data_that_no_test_is_known_to_consume_selects_every_test() {
    let sandbox = project(&[
        (".trueup.yml", "census: {ignore: ['*.md']}"),
        (
            "tests/test_a.py",
            "open('README.md'); open('tox.ini'); open('packs/named.yml'); open('etc/site.yml')",
        ),
        ("tests/test_b.py", "load('site.yml'); load('guessed.yml')"),
        ("tests/test_c.py", "os.listdir('packs/listed'); Path('packs').rglob('*.py')"),
        ("tests/support.py", ""),
        ("setup.py", "open('VERSION')"),
    ]);
    sandbox.sh("mkdir -p etc packs/listed; touch etc/site.yml README.md NEWS.md tox.ini VERSION packs/{named,guessed,listed/x}.yml; git add -A");
    assert_tests(
        &sandbox,
        &[
            ("README.md", "a"),
            ("NEWS.md .github/ci-consumer-census.json", ""),
            ("etc/site.yml", "a b"),
            ("packs/named.yml", "a c"),
            ("packs/listed/x.yml", "c"),
            ("packs/listed/gone.yml", "c"),
            ("packs/guessed.yml", "a b c"),
            ("VERSION", "a b c"),
            ("tox.ini", "a b c"),
        ],
    );
}

#[test]
fn what_does_not_parse_is_always_selected() {
    let sandbox = project(&[
        ("tests/test_bad.py", "def (:"),
        ("tests/under/conftest.py", "def (:"),
        ("tests/under/test_under.py", ""),
        ("tests/test_good.py", "lint('tests/test_bad.py')"),
    ]);
    sandbox.stage(&[("tests/test_user.py", "import app.runner")]);
    assert_tests(&sandbox, &[("src/app/runner.py", "bad user under")]);
}

#[test]
fn since_counts_from_where_the_branch_left() {
    let sandbox =
        project(&[("tests/test_a.py", "import app.runner"), ("tests/test_b.py", "import app.cli")]);
    sandbox.sh("git commit -qm start; git branch topic");
    sandbox.commit(&[("src/app/runner.py", "x = 1")]);
    sandbox.sh("git switch -q topic");
    sandbox.commit(&[("src/app/cli/__init__.py", "x = 1")]);
    assert_tests(&sandbox, &[("--since main", "b"), ("", "")]);
    assert_contains(
        &sandbox.fails(2, "trueup select --since nowhere"),
        "`nowhere` names no commit",
    );
}

#[test]
fn tests_that_are_not_found_are_an_error_and_not_an_empty_answer() {
    assert_contains(&project(&[]).fails(2, "trueup select --tests x"), "census.tests");
}

#[test]
fn programs_get_json_and_github_gets_a_matrix() {
    let paths = ["tests/a/test_1.py", "tests/a/test_\n2.py", "tests/b/test_3.py"];
    let sandbox = project(&paths.map(|path| (path, "import app")));
    let [one, two, three] = paths;
    let output = |arguments: &str| {
        let text = sandbox.sh(&format!("trueup select {arguments}"));
        assert!(arguments.contains("json") || !text.contains('\n'));
        serde_json::from_str::<Value>(&text).unwrap()
    };
    assert_eq!(output("src --format json"), json!(["a", "b"]));
    assert_eq!(
        output("src --format github"),
        json!({"include": [{"module": "a", "tests": [two, one]}, {"module": "b", "tests": [three]}]})
    );
    assert_eq!(
        output("src --format github --tests --jobs 2"),
        json!({"include": [{"shard": 1, "tests": [two, three]}, {"shard": 2, "tests": [one]}]})
    );
    assert_eq!(
        output(".github/ci-consumer-census.json --format github --tests"),
        json!({"include": []})
    );
    assert_eq!(sandbox.sh("trueup select --tests src").lines().count(), 3);
}

#[test]
fn why_shows_the_chain_of_evidence() {
    let sandbox = project(&[
        ("src/app/runner.py", "open('packs/one.yml')"),
        ("packs/one.yml", ""),
        ("tests/a/conftest.py", "import app.runner"),
        ("tests/a/test_a.py", ""),
        ("tests/a/test_c.py", ""),
        ("tests/b/test_b.py", "f('packs/one.yml')"),
    ]);
    let expected = "\
Census entries
  b consumes packs/one.yml: static-literal in tests/b/test_b.py
Modules selected
  a, b
Tests selected: 3 of 3
  tests/a/test_a.py, tests/a/test_c.py
    runs under tests/a/conftest.py
    imports src/app/runner.py
    reads packs/one.yml
  tests/b/test_b.py
    names packs/one.yml";
    assert_eq!(sandbox.sh("trueup census why packs/one.yml"), expected);
}

#[test]
fn why_fits_a_screen_unless_all_is_asked_for() {
    let sandbox = project(&[]);
    for at in 0..60 {
        sandbox.write(&format!("tests/m{at}/conftest.py"), "import app.runner");
        sandbox.write(&format!("tests/m{at}/test_a.py"), "");
    }
    let short = sandbox.sh("git add -A; trueup census why src/app/runner.py");
    assert!(short.lines().count() < 36, "{short}");
    assert_contains(&short, "Tests selected: 60 of 60");
    assert_contains(&short, "and 55 more; `--all`");
    let all = sandbox.sh("trueup census why --all src/app/runner.py");
    assert_eq!([" consumes ", "runs under"].map(|it| all.matches(it).count()), [60, 60]);
}
