//! `trueup init`

use anyhow::Result;
use itertools::Itertools;

use super::common::Status;
use crate::config;
use crate::derive::Project;
use crate::install::summary::{self, Listing};
use crate::install::{Coverage, Setup, hooks_are_live_in};
use crate::repo::Repo;
use crate::report;
use crate::terminal;
use crate::text::{first_few, printable};

/// Detect the layout; write and stage the configuration, the attributes and the derived files
///
/// An existing .trueup.yml stays as it is. Run this again after changing it, to add what is missing.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup init --dry-run\n  trueup init && trueup install")]
pub struct Args {
    /// Show the plan and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Rewrite the attributes that name spec-kitty's drivers, also in .git/info/attributes
    #[arg(long)]
    take_over: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let setup = Setup::plan(&repo, self.take_over)?;
        let coverage = setup.coverage()?;
        let listings = self.listings(&setup, &coverage);
        let edited = if self.dry_run { Vec::new() } else { setup.apply()? };
        if setup.paths().next().is_none() {
            terminal::print(format_args!("{} and its files are up to date.\n", config::FILE))?;
        }
        terminal::print(summary::render(&listings))?;
        setup.starter.iter().flat_map(|it| &it.held_back).for_each(terminal::warn);
        report::text::warn_of_edits(&edited);
        Ok(Status::Fine)
    }

    fn listings(&self, setup: &Setup, coverage: &Coverage) -> Vec<Listing> {
        let tense = |done, planned| if self.dry_run { planned } else { done };
        let (config, mut listings) = (&setup.project.config, Vec::new());
        if let Some(starter) = &setup.starter {
            let mut found = starter.found.clone();
            if config.inventory.is_none() {
                found.push(format!(
                    "no test files; to count some, fill in `inventory` in {}",
                    config::FILE
                ));
            }
            listings.push(Listing::new("Found", found));
            listings
                .push(Listing::new(tense("Turned on", "Would turn on"), features(&setup.project)));
        }
        let drivers = coverage.served.iter().map(|(name, files)| (name, Some(*files)));
        listings.push(summary::drivers("Merge drivers", drivers));
        listings.push(summary::kept_away(&coverage.kept_away));
        if self.dry_run {
            let text = setup.starter.iter().flat_map(|it| it.text.lines());
            listings.push(Listing::new("Would write .trueup.yml", text));
            let lines = setup.new_lines.iter().map(|line| line.text());
            listings.push(Listing::new("Would add to .gitattributes", lines));
        }
        let local = setup.new_local_attributes().map(|_| ".git/info/attributes");
        listings.push(Listing::new(tense("Rewrote", "Would rewrite"), local));
        listings.push(Listing::new(tense("Staged", "Would stage"), staged(setup)));
        listings.push(Listing::new("On a server", caution_for_servers(setup)));
        if !self.dry_run {
            listings.push(Listing::new("Next", next_steps(setup, coverage)));
        }
        listings
    }
}

fn features(Project { config, snapshot, .. }: &Project) -> Vec<String> {
    let inventory = config
        .inventory
        .iter()
        .map(|it| format!("inventory: {} holds the number of test files", it.output));
    let census = config.census.iter().map(|it| {
        let watched = first_few(it.watch.patterns());
        format!("census: which files of {watched} the tests use, for `trueup select`")
    });
    let routed = config.census.iter().filter(|it| snapshot.get(&it.router).is_some());
    let routing = routed.map(|it| format!("routing: a gate against new gaps in {}", it.router));
    let others = [
        (
            config.isolation.is_some(),
            "isolation: a gate against tests that change process-wide state",
        ),
        (config.profiles.is_some(), "profiles: a gate against broken agent profiles"),
        (
            !config.merge.is_empty(),
            "merge: when two branches raise a chart's version, both raises count",
        ),
    ];
    let others = others.into_iter().filter(|(is_on, _)| *is_on).map(|(_, text)| text.into());
    inventory.chain(census).chain(routing).chain(others).collect()
}

/// A generator may write hundreds of files.
fn staged(setup: &Setup) -> Vec<String> {
    let mut paths = setup.paths().map(printable);
    let mut lines = paths.by_ref().take(6).collect_vec();
    lines.extend(Some(first_few(paths)).filter(|rest| !rest.is_empty()));
    lines
}

/// Parallel branches change a new derived file at the same place, where no file was before.
fn caution_for_servers(setup: &Setup) -> Vec<String> {
    let tracked = &setup.project.snapshot;
    let is_new = |path: &bstr::BString| tracked.get(path).is_none();
    let new = first_few(setup.paths().filter(is_new).map(printable));
    if new.is_empty() {
        return Vec::new();
    }
    vec![
        "The merge button runs no hook, so parallel pull requests may conflict in, or leave stale:"
            .into(),
        format!("  {new}"),
        format!(
            "Let CI run `trueup sync`, or delete the file and its section of {}.",
            config::FILE
        ),
    ]
}

fn next_steps(setup: &Setup, coverage: &Coverage) -> Vec<String> {
    let waiting = setup.unapproved_locks.iter().map(printable);
    let finishing = format!("let package managers finish conflicts in {}", first_few(waiting));
    let steps = [
        (
            coverage.kept_away.iter().any(|it| it.can_be_taken_over),
            "trueup init --take-over",
            "give spec-kitty's files to trueup's drivers",
        ),
        (!hooks_are_live_in(setup.project.repo), "trueup install", "once in every clone"),
        (
            !setup.unapproved.is_empty(),
            "trueup trust",
            "approve the generators; the commit runs them",
        ),
        (
            setup.unapproved.is_empty() && !setup.unapproved_locks.is_empty(),
            "trueup trust",
            &finishing,
        ),
        (setup.paths().next().is_some(), "git commit -m 'Set up trueup'", "share the set-up"),
    ];
    let due = steps.into_iter().filter(|(is_due, ..)| *is_due);
    due.map(|(_, command, why)| format!("{command:<31} # {why}")).collect()
}
