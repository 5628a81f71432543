//! `trueup replay`

use anyhow::Result;

use super::common::{Format, Status};
use crate::remerge::replay::{Replay, text};
use crate::repo::Repo;
use crate::terminal;

/// Make past merges again, and report how many would have needed no person
///
/// Nothing in the repository changes, and trueup need not be installed in it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup replay                       Every merge in this branch's history
  trueup replay v2.0..main --diff     Recent merges, with the differences
  trueup replay --all --run-tools     Every branch, with lock files and generated files
  trueup replay --format json         Every file, for a script")]
pub struct Args {
    /// A revision, or a range such as A..B
    #[arg(default_value = "HEAD")]
    range: String,
    /// Use the history of every branch and tag
    #[arg(long, conflicts_with = "range")]
    all: bool,
    /// Also run the generators and package managers that this clone has approved
    #[arg(long)]
    run_tools: bool,
    /// Show how each result differs from the committed file
    #[arg(long)]
    diff: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let replay = Replay { repo: &repo, with_diffs: self.diff, runs_tools: self.run_tools };
        let report = replay.run((!self.all).then_some(&self.range))?;
        match self.format {
            Format::Text => terminal::print(text::render(&report, self.diff))?,
            Format::Json => terminal::print_json(&report)?,
        }
        Ok(Status::Fine)
    }
}
