//! Which merge is git making? It does not tell a driver, but leaves clues.
//!
//! | Command | Clue |
//! |---|---|
//! | `merge`, `pull` | A variable `GITHEAD_<id>` |
//! | `cherry-pick`, `revert`, `rebase`, `merge-tree`, `replay` | From git 2.44, the labels |
//! | `rebase`, with an older git | The last line of `rebase-merge/done` |
//! | `rebase --apply` | `rebase-apply/original-commit` |
//!
//! A clue may be left over from another command, so each answer is only a guess.

use std::{env, fs};

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::inputs::Inputs;
use crate::merge::Labels;
use crate::repo::{ObjectId, Repo};

pub(super) fn guesses(repo: &Repo, labels: &Labels) -> Result<Vec<Inputs>> {
    let has_labels = *labels != Labels::default();
    if (!has_labels || revision_in(&labels.ours) == "HEAD")
        && let Some(theirs) = merged_head().or_else(|| head_merged_by_rebase(repo))
    {
        return Ok(repo.head()?.map(|ours| Inputs::commits(ours, theirs)).into_iter().collect());
    }
    // For a patch, git calls the base `constructed`.
    if has_labels && !labels.base.starts_with("constructed ") {
        return from_labels(repo, labels);
    }
    match picked_by_rebase(repo) {
        Some(commit) => Inputs::picks(repo, commit, staged_tree(repo)?),
        None => Ok(Vec::new()),
    }
}

/// The merge or pick whose result the index holds, while git is yet to commit it.
pub fn uncommitted(repo: &Repo) -> Result<Option<Inputs>> {
    match repo.pending_parents()?[..] {
        [ours, theirs] => Ok(Some(Inputs::commits(ours, theirs))),
        [ours] => match squashed(repo) {
            Some(theirs) => Ok(Some(Inputs::commits(ours, theirs))),
            None if has_proposed_message(repo) => pick_onto(repo, ours),
            None => Ok(None),
        },
        _ => Ok(None),
    }
}

/// In the hook after a commit with these parents: the merge or pick that it records.
/// `is_by_sequencer` tells a `git commit` that a rebase has started from the user's own.
pub fn committed(
    repo: &Repo,
    parents: &[ObjectId],
    amended: Option<ObjectId>,
    is_by_sequencer: bool,
) -> Result<Option<Inputs>> {
    let is_pick = is_by_sequencer || has_proposed_message(repo);
    match (parents, amended, is_at_step(repo, &["fixup", "squash"]) && is_pick) {
        (&[ours, theirs], None, _) => Ok(Some(Inputs::commits(ours, theirs))),
        (&[ours], None, false) if is_pick => pick_onto(repo, ours),
        // A fixup is picked onto the commit that it replaces. No other amendment merges anything.
        (_, Some(ours), true) => pick_onto(repo, ours),
        _ => Ok(None),
    }
}

/// Git keeps one from the moment of a pick until it is committed.
fn has_proposed_message(repo: &Repo) -> bool {
    repo.git_dir().join("MERGE_MSG").exists()
}

fn pick_onto(repo: &Repo, ours: ObjectId) -> Result<Option<Inputs>> {
    let is_committed =
        is_at_step(repo, &["edit"]) && repo.git_dir().join("rebase-merge/amend").exists();
    let by_rebase = || picked_by_rebase(repo).filter(|_| !is_committed);
    let picked = repo.try_resolve("CHERRY_PICK_HEAD")?.or_else(by_rebase);
    let picks = picked.filter(|&commit| commit != ours).map(|it| Inputs::picks(repo, it, ours));
    Ok(picks.transpose()?.into_iter().flatten().exactly_one().ok())
}

/// `git merge --squash` lists the commits in its message, the tip first.
fn squashed(repo: &Repo) -> Option<ObjectId> {
    let message = fs::read(repo.git_dir().join("SQUASH_MSG")).ok()?;
    ObjectId::from_hex(message.lines().find_map(|line| line.strip_prefix(b"commit "))?).ok()
}

fn merged_head() -> Option<ObjectId> {
    let heads = env::vars_os()
        .filter_map(|(name, _)| name.to_str()?.strip_prefix("GITHEAD_")?.parse().ok());
    heads.exactly_one().ok()
}

fn head_merged_by_rebase(repo: &Repo) -> Option<ObjectId> {
    let heads = || fs::read_to_string(repo.git_dir().join("MERGE_HEAD")).ok();
    is_at_step(repo, &["merge"]).then(heads)??.trim_end().parse().ok()
}

/// The commit that a running rebase is picking, or has stopped at.
fn picked_by_rebase(repo: &Repo) -> Option<ObjectId> {
    if let Ok(commit) = fs::read_to_string(repo.git_dir().join("rebase-apply/original-commit")) {
        return commit.trim_end().parse().ok();
    }
    let (_, commit) = current_step(repo)?;
    commit.filter(|_| is_at_step(repo, &["pick", "reword", "edit", "squash", "fixup"]))
}

/// Each of these commands may be cut to its first letter.
fn is_at_step(repo: &Repo, commands: &[&str]) -> bool {
    current_step(repo)
        .is_some_and(|(own, _)| commands.iter().any(|it| own == *it || own == it[..1]))
}

/// The command of the last line of `done`, and its commit: `fixup -C 9a7440d…`.
fn current_step(repo: &Repo) -> Option<(String, Option<ObjectId>)> {
    let done = fs::read(repo.git_dir().join("rebase-merge/done")).ok()?;
    let done = String::from_utf8_lossy(&done);
    let mut words = done.lines().next_back()?.split(' ').filter(|word| !word.starts_with('-'));
    Some((words.next()?.into(), words.next().and_then(|word| word.parse().ok())))
}

/// A pick has `parent of 9a7440d (subject)`, `HEAD` and `9a7440d (subject)`; a revert has base and
/// theirs the other way round; `merge-tree` has its arguments as they were typed.
fn from_labels(repo: &Repo, labels: &Labels) -> Result<Vec<Inputs>> {
    let find = |label: &str| repo.find_commit_or_tree(revision_in(label));
    let ours = || match revision_in(&labels.ours) {
        "HEAD" if !repo.is_bare() => staged_tree(repo).map(Some),
        name => find(name),
    };
    let is_pick = labels.base.starts_with("parent of ") || labels.base == "(empty tree)";
    if is_pick || labels.theirs.starts_with("parent of ") {
        let commit = find(if is_pick { &labels.theirs } else { &labels.base })?;
        let Some((commit, ours)) = commit.zip(ours()?) else { return Ok(Vec::new()) };
        let reverse = |pick: Inputs| Some(Inputs::with_base(pick.theirs, ours, pick.base?));
        let picks = Inputs::picks(repo, commit, ours)?.into_iter();
        return Ok(if is_pick { picks.collect() } else { picks.filter_map(reverse).collect() });
    }
    let Some((ours, theirs)) = find(&labels.ours)?.zip(find(&labels.theirs)?) else {
        return Ok(Vec::new());
    };
    let base = if labels.base.starts_with("merged common") { None } else { find(&labels.base)? };
    Ok(vec![Inputs { base, ours, theirs }])
}

/// Git adds the subject after a space, and the path of a renamed file after a colon.
fn revision_in(label: &str) -> &str {
    label.split([' ', ':']).next().unwrap_or(label)
}

/// Our side of a pick is the index, which may differ from `HEAD`.
fn staged_tree(repo: &Repo) -> Result<ObjectId> {
    // Git holds the lock of the real one.
    let copy = tempfile::tempdir()?;
    let index = copy.path().join("index");
    fs::copy(repo.index_file(), &index)?;
    let git = repo.git(["-c", "core.splitIndex=false", "write-tree"]);
    let tree = git.env("GIT_INDEX_FILE", index).text()?.parse()?;
    let head = repo.head()?.filter(|&head| repo.tree_of(head).is_ok_and(|own| own == tree));
    Ok(head.unwrap_or(tree))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_starts_with_its_revision() {
        for label in ["9a7440d", "9a7440d (fix: a b)", "9a7440d:old name", "9a7440d (f):old"] {
            assert_eq!(revision_in(label), "9a7440d");
        }
    }
}
