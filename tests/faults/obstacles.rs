//! Locks, full disks, read-only folders and a signing key that fails.

use crate::lifecycle::WiredClone;
use crate::sandbox::{OBEYING_PERMISSIONS, assert_contains};

/// A merge as git leaves it for post-merge, with the hook still to run.
const MERGED: &str = "
    without_hooks git merge other; git rev-parse other >.git/MERGE_HEAD
    git rev-parse HEAD >~/merge";

const NOTHING_CHANGED: &str = "same HEAD $(cat ~/merge); status_is ''; git fsck --no-dangling";

const RECOVERS: &str = "says replaced trueup-settle post-merge 0; is_true HEAD; status_is ''";

fn settling_survives(obstacle: &str, prefix: &str, reason: &str, removal: &str) {
    WiredClone::new().sh(&format!(
        "{MERGED}; {obstacle}
        said=$({prefix} trueup-settle post-merge 0 2>&1); says stale echo \"$said\"; says '{reason}' echo \"$said\"
        {removal}; {NOTHING_CHANGED}; {RECOVERS}"
    ));
}

#[test]
fn settling_with_the_index_locked() {
    settling_survives("touch .git/index.lock", "", "index.lock exists", "rm .git/index.lock");
}

#[test]
fn settling_with_the_branch_locked() {
    let lock = ".git/refs/heads/main.lock";
    settling_survives(&format!("touch {lock}"), "", "main.lock", &format!("rm {lock}"));
}

#[test]
fn settling_on_a_full_disk() {
    settling_survives(":", "ulimit -f 0;", "disk has room", ":");
}

#[test]
fn settling_with_a_read_only_folder() {
    settling_survives("chmod a-w docs", OBEYING_PERMISSIONS, "writable", "chmod u+w docs");
}

#[test]
fn settling_with_a_damaged_handoff_and_cache() {
    WiredClone::new().sh(&format!(
        "commit_test new; {MERGED}
        touch .git/trueup/handoff; find .git/trueup/cache .git/trueup/handoff -type f | while read -r file; do echo '{{' >$file; done
        {RECOVERS}"
    ));
}

#[test]
fn a_signature_is_never_traded_for_a_true_file() {
    WiredClone::new().sh(
        "sign_commits; touch ~/no-key; says 'stale in .*cannot sign' git rebase main topic
        subjects_are main.. 'topic1 topic2 plain'; is_signed main..; is_stale HEAD; status_is ''
        commit_file next; is_true HEAD",
    );
}

#[test]
fn a_rebase_catches_up_once_the_key_works_again() {
    WiredClone::new().makes(
        3,
        "sign_commits; touch ~/no-key
        says 'cannot sign' git rebase -x 'rm -f ~/no-key' main topic; is_signed main..",
    );
}

#[test]
fn pre_commit_changes_all_files_or_none() {
    let obstacles = [
        ("touch .git/index.lock;", "rm .git/index.lock", "index.lock exists"),
        ("ulimit -f 0;", ":", "disk"),
        // Room for the small files and the generator, and not for the index.
        ("ulimit -f 32;", ":", "update-index"),
        (&format!("chmod a-w docs; {OBEYING_PERMISSIONS}"), "chmod u+w docs", "writable"),
    ];
    for (obstacle, removal, reason) in obstacles {
        let clone = WiredClone::new();
        clone.sh("mkdir many; touch many/{1..600}; git add many");
        let before = clone.sh("add_test new; trueup check >/dev/null || git status --porcelain");
        assert_contains(&clone.0.fails(2, &format!("{obstacle} trueup-pre-commit")), reason);
        assert_eq!(clone.sh(&format!("{removal}; git status --porcelain")), before);
        clone.makes(1, "git commit -m new");
    }
}

#[test]
fn the_next_commit_finishes_what_a_lost_post_commit_left() {
    WiredClone::new().makes(
        2,
        "disable_hook post-commit
        rm tests/unit/test_base.py; git commit -am fewer; stops git diff --quiet; commit_test new",
    );
}
