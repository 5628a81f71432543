//! Which of an operation's commits its result still rests on.

use std::collections::HashSet;

use anyhow::Result;

use super::progress;
use crate::lifecycle::refs::{self, Ref};
use crate::repo::{ObjectId, Repo};

pub struct Chain {
    pub head: ObjectId,
    /// Where `git rebase --rebase-merges` has left the branches that it is yet to merge.
    pub labels: Vec<Ref>,
    /// `HEAD`, the labels, and the commits that a rebase will move other branches to.
    pub tips: Vec<ObjectId>,
    /// The operation's commits that a tip reaches, parents first.
    pub commits: Vec<ObjectId>,
    /// The others, such as a pick that a fixup has amended.
    pub unused: Vec<ObjectId>,
}

impl Chain {
    pub fn find(repo: &Repo, made: &[ObjectId], head: ObjectId) -> Result<Self> {
        let labels = progress::labels(repo)?;
        let others = labels.iter().map(|label| label.id).chain(progress::branch_targets(repo));
        let tips: Vec<_> = others.chain([head]).collect();
        let unreached =
            if made == [head] { HashSet::new() } else { refs::unreached(repo, made, &tips)? };
        // An unused commit may have been pruned since.
        let existing = repo.present(made.iter().copied())?.into_iter();
        let (unused, commits) = existing.partition(|id| unreached.contains(id));
        Ok(Self { head, labels, tips, commits, unused })
    }

    /// The tips and parents that the operation did not make. Their history must not change.
    pub fn foreign_neighbours(&self, repo: &Repo) -> Result<Vec<ObjectId>> {
        let ours: HashSet<_> = self.commits.iter().collect();
        let mut neighbours = self.tips.clone();
        for &commit in &self.commits {
            neighbours.extend(repo.parents_of(commit)?);
        }
        neighbours.retain(|id| !ours.contains(id));
        Ok(neighbours)
    }
}
