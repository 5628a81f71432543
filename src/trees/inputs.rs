//! What is to be merged.

use anyhow::Result;
use gix::objs::Kind;

use crate::repo::{ObjectId, Repo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inputs {
    /// None stands for the merge base of two commits.
    pub base: Option<ObjectId>,
    pub ours: ObjectId,
    pub theirs: ObjectId,
}

impl Inputs {
    pub fn commits(ours: ObjectId, theirs: ObjectId) -> Self {
        Self { base: None, ours, theirs }
    }

    /// Each may be a commit or a tree.
    pub fn with_base(base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Self {
        Self { base: Some(base), ours, theirs }
    }

    /// The ways in which `commit` may be picked onto `ours`: one for each of its parents.
    pub fn picks(repo: &Repo, commit: ObjectId, ours: ObjectId) -> Result<Vec<Self>> {
        let mut bases = repo.parents_of(commit)?;
        if bases.is_empty() {
            bases.push(repo.hash_kind().empty_tree());
        }
        Ok(bases.into_iter().map(|base| Self::with_base(base, ours, commit)).collect())
    }

    /// Those of a commit that recorded this merge.
    pub(super) fn parents(&self, repo: &Repo) -> Result<Vec<ObjectId>> {
        Ok(match self.base {
            None => vec![self.ours, self.theirs],
            Some(_) if repo.tree_of(self.ours)? == self.ours => Vec::new(),
            Some(_) => vec![self.ours],
        })
    }

    /// Two commits whose merge is this one. Before 2.45, `git merge-tree` takes no tree as a base,
    /// so a given base becomes the parent of two made-up commits.
    pub(super) fn as_commits(&self, repo: &Repo) -> Result<[ObjectId; 2]> {
        let Some(base) = self.base else { return Ok([self.ours, self.theirs]) };
        let commit = |name: &str, files: ObjectId, parent: &str| {
            let (tree, who) = (repo.tree_of(files)?, "trueup <trueup> 1 +0000");
            let text = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\n{name}\n");
            repo.store(Kind::Commit, text.as_bytes())
        };
        let parent = format!("parent {}\n", commit("base", base, "")?);
        Ok([commit("ours", self.ours, &parent)?, commit("theirs", self.theirs, &parent)?])
    }
}
