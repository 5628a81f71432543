//! The steps of a plan, with the paths that each reads and writes.

use std::fmt;

use bstr::BString;
use clap::ValueEnum;
use serde::Serialize;

use super::generators::tracked_products;
use crate::config::generators::Generator;
use crate::config::{Config, RepoPath};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
            Self::Generator(at) => config.generators[at].single_output(),
            Self::Isolation | Self::Profiles => None,
        }
    }

    pub fn generator(self, config: &Config) -> Option<&Generator> {
        match self {
            Self::Generator(at) => Some(&config.generators[at]),
            _ => None,
        }
    }

    /// What it makes, for messages.
    pub fn name(self, config: &Config) -> Option<String> {
        self.generator(config)
            .map(Generator::name)
            .or_else(|| self.output(config).map(RepoPath::to_string))
    }

    /// The files that it may change, as far as they are known before it runs.
    pub fn products(self, config: &Config, snapshot: &Snapshot) -> Vec<BString> {
        let tracked = match (self, &config.isolation) {
            (Self::Isolation, Some(section)) => snapshot.under(&section.allowlist).collect(),
            (Self::Generator(at), _) => tracked_products(snapshot, &config.generators[at]),
            _ => Vec::new(),
        };
        let output = self.output(config).map(|output| output.as_bytes());
        let unlisted = output.filter(|output| tracked.iter().all(|it| it.path != *output));
        tracked.iter().map(|it| it.path.into()).chain(unlisted.map(BString::from)).collect()
    }

    /// Whether it must come after `writer`, which may change `path`.
    pub fn waits_for(self, writer: Step, path: &[u8], config: &Config) -> bool {
        match (self, writer) {
            // Two that edit one file take turns, in the order of the configuration.
            (Self::Generator(at), Self::Generator(other)) if at < other => {
                let generator = &config.generators[at];
                self.reads(path, config) && !generator.lists(&generator.edits, path)
            }
            _ => self.reads(path, config),
        }
    }

    /// Whether its result could depend on a change to `path`. To a count or a census, the
    /// names of all files matter.
    pub fn notices(self, path: &[u8], came_or_went: bool, config: &Config) -> bool {
        self.reads(path, config) || (came_or_went && self.generator(config).is_none())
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
                let lists = [&generator.inputs, &generator.tools, &generator.edits];
                lists.iter().any(|patterns| generator.lists(patterns, path))
            }
        }
    }
}
