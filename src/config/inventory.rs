//! The `inventory` section.

use schemars::JsonSchema;
use serde::Deserialize;

use super::RepoPath;
use crate::glob::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inventory {
    /// The file that holds the count.
    pub output: RepoPath,
    /// The tracked paths to count.
    pub include: Globs,
    /// Paths to leave out of the count.
    pub exclude: Globs,
    /// When this path is not tracked, nothing is written.
    pub marker: Option<RepoPath>,
}

impl Default for Inventory {
    fn default() -> Self {
        Self {
            output: RepoPath::built_in("tests/test-inventory.json"),
            include: Globs::built_in(&["tests/test*.sh"]),
            exclude: Globs::default(),
            marker: None,
        }
    }
}
