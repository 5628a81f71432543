//! A plain commit approves its own changes to a generator's tools.

use anyhow::Result;

use super::safe_point::Moment;
use crate::derive::{Plan, Project, generators};
use crate::runner::NotApproved;

/// Git writes one of these whenever it stages changes from another commit, even with `--no-commit`.
const SIGNS_OF_OTHER_COMMITS: [&str; 5] =
    ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/// Returns whether `plan` is worth making again.
pub fn approve(project: &Project, plan: &Plan, moment: &Moment) -> Result<bool> {
    let repo = project.repo;
    if !plan.failures.iter().any(|failure| failure.error.is::<NotApproved>()) {
        return Ok(false);
    }
    let is_plain = moment.sequences.is_empty()
        && !moment.has_reflog_action
        && !SIGNS_OF_OTHER_COMMITS.iter().any(|name| repo.git_dir().join(name).exists());
    match repo.head()?.filter(|_| is_plain).map(|head| Project::from_commit(repo, head)) {
        Some(Ok(parent)) => generators::approve_own_changes(&parent, project),
        _ => Ok(false),
    }
}
