//! When a manager runs, what it is given, and what becomes of its result. A script stands in for
//! Poetry here; `branches.rs` has the real managers.

use itertools::Itertools;

use crate::sandbox::{Run, Sandbox, assert_contains};

const POETRY: &str = r#"#!/bin/sh
echo "$*" >>~/calls
find . -type f | sort >~/files
cp poetry.lock ~/start
. ~/poetry-does
"#;

/// Each package is `name version`.
fn lock(hash: &str, packages: &[&str]) -> String {
    let entries = packages.iter().map(|package| {
        let (name, version) = package.split_once(' ').unwrap();
        let files = format!("files = [{{file = \"{name}-{version}-py3-none-any.whl\"}}]");
        format!("[[package]]\nname = \"{name}\"\nversion = \"{version}\"\n{files}\n\n")
    });
    format!("{}[metadata]\ncontent-hash = \"{hash}\"\n", entries.format(""))
}

fn manifest(names: &[&str]) -> String {
    let lines = names.iter().map(|name| format!("{name} = \"*\"\n"));
    format!("[tool.poetry.dependencies]\n{}", lines.format(""))
}

const BOTH: [&str; 4] = ["attrs 1.0", "idna 2.0", "mdurl 1.0", "six 1.0"];

/// `main` adds attrs. `side` adds six and upgrades idna.
struct Project(Sandbox);

impl Project {
    fn new() -> Self {
        let project = Self(Sandbox::new());
        let commit = |names: &[&str], hash, packages: &[&str]| {
            project.0.write("api/pyproject.toml", manifest(names));
            project.0.write("api/poetry.lock", lock(hash, packages));
            project.0.commit(&[("api/app.py", "")]);
        };
        commit(&["idna", "mdurl"], "base", &["idna 1.0", "mdurl 1.0"]);
        project.sh("trueup init; trueup install; git commit -qm setup; git switch -qc side");
        commit(&["idna", "mdurl", "six"], "side", &["idna 2.0", "mdurl 1.0", "six 1.0"]);
        project.sh("git switch -q main");
        commit(&["attrs", "idna", "mdurl"], "main", &["attrs 1.0", "idna 1.0", "mdurl 1.0"]);
        project.0.write("../bin/poetry", POETRY);
        project.sh("chmod +x ~/bin/poetry");
        project.poetry_locks(&BOTH);
        project
    }

    fn approved() -> Self {
        let project = Self::new();
        project.sh("trueup trust");
        project
    }

    fn poetry_does(&self, lines: &str) {
        self.0.write("../poetry-does", lines);
    }

    fn poetry_locks(&self, packages: &[&str]) {
        self.0.write("../finished", lock("both", packages));
        self.poetry_does("cp ~/finished poetry.lock");
    }

    #[track_caller]
    fn sh(&self, lines: &str) -> String {
        self.0.sh(&format!("PATH=~/bin:$PATH; {lines}"))
    }

    /// Returns what the merge said.
    #[track_caller]
    fn stops(&self, lines: &str) -> String {
        let said = self.0.fails(1, &format!("PATH=~/bin:$PATH; {lines}"));
        assert_contains(&self.0.read("api/poetry.lock"), "<<<<<<<");
        assert!(!said.contains("take one side"), "{said}");
        said
    }

    fn calls(&self) -> usize {
        self.sh("touch ~/calls; cat ~/calls").lines().count()
    }

    #[track_caller]
    fn assert_finished(&self) {
        assert_eq!(self.sh("git show HEAD:api/poetry.lock") + "\n", lock("both", &BOTH));
        assert_eq!(self.0.status(), "");
    }
}

#[test]
fn the_manager_finishes_a_merge_a_rebase_and_a_merge_of_trees() {
    let project = Project::approved();
    let merged = project.sh("git show $(trueup merge main side):api/poetry.lock");
    assert_eq!(merged + "\n", lock("both", &BOTH));
    for operation in ["merge", "rebase"] {
        project.sh(&format!("rm ~/calls; git switch -q --detach main; git {operation} side"));
        project.assert_finished();
        assert_eq!(project.sh("cat ~/calls"), "lock --no-plugins --no-interaction");
    }
}

#[test]
fn it_starts_from_both_sides_and_sees_no_other_file() {
    let project = Project::approved();
    project.sh("echo unstaged >api/poetry.toml; git merge side");
    assert_eq!(project.sh("cat ~/files"), "./poetry.lock\n./pyproject.toml");
    let start = project.sh("grep -o '[a-z]*-[0-9.]*-py3' ~/start | sort | xargs");
    assert_eq!(start, "attrs-1.0-py3 idna-2.0-py3 mdurl-1.0-py3 six-1.0-py3");
}

#[test]
fn nothing_runs_until_it_is_approved() {
    let project = Project::new();
    let hint = "once approved, a package manager finishes conflicts in poetry.lock";
    assert_contains(&project.sh("trueup install 2>&1"), hint);
    assert_contains(&project.stops("git merge side"), "`trueup trust`, then `trueup solve`");
    project.stops("trueup solve");
    assert_eq!(project.calls(), 0);

    assert_contains(&project.sh("trueup trust"), "poetry lock --no-plugins");
    project.sh("trueup solve --continue");
    project.assert_finished();
    assert!(!project.sh("trueup install 2>&1").contains(hint));
}

#[test]
fn a_merge_cannot_bring_in_the_managers_configuration() {
    let project = Project::approved();
    project.sh("git switch -q side; echo >poetry.toml; git add .; TRUEUP=0 git commit -qm foreign");
    assert_contains(&project.stops("git switch -q main; git merge side"), "trueup trust");
    assert_eq!(project.calls(), 0);
}

#[test]
fn a_plain_commit_approves_its_own_configuration() {
    let project = Project::approved();
    project.0.commit(&[("poetry.toml", "[installer]\nparallel = false\n")]);
    project.sh("git merge side");
    project.assert_finished();
}

#[test]
fn a_package_without_a_wheel_is_built_only_after_an_approval_that_names_it() {
    let project = Project::approved();
    let as_source = "sed -i 's/six-1.0-py3-none-any.whl/six-1.0.tar.gz/' api/poetry.lock";
    project.sh(&format!(
        "git switch -q side; {as_source}; git commit -qam source; git switch -q main"
    ));
    // Every build starts with a virtual environment.
    project.poetry_does("[ -z \"$VIRTUALENV_CREATOR\" ] && cp ~/finished poetry.lock");
    assert_contains(&project.stops("git merge side"), "building six 1.0");
    assert_contains(&project.sh("trueup trust"), "building six 1.0");
    project.sh("trueup solve --continue");
    project.assert_finished();
}

#[test]
fn a_failure_leaves_the_conflict_with_the_last_lines_and_nothing_else() {
    let project = Project::approved();
    project
        .poetry_does("echo half >poetry.lock; echo >pyproject.toml; echo no network >&2; exit 1");
    let said = project.stops("git merge side");
    assert_contains(&said, "no network");
    assert_contains(&said, "trueup solve");
    assert_eq!(project.0.status(), "UU api/poetry.lock\nM  api/pyproject.toml");

    project.poetry_locks(&BOTH);
    project.sh("trueup solve --continue");
    project.assert_finished();
}

#[test]
fn a_missing_manager_is_named() {
    let project = Project::approved();
    let only_git = "rm ~/bin/poetry; ln -s $(command -v git sh) ~/bin; PATH=~/bin:$(dirname $(command -v trueup))";
    let said = project.stops(&format!("{only_git}; git merge side"));
    assert_contains(&said, "`poetry` is not on the PATH");
}

#[test]
fn what_a_manager_writes_is_checked() {
    let project = Project::approved();
    let refuses =
        |reason| assert_contains(&project.stops("git reset -q --hard; git merge side"), reason);
    project.poetry_locks(&["attrs 1.0", "idna 1.0", "mdurl 1.0", "six 1.0"]);
    refuses("theirs locked idna 2.0, but it became 1.0");
    project.poetry_locks(&["attrs 1.0", "idna 2.0", "mdurl 3.0", "six 1.0"]);
    refuses("mdurl 3.0 came in, although neither side's change asks for it");
    project.poetry_does("true");
    refuses("poetry ended without writing it");
    project.poetry_does("echo [ >poetry.lock");
    refuses("cannot read what poetry wrote");
}

#[test]
fn an_upgrade_gives_way_to_the_merged_manifest_and_says_so() {
    let project = Project::approved();
    project.sh("sed -i 's/idna = .*/idna = \"<2\"/' api/pyproject.toml; git commit -qam cap");
    project.poetry_locks(&["attrs 1.0", "idna 1.0", "mdurl 1.0", "six 1.0"]);
    assert_contains(
        &project.sh("git merge side 2>&1"),
        "theirs locked idna 2.0, but it became 1.0",
    );
}

#[test]
fn an_upgrade_against_a_downgrade_is_for_a_person() {
    let project = Project::approved();
    let downgraded = lock("main", &["attrs 1.0", "idna 0.5", "mdurl 1.0"]);
    project.0.commit(&[("api/poetry.lock", &downgraded)]);
    let said = project.stops("git merge side");
    assert_contains(&said, "ours downgrades idna 1.0 to 0.5, and theirs upgrades it to 2.0");
    assert_eq!(project.calls(), 0);
}

#[test]
fn a_manifest_in_conflict_is_resolved_first() {
    let project = Project::approved();
    project.sh("echo 'six = \">=0.9\"' >>api/pyproject.toml; git commit -qam rival");
    assert_contains(&project.stops("git merge side"), "once api/pyproject.toml is resolved");
    assert_eq!(project.calls(), 0);
    project.sh("git checkout --ours api/pyproject.toml; git add api/pyproject.toml");
    project.sh("trueup solve --continue");
    project.assert_finished();
}

#[test]
fn the_file_keeps_its_line_endings() {
    let project = Project::approved();
    for branch in ["side", "main"] {
        project.sh(&format!(
            "git switch -q {branch}; sed -i 's/$/\\r/' api/poetry.lock; git commit -qam crlf"
        ));
    }
    let Run { code, stderr, .. } = project.0.run("PATH=~/bin:$PATH git merge side");
    assert_eq!(code, 0, "{stderr}");
    assert_eq!(project.0.read("api/poetry.lock"), lock("both", &BOTH).replace('\n', "\r\n"));
}

#[test]
fn a_merge_cannot_send_a_password_to_another_index() {
    let project = Project::approved();
    let source = "[[tool.poetry.source]]\nname = 'private'\nurl = 'https://example.com'\n";
    project.sh("git switch -q side");
    project.0.write("api/pyproject.toml", manifest(&["idna", "mdurl", "six"]) + source);
    project.sh("TRUEUP=0 git commit -qam foreign; git switch -q main");
    assert_contains(&project.stops("git merge side"), "https://example.com");
    assert_eq!(project.calls(), 0);
}

#[test]
fn the_manifest_alone_settles_an_addition_against_an_upgrade() {
    let project = Project::new();
    project.sh("git switch -qc upgrade main~");
    project.0.commit(&[("api/poetry.lock", &lock("base", &["idna 2.0", "mdurl 1.0"]))]);
    project.sh("git switch -q --detach main; git merge upgrade");
    assert_eq!(project.0.read("api/poetry.lock"), lock("main", &BOTH[..3]));

    for requirement in ["'<2'", "[{version = '<2', python = '3.11'}]"] {
        project.sh("git reset -q --hard main");
        let capped = manifest(&["attrs", "mdurl"]) + &format!("idna = {requirement}\n");
        project.0.commit(&[("api/pyproject.toml", &capped)]);
        assert_contains(&project.stops("git merge upgrade"), "may forbid the idna");
    }
    assert_eq!(project.calls(), 0);
}

#[test]
fn sync_runs_the_manager_only_as_the_base_branch_sets_it_up() {
    let project = Project::new();
    // The manager gets an empty home.
    let finished = project.0.home().join("finished");
    project
        .0
        .write("../bin/poetry", format!("#!/bin/sh\ncp '{}' poetry.lock\n", finished.display()));
    project.sh("git switch -qc foreign side
        printf '[[tool.poetry.source]]\\nname = \"new\"\\n' >>api/pyproject.toml; git commit -qam source
        git clone -q --bare . ~/server; git remote add origin ~/server");
    let said = project.0.fails(1, "PATH=~/bin:$PATH trueup sync --push main side foreign");
    assert_contains(&said, "poetry is set up otherwise on the base branch");
    assert_eq!(project.sh("git -C ~/server show side:api/poetry.lock") + "\n", lock("both", &BOTH));
}
