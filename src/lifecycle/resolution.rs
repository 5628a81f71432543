//! Regenerating as the user resolves the last pick of a range, or the last patch of `git am`.
//!
//! No later hook can: `--continue` reads the index before it commits, and compares it with the
//! commit afterwards.

use anyhow::Result;

use super::hooks::Hook;
use super::safe_point::{Sequence, Verdict};
use super::{last_patch, settle, state};
use crate::derive::{Gates, Planner, Project};
use crate::repo::{Destination, Repo};
use crate::report;

pub fn post_index_change(repo: &Repo, arguments: &[String]) -> Result<()> {
    let mut moment = state::observe(repo, Hook::PostIndexChange);
    // A range with nothing to resolve may be a forgotten one, and must not hide `git am`.
    moment.sequences.retain(|it| !matches!(it, Sequence::Picks { awaits_commit: false, .. }));
    let Some(sequence) = moment.sequences.last() else { return Ok(()) };
    let is_patch = matches!(sequence, Sequence::Patches { .. });
    if moment.verdict() != Verdict::Now || !(is_patch || moment.is_picking()) || !is_free(repo) {
        return Ok(());
    }
    if repo.index()?.entries().any(|entry| entry.unmerged) {
        return if is_patch { last_patch::note_conflict(repo) } else { Ok(()) };
    }
    // A merge, `--skip` and `--abort` change the working tree too, and git says so with a 1.
    if arguments != ["0", "0"] || !has_staged_changes(repo)? {
        return Ok(());
    }
    // This may be `git am` applying the patch by itself. It then commits what it has in memory,
    // and only a replacement brings the commit back in step with the index.
    if is_patch && settle::is_turned_off(repo)? {
        return Ok(());
    }
    regenerate(repo)
}

/// Whether the hook is for the real index, and nothing holds it.
fn is_free(repo: &Repo) -> bool {
    let index = repo.git_dir().join("index");
    repo.index_file() == index && !index.with_extension("lock").exists()
}

fn has_staged_changes(repo: &Repo) -> Result<bool> {
    Ok(!repo.git(["diff-index", "--cached", "--quiet", "HEAD", "--"]).output()?.status.success())
}

/// Whatever cannot be planned is for a later hook to report.
fn regenerate(repo: &Repo) -> Result<()> {
    let Ok(mut project) = Project::from_index(repo) else { return Ok(()) };
    let Ok(plan) = Planner::new(repo, Gates::Skip).with_cache().plan(&mut project) else {
        return Ok(());
    };
    let updates = plan.updates();
    report::text::warn_of_edits(&repo.stage(
        &project.snapshot,
        &updates,
        Destination::IndexAndFiles,
    )?);
    Ok(())
}
