//! Seeded histories on which `trueup merge`, with nothing installed, must agree with `git merge`
//! in an installed clone.

use std::env;

use fastrand::Rng;

use super::script;
use crate::sandbox::Sandbox;

const START: &str = r#"
    with_readme; mv make.sh readme.sh; sed 1d\;s/make.sh/readme.sh/g .trueup.yml >~/readme.yml
    with_index; cat ~/readme.yml >>.trueup.yml
    echo 'inventory:' >>.trueup.yml
    echo 'merge: [{paths: [n.json], rules: {/n: counter}}, {paths: [chart.yml], rules: {/v: bump}}]' >>.trueup.yml
    write chart.yml 'v: 1.0.0\n'
    write n.json '{"n": 0}\n'; write tests/test_a.sh a; write code "$(seq 12)\n"
    write data/keys.yml "$(seq -f 'key%g: 0' 12)\n"
    write CHANGELOG.md '# Log\n\n## Unreleased\n\n- Begin\n\n## 1.0.0\n\n- First\n'
    adopt; git branch side"#;

const STEPS: &str = r#"
    edit() { [ ! -e "$2" ] || { sed "$1" "$2" >~/edited; cat ~/edited >"$2"; }; }
    keys() { git ls-files '*keys.yml'; }
    raise() { write n.json "{\"n\": $(($(tr -dc 0-9 <n.json) + 1))}\n"; }
    step() { git add -A; git commit -q --allow-empty -m "$1"; }
    agree() {
        rm -rf ~/server.git; git clone -q --bare . ~/server.git; trueup -C ~/server.git trust --rev "$1"
        ours=$(trueup -C ~/server.git merge "$1" "$2" | sed -n 's/^conflict //p; /^[0-9a-f]*$/p') || true
        git switch -q "$1"
        if git merge -q --no-edit "$2"; then
            equal "$ours" "$(git rev-parse HEAD^{tree})"
        else
            equal "$ours" "$(git diff --name-only --diff-filter=U)"; git merge --abort
        fi
    }"#;

fn change(random: &mut Rng, name: &str) -> String {
    let line = random.usize(1..=12);
    match random.usize(..16) {
        0 | 1 => format!("add_doc {name}"),
        2 => format!("write tests/test_{name}.sh {name}"),
        3 | 4 => "raise".into(),
        5 => format!("echo '{name}: 1' >>$(keys)"),
        6 => format!("edit 's/^key{line}:.*/key{line}: {name}/' $(keys)"),
        7 => format!("edit '{line}s/$/ {name}/' code"),
        8 => format!("edit $'/^- Begin/a\\\\\\n- Add {name}' CHANGELOG.md"),
        9 => format!("edit 's/^## Unreleased/## 1.{line}.0/' CHANGELOG.md"),
        10 => "[ ! -e data/keys.yml ] || git mv data/keys.yml keys.yml".into(),
        11 => format!("edit '1s/$/ {name}/' README"),
        12 => "rm -f tests/test_a.sh $(ls docs/* | sed 1d | tail -1)".into(),
        13 | 14 => r#"write chart.yml "v: 1.0.$(($(cut -d. -f3 chart.yml) + 1))\n""#.into(),
        _ => "chmod +x $(keys)".into(),
    }
}

/// Rounds of commits on both branches, each ended by a merge or by two that cross.
fn history(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut lines = vec![START.into(), STEPS.into()];
    for round in 0..2 {
        for branch in ["main", "side"] {
            let name = |at| format!("{branch}{round}{at}");
            let changes = Vec::from_iter((0..3).map(|at| change(random, &name(at))));
            lines.push(format!("git switch -q {branch}\n{}\nstep {}", changes.join("\n"), name(0)));
        }
        lines.push("git branch -f before main; agree main side".into());
        if random.bool() {
            lines.push("agree side before".into());
        }
    }
    lines.join("\n")
}

/// `TRUEUP_SEEDS` asks for more histories.
#[test]
fn trueup_merge_gives_what_git_merge_gives_in_an_installed_clone() {
    for seed in 0..env::var("TRUEUP_SEEDS").map_or(5, |count| count.parse().unwrap()) {
        script(&Sandbox::new(), &format!(": seed {seed}\n{}", history(seed)));
    }
}
