//! Working out the true tree of each commit in a chain. Nothing is written here.

use std::collections::HashMap;

use anyhow::{Context, Error, Result, anyhow};

use super::chain::Chain;
use super::protection::{Obstacle, Protection};
use crate::config;
use crate::derive::{Gates, Planner, Project};
use crate::lifecycle::moves::{self, Move};
use crate::lifecycle::raises::{self, Raises};
use crate::merge::Driver;
use crate::repo::{FileState, ObjectId, Repo};

#[derive(Default)]
pub struct Draft {
    /// Parents first.
    pub replacements: Vec<Replacement>,
    pub protected: Vec<(Obstacle, ObjectId, Vec<Move>)>,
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
    let planner = Planner::new(repo, Gates::Skip).with_cache();
    let raises = Raises::read(repo);
    let mut draft = Draft::default();
    let mut moves_of = HashMap::<ObjectId, Vec<Move>>::new();
    for &old in &chain.commits {
        let parents = repo.parents_of(old)?;
        let inherited: Vec<_> = parents.iter().filter_map(|id| moves_of.get(id)).collect();
        let (mut moves, failures) = moves_to_truth(repo, &planner, old, &inherited, &raises)
            .unwrap_or_else(|error| (Vec::new(), vec![error]));
        draft.failures.extend(failures.into_iter().map(|error| (old, error)));
        if !moves.is_empty()
            && let Some(obstacle) = protection.obstacle(old)?
        {
            draft.protected.push((obstacle, old, std::mem::take(&mut moves)));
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
    raises: &Raises,
) -> Result<(Vec<Move>, Vec<Error>)> {
    if repo.id_at(commit, config::FILE)?.is_none() {
        return Ok(Default::default());
    }
    let mut project = Project::from_commit(repo, commit)?;
    let inherited = inherited.iter().copied().flatten();
    let mut moves = raises.apply(&mut project, commit, inherited.clone())?;
    for step in inherited {
        if !raises::is_raise(&project.config, step)
            && let Some(step) = carried_into(&project, step)?
        {
            project.suppose_all([(&step.path[..], step.to)]);
            moves.push(step);
        }
    }
    let plan = planner.plan(&mut project)?;
    let mut failures: Vec<_> = plan.failures.into_iter().map(|failure| failure.error).collect();
    if !plan.faults.is_empty() {
        failures.push(anyhow!(
            "a gate fault keeps the isolation allowlist from shrinking; run `trueup check isolation`"
        ));
    }
    Ok((moves::extended(moves, plan.changes.iter().map(Move::from)), failures))
}

/// A parent's move as it applies to its child, just as a rebase onto the new parent would have it.
fn carried_into(project: &Project, step: &Move) -> Result<Option<Move>> {
    let Project { repo, snapshot, config, .. } = project;
    if step.starts_in(snapshot) {
        return Ok(config.is_derived(&step.path).then(|| step.clone()));
    }
    // Other files are made anew, but an allowlist is edited, and would forget a rename.
    let is_allowlist = config.isolation.as_ref().is_some_and(|it| it.allowlist.holds(&step.path));
    let own = snapshot.get(&step.path).filter(|entry| is_allowlist && entry.is_file());
    let (Some(own), Some(from), Some(to)) = (own, step.from, step.to) else { return Ok(None) };
    let driver = Driver::named("allowlist").context("the allowlist driver is missing")?;
    let (base, ours, theirs) = (repo.blob(from.id)?, repo.blob(own.id)?, repo.blob(to.id)?);
    // In a conflict, what the commit's author wrote stands.
    let Ok(outcome) = driver.merge(&base, &ours, &theirs, &Default::default()) else {
        return Ok(None);
    };
    let to = FileState::succeeding(Some(own), repo.plan_blob(outcome.merged)?);
    Ok(Some(Move { from: Some(own.state()), to: Some(to), ..step.clone() }))
}
