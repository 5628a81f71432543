//! The `isolation` section.

use schemars::JsonSchema;
use serde::Deserialize;

use super::RepoPath;
use crate::glob::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Isolation {
    /// The Python files that the gate reads.
    pub include: Globs,
    /// Files to leave out, such as those that hold a syntax error on purpose.
    pub exclude: Globs,
    /// The folder of the allowlist's shards.
    pub allowlist: RepoPath,
    /// The classes that a row may have; `*` stands for any text.
    pub classes: Globs,
    /// Environment variables whose writes another gate owns.
    pub owned_env: Vec<String>,
    /// With fewer files than this the gate fails, so that a wrong pattern cannot pass unseen.
    pub min_files: usize,
}

impl Default for Isolation {
    fn default() -> Self {
        Self {
            include: Globs::built_in(&["tests/**/*.py"]),
            exclude: Globs::default(),
            allowlist: RepoPath::built_in("tests/architectural/global_state_allowlist"),
            classes: Globs::built_in(&[
                "process-bootstrap",
                "subprocess-entry",
                "leak-sentinel",
                "deferred-*",
            ]),
            owned_env: Vec::new(),
            min_files: 1,
        }
    }
}
