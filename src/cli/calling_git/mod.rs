//! What git does not tell a driver: its settings, its `-X` options, and which commit is ours.

mod process;
mod settings;
mod words;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use bstr::ByteSlice;

use self::words::GitCommand;
use crate::config;
use crate::merge::{ConflictStyle, FavouredSide};

/// Between git and a driver there may be a shell, and a script.
const MOST_ANCESTORS: usize = 3;
/// What git calls our side when it merges several bases into one.
const INNER_MERGE_LABEL: &str = "Temporary merge branch";

pub fn conflict_style() -> Option<ConflictStyle> {
    settings::may_mention("conflictstyle").then_some(())?;
    ConflictStyle::from_git_name(&ask(&["config", "--get", "merge.conflictStyle"])?)
}

/// The side that `-X ours` or `-X theirs` names. Of several, the last holds.
pub fn favoured_side() -> Option<FavouredSide> {
    let command = command()?;
    let stored = match command.name.as_str() {
        "merge" if settings::may_mention("mergeoptions") => branch_options(),
        // These keep their options for `--continue`.
        "rebase" => state_file("rebase-merge/strategy_opts")
            .and_then(|file| shlex::split(&fs::read_to_string(file).ok()?)),
        "cherry-pick" | "revert" => state_file("sequencer/opts").and_then(|file| {
            let options =
                ask(&["config", "--file", &file, "--get-all", "options.strategy-option"])?;
            Some(options.lines().map(String::from).collect())
        }),
        "merge" | "merge-tree" => None,
        _ => return None,
    };
    let options = stored.into_iter().flatten().chain(command.strategy_options);
    options.rev().find_map(|option| match option.trim_prefix("--") {
        "ours" => Some(FavouredSide::Ours),
        "theirs" => Some(FavouredSide::Theirs),
        _ => None,
    })
}

/// Whether this merge makes the base for another. Git then lengthens the markers by two, which is
/// the only sign before version 2.44.
pub fn is_inner_merge(our_label: Option<&str>, path: &str, marker_size: usize) -> bool {
    our_label.map(|label| label.starts_with(INNER_MERGE_LABEL)).unwrap_or_else(|| {
        let attribute = ask(&["check-attr", "conflict-marker-size", "--", path]);
        let usual = attribute.and_then(|line| line.rsplit(' ').next()?.parse().ok());
        marker_size >= usual.unwrap_or(7) + 2
    })
}

/// `.trueup.yml`, from the working tree or, where there is none, from our side of the merge.
pub fn read_config(our_label: Option<&str>) -> io::Result<Vec<u8>> {
    // Git starts a driver at the root of the working tree, or else in the repository.
    let is_bare = !Path::new(".git").exists()
        && env::var_os("GIT_WORK_TREE").is_none()
        && (env::var_os("GIT_DIR").is_some() || Path::new("HEAD").is_file());
    if !is_bare {
        return fs::read(config::FILE);
    }
    let operands = command().filter(|it| it.name == "merge-tree").map(|it| it.operands);
    // After a rename, the label goes on with a colon and the path.
    let label = our_label
        .filter(|label| !label.starts_with(INNER_MERGE_LABEL))
        .and_then(|it| it.split(':').next());
    let ours = operands.iter().flatten().map(String::as_str).chain(label).next().unwrap_or("HEAD");
    let blob = format!("{ours}:{}", config::FILE);
    output(&["cat-file", "--end-of-options", "blob", &blob]).ok_or(io::ErrorKind::NotFound.into())
}

fn command() -> Option<GitCommand> {
    process::ancestors().take(MOST_ANCESTORS).find_map(GitCommand::parse)
}

fn branch_options() -> Option<Vec<String>> {
    let branch = ask(&["branch", "--show-current"])?;
    let words =
        shlex::split(&ask(&["config", "--get", &format!("branch.{branch}.mergeOptions")])?)?;
    Some(GitCommand::with_arguments("merge".into(), words.into_iter()).strategy_options)
}

fn state_file(name: &str) -> Option<String> {
    ask(&["rev-parse", "--git-path", name]).filter(|file| Path::new(file).exists())
}

fn ask(arguments: &[&str]) -> Option<String> {
    Some(output(arguments)?.to_str().ok()?.trim_end().into())
}

fn output(arguments: &[&str]) -> Option<Vec<u8>> {
    let output = Command::new("git").args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}
