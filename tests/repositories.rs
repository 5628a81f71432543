//! The main job in repositories as they really are.

use crate::sandbox::{Sandbox, assert_contains};

const CONFIG: &str = "inventory: {include: ['tests/**/test*.py']}\ncensus:\n";
const ATTRIBUTES: &str = "\
tests/test-inventory.json merge=trueup-inventory
.github/ci-consumer-census.json merge=trueup-census
";

/// With the hooks installed before the first commit, on an unborn branch.
fn started(name: &str, options: &str) -> Sandbox {
    let repo = Sandbox::init(name, options);
    repo.stage(&[
        (".trueup.yml", CONFIG),
        (".gitattributes", ATTRIBUTES),
        ("src/app.py", ""),
        ("docs/a", ""),
    ]);
    repo.write("tests/first/test_a.py", "import app\n");
    repo.sh("trueup install; git add -A; git commit -qm first");
    repo
}

/// Commits, merges and rebases, each time adding a test, and holds the results to git's own count.
#[track_caller]
fn assert_main_job(repo: &Sandbox, prelude: &str) {
    let script = r#"
        add() {
            mkdir -p "tests/$1"; echo "import app # $1" >"tests/$1/test_it.py"
            git add --sparse "tests/$1"; git commit -qm "$1"
        }
        git branch start; git branch side; git branch topic
        add main
        git switch -q side; add side; git switch -q main; git merge -q --no-edit side >&2
        git switch -q topic; add topic; git rebase -q main
        trueup check --range start..topic; trueup check
        git fsck --no-dangling --no-progress
        git status --porcelain
        tests=$(git ls-tree -rz --name-only HEAD tests | LC_ALL=C grep -zac '/test[^/]*\.py$')
        git show HEAD:tests/test-inventory.json | grep -q ": $tests}"
        git show HEAD:.github/ci-consumer-census.json | grep -c 'tests/\(first/test_a\|[a-z]*/test_it\).py'"#;
    assert_eq!(repo.sh(&format!("{prelude}\n{script}")), "4");
}

#[test]
fn sha256() {
    assert_main_job(&started("repo", "--object-format=sha256"), "");
}

#[test]
fn reftable() {
    // Git has had reftables since 2.45.
    if Sandbox::new().run("git init -q --ref-format=reftable ~/probe").code == 0 {
        assert_main_job(&started("repo", "--ref-format=reftable"), "");
    }
}

#[test]
fn a_split_index_stays_split() {
    let repo = started("repo", "");
    assert_main_job(&repo, "git config core.splitIndex true; git update-index --split-index");
    assert_contains(&repo.sh("git rev-parse --shared-index-path"), "sharedindex");
}

#[test]
fn a_version_4_index_keeps_its_version() {
    let repo = started("repo", "");
    assert_main_job(&repo, "git config feature.manyFiles true; git update-index --index-version 4");
    assert_eq!(std::fs::read(repo.root.join(".git/index")).unwrap()[7], 4);
}

#[test]
fn a_sparse_index() {
    assert_main_job(&started("repo", ""), "git sparse-checkout set --sparse-index docs");
}

#[test]
fn a_shallow_clone() {
    let repo = started("repo", "");
    repo.commit(&[("docs/b", "")]);
    let clone = r#"git clone -q --depth 1 "file://$PWD" ~/clone; cd ~/clone; trueup install >&2; trueup check --rev HEAD"#;
    assert_main_job(&repo, clone);
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_at_once() {
    let repo = started("repo", "");
    repo.sh("for n in $(seq 20); do echo \"n = $n\" >tests/first/test_z$n.py; done; git add -A; git commit -qm more");
    let clone = r#"
        git config uploadpack.allowFilter true
        git clone -q --filter=blob:none --sparse "file://$PWD" ~/clone; cd ~/clone; trueup install >&2
        GIT_TRACE=~/trace trueup check"#;
    assert_main_job(&repo, clone);
    assert_eq!(repo.sh("grep -c 'built-in: git fetch' ~/trace"), "1");
}

#[test]
fn inside_a_submodule_and_around_it() {
    let repo = started("repo", "");
    let add = "git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library tests/library";
    repo.sh(&format!("{add}; git commit -qm library"));
    assert_main_job(&repo, "");
    assert_main_job(&repo, "cd tests/library; trueup install >&2");
}

#[test]
fn a_separate_git_folder() {
    let repo = started("repo", "");
    assert_main_job(&repo, "git init -q --separate-git-dir ~/elsewhere; trueup install >&2");
}

#[test]
fn symbolic_links_and_crlf() {
    let links = "ln -s first/test_a.py tests/test_link.py; ln -s /nowhere tests/gone; git add -A; git commit -qm links";
    let repo = started("repo", "");
    assert_main_job(
        &repo,
        &format!(
            "git config core.autocrlf true; git ls-files -z | xargs -0 rm; git checkout -q .; {links}"
        ),
    );
    assert!(repo.read("tests/test-inventory.json").ends_with("}\r\n"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a file system that takes any bytes in a name")]
fn odd_bytes_in_paths() {
    let names = r#"
        for name in 'with space' $'new\nline' '[a-z]*?' $'\xff\xfe' '-dash' '"quote'; do
            mkdir "tests/$name"; echo 'import app' >"tests/$name/test_$name.py"
        done
        git add -A; git commit -qm names"#;
    assert_main_job(&started("it's a \"repo\" $HOME\n*", ""), names);
}

#[test]
fn a_commit_is_read_the_same_whatever_the_index_holds() {
    let repo = started("repo", "");
    repo.commit(&[("tests/second/test_b.py", "import app\n")]);
    for change in [
        "touch tests/first/test_new.py; git add -N tests",
        "git add tests",
        "git write-tree",
        "git mv tests/second tests/third; git write-tree",
        "git read-tree HEAD~",
        "git read-tree HEAD:tests",
        "echo damaged >.git/index",
    ] {
        repo.sh(&format!("{change}; trueup check --range HEAD"));
    }
}
