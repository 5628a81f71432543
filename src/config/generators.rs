//! The `generators` section.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RepoPath;
use crate::glob::Globs;

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    /// The file that receives the command's standard output.
    pub output: RepoPath,
    /// The program and its arguments. No shell reads them.
    pub run: Vec<String>,
    /// The tracked code that the command runs. A change to it needs a new approval.
    #[serde(default)]
    pub tools: Globs,
    /// The tracked data that the command reads.
    #[serde(default)]
    pub inputs: Globs,
    /// The seconds after which the command is stopped.
    #[serde(default = "one_minute")]
    pub timeout: NonZeroU32,
}

fn one_minute() -> NonZeroU32 {
    const { NonZeroU32::new(60).unwrap() }
}
