//! Bringing the index and the working tree along when a commit's derived files change.

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::derive::Change;
use crate::repo::{Destination, FileState, Repo, Snapshot, Update, WorkingFile};
use crate::report;

/// One path's step from its stale state to the true one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub path: Vec<u8>,
    pub from: Option<FileState>,
    pub to: Option<FileState>,
    pub working_file: WorkingFile,
}

impl Move {
    pub fn reversed(&self) -> Self {
        Self { from: self.to, to: self.from, ..self.clone() }
    }

    pub fn starts_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.get(&self.path).map(|entry| entry.state()) == self.from
    }

    pub fn ends_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.get(&self.path).map(|entry| entry.state()) == self.to
    }

    /// False if the user has staged something else at this path.
    fn applies_to(&self, index: &Snapshot) -> bool {
        let is_unmerged = index.get(&self.path).is_some_and(|entry| entry.unmerged);
        !is_unmerged && (self.starts_in(index) || self.ends_in(index))
    }
}

impl From<&Change> for Move {
    fn from(change: &Change) -> Self {
        let Change { path, old, new, working_file, .. } = change;
        Self { path: path.to_vec(), from: *old, to: *new, working_file: *working_file }
    }
}

/// The moves, and then those that start from their result, as one move for each path.
pub fn extended(moves: Vec<Move>, later: impl IntoIterator<Item = Move>) -> Vec<Move> {
    let mut by_path = IndexMap::<Vec<u8>, Move>::new();
    for next in moves.into_iter().chain(later) {
        let from = by_path.get(&next.path).map_or(next.from, |earlier| earlier.from);
        by_path.insert(next.path.clone(), Move { from, ..next });
    }
    by_path.into_values().filter(|step| step.from != step.to).collect()
}

/// Makes the moves in `index`, which must be current. Staged and unstaged edits are kept.
pub fn follow(
    repo: &Repo,
    index: &Snapshot,
    moves: &[Move],
    destination: Destination,
) -> Result<()> {
    let update = |step: &Move| Update {
        path: step.path.clone().into(),
        new: step.to,
        supersedes: step.from,
        working_file: step.working_file,
    };
    let updates: Vec<_> = moves.iter().filter(|step| step.applies_to(index)).map(update).collect();
    report::text::warn_of_edits(&repo.stage(index, &updates, destination)?);
    Ok(())
}
