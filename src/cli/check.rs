//! `trueup check`

use anyhow::{Context, Result};
use clap::ValueEnum;
use indicatif::ProgressIterator;
use itertools::Itertools;

use super::{Commits, Status, staged_project};
use crate::derive::{Feature, Gates, Planner, Project};
use crate::repo::Repo;
use crate::report::{self, Report};
use crate::terminal;

/// Show stale derived files and gate faults, and change nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup check                              What is staged
  trueup check census --rev HEAD            One section, in one commit
  trueup check --range origin/main..HEAD    Every commit of a branch")]
pub struct Args {
    /// The sections to check [default: all]
    #[arg(value_name = "NAME")]
    features: Vec<Feature>,
    #[command(flatten)]
    commits: Commits,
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
        let planner = Planner::new(&repo, Gates::Run).only(&self.features);
        let mut report = Report::default();
        if let Some(commits) = self.commits.list(&repo)? {
            let progress = terminal::progress("checking commits", commits.len());
            for commit in commits.into_iter().progress_with(progress) {
                let plan = Project::from_commit(&repo, commit)
                    .and_then(|mut project| planner.plan(&mut project)?.complete())
                    .with_context(|| format!("in commit {}", commit.to_hex_with_len(12)))?;
                report.add(&repo, &plan, Some(commit))?;
            }
        } else {
            let plan = planner.plan(&mut staged_project(&repo, &self.features)?)?.complete()?;
            report.add(&repo, &plan, None)?;
        }

        match self.format {
            Format::Text => terminal::print(report::text::render(&report))?,
            Format::Json => terminal::print_json(&report)?,
            Format::Github => terminal::print(report::github::render(&report))?,
        }
        self.advise(&report);
        Ok(Status::fine_if(report.is_empty()))
    }

    fn advise(&self, report: &Report) {
        match report.stale.iter().map(|stale| &stale.commit).dedup().count() {
            0 => {}
            commits if self.commits.range.is_some() => terminal::note(format_args!(
                "stale commits: {commits}; where the hooks are installed, `git rebase --force-rebase` mends a branch"
            )),
            _ => terminal::note("`trueup write` regenerates and stages the stale files"),
        }
    }
}
