//! What settling leaves alone, and how it says so.

use super::{WiredClone, scenarios};

scenarios! {
    a_fast_forward, 0: "
        git switch -qc stale; without_hooks commit_test stale; tip=$(git rev-parse HEAD); begin
        git switch -q main; git branch -D stale; git merge $tip; same HEAD $tip
        git reset -q --hard HEAD~; git cherry-pick --ff $tip; same HEAD $tip";
    the_part_that_a_rebase_keeps, 1: "
        without_hooks commit_test stale; kept=$(git rev-parse HEAD); without_hooks commit_file after
        begin; rebase_with '2s/^pick/reword/' HEAD~2; same HEAD~ $kept";
    a_commit_tagged_at_a_stop, 1: "
        stops git rebase main late; git tag mark; begin; set_title both
        says 'stale in .*: a tag' git rebase --continue; same HEAD~ mark";
    a_commit_pushed_at_a_stop, 1: "
        git init -q --bare ~/remote; git remote add origin ~/remote
        stops git cherry-pick main..late; git push -q --no-verify origin HEAD:refs/heads/wip; begin; set_title both
        says 'stale in' git cherry-pick --continue; same HEAD~ origin/wip";
    commits_below_one_made_without_hooks, 1: "
        git switch -q late; commit_test late3; stops git rebase main; set_title both
        without_hooks git commit -m mine; kept=$(git rev-parse HEAD); begin
        says 'stale in' git rebase --continue; same HEAD~ $kept";
    everything_when_turned_off_for_a_command, 0: "
        without_hooks git merge other; is_stale HEAD; begin";
    commits_when_replacement_is_turned_off, 1: "
        git config trueup.replace false; git config merge.trueup-generated.driver true
        says 'stale in .*trueup.replace is off' git merge other; is_stale HEAD; status_is ''
        git commit --amend --no-edit";
    an_edited_derived_file, 1: "
        echo mine >>$COUNT; says 'has unstaged edits' git merge other
        grep -q mine $COUNT; status_is \" M $COUNT\"; git restore $COUNT";
    an_edit_in_an_autostash, 3: "
        git switch -q topic; echo mine >>$COUNT; git rebase --autostash main
        grep -q mine $COUNT || git stash show -p | grep -q mine; git reset -q --hard";
    a_staged_edit_of_a_derived_file, 1: "
        echo mine >>$COUNT; git add $COUNT; add_test new; git commit -nm new tests/unit
        git show :$COUNT | grep -q mine; git reset -q --hard";
    a_state_that_git_did_not_leave, 0: "
        mkdir .git/sequencer; add_test new; says 'cannot be read' git commit -nm new
        is_stale HEAD; rm -r .git/sequencer; begin";
    a_commit_that_another_hook_checked_out, 0: "
        git switch -qc stale; without_hooks commit_test stale; git switch -q main; kept=$(git rev-parse stale)
        without_hooks commit_file new; git switch -q stale; begin
        says 'HEAD has moved' trueup-settle post-commit; same HEAD $kept";
    the_tree_of_a_last_pick_that_was_resolved_unseen, 0: "
        disable_hook post-index-change; stops git cherry-pick main..late; set_title both
        says 'last pick' git cherry-pick --continue; subjects_are HEAD~2.. 'late1 late2'; is_true HEAD~; begin";
    the_tree_of_a_last_patch_that_was_resolved_unseen, 0: "
        keep_our_generated_files; git format-patch --stdout main..late >~/patches
        stops git am -3 ~/patches; disable_hook post-index-change; set_title both
        says 'last pick or patch' git am --continue; is_true HEAD~; git reset -q --hard HEAD~2
        git format-patch --stdout -1 other >~/patches; stops git am ~/patches; add_test other1
        says 'last pick or patch' git am --continue; begin";
    patches_when_replacement_is_turned_off, 0: "
        git config trueup.replace false; git format-patch --stdout -1 other -- tests/unit >~/patches
        says 'replace is off' git am ~/patches; begin";
}

#[test]
fn an_unapproved_generator_does_not_run_and_the_rest_is_settled() {
    WiredClone::new().sh(
        "git switch -q other; echo 'touch ~/ran' >>list.sh; without_hooks git commit -qam tool
        git switch -q main; git config merge.trueup-generated.driver true
        says 'trueup trust' git merge other; grep -q docs/tests.md ~/said
        trueup check inventory census --rev HEAD; status_is ''; test ! -e ~/ran",
    );
}

#[test]
fn a_broken_configuration_costs_only_its_own_commit() {
    WiredClone::new().sh(
        "git switch -q other; echo 'nonsense: 1' >>.trueup.yml; without_hooks git commit -qam break
        git checkout HEAD~ .trueup.yml; commit_test next; git config merge.trueup-generated.driver true
        says 'may be stale.*nonsense' git rebase main
        subjects_are main.. 'other1 break next'; is_true HEAD; is_true HEAD~2",
    );
}

#[test]
fn the_settle_program_explains_itself() {
    let clone = WiredClone::new();
    for arguments in ["", "--help", "pre-commit"] {
        let said = clone.0.fails(2, &format!("trueup-settle {arguments}"));
        assert!(said.contains("usage: trueup-settle prepare-commit-msg|post-commit"), "{said}");
    }
}

#[test]
fn an_allowlist_that_cannot_shrink_is_reported() {
    WiredClone::new().sh(
        "echo 'isolation:' >>.trueup.yml; echo 'import os; os.chdir(1)' >>tests/unit/test_base.py
        git add -u; trueup isolation baseline --shards 1; git commit -qam gate
        git mv tests/unit/test_base.py tests/unit/test_moved.py; echo 'def (' >tests/unit/test_main1.py
        says 'from shrinking' git commit -anm broken; trueup check inventory --rev HEAD",
    );
}
