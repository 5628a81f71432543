//! `trueup init`

use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;

use super::Status;
use crate::derive::Feature;
use crate::install::{Setup, hooks_are_live_in};
use crate::repo::Repo;
use crate::terminal::{self, BOLD, paint};
use crate::text::{printable, printable_lines};
use crate::{config, report};

/// Detect the layout; write and stage the configuration, the attributes and the derived files
///
/// An existing .trueup.yml stays as it is. Run this again after changing it, to add what is missing.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup init --dry-run\n  trueup init && trueup install")]
pub struct Args {
    /// Show the plan and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let setup = Setup::plan(&repo)?;
        let edited = if self.dry_run { Vec::new() } else { setup.apply()? };

        let staged = setup.paths().map(printable).collect_vec();
        let mut blocks = vec![("Turned on", features(&setup))];
        if self.dry_run {
            let text = setup.new_config.as_deref().unwrap_or_default();
            let lines = setup.new_lines.iter().map(|line| line.text());
            blocks = vec![
                ("Would turn on", features(&setup)),
                ("Would write .trueup.yml", text.lines().map(String::from).collect()),
                ("Would add to .gitattributes", lines.collect()),
                ("Would stage", staged),
            ];
        } else {
            let next = next_steps(&setup, !staged.is_empty());
            blocks.extend([("Staged", staged), ("Next", next)]);
        }
        if setup.paths().next().is_none() {
            terminal::print(format_args!("{} and its files are up to date.\n", config::FILE))?;
        }
        for (heading, lines) in blocks.iter().filter(|(_, lines)| !lines.is_empty()) {
            let lines =
                lines.iter().map(|line| format!("  {line}").trim_end().to_owned() + "\n").join("");
            terminal::print(format_args!(
                "{}\n{}",
                paint(BOLD, format!("{heading}:")),
                printable_lines(lines)
            ))?;
        }
        setup.held_back.iter().for_each(terminal::warn);
        if setup.new_config.is_some() && setup.project.config.inventory.is_none() {
            terminal::note(format_args!(
                "no Python or shell tests are tracked; to count tests, fill in `inventory` in {}",
                config::FILE
            ));
        }
        report::text::warn_of_edits(&edited);
        Ok(Status::Fine)
    }
}

/// What this run adds.
fn features(setup: &Setup) -> Vec<String> {
    let config = &setup.project.config;
    let describe = |feature: &Feature| match (feature, &config.inventory, &config.census) {
        (Feature::Inventory, Some(it), _) => {
            format!("inventory of {}", it.include.patterns().join(", "))
        }
        (Feature::Census, _, Some(it)) => {
            format!("census of what {}/ consumes from {}", it.tests, it.watch.patterns().join(", "))
        }
        _ => format!("{feature} gate"),
    };
    let is_new = |feature: &&Feature| setup.new_config.is_some() && feature.is_on(config);
    let mut features = Feature::value_variants().iter().filter(is_new).map(describe).collect_vec();
    let drivers = setup.new_lines.iter().map(|line| line.driver.name).unique().join(", ");
    if !drivers.is_empty() {
        features.push(format!("merge drivers: {drivers}"));
    }
    features
}

fn next_steps(setup: &Setup, has_staged: bool) -> Vec<String> {
    let steps = [
        (!hooks_are_live_in(setup.project.repo), "trueup install", "once in every clone"),
        (
            !setup.unapproved.is_empty(),
            "trueup trust",
            "approve the generators; the commit runs them",
        ),
        (has_staged, "git commit -m 'Set up trueup'", "share the set-up"),
    ];
    let due = steps.into_iter().filter(|(is_due, ..)| *is_due);
    due.map(|(_, command, why)| format!("{command:<31} # {why}")).collect()
}
