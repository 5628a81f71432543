//! Changes to a file that were made once and reached both sides: by a pick, a backport or a squash.
//!
//! Two commits that turn 46 into 47 look alike whether or not one is a copy. A pick keeps the
//! author, date and subject. A squash keeps only the work that came with the raise.

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::base::{Base, blob_at};
use super::inputs::Inputs;
use crate::repo::{ObjectId, Repo};

pub struct History<'h> {
    pub repo: &'h Repo,
    pub inputs: Inputs,
    pub base: &'h Base,
    /// Whether equal changes to this path tell of the same work, unlike those that a raise entails.
    pub is_work: &'h dyn Fn(&[u8]) -> bool,
}

/// A commit that changed the file.
struct Change {
    commit: ObjectId,
    /// Author, author's date and subject.
    stamp: BString,
    blobs: [ObjectId; 2],
}

impl History<'_> {
    /// The file before and after each change that both sides have, oldest first.
    pub fn shared_changes(&self, path: &[u8]) -> Result<Vec<[ObjectId; 2]>> {
        let Inputs { base, ours, theirs } = self.inputs;
        for side in [ours, theirs] {
            if self.repo.tree_of(side)? == side {
                return Ok(Vec::new());
            }
        }
        let mut our_changes = self.changes(path, ours, [theirs])?;
        let mut shared = Vec::new();
        for their_change in self.changes(path, theirs, base.into_iter().chain([ours]))? {
            for (at, our_change) in our_changes.iter().enumerate() {
                if self.are_one(our_change, &their_change)? {
                    shared.push(their_change.blobs);
                    our_changes.remove(at);
                    break;
                }
            }
        }
        Ok(shared)
    }

    fn changes(
        &self,
        path: &[u8],
        tip: ObjectId,
        known: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<Change>> {
        let repo = self.repo;
        let listed = repo
            .git(["rev-list", "--no-merges", "--topo-order", "--reverse", "--no-commit-header"])
            .args(["--format=%H %ae %at %s", &tip.to_string()])
            .args(known.into_iter().map(|commit| format!("^{commit}")))
            .arg("--")
            .arg([b":(top,literal)".as_slice(), path].concat().to_os_str()?)
            .without_env("GIT_LITERAL_PATHSPECS")
            .run()?;
        let mut changes = Vec::new();
        for (commit, stamp) in listed.lines().filter_map(|line| line.split_once_str(" ")) {
            let commit = ObjectId::from_hex(commit)?;
            if let Some(&parent) = repo.parents_of(commit)?.first()
                && let Some(before) = blob_at(repo, parent, path)?
                && let Some(after) = blob_at(repo, commit, path)?
            {
                changes.push(Change { commit, stamp: stamp.into(), blobs: [before, after] });
            }
        }
        Ok(changes)
    }

    fn are_one(&self, ours: &Change, theirs: &Change) -> Result<bool> {
        let (is_stamped_alike, ends_alike) =
            (ours.stamp == theirs.stamp, ours.blobs[1] == theirs.blobs[1]);
        if !is_stamped_alike && !ends_alike {
            return Ok(false);
        }
        let (our_work, their_work) = (self.work_of(ours.commit)?, self.work_of(theirs.commit)?);
        Ok(is_stamped_alike && our_work == their_work
            || self.has_reached(ours.commit, &our_work, [theirs.commit, self.inputs.theirs])?
            || self.has_reached(theirs.commit, &their_work, [ours.commit, self.inputs.ours])?)
    }

    fn work_of(&self, commit: ObjectId) -> Result<Vec<BString>> {
        let git = self.repo.git(["diff-tree", "-r", "-z", "--name-only", "--no-commit-id"]);
        let listed = git.arg(commit.to_string()).run()?;
        let paths = listed.split_str("\0").filter(|path| !path.is_empty() && (self.is_work)(path));
        Ok(paths.map_into().collect())
    }

    /// Whether one of `others` has all these files as `commit` left them, and the base has not.
    fn has_reached(
        &self,
        commit: ObjectId,
        paths: &[BString],
        others: [ObjectId; 2],
    ) -> Result<bool> {
        let blobs_in = |commit| -> Result<Vec<_>> {
            paths.iter().map(|path| blob_at(self.repo, commit, path)).collect()
        };
        let held_by = |commits: &[ObjectId]| -> Result<Vec<_>> {
            commits.iter().copied().map(blobs_in).collect()
        };
        let work = blobs_in(commit)?;
        Ok(held_by(&others)?.contains(&work) && !held_by(&self.base.commits())?.contains(&work))
    }
}
