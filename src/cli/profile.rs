//! `trueup profile`

use anyhow::{Result, bail};
use clap::Subcommand;
use itertools::Itertools;
use serde_json::json;

use super::check::show_faults;
use super::common::{Status, staged_project};
use crate::config::profiles::Profiles;
use crate::derive::Feature;
use crate::derive::profiles::Catalog;
use crate::repo::Repo;
use crate::terminal;
use crate::text::printable;

/// Read the tracked agent profiles
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the model that a profile prefers, as JSON
    #[command(after_help = "Example:\n  trueup profile recommend reviewer")]
    Recommend {
        /// The profile's `profile-id`
        id: String,
    },
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let Command::Recommend { id } = self.command;
        let repo = Repo::discover()?;
        let (project, defaults) = (staged_project(&repo, &[])?, Profiles::default());
        let catalog = Catalog::of(&project, project.config.profiles.as_ref().unwrap_or(&defaults))?;
        let Some(profile) = catalog.by_id.get(&id) else {
            show_faults(Feature::Profiles, catalog.unreadable);
            let id = printable(id);
            match catalog.by_id.keys().map(printable).join(", ").as_str() {
                "" => {
                    bail!(
                        "no profile has the id `{id}`: no valid one is tracked; check `profiles.include`"
                    )
                }
                known => bail!("no profile has the id `{id}`; the known ids are: {known}"),
            }
        };
        if !profile.faults.is_empty() {
            return Ok(show_faults(Feature::Profiles, profile.faults.clone()));
        }
        let candidate =
            |model| format!(r#"{{"provenance": "profile", "model_id": {}}}"#, json!(model));
        let candidates = profile.model.iter().map(candidate).join(", ");
        let line = format!("{{\"profile\": {}, \"candidates\": [{candidates}]}}\n", json!(id));
        terminal::print_bytes(line.as_bytes()).map(|()| Status::Fine)
    }
}
