//! `trueup trust`

use anyhow::Result;

use super::{Commits, Status, staged_project};
use crate::derive::Project;
use crate::derive::generators::{Job, approval};
use crate::repo::Repo;
use crate::terminal;
use crate::text::printable;

/// Approve this repository's generators, as they are now, in this clone
///
/// An approval covers a generator's definition and the contents of its tools. When either changes,
/// the generator does not run until you approve it again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup trust                              The generators that are staged
  trueup trust --range origin/main..HEAD    Those of each commit, before `check --range`")]
pub struct Args {
    #[command(flatten)]
    commits: Commits,
    /// Withdraw every approval instead
    #[arg(long, conflicts_with_all = ["rev", "range"])]
    revoke: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        if self.revoke {
            return approval::revoke_all(&repo).map(|()| Status::Fine);
        }
        let approved: Result<usize> = match self.commits.list(&repo)? {
            Some(commits) => commits
                .into_iter()
                .map(|commit| approve(&Project::from_commit(&repo, commit)?))
                .sum(),
            None => approve(&staged_project(&repo, &[])?),
        };
        if approved? == 0 {
            terminal::note("no generator was waiting for approval");
        }
        Ok(Status::Fine)
    }
}

/// Returns how many approvals are new.
fn approve(project: &Project) -> Result<usize> {
    let mut new = 0;
    for generator in &project.config.generators {
        let job = Job::new(project, generator)?;
        if approval::grant(project.repo, &job)? {
            let tools: String = job
                .tools
                .iter()
                .map(|tool| format!("  tool: {}\n", printable(tool.path)))
                .collect();
            terminal::print(format_args!(
                "approved {}: {}\n{tools}",
                generator.output,
                job.command_line()
            ))?;
            new += 1;
        }
    }
    Ok(new)
}
