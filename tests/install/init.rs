//! `init`: a set-up with which the next commit succeeds, and that spares what was there.

use super::*;
use crate::sandbox::{OBEYING_PERMISSIONS, assert_contains};

const PYTHON: [(&str, &str); 2] =
    [("src/app/__init__.py", ""), ("tests/test_app.py", "import app, os\nos.chdir('/')\n")];

fn driver_of(repo: &Sandbox, path: &str) -> String {
    let output = repo.command("git").args(["check-attr", "merge", "--", path]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().split_whitespace().last().unwrap().into()
}

#[test]
fn a_python_project_gets_true_files_at_once_and_a_second_run_changes_nothing() {
    let repo = Sandbox::new();
    repo.commit(&PYTHON);
    let plan = repo.sh("trueup init --dry-run");
    assert_contains(&plan, "import_roots: [\"src\"]");
    assert_contains(&plan, "tests/test-inventory.json merge=trueup-inventory");
    assert_eq!(repo.status(), "");

    assert_contains(&repo.sh("cd src; trueup init"), "trueup install");
    assert_eq!(
        repo.status(),
        "A  .gitattributes\nA  .github/ci-consumer-census.json\nA  .trueup.yml\nA  tests/test-inventory.json"
    );
    assert_contains(&repo.read(".github/ci-consumer-census.json"), "src/app/__init__.py");
    repo.sh("trueup check; trueup install; git commit -qm start");
    assert!(repo.sh("trueup init").starts_with(".trueup.yml and its files are up to date."));
    assert_eq!(repo.status(), "");
}

#[test]
fn a_repository_without_tests_gets_only_drivers() {
    for files in [&[][..], &[("Cargo.lock", ""), ("CHANGELOG.md", ""), ("src/lib.rs", "")]] {
        let repo = Sandbox::new();
        repo.stage(files);
        assert_contains(&repo.sh("trueup init 2>&1"), "no test files");
        repo.sh("trueup install; git commit -qm start");
        assert_eq!(repo.sh("git ls-files | wc -l").trim(), (files.len() + 2).to_string());
        assert_eq!(driver_of(&repo, "Cargo.lock") == "trueup-toml", !files.is_empty());
    }
}

#[test]
fn nothing_that_would_refuse_the_next_commit_is_turned_on() {
    for (path, contents, held_back) in [
        ("a.agent.yaml", "profile-id: [", "`profiles`"),
        (
            "tests/architectural/global_state_allowlist/S1.yaml",
            "shard: S1\nrows: []\n",
            "`isolation`",
        ),
        (".github/ci-module-registry.yml", "modules: 3", "`census`"),
        (".github/workflows/ci-router.yml", "jobs: {a: {steps: []}}", "the routing gate"),
    ] {
        let repo = Sandbox::new();
        repo.stage(&[PYTHON[0], PYTHON[1], (path, contents)]);
        assert_contains(&repo.sh("trueup init 2>&1"), &format!("{held_back} stays off"));
        repo.sh("trueup install; git commit -qm start; trueup check");
    }
}

#[test]
fn paths_that_have_a_driver_keep_it_and_the_file_keeps_its_bytes() {
    let repo = Sandbox::new();
    let own = "# ours\r\nlock.json -merge\r\n*.toml merge=other";
    let empty = ["lock.json", "a.json", "a.toml", "kitty-specs/001/meta.json"].map(|it| (it, ""));
    repo.stage(&[&empty[..], &[(".gitattributes", own)]].concat());
    repo.sh("trueup init");
    let text = repo.read(".gitattributes");
    assert!(text.ends_with(own) && !text.replace("\r\n", "").contains('\n'), "{text:?}");
    assert!(!text.contains("trueup-toml"));
    for (path, driver) in [
        ("lock.json", "unset"),
        ("a.json", "trueup-json"),
        ("kitty-specs/001/meta.json", "trueup-meta"),
        ("kitty-specs/002/issue-matrix.json", "trueup-issue-matrix"),
    ] {
        assert_eq!(driver_of(&repo, path), driver);
    }
}

#[test]
fn a_later_run_serves_what_has_been_configured_since() {
    let repo = project();
    let outputs = ["#a b/\"[c]\".json", "!top.json", "é/out.json"];
    let generators = outputs.map(|it| format!("  - {{output: '{it}', run: [echo]}}\n")).concat();
    let config =
        format!("isolation: {{allowlist: allowed, min_files: 0}}\ngenerators:\n{generators}");
    repo.write(".trueup.yml", &config);
    assert_contains(&repo.sh("trueup init"), "trueup trust");
    assert_eq!(repo.sh("git show :.trueup.yml") + "\n", config);
    assert!(outputs.iter().all(|it| driver_of(&repo, it) == "trueup-generated"));
    assert_eq!(driver_of(&repo, "#a b/\"c\".json"), "trueup-json");
    assert_eq!(driver_of(&repo, "allowed/S7.yaml"), "trueup-allowlist");
    assert_eq!(driver_of(&repo, "allowed/seal.json"), "trueup-allowlist");
    assert_contains(&repo.sh("trueup init"), "up to date");
}

#[test]
fn a_failure_leaves_no_file_behind() {
    for (obstacle, cause) in [
        ("touch .git/index.lock;", "index.lock"),
        ("chmod a-w tests;", "cannot write"),
        ("chmod a-w .;", "cannot write"),
        ("ln -s elsewhere .gitattributes; git add .gitattributes;", "symbolic link"),
    ] {
        let repo = Sandbox::new();
        repo.commit(&[("tests/test_a.sh", "")]);
        repo.sh(obstacle);
        let before = repo.status();
        assert_contains(&repo.fails(2, &format!("{OBEYING_PERMISSIONS} trueup init")), cause);
        repo.sh("chmod -R u+w .");
        assert_eq!(repo.status(), before);
    }
}

#[test]
fn tests_in_other_languages_are_counted_and_the_cost_on_a_server_is_said() {
    for (first, second, language) in [
        ("src/a.test.ts", "web/b.spec.jsx", "JavaScript or TypeScript"),
        ("a_test.go", "cmd/b_test.go", "Go"),
        ("tests/cli.rs", "crates/b/tests/b.rs", "Rust"),
    ] {
        let repo = Sandbox::new();
        repo.commit(&[(first, "")]);
        let said = repo.sh("trueup init");
        assert_contains(&said, &format!("1 {language} test file\n"));
        assert_contains(said.split_once("On a server").unwrap().1, ".github/test-inventory.json");
        repo.sh("trueup install");
        repo.commit(&[(second, "")]);
        assert_contains(&repo.read(".github/test-inventory.json"), ": 2}");
    }
}

#[test]
fn a_macro_that_chooses_a_driver_wins_wherever_it_is_defined() {
    let repo = Sandbox::new();
    let own = "m.json keep\nn.json local\n[attr]keep merge=binary\n";
    repo.stage(&[("a.json", ""), ("m.json", ""), ("n.json", ""), (".gitattributes", own)]);
    repo.write(".git/info/attributes", "[attr]local -merge\n");
    let said = repo.sh("trueup init");
    assert_contains(&said, "merge=binary: m.json");
    assert_contains(&said, "-merge: n.json");
    let drivers = ["a.json", "m.json", "n.json"].map(|path| driver_of(&repo, path));
    assert_eq!(drivers, ["trueup-json", "binary", "unset"]);
}

#[test]
fn replaced_drivers_are_named_and_taken_over_in_every_file_of_attributes() {
    let repo = Sandbox::new();
    let records =
        ["status.events.jsonl", "meta.json", "traces/a.md"].map(|it| format!("kitty-specs/m/{it}"));
    repo.stage(&records.each_ref().map(|path| (path.as_str(), "")));
    repo.commit(&[
        (".gitattributes", "kitty-specs/**/status.events.jsonl merge=spec-kitty-event-log\r\n"),
        ("kitty-specs/.gitattributes", "**/traces/*.md merge=spec-kitty-traces -diff\n"),
    ]);
    repo.write(".git/info/attributes", "kitty-specs/**/meta.json merge=spec-kitty-meta\n");
    for command in ["trueup init", "trueup install; trueup doctor"] {
        let said = repo.sh(command);
        assert_contains(
            &said,
            "merge=spec-kitty-meta, by .git/info/attributes: kitty-specs/m/meta.json",
        );
        assert_contains(&said, "trueup init --take-over");
        assert!(!said.contains("trueup-meta"), "{said}");
    }
    let planned = repo.sh("git commit -qm start; trueup init --take-over --dry-run");
    assert_eq!((repo.status().as_str(), &*driver_of(&repo, &records[1])), ("", "spec-kitty-meta"));
    for said in [planned, repo.sh("trueup init --take-over"), repo.sh("trueup doctor")] {
        assert_contains(&said, "trueup-meta                1 file\n");
        assert!(!said.contains("spec-kitty"), "{said}");
    }
    assert_eq!(repo.read(".gitattributes").matches("status.events.jsonl").count(), 1);
    repo.sh("git commit -qm switch; rm .git/info/attributes");
    let drivers = records.map(|path| driver_of(&repo, &path));
    assert_eq!(drivers, ["trueup-event-log", "trueup-meta", "trueup-traces"]);
}

#[test]
fn the_profiles_that_tests_use_do_not_keep_the_gate_off() {
    let repo = Sandbox::new();
    repo.stage(&[
        ("a.agent.yaml", "profile-id: a\nname: A\n"),
        ("tests/b.agent.yaml", "profile-id: ["),
    ]);
    assert_contains(&repo.sh("trueup init; trueup check"), "profiles: a gate");
}

#[test]
fn lock_files_and_lists_get_drivers_and_the_approval_of_their_managers_is_offered() {
    let repo = Sandbox::new();
    let drivers = [
        ("go.mod", "lines"),
        ("go.sum", "lines"),
        ("web/yarn.lock", "lines"),
        ("requirements-dev.txt", "lines"),
        (".dockerignore", "lines"),
        ("pnpm-lock.yaml", "yaml"),
        ("composer.lock", "json"),
        ("uv.lock", "toml"),
    ];
    repo.stage(&drivers.map(|(path, _)| (path, "")));
    for command in ["trueup init", "trueup install 2>&1", "trueup doctor"] {
        let said = repo.sh(command);
        assert_contains(&said, "trueup trust");
        assert_contains(&said, "conflicts in ");
    }
    for (path, driver) in drivers {
        assert_eq!(driver_of(&repo, path), format!("trueup-{driver}"));
    }
    let said = repo.sh("trueup trust >/dev/null; trueup init; trueup install 2>&1; trueup doctor");
    assert!(!said.contains("trust"), "{said}");
}
