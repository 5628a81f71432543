//! `setup`, and the private folder that lasts.

super::scripts! {
    setup_runs_again_only_for_what_it_installs: r#"with_dependencies; adopt; forget_runs; [ ! -e deps ]
        write src/b 'b\n'; save; ran run
        echo '# comment' >>make.sh; save; ran run
        write deps.lock '2\n'; save; ran 'setup run'; equal "$(words HEAD:gen/all)" '2 a b'
        git revert --no-edit HEAD; trueup check; ran 'setup run'"#;

    folders_share_what_is_installed_above_them: r#"write deps.lock 1; for n in 1 2 3 4 5 6; do write logs/$n/events $n; done
        write setup.sh 'echo setup >>~/runs; cp ../../deps.lock $1/deps\n'
        installs() { generators "each: 'logs/*', output: status, setup: [sh, ../../setup.sh, $1], run: [cat, $1/deps, events],
            tools: [/setup.sh, /deps.lock], inputs: [events]"; forget_runs; adopt; }
        installs ../..; ran setup; write deps.lock 2; save; ran setup; has logs/6/status 26; is_true; ran ''
        installs .; equal $(wc -l <~/runs) 6; forget_runs; is_true; ran ''
        write deps.lock 3; save; equal "$(cat logs/*/status)" 313233343536"#;

    a_folder_with_its_own_manifest_has_its_own_installation: r#"write apps/a/package.json a; write apps/b/package.json b
        generators 'each: "apps/*", output: out, setup: [sh, -c, "echo setup >>~/runs; cp package.json ../deps"], run: [cat, ../deps], tools: [package.json]'
        adopt; ran 'setup setup'; is_true; ran ''; equal "$(cat apps/*/out)" ab"#;

    unchanged_files_keep_their_place_and_time: r#"with_dependencies
        echo 'ls -i --full-time $PWD/src/a >>~/seen' >~/late-run
        adopt; write src/b 'b\n'; save; git rm -q src/b; save
        equal $(sort -u ~/seen | wc -l) 1; has ~/seen ~/.cache/trueup/; equal "$(words HEAD:gen/all)" '1 a'"#;

    an_input_that_a_run_changed_is_put_back: r#"with_dependencies
        echo 'cp -p src/a old; echo X >src/a; touch -r old src/a' >~/late-run; adopt; rm ~/late-run
        write src/b 'b\n'; save; equal "$(words HEAD:gen/all)" '1 a b'"#;

    a_file_that_an_earlier_run_created_is_not_supplied: r#"write name a; write docs/written.md ''
        generators 'edits: ["docs/*"], setup: ["true"], run: [sh, -c, "touch docs/$(cat name).md"], inputs: [name]'
        git add -A; trueup trust; stops trueup check
        write name b; adopt; files_are docs 'docs/b.md docs/written.md'"#;

    a_build_that_skips_unchanged_files_loses_none: r#"with_copies
        write make.sh 'mkdir -p built; for file in $(ls src); do cmp -s src/$file built/$file || { cp src/$file built; cp src/$file gen; }; done\n'
        sed -i 's/run:/setup: ["true"], run:/' .trueup.yml; adopt
        write src/a 'new\n'; save; diff -r src gen
        write src/c 'c\n'; git add -A; stops trueup check
        write src/a 'newer\n'; write src/b 'newer\n'; save; diff -r src gen"#;

    a_deletion_costs_one_run: r#"with_copies; sed -i 's/run:/setup: ["true"], run:/' .trueup.yml; adopt; forget_runs
        git rm -q src/b; save; ran run; files_are gen gen/a"#;

    a_failed_setup_is_tried_again_and_a_failed_run_keeps_it: r"with_dependencies; adopt; forget_runs
        write deps.lock '2\n'; echo 'echo offline >&2; exit 1' >~/late-setup; git add -A; says 1 offline git commit -qm new; ran setup
        rm ~/late-setup; echo 'rm torn; exit 1' >~/late-run; says 1 '.cache/trueup' git commit -qm new; ran 'setup run'
        rm ~/late-run; git commit -qm new; ran run";

    setup_has_its_own_time_limit: r"with_dependencies; sed -i 's/}$/, setup_timeout: 1}/' .trueup.yml
        echo 'sleep 600' >~/late-setup; git add -A; trueup trust; says 2 'time limit of 1 s' trueup write";

    nothing_leads_back_to_the_users_dependencies: r#"with_dependencies; adopt
        echo 'env >~/env' >~/late-run
        VIRTUAL_ENV=$PWD/.venv CARGO_TARGET_DIR=$PWD/target PYTHONPATH=$PWD/src UV_PROJECT=$PWD trueup check
        stops grep -F "$PWD" ~/env"#;

    uninstall_removes_the_folders_of_this_clone: r"with_dependencies; adopt
        git worktree add -q ~/linked; trueup -C ~/linked check; equal $(ls ~/.cache/trueup | wc -l) 1
        git clone -q . ~/other; trueup -C ~/other trust; trueup -C ~/other check
        trueup uninstall; equal $(ls ~/.cache/trueup | wc -l) 1
        trueup -C ~/other uninstall; [ ! -e ~/.cache/trueup ]";

    a_cache_folder_that_cannot_be_made_costs_only_time: r"with_dependencies; touch ~/.cache; adopt; is_true";
}
