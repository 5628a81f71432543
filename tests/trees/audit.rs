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
fn a_lock_file_that_lost_a_package_in_use_is_a_fault() {
    misfiled(
        r#"package() { printf '\n[[package]]\nname = "%s"\nversion = "1.0.0"\n' $1; [ -z "$2" ] || printf 'dependencies = [\n "%s",\n]\n' $2; }
        lock() { { echo 'version = 4'; for each; do package "${each%:*}" "${each#*:}"; done; } >Cargo.lock; }
        lock a:b b: c: d: e:; save; fork 'lock a: c: d: e:' 'lock a:b b: c: d: e:b'
        git merge -q --no-edit side; says 1 'Cargo.lock: error[merge]' trueup check --rev HEAD"#,
    );
}

#[test]
fn a_lent_configuration_shows_what_was_stale_before_trueup() {
    script(
        &Sandbox::new(),
        r#"write docs/a.md a; write INDEX 'a.md\n'; write make.sh 'ls docs\n'; save; git tag base
        add_doc b; save stale; ls docs >INDEX; save; with_index; save
        says 0 'in 2 commits' trueup check --range base..HEAD~
        says 2 'trueup trust --always' trueup check --range base..HEAD --config .trueup.yml
        trueup trust --always; says 1 +b.md trueup check --range base..HEAD --config .trueup.yml
        trueup check --rev HEAD~ --config .trueup.yml"#,
    );
}

#[test]
fn what_is_not_judged_is_said() {
    misfiled(
        r#"git rm -q .trueup.yml; save; git merge -q --no-edit side
        says 0 'with no .trueup.yml' trueup check --rev HEAD
        echo '{}' >~/lent.yml; says 1 CHANGELOG.md trueup check --rev HEAD --config ~/lent.yml
        says 2 'no `census` section' trueup check census --rev HEAD --config ~/lent.yml
        says 2 'cannot use nowhere.yml' trueup check --rev HEAD --config nowhere.yml
        git clone -q --depth 1 "file://$PWD" ~/shallow
        says 0 'git fetch --unshallow' trueup -C ~/shallow check --rev HEAD"#,
    );
}
