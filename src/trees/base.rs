//! The base's version of a file, also where a merge has several bases.

use anyhow::Result;
use gix_revision::merge_base;

use super::inputs::Inputs;
use crate::merge::{Context, Driver};
use crate::repo::{Mode, ObjectId, Repo};

/// The merge bases, oldest first, each with the base of its own merge into those before it.
#[derive(Default)]
pub struct Base(Vec<(ObjectId, Base)>);

impl Base {
    pub fn of(repo: &Repo, inputs: Inputs) -> Result<Self> {
        if let Some(base) = inputs.base {
            return Ok(Self(vec![(base, Self::default())]));
        }
        let local = repo.gix();
        let mut graph = local.revision_graph()?;
        Self::between(inputs.ours, &[inputs.theirs], &mut |one, others| {
            Ok(merge_base(one, others, &mut graph)?.into_iter().flatten().collect())
        })
    }

    fn between(
        one: ObjectId,
        others: &[ObjectId],
        newest_first: &mut impl FnMut(ObjectId, &[ObjectId]) -> Result<Vec<ObjectId>>,
    ) -> Result<Self> {
        let mut bases = if others.is_empty() { Vec::new() } else { newest_first(one, others)? };
        bases.reverse();
        let with_own_base =
            |at: usize| Ok((bases[at], Self::between(bases[at], &bases[..at], newest_first)?));
        (0..bases.len()).map(with_own_base).collect::<Result<_>>().map(Self)
    }

    pub fn exists(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn commits(&self) -> Vec<ObjectId> {
        self.0.iter().map(|&(commit, _)| commit).collect()
    }

    pub fn is_several(&self) -> bool {
        self.0.len() > 1
    }

    /// Each base's blob at `path`. None unless they all have a file there.
    pub fn versions(&self, repo: &Repo, path: &[u8]) -> Result<Option<Vec<ObjectId>>> {
        self.0.iter().map(|&(commit, _)| blob_at(repo, commit, path)).collect()
    }

    /// The bases' versions, merged with each other as for `driver`.
    pub fn blob(&self, repo: &Repo, driver: Driver, context: &Context) -> Result<Option<ObjectId>> {
        let Some(versions) = self.versions(repo, &context.path)? else { return Ok(None) };
        let Some((&(mut merged), later)) = versions.split_first() else { return Ok(None) };
        for (&next, (_, own_base)) in later.iter().zip(&self.0[1..]) {
            let base = own_base.blob(repo, driver, context)?;
            let base = base.map_or_else(|| repo.plan_blob(Vec::new()), Ok)?;
            merged = if next == base {
                merged
            } else if merged == base {
                next
            } else if driver.recursive() == Some("binary") {
                if merged == next { next } else { base }
            } else {
                let [base, ours, theirs] = repo.blobs([base, merged, next])?;
                let result = driver.merge(&base, &ours, &theirs, context);
                repo.plan_blob(result.map_or_else(|stop| stop.marked, |outcome| outcome.merged))?
            };
        }
        Ok(Some(merged))
    }
}

/// The contents of a regular file in a commit or a tree.
pub fn blob_at(repo: &Repo, tree: ObjectId, path: &[u8]) -> Result<Option<ObjectId>> {
    let file = repo.file_at(tree, path)?;
    Ok(file.filter(|file| matches!(file.mode, Mode::File | Mode::Executable)).map(|file| file.id))
}
