//! A stand-in for GitHub's runner, which runs the steps of `action.yml` as they are written.

use std::collections::BTreeMap;
use std::{env, fs};

use serde_json::json;
use serde_yaml::Value;

use super::Team;
use crate::sandbox::bin_dir;

pub struct Job {
    pub passed: bool,
    /// The workflow commands that the runner would obey.
    pub commands: Vec<String>,
    pub summary: String,
}

/// The values of expressions such as `github.event_name`.
struct Contexts(BTreeMap<String, String>);

impl Contexts {
    fn fill(&self, template: &Value) -> String {
        let put = |text: String, (name, value): (&String, &String)| {
            text.replace(&format!("${{{{ {name} }}}}"), value)
        };
        self.0.iter().fold(template.as_str().unwrap().into(), put)
    }

    /// `startsWith(a, 'b') || !(a == 'c')` becomes `[[ 'x' == 'b'* || ! ('x' == 'c') ]]`.
    fn as_bash_test(&self, condition: &str) -> String {
        let mut test = condition.replace("!(", "! (");
        while let Some((before, call)) = test.split_once("startsWith(") {
            let (arguments, after) = call.split_once(')').unwrap();
            test = format!("{before}{}*{after}", arguments.replace(", ", " == "));
        }
        let put = |test: String, (name, value): (&String, &String)| {
            test.replace(name, &format!("'{value}'"))
        };
        format!("[[ {} ]]", self.0.iter().fold(test, put))
    }
}

/// Runs the action in `~/ci`. `given` overrides inputs and other values of expressions.
pub fn run_action(team: &Team, event: &str, given: &[(&str, &str)]) -> Job {
    let action: Value = serde_yaml::from_str(include_str!("../../action.yml")).unwrap();
    let temp = team.0.home().join("runner");
    team.0.write("../stand-ins/gh", include_str!("gh.sh"));
    team.0.write("../stand-ins/rustup", include_str!("rustup.sh"));
    team.sh("chmod +x ~/stand-ins/*; rm -rf ~/runner; mkdir ~/runner; cd ~/runner; touch path log summary");
    let base = team.on_server("rev-parse main");
    let payload = match event {
        "pull_request" => json!({"pull_request": {"base": {"sha": base}}}),
        "merge_group" => json!({"merge_group": {"base_sha": base}}),
        _ => json!({}),
    };
    team.0.write("../runner/event", payload.to_string());

    let known = [
        ("github.event_name", event),
        ("github.token", "own-token"),
        ("github.repository", "team/app"),
        ("github.action_repository", "makers/trueup"),
        ("github.action_ref", "main"),
        ("runner.temp", temp.to_str().unwrap()),
        ("steps.download.outputs.key", ""),
        ("steps.restore.outputs.cache-hit", ""),
    ];
    let owned = |&(name, value): &(&str, &str)| (name.to_owned(), value.to_owned());
    let mut contexts = Contexts(known.iter().map(owned).collect());
    for (name, input) in action["inputs"].as_mapping().unwrap() {
        let default = contexts.fill(&input["default"]);
        contexts.0.insert(format!("inputs.{}", name.as_str().unwrap()), default);
    }
    contexts.0.extend(given.iter().map(owned));

    let mut steps = action["runs"]["steps"].as_sequence().unwrap().iter();
    let passed = steps.all(|step| run_step(team, step, &mut contexts));
    let read = |name| fs::read_to_string(temp.join(name)).unwrap();
    Job { passed, commands: obeyed_commands(&read("log")), summary: read("summary") }
}

fn run_step(team: &Team, step: &Value, contexts: &mut Contexts) -> bool {
    let skips = |condition| team.0.run(&contexts.as_bash_test(condition)).code == 1;
    if step["if"].as_str().is_some_and(skips) {
        return true;
    }
    let (script, variables) = match step["uses"].as_str().map(|it| it.split('@').next().unwrap()) {
        None => (step["run"].as_str().unwrap(), &step["env"]),
        Some("actions/cache/save") => (r#"cp -R "$path" ~/"$key""#, &step["with"]),
        Some("actions/cache/restore") => {
            (r#"! cp -R ~/"$key" "$path" || echo cache-hit=true >"$GITHUB_OUTPUT""#, &step["with"])
        }
        Some(other) => panic!("no stand-in for {other}"),
    };
    let (home, event) = (team.0.home(), &contexts.0["github.event_name"]);
    let temp = home.join("runner");
    let added = fs::read_to_string(temp.join("path")).unwrap();
    // Without the folder of the programs under test: the action must put them there itself.
    let path =
        format!("{}:{}/stand-ins:{}", added.trim(), home.display(), env::var("PATH").unwrap());
    let variables = variables.as_mapping().into_iter().flatten();
    fs::write(temp.join("output"), "").unwrap();

    let mut bash = team.0.command("bash");
    bash.args(["-eo", "pipefail", "-c", &format!("exec >>~/runner/log 2>&1\n{script}")])
        .current_dir(home.join("ci"))
        .envs([("PATH", &*path), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
        .envs([("GITHUB_EVENT_NAME", &**event), ("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))])
        .env("GITHUB_REF", if event == "push" { "refs/heads/main" } else { "refs/pull/1/merge" })
        .envs([("RUNNER_TEMP", &*temp), ("PROGRAMS", bin_dir())])
        .envs([("GITHUB_PATH", temp.join("path")), ("GITHUB_OUTPUT", temp.join("output"))])
        .env("GITHUB_STEP_SUMMARY", temp.join("summary"))
        .env("GITHUB_EVENT_PATH", temp.join("event"))
        .envs(variables.map(|(name, value)| (name.as_str().unwrap(), contexts.fill(value))));
    let passed = bash.status().unwrap().success();

    for output in fs::read_to_string(temp.join("output")).unwrap().lines() {
        let (name, value) = output.split_once('=').unwrap();
        contexts
            .0
            .insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.into());
    }
    passed
}

fn obeyed_commands(log: &str) -> Vec<String> {
    let (mut lines, mut commands) = (log.lines().map(str::trim_start), Vec::new());
    while let Some(line) = lines.next() {
        if let Some(token) = line.strip_prefix("::stop-commands::") {
            lines.find(|line| *line == format!("::{token}::")).expect("commands are allowed again");
        } else if line.starts_with("::") || line.contains("##[") {
            commands.push(line.into());
        }
    }
    commands
}
