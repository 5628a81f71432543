//! `writes`, `edits` and `each`, through every way of making a commit.

super::scripts! {
    files_come_go_and_change_mode: r#"with_copies; adopt; files_are gen 'gen/a gen/b'
        git mv src/b src/c; git commit -qm rename; files_are gen 'gen/a gen/c'; [ ! -e gen/b ]; is_true
        echo 'chmod +x gen/a; ln -s a gen/link' >>make.sh; save
        equal "$(git ls-tree HEAD gen/ | cut -c1-6 | xargs)" '100755 100644 120000'; [ -x gen/a -a -L gen/link ]; is_true
        git checkout -q HEAD~ make.sh; save; [ ! -x gen/a -a ! -L gen/link ]; is_true"#;

    an_output_may_become_empty: r#"with_index; write docs/b.md 'b\n'
        write make.sh 'mkdir __pycache__; touch __pycache__/x; ls docs | grep b || true\n'; adopt
        git rm -q docs/b.md; save; [ ! -s INDEX ]
        echo 'touch scratch' >>make.sh; save; is_true"#;

    a_file_becomes_a_folder_and_back: "with_copies; adopt
        echo 'rm gen/a; mkdir gen/a; echo inner >gen/a/x' >>make.sh; git commit -qam folder; files_are gen 'gen/a/x gen/b'; is_true
        git checkout -q HEAD~ make.sh; git commit -qam file; files_are gen 'gen/a gen/b'; is_true";

    a_partial_commit_deletes_only_what_it_should: r"with_copies; adopt
        write src/c 'c\n'; git add src/c; rm src/b; git commit -qm partial src/b
        files_are gen gen/a; [ ! -e gen/b ]; status_is 'A  src/c'
        git commit -qam rest; files_are gen 'gen/a gen/c'; is_true";

    an_abandoned_commit_deletes_nothing: "with_copies; adopt
        rm src/b; stops git commit -qa -m ''; has gen/b B; status_is ' D src/b'";

    a_replaced_commit_deletes_too: r"with_copies; adopt
        git switch -qc side; git rm -q src/b; TRUEUP=0 git commit -qm stale; write src/d 'd\n'; git add -A; TRUEUP=0 git commit -qm more
        git switch -q main; write src/c 'c\n'; save; git rebase -q main side
        files_are gen 'gen/a gen/c gen/d'; [ ! -e gen/b ]; status_is ''; trueup check --range main..
        git rm -q src/d; git commit -qnm unverified; files_are gen 'gen/a gen/c'; is_true";

    the_users_files_among_the_outputs_are_kept: r"with_copies; adopt
        write gen/notes 'mine\n'; write gen/c 'mine\n'; echo mine >>gen/b
        git mv src/b src/c; git commit -qm rename; files_are gen 'gen/a gen/c'; equal $(words HEAD:gen/c) B
        has gen/notes mine; has gen/b mine; has gen/c mine
        git add gen/notes; git commit -q --allow-empty -m careless; files_are gen 'gen/a gen/c'; has gen/notes mine";

    odd_names_stay_names: r#"with_copies
        write make.sh 'cp -R src/. gen\n'; adopt
        for name in '-rf' 'a b' '$(id)' '*' 'é"' $'two\nlines' ':!x'; do echo "$name" >"src/$name"; done
        save; diff -r src gen; is_true; rm src/[!a]*; save; diff -r src gen; is_true"#;

    line_endings_are_stored_as_git_add_would: r#"write .gitattributes '*.text text\n*.auto text=auto\n*.eol eol=crlf\n*.raw binary\n'
        write gen/.gitattributes 'own.text -text\n'
        write make.sh 'for kind in text auto eol raw none; do printf "a\\r\\nb\\r\\n" >gen/f.$kind; done
            printf "a\\r\\n" >gen/own.text; printf "\\000\\r\\n" >gen/nul.auto; printf "a\\rb\\r\\n" >gen/cr.auto\n'
        generators 'writes: ["gen/?*.*"], run: [sh, make.sh], tools: [make.sh]'; adopt; is_true
        git rm -qr --cached 'gen/?*.*'; sh make.sh; git add gen; git diff --cached --exit-code"#;

    an_edit_that_meets_unstaged_text_reaches_only_the_index: r"with_readme; adopt
        sed -i 's/^a.md/a.md, unstaged/' README; cp README ~/mine
        add_doc b; git add docs; says 0 README git commit -qm b
        cmp README ~/mine; equal $(git show HEAD:README | grep -c 'b.md\|unstaged') 1";

    an_edit_joins_unstaged_text_in_a_partial_commit: r"with_readme; adopt
        sed -i s/Outro/Unstaged/ README; add_doc b; git add docs; git commit -qm b docs
        has README Unstaged; has README b.md; status_is ' M README'; trueup check --rev HEAD";

    an_edited_file_keeps_the_driver_of_its_name: r###"write p.json '{\n"a": 1\n}\n'
        write CHANGELOG.md '## Unreleased\n\n- One\n- Two\n\n## 1.0\n\n- Old\n'
        generators 'edits: [CHANGELOG.md, p.json], run: [sed, -i, "s/ *$//", CHANGELOG.md, p.json]'; adopt
        fork 'sed -i s/Unreleased/1.1/ CHANGELOG.md; sed -i "2i\"b\": 2," p.json' \
            'sed -i "/Two/a- Late" CHANGELOG.md; sed -i "2i\"c\": 3," p.json'
        git merge side; equal "$(words HEAD:p.json)" '{ b: 2, c: 3, a: 1 }'; is_true
        equal "$(words HEAD:CHANGELOG.md)" '## Unreleased - Late ## 1.1 - One - Two ## 1.0 - Old'"###;

    two_generators_edit_one_file_in_turn: r#"write page 'A\nB\n'; write a 1; write b 2
        generators 'edits: [page], run: [sh, -c, "sed -i s/^A.*/A$(cat a)/ page"], inputs: [a]' \
            'edits: [page], run: [sh, -c, "sed -i s/^B.*/B$(cat b)/ page"], inputs: [b]'
        adopt; write a 3; write b 4; save; equal "$(words HEAD:page)" 'A3 B4'; is_true"#;

    a_written_folder_feeds_another_generator: r#"with_copies
        sed -i '1a - {output: LIST, run: [ls, gen], inputs: ["gen/*"]}' .trueup.yml; adopt
        git mv src/b src/c; save; equal "$(words HEAD:LIST)" 'a c'; is_true"#;

    each_folder_runs_for_its_own_inputs: r#"write logs/a/events 1; write logs/b/events 2; write header H
        write make.sh 'basename $PWD >>~/runs; cat ../../header events\n'
        generators 'each: "logs/*", output: status, run: [sh, ../../make.sh], tools: [/make.sh], inputs: [events, /header]'
        adopt; forget_runs; write logs/b/events 3; save; ran b; has logs/b/status H3
        write header I; save; has logs/a/status I1; has logs/b/status I3; forget_runs
        git mv logs/a/events logs/b/old; save; ran ''; files_are logs 'logs/b/events logs/b/old logs/b/status'; [ ! -e logs/a ]"#;

    hooks_skip_what_the_cache_confirms: r"with_copies; adopt; forget_runs
        write other x; save; ran ''
        write src/a 'new\n'; save; ran run
        git revert --no-edit HEAD; ran ''
        trueup check; ran run; trueup write; ran run
        write gen/a 'by hand\n'; write other y; save; ran run; has gen/a A
        echo damage >.git/trueup/cache/generators; write other z; save; ran run; is_true";

    independent_generators_run_side_by_side: r#"
        write meet.sh 'touch ~/$1; until [ -e ~/$2 ]; do sleep 0.05; done; echo met\n'
        generators 'output: a, run: [sh, meet.sh, a, b], tools: [meet.sh]' 'output: b, run: [sh, meet.sh, b, a], tools: [meet.sh]'
        adopt; has a met; has b met"#;

    mistakes_change_nothing_and_name_their_remedy: r#"write in 'data\n'; write out 'old\n'; write docs/a 'a\n'
        refused() { generators "$2"; save; trueup trust >/dev/null 2>&1 || true; says 2 "$1" trueup write; status_is ''; }
        refused 'use `writes`' 'output: "docs/*", run: [echo]'
        refused 'use `writes`' 'output: docs, run: [echo]'
        refused 'use `writes' 'output: new, run: [sh, -c, "mkdir new; touch new/x"]'
        refused 'under `writes`' 'output: out, run: [cp, -v, in, out], inputs: [in]'
        refused 'under `edits`' 'output: out, run: [cat, out], inputs: [./out]'
        refused 'prints nothing and writes other' 'output: out, run: [cp, in, other], inputs: [in]'
        refused 'prints nothing and writes in' 'output: out, run: [sed, -i, s/^/x/, in], inputs: [in]'
        refused 'left no such file' 'writes: ["docs/**"], run: ["true"]'
        refused 'left no such file' 'writes: ["gen/**"], run: [touch, elsewhere]'
        refused 'docs/**' 'writes: [docs], run: ["true"]'
        refused 'docs/**' 'output: out, run: [ls], inputs: [docs]'
        refused 'under `writes`' 'edits: [out], run: [rm, out]'
        refused 'narrow' 'writes: ["**"], run: [touch, x]'
        refused '`..`' 'each: docs, writes: [../out], run: ["true"]'
        refused 'makes nothing' 'run: ["true"]'"#;
}
