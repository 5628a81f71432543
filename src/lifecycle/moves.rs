//! Bringing the index and the working tree along when a commit's derived files change.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::handoff::Id;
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

impl Move {
    /// None for a file that was created.
    pub fn reversed(&self) -> Option<Self> {
        Some(Self { path: self.path.clone(), from: Some(self.to), to: self.from? })
    }

    pub fn starts_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.get(&self.path).map(|entry| Id(entry.id)) == self.from
    }

    pub fn ends_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.get(&self.path).is_some_and(|entry| entry.id == self.to.0)
    }

    /// False if the user has staged something else at this path.
    fn applies_to(&self, index: &Snapshot) -> bool {
        let is_unmerged = index.get(&self.path).is_some_and(|entry| entry.unmerged);
        !is_unmerged && (self.starts_in(index) || self.ends_in(index))
    }
}

impl From<&Change> for Move {
    fn from(change: &Change) -> Self {
        Self { path: change.path.to_vec(), from: change.old.map(Id), to: Id(change.new) }
    }
}

/// The moves, and then those that start from their result, as one move for each path.
pub fn extended(mut moves: Vec<Move>, later: impl IntoIterator<Item = Move>) -> Vec<Move> {
    for next in later {
        match moves.iter_mut().find(|step| step.path == next.path) {
            Some(step) => step.to = next.to,
            None => moves.push(next),
        }
    }
    moves.retain(|step| step.from != Some(step.to));
    moves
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
