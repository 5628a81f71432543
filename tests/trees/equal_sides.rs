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
        fork 'raise m' 'raise s'; equal "$(words $(trueup merge main side):a/Chart.yaml)" 'version: 1.2.5'
        trueup install; git merge -q --no-edit side; equal "$(words HEAD:a/Chart.yaml)" 'version: 1.2.5'
        git switch -q side; write a/Chart.yaml 'version: 1.3.0\n'; save; git rebase -q main~
        equal "$(words HEAD~:a/Chart.yaml) $(words HEAD:a/Chart.yaml)" 'version: 1.2.5 version: 1.3.1'"#;

    a_raise_that_was_picked_counts_once: r#"
        with_counter; adopt; fork 'write m ""' 'write n.json "{\"n\": 47}\n"'
        git cherry-pick side; equal $(count_in $(trueup merge main side)) 47
        git merge -q --no-edit side; equal $(count_in HEAD) 47; trueup check --rev HEAD"#;

    a_raise_that_was_squashed_counts_once: r#"
        with_counter; adopt; fork 'write m ""' 'count_to 47 s1; save; write s2 ""; save; write s3 ""'
        git merge -q --squash side~; git commit -qm squash
        equal $(count_in $(trueup merge main side)) 47
        git rebase -q main side; equal $(count_in HEAD) 47"#;

    raises_beside_a_shared_one_still_count: r#"
        with_counter; save; fork 'write m ""' 'count_to 47 s1; save; count_to 48 s2'
        git cherry-pick side~; count_to 48 m2; save
        equal $(count_in $(trueup merge main side)) 49"#;

    two_commits_of_nothing_but_a_raise_both_count: r#"
        with_counter; save; raise() { write n.json '{"n": 47}\n'; }; fork raise raise
        equal $(count_in $(trueup merge main side)) 48"#;

    the_census_of_a_merge_is_made_from_its_tree: r#"
        write .trueup.yml 'census: {output: .github/ci-consumer-census.json}\n'
        write src/app/__init__.py ''; write src/app/a.py ''; write src/app/b.py ''; adopt
        fork 'write tests/m/test_m.py "import app.a\n"' 'write tests/s/test_s.py "import app.b\n"'
        tree=$(trueup merge main side); git merge -q --no-edit side; trueup check --rev HEAD
        equal $tree $(git rev-parse HEAD^{tree})"#;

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

    a_squash_counts_both_raises: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s'
        git merge -q --squash side; git commit -qm squash; equal $(count_in HEAD) 48; status_is ''"#;

    every_kind_of_rebase_counts_each_raise_once: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s1; save; count_to 48 s2; save; write s3 ""'
        git tag start side; again() { git switch -qC side start; }
        for steps in 1s/pick/reword/ 2s/pick/fixup/ 2s/pick/squash/ 1s/pick/edit/ '2,3s/pick/fixup/'; do
            again; GIT_SEQUENCE_EDITOR="sed -i.bak $steps" git rebase -qi main
            [ ! -e .git/rebase-merge ] || git rebase --continue
            equal "$steps $(count_in HEAD)" "$steps 49"; status_is ''
        done
        again; git rebase -q --apply main; equal "$(count_in HEAD~2) $(count_in HEAD)" '48 49'"#;

    a_fixup_is_picked_onto_the_commit_before_it: r#"
        with_counter; adopt; fork 'write m ""' 'count_to 47 s1; save; count_to 46 s2'
        GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/fixup/' git rebase -qi main side; equal $(count_in HEAD) 46
        git switch -q main; fork 'count_to 47 m' 'write s1 ""; save; count_to 47 s2'
        GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/fixup/' git rebase -qi main side; equal $(count_in HEAD) 48"#;

    a_revert_at_a_stop_is_not_a_second_raise: r#"
        with_counter; adopt; fork 'write m ""' 'count_to 47 s'
        GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -i main side
        git revert --no-edit main; git rebase --continue; equal $(count_in HEAD) 47"#;

    a_side_that_is_discarded_does_not_count: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s'
        git merge -q --no-edit -s ours side; equal $(count_in HEAD) 47; trueup check --rev HEAD"#;

    a_merge_that_was_given_up_leaves_no_raise: r#"
        with_counter; adopt; git branch other; fork 'count_to 47 m' 'count_to 47 s'
        git switch -q other; write o ''; save; git switch -q main
        git merge -q --no-commit side; GIT_EDITOR=false stops git commit; git merge --abort
        git merge -q --no-edit other; equal $(count_in HEAD) 47"#;

    a_raise_that_no_hook_could_make_waits_for_mend: r#"
        with_counter; write code a; adopt
        fork 'count_to 47 m; write code m' 'count_to 47 s1; save; count_to 48 s2; write code s'
        git clone -q --bare . ~/server.git; git remote add -f origin ~/server.git; git tag start
        for ending in 'write code both; git add code; git cherry-pick --continue; want="48 49"' \
                      'git cherry-pick --skip; want="47 48"'; do
            git reset -q --hard start; stops git cherry-pick side~ side; eval "$ending"
            says 1 'stale: n.json' git push origin HEAD:refs/heads/new
            trueup mend; trueup mend; equal "$(count_in HEAD~) $(count_in HEAD)" "$want"; status_is ''
            git push -qn origin HEAD:refs/heads/new
        done"#;

    crossed_merges_count_each_raise_once: r#"
        with_counter; adopt; fork 'count_to 47 m' 'count_to 47 s'
        git merge -q --no-edit side; git switch -q side; git merge -q --no-edit main~; write t ''; save
        equal $(count_in $(trueup merge main side)) 48
        git merge -q --no-edit main; equal $(count_in HEAD) 48; git reset -q --hard HEAD~
        count_to 49 u; save; equal $(count_in $(trueup merge main side)) 49
        git merge -q --no-edit main; equal $(count_in HEAD) 49"#;
}
