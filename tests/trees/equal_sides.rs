//! `counter` and `bump` where both files are the same, and git calls no driver.

use super::scripts;

scripts! {
    trueup_merge_counts_both_raises: r#"
        with_counter; save; fork 'count_to 47 m' 'count_to 47 s'
        equal $(count_in $(trueup merge main side)) 48
        equal $(count_in $(trueup merge main main~)) 47"#;

    a_version_that_both_raised_alike_is_raised_again: r#"
        write .trueup.yml 'merge:\n- {paths: ["*/Chart.yaml"], rules: {/version: bump}}\n'
        write a/Chart.yaml 'version: 1.2.3\n'; save; raise() { write a/Chart.yaml 'version: 1.2.4\n'; write $1 ''; }
        fork 'raise m' 'raise s'; equal "$(words $(trueup merge main side):a/Chart.yaml)" 'version: 1.2.5'"#;

    solve_counts_both_raises: r#"
        with_counter; write a.yml 'a: 1\n'; save
        fork 'count_to 47 m; echo "m: 1" >>a.yml' 'count_to 47 s; echo "s: 1" >>a.yml'
        stops git merge side; trueup solve; trueup solve --continue; equal $(count_in HEAD) 48"#;

    a_merge_counts_both_raises_once: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s'
        git merge -q --no-edit side; equal $(count_in HEAD) 48; status_is ''
        git commit -q --amend --no-edit; trueup mend; equal $(count_in HEAD) 48"#;

    a_merge_that_stopped_counts_both_raises: r#"
        with_counter; write code a; adopt; fork 'count_to 47 m; write code m' 'count_to 47 s; write code s'
        stops git merge side; write code both; save; equal $(count_in HEAD) 48; status_is ''"#;

    a_rebase_carries_the_correction_along: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s1; save; write s2 ""; save; count_to 48 s3'
        git rebase -q main side
        equal "$(count_in HEAD~2) $(count_in HEAD~) $(count_in HEAD)" '48 48 49'; status_is ''"#;

    a_rebase_that_stops_and_runs_commands_counts_once: r#"
        with_counter; write code a; adopt
        fork 'count_to 47 m; write code m' 'count_to 47 s1; write code s; save; count_to 48 s2'
        stops git rebase -x true main side; write code both; git add code; git rebase --continue
        equal "$(count_in HEAD~) $(count_in HEAD)" '48 49'; status_is ''"#;

    a_commit_of_ones_own_at_a_stop_is_not_a_second_raise: r#"
        with_counter; adopt; fork 'write m ""' 'count_to 47 s'
        GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -i main side
        write more ''; save theirs; git rebase --continue
        equal "$(count_in HEAD~) $(count_in HEAD)" '47 47'"#;

    picks_count_each_raise: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s1; save; count_to 48 s2'
        git cherry-pick side~; equal $(count_in HEAD) 48; git reset -q --hard HEAD~
        git cherry-pick side~ side; equal "$(count_in HEAD~) $(count_in HEAD)" '48 49'; status_is ''"#;

    crossed_merges_count_each_raise_once: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s'
        git merge -q --no-edit side; git switch -q side; git merge -q --no-edit main~; write t ''; save
        equal $(count_in $(trueup merge main side)) 48
        git merge -q --no-edit main; equal $(count_in HEAD) 48"#;
}
