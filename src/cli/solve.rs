//! `trueup solve`

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use crate::remerge::solve::{Verdict, solve};
use crate::repo::Repo;
use crate::terminal::{self, BAD, CAUTION, GOOD, paint};
use crate::text::printable;

/// Run the drivers on files that are already in conflict
///
/// What merges fully is staged. A file whose resolution you have begun is left alone.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup solve                 Every file in conflict
  trueup solve Cargo.lock web  One file, and those in one folder")]
pub struct Args {
    /// Files or folders [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let chosen = self.paths.iter().map(|path| repo.relative_path(path));
        let verdicts = solve(&repo, &chosen.collect::<Result<Vec<_>>>()?)?;
        if verdicts.is_empty() {
            terminal::note("nothing is in conflict");
        }
        for (path, verdict) in &verdicts {
            let (style, word, driver, details) = match verdict {
                Verdict::Solved { driver, notice } => {
                    (GOOD, "solved", Some(driver), notice.as_deref())
                }
                Verdict::Conflict { driver, reason } => {
                    (BAD, "conflict", Some(driver), Some(&**reason))
                }
                Verdict::Left(why) => (CAUTION, "skipped", None, Some(*why)),
            };
            let driver = driver.map(|driver| format!(" ({})", driver.name)).unwrap_or_default();
            let details =
                details.unwrap_or_default().lines().map(|line| format!("  {}\n", printable(line)));
            let details: String = details.collect();
            terminal::print(format_args!(
                "{} {}{driver}\n{details}",
                paint(style, word),
                printable(path)
            ))?;
        }
        Ok(Status::fine_if(
            verdicts.iter().all(|(_, verdict)| matches!(verdict, Verdict::Solved { .. })),
        ))
    }
}
