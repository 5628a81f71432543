//! Whether `git am` applied its last patch by itself.
//!
//! If the user did, `git am --continue` compares its index with the commit after the last hook has
//! run. Git records no stop, so it has to be inferred.

use std::fs;

use anyhow::Result;

use super::state::PATCHES;
use crate::atomic;
use crate::repo::{ObjectId, Repo};

const CONFLICT_MARK: &str = "trueup-conflict";

pub fn note_conflict(repo: &Repo) -> Result<()> {
    atomic::write_unflushed(&repo.git_dir().join(PATCHES).join(CONFLICT_MARK), b"").map(drop)
}

pub fn was_applied_by_hand(repo: &Repo, commit: ObjectId) -> Result<bool> {
    let folder = repo.git_dir().join(PATCHES);
    let setting = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
    if setting("threeway").starts_with('t') {
        return Ok(folder.join(CONFLICT_MARK).exists());
    }
    // Try the patch again, on the commit's parent.
    let parent = repo.parents_of(commit)?.first().map_or("--empty".into(), ObjectId::to_string);
    let git = |command| repo.git([command]).env("GIT_INDEX_FILE", folder.join("trueup-index"));
    git("read-tree").arg(parent).run()?;
    let options = shlex::split(&setting("apply-opt")).unwrap_or_default();
    let options = options.iter().filter(|option| *option != "--reject");
    let trial = git("apply").args(options).args(["--cached", "--check"]).arg(folder.join("patch"));
    Ok(!trial.output()?.status.success())
}
