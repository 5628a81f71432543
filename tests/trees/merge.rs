//! `trueup merge`.

use super::scripts;

scripts! {
    drivers_and_the_plan_run_in_a_bare_repository_that_must_be_named: r#"
        write tests/test_a.sh a; write a.json '{\n  "m": 1\n}\n'; adopt
        fork 'write tests/test_m.sh m; sed -i.bak "s/1/1, \"x\": 2/" a.json; rm a.json.bak' \
             'write tests/test_s.sh s; sed -i.bak "s/1/1, \"y\": 3/" a.json; rm a.json.bak'
        to_server; git config --global safe.bareRepository explicit
        tree=$(trueup merge main side); export GIT_DIR=.
        equal "$(git show $tree:a.json | tr -dc a-z)" mxy
        equal "$(git show $tree:tests/test-inventory.json | tr -dc 0-9)" 13"#;

    a_bare_repository_inside_a_clone_is_left_to_gits_judgement: r#"
        write a a; save; git clone -q --bare . inner.git; git config --global safe.bareRepository explicit
        says 2 safe.bareRepository trueup -C inner.git merge main main"#;

    a_new_generator_does_not_replace_what_the_other_side_wrote: r#"
        write a/in 'a\n'; write b/in 'b\n'; write b/out 'b\n'; write c/in 'c\n'; write c/out 'old\n'; adopt
        new_generator() { write .trueup.yml 'generators:\n- {each: "*", output: out, run: [cat, in], inputs: [in]}\n'; git add -A; trueup trust; }
        fork new_generator 'write b/in "new\n"; write b/out "new\n"; write d/in "d\n"'
        equal "$(words "$(trueup merge main side):d/out")" d
        git switch -q side; write d/out 'by hand\n'; save
        says 1 'conflict d/out' trueup merge main side; says 1 'without that generator' trueup merge side main"#;

    conflicts_are_data_and_nothing_changes: r#"
        write code 'a\n'; write gone 'a\n'; write a.yml 'k: 1\n'; adopt
        fork 'write code m; write gone m; write a.yml "k: 2\n"' 'write code s; rm gone; write a.yml "k: 3\n"'
        state() { git for-each-ref; cksum .git/index; git status --porcelain --ignored; }; before=$(state)
        says 1 '"tree": null' trueup merge main side --format json
        equal "$(sed -n 's/.*"path": "\(.*\)",/\1/p' ~/said | xargs)" 'a.yml code gone'
        says 1 '/k: ours 2, theirs 3' trueup merge main side
        has ~/said '  gone deleted in theirs and modified in ours'
        equal "$(state)" "$before""#;

    a_renamed_file_gets_its_driver_also_where_git_merges_it_cleanly: r#"
        log() { write "$1" "Log\n===\n\n## $2\n\n- Fix a crash\n- Fix a hang\n$3\n## 1.0.0\n\n- First\n"; }
        log CHANGELOG.md Unreleased; save
        fork 'rm CHANGELOG.md; log "a [b]/CHANGES.md" 1.1.0' 'log CHANGELOG.md Unreleased "- Fix a leak\n"'
        tree=$(trueup merge main side)
        git show "$tree:a [b]/CHANGES.md" | sed /1.1.0/q >~/top; has ~/top leak"#;

    attributes_come_from_the_merged_tree_on_every_git: r#"
        write list 'a\n'; write web/rc '{"a": 1}\n'; write kept.json '{"a": 1}\n'; save
        fork 'echo m >>list; write web/rc "{\"a\": 1, \"m\": 1}\n"; write kept.json "{\"a\": 1, \"m\": 1}\n"' \
             'echo s >>list; write web/rc "{\"a\": 1, \"s\": 1}\n"; write kept.json "{\"a\": 1, \"s\": 1}\n"
              write .gitattributes "list merge=union\nkept.json merge=keep\n"; write web/.gitattributes "rc merge=trueup-json\n"'
        to_server; git config merge.keep.driver true; tree=$(trueup merge main side)
        equal "$(words $tree:list)" 'a m s'
        equal "$(git show $tree:web/rc $tree:kept.json | tr -dc a-z)" amsam"#;

    installed_drivers_are_not_started: r#"
        write a.json '{"a": 1}\n'; adopt; fork 'write a.json "{\"a\": 1, \"m\": 1}\n"' 'write a.json "{\"a\": 1, \"s\": 1}\n"'
        write .git/info/attributes '* merge=trueup-json\n'; git config merge.trueup-json.driver 'touch ~/ran'
        equal "$(git show $(trueup merge main side):a.json | tr -dc a-z)" ams; [ ! -e ~/ran ]"#;

    rules_come_from_the_merged_configuration: r#"
        write n.json '{"n": 46}\n'; write .trueup.yml 'merge:\n- {paths: [other], rules: {}}\n'; save
        fork 'count_to 47 m; echo "inventory:" >>.trueup.yml' \
             'count_to 49 s; echo "- {paths: [n.json], rules: {/n: counter}}" >>.trueup.yml'
        equal $(count_in $(trueup merge main side)) 50"#;

    trees_merge_with_a_given_base: r#"
        with_index; adopt; fork 'add_doc m' 'add_doc s1; save; add_doc s2'
        tree=$(trueup merge main^{tree} side^{tree} --base side~^{tree})
        equal "$(words $tree:INDEX)" 'a.md m.md s2.md'"#;

    a_generator_that_may_not_run_is_a_conflict: r#"
        with_index; write docs/z.md z; adopt; fork 'add_doc m' 'write docs/zz.md z'; to_server; rm ~/runs
        says 1 'trueup trust' trueup merge main side; has ~/said 'conflict INDEX'; [ ! -e ~/runs ]
        trueup trust --rev main; equal "$(words $(trueup merge main side):INDEX)" 'a.md m.md z.md zz.md'"#;

    text_that_a_side_wrote_before_the_file_was_generated_is_kept: r#"
        write docs/a.md a; write INDEX 'a.md\n'; save
        fork 'with_index; add_doc m; git add -A; trueup trust; trueup write' 'echo "By hand" >>INDEX'
        says 1 'generated on one side only' trueup merge main side"#;

    so_is_text_in_a_part_that_the_other_side_began_to_generate: r#"
        write docs/a.md a; write README 'Intro\n\nBEGIN\nEND\n\nOutro\n'; save
        fork 'with_readme; git add -A; trueup trust; trueup write' 'write README "Intro\n\nBEGIN\nBy hand\nEND\n\nOutro\n"'
        says 1 'generated on one side only' trueup merge main side"#;

    a_file_that_meets_a_folder_or_a_link_is_named_as_it_is: r#"
        write x a; write y a; save; fork 'rm x y; write x/in i; ln -s x y' 'write x b; write y b'
        says 1 'directory in the way of x' trueup merge main side
        equal "$(grep ^conflict ~/said | xargs)" 'conflict x conflict y'"#;

    what_cannot_be_merged_says_why: r#"
        write a '1\n2\n3\n'; save; fork 'write a "m\n2\n3\n"' 'write a "1\n2\ns\n"'
        says 2 '`nowhere` names no commit' trueup merge main nowhere
        says 2 'unrelated histories' trueup merge main $(git commit-tree -m lone side^{tree})
        git config uploadpack.allowFilter true
        git clone -q --bare --depth 1 --no-single-branch "file://$PWD" ~/shallow
        says 2 'git fetch --unshallow' trueup -C ~/shallow merge main side
        git clone -q --bare --filter=blob:none "file://$PWD" ~/partial; mv .git ~/away
        says 2 'cannot merge' trueup -C ~/partial merge main side
        mv ~/away .git; tree=$(trueup -C ~/partial merge main side)
        equal "$(git -C ~/partial show $tree:a | xargs)" 'm 2 s'"#;

    a_partial_clone_fetches_what_it_lacks_or_says_so: r#"
        with_index; echo 'inventory:' >>.trueup.yml; write tests/test_a.sh a; write deep/a.json '{"a": 1}\n'; adopt
        fork 'add_doc m; write tests/test_m.sh m; write deep/a.json "{\"a\": 1, \"m\": 1}\n"' \
             'add_doc s; write tests/test_s.sh s; write deep/a.json "{\"a\": 1, \"s\": 1}\n"'
        git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true
        tree=$(trueup merge main side)
        for filter in blob:none tree:0; do
            git clone -q --bare --filter=$filter "file://$PWD" ~/$filter; trueup -C ~/$filter trust --rev main
            mv .git ~/away; says 2 'partial clone' trueup -C ~/$filter merge main side; mv ~/away .git
            equal "$(trueup -C ~/$filter merge main side)" $tree
        done"#;

    a_merge_that_is_killed_changes_nothing: r#"
        with_index; write make.sh '[ ! -e ~/pid ] || kill -$(cat ~/signal) $(cat ~/pid); ls docs\n'; adopt
        fork 'add_doc m' 'add_doc s'; TRUEUP=0 stops git -c merge.trueup-generated.driver=false merge side
        state() { git for-each-ref; git ls-files -s; cksum INDEX; ls .git/*.lock || true; }; before=$(state)
        for signal in TERM KILL; do for command in 'merge main side' solve; do
            echo $signal >~/signal; stops sh -c "echo \$\$ >~/pid; exec trueup $command"
            equal "$(state)" "$before"
        done; done
        rm ~/pid; trueup solve --continue; equal "$(words HEAD:INDEX)" 'a.md m.md s.md'"#;

    a_killed_git_is_reported: r#"
        write .gitattributes 'a merge=fatal\n'; write a a; save; fork 'write a m' 'write a s'
        git config merge.fatal.driver 'kill -KILL $PPID'
        says 2 'git merge-tree failed (signal: 9' trueup merge main side; status_is ''"#;
}
