//! Each driver as git runs it.

use std::fs;

use trueup::merge::{DRIVERS, Driver, Family};

use crate::sandbox::{Sandbox, assert_contains};

const FILE: &str = "it's a file";

/// Each leaves the driver with the branch `ours` as our side.
const OPERATIONS: [&str; 3] = [
    "git checkout -q --detach ours; git merge theirs",
    "git checkout -q --detach ours; git merge --squash theirs; git commit -m squashed",
    "git checkout -q --detach theirs; git rebase ours",
];

fn golden(driver: Driver, case: &str, file: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    fs::read_to_string(format!("{root}/goldens/{}/{case}/{file}", driver.name)).unwrap()
}

/// A repository whose branches `ours` and `theirs` hold the two sides of a golden case.
fn diverged(driver: Driver, case: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.sh(&format!(
        "git config merge.tested.driver \
         '{} %O %A %B --path %P --marker-size %L --labels %S %X %Y'",
        driver.binary()
    ));
    repo.commit(&[(".gitattributes", "it* merge=tested\n"), (FILE, &golden(driver, case, "O"))]);
    for (branch, side) in [("ours", "A"), ("theirs", "B")] {
        repo.sh(&format!("git checkout -qb {branch} main"));
        repo.commit(&[(FILE, &golden(driver, case, side))]);
    }
    repo
}

#[test]
fn merge_squash_and_rebase_commit_the_drivers_result() {
    let drivers =
        DRIVERS.iter().filter(|it| it.family != Family::General && it.name != "allowlist");
    for &driver in drivers {
        let repo = diverged(driver, "both-sides-change");
        for operation in OPERATIONS {
            repo.sh(operation);
            let expected = golden(driver, "both-sides-change", "expected_A");
            assert_eq!(repo.read(FILE), expected, "{}: {operation}", driver.name);
            assert_eq!(repo.status(), "");
        }
    }
}

#[test]
fn a_refusal_stops_git_with_markers_and_a_reason() {
    let repo = diverged(Driver::named("issue-matrix").unwrap(), "two-verdicts-refused");
    for operation in OPERATIONS {
        let output = repo.fails(1, operation);
        assert_contains(
            &output,
            "trueup-issue-matrix: it's a file: /rows/#1/verdict: ours \"fixed\"",
        );
        assert_contains(
            &repo.read(FILE),
            "\"fixed\",\n=======\n      \"verdict\": \"deferred\",\n",
        );
        assert_eq!(repo.status(), format!("UU \"{FILE}\""));
        repo.sh("git rebase --abort || git reset --hard");
    }
}

#[test]
fn a_generated_file_conflicts_until_its_generator_is_approved() {
    let repo = Sandbox::new();
    let config = "generators: [{output: list, run: [ls, notes], inputs: ['notes/*']}]\n";
    repo.commit(&[(".trueup.yml", config), (".gitattributes", "list merge=trueup-generated\n")]);
    for branch in ["theirs", "ours"] {
        repo.sh(&format!("git checkout -qb {branch} main"));
        repo.commit(&[(&format!("notes/{branch}"), ""), ("list", &format!("{branch}\n"))]);
    }
    assert_contains(&repo.fails(1, "trueup install; git merge theirs"), "`trueup trust`");
    // The driver needs no hook to make the file.
    repo.sh("git merge --abort; trueup trust; TRUEUP=0 git merge theirs");
    assert_eq!(repo.sh("git show HEAD:list"), "ours\ntheirs");
}

#[test]
fn the_merged_census_and_inventory_are_the_files_that_trueup_would_write() {
    let repo = Sandbox::new();
    let config = "inventory: {include: ['tests/**']}\ncensus:\n";
    repo.stage(&[(".trueup.yml", config), ("src/café.py", ""), ("src/bar.py", "")]);
    repo.write(".gitattributes", "*census.json merge=census\n*inventory.json merge=inventory\n");
    repo.sh("for name in census inventory; do
            git config merge.$name.driver \"merge-driver-$name %O %A %B\"
        done
        add() { mkdir -p tests/$1; echo \"import $2\" >tests/$1/test_$3.py; git add -A; }
        add app bar m; trueup write; git commit -qm base
        git checkout -qb theirs; add app café b; add app-web bar b; trueup write; git commit -qm b
        git checkout -q main; add app café c; trueup write; git commit -qm c
        git merge theirs");
    assert_contains(&repo.read(".github/ci-consumer-census.json"), "src/café.py");
    repo.sh("trueup check");
}

#[test]
fn markers_follow_gits_settings() {
    let repo = diverged(Driver::named("event-log").unwrap(), "contested-event-refused");
    repo.write(".git/info/attributes", "it* conflict-marker-size=9\n");
    repo.fails(1, "git checkout -q ours; git -c merge.conflictStyle=zdiff3 merge theirs");
    let marked = repo.read(FILE);
    let markers = marked.lines().filter(|line| !line.starts_with('{'));
    let markers: Vec<_> = markers.map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(markers, ["<<<<<<<<<", "|||||||||", "=========", ">>>>>>>>>"]);
    assert!(!marked.contains('%'), "{marked}");
}
