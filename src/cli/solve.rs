//! `trueup solve`

use std::path::PathBuf;

use anyhow::Result;
use bstr::BString;

use super::common::Status;
use super::merge::with_details;
use crate::remerge::solve::{Operation, Progress, solve};
use crate::repo::Repo;
use crate::terminal::{self, BAD, CAUTION, GOOD, paint};
use crate::text::printable;
use crate::trees::completion::Goal;

/// Finish the conflicts of a merge, rebase, pick or stash that has stopped
///
/// Runs the drivers, and writes lock files and generated files anew from the merged tree. What
/// merges fully is staged. A file whose resolution you have begun is left alone.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup solve                 Every file in conflict
  trueup solve Cargo.lock web  One file, and those in one folder
  trueup solve --continue      Go on with a rebase until it ends or needs you")]
pub struct Args {
    /// Files or folders [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Then let git go on, and repeat until it ends or a person is needed
    #[arg(long = "continue")]
    continues: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let chosen = self.paths.iter().map(|path| repo.relative_path(path));
        let chosen = chosen.collect::<Result<Vec<_>>>()?;
        if self.continues {
            return solve_and_continue(&repo, &chosen);
        }
        let is_whole = chosen.is_empty() && has_conflicts(&repo)?;
        let files = solve(&repo, &chosen, if is_whole { Goal::TrueTree } else { Goal::Conflicts })?;
        if files.is_empty() {
            terminal::note("nothing is in conflict");
        }
        print(&files)?;
        let remains = |it: &_| matches!(it, Progress::Conflict { .. } | Progress::Skipped(_));
        Ok(Status::fine_if(!files.iter().any(|(_, progress)| remains(progress))))
    }
}

fn solve_and_continue(repo: &Repo, mut chosen: &[BString]) -> Result<Status> {
    if !has_conflicts(repo)? && Operation::stopped(repo)?.is_none() {
        terminal::note("nothing is in conflict, and git has nothing to continue");
        return Ok(Status::Fine);
    }
    loop {
        let files = solve(repo, std::mem::take(&mut chosen), Goal::TrueTree)?;
        print(&files)?;
        let is_unknown = files.iter().any(|(_, it)| matches!(it, Progress::Unknown(_)));
        if is_unknown || has_conflicts(repo)? {
            terminal::note(
                "once the rest is resolved and staged, run `trueup solve --continue` again",
            );
            return Ok(Status::Trouble);
        }
        // After `git stash pop` or `git merge --squash`, git has nothing more to do.
        let Some(operation) = Operation::stopped(repo)? else { return Ok(Status::Fine) };
        let has_succeeded = operation.go_on(repo)?;
        if !has_conflicts(repo)? {
            return Ok(Status::fine_if(has_succeeded));
        }
    }
}

fn has_conflicts(repo: &Repo) -> Result<bool> {
    Ok(repo.index()?.entries().any(|entry| entry.unmerged))
}

fn print(files: &[(BString, Progress)]) -> Result<()> {
    files.iter().try_for_each(|(path, progress)| {
        let (style, word, driver, details) = match progress {
            Progress::Solved { driver, notice } => (GOOD, "solved", *driver, notice.as_ref()),
            Progress::Conflict { driver, reason } => (BAD, "conflict", *driver, Some(reason)),
            Progress::Skipped(why) => (CAUTION, "skipped", None, Some(why)),
            Progress::Updated => (GOOD, "updated", None, None),
            Progress::Unknown(why) => (CAUTION, "unchecked", None, Some(why)),
        };
        let driver = driver.map(|driver| format!(" ({})", driver.name)).unwrap_or_default();
        let heading = format!("{} {}{driver}", paint(style, word), printable(path));
        terminal::print(with_details(heading, details.map_or("", String::as_str)))
    })
}
