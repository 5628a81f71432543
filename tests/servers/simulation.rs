//! Thirty parallel branches land through the server's squash button, in a seeded order.

use super::Team;

const BRANCHES: usize = 30;

/// Each branch adds a test and a changelog entry, and about every third a dependency.
fn busy_team(seed: u64) -> (Team, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut names: Vec<_> = (0..BRANCHES).map(|at| format!("topic{at}")).collect();
    let team = Team::starting_with(&format!(
        r#"for name in first {}; do
            mkdir -p libs/$name; echo "{{\"name\": \"$name\", \"version\": \"1.0.0\"}}" >libs/$name/package.json
        done
        npm install --silent --offline --package-lock-only ./libs/first"#,
        names.join(" ")
    ));
    for name in &names {
        let depend = format!("npm install --silent --offline --package-lock-only ./libs/{name}");
        let depend = if random.usize(..3) == 0 { &depend } else { ":" };
        team.sh(&format!("push {name} 'add_test {name}; add_entry {name}; {depend}'"));
    }
    random.shuffle(&mut names);
    (team, names)
}

#[test]
#[ignore = "needs npm"]
fn with_sync_every_branch_lands_and_without_it_few_do() {
    let (team, names) = busy_team(19);
    team.sh("cp -R ~/server.git ~/before.git");
    let conflicts =
        |name: &&String| !team.sh(&format!("squash {name} || echo conflict")).is_empty();
    assert_eq!(names.iter().filter(conflicts).count(), BRANCHES - 1);

    team.sh("rm -rf ~/server.git; mv ~/before.git ~/server.git");
    for (landed, name) in names.iter().enumerate() {
        team.sh(&format!("squash {name}"));
        if let waiting @ [_, ..] = &names[landed + 1..] {
            team.sync(0, &format!("--push main {}", waiting.join(" ")));
        }
    }

    assert_eq!(team.on_server("rev-list --count start..main"), BRANCHES.to_string());
    assert_eq!(team.sh("counted main"), (BRANCHES + 1).to_string());
    assert_eq!(team.sh("server show main:CHANGELOG.md | grep -c topic"), BRANCHES.to_string());
    team.sh("cd ~/ci; git pull -q; trueup check --range start..main
        npm install --silent --offline --package-lock-only; git diff --exit-code");
    let depending = "git log --branches --not start -- package.json | grep -c ^commit";
    assert_eq!(team.sh("grep -c file:libs/topic ~/ci/package.json"), team.sh(depending));
}
