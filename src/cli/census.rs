//! `trueup census`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::allowlists;
use super::common::{Status, staged_project};
use crate::config::census::Census;
use crate::derive::census::{self, Selector, capture};
use crate::derive::{Feature, Project};
use crate::repo::{Destination, Repo, Update};
use crate::{report, terminal};

/// Ask the census for its evidence, watch the tests run, or start the routing gate
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup census why src/app/cli.py
  trueup census fanout
  trueup census capture
  trueup census baseline")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print, as JSON, the modules that the census adds to each group of the router
    Fanout,
    /// Run the tests, record the watched files that they open, and stage the record
    Capture,
    /// Show what consumes a path, and what a change to it selects
    Why {
        path: PathBuf,
        /// Show all the evidence, and not only a screen of it
        #[arg(long)]
        all: bool,
    },
    /// Accept the routing gate's present faults, so that it refuses only new ones
    Baseline,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let project = staged_project(&repo, &[Feature::Census])?;
        let settings = settings(&project)?;
        match self.command {
            Command::Fanout => fanout(&Selector::new(&project, settings)?, settings),
            Command::Capture => capture(&project, settings),
            Command::Baseline => return baseline(&project, settings),
            Command::Why { path, all } => {
                let path = repo.relative_path(&path)?;
                if project.snapshot.get(&path).is_none() && project.snapshot.under(&path).len() == 0
                {
                    terminal::note(format_args!(
                        "{path} is not tracked, so it is taken as deleted"
                    ));
                }
                terminal::print(census::why(&Selector::new(&project, settings)?, path, all)?)
            }
        }?;
        Ok(Status::Fine)
    }
}

pub(super) fn settings<'p>(project: &'p Project) -> Result<&'p Census> {
    project.config.census.as_ref().context("the census is not turned on")
}

fn fanout(selector: &Selector, settings: &Census) -> Result<()> {
    if !selector.has_router() {
        terminal::note(format_args!(
            "the router {} is not tracked, so there are no groups",
            settings.router
        ));
    }
    terminal::print_json(&selector.fanout()?)
}

fn baseline(project: &Project, settings: &Census) -> Result<Status> {
    ensure!(
        project.snapshot.get(&settings.router).is_some(),
        "the router {} is not tracked, so there is no routing gate; set `census.router` to the workflow with the path filters",
        settings.router
    );
    let findings = census::baseline(project, settings)?;
    allowlists::stage(project, Feature::Census, findings, "the routing gate has no fault to accept")
}

fn capture(project: &Project, settings: &Census) -> Result<()> {
    let (repo, file) = (project.repo, &settings.runtime);
    repo.working_path(file)?;
    let capture::Captured { contents, failure } = capture::run(project, settings)?;
    if let Some(failure) = failure {
        terminal::warn(format_args!(
            "{failure}, so the test files that did not pass also keep their old entries"
        ));
    }
    let id = repo.plan_blob(contents)?;
    // The run may have been long, and the index may have moved on.
    let index = repo.index()?;
    if index.get(file).is_some_and(|entry| entry.id == id)
        && repo.root().join(file.as_str()).exists()
    {
        return terminal::print(format_args!("{file} is up to date\n"));
    }
    let update = [Update::contents(&index, file.as_str(), id)];
    report::text::warn_of_edits(&repo.stage(&index, &update, Destination::IndexAndFiles)?);
    terminal::print(format_args!("staged {file}\n"))
}
