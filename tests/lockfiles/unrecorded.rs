//! One side changes a requirement and not the lock file, so that git calls no driver for it.
//! A script stands in for the manager.

use crate::sandbox::Sandbox;

const WORDS: &str = r#"
PATH=~/bin:$PATH
# npm_lock PACKAGE=VERSION...: every package but `leaf` is the project's, and needs some `leaf`.
npm_lock() {
    local own= entries=
    for package in "$@"; do
        local name=${package%=*} needs=
        case $name in *leaf) ;; *) own+="\"$name\": \"*\","; needs=', "dependencies": {"leaf": "*"}' ;; esac
        entries+=",\n\"node_modules/$name\": {\"version\": \"${package#*=}\"$needs}"
    done
    printf "{\"lockfileVersion\": 3, \"packages\": {\n\"\": {\"dependencies\": {${own%,}}}$entries\n}}\n"
}
with_npm() {
    write package.json '{"name": "app"}\n'; npm_lock a=1.0.0 leaf=1.0.0 >package-lock.json
    npm_lock a=1.0.0 b=1.0.0 leaf=1.0.0 >~/finished
    write ~/bin/npm '#!/bin/sh\necho run >>~/runs; cp ~/finished package-lock.json\n'; chmod +x ~/bin/npm
    adopt
    fork "write package.json '{\"name\": \"app\", \"overrides\": {\"leaf\": \"$1\"}}\n'" \
        'npm_lock a=1.0.0 b=1.0.0 b/node_modules/leaf=2.0.0 leaf=1.0.0 >package-lock.json'
}
is_finished() { git show "$1:package-lock.json" | cmp - ~/finished; }
# toml_lock NAME=VERSION...
toml_lock() {
    for package in "$@"; do
        printf '[[package]]\nname = "%s"\nversion = "%s"\n' "${package%=*}" "${package#*=}"
        [ "${package%=*}" = app ] || echo "source = $source"
    done
}
"#;

#[track_caller]
fn script(lines: &str) {
    crate::trees::script(&Sandbox::new(), &format!("{WORDS}\n{lines}"));
}

#[test]
fn the_manager_applies_an_override_to_the_other_sides_packages() {
    script(
        r#"with_npm 1.0.0
        is_finished "$(trueup merge main side)"; is_finished "$(trueup merge side main)""#,
    );
}

#[test]
fn git_merge_ends_with_the_finished_file() {
    script(
        "with_npm 1.0.0; git merge side; is_finished HEAD; status_is ''; trueup check --rev HEAD",
    );
}

#[test]
fn without_approval_each_command_names_the_requirement() {
    script(
        r#"with_npm 1.0.0; trueup trust --revoke
        reason='package.json asks for leaf 1.0.0, but leaf 2.0.0 is locked'
        says 1 "$reason" trueup merge main side
        says 0 "$reason" git merge side
        says 1 "$reason" trueup check --rev HEAD
        cp ~/finished package-lock.json; save; trueup check --range side..HEAD; [ ! -e ~/runs ]"#,
    );
}

#[test]
fn a_requirement_that_is_met_or_was_broken_before_stops_nothing() {
    for requirement in [">=1", "3.0.0"] {
        script(&format!(
            "with_npm '{requirement}'; git switch -q side
            npm_lock a=1.0.0 b=1.0.0 leaf=1.0.0 >package-lock.json; save
            trueup merge main side; [ ! -e ~/runs ]"
        ));
    }
}

#[test]
fn a_crates_requirement_needs_one_version_that_will_do() {
    script(
        r#"source='"registry+https://example.com"'
        member() { write app/Cargo.toml "[package]\nname = 'app'\n[dependencies]\nleaf = '$1'\n"; }
        write Cargo.toml '[workspace]\n'; member 1; toml_lock app=0.1.0 leaf=1.0.0 >Cargo.lock; save
        fork 'member =1.0.0' 'toml_lock app=0.1.0 leaf=1.0.0 leaf=2.0.0 >Cargo.lock'
        trueup merge main side
        git switch -q side; toml_lock app=0.1.0 leaf=1.1.0 >Cargo.lock; save
        says 1 'app/Cargo.toml asks for leaf =1.0.0, but leaf 1.1.0 is locked' trueup merge main side"#,
    );
}

#[test]
fn uv_must_record_a_constraint_even_if_it_is_met() {
    script(
        r#"source='{ registry = "https://example.com" }'
        write pyproject.toml '[tool.uv]\n'; toml_lock six=1.0 >uv.lock; save
        fork "echo 'constraint-dependencies = [\"idna>=1\"]' >>pyproject.toml" 'toml_lock six=2.0 >uv.lock'
        trueup merge main side
        git switch -q side; toml_lock idna=2.0 six=1.0 >uv.lock; save
        says 1 'other constraints on idna' trueup merge main side"#,
    );
}

#[test]
fn a_catalog_entry_that_changed_while_it_was_not_in_use() {
    script(
        r#"write pnpm-workspace.yaml 'catalog:\n  ms: ^1.0.0\n'; write pnpm-lock.yaml 'lockfileVersion: "9.0"\n'; save
        fork 'sed -i s/1.0.0/2.0.0/ pnpm-workspace.yaml' \
            'printf "catalogs:\n  default:\n    ms: {specifier: ^1.0.0, version: 1.0.0}\n" >>pnpm-lock.yaml'
        says 1 'no longer has ms ^1.0.0 in its catalog' trueup merge main side"#,
    );
}

#[test]
fn a_direct_dependency_of_yarn_1_whose_entry_the_other_side_removed() {
    script(
        r#"write package.json '{}\n'; write yarn.lock 'a@1:\n  version "1.0.0"\n\nms@^1.0.0:\n  version "1.0.0"\n'; save
        fork "write package.json '{\"dependencies\": {\"ms\": \"^1.0.0\"}}\n'" 'sed -i 3,5d yarn.lock'
        says 1 'asks for ms@^1.0.0, which is not locked' trueup merge main side"#,
    );
}
