//! The router: the filters of a `dorny/paths-filter` step, with the meaning that action gives them.

mod filters;
mod group;
mod pattern;
#[cfg(test)]
mod tests;
mod workflow;

use anyhow::Result;

pub use group::{Change, Group, Quantifier};
pub use pattern::literal;

use super::Project;
use crate::config::RepoPath;

/// From a workflow or from a file of filters; none if that is not tracked. They come in file
/// order, and two steps may each have a group of one name.
pub fn groups(project: &Project, path: &RepoPath) -> Result<Option<Vec<Group>>> {
    let read = |path: &RepoPath| project.read(path);
    read(path)?.map(|bytes| workflow::groups(path, &bytes, read)).transpose()
}
