//! Commands of the repository's own: those that CI checks, scripts and targets called `generate`,
//! and `go generate`. What they read and write has to be guessed.

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::suggestion::Suggestion;
use super::toolchains::Toolchain;
use super::{ci_checks, marked_files, tracked};
use crate::derive::Project;
use crate::glob::Globs;
use crate::install::init::yaml_text::{many, one};
use crate::repo::Snapshot;
use crate::text::{file_name_str, without_bom};

const MOST_GUESSED_PATTERNS: usize = 20;

const SCRIPT_FOLDERS: [&str; 6] =
    ["scripts/**", "script/**", "tools/**", "hack/**", "xtask/**", "packages/*/{scripts,tools}/**"];

#[derive(Default)]
struct Command {
    evidence: String,
    /// Of shell.
    line: String,
    /// The file that receives what it prints.
    output: Option<String>,
    /// The files and folders that it is known to change.
    changed: Vec<String>,
    /// Files, or words that may name some, in which the code that it runs is written.
    code: Vec<String>,
}

pub fn find(project: &Project) -> Result<Vec<Suggestion>> {
    let finders = [in_ci, in_package_scripts, in_makefile, go_generate];
    let commands: Vec<_> = finders.iter().map(|find| find(project)).flatten_ok().try_collect()?;
    let needs_guess = commands.iter().any(|it| it.output.is_none() && it.changed.is_empty());
    let marked = if needs_guess { marked_files::find(project)? } else { Vec::new() };
    let guess = marked_files::patterns(&project.snapshot, &marked);
    Ok(commands.into_iter().map(|it| it.suggestion(&project.snapshot, &guess)).collect())
}

fn in_ci(project: &Project) -> Result<Vec<Command>> {
    let files = tracked::documents(project, &[".github/workflows/*.{yml,yaml}", ".gitlab-ci.yml"])?;
    let commands = files.iter().flat_map(|(path, file)| {
        let checks = ci_checks::find(file).into_iter();
        checks.filter(|it| it.output.is_some() || !is_chore(&it.command)).map(|check| Command {
            evidence: path.to_string(),
            line: check.command,
            output: check.output,
            changed: check.compared,
            code: Vec::new(),
        })
    });
    Ok(commands.collect())
}

fn in_package_scripts(project: &Project) -> Result<Vec<Command>> {
    let manager = Toolchain::of("npm", &project.snapshot).map_or("npm", |it| it.setup[0]);
    let manifest = project.read("package.json")?.unwrap_or_default();
    let manifest: serde_json::Value =
        serde_json::from_slice(without_bom(&manifest)).unwrap_or_default();
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    let commands = scripts.filter(|(name, _)| is_generating(name)).map(|(name, script)| Command {
        evidence: "package.json".into(),
        line: format!("{manager} run {name}"),
        code: words(script.as_str().unwrap_or_default()),
        ..Command::default()
    });
    Ok(commands.collect())
}

fn in_makefile(project: &Project) -> Result<Vec<Command>> {
    let text = project.read("Makefile")?.unwrap_or_default();
    let text = without_bom(&text).to_str_lossy();
    let lines = text.lines().collect_vec();
    let rules = lines.chunk_by(|_, next| next.starts_with('\t')).filter_map(|rule| {
        let (target, _) = rule[0].split_once(':').filter(|(_, rest)| !rest.starts_with('='))?;
        is_generating(target.trim_end()).then(|| Command {
            evidence: "Makefile".into(),
            line: format!("make {}", target.trim_end()),
            code: rule.iter().flat_map(|line| words(line.trim().trim_prefix('@'))).collect(),
            ..Command::default()
        })
    });
    Ok(rules.collect())
}

fn go_generate(project: &Project) -> Result<Vec<Command>> {
    let has_directive = |text: &[u8]| text.lines().any(|it| it.starts_with(b"//go:generate "));
    let files = tracked::files_with(project, &["**/*.go"], has_directive)?;
    let command = files.first().map(|first| Command {
        evidence: first.to_string(),
        line: "go generate ./...".into(),
        ..Command::default()
    });
    Ok(command.into_iter().collect())
}

/// CI also looks for changes after commands that format, test or install.
fn is_chore(line: &str) -> bool {
    let chores = ["fmt", "format", "prettier", "lint", "test", "install", "ci", "tidy"];
    line.split([' ', ':']).any(|word| chores.contains(&word))
}

/// `generate`, `gen:types`, `codegen-api`.
fn is_generating(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || ":-_.".contains(c);
    let first = name.split([':', '-', '_']).next().unwrap_or(name);
    name.chars().all(is_plain) && ["generate", "gen", "codegen"].contains(&first)
}

fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_default()
}

impl Command {
    fn suggestion(self, snapshot: &Snapshot, guess: &[String]) -> Suggestion {
        let words = words(&self.line);
        let program = words.first().map_or("", String::as_str);
        let toolchain = Toolchain::of(program, snapshot);
        let needs_shell = self.line.contains(['|', '>', '<', '$', '*', ';', '`', '('])
            || program.is_empty()
            || program.contains('=');

        let named = words.iter().chain(&self.code).map(|word| word.trim_prefix("./"));
        let named = named.filter(|path| snapshot.get(path).is_some());
        let named = named
            .filter(|&path| !self.changed.iter().chain(&self.output).contains(&path.to_owned()));
        let usual = toolchain.iter().flat_map(|it| it.files()).chain(SCRIPT_FOLDERS);
        let usual = usual.chain((program == "make").then_some("Makefile"));
        let usual = usual.filter(|pattern| !tracked::files(snapshot, &[pattern]).is_empty());
        let usual = usual.collect_vec();
        let covered = Globs::built_in(&usual);
        let named = named.filter(|path| !covered.is_match(path)).map(globset::escape);
        let tools = usual.into_iter().map(String::from).chain(named).unique();

        let mut settings = vec![self.results(snapshot, guess)];
        settings.extend(toolchain.map(|it| many("setup", it.setup)));
        settings.extend([
            if needs_shell { many("run", ["sh", "-c", &self.line]) } else { many("run", &words) },
            many("tools", tools) + "  # must name all the code that it runs",
            many("inputs", ["**"]) + "  # narrow this to the data that it reads",
        ]);
        Suggestion { evidence: self.evidence, command: self.line, settings }
    }

    /// Never `writes`, under which a wrong guess would delete files.
    fn results(&self, snapshot: &Snapshot, guess: &[String]) -> String {
        let pattern = |path: &String| {
            let has_slash = path.ends_with('/');
            let path = path.trim_prefix("./").trim_suffix('/');
            // What is not tracked yet can only be told by its name.
            let seems_folder =
                snapshot.get(path).is_none() && !file_name_str(path).contains(['.', '*']);
            if has_slash || seems_folder || snapshot.under(path).len() > 0 {
                format!("{path}/**")
            } else {
                path.into()
            }
        };
        match &self.output {
            Some(output) => one("output", output.trim_prefix("./")),
            None if self.changed.is_empty() => {
                many("edits", guess.iter().take(MOST_GUESSED_PATTERNS))
                    + "  # must name all the files that it changes"
            }
            None => many("edits", self.changed.iter().map(pattern)),
        }
    }
}
