//! `git rebase`, with each of its commands and stops.

use super::scenarios;

scenarios! {
    plain, 3: "
        sign_commits; before=$(git rev-parse topic)
        says 'and 2 commits before it' git rebase main topic
        same topic@{1} $before; same ORIG_HEAD $before; is_signed main..";
    pull, 3: "git switch -q topic; git pull --rebase . main";
    onto, 2: "git rebase --onto main topic~2 topic";
    root, 3: "git switch -q topic; rebase_with '2d' --root --reset-author-date --signoff";
    keep_base, 2: "git switch -q topic; rebase_with '1d' --keep-base main";
    forced_to_the_same_ids, 2: "
        export GIT_COMMITTER_DATE='@1700000000 +0000'; git switch -qc stale
        without_hooks commit_test stale; without_hooks commit_file after; git rebase -f main";
    reordered, 3: "git switch -q topic; rebase_with '1{h;d;}; 3G' main; subjects_are main.. 'topic2 plain topic1'";
    squash, 2: "git switch -q topic; rebase_with '2s/^pick/squash/' main";
    squash_last, 1: "git switch -q topic; rebase_with '2s/^pick/fixup/; 3s/^pick/squash/' main";
    autosquash, 3: "
        git switch -q topic; add_test more; git commit --fixup HEAD~2; rebase_with '' --autosquash main";
    reword, 3: "git switch -q topic; rebase_with 's/^pick/reword/' main";
    drop_last, 2: "git switch -q topic; rebase_with '3s/^pick/drop/' main";
    exec_sees_true_commits, 3: "git rebase -x 'trueup check --rev HEAD && git diff-files --quiet' main topic";
    exec_makes_commits, 6: "
        git rebase -x 'touch tests/unit/test_$(git rev-list --count HEAD).py; git add .; git commit -nm made' main topic";
    exec_fails, 3: "
        stops git rebase -x 'test -e plain.txt' main topic; stops git rebase --continue; git rebase --continue";
    break_and_commit, 4: "
        git switch -q topic; rebase_with $'1a\\\\\\nbreak' main; is_true HEAD
        commit_test extra; is_true HEAD; git rebase --continue";
    edit_and_amend, 3: "
        git switch -q topic; rebase_with '2s/^pick/edit/' main; is_true HEAD
        add_test extra; git commit -n --amend --no-edit; is_true HEAD; git rebase --continue";
    edit_and_continue_with_staged_changes, 3: "
        git switch -q topic; rebase_with '1s/^pick/edit/' main; add_test extra; git rebase --continue";
    edit_and_split, 4: "
        git switch -q topic; rebase_with '1s/^pick/edit/' main; git reset -q --soft HEAD~
        git commit -m source src; git commit -m test; git rebase --continue";
    a_range_picked_at_a_stop, 5: "
        git switch -q topic; rebase_with '1s/^pick/edit/' main
        stops git cherry-pick main..late; set_title both; git cherry-pick --continue; git rebase --continue";
    a_merge_at_a_stop, 4: "
        git switch -q topic; rebase_with '1s/^pick/edit/' main; git merge other; git rebase --continue";
    conflict_first, 2: "stops git rebase main early; set_title both; git rebase --continue";
    conflict_last, 2: "stops git rebase main late; set_title both; git rebase --continue";
    conflict_in_an_edit, 2: "
        git switch -q early; stops rebase_with '1s/^pick/edit/' main; set_title both; git rebase --continue";
    conflict_in_a_fixup, 1: "
        git switch -q late; stops rebase_with '2s/^pick/fixup/' main; set_title both; git rebase --continue";
    own_commit_for_a_conflict, 2: "
        stops git rebase main early; set_title both; git commit -m mine; is_true HEAD; git rebase --continue";
    an_errand_at_a_stop, 3: "
        stops git rebase main late; git reset -q --hard; here=$(git rev-parse HEAD)
        git switch -q other 2>/dev/null || git checkout -q other; commit_test errand
        git checkout -q $here; commit_file instead; git rebase --continue";
    skip_last, 1: "stops git rebase main late; git rebase --skip";
    abort, 0: "stops git rebase main late; git rebase --abort";
    quit_forgets_its_commits, 1: "
        stops git rebase main late; git rebase --quit; git reset -q --hard; begin
        kept=$(git rev-parse HEAD); add_test next; git commit -nm next; same HEAD~ $kept";
    notes_and_stacked_branches_follow, 3: "
        git config notes.rewriteRef 'refs/notes/*'; git branch stack topic~2
        git notes add -m first stack; git notes --ref other add -m last topic
        git rebase --update-refs main topic; same stack HEAD~2
        equal $(git notes show stack) first; equal $(git notes --ref other show) last";
    they_follow_when_the_last_pick_is_upstream_already, 2: "
        add_file plain; commit_file another; begin
        git config notes.rewriteRef refs/notes/commits; git branch stack topic~2; git notes add -m first stack
        git rebase --update-refs main topic; same stack HEAD~; equal $(git notes show stack) first";
    other_hooks_learn_the_final_ids, 3: "
        hook_first post-rewrite 'cut -d\" \" -f2 >~/new'; git rebase main topic
        git rev-list --reverse main.. | cmp - ~/new";
    merges, 5: "
        git switch -q other; git merge topic; begin; git rebase -r main
        equal $(git rev-list --merges --count main..) 1";
    merges_with_exec, 5: "
        git switch -q other; git merge topic; begin; git rebase -r -x 'trueup check --rev HEAD' main";
    merges_with_an_octopus, 5: "
        for name in one two; do git switch -qc $name main~; commit_file $name; done
        git switch -q other; git merge one two; commit_test after; begin; git rebase -r main";
    apply, 3: "
        git config notes.rewriteRef refs/notes/commits; git notes add -m first topic~2
        keep_our_generated_files; git rebase --apply main topic; equal $(git notes show HEAD~2) first";
    apply_and_continue, 2: "
        keep_our_generated_files; stops git rebase --apply main late; set_title both; git rebase --continue";
    apply_and_skip_last, 1: "
        keep_our_generated_files; stops git rebase --apply main late; git rebase --skip";
    a_regenerating_commit_is_kept_though_empty, 2: "
        git switch -q other; without_hooks commit_test stale; git commit --allow-empty -m regenerate; begin
        says 'kept empty' git rebase --onto main other~2; subjects_are main.. 'stale regenerate'; git diff --quiet HEAD~";
}
