//! `trueup mend`: settling the commits that no hook saw.

use anyhow::{Result, ensure};

use super::settle::{self, Occasion};
use super::{refs, state};
use crate::repo::{ObjectId, Repo};
use crate::terminal;
use crate::text::{first_few, printable};

/// Replaces the stale commits of the current branch that are not pushed yet. Returns whether all
/// of those are true now.
pub fn mend(repo: &Repo) -> Result<bool> {
    ensure!(!repo.is_bare(), "this repository has no working tree; run `trueup mend` in a clone");
    ensure!(
        !state::is_in_sequence(repo) && !repo.git_dir().join("MERGE_HEAD").exists(),
        "a merge, rebase, cherry-pick, revert or am is under way (see `git status`); \
         finish or quit it, then run `trueup mend` again"
    );
    let Some(head) = repo.head()? else { return Ok(true) };
    let commits = refs::unpushed(repo, &[head], &[])?;
    let settlement = settle::settle(repo, Occasion::Mend, &commits, head)?;
    if !settlement.found_stale {
        terminal::note("no commit of this branch is both stale and not pushed yet");
    }
    if let Some(oldest) = settlement.oldest_replaced {
        tell_of_branches_with(repo, oldest)?;
    }
    Ok(!settlement.left_stale)
}

fn tell_of_branches_with(repo: &Repo, old: ObjectId) -> Result<()> {
    let list = repo.git(["for-each-ref", "--format=%(refname:short)", "--contains"]);
    let branches = list.arg(old.to_string()).arg("refs/heads").text()?;
    if !branches.is_empty() {
        let branches = first_few(branches.lines().map(printable));
        terminal::note(format_args!("the stale commits are still on other branches: {branches}"));
    }
    Ok(())
}
