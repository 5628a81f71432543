//! Lock files that merge cleanly, often as one side's, and go against the other side's manifest.

use anyhow::Result;

use super::base::{Base, blob_at};
use super::completion::{Completion, Goal};
use super::file_merge::{Contents, FileMerge, Resolution};
use super::inputs::Inputs;
use crate::derive::{Gates, Planner, Project};
use crate::locks;
use crate::merge::{Context, Driver};
use crate::repo::{ObjectId, Repo};
use crate::runner::Trust;
use crate::text::first_few;

/// Each as a conflict that its package manager may finish.
pub(super) fn find(merged: &Project, inputs: Inputs) -> Result<Vec<FileMerge>> {
    let Project { repo, snapshot, config, .. } = merged;
    let mut found = Vec::new();
    for (path, faults) in locks::unmet(merged, [inputs.ours, inputs.theirs])? {
        if !config.is_derived(&path)
            && !config.is_edited(&path)
            && let Some(file) = snapshot.get(&path)
            && let Some(driver) = Driver::for_path(&path)
            && let Some(ours) = blob_at(repo, inputs.ours, &path)?
            && let Some(theirs) = blob_at(repo, inputs.theirs, &path)?
        {
            let base = Base::of(repo, inputs)?.blob(repo, driver, &Context::new(&path[..]))?;
            let base = base.map_or_else(|| repo.plan_blob(Vec::new()), Ok)?;
            let contents = Some(Contents { blobs: [base, ours, theirs], mode: file.mode });
            let conflict = FileMerge::new(path, Resolution::conflict(first_few(faults)));
            found.push(FileMerge { contents, driver: Some(driver), ..conflict });
        }
    }
    Ok(found)
}

/// What the managers make of those in a merge commit. None without a configuration that can be read.
pub fn finish(repo: &Repo, trust: Trust, commit: ObjectId) -> Result<Vec<FileMerge>> {
    let [ours, theirs] = repo.parents_of(commit)?[..] else { return Ok(Vec::new()) };
    let project = Project::from_commit(repo, commit).ok().filter(Project::is_configured);
    let Some(project) = project else { return Ok(Vec::new()) };
    let files = find(&project, Inputs::commits(ours, theirs))?;
    let planner = &Planner::new(repo, Gates::Skip).trusting(trust);
    Completion { project, planner, objection: &|_| None }.run(files, Goal::Conflicts)
}
