//! The cache of facts costs time at worst, and never changes a result.

use std::fs;

use super::{REGISTRY, entries, project};
use crate::sandbox::Sandbox;

fn assert_warm_equals_cold(sandbox: &Sandbox) -> Vec<String> {
    let warm = entries(sandbox);
    sandbox.sh("mv .git/trueup/cache .git/warm");
    assert_eq!(warm, entries(sandbox));
    sandbox.sh("rm -r .git/trueup/cache; mv .git/warm .git/trueup/cache");
    warm
}

#[test]
fn edits_renames_and_settings_give_the_cold_result() {
    let reads = "(Path(__file__).parents[2] / 'packs/one').read_text()\nimport app.runner";
    let sandbox = project(&[("tests/a/test_a.py", reads), ("packs/one", "")]);
    let mut before = assert_warm_equals_cold(&sandbox);
    let changes = [
        "echo '; import app.cli' >> tests/a/test_a.py",
        "mkdir tests/a/deep; git mv tests/a/test_a.py tests/a/deep",
        "mkdir src/app/runner; git mv src/app/runner.py src/app/runner/__init__.py",
        &format!("echo 'modules: [{{module: b, test_dirs: [tests/a]}}]' > {REGISTRY}"),
        "echo 'census: {watch: [src/app/cli/**]}' > .trueup.yml",
        "echo 'census: {import_roots: [.]}' > .trueup.yml",
    ];
    for change in changes {
        sandbox.sh(&format!("{change}; git add -A"));
        let after = assert_warm_equals_cold(&sandbox);
        assert_ne!(after, before, "{change}");
        before = after;
    }
}

#[test]
fn a_warm_run_reads_no_source() {
    let sandbox = project(&[("tests/a/test_a.py", "import app")]);
    let expected = entries(&sandbox);
    sandbox.sh("rm -f .git/objects/$(git rev-parse :tests/a/test_a.py | sed 's|..|&/|')");
    sandbox.sh("trueup check");
    assert_eq!(expected.len(), 1);
}

#[test]
fn damage_changes_nothing_and_is_mended() {
    let sandbox =
        project(&[("tests/a/test_a.py", "import app.runner"), ("tests/test_b.py", "import app")]);
    let expected = entries(&sandbox);
    let file = sandbox.root.join(".git/trueup/cache/python-facts-recent");
    let sound = fs::read(&file).unwrap();
    let altered = bstr::ByteSlice::replace(&sound[..], "app/runner", "app/cli/ma");
    for damaged in [&altered[..], &sound[..sound.len() / 2], &[], &[0; 4096], &[0xff; 4096]] {
        fs::write(&file, damaged).unwrap();
        fs::write(file.with_file_name("census-inputs"), damaged).unwrap();
        assert_eq!(entries(&sandbox), expected);
        assert_ne!(fs::read(&file).unwrap(), damaged);
    }
    sandbox.sh("rm -r .git/trueup/cache; echo > .git/trueup/cache");
    assert_eq!(entries(&sandbox), expected);
}

#[test]
fn many_worktrees_share_one_cache_at_once() {
    let sandbox = project(&[("tests/a/test_a.py", "import app")]);
    sandbox.sh("trueup write; git commit -qm start");
    sandbox.sh(r#"
        for n in 1 2 3 4 5 6 7 8; do git worktree add -q ../w$n; done
        for n in 1 2 3 4 5 6 7 8; do (
            cd ../w$n
            for round in 1 2 3; do
                { echo "import app.runner"; seq -f "f('x/$n/$round/%g')" 3000; } > tests/a/test_$n.py
                git add -A; trueup write
                grep -q tests/a/test_$n.py .github/ci-consumer-census.json
            done
        ) & jobs="$jobs $!"; done
        for job in $jobs; do wait $job; done
        test -z "$(find .git/trueup/cache -name '.*')""#);
}

/// Most of these runs take the shortcut for edits that change nothing.
#[test]
fn any_run_of_edits_gives_the_cold_result() {
    let lines =
        ["import app.runner", "import app.cli", "open('packs/one')", "x = 1", "# note", "def (:"];
    let files =
        ["tests/a/test_a.py", "tests/a/conftest.py", "tests/b/test_b.py", "src/app/runner.py"];
    let sandbox = project(&files.map(|path| (path, "")));
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..25 {
        let text = [(); 2].map(|()| random.choice(lines).unwrap()).join("\n");
        sandbox.write(random.choice(files).unwrap(), text);
        let rare = [
            "mkdir -p packs; touch packs/one",
            "rm -f packs/one",
            "echo {} > .github/ci-consumer-census.json || true",
        ];
        sandbox.sh(&format!("{}; git add -A", rare.get(random.usize(..9)).unwrap_or(&"true")));
        sandbox.sh("trueup write; cp -r .git/trueup/cache .git/warm; rm -r .git/trueup/cache; trueup check");
        sandbox.sh("rm -r .git/trueup/cache; mv .git/warm .git/trueup/cache");
    }
}
