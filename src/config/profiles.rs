//! The `profiles` section.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::glob::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Profiles {
    /// The profile files.
    pub include: Globs,
    /// Files to leave out, such as the fixtures of tests.
    pub exclude: Globs,
}

impl Default for Profiles {
    fn default() -> Self {
        Self { include: Globs::built_in(&["**/*.agent.yaml"]), exclude: Globs::default() }
    }
}
