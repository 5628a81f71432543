//! A plain commit approves its own changes to the tools of a generator or a package manager.

use anyhow::Result;

use super::safe_point::Moment;
use crate::derive::{Plan, Project, generators};
use crate::locks;
use crate::repo::Repo;
use crate::runner::{NotApproved, approval};

/// Git writes one of these whenever it stages changes from another commit, even with `--no-commit`.
const SIGNS_OF_OTHER_COMMITS: [&str; 5] =
    ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/// Returns whether `plan` is worth making again.
pub fn approve(project: &Project, plan: &Plan, moment: &Moment) -> Result<bool> {
    let is_waiting = plan.failures.iter().any(|failure| failure.error.is::<NotApproved>());
    Ok(may_approve(project.repo, moment) && pass_approvals_on(project, is_waiting)?)
}

/// `--no-verify` skips pre-commit, and by post-commit git has removed the signs of other commits.
/// If this fails, settling says why the commit may be stale.
pub fn approve_unverified(repo: &Repo, moment: &Moment) {
    if may_approve(repo, moment)
        && let Ok(project) = Project::from_index(repo)
        && let Ok(waiting) = generators::unapproved(&project)
    {
        let _ = pass_approvals_on(&project, !waiting.is_empty());
    }
}

/// From `HEAD` to the index. Returns whether a generator's approval is new.
fn pass_approvals_on(project: &Project, is_waiting: bool) -> Result<bool> {
    let repo = project.repo;
    let Some(head) = repo.head()? else { return Ok(false) };
    // If this fails, the next conflict only asks for `trueup trust`.
    let _ = locks::approve_own_changes(head, project);
    match is_waiting.then(|| Project::from_commit(repo, head)) {
        Some(Ok(parent)) => generators::approve_own_changes(&parent, project),
        _ => Ok(false),
    }
}

fn may_approve(repo: &Repo, moment: &Moment) -> bool {
    approval::exists(repo)
        && moment.sequences.is_empty()
        && !moment.has_reflog_action
        && !SIGNS_OF_OTHER_COMMITS.iter().any(|name| repo.git_dir().join(name).exists())
}
