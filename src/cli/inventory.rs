//! `trueup inventory`, whose lines other programs pass on as they are.

use anyhow::Result;
use clap::Subcommand;

use super::common::Status;
use crate::derive::{Project, inventory};
use crate::repo::Repo;
use crate::text::printable;
use crate::{atomic, terminal};

/// Count the tests, or write the count without staging it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup inventory count\n  trueup inventory write")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print the number of tracked tests
    Count,
    /// Write the inventory file, and print one line that says what happened
    Write,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let (line, status) = match self.action {
            Action::Count => (format!("{}\n", count()?), Status::Fine),
            Action::Write => match write() {
                Ok(outcome) => (format!("gen-test-inventory: {outcome}\n"), Status::Fine),
                Err(error) => {
                    let line =
                        format!("gen-test-inventory: FAILED {}\n", printable(format!("{error:#}")));
                    terminal::eprint(&line);
                    (line, Status::Trouble)
                }
            },
        };
        terminal::print_bytes(line.as_bytes())?;
        Ok(status)
    }
}

fn count() -> Result<usize> {
    let repo = Repo::discover()?;
    let project = Project::from_index(&repo)?;
    Ok(inventory::count(&project.snapshot, &project.config.inventory.unwrap_or_default()))
}

fn write() -> Result<String> {
    let repo = Repo::discover()?;
    let Project { snapshot, config, .. } = Project::from_index(&repo)?;
    let Some(settings) =
        config.inventory.filter(|settings| inventory::is_wanted(&snapshot, settings))
    else {
        return Ok("no consumer — skipped".into());
    };
    let count = inventory::count(&snapshot, &settings);
    Ok(match atomic::write(&repo.working_path(&settings.output)?, &inventory::render(count))? {
        true => format!("wrote {} (test_file_count={count})", settings.output),
        false => format!("no change (test_file_count={count})"),
    })
}
