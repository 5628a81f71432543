//! The steps of a plan, in an order in which each comes after those whose files it reads.

use std::fmt;

use anyhow::{Result, bail};
use clap::ValueEnum;
use itertools::Itertools;
use serde::Serialize;

use super::inventory;
use crate::config::{self, Config, RepoPath};
use crate::repo::Snapshot;

/// A section of the configuration that derives files or holds a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Feature {
    Inventory,
    Census,
    Isolation,
    Profiles,
    Generators,
}

impl Feature {
    pub fn is_on(self, config: &Config) -> bool {
        match self {
            Self::Inventory => config.inventory.is_some(),
            Self::Census => config.census.is_some(),
            Self::Isolation => config.isolation.is_some(),
            Self::Profiles => config.profiles.is_some(),
            Self::Generators => !config.generators.is_empty(),
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| out.write_str(value.get_name()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Inventory,
    Census,
    Isolation,
    Profiles,
    /// By its place in the configuration.
    Generator(usize),
}

impl Step {
    pub fn feature(self) -> Feature {
        match self {
            Self::Inventory => Feature::Inventory,
            Self::Census => Feature::Census,
            Self::Isolation => Feature::Isolation,
            Self::Profiles => Feature::Profiles,
            Self::Generator(_) => Feature::Generators,
        }
    }

    pub fn output(self, config: &Config) -> Option<&RepoPath> {
        match self {
            Self::Inventory => config.inventory.as_ref().map(|section| &section.output),
            Self::Census => config.census.as_ref()?.output.as_ref(),
            Self::Generator(at) => Some(&config.generators[at].output),
            Self::Isolation | Self::Profiles => None,
        }
    }

    /// Whether this step reads the contents of a file that `other` may write.
    pub fn needs(self, other: Step, config: &Config, snapshot: &Snapshot) -> bool {
        let reads = |path: &[u8]| self.reads(path, config);
        match (other, &config.isolation) {
            _ if other == self => false,
            (Self::Isolation, Some(section)) => {
                snapshot.under(&section.allowlist).any(|shard| reads(shard.path))
            }
            _ => other.output(config).is_some_and(|output| reads(output.as_bytes())),
        }
    }

    fn reads(self, path: &[u8], config: &Config) -> bool {
        match self {
            Self::Inventory => false,
            Self::Census => config.census.as_ref().is_some_and(|section| {
                let lists = [&section.registry, &section.router, &section.runtime];
                (section.tests.holds(path) && path.ends_with(b".py"))
                    || lists.iter().any(|list| list.as_bytes() == path)
            }),
            Self::Isolation => {
                config.isolation.as_ref().is_some_and(|section| section.include.is_match(path))
            }
            Self::Profiles => {
                config.profiles.as_ref().is_some_and(|section| section.include.is_match(path))
            }
            Self::Generator(at) => {
                let generator = &config.generators[at];
                generator.inputs.is_match(path) || generator.tools.is_match(path)
            }
        }
    }
}

pub(super) fn in_order(config: &Config, snapshot: &Snapshot) -> Result<Vec<Step>> {
    let inventory = config.inventory.iter().filter(|it| inventory::is_wanted(snapshot, it));
    // Generators go as early as they can, since the registry may name tests anywhere.
    let generators = (0..config.generators.len()).map(Step::Generator);
    let scans = [Step::Census, Step::Isolation, Step::Profiles];
    let scans = scans.into_iter().filter(|step| step.feature().is_on(config));
    let mut waiting: Vec<_> =
        inventory.map(|_| Step::Inventory).chain(generators).chain(scans).collect();

    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready =
            |step: &Step| !waiting.iter().any(|&other| step.needs(other, config, snapshot));
        let Some(ready) = waiting.iter().position(is_ready) else {
            let outputs = waiting.iter().filter_map(|step| step.output(config)).join(", ");
            bail!(
                "{}: a cycle: each of {outputs} waits for another output; narrow the `inputs`",
                config::FILE
            );
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}
