//! `.trueup.yml`. A section that is present turns its feature on.

pub mod census;
pub mod generators;
pub mod inventory;
pub mod isolation;
pub mod merge;
mod path;
pub mod patterns;
pub mod profiles;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

pub use path::{RepoPath, is_safe_name};

use crate::yaml;

pub const FILE: &str = ".trueup.yml";

/// What trueup keeps true in this repository. An empty section takes the defaults.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = ".trueup.yml")]
pub struct Config {
    /// A file that holds the number of tests.
    #[serde(deserialize_with = "section")]
    pub inventory: Option<inventory::Inventory>,
    /// A file that records what each test module consumes.
    #[serde(deserialize_with = "section")]
    pub census: Option<census::Census>,
    /// The gate against tests that change process-wide state by hand.
    #[serde(deserialize_with = "section")]
    pub isolation: Option<isolation::Isolation>,
    /// The gate on agent profiles.
    #[serde(deserialize_with = "section")]
    pub profiles: Option<profiles::Profiles>,
    /// Files that the repository's own commands write.
    #[serde(deserialize_with = "list")]
    pub generators: Vec<generators::Generator>,
    /// Rules for merging particular files.
    #[serde(deserialize_with = "list")]
    pub merge: Vec<merge::FileRules>,
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let config: Self = yaml::parse::<Option<Self>>(FILE, bytes)?.unwrap_or_default();
        if config.outputs().any(|output| output.is_root() || output.as_str() == FILE) {
            bail!("{FILE}: an `output` must name a file other than this one");
        }
        config.generators.iter().try_for_each(|it| it.validate(FILE)).context(FILE)?;
        let clashes = |[a, b]: &[&RepoPath; 2]| a == b || a.holds(b.as_bytes());
        let outputs: Vec<_> = config.outputs().sorted().collect();
        if let Some([output, _]) = outputs.into_iter().array_combinations().find(clashes) {
            bail!("{FILE}: two sections write {output}; give each its own `output`");
        }
        Ok(config)
    }

    /// The single files that are written whole.
    pub fn outputs(&self) -> impl Iterator<Item = &RepoPath> {
        let inventory = self.inventory.iter().map(|section| &section.output);
        let census = self.census.iter().flat_map(|section| &section.output);
        inventory.chain(census).chain(self.generators.iter().filter_map(|it| it.single_output()))
    }

    /// How many sections write this path whole.
    pub fn owners_of(&self, path: &[u8]) -> usize {
        let by_pattern = self.generators.iter().filter(|it| it.owns(path));
        let by_pattern =
            by_pattern.filter(|it| it.single_output().is_none_or(|it| it.as_bytes() != path));
        by_pattern.count() + self.outputs().filter(|output| output.as_bytes() == path).count()
    }

    /// Whether a generator changes this path while people write it too.
    pub fn is_edited(&self, path: &[u8]) -> bool {
        self.generators.iter().any(|it| it.lists(&it.edits, path))
    }

    /// Whether trueup may rewrite this path: it is written whole, or it is an allowlist.
    pub fn is_derived(&self, path: &[u8]) -> bool {
        self.owners_of(path) > 0 || self.is_allowlist(path)
    }

    /// Whether people edit this file and the hooks shrink it: the routing gate's baseline, or a
    /// part of the isolation gate's allowlist.
    pub fn is_allowlist(&self, path: &[u8]) -> bool {
        self.census.as_ref().is_some_and(|section| section.baseline.as_bytes() == path)
            || self.isolation.as_ref().is_some_and(|section| section.allowlist.holds(path))
    }
}

/// A key with no value is a section with its defaults.
fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<Option<T>, D::Error> {
    list(input).map(Some)
}

fn list<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}
