//! `trueup mend`

use anyhow::Result;

use super::common::Status;
use crate::lifecycle;
use crate::repo::Repo;

/// Replace the stale commits of this branch that are not pushed yet
///
/// Only derived files change. A commit that a remote-tracking branch or a tag has stays as it is.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  trueup mend && git push

Exits with 1 when a commit that is not pushed yet stays stale.")]
pub struct Args {}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        lifecycle::mend(&Repo::discover()?).map(Status::fine_if)
    }
}
