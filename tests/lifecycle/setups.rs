//! Settling in repositories as they really are.

use super::{WiredClone, scenarios};
use crate::sandbox::Sandbox;

const TOUR: &str = "
    git merge other; stops git cherry-pick main..late; set_title both; git cherry-pick --continue
    git switch -q topic; rebase_with '1s/^pick/edit/' main; git rebase --continue
    git rm -q --cached tests/unit/test_base.py; rm -f tests/unit/test_base.py; git commit -am fewer";
const TOUR_COMMITS: usize = 7;

#[test]
fn sha256() {
    let clone = WiredClone::with_options("--object-format=sha256");
    clone.makes(TOUR_COMMITS, &format!("sign_commits; {TOUR}; is_signed main.."));
    clone.makes(
        1,
        "git tag -sm one v1 early; begin; git merge --no-edit -X ours v1; is_signed HEAD^!",
    );
}

#[test]
fn reftable() {
    // Git has had this format since 2.45.
    if Sandbox::new().run("git init -q --ref-format=reftable other").code == 0 {
        let lines = format!("{TOUR}; same main@{{3}} main~3");
        WiredClone::with_options("--ref-format=reftable").makes(TOUR_COMMITS, &lines);
    }
}

#[test]
fn a_linked_worktree() {
    let lines = format!(
        "git switch -q --detach; git worktree add -q ~/linked main; cd ~/linked; {TOUR}; status_is ''"
    );
    WiredClone::new().makes(TOUR_COMMITS, &lines);
}

#[test]
fn a_split_index_and_a_subfolder() {
    let split = "git config core.splitIndex true; git update-index --index-version 4";
    let from_below = "add_test new; git -C tests commit -m new unit; git -C src commit -nm source";
    WiredClone::new().makes(TOUR_COMMITS + 2, &format!("{split}; {TOUR}; {from_below}"));
}

#[test]
fn hooks_that_run_twice() {
    let lines = r#"
        for hook in prepare-commit-msg post-commit post-merge post-rewrite post-index-change; do
            hook_first $hook "trueup-settle $hook \"\$@\""
        done
        hook_first pre-commit trueup-pre-commit"#;
    WiredClone::new().makes(TOUR_COMMITS, &format!("{lines}; {TOUR}"));
}

scenarios! {
    line_endings_follow_the_attributes, 2: "
        git config core.autocrlf true; rm $COUNT; git restore .
        git merge other; grep -q $'\\r' $COUNT; rm tests/unit/test_base.py; git commit -am fewer; grep -q $'\\r' $COUNT";
    a_sparse_checkout, 2: "git sparse-checkout set src; git merge other; commit_file new; test ! -e tests";
    a_sparse_index, 4: "
        git sparse-checkout set --sparse-index src; git merge other; git rebase main topic
        test ! -e tests; git ls-files --sparse | grep -qx tests/; git fsck";
    an_executable_output, 2: "chmod +x $COUNT; git commit -am mode; git merge other; test -x $COUNT";
    a_submodule_beside_the_files, 2: "
        git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),library; mkdir library
        git commit -m library; git merge other; git ls-tree HEAD library | grep -q commit";
    inside_a_submodule, 0: "
        git init -q ~/outer; cd ~/outer; git -c protocol.file.allow=always submodule add -q ~/repo inner
        cd inner; trueup trust; trueup install; git merge origin/other; is_true HEAD; status_is ''";
    a_shallow_and_partial_clone, 0: "
        git config uploadpack.allowFilter true
        git clone -q --depth 2 --no-single-branch --filter=blob:none --sparse file://$PWD ~/partial; cd ~/partial
        trueup trust; trueup install; git merge origin/other; is_true HEAD; status_is ''";
    during_a_bisection, 1: "git bisect start topic topic~3; git cherry-pick other";
    a_branch_that_changes_the_configuration, 3: "
        git switch -q other; sed 's,^inventory:,&\\n  output: count.json,' .trueup.yml >~/new; cp ~/new .trueup.yml
        git commit -qam move; commit_test next; begin; git rebase main
        git show HEAD~:count.json | grep -q ': 3}'; stops git cat-file -e HEAD~2:count.json";
    a_branch_that_removes_the_configuration, 2: "
        git switch -q other; git rm -q .trueup.yml; git commit -qm off; begin; git rebase main";
    a_branch_that_brings_the_configuration, 1: "
        git switch -q --orphan bare; add_test alone; git commit -m alone; begin
        equal \"$(git ls-files | xargs)\" 'src/app/alone.py tests/unit/test_alone.py'
        git merge --allow-unrelated-histories main; grep -q ': 3}' $COUNT";
}

#[test]
fn an_allowlist_follows_a_rename_through_the_rest_of_a_rebase() {
    let clone = WiredClone::new();
    clone.sh("printf 'isolation:\\n' >>.trueup.yml; git commit -qam gate; git branch rename
        echo 'import os; os.chdir(1)' >>tests/unit/test_base.py; git add -u
        trueup isolation baseline --shards 1; git commit -qam site
        git switch -q rename; git mv tests/unit/test_base.py tests/unit/test_moved.py
        git commit -qm rename; commit_file after; begin");
    clone.makes(2, "git rebase main; git grep -q test_moved.py HEAD -- '*.yaml'");
}

#[test]
fn an_allowlist_keeps_a_rename_through_later_edits_of_its_own() {
    let clone = WiredClone::new();
    clone.sh(r#"echo 'isolation:' >>.trueup.yml; folder=tests/architectural/global_state_allowlist
        echo "$folder/* merge=trueup-allowlist" >>.gitattributes; mkdir -p $folder
        shard() { printf '%b' "shard: S1\nowns:\n$1rows: []\n$2" >$folder/S1.yaml; git add -A; }
        shard '  - tests/unit/test_main1.py\n'; git commit -qm gate; git switch -qc rename
        git mv tests/unit/test_base.py tests/unit/test_moved.py; git commit -qm rename
        shard '  - tests/unit/test_main1.py\n' '# Remark\n'; git commit -qm remark; git switch -q main
        shard '  - tests/unit/test_base.py\n  - tests/unit/test_main1.py\n'; git commit -qm own; begin"#);
    clone.makes(2, "git rebase main rename; git grep -q --all-match -e test_moved.py -e Remark HEAD -- '*.yaml'");
}
