//! Whose changes to a tool may run. The tool here only logs that it ran.

super::scripts! {
    a_plain_commit_approves_its_own_change: r"with_index; adopt
        echo '# one' >>make.sh; git commit -qam all
        echo '# two' >>make.sh; git commit -qm partial make.sh
        echo 'echo end' >>make.sh; git commit -qa --amend --no-edit; has INDEX end; is_true";

    a_plain_commit_that_skips_the_gates_does_too: r#"with_index; adopt
        for options in -a make.sh '-a --amend'; do
            echo "echo 'by $options'" >>make.sh; git commit -qm own --no-verify $options
            has INDEX "by $options"; is_true
        done"#;

    a_bare_repository_approves_its_head: r#"with_index; adopt; fork 'add_doc b' 'add_doc c'; to_server
        says 1 'trueup trust' trueup merge main side; trueup trust; trueup check
        equal "$(words "$(trueup merge main side):INDEX")" 'a.md b.md c.md'"#;

    a_change_from_another_commit_is_not_approved: r#"with_index; adopt
        git switch -qc side; echo '# theirs' >>make.sh; TRUEUP=0 git commit -qam tool; git switch -q main; forget_runs
        for taking in 'merge --squash' 'merge --no-ff --no-commit' 'cherry-pick -n'; do
            git $taking side; says 1 'trueup trust' git commit -qm taken
            says 0 'may be stale' git commit -qm taken --no-verify; git reset -q --hard HEAD~
        done
        git merge -q side; echo '# mine' >>make.sh; says 1 'trueup trust' git commit -qam 'on top'; ran ''"#;

    a_new_command_is_not_approved_by_its_commit: r"with_index; adopt; forget_runs
        sed -i s/sh,/bash,/ .trueup.yml; says 1 'trueup trust' git commit -qam shell; ran ''";

    approval_for_good_can_be_withdrawn: r"with_index; adopt; trueup trust --always
        echo 'echo end' >>make.sh; git add -A; trueup write; has INDEX end
        trueup trust --revoke; says 2 'trueup trust' trueup write";

    code_among_the_inputs_needs_approval: r#"write page 'text\n[[[cog print(1) ]]]\n'; write a.go '//go:generate echo\n'
        write Makefile 'all:\n'; write package.json '{}\n'; write buf.gen.yaml '\n'
        guards() {
            generators "$1, inputs: ['*']"; git add -A; trueup trust >/dev/null
            echo data >>page; git add -A; says 0 'nothing was waiting' trueup trust
            echo "$3" >>$2; git add -A; says 2 'trueup trust' trueup write
        }
        guards 'edits: [page], run: [cog, -r, page]' page '[[[cog print(2) ]]]'
        guards 'writes: [out], run: [go, generate]' a.go '//go:generate true'
        guards 'writes: [out], run: [make, all]' Makefile '# new'
        guards 'writes: [out], run: [npm, run, gen]' package.json ' '
        guards 'writes: [out], run: [buf, generate]' buf.gen.yaml '# new'
        guards 'output: out, setup: ["true"], run: ["true"]' package.json ' '"#;

    a_server_job_keeps_its_credentials_from_the_tools: r#"with_index
        echo "{ env; cat \$HOME/.netrc; git config --list; } >>$HOME/seen 2>&1; true" >>make.sh
        sed -i 's/run:/setup: [sh, make.sh], run:/' .trueup.yml
        adopt; fork 'add_doc b' 'add_doc c'; git clone -q . ~/job; cd ~/job; rm ~/seen
        echo secret >~/.netrc; git config http.extraHeader secret; git config --global http.extraHeader secret
        GH_TOKEN=secret ANY_NAME=secret GIT_SSH_COMMAND=secret npm_config__auth=secret SSH_AUTH_SOCK=secret \
            https_proxy=http://me:secret@proxy.invalid trueup sync main side
        equal $(grep -c ^TZ= ~/seen) 2; stops grep secret ~/seen"#;

    many_tools_are_summed_up: r#"mkdir lib; for n in $(seq 300); do touch lib/$n.py; done
        generators 'output: out, setup: [uv, sync], run: [echo], tools: ["lib/**"]'; git add -A
        equal "$(trueup trust | xargs)" 'approved out: uv sync && echo tools: 300 files in lib/'"#;
}
