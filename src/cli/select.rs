//! `trueup select`

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bstr::{BString, ByteSlice};
use clap::ValueEnum;
use itertools::Itertools;
use serde_json::{Value, json};

use super::census;
use super::common::{Status, staged_project};
use crate::derive::census::{Changes, Selection, Selector};
use crate::derive::{Feature, Project};
use crate::repo::{ObjectId, Repo};
use crate::text::{first_few, printable};
use crate::{config, terminal};

/// GitHub refuses a larger matrix.
const MAX_JOBS: usize = 256;

/// Print the test modules, or the test files, that a change needs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup select src/app/cli.py                        The modules for one path
  trueup select --tests --since origin/main           The test files for a branch
  trueup select --since origin/main --format github   A job matrix")]
pub struct Args {
    /// The changed files or folders [default: the staged changes]
    #[arg(value_name = "PATH", conflicts_with = "since")]
    paths: Vec<PathBuf>,
    /// Take what is committed or staged since this branch left REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Print test files instead of modules
    #[arg(long)]
    tests: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Lines)]
    format: Format,
    /// With --tests and --format github, the most jobs to spread the files over
    #[arg(long, value_name = "N", default_value_t = 8, requires = "tests")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS as i64))]
    jobs: u16,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Lines,
    Json,
    /// A job matrix for GitHub Actions, on one line
    Github,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let project = staged_project(&repo, &[Feature::Census])?;
        let settings = census::settings(&project)?;
        let selector = Selector::new(&project, settings)?;
        let changes = self.changes(&project)?;
        let selection = selector.select(&changes)?;
        // An empty answer must mean that nothing needs to run, and never that no test was found.
        ensure!(
            if self.tests { !selection.runnable.is_empty() } else { selector.has_modules() },
            "no test is tracked under {}; set `census.tests` in {} to the folder of the tests, or check `census.runnable`",
            settings.tests,
            config::FILE
        );
        let selected: Vec<_> = if self.tests {
            if let Some(path) = selection.unexplained.first().map(printable) {
                terminal::note(format_args!(
                    "every test is selected, since any might need {path}; `census.ignore` lists the paths that need none"
                ));
            }
            selection.tests().cloned().collect()
        } else {
            let modules = selector.modules(&changes, &selection)?;
            warn_of_gaps(&selector, &selection, &modules);
            modules.into_iter().map(BString::from).collect()
        };
        match self.format {
            Format::Lines => terminal::print_bytes(&lines(&selected)),
            Format::Json => terminal::print_json(&texts(&selected)),
            Format::Github if self.tests => print_matrix(shards(&selected, self.jobs.into())),
            Format::Github => print_matrix(module_jobs(&selector, &selection, &selected)),
        }?;
        Ok(Status::Fine)
    }

    fn changes(&self, project: &Project) -> Result<Changes> {
        let repo = project.repo;
        if !self.paths.is_empty() {
            let paths = self.paths.iter().map(|path| repo.relative_path(path));
            return Changes::named(project, paths.collect::<Result<_>>()?);
        }
        if !repo.git(["--no-optional-locks", "diff", "--quiet"]).output()?.status.success() {
            terminal::note("unstaged edits do not count; stage them, or name their paths");
        }
        let base = self.since.as_ref().map(|revision| fork_point(repo, revision)).transpose()?;
        Changes::since(project, if base.is_some() { base } else { repo.head()? })
    }
}

/// A shallow clone may not know it. The revision itself then gives more changes, never fewer.
fn fork_point(repo: &Repo, revision: &str) -> Result<ObjectId> {
    let commit = repo.resolve(revision)?;
    let base = repo.git(["merge-base", "HEAD"]).arg(commit.to_string()).output()?;
    Ok(ObjectId::from_hex(base.stdout.trim_ascii()).unwrap_or(commit))
}

/// A name that could pass for two lines, or steer a terminal, is spelled out.
fn lines(names: &[BString]) -> Vec<u8> {
    let line = |name: &BString| match name.chars().any(char::is_control) {
        true => (printable(name) + "\n").into_bytes(),
        false => [name.as_bytes(), b"\n"].concat(),
    };
    names.iter().flat_map(line).collect()
}

fn texts<'a>(names: impl IntoIterator<Item = &'a BString>) -> Vec<Cow<'a, str>> {
    names.into_iter().map(|name| name.to_str_lossy()).collect()
}

/// Neighbours tend to be alike in cost, so the files are dealt out in turn.
fn shards(tests: &[BString], jobs: usize) -> Vec<Value> {
    let shard = |at| json!({"shard": at + 1, "tests": texts(tests[at..].iter().step_by(jobs))});
    (0..jobs.min(tests.len())).map(shard).collect()
}

fn tests_by_module<'a>(
    selector: &'a Selector,
    selection: &'a Selection,
) -> HashMap<&'a str, Vec<&'a BString>> {
    let pairs = selection
        .runnable
        .iter()
        .flat_map(|test| selector.modules_of(test).into_iter().map(move |it| (it, test)));
    pairs.into_group_map()
}

/// A job for each module runs nothing for a module with no test, nor a test with no module.
fn warn_of_gaps(selector: &Selector, selection: &Selection, modules: &[&str]) {
    let tests = tests_by_module(selector, selection);
    let idle =
        modules.iter().filter(|module| !tests.contains_key(*module)).map(printable).collect_vec();
    if !idle.is_empty() {
        terminal::note(format_args!(
            "these modules own no test that can be run: {}",
            first_few(&idle)
        ));
    }
    let stray = selection
        .tests()
        .filter(|test| selector.modules_of(test).is_empty())
        .map(printable)
        .collect_vec();
    if !stray.is_empty() {
        terminal::warn(format_args!(
            "these tests need to run but belong to no module: {}; add their folders to a module's `test_dirs`, or use --tests",
            first_few(&stray)
        ));
    }
}

fn module_jobs(selector: &Selector, selection: &Selection, modules: &[BString]) -> Vec<Value> {
    let tests = tests_by_module(selector, selection);
    let job = |module: Cow<str>| json!({"module": module, "tests": texts(tests.get(&*module).into_iter().flatten().copied())});
    texts(modules).into_iter().map(job).collect()
}

fn print_matrix(jobs: Vec<Value>) -> Result<()> {
    let count = jobs.len();
    ensure!(
        count <= MAX_JOBS,
        "{count} modules pass GitHub's limit of {MAX_JOBS} jobs; use --tests with --jobs"
    );
    terminal::print_bytes(format!("{}\n", json!({"include": jobs})).as_bytes())
}
