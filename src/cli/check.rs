//! `trueup check`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use itertools::Itertools;

use super::commits::Commits;
use super::common::{Status, staged_project};
use crate::check::Checker;
use crate::config::{self, Config};
use crate::derive::{Fault, Feature, Plan, Project};
use crate::repo::Repo;
use crate::report::text::Length;
use crate::report::{self, Report};
use crate::runner::Trust;
use crate::terminal;
use crate::text::{counted, first_few};

/// Show stale derived files, gate faults and badly merged files, and change nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup check                                     What is staged
  trueup check census --rev HEAD                   One section, in one commit
  trueup check --range origin/main..HEAD           Every commit of a branch
  trueup check --range v1..v2 --config .trueup.yml What was stale before trueup came")]
pub struct Args {
    /// The sections to check [default: all, and how merge commits were made]
    #[arg(value_name = "NAME")]
    features: Vec<Feature>,
    #[command(flatten)]
    commits: Commits,
    /// Use this file in place of each commit's own .trueup.yml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print every finding in full, not only what fits on a screen
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let mut checker = Checker::new(&repo, Trust::ThisClone, &self.features);
        checker.lent_config = self.lent_config()?;
        let outcome = match self.commits.list(&repo)? {
            Some(commits) => checker.check_commits(&commits),
            None => checker.check_index(self.index(&repo, checker.lent_config.as_deref())?),
        };

        // What could be checked is shown even so, but an empty report would look like a pass.
        let report = checker.report;
        if outcome.is_ok() || !report.is_empty() {
            self.print(&report)?;
            self.advise(&report);
        }
        outcome.map(|()| Status::fine_if(report.is_empty()))
    }

    fn index<'r>(&self, repo: &'r Repo, lent_config: Option<&[u8]>) -> Result<Project<'r>> {
        let Some(text) = lent_config else { return staged_project(repo, &self.features) };
        Ok(Project::from_snapshot(
            repo,
            repo.index()?,
            Config::parse(text)?,
            repo.pending_parents()?,
        ))
    }

    fn lent_config(&self) -> Result<Option<Vec<u8>>> {
        let Some(file) = &self.config else { return Ok(None) };
        let read = || {
            let text = fs::read(file)?;
            let config = Config::parse(&text)?;
            match self.features.iter().find(|feature| !feature.is_on(&config)) {
                Some(feature) => bail!("it has no `{feature}` section"),
                None => Ok(Some(text)),
            }
        };
        read().with_context(|| format!("cannot use {} as the configuration", file.display()))
    }

    fn print(&self, report: &Report) -> Result<()> {
        let length = if self.all { Length::Whole } else { Length::Screen };
        match self.format {
            Format::Text => terminal::print(report::text::render(report, length)),
            Format::Json => terminal::print_json(report),
            Format::Github => terminal::print(report::github::render(report)),
        }
    }

    fn advise(&self, report: &Report) {
        let name = |commits: &[String], noun| {
            let ids = first_few(commits.iter().map(|id| format!("{id:.12}")));
            format!("{} ({ids})", counted(commits.len(), noun))
        };
        if !report.unconfigured.is_empty() {
            let (commits, file) = (name(&report.unconfigured, "commit"), config::FILE);
            terminal::note(format_args!(
                "no derived file was checked in {commits} with no {file}; `--config FILE` lends one"
            ));
        }
        if !report.unjudged_merges.is_empty() {
            terminal::note(format_args!(
                "this shallow clone lacks the history to judge {}; `git fetch --unshallow` gets it",
                name(&report.unjudged_merges, "merge")
            ));
        }
        match report.stale.iter().map(|stale| &stale.commit).dedup().count() {
            _ if self.config.is_some() => {}
            0 => {}
            commits if self.commits.range.is_some() => terminal::note(format_args!(
                "stale commits: {commits}; `trueup mend` replaces those that are not pushed yet"
            )),
            _ => terminal::note("`trueup write` regenerates and stages the stale files"),
        }
    }
}

/// Tells on stderr why a gate stands in the way of another command.
pub(super) fn show_faults(feature: Feature, faults: Vec<Fault>) -> Status {
    let faults = faults.into_iter().map(|fault| (feature, fault)).collect();
    let plan = Plan { faults, ..Plan::default() };
    report::text::show_faults(&plan);
    Status::fine_if(plan.faults.is_empty())
}
