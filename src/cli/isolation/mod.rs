//! `trueup isolation`

mod list;

use anyhow::Result;
use clap::{Subcommand, value_parser};

use super::allowlists::stage;
use super::common::{Format, Status, staged_project};
use crate::config::isolation::Isolation;
use crate::derive::isolation::{Gate, Scan};
use crate::derive::{Feature, python};
use crate::repo::Repo;

/// Find tests that change process-wide state by hand, and manage their allowlist
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup isolation list        See what there is
  trueup isolation baseline    Allow all of it for now, and refuse anything new
  trueup isolation seal        Once each row has a class and a reason, freeze the numbers")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print every site, with totals by kind, class and shard
    #[command(after_help = "Example:\n  trueup isolation list --format json")]
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
    /// List every unlisted site as transitional, and stage the shards
    #[command(after_help = "Example:\n  trueup isolation baseline --shards 4")]
    Baseline {
        /// How many shards share the files
        #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(1..))]
        shards: u16,
    },
    /// Record each class's number of sites as its cap, and stage the seal
    #[command(after_help = "Example:\n  trueup isolation seal && git commit")]
    Seal,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        // A team may want to see the sites before it turns the gate on.
        let needed = if matches!(self.command, Command::List { .. }) {
            &[][..]
        } else {
            &[Feature::Isolation]
        };
        let (project, defaults) = (staged_project(&repo, needed)?, Isolation::default());
        let settings = project.config.isolation.as_ref().unwrap_or(&defaults);
        let facts = python::Cache::new(&repo);
        let scan = Scan::of(&project, settings, &facts)?;
        let gate = Gate::open(&project, settings, &scan)?;
        match self.command {
            Command::List { format } => list::print(&scan, &gate, format).map(|()| Status::Fine),
            Command::Baseline { shards } => stage(
                &project,
                Feature::Isolation,
                gate.baseline(shards.into())?,
                "every site is listed already",
            ),
            Command::Seal => {
                stage(&project, Feature::Isolation, gate.seal()?, "the allowlist is sealed already")
            }
        }
    }
}
