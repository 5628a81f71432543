//! Bringing the index and the working tree along when a commit's derived files change.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::memo::Id;
use crate::derive::Change;
use crate::repo::{Reach, Repo, Snapshot, Update};
use crate::report;

/// One path's step from a stale blob to the true one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub path: Vec<u8>,
    pub from: Option<Id>,
    pub to: Id,
}

impl From<&Change> for Move {
    fn from(change: &Change) -> Self {
        Self { path: change.path.to_vec(), from: change.old.map(Id), to: Id(change.new) }
    }
}

impl Move {
    /// None for a file that was created.
    pub fn reversed(&self) -> Option<Self> {
        Some(Self { path: self.path.clone(), from: Some(self.to), to: self.from? })
    }

    pub fn starts_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.get(&self.path).map(|entry| Id(entry.id)) == self.from
    }

    /// False if the user has staged something else at this path.
    fn applies_to(&self, index: &Snapshot) -> bool {
        match index.get(&self.path) {
            Some(entry) if entry.unmerged => false,
            Some(entry) if entry.id == self.to.0 => true,
            _ => self.starts_in(index),
        }
    }
}

/// Makes the moves in `index`, which must be current. Staged and unstaged edits stay as they are.
pub fn follow(repo: &Repo, index: &Snapshot, moves: &[Move], reach: Reach) -> Result<()> {
    let update = |step: &Move| Update {
        path: step.path.clone().into(),
        id: step.to.0,
        supersedes: step.from.iter().map(|id| id.0).collect(),
    };
    let updates: Vec<_> = moves.iter().filter(|step| step.applies_to(index)).map(update).collect();
    report::text::warn_of_edits(&repo.stage(index, &updates, reach)?);
    Ok(())
}
