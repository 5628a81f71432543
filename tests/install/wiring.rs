//! `install` and `uninstall`, beside hooks that people wrote.

use super::*;
use crate::sandbox::{OBEYING_PERMISSIONS, assert_contains};

const CONTESTED: &str = r#"git checkout -qb side; echo '{"a": 0, "b": 1}' >data.json; git commit -qam side
    git checkout -q main; echo '{"a": 1, "b": 0}' >data.json; git commit -qam main"#;

/// Keeps the programs under test off `PATH`, where the sandbox puts them first.
const OFF_PATH: &str = "PATH=${PATH#*:}";

/// Installs from a copy of some programs, in a folder whose name could upset a shell or git.
fn install_from_a_copy(repo: &Sandbox) {
    repo.sh(r#"bin=~/"bin %A 'it' \"\$(exit 1)\" \\"; mkdir "$bin"
        for name in trueup trueup-pre-commit trueup-settle merge-driver-json; do
            ln "$(command -v $name)" "$bin" 2>/dev/null || cp "$(command -v $name)" "$bin"
        done
        "$bin/trueup" install"#);
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_restores_every_byte() {
    let with_hooks = r#"mkdir .git/hooks; cd .git/hooks; echo true >pre-commit; chmod 750 pre-commit
        echo off >post-merge; ln -s ../../tools/hook post-commit; echo x >pre-push.sample"#;
    for before in [
        "",
        with_hooks,
        "git config core.hooksPath .githooks",
        "printf '# no newline' >>.git/config; chmod 600 .git/config",
        r"git config core.hooksPath .githooks; printf '\r\n\r\n' >>.git/config",
    ] {
        let repo = project();
        repo.sh(before);
        let original = wiring(&repo);
        assert_contains(&repo.sh("trueup install"), "Installed");
        let installed = wiring(&repo);
        assert_contains(&repo.sh("trueup install"), "already installed");
        assert_eq!(wiring(&repo), installed);
        assert!(commit_is_true(&repo));
        assert_eq!(repo.status(), "");

        repo.sh("trueup uninstall; test ! -e .git/trueup");
        assert_eq!(wiring(&repo), original);
        assert_contains(&repo.sh("trueup uninstall"), "not installed");
    }
}

#[test]
fn uninstall_keeps_what_was_typed_below_our_settings() {
    let repo = project();
    let (original, typed) = (repo.read(".git/config"), "\n# Short names\n[alias]\n\ts = status\n");
    repo.sh("trueup install");
    repo.write(".git/config", repo.read(".git/config") + typed);
    assert_contains(&repo.fails(2, "touch .git/config.lock; trueup uninstall"), "config.lock");
    repo.sh("rm .git/config.lock; trueup uninstall");
    assert_eq!(repo.read(".git/config"), original + typed);
}

#[test]
fn an_older_git_in_the_same_clone_is_served_beside_other_hooks() {
    for (before, folder) in [("", ".git/hooks"), ("git config core.hooksPath own", "own")] {
        let repo = project();
        write_script(&repo, &format!("{folder}/pre-commit"), "echo ran >>~/log");
        write_script(
            &repo,
            "../new/git",
            r#"[ "$1" = version ] && exec echo git version 2.54.0
            PATH=${PATH#*:} exec git "$@""#,
        );
        repo.sh(&format!("{before}\nPATH=~/new:$PATH trueup install"));
        // As any git before 2.54 runs it.
        repo.sh(
            "touch tests/test_1.sh; git add tests; $(git rev-parse --git-path hooks)/pre-commit",
        );
        repo.sh("trueup check");
        assert_eq!(take_log(&repo), "ran");
    }
}

#[test]
fn forwarding_outlives_a_move_of_the_clone() {
    let repo = project();
    write_script(&repo, ".githooks/pre-commit", "echo ran >>~/log");
    repo.commit(&[]);
    repo.sh(
        "git config core.hooksPath .githooks; trueup install; mkdir ~/moved; mv .[a-z]* * ~/moved",
    );
    assert!(commit_is_true_in(&repo, "../moved"));
    repo.sh("cd ../moved; trueup doctor; trueup install; git worktree add -q ../linked");
    assert!(commit_is_true_in(&repo, "../linked"));
    assert_eq!(take_log(&repo), "ran\nran");
}

#[test]
fn one_install_serves_every_worktree_whatever_the_path() {
    for before in ["", "git config core.hooksPath .githooks"] {
        let repo = project_in("a 'b' \"c\" $d [e]* %A \\ é");
        repo.sh(before);
        let original = wiring(&repo);
        repo.sh("git worktree add -q ../first; cd ../first/tests; trueup install");
        repo.sh("git worktree add -q ../second; trueup -C ../second doctor");
        assert!(["../first", "../second", "."].iter().all(|it| commit_is_true_in(&repo, it)));
        repo.sh("trueup -C ../second uninstall");
        assert_eq!(wiring(&repo), original);
    }
}

#[test]
fn an_earlier_hook_keeps_its_name_neighbours_arguments_and_input() {
    let repo = project();
    write_script(&repo, "../dispatch", r#". "$(dirname "$0")/library""#);
    repo.write(".git/hooks/library", r#"echo "$(basename "$0") $* $(wc -w | tr -d ' ')" >>~/log"#);
    repo.sh("ln -s ../../../dispatch .git/hooks/post-rewrite; trueup install");
    repo.sh("git commit -q --amend -m again");
    assert_eq!(take_log(&repo), "post-rewrite amend 2");

    // Our own step leaves all of this unread.
    let flood = "trap '' PIPE; seq 50000 | TRUEUP=0 .git/hooks/post-rewrite rebase 2>&1";
    assert_eq!(repo.sh(flood), "");
    assert_eq!(take_log(&repo), "post-rewrite rebase 50000");
}

#[test]
fn an_earlier_hook_finds_its_folder_of_parts() {
    let repo = project();
    write_script(&repo, ".git/hooks/pre-commit", r#"find "$0.d" -type f -exec {} ';'"#);
    write_script(&repo, ".git/hooks/pre-commit.d/part", "echo part >>~/log");
    let original = wiring(&repo);
    repo.sh("trueup install; trueup install; test -x .git/hooks/pre-commit.d/part");
    assert!(commit_is_true(&repo));
    assert_eq!(take_log(&repo), "part");
    repo.sh("trueup uninstall");
    assert_eq!(wiring(&repo), original);
}

#[test]
fn a_bare_clone_is_wired_for_its_worktrees() {
    let repo = project();
    repo.sh("git clone -q --bare . ../bare; cd ../bare; trueup install; trueup doctor");
    repo.sh("git -C ../bare worktree add -q ../linked main");
    assert!(commit_is_true_in(&repo, "../linked"));
}

#[test]
fn an_earlier_hook_still_refuses_a_commit() {
    let repo = project();
    write_script(&repo, ".git/hooks/pre-commit", "exit 7");
    repo.sh("trueup install");
    repo.fails(7, ".git/hooks/pre-commit");
    repo.fails(1, "git commit --allow-empty -m refused");
    repo.fails(1, "TRUEUP=0 git commit --allow-empty -m refused");
    repo.sh("cp .git/hooks/pre-commit .git/hooks/pre-commit.bak; trueup uninstall");
    repo.fails(7, ".git/hooks/pre-commit");
}

#[test]
fn a_hook_that_overwrites_ours_is_chained_and_the_one_before_it_is_kept() {
    let repo = project();
    write_script(&repo, ".git/hooks/pre-commit", "echo first >>~/log");
    repo.sh("trueup install");
    write_script(&repo, ".git/hooks/pre-commit", "echo second >>~/log");
    repo.sh("trueup install");
    assert!(commit_is_true(&repo));
    assert_eq!(take_log(&repo), "second");
    repo.sh("trueup uninstall; grep -q second .git/hooks/pre-commit");
    assert_contains(&repo.read(".git/hooks/pre-commit.replaced"), "first");
}

#[test]
fn lines_appended_to_our_hook_run_and_are_kept() {
    let repo = project();
    repo.sh("trueup install; echo 'echo appended >>~/log' >>.git/hooks/pre-commit");
    for step in ["trueup install", "trueup uninstall", "trueup install"] {
        repo.sh(&format!("{step}; git commit -q --allow-empty -m again"));
        assert_eq!(take_log(&repo), "appended", "{step}");
    }
}

#[test]
fn global_hooks_keep_running_and_their_folder_is_not_edited() {
    let repo = project();
    write_script(&repo, "../all-hooks/pre-commit", r#"echo "$0" >>~/log"#);
    repo.sh("git config --global core.hooksPath '~/all-hooks'");
    let global = || repo.sh("cat ~/.gitconfig ~/all-hooks/*; ls -A ~/all-hooks");
    let before = global();
    repo.sh("trueup install");
    assert_eq!(global(), before);
    assert!(commit_is_true(&repo));
    assert_eq!(take_log(&repo), repo.sh("echo ~/all-hooks/pre-commit"));

    write_script(&repo, "../moved/commit-msg", "echo later >>~/log");
    repo.sh("git config --global core.hooksPath '~/moved'");
    assert!(commit_is_true(&repo));
    assert_eq!(take_log(&repo), "later");

    repo.sh(
        "cp -R . ../copy; cd ../copy; rm -r ../repo/.git/trueup; git commit --allow-empty -qm copy",
    );
    assert_eq!(take_log(&repo), "later");
}

#[test]
fn a_tracked_folder_of_hooks_is_not_edited() {
    for link in ["git config core.hooksPath .githooks", "ln -s ../.githooks .git/hooks"] {
        let repo = project();
        write_script(&repo, ".githooks/pre-commit", "echo tracked >>~/log");
        repo.commit(&[]);
        repo.sh(&format!("{link}; trueup install"));
        assert!(commit_is_true(&repo));
        assert_eq!((take_log(&repo).as_str(), repo.status().as_str()), ("tracked", ""));
    }
}

#[test]
fn programs_are_found_by_path_and_then_by_name() {
    for finding in [OFF_PATH, "rm -r ~/bin*"] {
        let repo = project();
        install_from_a_copy(&repo);
        let output = repo.sh(&format!(
            "exec 2>&1; {finding}; touch tests/test_1.sh; git add .; {CONTESTED}; git merge -q --no-edit side"
        ));
        assert!(!output.contains("missing"), "{output}");
        assert_eq!(repo.read("data.json"), "{\"a\": 1, \"b\": 1}\n");
        repo.sh("trueup check --rev side");
    }
}

#[test]
fn without_the_programs_git_goes_on_and_conflicts_are_marked() {
    let repo = project();
    write_script(&repo, ".git/hooks/pre-commit", "echo ran >>~/log");
    install_from_a_copy(&repo);
    let gone = "rm -rf ~/bin*; git=$(command -v git); PATH=${git%/*}:/usr/bin:/bin";
    let output = repo.sh(&format!("exec 2>&1; {gone}; {CONTESTED}"));
    assert_contains(&output, "trueup-pre-commit is missing");
    assert_eq!(take_log(&repo), "ran\nran");
    assert_contains(
        &repo.fails(1, &format!("{gone}; git merge side")),
        "merge-driver-json is missing",
    );
    assert_eq!(
        repo.read("data.json"),
        "<<<<<<< ours\n{\"a\": 1, \"b\": 0}\n=======\n{\"a\": 0, \"b\": 1}\n>>>>>>> theirs\n"
    );
}

#[test]
fn each_event_starts_a_program_once_and_only_when_there_may_be_work() {
    let repo = project();
    install_from_a_copy(&repo);
    repo.sh("rm -r ~/bin*");
    write_script(&repo, "../spies/trueup-pre-commit", "echo pre-commit >>~/log");
    write_script(&repo, "../spies/trueup-settle", r#"echo "$1" >>~/log; exit 1"#);
    repo.sh("PATH=~/spies:$PATH; touch new; git add new; git commit -qm on");
    // The spy leaves no mark that pre-commit has done all the work.
    assert_eq!(take_log(&repo), "pre-commit\nprepare-commit-msg\npost-commit");
    repo.sh("PATH=~/spies:$PATH; TRUEUP=0 git commit -q --amend -m off");
    assert_eq!(take_log(&repo), "");
}

#[test]
fn an_unwritable_folder_is_named_and_its_hooks_stay() {
    let repo = project();
    write_script(&repo, ".git/hooks/pre-commit", "echo ran >>~/log");
    let output =
        repo.fails(2, &format!("chmod a-w .git/hooks; {OBEYING_PERMISSIONS} trueup install"));
    assert_contains(&output, "check that its folder is writable");
    assert_eq!(repo.sh("chmod u+w .git/hooks; ls -A .git/hooks"), "pre-commit");
}
