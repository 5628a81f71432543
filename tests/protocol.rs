//! What a driver has to find out from the git that calls it.

use fastrand::Rng;
use trueup::merge::{Cause, Context, DRIVERS, Driver, FavouredSide};

use crate::sandbox::{Sandbox, assert_contains};

fn wired() -> Sandbox {
    let repo = Sandbox::new();
    let driver = "merge-driver-json %O %A %B --path %P --marker-size %L --labels %S %X %Y >&2";
    repo.sh(&format!("git config --global merge.trueup-json.driver '{driver}'"));
    repo.commit(&[(".gitattributes", "*.json merge=trueup-json\n")]);
    repo
}

fn commit(repo: &Sandbox, [v, w, x]: [u8; 3]) {
    repo.commit(&[("a.json", &json([v, w, x]))]);
}

fn json([v, w, x]: [u8; 3]) -> String {
    format!("{{\n  \"v\": {v},\n  \"w\": {w},\n  \"x\": {x}\n}}\n")
}

fn favouring(side: FavouredSide) -> Context<'static> {
    let mut context = Context::default();
    context.favoured_side = Some(side);
    context
}

/// Both branches change `v`, and each a neighbour of its own.
fn forked() -> Sandbox {
    let repo = wired();
    commit(&repo, [1, 1, 1]);
    repo.sh("git switch -qc side");
    commit(&repo, [3, 1, 3]);
    repo.sh("git switch -q main");
    commit(&repo, [2, 2, 1]);
    repo.sh("git tag start");
    repo
}

#[test]
fn the_favoured_side_wins_only_what_is_contested() {
    let repo = forked();
    for (command, v) in [
        ("git merge -X theirs side", 3),
        ("git merge -Xtheirs --strategy-option=ours --squash side", 2),
        ("git -c alias.m='merge -X theirs' m side", 3),
        ("git -c branch.main.mergeOptions='-X theirs' merge side", 3),
        ("git pull --no-rebase -X ours . side", 2),
        ("git pull --rebase -X ours . side", 3),
        ("git rebase -X theirs side", 2),
        ("git cherry-pick -X theirs side", 3),
    ] {
        repo.sh(&format!("git reset -q --hard start; {command}"));
        assert_eq!(repo.read("a.json"), json([v, 2, 3]), "{command}");
    }
    repo.sh("git reset -q --hard start");
    commit(&repo, [5, 2, 5]);
    assert_contains(&repo.run("git revert -X theirs start").stderr, "`-X theirs`: /v: ours 5");
    assert_eq!(repo.read("a.json"), json([1, 1, 5]));
}

#[test]
fn only_the_option_favours_a_side() {
    let repo = forked();
    for command in ["git merge -m '-X theirs' side", "git merge -X patience side"] {
        repo.fails(1, &format!("git reset -q --hard start; {command}"));
    }
}

#[test]
fn the_conflict_style_is_found_wherever_it_is_set() {
    for setup in [
        "git config merge.conflictStyle diff3; git",
        "git config --global MERGE.CONFLICTSTYLE diff3; git",
        "git -c merge.conflictStyle=diff3",
        "STYLE=diff3 git --config-env merge.conflictStyle=STYLE",
        "git config -f ~/more merge.conflictStyle diff3; git config include.path ~/more; git",
        "git config merge.conflictStyle diff3; git worktree add -q ~/second; cd ~/second; git",
        "git config extensions.worktreeConfig true; git config --worktree merge.conflictStyle diff3; git",
    ] {
        let marked = forked().sh(&format!("{setup} merge side >&2 || cat a.json"));
        assert!(marked.contains("|||||||"), "{setup}: {marked}");
    }
}

#[test]
fn the_option_holds_after_a_stop() {
    let repo = forked();
    repo.write(".git/todo", format!("break\npick {}\n", repo.sh("git rev-parse start").trim()));
    repo.sh("GIT_SEQUENCE_EDITOR='cp .git/todo' git rebase -i -X ours side");
    repo.sh("git rebase --continue");
    assert_eq!(repo.read("a.json"), json([3, 2, 3]));

    // The first pick is empty, which stops the range.
    repo.sh("git reset -q --hard start");
    repo.fails(1, "git cherry-pick -X theirs start side");
    repo.sh("git cherry-pick --skip");
    assert_eq!(repo.read("a.json"), json([3, 2, 3]));
}

#[test]
fn the_merge_of_two_bases_favours_neither() {
    for (option, v) in [("ours", 2), ("theirs", 3)] {
        let repo = forked();
        repo.sh("git merge -X ours side; git switch -q side; git merge -X ours start");
        repo.sh(&format!("git switch -q main; git merge -X {option} side"));
        assert_eq!(repo.read("a.json"), json([v, 2, 3]));
    }
}

#[test]
fn every_driver_succeeds_where_git_would() {
    let context = favouring(FavouredSide::Theirs);
    for driver in DRIVERS {
        for texts in [
            [b"{o\n", b"{a\n", b"{b\n"],
            [b"\xffo\n", b"\xffa\n", b"\xffb\n"],
            [b"\0o\n", b"\0a\n", b"\0b\n"],
        ] {
            let merged =
                driver.merge(texts[0], texts[1], texts[2], &context).expect(driver.name).merged;
            let keeps_both = ["traces", "review-cycle"].contains(&driver.name);
            assert!(keeps_both || merged == texts[2], "{}: {merged:?}", driver.name);
        }
    }
}

#[test]
fn lines_are_settled_as_git_settles_them() {
    let repo = Sandbox::new();
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let files = ["o", "a", "b"].map(|side| {
            let lines = (0..12).map(|line| match rng.u8(..if side == "o" { 1 } else { 12 }) {
                1 => String::new(),
                2 => format!("{side}{line}\n"),
                3 => format!("{line}\n{side}{line}\n"),
                _ => format!("{line}\n"),
            });
            let text: String = lines.collect();
            repo.write(side, &text);
            text.into_bytes()
        });
        for (option, side) in [("ours", FavouredSide::Ours), ("theirs", FavouredSide::Theirs)] {
            let context = favouring(side);
            let driver = Driver::named("toml").unwrap();
            let merged = driver.merge(&files[0], &files[1], &files[2], &context).unwrap().merged;
            let gits = repo.run(&format!("git merge-file -p --{option} a o b")).stdout;
            assert_eq!(String::from_utf8(merged).unwrap(), gits, "seed {seed}, {option}");
        }
    }
}

#[test]
fn a_bare_repository_has_the_rules_of_our_side() {
    let repo = forked();
    repo.sh("git switch -qc ruled");
    repo.commit(&[(".trueup.yml", "merge:\n  - {paths: [a.json], rules: {/v: counter}}\n")]);
    repo.sh(
        "git clone -q --bare . ~/server.git; git -C ~/server.git symbolic-ref HEAD refs/heads/main",
    );
    repo.sh("mkdir -p ~/server.git/info; cp .gitattributes ~/server.git/info/attributes");
    for git in ["git -C ~/server.git", "cd ~; git --git-dir server.git"] {
        let merged = repo.sh(&format!("{git} show \"$({git} merge-tree ruled side):a.json\""));
        assert_eq!(merged.trim(), json([4, 2, 3]).trim());
        repo.fails(1, &format!("{git} merge-tree side ruled"));
    }
}

#[test]
fn a_caller_can_tell_a_conflict_from_bad_input() {
    let stop = |ours: &[u8]| {
        let driver = Driver::named("json").unwrap();
        driver.merge(br#"{"v": 1}"#, ours, br#"{"v": 3}"#, &Context::default()).unwrap_err().cause
    };
    let Cause::Conflicts(conflicts) = stop(br#"{"v": 2}"#) else { panic!("no conflict") };
    let found: Vec<_> = conflicts.iter().map(|it| (&*it.place, &*it.detail)).collect();
    assert_eq!(found, [("/v", "ours 2, theirs 3, base 1")]);
    assert_eq!(stop(br#"{"v": "#), Cause::BadInput);
    assert_eq!(stop(b"\xff"), Cause::BadInput);
}
