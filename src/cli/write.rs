//! `trueup write`

use anyhow::Result;

use super::common::{Status, staged_project};
use crate::derive::{Feature, Gates, Planner, Project};
use crate::repo::{Destination, Repo, Update};
use crate::report;
use crate::terminal;
use crate::text::printable;

/// Regenerate the derived files from the index, write them and stage them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup write\n  trueup write census")]
pub struct Args {
    /// The sections to regenerate [default: all]
    #[arg(value_name = "NAME")]
    features: Vec<Feature>,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let mut project = staged_project(&repo, &self.features)?;
        let plan =
            Planner::new(&repo, Gates::Skip).only(&self.features).plan(&mut project)?.complete()?;
        stage_and_tell(&project, &plan.updates())?;
        report::text::show_faults(&plan);
        if !plan.faults.is_empty() {
            terminal::note("the allowlist is not shrunk until these faults are mended");
        }
        Ok(Status::fine_if(plan.faults.is_empty()))
    }
}

pub(super) fn stage_and_tell(project: &Project, updates: &[Update]) -> Result<()> {
    let edited = project.repo.stage(&project.snapshot, updates, Destination::IndexAndFiles)?;
    for update in updates {
        terminal::print(format_args!("staged {}\n", printable(&update.path)))?;
    }
    report::text::warn_of_edits(&edited);
    Ok(())
}
