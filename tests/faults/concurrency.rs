//! Many worktrees at work at once, on one cache.

use std::thread;

use crate::lifecycle::WiredClone;

#[test]
fn eight_worktrees_commit_merge_and_rebase_at_once() {
    let clone = WiredClone::new();
    clone.sh("for n in 1 2 3 4 5 6 7 8; do git worktree add -q -b work$n ~/work$n main~; done");
    thread::scope(|scope| {
        for n in 1..=8 {
            let lines = format!(
                "cd ~/work{n}; commit_test first{n}; add_test second{n}; git commit -nm second
                git rebase main; git merge other; rm tests/unit/test_base.py; git commit -am fewer
                status_is ''; trueup check --range main..; equal $(git rev-list --count main..) 5"
            );
            let clone = &clone;
            scope.spawn(move || clone.sh(&lines));
        }
    });
    clone.sh("git fsck --no-dangling");
}
