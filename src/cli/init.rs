//! `trueup init`

use anyhow::Result;
use itertools::Itertools;

use super::Status;
use crate::config::{self, Config};
use crate::install::summary::{self, Block};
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
        let blocks = self.blocks(&setup, &coverage);
        let edited = if self.dry_run { Vec::new() } else { setup.apply()? };
        if setup.paths().next().is_none() {
            terminal::print(format_args!("{} and its files are up to date.\n", config::FILE))?;
        }
        terminal::print(summary::render(&blocks))?;
        setup.starter.iter().flat_map(|it| &it.held_back).for_each(terminal::warn);
        report::text::warn_of_edits(&edited);
        Ok(Status::Fine)
    }

    fn blocks(&self, setup: &Setup, coverage: &Coverage) -> Vec<Block> {
        let tense = |done, planned| if self.dry_run { planned } else { done };
        let (config, mut blocks) = (&setup.project.config, Vec::new());
        if let Some(starter) = &setup.starter {
            let mut found = starter.found.clone();
            if config.inventory.is_none() {
                found.push(format!(
                    "no test files; to count some, fill in `inventory` in {}",
                    config::FILE
                ));
            }
            blocks.push(Block::new("Found", found));
            blocks.push(Block::new(tense("Turned on", "Would turn on"), features(config)));
        }
        let drivers = coverage.served.iter().map(|(name, files)| summary::driver_row(name, *files));
        blocks.push(Block::new("Merge drivers", drivers));
        blocks.push(summary::kept_away(&coverage.kept_away));
        if self.dry_run {
            let text = setup.starter.iter().flat_map(|it| it.text.lines());
            blocks.push(Block::new("Would write .trueup.yml", text));
            let lines = setup.new_lines.iter().map(|line| line.text());
            blocks.push(Block::new("Would add to .gitattributes", lines));
        }
        let local = setup.new_local_attributes().map(|_| ".git/info/attributes");
        blocks.push(Block::new(tense("Rewrote", "Would rewrite"), local));
        blocks.push(Block::new(tense("Staged", "Would stage"), staged(setup)));
        blocks.push(Block::new("On a server", caution_for_servers(setup)));
        if !self.dry_run {
            blocks.push(Block::new("Next", next_steps(setup, coverage)));
        }
        blocks
    }
}

fn features(config: &Config) -> Vec<String> {
    let inventory = config
        .inventory
        .iter()
        .map(|it| format!("inventory: {} holds the number of test files", it.output));
    let census = config.census.iter().map(|it| {
        format!("census: what the tests in {} use of {}", it.tests, first_few(it.watch.patterns()))
    });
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
    inventory.chain(census).chain(others).collect()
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
        "A merge button runs no hook or driver, so parallel pull requests can conflict in, or leave stale:".into(),
        new,
        format!("Let CI run `trueup sync` (see docs/ci.md), or delete the section from {} and its file.", config::FILE),
    ]
}

fn next_steps(setup: &Setup, coverage: &Coverage) -> Vec<String> {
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
        (setup.paths().next().is_some(), "git commit -m 'Set up trueup'", "share the set-up"),
    ];
    let due = steps.into_iter().filter(|(is_due, ..)| *is_due);
    due.map(|(_, command, why)| format!("{command:<31} # {why}")).collect()
}
