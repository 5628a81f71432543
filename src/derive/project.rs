//! A snapshot together with the configuration that it holds.

use std::sync::Arc;

use anyhow::Result;

use crate::config::{self, Config};
use crate::repo::{Entry, FileState, ObjectId, Repo, Snapshot};

pub struct Project<'r> {
    pub repo: &'r Repo,
    /// Shared, so that a plan can keep the original without copying it.
    pub snapshot: Arc<Snapshot>,
    /// With no `.trueup.yml`, every feature is off.
    pub config: Config,
    /// None for the index, whose parents are looked up only if a feature needs them.
    parents: Option<Vec<ObjectId>>,
}

impl<'r> Project<'r> {
    pub fn from_index(repo: &'r Repo) -> Result<Self> {
        Self::new(repo, repo.index()?, None)
    }

    pub fn from_commit(repo: &'r Repo, commit: ObjectId) -> Result<Self> {
        Self::from_tree(repo, repo.tree_of(commit)?, repo.parents_of(commit)?)
    }

    pub fn from_tree(repo: &'r Repo, tree: ObjectId, parents: Vec<ObjectId>) -> Result<Self> {
        Self::new(repo, repo.tree(tree)?, Some(parents))
    }

    /// With a configuration that the snapshot need not hold.
    pub fn from_snapshot(
        repo: &'r Repo,
        snapshot: Snapshot,
        config: Config,
        parents: Vec<ObjectId>,
    ) -> Self {
        Self { repo, snapshot: snapshot.into(), config, parents: Some(parents) }
    }

    fn new(repo: &'r Repo, snapshot: Snapshot, parents: Option<Vec<ObjectId>>) -> Result<Self> {
        let mut project =
            Self { repo, snapshot: snapshot.into(), config: Config::default(), parents };
        if let Some(bytes) = project.read(config::FILE)? {
            project.config = Config::parse(&bytes)?;
        }
        Ok(project)
    }

    pub fn is_index(&self) -> bool {
        self.parents.is_none()
    }

    pub fn is_configured(&self) -> bool {
        self.snapshot.get(config::FILE).is_some()
    }

    /// Makes the snapshot hold this entry, for whatever is derived from now on.
    pub fn suppose(&mut self, entry: Entry<'_>) {
        Arc::make_mut(&mut self.snapshot).set(entry);
    }

    /// Like [`Self::suppose`], for files that may also be absent.
    pub fn suppose_all<'p>(
        &mut self,
        files: impl IntoIterator<Item = (&'p [u8], Option<FileState>)>,
    ) {
        for (path, state) in files {
            match state {
                Some(state) => self.suppose(state.at(path)),
                None => Arc::make_mut(&mut self.snapshot).remove(path),
            }
        }
    }

    /// The contents of a tracked file.
    pub fn read(&self, path: impl AsRef<[u8]>) -> Result<Option<Vec<u8>>> {
        self.snapshot.get(path).map(|entry| self.repo.blob(entry.id)).transpose()
    }

    /// The parents of the commit that this is, or that it is about to become.
    pub fn parents(&self) -> Result<Vec<ObjectId>> {
        self.parents.clone().map_or_else(|| self.repo.pending_parents(), Ok)
    }
}
