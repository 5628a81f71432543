//! `trueup github`

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::common::Status;
use crate::github::{self, Log, Upkeep, variable};
use crate::glob::Globs;
use crate::repo::Repo;

/// Run the jobs of the GitHub Action, which is this command's only caller
#[derive(clap::Args)]
pub struct Args {
    /// [default: check on a pull request or a merge group, or else mend and sync]
    #[arg(value_name = "JOB")]
    jobs: Vec<Job>,
    /// Patterns, between spaces, for the branches that sync leaves alone
    #[arg(long, default_value = "")]
    except: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Check,
    Mend,
    Sync,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let mut log = Log::start()?;
        let status = self.run_jobs(&mut log);
        if let Err(error) = &status {
            log.fail(error)?;
        }
        log.finish()?;
        // The log has the error. Printed again now, a line of it could pass for a command.
        Ok(status.unwrap_or(Status::Trouble))
    }

    fn run_jobs(&self, log: &mut Log) -> Result<Status> {
        let (repo, event) = (Repo::discover()?, variable("GITHUB_EVENT_NAME")?);
        ensure!(
            event != "pull_request_target",
            "pull_request_target gives a fork's changes the repository's secrets; use pull_request"
        );
        let is_proposal = event.starts_with("pull_request") || event == "merge_group";
        let jobs = match &self.jobs[..] {
            [] if is_proposal => &[Job::Check],
            [] => &[Job::Mend, Job::Sync][..],
            jobs => jobs,
        };
        let full_ref = variable("GITHUB_REF")?;
        let upkeep = || {
            let base = full_ref.strip_prefix("refs/heads/").filter(|_| !is_proposal);
            let base = base.context("mend and sync follow a push to a branch; use `on: push`")?;
            anyhow::Ok(Upkeep::new(&repo, base))
        };

        // A branch that cannot be mended is no reason to leave its pull requests behind.
        let outcomes: Vec<_> = (jobs.iter())
            .map(|job| match job {
                Job::Check => github::check(&repo, log),
                Job::Mend => upkeep()?.mend(log).map(|()| true),
                Job::Sync => {
                    let except = Globs::new(self.except.split_whitespace())?;
                    upkeep()?.sync(&except, log).map(|()| true)
                }
            })
            .collect();
        let mut fine = true;
        for outcome in outcomes {
            fine &= outcome.or_else(|error| log.fail(&error).map(|()| false))?;
        }
        Ok(Status::fine_if(fine))
    }
}
