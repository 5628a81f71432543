//! Working out the true tree of each commit in a chain. Nothing is written here.

use std::collections::HashMap;

use anyhow::{Error, Result, anyhow};

use super::chain::Chain;
use super::protection::{Protection, Reason};
use crate::config;
use crate::derive::{Gates, Planner, Project};
use crate::lifecycle::moves::{self, Move};
use crate::repo::{Entry, Mode, ObjectId, Repo};

#[derive(Default)]
pub struct Draft {
    /// Parents first.
    pub replacements: Vec<Replacement>,
    pub protected: Vec<(Reason, ObjectId, Vec<Move>)>,
    /// Why some files of a commit could not be worked out.
    pub failures: Vec<(ObjectId, Error)>,
}

pub struct Replacement {
    pub old: ObjectId,
    /// Empty for a commit that only gets new parents.
    pub moves: Vec<Move>,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty() && self.protected.is_empty() && self.failures.is_empty()
    }
}

pub fn draft(repo: &Repo, chain: &Chain, mut protection: Protection) -> Result<Draft> {
    let planner = Planner::new(repo, Gates::Skip);
    let mut draft = Draft::default();
    let mut moves_of = HashMap::<ObjectId, Vec<Move>>::new();
    for &old in &chain.commits {
        let parents = repo.parents_of(old)?;
        let inherited: Vec<_> = parents.iter().filter_map(|id| moves_of.get(id)).collect();
        let (mut moves, failures) = moves_to_truth(repo, &planner, old, &inherited)
            .unwrap_or_else(|error| (Vec::new(), vec![error]));
        draft.failures.extend(failures.into_iter().map(|error| (old, error)));
        if !moves.is_empty()
            && let Some(reason) = protection.reason(old)?
        {
            draft.protected.push((reason, old, std::mem::take(&mut moves)));
        }
        if !moves.is_empty() || !inherited.is_empty() {
            moves_of.insert(old, moves.clone());
            draft.replacements.push(Replacement { old, moves });
        }
    }
    Ok(draft)
}

/// What makes one commit true, and why some files could not be worked out.
fn moves_to_truth(
    repo: &Repo,
    planner: &Planner,
    commit: ObjectId,
    inherited: &[&Vec<Move>],
) -> Result<(Vec<Move>, Vec<Error>)> {
    if repo.id_at(commit, config::FILE)?.is_none() {
        return Ok(Default::default());
    }
    let mut project = Project::from_commit(repo, commit)?;
    // A file that the commit did not touch starts from its parent's new version, as in a rebase.
    let mut moves = Vec::new();
    for step in inherited.iter().copied().flatten() {
        if project.config.is_derived(&step.path) && step.starts_in(&project.snapshot) {
            project.snapshot.set(Entry::new(&step.path, step.to.0, Mode::File));
            moves.push(step.clone());
        }
    }
    let mut plan = planner.plan(&mut project)?;
    if !plan.faults.is_empty() {
        plan.failures.push(anyhow!(
            "a gate fault keeps the isolation allowlist from shrinking; run `trueup check isolation`"
        ));
    }
    Ok((moves::extended(moves, &plan.changes), plan.failures))
}
