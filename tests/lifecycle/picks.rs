//! `git cherry-pick`, `git revert` and `git am`.

use super::scenarios;

scenarios! {
    one, 1: "echo more >>notes; git cherry-pick -x other; status_is ' M notes'; git restore notes
        git log -1 | grep -q $(git rev-parse other)";
    range, 3: "git cherry-pick main..topic; subjects_are HEAD~3.. 'topic1 topic2 plain'";
    range_with_editor, 3: "git cherry-pick -e main..topic";
    range_with_fixed_dates, 3: "GIT_AUTHOR_DATE='@1700000000 +0000' git cherry-pick main..topic";
    range_without_commit, 1: "git cherry-pick -n main..topic; git commit -m all";
    of_a_merge, 1: "git switch -q other; git merge topic; git switch -q main; begin; git cherry-pick -m 1 other";
    one_conflict, 1: "stops git cherry-pick early~; set_title both; git cherry-pick --continue";
    conflict_first, 2: "stops git cherry-pick main..early; set_title both; git cherry-pick --continue";
    conflict_last, 2: "stops git cherry-pick main..late; set_title both; git cherry-pick --continue";
    conflict_last_and_more_work, 2: "
        stops git cherry-pick main..late; set_title both; add_test extra; git cherry-pick --continue";
    own_commit_first, 2: "
        stops git cherry-pick main..early; set_title both; git commit --no-edit; git cherry-pick --continue";
    own_commit_last, 2: "stops git cherry-pick main..late; set_title both; git commit --no-edit";
    own_commit_of_all_last, 2: "stops git cherry-pick main..late; echo both >title; git commit -an --no-edit";
    own_empty_commit_last, 2: "
        stops git cherry-pick main..late; git restore -SW -s HEAD .; git commit --allow-empty --no-edit";
    skip_first, 1: "stops git cherry-pick main..early; git cherry-pick --skip";
    abort, 0: "stops git cherry-pick main..late; git cherry-pick --abort";
    abort_once_resolved, 0: "stops git cherry-pick main..late; set_title both; git cherry-pick --abort";
    a_forgotten_range_does_not_stop_commits, 1: "
        stops git cherry-pick main..early; git reset -q --hard; commit_test next; git cherry-pick --quit";
    a_forgotten_range_does_not_stop_a_rebase, 3: "
        stops git cherry-pick main..early; git reset -q --hard; git rebase main topic; git cherry-pick --quit";
    a_forgotten_range_does_not_stop_settling, 4: "
        stops git cherry-pick main..early; git reset -q --hard; git cherry-pick other; is_true HEAD
        add_test new; git commit -nm new; is_true HEAD; git revert --no-edit HEAD~; is_true HEAD
        keep_our_generated_files; git format-patch --stdout -1 topic~2 | git am -3; git cherry-pick --quit";
    a_range_goes_on_after_other_commits, 4: "
        stops git cherry-pick early~ topic~2 topic~; git reset -q --hard; git cherry-pick other
        stops git cherry-pick late; set_title both; git cherry-pick --continue
        subjects_are HEAD~4.. 'other1 late2 topic1 topic2'";
    revert_range_with_short_ids, 3: "
        git switch -q topic; git revert --reference --no-edit HEAD~2 HEAD~ HEAD";
    revert, 1: "git switch -q topic; git revert --no-edit HEAD~2";
    revert_range, 2: "git switch -q topic; git revert --edit HEAD~2 HEAD";
    revert_a_merge, 1: "git merge topic; commit_test later; begin; git revert --no-edit -m 1 HEAD~";
    revert_conflict_last, 2: "
        git switch -q early; set_title again; commit_test early3; commit_test early4; begin
        stops git revert --no-edit HEAD~2 HEAD~3; set_title both; git revert --continue";
    am_three_way, 3: "keep_our_generated_files; git format-patch --stdout main..topic | git am -3";
    am_with_each_generated_file_solved, 3: "
        git format-patch --stdout main..topic >~/patches
        git am -3 ~/patches || trueup solve --continue || trueup solve --continue";
    am_of_patches_without_derived_files, 3: "
        git format-patch --stdout main..topic -- src tests/unit plain.txt | git am";
    am_with_options, 3: "
        git format-patch --stdout main..topic~ >~/patches; git format-patch --stdout -1 other >>~/patches
        git am --include 'src/*' --include 'tests/unit/*' ~/patches";
    am_continued_at_the_last_patch, 2: "
        keep_our_generated_files; git format-patch --stdout main..late >~/patches
        stops git am -3 ~/patches; set_title both; git am --continue";
    am_applied_by_hand, 1: "
        git format-patch --stdout -1 other >~/patches
        stops git am ~/patches; add_test other1; git am --continue";
    am_continued_before_a_plain_patch, 2: "
        git format-patch --stdout main..early -- title src tests/unit >~/patches
        stops git am -3 ~/patches; set_title both; git am --continue";
    am_aborted, 0: "
        git format-patch --stdout main..late >~/patches
        stops git am -3 ~/patches; set_title both; git am --abort";
    am_continued, 2: "
        keep_our_generated_files; git format-patch --stdout main..early >~/patches
        stops git am -3 ~/patches; set_title both; git am --continue";
}
