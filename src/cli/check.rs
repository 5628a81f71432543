//! `trueup check`

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use indicatif::ProgressIterator;
use itertools::Itertools;

use super::{Commits, Status, staged_project};
use crate::derive::{Fault, Feature, Gates, Plan, Planner, Project, generators};
use crate::repo::{ObjectId, Repo};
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
        let (mut report, mut failure) = (Report::default(), None);
        if let Some(commits) = self.commits.list(&repo)? {
            let progress = terminal::progress("checking commits", commits.len());
            for commit in commits.into_iter().progress_with(progress) {
                failure = failure.or(check_commit(&repo, commit, &planner, &mut report).err());
            }
        } else {
            let plan = planner.plan(&mut staged_project(&repo, &self.features)?)?;
            report.add(&repo, &plan, None)?;
            failure = plan.complete().err();
        }

        // What could be checked is shown even so, but an empty report would look like a pass.
        if failure.is_none() || !report.is_empty() {
            self.print(&report)?;
            self.advise(&report);
        }
        failure.map_or(Ok(Status::fine_if(report.is_empty())), Err)
    }

    fn print(&self, report: &Report) -> Result<()> {
        match self.format {
            Format::Text => terminal::print(report::text::render(report)),
            Format::Json => terminal::print_json(report),
            Format::Github => terminal::print(report::github::render(report)),
        }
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

fn check_commit(
    repo: &Repo,
    commit: ObjectId,
    planner: &Planner,
    report: &mut Report,
) -> Result<()> {
    let mut check = || {
        let mut project = Project::from_commit(repo, commit)?;
        let plan = planner.plan(&mut project)?;
        report.add(repo, &plan, Some(commit))?;
        plan.complete().map(drop).map_err(|error| match generators::unapproved(&project) {
            Ok(waiting) if !waiting.is_empty() => {
                anyhow!("{error}\ngive `trueup trust` the same `--rev` or `--range`")
            }
            _ => error,
        })
    };
    check().with_context(|| format!("in commit {}", commit.to_hex_with_len(12)))
}

/// Tells on stderr why a gate stands in the way of another command.
pub(super) fn show_faults(feature: Feature, faults: Vec<Fault>) -> Status {
    let faults = faults.into_iter().map(|fault| (feature, fault)).collect();
    let plan = Plan { faults, ..Plan::default() };
    report::text::show_faults(&plan);
    Status::fine_if(plan.faults.is_empty())
}
