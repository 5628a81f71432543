//! Finding where CI runs a command, and then fails if that has changed a file.

use crate::yaml::Value;

pub struct CheckedCommand {
    /// A line of shell, less any `> FILE` or `| tee FILE`.
    pub command: String,
    /// That file.
    pub output: Option<String>,
    /// The paths that `git diff` is asked about.
    pub compared: Vec<String>,
}

/// Lines that only arrange for the others.
const PLUMBING: [&str; 12] =
    ["git", "echo", "set", "cd", "exit", "if", "then", "else", "fi", "done", "export", "}"];

/// In a GitHub workflow or in GitLab's `.gitlab-ci.yml`.
pub fn find(file: &Value) -> Vec<CheckedCommand> {
    let jobs = file.get("jobs").unwrap_or(file).as_mapping().into_iter().flat_map(|it| it.values());
    jobs.flat_map(|job| {
        let list = |key| job.get(key).and_then(Value::as_sequence).into_iter().flatten();
        let scripts = list("steps").filter_map(|step| step.get("run")).chain(list("script"));
        let script: String = scripts.filter_map(Value::as_str).flat_map(|it| [it, "\n"]).collect();
        checks_in(&script.replace("\\\n", " "))
    })
    .collect()
}

fn checks_in(script: &str) -> Vec<CheckedCommand> {
    let (mut checks, mut latest) = (Vec::new(), None);
    for command in script.lines().flat_map(|line| line.split("&&")).map(str::trim) {
        let first_word = command.split_whitespace().next().unwrap_or("#");
        if let Some(compared) = compared_by(command) {
            if let Some(command) = latest.take().filter(|it: &&str| can_run_elsewhere(it)) {
                checks.push(check(command, compared));
            }
        } else if !first_word.starts_with('#') && !PLUMBING.contains(&first_word) {
            latest = Some(command);
        }
    }
    checks
}

/// GitHub's expressions, a script's variables and other checkouts exist only in that job.
fn can_run_elsewhere(command: &str) -> bool {
    !command.contains('$') && !command.contains("../")
}

/// `git diff --exit-code -- gen || exit 1` gives `gen`.
fn compared_by(command: &str) -> Option<Vec<String>> {
    if command.contains("$(git status --porcelain") {
        return Some(Vec::new());
    }
    let (_, rest) =
        command.split_once("git diff ").or(command.split_once("git --no-pager diff "))?;
    let words = shlex::split(rest.split(['|', ';', '>', ')']).next()?)?;
    words.iter().find(|word| ["--exit-code", "--quiet"].contains(&word.as_str()))?;
    let is_path = |word: &String| {
        !word.starts_with(['-', ':'])
            && !word.contains('$')
            && !["HEAD", ".", "./"].contains(&word.as_str())
    };
    Some(words.into_iter().filter(is_path).collect())
}

fn check(line: &str, compared: Vec<String>) -> CheckedCommand {
    let redirection = line.rsplit_once("| tee ").or(line.rsplit_once(" >"));
    let is_plain = |file: &str| {
        !file.trim().contains([' ', '$', '>', '&', '"', '\'']) && !file.trim().starts_with('/')
    };
    match redirection.filter(|(_, file)| is_plain(file)) {
        Some((command, file)) => CheckedCommand {
            command: command.trim().into(),
            output: Some(file.trim().into()),
            compared,
        },
        None => CheckedCommand { command: line.into(), output: None, compared },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_the_last_before_the_comparison() {
        let found = |script| {
            let shown =
                |it: CheckedCommand| format!("{} {:?} {:?}", it.command, it.output, it.compared);
            checks_in(script).into_iter().map(shown).collect::<Vec<_>>()
        };
        assert_eq!(
            found("npm ci\nmake gen && git diff --exit-code -- gen 'a b' || exit 1"),
            [r#"make gen None ["gen", "a b"]"#]
        );
        assert_eq!(
            found("./list.sh | tee OWNERS\n# why\ngit add -N .\nif ! git diff --quiet; then"),
            [r#"./list.sh Some("OWNERS") []"#]
        );
        assert_eq!(found("make\ntest -z \"$(git status --porcelain)\""), ["make None []"]);
        assert!(found("make\ngit diff --stat\nmake ${{ x }}\ngit diff --exit-code").is_empty());
    }
}
