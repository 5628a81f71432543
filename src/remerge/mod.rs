//! Merging again, in-process: the files that are in conflict now, or the merges of the past.

mod attributes;
pub mod replay;
pub mod solve;

use std::fs;

use crate::config;
use crate::merge::Context;
use crate::repo::Repo;

/// The context that git would give a driver for `path`, as far as the result depends on it.
fn context<'r>(repo: &'r Repo, path: &[u8]) -> Context<'r> {
    Context::new(path).with_config(|| fs::read(repo.root().join(config::FILE)))
}
