//! `trueup sync`

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::common::{Format, Status};
use crate::repo::Repo;
use crate::sync::{Branch, Remote, Standing, Syncer};
use crate::terminal;

/// Bring up to date the branches that a server would merge badly
///
/// Merges BASE into each branch whose plain merge conflicts or gives a wrong tree, and leaves the
/// others alone. It runs the generators and package managers as BASE has them, and no others.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup sync main login search           Say what these branches need
  trueup sync --push main main login      Mend main's own stale files first, and push")]
pub struct Args {
    /// The remote's branch that the others will be merged into
    base: String,
    /// Branches of the remote
    #[arg(value_name = "BRANCH", required = true)]
    branches: Vec<String>,
    /// The remote, by name or URL
    #[arg(long, default_value = "origin")]
    remote: String,
    /// Push the new commits
    #[arg(long)]
    push: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let remote = Remote { repo: &repo, name: &self.remote };
        let branches = Syncer { remote, base: &self.base, push: self.push }.sync(&self.branches)?;
        match self.format {
            Format::Text => terminal::print(branches.iter().join(""))?,
            Format::Json => terminal::print_json(&serde_json::json!({ "branches": branches }))?,
        }
        let is_undone = |it: &&Branch| it.has_failed() || matches!(it.standing, Standing::Missing);
        let undone = branches.iter().filter(is_undone).map(|it| &it.name).join(", ");
        ensure!(undone.is_empty(), "could not bring up to date: {undone}");
        Ok(Status::fine_if(!branches.iter().any(Branch::needs_a_person)))
    }
}
