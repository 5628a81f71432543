//! The isolation gate, through real git and the installed hooks.

mod branches;
mod faults;
mod life_cycle;
mod shrinking;

use crate::sandbox::Sandbox;

const FOLDER: &str = "tests/architectural/global_state_allowlist";
const S1: &str = "tests/architectural/global_state_allowlist/S1.yaml";
const SEAL: &str = "tests/architectural/global_state_allowlist/seal.json";
const TEST: &str = "tests/test_a.py";

/// A function with a site for each letter, far enough apart for git to merge their removals.
fn function(name: &str, sites: &str) -> String {
    let site = |letter| {
        format!(
            "    os.environ['{letter}'] = '{name}'\n    check('{letter}')\n    done('{letter}')\n"
        )
    };
    format!("def {name}():\n    start()\n{}\n", sites.chars().map(site).collect::<String>())
}

fn row(file: &str, qualname: &str, count: usize) -> String {
    format!(
        "  - file: {file}\n    qualname: {qualname}\n    kind: os.environ\n    count: {count}\n    \
         class: process-bootstrap\n    reason: Why {qualname} must.\n"
    )
}

fn shard(rows: &[String]) -> String {
    format!("# Ask before you add a row.\nshard: S1\nrows:\n{}", rows.concat())
}

/// The gate is on and these files are staged.
fn staged(settings: &str, files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::new();
    repo.write(".trueup.yml", format!("isolation: {{{settings}}}\n"));
    repo.write(".gitattributes", format!("{FOLDER}/* merge=trueup-allowlist\n"));
    repo.write("tests/__init__.py", "");
    repo.stage(files);
    repo
}

/// These files are committed, and the hooks and drivers are installed.
fn installed(files: &[(&str, &str)]) -> Sandbox {
    let repo = staged("", files);
    repo.sh("git commit -qm start && trueup install");
    repo
}

/// `one` has five allowed sites and `two` has one.
fn allowed() -> Sandbox {
    installed(&[(TEST, &tests("ABCDE", "F")), (S1, &rows_in(TEST, 5, 1))])
}

fn tests(one: &str, two: &str) -> String {
    format!("import os\n\n{}{}", function("one", one), function("two", two))
}

fn rows_in(file: &str, one: usize, two: usize) -> String {
    let rows = [("one", one), ("two", two)].into_iter().filter(|&(_, count)| count > 0);
    shard(&rows.map(|(name, count)| row(file, name, count)).collect::<Vec<_>>())
}

/// The shard as committed, once the commit is known to be true and the working tree clean.
#[track_caller]
fn committed_shard(repo: &Sandbox) -> String {
    assert_eq!(repo.sh("trueup check --rev HEAD && git status --porcelain"), "");
    repo.read(S1)
}

/// Why a commit of these files is refused. Nothing is changed by that.
#[track_caller]
fn refused(repo: &Sandbox, files: &[(&str, &str)]) -> String {
    repo.stage(files);
    let state = "git rev-parse HEAD && git write-tree && git diff";
    let before = repo.sh(state);
    let reason = repo.fails(1, "git commit -qm refused");
    assert_eq!(repo.sh(state), before);
    reason
}
