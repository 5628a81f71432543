//! Commits that no hook saw: pre-push, `trueup mend`, and operations that are interrupted.

use super::scenarios;

scenarios! {
    a_skipped_last_pick_is_not_pushed_until_mended, 1: "
        serve; stops git cherry-pick main..late; git cherry-pick --skip; is_stale HEAD
        refuses 'run `trueup mend` and' git push origin main; grep -q $COUNT ~/said; same origin/main HEAD~
        echo more >>notes; says replaced trueup mend; status_is ' M notes'; git restore notes
        git push -q origin main; same origin/main HEAD";
    a_stale_commit_below_a_true_one, 2: "
        serve; without_hooks commit_test stale; commit_file next; is_true HEAD; old=$(git rev-parse HEAD)
        refuses '1 stale commit' git push origin HEAD:refs/heads/new
        trueup mend; subjects_are origin/main.. 'stale next'; same 'HEAD@{1}' $old; same 'main@{1}' $old
        says 'no commit' trueup mend";
    another_branch_is_named, 1: "
        serve; git switch -qc side; without_hooks commit_test stale; git switch -q main
        refuses 'mend` on side and' git push origin main topic side; git switch -q side; trueup mend";
    what_a_remote_has_is_neither_refused_nor_replaced, 1: "
        serve; without_hooks commit_test stale; git push -q --no-verify origin main; begin
        git push -q origin main:refs/heads/copy; git push -q origin :copy
        without_hooks commit_test later; trueup mend; same HEAD~ origin/main";
    a_push_to_an_address_trusts_what_lies_there, 1: "
        git init -q --bare ~/plain; without_hooks commit_test stale; TRUEUP=0 git push -q ~/plain main; begin
        commit_file next; git push -q ~/plain main";
    a_tagged_commit_stays, 1: "
        serve; without_hooks commit_test stale; git tag -am one v1; begin; without_hooks commit_test later
        refuses 'mend` on refs/tags/v1' git push origin v1; refuses 'a tag' trueup mend; same HEAD~ 'v1^{}'";
    other_branches_keep_the_old_commits, 1: "
        without_hooks commit_test stale; git branch backup
        says 'other branches: backup' trueup mend; is_stale backup; git branch -qD backup";
    mend_keeps_merges_signatures_and_notes, 2: "
        sign_commits; without_hooks git merge --no-edit other; without_hooks commit_test next; git notes add -m kept
        git config trueup.replace false; trueup mend; is_signed HEAD~^!; same HEAD~^2 other; equal $(git notes show) kept";
    mend_waits_for_a_stopped_operation, 0: "
        stops git rebase main late; refuses 'under way' trueup mend; git rebase --abort
        stops git merge main; refuses 'under way' trueup mend; git merge --abort";
    a_generator_that_may_not_run_holds_up_no_push, 0: "
        serve; echo 'touch ~/ran' >>list.sh; without_hooks git commit -qam tool; begin
        git push -q origin main 2>~/said; grep -q 'may be stale' ~/said; test ! -e ~/ran";

    a_rebase_interrupted_at_its_first_pick, 3: "
        git switch -q topic; interrupted_after topic1 git rebase main; git rebase --continue";
    a_rebase_interrupted_in_the_middle, 3: "
        git switch -q topic; interrupted_after topic2 git rebase main; git rebase --continue";
    a_rebase_interrupted_at_its_last_pick, 3: "
        git switch -q topic; interrupted_after plain git rebase main; git rebase --continue";
    a_rebase_interrupted_after_an_exec, 3: "
        git switch -q topic; interrupted_after topic2 git rebase --exec true main; git rebase --continue";
    an_interrupted_range, 3: "
        interrupted_after topic2 git cherry-pick main..topic; git cherry-pick --continue || git cherry-pick --skip";
    an_interrupted_am, 3: "
        keep_our_generated_files; git format-patch --stdout main..topic >~/patches
        interrupted_after topic2 git am -3 ~/patches; git am --skip";
}
