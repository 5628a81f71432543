//! The generated driver under git: the true file from the merged tree, or a conflict.

use super::scripts;

scripts! {
    a_merge_is_true_without_the_hooks: r#"
        with_index; adopt; fork 'add_doc m' 'add_doc s'; export TRUEUP=0
        git merge -q --squash side; equal "$(words :INDEX)" 'a.md m.md s.md'; git reset -q --hard
        git merge -q --no-edit side; equal "$(words HEAD:INDEX)" 'a.md m.md s.md'"#;

    each_pick_of_a_rebase_is_true_without_the_hooks: r#"
        with_index; adopt; fork 'add_doc m' 'add_doc c; save; add_doc d'
        for backend in --merge --apply; do
            TRUEUP=0 git rebase -q $backend main side^0; trueup check --range main..HEAD
        done"#;

    crossed_merges_give_the_true_file_and_bring_no_reverted_text_back: r#"
        with_readme; adopt; retitle() { sed "s/$1/$2/" README >~/new; cp ~/new README; }
        fork 'add_doc m; retitle Intro Hello' 'add_doc s'
        git merge -q --no-edit side; git switch -q side; git merge -q --no-edit main~
        add_doc t; save; git switch -q main; add_doc u; retitle Hello Intro; save
        tree=$(trueup merge main side); TRUEUP=0 git merge -q --no-edit side
        equal "$(words HEAD:README)" 'Intro BEGIN a.md m.md s.md t.md u.md END Outro'
        equal $tree $(git rev-parse HEAD^{tree})"#;

    our_side_of_a_pick_is_the_index: r#"
        git_has_labels || exit 0
        with_index; adopt; fork 'add_doc m' 'add_doc c; save; add_doc d'; export TRUEUP=0
        git cherry-pick -n side~ side; equal "$(words :INDEX)" 'a.md c.md d.md m.md'; save
        git revert --no-edit HEAD~; equal "$(words HEAD:INDEX)" 'a.md c.md d.md'"#;

    merge_tree_gets_the_true_file: r#"
        git_has_labels || exit 0
        with_index; adopt; fork 'add_doc m' 'add_doc s'; git switch -q --detach main~
        equal "$(words $(git merge-tree --write-tree main side):INDEX)" 'a.md m.md s.md'"#;

    the_merge_is_computed_once_for_all_its_files_and_anew_each_time: r#"
        with_index; write make.sh 'echo run >>~/runs; ls docs | tee one two >three\n'
        write .trueup.yml 'generators:\n- {writes: [one, two, three], run: [sh, make.sh], tools: [make.sh], inputs: ["docs/*"]}\n'
        adopt; fork 'add_doc m' 'add_doc s'; export TRUEUP=0; : >~/runs
        trueup trust --revoke; says 1 'trueup trust' git merge side; git merge --abort
        trueup trust; git merge -q --no-edit side
        equal "$(cat one two three | xargs)" 'a.md m.md s.md a.md m.md s.md a.md m.md s.md'
        equal "$(xargs <~/runs)" run"#;

    a_stash_is_never_dropped_for_a_promise: r#"
        with_index; adopt; echo 'my note' >>INDEX; git stash -q; add_doc m; save
        says 1 'trueup solve' git stash pop; has INDEX 'my note'; git rev-parse -q --verify stash"#;

    a_retired_generator_leaves_the_written_text: r#"
        with_index; adopt; fork 'add_doc m' 'write .trueup.yml "{}"; echo "By hand" >>INDEX'
        says 1 'merge by hand' git merge side; has INDEX 'By hand'; has INDEX m.md"#;

    a_conflict_in_an_input_leaves_the_file_to_solve: r#"
        with_index; write make.sh 'cat docs/*\n'; adopt; fork 'write docs/a.md "m\n"' 'write docs/a.md "s\n"'
        says 1 'trueup solve' git merge side; says 1 'conflict INDEX' trueup solve
        write docs/a.md 'both\n'; git add docs; trueup solve --continue
        equal "$(words HEAD:INDEX)" both; status_is ''"#;

    a_conflict_elsewhere_does_not_stop_the_generator: r#"
        with_index; write code a; adopt; fork 'add_doc m; write code m' 'add_doc s; write code s'
        stops git merge side; equal "$(git diff --name-only --diff-filter=U)" code
        equal "$(words :INDEX)" 'a.md m.md s.md'"#;

    a_tool_that_a_merge_brings_waits_for_approval: r#"
        with_index; adopt; export TRUEUP=0
        fork 'add_doc m; ls docs >INDEX' 'add_doc s; write make.sh "touch ~/ran; ls docs\n"; ls docs >INDEX'
        says 1 'trueup trust' git merge side; [ ! -e ~/ran ]
        trueup trust; trueup solve --continue; equal "$(words HEAD:INDEX)" 'a.md m.md s.md'"#;

    only_written_text_is_left_in_conflict: r#"
        with_readme; adopt; retitle() { sed "s/$1/$2/" README >~/new; cp ~/new README; }
        fork 'add_doc m; retitle Intro Hello' 'add_doc s; retitle Outro Bye'
        TRUEUP=0 git merge -q --no-edit side; equal "$(words HEAD:README)" 'Hello BEGIN a.md m.md s.md END Bye'
        fork 'add_doc x; retitle Hello Hi' 'add_doc y; retitle Hello Ho'; stops git merge side
        equal "$(cut -d' ' -f1 README | xargs)" '<<<<<<< Hi ======= Ho >>>>>>> BEGIN a.md m.md s.md x.md y.md END Bye'
        says 1 'not only generated' trueup solve"#;
}
