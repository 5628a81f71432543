use super::{OUTPUT, stale_repo};
use crate::sandbox::{Sandbox, assert_contains};

#[test]
fn it_stages_and_a_second_run_touches_nothing() {
    let repo = stale_repo();
    assert_eq!(repo.sh("trueup write"), "staged tests/test-inventory.json");
    repo.sh("git diff-files --quiet; trueup check");
    assert_contains(&repo.read(OUTPUT), ": 2}");

    let stamps = [OUTPUT, ".git/index"].map(|path| repo.stamp(path));
    assert_eq!(repo.sh("trueup write 2>&1"), "");
    assert_eq!([OUTPUT, ".git/index"].map(|path| repo.stamp(path)), stamps);
}

#[test]
fn unstaged_edits_stay_and_are_mentioned() {
    let repo = stale_repo();
    repo.write(OUTPUT, "mine");
    assert_contains(
        &repo.run("trueup write").stderr,
        "tests/test-inventory.json has unstaged edits",
    );
    assert_eq!(repo.read(OUTPUT), "mine");
    repo.sh("trueup check");
}

#[test]
fn an_output_that_counts_itself_is_right_after_one_run() {
    let repo = Sandbox::new();
    repo.stage(&[(".trueup.yml", "inventory: {output: count.json, include: ['**']}\ncensus:\n")]);
    repo.sh("trueup write; trueup check");
    assert_contains(&repo.read("count.json"), ": 3}");
}

#[test]
fn it_resolves_a_derived_file_in_conflict() {
    let repo = stale_repo();
    repo.sh("trueup write; git switch -qc side; git commit -qm two; git switch -q main");
    repo.stage(&[("tests/test_c.sh", ""), ("tests/test_d.sh", "")]);
    repo.fails(1, "trueup write; git commit -qm three; git merge side");
    repo.sh("trueup write; git commit -q --no-edit");
    assert_contains(&repo.read(OUTPUT), ": 4}");
    assert_eq!(repo.status(), "");
}

#[test]
fn a_held_index_lock_leaves_every_file_as_it_was() {
    let repo = stale_repo();
    let stamp = repo.stamp(OUTPUT);
    assert_contains(&repo.fails(2, "touch .git/index.lock; trueup write"), "index.lock exists");
    assert_eq!(repo.stamp(OUTPUT), stamp);
}

#[test]
fn one_unwritable_output_leaves_every_file_as_it_was() {
    let repo = stale_repo();
    repo.stage(&[(".trueup.yml", "inventory:\ncensus: {output: locked/census.json}\n")]);
    repo.sh("mkdir locked; chmod a-w locked");
    let before = (repo.status(), repo.stamp(OUTPUT));
    let message = repo.fails(2, &format!("{} trueup write", crate::sandbox::OBEYING_PERMISSIONS));
    assert_contains(&message, "locked/census.json (check that its folder is writable");
    assert_eq!((repo.status(), repo.stamp(OUTPUT)), before);
}

#[test]
fn an_output_never_passes_through_a_symbolic_link() {
    for (link, tracked) in
        [("out", true), ("out", false), ("out/count.json", true), ("out/count.json", false)]
    {
        let repo = Sandbox::new();
        repo.stage(&[(".trueup.yml", "inventory: {output: out/count.json}\n")]);
        repo.sh(&format!(
            "mkdir -p ~/outside $(dirname {link}); ln -s ~/outside{} {link}",
            &link[3..]
        ));
        if tracked {
            repo.sh("git add out");
        }
        assert_contains(&repo.fails(2, "trueup write"), "symbolic link");
        assert_contains(&repo.fails(1, "trueup inventory write"), "symbolic link");
        assert_eq!(repo.sh("ls -A ~/outside"), "");
    }
}

#[test]
fn outside_a_repository_it_says_so_and_dash_c_finds_one() {
    let repo = stale_repo();
    assert_contains(&repo.fails(2, "cd ~; trueup write"), "no usable git repository");
    assert_eq!(repo.sh("cd ~; trueup -C repo -C tests inventory count"), "2");
}
