//! Generators that print their file: what they see, their approval, their order and their limits.

use crate::sandbox::{Sandbox, assert_contains};

const INDEX: &str = "\
generators:
  - output: docs/index.md
    run: [sh, make.sh]
    tools: [make.sh]
    inputs: ['docs/**/*.md']
";

/// A repository whose approved generator runs `script`, and logs each run in `~/runs`.
fn generating(config: &str, script: &str) -> Sandbox {
    let repo = Sandbox::new();
    let script = format!("echo run >>~/runs\n{script}\n");
    repo.commit(&[
        (".trueup.yml", config),
        ("make.sh", &script),
        ("docs/a.md", "a\n"),
        ("other.txt", ""),
    ]);
    repo.sh("touch ~/runs; trueup trust");
    repo
}

fn runs(repo: &Sandbox) -> usize {
    repo.sh("cat ~/runs").lines().count()
}

#[test]
fn the_command_sees_exactly_the_staged_tools_and_inputs() {
    let repo =
        generating(INDEX, "find . -type f | sort; cat docs/a.md; env | grep -c ^GIT_ || true");
    repo.sh("echo unstaged >docs/a.md; touch docs/untracked.md; GIT_AUTHOR_NAME=x trueup write; trueup check");
    assert_eq!(repo.read("docs/index.md"), "./docs/a.md\n./make.sh\na\n0\n");
}

#[test]
fn new_code_does_not_run_until_it_is_approved() {
    let edits = [
        ("make.sh", "echo run >>~/runs; echo new".into()),
        (".trueup.yml", INDEX.replace("[sh,", "[bash,")),
    ];
    for (path, contents) in edits {
        let repo = generating(INDEX, "echo old");
        repo.stage(&[(path, &contents)]);
        assert_contains(&repo.fails(2, "trueup write"), "run `trueup trust`");
        assert_eq!(runs(&repo), 0);
        assert_contains(&repo.sh("trueup trust; trueup write"), "tool: make.sh");
        assert_eq!(runs(&repo), 1);
    }
}

#[test]
fn check_shows_what_it_could_check_beside_an_unapproved_generator() {
    let repo = generating(&format!("inventory:\n{INDEX}"), "echo old");
    repo.commit(&[("make.sh", "echo new")]);
    assert_contains(&repo.fails(2, "trueup check"), "tests/test-inventory.json is stale");
    let said = repo.fails(2, "trueup check --range HEAD");
    assert_eq!(said.matches("tests/test-inventory.json is stale").count(), 2, "{said}");
    assert_contains(&said, "give `trueup trust` the same `--rev` or `--range`");
    repo.fails(1, "trueup trust --range HEAD; trueup check --range HEAD");
}

#[test]
fn a_script_listed_only_as_an_input_still_needs_approval() {
    let repo = generating(
        "generators: [{output: out, run: [sh, -e, ./make.sh], inputs: ['**']}]",
        "echo old",
    );
    repo.sh("echo more >other.txt; git add -A; trueup write");
    assert_contains(
        &repo.fails(2, "echo 'echo new' >make.sh; git add -A; trueup write"),
        "trueup trust",
    );
}

#[test]
fn an_input_that_python_would_import_instead_of_a_library_needs_approval() {
    let config = "generators: [{output: out, run: [./bin/make.py], inputs: ['**']}]";
    let repo = generating(config, "");
    repo.stage(&[("bin/make.py", "#!/bin/sh\n"), ("bin/data.py", "")]);
    repo.sh("chmod +x bin/make.py; git add -A; trueup trust");
    repo.stage(&[("bin/data.py", "edited"), ("json.py", ""), ("bin/more/json.py", "")]);
    repo.sh("trueup write");
    for path in ["bin/json.py", "bin/re/__init__.py", "bin/__pycache__/data.cpython-311.pyc"] {
        repo.stage(&[(path, "")]);
        assert_contains(&repo.fails(2, "trueup write"), "trueup trust");
        repo.sh("trueup trust");
    }
}

#[test]
fn approval_stays_in_its_clone_and_can_be_withdrawn() {
    let repo = generating(INDEX, "echo text");
    repo.sh("trueup write; git commit -qm index; git worktree add -q ~/linked; trueup -C ~/linked check");
    repo.fails(2, "git clone -q . ~/clone; trueup -C ~/clone check");
    repo.fails(2, "trueup trust --revoke; trueup check");
    repo.sh("trueup trust --range HEAD~..HEAD; trueup check --range HEAD~..HEAD");
}

#[test]
fn one_output_can_feed_another_in_any_order() {
    let config = "\
inventory: {output: count, include: [docs/*]}
generators:
  - {output: third, run: [cat, second, second], inputs: [second]}
  - {output: second, run: [cat, count], inputs: [count]}
";
    let repo = generating(config, "");
    repo.sh("trueup write; trueup check");
    assert_eq!(repo.read("third"), repo.read("count").repeat(2));
}

#[test]
fn the_census_sees_a_generated_test() {
    let repo = generating(
        "census:\ngenerators: [{output: tests/test_made.py, run: [echo, import app]}]",
        "",
    );
    repo.stage(&[("src/app.py", "")]);
    repo.sh("trueup write; trueup check");
    assert_contains(&repo.read(".github/ci-consumer-census.json"), "tests/test_made.py");
}

#[test]
fn a_cycle_is_an_error() {
    let config = "generators: [{output: a, run: [cat, b], inputs: [b]}, {output: b, run: [cat, a], inputs: [a]}]";
    assert_contains(&generating(config, "").fails(2, "trueup write"), "a cycle: each of a, b");
}

#[test]
fn a_failure_changes_nothing_and_says_why() {
    let cases = [
        ("echo half; echo 'no such heading' >&2; exit 3", "no such heading"),
        ("sleep 600 & sleep 600", "time limit of 1 s"),
        ("head -c 140000000 /dev/zero", "more than the limit of 128 MiB"),
        ("kill -9 $$", "signal"),
    ];
    for (script, cause) in cases {
        let timeout = if script.contains("sleep") { 1 } else { 60 };
        let repo = generating(&format!("{INDEX}    timeout: {timeout}\ninventory:\n"), script);
        assert_contains(&repo.fails(2, "mkdir ~/tmp; TMPDIR=~/tmp trueup write"), cause);
        assert_eq!(repo.sh("git status -s; ls -A ~/tmp"), "");
    }
}

#[test]
fn an_interrupt_ends_the_command() {
    let repo = generating(INDEX, "echo $$ >~/pid; kill -TERM $PPID; exec sleep 600");
    repo.fails(143, "mkdir ~/tmp; TMPDIR=~/tmp trueup write; exit");
    assert_eq!(repo.sh("git status -s; ls -A ~/tmp"), "");
    repo.fails(1, "kill -0 $(cat ~/pid)");
}

#[test]
fn a_symbolic_link_cannot_bring_in_a_file_from_outside() {
    let repo = generating(INDEX, "cat docs/*.md");
    repo.sh("ln -s a.md docs/b.md; git add -A; trueup write");
    assert_eq!(repo.read("docs/index.md"), "a\na\n");
    let message = repo.fails(2, "ln -s ~/.gitconfig docs/c.md; git add -A; trueup write");
    assert_contains(&message, "docs/c.md leads outside");
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    let repo = generating(
        "generators: [{output: out, run: [./make.sh, '$(id); *'], tools: [make.sh]}]",
        "",
    );
    repo.write("make.sh", "#!/bin/sh\necho \"$1\"\n");
    repo.sh("chmod +x make.sh; git add -A; trueup trust; trueup write");
    assert_eq!(repo.read("out"), "$(id); *\n");
}
