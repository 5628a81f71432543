//! Kills, a full disk and many worktrees lose nothing, and leave nothing that a later run trusts.

use std::thread;

use super::{script, scripts};
use crate::sandbox::Sandbox;

#[test]
fn a_kill_at_any_step() {
    let repo = Sandbox::new();
    script(&repo, "with_dependencies; adopt");
    let blows = [
        "kill -KILL $$",
        "kill -KILL $PPID $$",
        "kill -TERM $PPID; sleep 600",
        "sh -c 'kill -KILL $$'; exit",
    ];
    for step in ["early-setup", "late-setup", "early-run", "late-run"] {
        for (number, blow) in blows.iter().enumerate() {
            repo.write(&format!("../{step}"), format!("touch torn; {blow}"));
            script(
                &repo,
                &format!(
                    r#"echo {step}{number} >deps.lock; git add -A
                    stops git commit -qm killed; status_is 'M  deps.lock'; rm ~/{step}; forget_runs
                    git commit -qm next; ran 'setup run'; files_are gen gen/all; status_is ''
                    equal "$(words HEAD:gen/all)" '{step}{number} a'"#
                ),
            );
        }
    }
}

scripts! {
    a_command_that_outlives_trueup_keeps_its_folder_to_itself: r#"with_dependencies; adopt
        echo 'exec >/dev/null 2>&1; rm ~/early-run; kill -KILL $PPID
            until [ -e ~/wake -o ! -d ~ ]; do sleep 0.05; done; echo late >$PWD/deps/version; touch ~/done; exit' >~/early-run
        stops trueup write; trueup write; touch ~/wake; await ~/done
        write src/b 'b\n'; save; equal "$(words HEAD:gen/all)" '1 a b'"#;

    a_limit_on_file_sizes_cuts_no_file_short: r"with_copies; echo true >>make.sh; adopt
        seq 100000 >src/a; git add -A
        (ulimit -f 8; says 2 'disk has room' trueup write); status_is 'M  src/a'
        git commit -qm large; cmp src/a gen/a";
}

#[test]
#[ignore = "needs unshare, and the right to mount a tmpfs in a namespace"]
fn a_full_disk() {
    let repo = Sandbox::new();
    // These scripts go on after a failed write, as most do.
    repo.write(
        "../full.sh",
        r#". ~/words.sh; . ~/generator-words.sh
        mkdir ~/.cache; mount -t tmpfs -o size=1m none ~/.cache; with_dependencies; adopt
        for step in early-setup early-run; do
            echo 'cat /dev/zero >~/.cache/filler' >~/$step; seq -f $step%g 2000 >deps.lock; git add -A
            says 1 disk git commit -qm full; status_is 'M  deps.lock'; rm ~/$step
            says 1 disk git commit -qm 'still full'; rm ~/.cache/filler
            git commit -qm room; cat deps.lock src/a | cmp - gen/all; files_are gen gen/all; is_true
        done"#,
    );
    script(&repo, "unshare --map-root-user --mount bash -eo pipefail ~/full.sh");
}

#[test]
fn eight_worktrees_at_once() {
    let repo = Sandbox::new();
    script(
        &repo,
        r"with_dependencies; adopt; fork 'write src/m m\\n' 'write src/s s\\n'
        for n in $(seq 8); do git worktree add -q -b work$n ~/work$n main~; done
        echo 'sleep 0.1' >~/early-run",
    );
    thread::scope(|scope| {
        for n in 1..=8 {
            let lines = format!(
                r#". ~/words.sh; cd ~/work{n}; echo v{n} >deps.lock; save; echo w{n} >src/w; save
                git rebase -q main; git merge -q side; status_is ''
                equal "$(words HEAD:gen/all)" 'v{n} a m s w{n}'; equal "$(ls gen)" all; trueup check --range main.."#
            );
            let repo = &repo;
            scope.spawn(move || repo.sh(&lines));
        }
    });
}
