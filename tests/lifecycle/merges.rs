//! `git merge` and `git pull`.

use super::scenarios;

scenarios! {
    equal_counts_merge_to_their_sum, 1: r#"
        before=$(git rev-parse HEAD); echo more >>notes
        says 'replaced [0-9a-f]* with' git merge other
        grep -q ': 3}' $COUNT; status_is ' M notes'; git restore notes
        for name in main@{1} HEAD@{1} ORIG_HEAD; do same $name $before; done
        equal "$(git reflog -1 --format=%gs main | cut -d: -f1)" 'merge other'"#;
    only_the_tree_differs_from_what_git_made, 1: "
        export GIT_AUTHOR_DATE='@1700000000 +0530' GIT_COMMITTER_DATE='@1700000001 -0000'
        git config i18n.commitEncoding ISO-8859-1; sign_commits
        without_hooks git merge --no-gpg-sign --cleanup=verbatim -m $'# caf\\xe9 \\n\\n' topic
        git cat-file commit HEAD | sed 1d >~/plain; git reset -q --hard HEAD~
        git merge --cleanup=verbatim -m $'# caf\\xe9 \\n\\n' topic; is_signed HEAD^!
        git cat-file commit HEAD | sed '1d; /^gpgsig/,/END PGP/d' | cmp - ~/plain";
    octopus, 2: "git switch -qc lone main~; commit_file lone; git switch -q main
        git merge -s ours other lone; equal $(git rev-parse HEAD^@ | wc -l) 3";
    a_stale_branch_merges_true_and_stays_as_it_is, 1: "
        git switch -qc stale; without_hooks commit_test stale; git switch -q main; begin
        git merge --no-ff stale; same HEAD^2 stale";
    without_commit, 1: "git merge --no-commit topic; git commit --no-edit";
    squashed, 1: "git merge --squash topic; same HEAD main@{0}; git commit --no-edit";
    resolved, 1: "stops git merge early; set_title both; git merge --continue";
    resolved_without_verifying, 1: "stops git merge early; echo both >title; git commit -an --no-edit";
    aborted, 0: "stops git merge early; git merge --abort";
    criss_cross, 1: "
        git merge topic; commit_test main2; git switch -q topic; git merge main~2; commit_test topic3
        begin; git merge main";
    a_signed_tag_stays_in_a_signed_merge, 1: "
        sign_commits; git tag -s -m one v1 topic; git merge --no-edit v1
        git cat-file commit HEAD | grep -q ^mergetag; is_signed HEAD^!";
    pull_with_autostash, 1: "
        echo more >>notes; git pull --no-rebase --autostash . topic
        status_is ' M notes'; git restore notes";
    detached, 1: "git switch -q --detach; git merge topic; same HEAD@{1} main";
    without_reflogs, 1: "git config core.logAllRefUpdates false; rm -r .git/logs; git merge topic";
    a_branch_with_an_alias, 1: "git symbolic-ref refs/heads/master refs/heads/main; git merge topic";
    a_stash_is_left_to_the_next_commit, 2: "
        add_test stashed; git stash -q; git merge topic; git stash pop -q; git commit -m stashed";
}
