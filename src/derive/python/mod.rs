//! Facts about Python sources.

pub mod sites;

use crate::repo::Repo;

pub struct Cache<'r>(&'r Repo);

impl<'r> Cache<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self(repo)
    }
}
