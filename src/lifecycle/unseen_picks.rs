//! Finding the picks for which no hook ran, because git was interrupted just after it made them.
//!
//! Say that a rebase picks A, B and C, and Ctrl-C comes right after B. The hooks then know of A and
//! C alone, and take B for somebody else's commit, on which A must not move. But the reflog has
//! `rebase (pick): B`.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::made_commits::MadeCommits;
use super::refs::{self, LogEntry};
use super::state::{self, PICKS};
use crate::repo::{ObjectId, Repo};

/// How many reflog entries may be of commits that the hooks did not see, or of no commit at all.
const MOST_UNSEEN_ENTRIES: usize = 1000;

const REBASE_PICKS: [&str; 7] =
    ["(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(merge)", "(continue)"];

/// Adds them to the commits that the running sequence has made.
pub fn recover(repo: &Repo, made: &mut MadeCommits, head: ObjectId) -> Result<()> {
    let Some(folder) = state::folders(repo).next() else { return Ok(()) };
    let start = made.settled_tip().or_else(|| start_of(repo, &folder));
    let seen: HashSet<_> = made.commits().iter().copied().collect();
    let mut links = vec![head];
    for &commit in &seen {
        links.extend(repo.parents_of(commit).unwrap_or_default().first());
    }
    if links.iter().all(|id| seen.contains(id) || Some(*id) == start) {
        return Ok(());
    }

    let is_rebase = folder.join("onto").exists();
    // A rebase may begin above its `onto`, and `--rebase-merges` goes back there for each branch.
    let is_start = |entry: &LogEntry| match is_rebase {
        true => action(entry).ends_with(b"(start)") || Some(entry.id) == made.settled_tip(),
        false => Some(entry.id) == start,
    };
    let log = refs::log(repo, "HEAD".as_ref(), seen.len() + MOST_UNSEEN_ENTRIES);
    let Some(count) = log.iter().position(is_start) else { return Ok(()) };
    let is_ours = |entry: &&LogEntry| seen.contains(&entry.id) || is_pick(entry, is_rebase);
    let logged = log[..count].iter().rev().filter(is_ours).map(|entry| entry.id).collect_vec();
    let unlogged = made.commits().iter().filter(|id| !logged.contains(id));
    made.keep_only(unlogged.chain(&logged).copied().unique().collect())
}

/// Where `HEAD` stood before the first pick.
fn start_of(repo: &Repo, folder: &Path) -> Option<ObjectId> {
    let name = if folder.ends_with(PICKS) { "head" } else { "onto" };
    match fs::read_to_string(folder.join(name)) {
        Ok(id) => id.trim().parse().ok(),
        // `git am` keeps it in no file of its own.
        Err(_) => repo.resolve("ORIG_HEAD").ok(),
    }
}

fn is_pick(entry: &LogEntry, is_rebase: bool) -> bool {
    let action = action(entry);
    let makes_commits = match is_rebase {
        true => {
            REBASE_PICKS.iter().any(|it| action.ends_with_str(it)) && action != b"commit (merge)"
        }
        false => matches!(action, b"cherry-pick" | b"revert" | b"am"),
    };
    makes_commits && !entry.message.ends_with(b": fast-forward")
}

/// `pull --rebase (pick)` in `pull --rebase (pick): Add a test`.
fn action(entry: &LogEntry) -> &[u8] {
    entry.message.split_str(": ").next().unwrap_or_default()
}
