//! Telling a range's own commits from those made while it is stopped, or long forgotten.
//!
//! Git's state folder looks the same for both, and what differs is gone by post-commit. So
//! prepare-commit-msg, which precedes every commit, sets or clears a mark.

use std::fs;

use anyhow::Result;
use bstr::ByteSlice;

use super::safe_point::Moment;
use super::state::{self, OUTSIDE_COMMIT_MARK, PICKS};
use crate::atomic;
use crate::repo::Repo;

/// `source` is git's word for where the commit's message comes from.
pub fn mark(repo: &Repo, moment: &Moment, source: Option<&str>) -> Result<()> {
    let mark = repo.git_dir().join(PICKS).join(OUTSIDE_COMMIT_MARK);
    if mark.exists() {
        fs::remove_file(&mark)?;
    }
    // `--continue` commits whichever pick is pending, and goes on with the range.
    let may_continue = source == Some("merge") && !moment.has_reflog_action;
    if !may_continue
        && let Some(item) = state::current_item(repo)
        && is_not_for(&item, repo)
    {
        atomic::write_unflushed(&mark, &item)?;
    }
    Ok(())
}

/// Whether the coming commit is known not to be for this item of the range.
fn is_not_for(item: &[u8], repo: &Repo) -> bool {
    let message_file = repo.git_dir().join("MERGE_MSG");
    let subject = match state::pending_pick(repo) {
        Some(id) => Some(id.to_string().into_bytes()),
        // Git writes this file for each item.
        None if !message_file.exists() => return true,
        None => reverted_in(&fs::read(message_file).unwrap_or_default()),
    };
    // Either id may be abbreviated.
    subject.is_some_and(|id| !id.starts_with(item) && !item.starts_with(&id))
}

/// A clean revert sets no ref, and names its commit only in this untranslated sentence.
fn reverted_in(message: &[u8]) -> Option<Vec<u8>> {
    let (_, rest) = message.split_once_str("\nThis reverts commit ")?;
    Some(rest.iter().copied().take_while(u8::is_ascii_hexdigit).collect())
}
