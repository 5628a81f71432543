//! `trueup check` on merge commits.

use super::script;
use crate::sandbox::Sandbox;

/// In a clone with no drivers, `main` has released what `side` adds to.
fn misfiled(lines: &str) {
    let start = r#"
        log() { write CHANGELOG.md "Log\n===\n\n## $1\n\n- Fix a crash\n- Fix a hang\n$2\n## 1.0.0\n\n- First\n"; }
        log Unreleased; with_counter; save; git tag base
        fork 'log 1.1.0' 'log Unreleased "- Fix a leak\n"'"#;
    script(&Sandbox::new(), &format!("{start}\n{lines}"));
}

#[test]
fn a_line_merge_that_a_driver_would_have_changed_is_a_fault() {
    misfiled(
        r#"git merge -q --no-edit side; before=$(git count-objects)
        says 1 'CHANGELOG.md: error[merge]' trueup check --rev HEAD
        says 1 '"feature": "merge"' trueup check --range base..HEAD --format json
        equal "$(git count-objects)" "$before""#,
    );
}

#[test]
fn a_merge_with_the_drivers_or_by_a_person_passes() {
    misfiled(
        r#"trueup check --rev $(git commit-tree -p main -p side -m merge $(trueup merge main side))
        git merge -q --no-commit side; log 1.1.0 '- Fix a bad leak\n'; save; trueup check --rev HEAD
        git reset -q --hard HEAD~
        git merge -q side -m "$(printf 'Merge\n\nConflicts:\n\tCHANGELOG.md')"; trueup check --rev HEAD"#,
    );
}

#[test]
fn a_later_change_to_the_file_clears_a_range() {
    misfiled(
        r#"git merge -q --no-edit side; write other ''; save; stops trueup check --range base..HEAD
        log 1.1.0; save; trueup check --range base..HEAD"#,
    );
}

#[test]
fn a_count_that_was_raised_once_for_two_is_a_fault() {
    misfiled(
        r#"fork 'count_to 47 m' 'count_to 47 s'; git merge -q --no-edit side
        says 1 '+{"n": 48}' trueup check --rev HEAD"#,
    );
}

#[test]
fn what_is_not_judged_is_said() {
    misfiled(
        r#"git rm -q .trueup.yml; save; git merge -q --no-edit side
        says 0 'with no .trueup.yml' trueup check --rev HEAD
        echo '{}' >~/lent.yml; says 1 CHANGELOG.md trueup check --rev HEAD --config ~/lent.yml
        says 2 'cannot use nowhere.yml' trueup check --rev HEAD --config nowhere.yml
        git clone -q --depth 1 "file://$PWD" ~/shallow
        says 0 'git fetch --unshallow' trueup -C ~/shallow check --rev HEAD"#,
    );
}
